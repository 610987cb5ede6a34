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
const LOAD: usize = 9;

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
    pub(super) const BUCKET_BYTES: usize = size_of::<Bucket>();
    /// Bytes for each entry of capacity, rounded up.
    pub(super) const ENTRY_BYTES: usize = Self::BUCKET_BYTES.div_ceil(LOAD);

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

    #[inline]
    pub(super) fn find(&self, key: Key, mut is_it: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut at = home(&self.buckets, key);
        loop {
            let bucket = &self.buckets[at];
            let found = bucket.find(key.tag, &mut is_it);
            if found.is_some() || bucket.len() < SLOTS {
                return found;
            }
            at = after(&self.buckets, at);
        }
    }

    #[inline]
    pub(super) fn buckets(&mut self) -> Buckets<'_> {
        Buckets(&mut self.buckets)
    }
}

/// Scaling the hash, where most tables mask it, allows any number of buckets.
#[inline]
fn home(buckets: &[Bucket], key: Key) -> usize {
    ((u64::from(key.high) * buckets.len() as u64) >> 32) as usize
}

#[inline]
fn after(buckets: &[Bucket], at: usize) -> usize {
    if at + 1 == buckets.len() { 0 } else { at + 1 }
}

/// An index that is laid out, borrowed so that a loop keeps its address and length in registers.
pub(super) struct Buckets<'a>(&'a mut [Bucket]);

impl Buckets<'_> {
    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        raw::prefetch(self.0, home(self.0, key));
    }

    /// Prefetches the next bucket if the key's own is full. Takes no branch.
    #[inline]
    pub(super) fn prefetch_overflow(&self, key: Key) {
        let at = home(self.0, key);
        raw::prefetch(self.0, at + usize::from(self.0[at].len() == SLOTS));
    }

    /// The position where the entry for `key` most likely is, if there is one. Takes no branch.
    #[inline]
    pub(super) fn guess(&self, key: Key) -> u32 {
        let bucket = &self.0[home(self.0, key)];
        // Without a match this reads the last slot, and the mask turns that into position 0,
        // which stays in cache.
        let matches = bucket.matches(key.tag);
        let slot = (matches | 1 << (SLOTS - 1)).trailing_zeros() as usize;
        bucket.positions[slot] & u32::from(matches != 0).wrapping_neg()
    }

    /// Adds `position` unless `is_it` accepts one that is there. Returns whether it was added.
    #[inline]
    pub(super) fn add(
        &mut self,
        key: Key,
        position: u32,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> bool {
        let mut at = home(self.0, key);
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
        let mut at = home(self.0, key);
        while !self.0[at].try_push(key.tag, position) {
            at = after(self.0, at);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::hash::{BuildHasherDefault, Hash, Hasher};
    use std::sync::Arc;

    use super::{Bucket, Key, LOAD, home};
    use crate::store::hasher::{DefaultHashing, Hashing};

    /// Random keys give a chi-squared of 1 for each degree of freedom, over buckets and over tags.
    fn assert_even<K: Hash>(name: &str, hashing: &impl Hashing, keys: impl Iterator<Item = K>) {
        let keys: Vec<_> = keys.map(|key| Key::new(hashing.hash(&key))).collect();
        let buckets = vec![Bucket::EMPTY; keys.len() / LOAD];
        let (mut loads, mut tags) = (vec![0.0; buckets.len()], vec![0.0; 256]);
        for &key in &keys {
            loads[home(&buckets, key)] += 1.0;
            tags[usize::from(key.tag)] += 1.0;
        }
        let spread = |counts: &[f64]| {
            let mean = counts.iter().sum::<f64>() / counts.len() as f64;
            counts.iter().map(|n| (n - mean).powi(2) / mean).sum::<f64>() / counts.len() as f64
        };
        assert!(spread(&loads) < 1.1, "{name}: buckets at {}", spread(&loads));
        assert!(spread(&tags[2..]) < 1.5, "{name}: tags at {}", spread(&tags[2..]));
    }

    fn bitboards() -> impl Iterator<Item = u64> {
        let add = |board: u64| (0..board.trailing_zeros()).map(move |cell| board | 1 << cell);
        add(0).flat_map(add).flat_map(add).flat_map(add)
    }

    #[test]
    fn structured_keys_spread_evenly() {
        let hashing = &DefaultHashing;
        assert_even("bitboards", hashing, bitboards());
        for shift in 0..=48 {
            assert_even("shifted", hashing, (0..1_u64 << 16).map(|n| n << shift));
        }
        let by_turns = |n: u64| [(n % 32) << 59, n / 32 % 32, (n / 1024 % 32) << 59, n >> 15];
        assert_even("four words", hashing, (0..1 << 20).map(by_turns));
        assert_even("a tuple", hashing, (0..1 << 20).map(by_turns).map(<(_, _, _, _)>::from));
        assert_even(
            "two halves",
            hashing,
            (0..1_u128 << 18).map(|n| (n % 512) << 55 | n >> 9 << 64),
        );
        assert_even("a grid", hashing, (0..1 << 18).map(|n: i32| (n % 512 - 256, n / 512 - 256)));
        assert_even("short text", hashing, (0..1 << 18).map(|n| format!("{n}")));
        assert_even("long text", hashing, (0..1 << 18).map(|n| format!("{n:0>19b}")));
        assert_even("runs", hashing, (0..1 << 14).map(|n| vec![(n / 128) as u8; n % 128 + 1]));
    }

    #[test]
    fn a_hasher_that_does_not_mix_is_mixed() {
        #[derive(Default)]
        struct Identity(u64);

        impl Hasher for Identity {
            fn finish(&self) -> u64 {
                self.0
            }

            fn write(&mut self, bytes: &[u8]) {
                self.0 = u64::from_ne_bytes(bytes.try_into().unwrap());
            }
        }

        let hashing = &Arc::new(BuildHasherDefault::<Identity>::default());
        assert_even("small integers", hashing, 0..1_u64 << 16);
        assert_even("bitboards", hashing, bitboards());
    }
}
