//! A hash table of positions in a list that is kept elsewhere.
//!
//! A bucket is one cache line. A full bucket overflows into the next, and nothing is ever removed,
//! so a bucket with a free slot ends a probe.

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::store::raw;

const SLOTS: usize = 12;
const ALL_SLOTS: u32 = (1 << SLOTS) - 1;

/// The most entries that a bucket holds on average.
const LOAD: usize = 10;

/// The parts of a hash that the index uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// Chooses the bucket.
    pub(super) high: u32,
    /// Tells most entries of a bucket apart without a look at the list. Never 0.
    pub(super) tag: u8,
}

impl Key {
    #[inline]
    pub(super) fn new(hash: u64) -> Self {
        Self { high: (hash >> 32) as u32, tag: ((hash >> 24) as u8).max(1) }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
struct Bucket {
    /// The tag of each slot, 0 for a free one, and then the number in use.
    head: [u8; 16],
    positions: [u32; SLOTS],
}

impl Bucket {
    const EMPTY: Self = Self { head: [0; 16], positions: [0; SLOTS] };

    #[inline]
    fn len(&self) -> usize {
        self.head[SLOTS].into()
    }

    /// One bit for each slot that has this tag.
    #[inline]
    fn matches(&self, tag: u8) -> u32 {
        raw::equal_bytes(&self.head, tag) & ALL_SLOTS
    }

    #[inline]
    fn find(&self, tag: u8, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut matches = self.matches(tag);
        while matches != 0 {
            let position = self.positions[matches.trailing_zeros() as usize];
            if is_it(position) {
                return Some(position);
            }
            matches &= matches - 1;
        }
        None
    }

    #[inline]
    fn try_push(&mut self, tag: u8, position: u32) -> bool {
        let slot = self.len();
        if slot >= SLOTS {
            return false;
        }
        self.head[slot] = tag;
        self.head[SLOTS] = slot as u8 + 1;
        self.positions[slot] = position;
        true
    }
}

#[derive(Debug, Default)]
pub(super) struct Index {
    buckets: Vec<Bucket>,
}

impl Index {
    /// Bytes for each entry of capacity, rounded up.
    pub(super) const ENTRY_BYTES: usize = size_of::<Bucket>().div_ceil(LOAD);

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.buckets)
    }

    /// Forgets every entry, and frees the memory unless it is enough for `capacity`.
    #[inline]
    pub(super) fn vacate(&mut self, capacity: usize, meter: &mut Meter<'_>) {
        self.buckets.clear();
        if self.buckets.capacity() < capacity.div_ceil(LOAD) {
            meter.free(&mut self.buckets);
        }
    }

    /// Lays out empty buckets for `capacity` entries. No more than that may be added.
    #[inline]
    pub(super) fn lay_out(&mut self, capacity: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let count = capacity.div_ceil(LOAD);
        meter.reserve(&mut self.buckets, count)?;
        raw::advise_huge_pages(&self.buckets);
        self.buckets.resize(count, Bucket::EMPTY);
        Ok(())
    }

    /// Scaling the hash, where most tables mask it, allows any number of buckets.
    #[inline]
    fn home(&self, key: Key) -> usize {
        ((u64::from(key.high) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        raw::prefetch(&self.buckets, self.home(key));
    }

    /// The position where the entry for `key` most likely is, if there is one. Takes no branch.
    #[inline]
    pub(super) fn guess(&self, key: Key) -> u32 {
        let home = self.home(key);
        let bucket = &self.buckets[home];
        // Without a match this reads the last slot, and the mask turns that into position 0,
        // which stays in cache.
        let matches = bucket.matches(key.tag);
        let slot = (matches | 1 << (SLOTS - 1)).trailing_zeros() as usize;
        raw::prefetch(&self.buckets, home + usize::from(bucket.len() == SLOTS));
        bucket.positions[slot] & u32::from(matches != 0).wrapping_neg()
    }

    #[inline]
    pub(super) fn find(&self, key: Key, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut at = self.home(key);
        loop {
            let bucket = &self.buckets[at];
            let found = bucket.find(key.tag, &mut is_it);
            if found.is_some() || bucket.len() < SLOTS {
                return found;
            }
            at = self.after(at);
        }
    }

    /// Adds `position` unless `is_it` accepts one that is there. Returns whether it was added.
    #[inline]
    pub(super) fn add(
        &mut self,
        key: Key,
        position: u32,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> bool {
        let mut at = self.home(key);
        loop {
            let bucket = &mut self.buckets[at];
            if bucket.find(key.tag, &mut is_it).is_some() {
                return false;
            }
            if bucket.try_push(key.tag, position) {
                return true;
            }
            at = self.after(at);
        }
    }

    /// Adds a position that is known not to be there.
    #[inline]
    pub(super) fn add_new(&mut self, key: Key, position: u32) {
        let mut at = self.home(key);
        while !self.buckets[at].try_push(key.tag, position) {
            at = self.after(at);
        }
    }
}
