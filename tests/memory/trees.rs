//! Spaces that grow until memory stops them.

use std::fmt::Debug;

use statewave::{Ranked, Reversible, State};

/// Endless trees in which a node has `fan` children. The roots are `fan` to `2 * fan - 1`.
///
/// Moves lead away from the roots. Node `!n` mirrors node `n`, and its moves lead towards them. So
/// both sides of a search from a node to a mirrored one grow, and they never meet.
pub struct Trees {
    pub fan: u64,
}

pub const WIDE: Trees = Trees { fan: 3 };
pub const CHAIN: Trees = Trees { fan: 1 };

/// A node, with ballast inside it or on the heap.
pub trait Ballast: Clone + Eq + std::hash::Hash + Debug {
    fn new() -> Self;

    fn heap_size(&self) -> usize {
        0
    }
}

impl<const N: usize> Ballast for [u8; N] {
    fn new() -> Self {
        [0; N]
    }
}

impl Ballast for Vec<u8> {
    fn new() -> Self {
        vec![0; 500]
    }

    fn heap_size(&self) -> usize {
        self.capacity()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node<B>(pub u64, pub B);

impl Trees {
    fn follow<B: Ballast>(&self, node: u64, is_forwards: bool, emit: impl FnMut(Node<B>)) {
        let mirror = if node >> 63 == 1 { u64::MAX } else { 0 };
        let (node, fan) = (node ^ mirror, self.fan);
        let nodes = match (is_forwards == (mirror == 0), fan) {
            (true, 1) => node + 2..node + 3,
            (true, _) => node * fan..(node + 1) * fan,
            (false, 1) => node.saturating_sub(2)..node.saturating_sub(1),
            (false, _) => node / fan..node / fan + 1,
        };
        nodes.map(|node| Node(node ^ mirror, B::new())).for_each(emit);
    }
}

impl<B: Ballast> State<Trees> for Node<B> {
    fn neighbours(&self, trees: &Trees, emit: impl FnMut(Self)) {
        trees.follow(self.0, true, emit);
    }

    fn heap_size(&self, _: &Trees) -> usize {
        self.1.heap_size()
    }
}

impl<B: Ballast> Reversible<Trees> for Node<B> {
    fn predecessors(&self, trees: &Trees, emit: impl FnMut(Self)) {
        trees.follow(self.0, false, emit);
    }
}

/// The bitmap takes 1 MiB. Its last eighth is for mirrored nodes.
impl<B: Ballast> Ranked<Trees> for Node<B> {
    fn size(_: &Trees) -> u64 {
        1 << 23
    }

    fn rank(&self, _: &Trees) -> u64 {
        match self.0 {
            mirrored if !mirrored < 1 << 20 => mirrored.wrapping_add(1 << 23),
            node if node < 7 << 20 => node,
            _ => u64::MAX,
        }
    }

    fn unrank(rank: u64, _: &Trees) -> Self {
        Node(if rank >= 7 << 20 { rank.wrapping_sub(1 << 23) } else { rank }, B::new())
    }
}
