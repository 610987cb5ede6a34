//! The index of the hashed store: a hash table of positions in the list of states.
//!
//! A state takes 7.1 bytes of it when it is full, and twice that when it has just doubled.

use std::borrow::Cow;
use std::hash::Hash;
use std::ops::Range;

use super::batch::{Batch, Candidate, PARENT, is_cheap, retain};
use super::index::{Index, IndexFor};
use super::shards::Delivery;
use super::table::{AHEAD, HashTable};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{self, Segmented};
use crate::store::hasher::Hashing;
use crate::store::rank_set::OutOfRange;

/// A store up to this size is taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug)]
pub struct HashIndex<H> {
    hashing: H,
    table: HashTable,
}

impl<H> HashIndex<H> {
    #[inline]
    pub(in crate::store) fn new(hashing: H) -> Self {
        Self { hashing, table: HashTable::default() }
    }
}

impl<S: Eq + Hash, H: Hashing> Index<S> for HashIndex<H> {
    const KEEPS_STATES: bool = true;

    #[inline]
    fn make_room(
        &mut self,
        states: usize,
        _: &mut Claim,
        meter: &Meter<'_>,
    ) -> Result<usize, Stop> {
        self.table.reserve(states, meter).map(|()| self.table.capacity())
    }

    #[inline]
    fn catch_up(&mut self, states: &Segmented<S>, meter: &Meter<'_>) -> Result<(), Stop> {
        if self.table.len() == states.len() {
            return Ok(());
        }
        let (state_at, hashing) = (states.nearest(), &self.hashing);
        self.table.catch_up(states.len(), move |at| hashing.hash(state_at(at)), meter)
    }

    #[inline(always)]
    fn is_in_cache(&self) -> bool {
        self.table.len() <= CACHE_BYTES / (size_of::<S>() + 10)
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.table.prefetch(key);
    }

    fn prefetch_all(&self, keys: &[u64], states: &Segmented<S>) {
        for next in 0..keys.len() + AHEAD {
            keys.get(next).inspect(|&&key| self.table.prefetch(key));
            if let Some(&key) = keys.get(next.wrapping_sub(AHEAD)) {
                self.table.prefetch_overflow(key);
                raw::prefetch_at(states.nearest()(self.table.guess(key) as usize));
            }
        }
    }

    #[inline(always)]
    fn contains(&self, key: u64, form: &S, states: &Segmented<S>) -> bool {
        self.position(key, form, states).is_some()
    }

    #[inline(always)]
    fn insert(&mut self, Candidate { form, key }: &Candidate<S>, states: &Segmented<S>) -> bool {
        self.table.add(*key, |at| states.get(at) == Some(form))
    }

    #[inline(always)]
    fn position(&self, key: u64, form: &S, states: &Segmented<S>) -> Option<usize> {
        self.table.find(key, |at| states.get(at) == Some(form))
    }

    fn knows_positions(&self, len: usize) -> bool {
        self.table.len() == len
    }

    #[inline]
    fn clear(&mut self, expected: usize) {
        self.table.clear(expected);
    }

    fn trim(&mut self) {
        self.table = HashTable::default();
    }

    #[inline(always)]
    fn spread(key: u64) -> u64 {
        key
    }

    fn first_forgotten(&self, states: &Segmented<S>) -> Option<usize> {
        Some(self.table.len()).filter(|&len| len < states.len())
    }

    fn list_keys(&self, states: &Segmented<S>, positions: Range<usize>, keys: &mut Vec<u64>) {
        for run in states.runs(positions) {
            keys.extend(run.iter().map(|state| self.hashing.hash(state)));
        }
    }

    fn receive(&mut self, delivery: &Delivery<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.table.receive(delivery, meter)
    }
}

impl<S: Clone + Eq + Hash, R, H: Hashing> IndexFor<S, R> for HashIndex<H> {
    #[inline(always)]
    fn key(&self, form: &S, _: &R) -> Result<u64, OutOfRange> {
        Ok(self.hashing.hash(form) & !PARENT)
    }

    /// A lookup takes two reads that miss the cache: the bucket, and then the state that it points
    /// to. Each pass prefetches what the next one reads, so the waits overlap.
    #[inline(never)]
    fn sift(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        states: &Segmented<S>,
        _: &R,
    ) -> Result<(), OutOfRange> {
        let (Self { hashing, table }, state_at) = (self, states.nearest());
        let list = &mut batch.candidates[first..];
        let (guesses, lag) = (&mut batch.scratch[..list.len()], AHEAD.min(list.len()));
        for next in 0..list.len() + lag {
            if let Some(candidate) = list.get_mut(next) {
                candidate.key |= hashing.hash(&candidate.form) & !PARENT;
                table.prefetch(candidate.key);
            }
            if let Some(due) = next.checked_sub(lag) {
                guesses[due] = table.guess(list[due].key);
                raw::prefetch_at(state_at(guesses[due] as usize));
            }
        }
        // Any other state is better compared once, where its tag is known to match.
        if is_cheap::<S>() {
            retain(&mut batch.candidates, first, |at, it| {
                it.form != *state_at(guesses[at] as usize)
            });
        }
        for candidate in &batch.candidates[first..] {
            table.prefetch_overflow(candidate.key);
        }
        Ok(())
    }

    #[inline(always)]
    fn state<'a>(&self, position: usize, states: &'a Segmented<S>, _: &R) -> Cow<'a, S> {
        Cow::Borrowed(&states[position])
    }
}
