//! Finds a state's place in a list of distinct states that is kept elsewhere.

use std::hash::Hash;

use super::hash_table::HashTable;
use crate::error::Stop;
use crate::meter::Meter;
use crate::store::hasher::{DefaultHashing, Hashing};

#[derive(Default)]
pub(crate) struct Numbering {
    table: HashTable,
    /// The states that the table has room for.
    capacity: usize,
}

impl Numbering {
    /// Forgets any earlier list.
    pub(crate) fn number<S: Hash>(
        &mut self,
        states: &[S],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let hash_run = |first: usize, hashes: &mut [u64]| {
            let run = hashes.iter_mut().zip(&states[first..]);
            run.map(|(hash, state)| *hash = DefaultHashing.hash(state)).count()
        };
        // Most lookups fail, and those are quick only while few buckets are full.
        self.capacity = states.len() + states.len() / 2 + 1;
        self.table.lay_out(self.capacity, meter)?;
        self.table.fill(states.len(), &hash_run, meter)
    }

    /// Numbers the last of `states`, which is new. The others are numbered already.
    pub(crate) fn add_last<S: Hash>(
        &mut self,
        states: &[S],
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if states.len() > self.capacity {
            return self.number(states, meter);
        }
        let last = states.len() - 1;
        self.table.add(DefaultHashing.hash(&states[last]), last, |_| false);
        Ok(())
    }

    #[inline]
    pub(crate) fn find<S: Eq + Hash>(&self, form: &S, states: &[S]) -> Option<usize> {
        self.table.find(DefaultHashing.hash(form), |at| states[at] == *form)
    }
}
