//! The one type of rules, and the four types of state, that the tests share.
//!
//! Each pair of a state and rules compiles the stores again. So a test's space is a [`Model`] of
//! numbered nodes, and the state only chooses what the search is told of it:
//!
//! | state | moves back | symmetry | word |
//! | --- | --- | --- | --- |
//! | `usize` | `Reversible` | the model's | `u64` |
//! | `Box<usize>`, which owns heap | `Reversible` | the model's | `u128` |
//! | `u32` | `Undirected` | none, so a hashed search is not audited | `u64` |
//! | [`TwoWay`] | `Undirected` | the model's | `u32` |
//!
//! Only `frontier_only` and searches from the goals rely on `Undirected`.

use std::fmt::Debug;
use std::hash::Hash;

use statewave::{Indexed, Packed, Ranked, Reversible, Search, State, Undirected, Weighted};

/// By default it is undirected, has no symmetry, and each node is its own rank and word.
pub trait Model: Send + Sync {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize));

    fn predecessors(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.neighbours(node, emit);
    }

    fn moves_with_costs(&self, node: usize, emit: &mut dyn FnMut(usize, u64)) {
        self.neighbours(node, &mut |next| emit(next, 1));
    }

    fn canonical(&self, node: usize) -> usize {
        node
    }

    fn size(&self) -> u64 {
        panic!("this model is not for the ranked store")
    }

    fn rank(&self, node: usize) -> u64 {
        node as u64
    }

    fn unrank(&self, rank: u64) -> usize {
        rank as usize
    }

    fn pack(&self, node: usize) -> u64 {
        self.rank(node)
    }

    fn unpack(&self, word: u64) -> usize {
        self.unrank(word)
    }
}

pub type Rules<'a> = &'a (dyn Model + 'a);

pub fn search<S>(model: Rules<'_>) -> Search<S, Rules<'_>> {
    Search::new(model)
}

/// The one type of function for `indexed`.
pub type Number<'a> = Box<dyn Fn(&usize) -> usize + Send + Sync + 'a>;

/// A search in which a node's number is its rank.
pub fn indexed(model: Rules<'_>, size: usize) -> Search<usize, Rules<'_>, Indexed<Number<'_>>> {
    search(model).indexed(size, Box::new(|&node| model.rank(node) as usize))
}

/// A state that stands for a node of a [`Model`].
pub trait Node: Clone + Eq + Hash + Debug + Send + Sync {
    fn of(node: usize) -> Self;
    fn node(&self) -> usize;
}

impl Node for usize {
    fn of(node: usize) -> Self {
        node
    }

    fn node(&self) -> usize {
        *self
    }
}

/// A state that owns memory goes through the store's batches however small the space is.
impl Node for Box<usize> {
    fn of(node: usize) -> Self {
        Box::new(node)
    }

    fn node(&self) -> usize {
        **self
    }
}

impl Node for u32 {
    fn of(node: usize) -> Self {
        node as u32
    }

    fn node(&self) -> usize {
        *self as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TwoWay(pub usize);

impl Node for TwoWay {
    fn of(node: usize) -> Self {
        Self(node)
    }

    fn node(&self) -> usize {
        self.0
    }
}

impl State<dyn Model + '_> for usize {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(*self, &mut emit);
    }

    fn canonical(self, model: &dyn Model) -> Self {
        model.canonical(self)
    }
}

impl State<dyn Model + '_> for Box<usize> {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(**self, &mut |node| emit(Box::new(node)));
    }

    fn canonical(self, model: &dyn Model) -> Self {
        Box::new(model.canonical(*self))
    }

    fn heap_size(&self, _: &dyn Model) -> usize {
        size_of::<usize>()
    }
}

impl State<dyn Model + '_> for u32 {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(*self as usize, &mut |node| emit(node as u32));
    }
}

impl State<dyn Model + '_> for TwoWay {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(self.0, &mut |node| emit(Self(node)));
    }

    fn canonical(self, model: &dyn Model) -> Self {
        Self(model.canonical(self.0))
    }
}

impl Weighted<dyn Model + '_> for usize {
    fn moves_with_costs(&self, model: &dyn Model, mut emit: impl FnMut(Self, u64)) {
        model.moves_with_costs(*self, &mut emit);
    }
}

impl Reversible<dyn Model + '_> for usize {
    fn predecessors(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.predecessors(*self, &mut emit);
    }
}

impl Reversible<dyn Model + '_> for Box<usize> {
    fn predecessors(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.predecessors(**self, &mut |node| emit(Box::new(node)));
    }
}

impl Undirected<dyn Model + '_> for u32 {}

impl Undirected<dyn Model + '_> for TwoWay {}

/// Gives a state the model's ranks, and its words as `$widen` changes them and `$narrow` restores them.
macro_rules! numbered {
    ($state:ty, $word:ty, |$plain:ident| $widen:expr, |$stored:ident| $narrow:expr) => {
        impl Ranked<dyn Model + '_> for $state {
            fn size(model: &dyn Model) -> u64 {
                model.size()
            }

            fn rank(&self, model: &dyn Model) -> u64 {
                model.rank(self.node())
            }

            fn unrank(rank: u64, model: &dyn Model) -> Self {
                Self::of(model.unrank(rank))
            }
        }

        impl Packed<dyn Model + '_> for $state {
            type Word = $word;

            fn pack(&self, model: &dyn Model) -> $word {
                let $plain = model.pack(self.node());
                $widen
            }

            fn unpack($stored: $word, model: &dyn Model) -> Self {
                Self::of(model.unpack($narrow))
            }
        }
    };
}

numbered!(usize, u64, |word| word, |word| word);
numbered!(u32, u64, |word| word, |word| word);
// These words use both ends of their range.
numbered!(Box<usize>, u128, |word| u128::from(word).rotate_right(3), |word| word.rotate_left(3)
    as u64);
// These are at the very top of theirs.
numbered!(TwoWay, u32, |word| !(word as u32), |word| u64::from(!word));

/// Emits a node's moves, with their costs.
type Costed<'a> = &'a (dyn Fn(usize, &mut dyn FnMut(usize, u64)) + Send + Sync);

/// A model that is written in place, with a closure for its moves and a function for its symmetry.
pub struct Sketch<'a> {
    pub moves: Costed<'a>,
    pub canonical: fn(usize) -> usize,
}

impl<'a> Sketch<'a> {
    pub fn of(moves: Costed<'a>) -> Self {
        Self { moves, canonical: |node| node }
    }
}

impl Model for Sketch<'_> {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        (self.moves)(node, &mut |next, _| emit(next));
    }

    fn moves_with_costs(&self, node: usize, emit: &mut dyn FnMut(usize, u64)) {
        (self.moves)(node, emit);
    }

    fn canonical(&self, node: usize) -> usize {
        (self.canonical)(node)
    }
}
