//! Finds a state's place in a list of distinct states that is kept elsewhere.

use std::borrow::Borrow;
use std::hash::Hash;

use super::table::HashTable;
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::hasher::{DefaultHashing, Hashing};

/// Its methods take the list as a function from a place to a state.
#[derive(Clone, Debug, Default)]
pub(crate) struct Numbering(HashTable);

impl Numbering {
    /// Makes way for another list of this number of `states`, in which most lookups will fail. Those are quick
    /// only while few buckets are full.
    pub(crate) fn clear(&mut self, states: usize) {
        self.0.clear(states + states / 2);
    }

    /// Numbers what the list has gained, up to its present `len`.
    pub(crate) fn catch_up<S: Hash, B: Borrow<S>>(
        &mut self,
        len: usize,
        list: impl Fn(usize) -> B,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        self.0.catch_up(len, |at| DefaultHashing.hash(list(at).borrow()), meter)
    }

    #[inline]
    pub(crate) fn find<S: Eq + Hash, B: Borrow<S>>(
        &self,
        state: &S,
        list: impl Fn(usize) -> B,
    ) -> Option<usize> {
        self.0.find(DefaultHashing.hash(state), |at| list(at).borrow() == state).position()
    }
}
