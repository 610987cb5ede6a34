//! Spaces that grow until memory stops them.

#![allow(dead_code, reason = "each program uses a part")]

use std::fmt::Debug;

use statewave::{Ranked, State, Undirected};

/// Endless trees in which a node has `fan` children. The roots are `fan` to `2 * fan - 1`.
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

impl<B: Ballast> State<Trees> for Node<B> {
    fn neighbours(&self, trees: &Trees, emit: impl FnMut(Self)) {
        let first = if trees.fan == 1 { self.0 + 2 } else { self.0 * trees.fan };
        (first..first + trees.fan).map(|child| Node(child, B::new())).for_each(emit);
    }

    fn heap_size(&self, _: &Trees) -> usize {
        self.1.heap_size()
    }
}

/// Untrue, but no move leads back, and the two sides of a search never meet.
impl<B: Ballast> Undirected<Trees> for Node<B> {}

/// The bitmap takes 1 MiB.
impl<B: Ballast> Ranked<Trees> for Node<B> {
    fn size(_: &Trees) -> u64 {
        1 << 23
    }

    fn rank(&self, _: &Trees) -> u64 {
        self.0
    }

    fn unrank(rank: u64, _: &Trees) -> Self {
        Node(rank, B::new())
    }
}
