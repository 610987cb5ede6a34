//! Carries the keys of a round's new states from the chunks that found them to the shards that own them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::batch::PARENT;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::threads::Pool;

/// The most chunks in a round, and the most shards. Each shard reads from each chunk, so this bounds
/// the work for each state that grows with the number of threads.
pub(super) const MOST_SHARDS: usize = 256;

/// The keys of one chunk, sorted by shard. It is aligned so that no two share a cache line.
#[derive(Debug, Default)]
#[repr(align(128))]
pub(super) struct Mailbag {
    /// In the chunk's order.
    pub(super) keys: Vec<u64>,
    /// Each is a key, with its number in the chunk in place of its parent.
    letters: Vec<u64>,
    /// Where each shard's letters begin, and then their end.
    bounds: Vec<u16>,
    /// Which candidates an earlier one of the round equals, and how many those are.
    is_repeat: Vec<AtomicBool>,
    repeats: AtomicUsize,
    /// The position of the first candidate that is no repeat, and how many such come before each. A
    /// bag that has not been [numbered](Self::number) has no repeats.
    pub(super) first: usize,
    offsets: Vec<u16>,
}

const REPEAT: u16 = u16::MAX;

/// The key of a new state, and its position.
pub(super) type Entry = (u64, usize);

impl Mailbag {
    pub(super) fn with_capacity(keys: usize, claim: &mut Claim) -> Result<Self, Stop> {
        debug_assert!(keys < REPEAT.into());
        let mut bag = Self::default();
        claim.reserve(&mut bag.keys, keys)?;
        claim.reserve(&mut bag.letters, keys)?;
        claim.reserve(&mut bag.bounds, MOST_SHARDS + 1)?;
        claim.reserve(&mut bag.is_repeat, keys)?;
        claim.reserve(&mut bag.offsets, keys).map(|()| bag)
    }

    /// Sorts the keys into so many `shards`, a power of two, by the top bits of their `spread`.
    #[inline(never)]
    pub(super) fn sort(&mut self, shards: usize, spread: impl Fn(u64) -> u64) {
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
        self.letters.clear();
        self.letters.resize(self.keys.len(), 0);
        let letters = &mut self.letters[..];
        for (number, &key) in self.keys.iter().enumerate() {
            let cursor = &mut cursors[shard_of(key)];
            letters[usize::from(*cursor)] = key & !PARENT | number as u64;
            *cursor += 1;
        }
        self.offsets.clear();
        self.is_repeat.clear();
        self.is_repeat.resize_with(self.keys.len(), AtomicBool::default);
        *self.repeats.get_mut() = 0;
    }

    /// In the chunk's order.
    #[inline]
    pub(super) fn letters(&self, shard: usize) -> &[u64] {
        &self.letters[self.bounds[shard].into()..self.bounds[shard + 1].into()]
    }

    /// Marks the letters of `shard` that `is_repeat` picks.
    #[inline(always)]
    pub(super) fn mark_repeats(&self, shard: usize, mut is_repeat: impl FnMut(u64) -> bool) {
        let mut count = 0;
        for &letter in self.letters(shard) {
            if is_repeat(letter) {
                self.is_repeat[usize::from(letter as u16)].store(true, Relaxed);
                count += 1;
            }
        }
        if count > 0 {
            self.repeats.fetch_add(count, Relaxed);
        }
    }

    /// The candidates that are no repeats.
    pub(super) fn new_states(&self) -> usize {
        self.letters.len() - self.repeats.load(Relaxed)
    }

    /// Gives the new states their positions, once all repeats are marked. Returns which those are.
    pub(super) fn number(&mut self) -> impl Fn(usize) -> bool {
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

/// The bags of a round, which are sorted, and the threads that deliver them.
#[derive(Debug)]
pub struct Mailbags<'a> {
    pub(super) bags: &'a [Mailbag],
    pub(super) pool: &'a Pool,
}

impl Mailbags<'_> {
    pub(super) fn shards(&self) -> usize {
        self.bags[0].bounds.len() - 1
    }

    /// The position after the last new state.
    pub(super) fn end(&self) -> usize {
        self.bags.last().map_or(0, |bag| bag.first + bag.new_states())
    }

    /// The new states of `shard`, from each bag.
    #[inline(always)]
    pub(super) fn entries(&self, shard: usize) -> impl Iterator<Item: Iterator<Item = Entry>> {
        self.bags.iter().map(move |bag| {
            let (first, offsets) = (bag.first, &bag.offsets[..]);
            bag.letters(shard).iter().filter_map(move |&letter| {
                let offset = *offsets.get(usize::from(letter as u16)).unwrap_or(&(letter as u16));
                (offset != REPEAT).then_some((letter, first + usize::from(offset)))
            })
        })
    }

    pub(super) fn all_entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.shards()).flat_map(|shard| self.entries(shard).flatten())
    }

    /// Calls `visit` with each shard and its one of `parts`, side by side.
    pub(super) fn deliver<T: Send>(
        &self,
        parts: impl ExactSizeIterator<Item = T>,
        meter: &mut Meter<'_>,
        visit: impl Fn(usize, T) + Sync,
    ) -> Result<(), Stop> {
        let workers = 0..self.pool.threads().min(self.bags.len());
        self.pool.deal(workers, parts.enumerate(), meter, |_, (shard, part), _| {
            visit(shard, part);
            Ok(())
        })
    }
}
