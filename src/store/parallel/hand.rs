//! Deals keys into shards, so that each shard can be given to one owner and needs no lock.

use std::mem;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};

/// A key as its shard's owner sees it.
#[derive(Debug, Default)]
pub(in crate::store) struct Ticket {
    pub(in crate::store) key: u64,
    /// Its place among the hand's keys.
    pub(in crate::store) offset: u32,
    /// Where the owner put it, or `STRUCK`.
    place: AtomicU32,
}

const STRUCK: u32 = u32::MAX;

impl Ticket {
    /// `None` if the state is not new.
    #[inline]
    pub(in crate::store) fn place(&self) -> Option<u32> {
        Some(self.place.load(Relaxed)).filter(|&place| place != STRUCK)
    }

    #[inline]
    pub(in crate::store) fn set_place(&self, place: Option<u32>) {
        self.place.store(place.unwrap_or(STRUCK), Relaxed);
    }
}

/// One thread's keys. Aligned so that two threads' hands never share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(in crate::store) struct Hand {
    pub(in crate::store) keys: Vec<u64>,
    /// In order of shard, and within a shard in the order of `keys`.
    pub(super) tickets: Vec<Ticket>,
    shard_ends: Vec<u32>,
}

impl Hand {
    pub(in crate::store) const BYTES_PER_KEY: usize = size_of::<u64>() + size_of::<Ticket>();

    pub(in crate::store) fn bytes(&self) -> usize {
        bytes_of(&self.keys) + bytes_of(&self.tickets) + bytes_of(&self.shard_ends)
    }

    pub(in crate::store) fn reserve(
        &mut self,
        keys: usize,
        shards: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        meter.reserve(&mut self.keys, keys)?;
        meter.reserve(&mut self.tickets, keys)?;
        meter.reserve(&mut self.shard_ends, shards)
    }

    /// A counting sort. Shard `s` takes the `s`th equal part of the range of `spread`.
    #[inline]
    pub(in crate::store) fn deal(&mut self, shards: usize, spread: impl Fn(u64) -> u32) {
        let shard_of = |key| ((u64::from(spread(key)) * shards as u64) >> 32) as usize;
        self.shard_ends.clear();
        self.shard_ends.resize(shards, 0);
        self.tickets.resize_with(self.keys.len(), Ticket::default);
        let (ends, tickets) = (&mut self.shard_ends[..], &mut self.tickets[..]);
        self.keys.iter().for_each(|&key| ends[shard_of(key)] += 1);
        ends.iter_mut().fold(0, |start, count| start + mem::replace(count, start));
        for (offset, &key) in self.keys.iter().enumerate() {
            let end = &mut ends[shard_of(key)];
            tickets[*end as usize] =
                Ticket { key, offset: offset as u32, place: AtomicU32::new(0) };
            *end += 1;
        }
    }

    #[inline]
    pub(in crate::store) fn shard(&self, shard: usize) -> &[Ticket] {
        let start = shard.checked_sub(1).map_or(0, |before| self.shard_ends[before]);
        &self.tickets[start as usize..self.shard_ends[shard] as usize]
    }
}
