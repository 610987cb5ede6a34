//! Carries the keys of a round's new states from the chunks that found them to the shards that own them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::threads::Pool;

/// A *key* is a state's hash, number or rank, above these bits. An index ignores them, so the ordered store keeps
/// the low bits of a candidate's parent there.
pub(in crate::store) const PARENT: u64 = u16::MAX as u64;

/// The most chunks in a round, and the most shards. Each shard reads from each chunk, so this bounds
/// the work for each state that grows with the number of threads.
pub(in crate::store) const MOST_SHARDS: usize = 256;

/// The keys of one chunk, sorted by shard. It is aligned so that no two share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(in crate::store) struct ShardedKeys {
    /// The keys in the chunk's order.
    pub(in crate::store) keys: Vec<u64>,
    /// The same by shard. In place of its parent, each key has its candidate's number in the chunk.
    sorted: Vec<u64>,
    /// Where each shard's keys begin, and then their end.
    bounds: Vec<u16>,
    /// Which candidates an earlier one of the round equals, and how many those are.
    is_repeat: Vec<AtomicBool>,
    repeats: AtomicUsize,
    /// The position of the first candidate that is no repeat, and how many such come before each. Keys
    /// that have not been [numbered](Self::number) have no repeats.
    pub(in crate::store) first: usize,
    offsets: Vec<u16>,
}

const REPEAT: u16 = u16::MAX;

/// The key of a new state, and its position.
#[derive(Clone, Copy)]
pub(in crate::store) struct Entry {
    pub(in crate::store) key: u64,
    pub(in crate::store) position: usize,
}

impl ShardedKeys {
    pub(in crate::store) fn with_capacity(keys: usize, claim: &mut Claim) -> Result<Self, Stop> {
        debug_assert!(keys < REPEAT.into());
        let mut key_list = Self::default();
        claim.reserve(&mut key_list.keys, keys)?;
        claim.reserve(&mut key_list.sorted, keys)?;
        claim.reserve(&mut key_list.bounds, MOST_SHARDS + 1)?;
        claim.reserve(&mut key_list.is_repeat, keys)?;
        claim.reserve(&mut key_list.offsets, keys).map(|()| key_list)
    }

    /// Sorts the keys into a number of `shards`, which is a power of two, by the top bits of their `spread`.
    #[inline(never)]
    pub(in crate::store) fn sort(&mut self, shards: usize, spread: impl Fn(u64) -> u64) {
        let shard_of = |key| ((spread(key) >> 56) as usize * shards) / MOST_SHARDS % MOST_SHARDS;
        let (mut cursors, mut total) = ([0_u16; MOST_SHARDS], 0);
        for &key in &self.keys {
            cursors[shard_of(key)] += 1;
        }
        self.bounds.clear();
        for cursor in &mut cursors[..shards] {
            self.bounds.push(total);
            (*cursor, total) = (total, total + *cursor);
        }
        self.bounds.push(total);
        // Zeros in order take the lines back from other cores sooner than scattered writes would.
        self.sorted.clear();
        self.sorted.resize(self.keys.len(), 0);
        let sorted = &mut self.sorted[..];
        for (number, &key) in self.keys.iter().enumerate() {
            let cursor = &mut cursors[shard_of(key)];
            sorted[usize::from(*cursor)] = key & !PARENT | number as u64;
            *cursor += 1;
        }
        self.offsets.clear();
        self.is_repeat.clear();
        self.is_repeat.resize_with(self.keys.len(), AtomicBool::default);
        *self.repeats.get_mut() = 0;
    }

    /// The numbered keys of `shard`, in the chunk's order.
    #[inline]
    pub(in crate::store) fn of_shard(&self, shard: usize) -> &[u64] {
        &self.sorted[self.bounds[shard].into()..self.bounds[shard + 1].into()]
    }

    /// Marks the keys of `shard` that `is_repeat` picks.
    #[inline(always)]
    pub(in crate::store) fn mark_repeats(
        &self,
        shard: usize,
        mut is_repeat: impl FnMut(u64) -> bool,
    ) {
        let mut count = 0;
        for &key in self.of_shard(shard) {
            if is_repeat(key) {
                self.is_repeat[usize::from(key as u16)].store(true, Relaxed);
                count += 1;
            }
        }
        if count > 0 {
            self.repeats.fetch_add(count, Relaxed);
        }
    }

    /// The number of candidates that are no repeats.
    pub(in crate::store) fn new_states(&self) -> usize {
        self.sorted.len() - self.repeats.load(Relaxed)
    }

    /// Gives the new states their positions, once all repeats are marked. Returns which those are.
    pub(in crate::store) fn number(&mut self) -> impl Fn(usize) -> bool {
        self.offsets.resize(self.is_repeat.len(), 0);
        let (offsets, mut count) = (&mut self.offsets[..], 0);
        for (offset, is_repeat) in offsets.iter_mut().zip(&mut self.is_repeat) {
            *offset = std::hint::select_unpredictable(*is_repeat.get_mut(), REPEAT, count);
            count += u16::from(!*is_repeat.get_mut());
        }
        #[inline(always)]
        move |number| offsets[number] != REPEAT
    }
}

/// The sorted keys of a round's chunks, and the threads that deliver them to their shards.
#[derive(Debug)]
pub struct Delivery<'a> {
    pub(in crate::store) key_lists: &'a [ShardedKeys],
    pub(in crate::store) pool: &'a Pool,
}

impl Delivery<'_> {
    pub(in crate::store) fn shards(&self) -> usize {
        self.key_lists[0].bounds.len() - 1
    }

    /// The position after the last new state.
    pub(in crate::store) fn end(&self) -> usize {
        self.key_lists.last().map_or(0, |key_list| key_list.first + key_list.new_states())
    }

    /// The new states of `shard`, from each chunk.
    #[inline(always)]
    pub(in crate::store) fn entries(
        &self,
        shard: usize,
    ) -> impl Iterator<Item: Iterator<Item = Entry>> {
        self.key_lists.iter().map(move |key_list| {
            let (first, offsets) = (key_list.first, &key_list.offsets[..]);
            key_list.of_shard(shard).iter().filter_map(move |&key| {
                let offset = *offsets.get(usize::from(key as u16)).unwrap_or(&(key as u16));
                (offset != REPEAT).then_some(Entry { key, position: first + usize::from(offset) })
            })
        })
    }

    pub(in crate::store) fn all_entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.shards()).flat_map(|shard| self.entries(shard).flatten())
    }

    /// Calls `visit` with each shard and its one of `parts`, side by side.
    pub(in crate::store) fn deliver<T: Send>(
        &self,
        parts: impl ExactSizeIterator<Item = T>,
        meter: &mut Meter<'_>,
        visit: impl Fn(usize, T) + Sync,
    ) -> Result<(), Stop> {
        let workers = 0..self.pool.threads().min(self.key_lists.len());
        self.pool.deal(workers, parts.enumerate(), meter, |_, (shard, part), _| {
            visit(shard, part);
            Ok(())
        })
    }
}
