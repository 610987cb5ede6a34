//! The directory of the hashed store: a hash table of positions.
//!
//! A state takes 7.1 bytes of it when it is full, and twice that when it has just doubled.

use std::hash::Hash;
use std::ops::Deref;

use super::shards::{Delivery, PARENT};
use super::table::HashTable;
use super::traits::{Directory, Found, KeyFault, Vacancy};
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::hasher::Hashing;

/// A table and its list up to this size in all are taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

/// What a state takes of the table, on average.
const ENTRY_BYTES: usize = 10;

#[derive(Clone, Debug)]
pub struct HashDirectory<H> {
    hashing: H,
    table: HashTable,
}

impl<H> HashDirectory<H> {
    #[inline]
    pub(in crate::store) fn new(hashing: H) -> Self {
        Self { hashing, table: HashTable::default() }
    }
}

impl<S: Eq + Hash, H: Hashing> Directory<S> for HashDirectory<H> {
    const IS_ARRAY: bool = false;

    type NumberOf = ();

    #[inline(always)]
    fn number_of(&self) -> impl Deref<Target = ()> + use<S, H> {
        &()
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    fn key(&self, form: &S) -> Result<u64, KeyFault> {
        Ok(self.hashing.hash(form) & !PARENT)
    }

    #[inline]
    fn make_room(&mut self, states: usize, meter: &Meter<'_>) -> Result<usize, Stop> {
        self.table.reserve(states, meter).map(|()| self.table.capacity())
    }

    #[inline]
    fn catch_up<'a>(
        &mut self,
        len: usize,
        state_at: impl Fn(usize) -> &'a S,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 'a,
    {
        let hashing = &self.hashing;
        self.table.catch_up(len, move |at| hashing.hash(state_at(at)), meter)
    }

    fn receive<'a>(
        &mut self,
        delivery: &Delivery<'_>,
        _: impl Fn(usize) -> &'a S,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 'a,
    {
        self.table.receive(delivery, meter)
    }

    #[inline(always)]
    fn find<'a>(
        &self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Result<Found, KeyFault>
    where
        S: 'a,
    {
        Ok(self.table.find(key, |at| state_at(at) == Some(form)))
    }

    #[inline(always)]
    fn fill(&mut self, vacancy: Vacancy, next: usize) {
        self.table.fill(vacancy, next);
    }

    #[inline(always)]
    fn is_in_cache(&self, item_bytes: usize) -> bool {
        self.table.len() <= CACHE_BYTES / (item_bytes + ENTRY_BYTES)
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.table.prefetch(key);
    }

    #[inline(always)]
    fn guess(&self, key: u64) -> u32 {
        self.table.guess(key)
    }

    #[inline(always)]
    fn prefetch_overflow(&self, key: u64) {
        self.table.prefetch_overflow(key);
    }

    #[inline(always)]
    fn spread(key: u64) -> u64 {
        key
    }

    #[inline]
    fn clear(&mut self, expected: usize) {
        self.table.clear(expected);
    }

    fn trim(&mut self) {
        self.table = HashTable::default();
    }
}
