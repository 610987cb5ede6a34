//! What the ordered stores differ in: how they tell that a state has been visited.
//!
//! A key is a hash, a number or a rank, above the [`PARENT`](super::batch::PARENT) bits, which an index ignores.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::batch::{Batch, Candidate};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{Segmented, Tip};
use crate::store::directory::Delivery;
use crate::store::directory::KeyFault;
use crate::store::traits::RoundTrip;

pub trait Index<S>: Clone {
    /// Whether the store's list of `states` keeps them all, or only until they have been tested.
    const KEEPS_STATES: bool;

    /// See [`Directory::IS_ARRAY`](crate::store::directory::Directory::IS_ARRAY).
    const IS_ARRAY: bool = false;

    type NumberOf;

    /// See [`Directory::number_of`](crate::store::directory::Directory::number_of).
    fn number_of(&self) -> impl Deref<Target = Self::NumberOf> + use<Self, S>;

    /// Makes room for a total of `states`, and returns the capacity. The index may forget the states so
    /// far, and then has to [`catch_up`](Self::catch_up). `claim` covers what [`trim`](Self::trim) frees.
    fn make_room(
        &mut self,
        states: usize,
        claim: &mut Claim,
        meter: &Meter<'_>,
    ) -> Result<usize, Stop>;

    fn catch_up(&mut self, _states: &Segmented<S>, _meter: &Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether a lookup seldom waits for memory, so that sifting would not pay.
    #[inline(always)]
    fn is_in_cache(&self) -> bool {
        false
    }

    /// See [`Directory::first_room`](crate::store::directory::Directory::first_room).
    #[inline(always)]
    fn first_room(&self) -> usize {
        0
    }

    fn prefetch(&self, key: u64);

    /// Prefetches all that the lookups of some `keys` will read.
    fn prefetch_all(&self, keys: &[u64], _states: &Segmented<S>) {
        keys.iter().for_each(|&key| self.prefetch(key));
    }

    fn contains(&self, key: u64, form: &S, states: &Segmented<S>) -> bool;

    /// Gives `form` the next position if it is new, and says so. There must be room.
    fn insert(&mut self, key: u64, form: &S, states: &Segmented<S>) -> Result<bool, KeyFault>;

    /// Whether [`insert_directly`](IndexFor::insert_directly) takes every state that is not at fault.
    #[inline(always)]
    fn is_quick(&self) -> bool {
        true
    }

    fn position(&self, key: u64, form: &S, states: &Segmented<S>) -> Option<usize>;

    /// Whether [`position`](Self::position) is quick, and knows all of `len` states.
    fn knows_positions(&self, len: usize) -> bool;

    fn index_positions(&mut self, _meter: &Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    /// Forgets every state, and makes ready for about `expected` of them.
    fn clear(&mut self, expected: usize);

    fn trim(&mut self);

    /// A number whose top bits name the shard of a key. Two shards never write to one cache line.
    fn spread(key: u64) -> u64;

    /// The index's own lists. Each holds 32 bits of every state's key, and comes with the number of the lowest.
    fn lists(&mut self) -> impl Iterator<Item = (&mut Segmented<u32>, u32)> {
        std::iter::empty()
    }

    /// The first of `states` that the index has forgotten, if any.
    fn first_forgotten(&self, _states: &Segmented<S>) -> Option<usize> {
        None
    }

    /// Lists the keys of some states that the index has forgotten.
    fn list_keys(&self, _states: &Segmented<S>, _positions: Range<usize>, _keys: &mut Vec<u64>) {}

    /// Takes in the next states, which are in the lists already, a shard to a thread.
    fn receive(
        &mut self,
        delivery: &Delivery<'_>,
        states: &Segmented<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;
}

/// What an index needs the rules `R` for.
pub trait IndexFor<S: Clone, R>: Index<S> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = None;

    /// Comes before the first key of a query.
    #[inline]
    fn open(&mut self, _rules: &R, _meter: &Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn key(&self, form: &S, rules: &R) -> Result<u64, KeyFault>;

    /// As [`key`](Self::key) and then [`insert`](Index::insert), for a loop that holds the tip of the list.
    /// `None` leaves the `form` to those two.
    fn insert_directly(
        &mut self,
        form: &S,
        number_of: &Self::NumberOf,
        states: &Tip<'_, S>,
        rules: &R,
    ) -> Option<bool>;

    /// Gives keys to the candidates from `first` on. If one has none, it and the rest are dropped.
    #[inline(always)]
    fn add_keys(
        &self,
        candidates: &mut Vec<Candidate<S>>,
        first: usize,
        is_looked_up: bool,
        rules: &R,
    ) -> Result<(), KeyFault> {
        let is_far = is_looked_up && !self.is_in_cache();
        for (at, candidate) in candidates[first..].iter_mut().enumerate() {
            match self.key(&candidate.form, rules) {
                Ok(key) => candidate.key |= key,
                Err(error) => {
                    candidates.truncate(first + at);
                    return Err(error);
                }
            }
            if is_far {
                self.prefetch(candidate.key);
            }
        }
        Ok(())
    }

    /// As [`add_keys`](Self::add_keys), and drops most that are known. It waits for many lookups at once.
    fn sift(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        states: &Segmented<S>,
        rules: &R,
    ) -> Result<(), KeyFault>;

    /// The state at `position`, which is `listed` if the index keeps states.
    fn state<'a>(&self, position: usize, listed: impl FnOnce() -> &'a S, rules: &R) -> Cow<'a, S>;
}
