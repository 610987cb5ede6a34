//! A hash table of positions in a list that is kept elsewhere.
//!
//! A bucket is one cache line. A full bucket overflows into the next, and nothing is ever removed,
//! so a bucket with a free slot ends a probe.

#[cfg(feature = "parallel")]
mod shared;
#[cfg(test)]
mod tests;

#[cfg(feature = "parallel")]
pub(super) use self::shared::{RanOut, Stretch};
use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::store::raw;

const SLOTS: usize = 12;
const ALL_SLOTS: u32 = (1 << SLOTS) - 1;

/// The most entries that a bucket holds on average.
const LOAD: usize = 9;

/// The parts of a hash that the index uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Scaling the hash, where most tables mask it, allows any number of buckets.
    #[inline]
    fn home(self, buckets: usize) -> usize {
        ((u64::from(self.high) * buckets as u64) >> 32) as usize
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

    /// The first position that has this tag, or else 0, which stays in cache.
    #[inline]
    fn guess(&self, tag: u8) -> u32 {
        let matches = self.matches(tag);
        let slot = (matches | 1 << (SLOTS - 1)).trailing_zeros() as usize;
        self.positions[slot] & u32::from(matches != 0).wrapping_neg()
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
    pub(super) const BUCKET_BYTES: usize = size_of::<Bucket>();
    /// Bytes for each entry of capacity, rounded up.
    pub(super) const ENTRY_BYTES: usize = Self::BUCKET_BYTES.div_ceil(LOAD);

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.buckets)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.buckets.clear();
    }

    /// Whether it has yet to be laid out.
    #[inline]
    pub(super) fn is_vacant(&self) -> bool {
        self.buckets.is_empty()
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
        let count = self.reserve(capacity, meter)?;
        self.buckets.resize(count, Bucket::EMPTY);
        Ok(())
    }

    /// Returns the number of buckets. There is always a free slot, which ends every probe.
    #[inline]
    fn reserve(&mut self, capacity: usize, meter: &mut Meter<'_>) -> Result<usize, Cause> {
        let count = capacity.div_ceil(LOAD).max(1);
        meter.reserve(&mut self.buckets, count)?;
        raw::advise_huge_pages(&self.buckets);
        Ok(count)
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_> {
        View(&self.buckets)
    }

    #[inline]
    pub(super) fn buckets(&mut self) -> Buckets<'_> {
        Buckets(&mut self.buckets)
    }
}

#[inline]
fn after(buckets: &[Bucket], at: usize) -> usize {
    if at + 1 == buckets.len() { 0 } else { at + 1 }
}

/// An index that is laid out, borrowed so that a loop keeps its address and length in registers.
#[derive(Clone, Copy)]
pub(super) struct View<'a>(&'a [Bucket]);

impl View<'_> {
    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        raw::prefetch(self.0, key.home(self.0.len()));
    }

    /// Prefetches the next bucket if the key's own is full. Takes no branch.
    #[inline]
    pub(super) fn prefetch_overflow(&self, key: Key) {
        let at = key.home(self.0.len());
        raw::prefetch(self.0, at + usize::from(self.0[at].len() == SLOTS));
    }

    /// The position where the entry for `key` most likely is, if there is one. Takes no branch.
    #[inline]
    pub(super) fn guess(&self, key: Key) -> u32 {
        self.0[key.home(self.0.len())].guess(key.tag)
    }

    #[inline]
    pub(super) fn find(&self, key: Key, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut at = key.home(self.0.len());
        loop {
            let bucket = &self.0[at];
            let found = bucket.find(key.tag, &mut is_it);
            if found.is_some() || bucket.len() < SLOTS {
                return found;
            }
            at = after(self.0, at);
        }
    }
}

/// As [`View`], for adding.
pub(super) struct Buckets<'a>(&'a mut [Bucket]);

impl Buckets<'_> {
    /// Adds positions from `first` on, which are known not to be there.
    #[inline]
    pub(super) fn add_all(&mut self, keys: impl Iterator<Item = Key>, first: usize) {
        const AHEAD: usize = 128;
        let (mut waiting, mut count) = ([Key::new(0); AHEAD], 0);
        for key in keys {
            View(self.0).prefetch(key);
            let due = std::mem::replace(&mut waiting[count % AHEAD], key);
            if count >= AHEAD {
                self.add_new(due, (first + count - AHEAD) as u32);
            }
            count += 1;
        }
        for at in count.saturating_sub(AHEAD)..count {
            self.add_new(waiting[at % AHEAD], (first + at) as u32);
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
        let mut at = key.home(self.0.len());
        loop {
            let bucket = &mut self.0[at];
            if bucket.find(key.tag, &mut is_it).is_some() {
                return false;
            }
            if bucket.try_push(key.tag, position) {
                return true;
            }
            at = after(self.0, at);
        }
    }

    /// Adds a position that is known not to be there.
    #[inline]
    pub(super) fn add_new(&mut self, key: Key, position: u32) {
        let mut at = key.home(self.0.len());
        while !self.0[at].try_push(key.tag, position) {
            at = after(self.0, at);
        }
    }
}
