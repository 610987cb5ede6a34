//! The space of a `State` impl. Nothing below `search` knows how its rules are held.

use std::ops::Deref;
use std::sync::Arc;

use super::{Canonicaliser, Emit, Moves, MovesBack, Replay};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::{Packed, Ranked, Reversible, State, Word, may_have_symmetry};

/// A way to hold rules that is cheap to clone.
pub trait Handle: Deref + Clone {}

impl<Rules: ?Sized> Handle for &Rules {}

impl<Rules: ?Sized> Handle for Arc<Rules> {}

impl<S: State<H::Target>, H: Handle> Moves<S> for H {
    type Canonicaliser = Self;

    #[inline]
    fn canonicaliser(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn neighbours(&mut self, state: &S, mut emit: impl Emit<S>) -> Result<(), Stop> {
        state.neighbours(
            self,
            #[inline(always)]
            |next| _ = emit(next),
        );
        Ok(())
    }
}

impl<S: Reversible<H::Target>, H: Handle> MovesBack<S> for H {
    const PREDECESSORS: Option<Replay<S, Self>> =
        Some(|rules, state, emit| state.predecessors(rules, emit));

    #[inline(always)]
    fn predecessors(&mut self, state: &S, mut emit: impl Emit<S>) -> Result<(), Stop> {
        state.predecessors(
            self,
            #[inline(always)]
            |previous| _ = emit(previous),
        );
        Ok(())
    }
}

impl<S: State<H::Target>, H: Handle> Canonicaliser<S> for H {
    const NEIGHBOURS: Option<Replay<S, Self>> =
        Some(|rules, state, emit| state.neighbours(rules, emit));

    #[inline]
    fn may_have_symmetry(&self, any: &S) -> bool {
        may_have_symmetry(any, &**self)
    }

    #[inline(always)]
    fn canonical(&self, state: S) -> S {
        state.canonical(self)
    }

    #[inline(always)]
    fn heap_size(&self, state: &S) -> usize {
        state.heap_size(self)
    }

    fn concretise(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop> {
        // Threads that share a table would contend for the count of a cloned `Arc`.
        (&**self).step(from, form, meter)
    }
}

/// The rules of a [`Ranked`] state, which are its moves too.
pub trait Ranker<S>: Canonicaliser<S> + Moves<S> {
    fn size(&self) -> u64;

    fn rank(&self, form: &S) -> u64;

    fn unrank(&self, rank: u64) -> S;
}

impl<S: Ranked<H::Target>, H: Handle> Ranker<S> for H {
    fn size(&self) -> u64 {
        S::size(self)
    }

    #[inline(always)]
    fn rank(&self, form: &S) -> u64 {
        form.rank(self)
    }

    #[inline(always)]
    fn unrank(&self, rank: u64) -> S {
        S::unrank(rank, self)
    }
}

/// The rules of a [`Packed`] state, which are its moves too.
pub trait Packer<S>: Canonicaliser<S> + Moves<S> {
    type Word: Word;

    fn pack(&self, form: &S) -> Self::Word;

    fn unpack(&self, word: Self::Word) -> S;
}

impl<S: Packed<H::Target>, H: Handle> Packer<S> for H {
    type Word = S::Word;

    #[inline(always)]
    fn pack(&self, form: &S) -> S::Word {
        form.pack(self)
    }

    #[inline(always)]
    fn unpack(&self, word: S::Word) -> S {
        S::unpack(word, self)
    }
}
