//! A hash table of positions in a list that is kept elsewhere. `hashbrown` cannot prefetch, which is
//! the one reason for a table of our own.
//!
//! A bucket is one cache line: 12 tags, a count in 4 bytes, and 12 positions. A full bucket overflows
//! into the next, and nothing is ever removed, so a bucket with a free slot ends a probe. Only the top
//! 40 bits of a hash are used.
//!
//! A free slot is all zeros, so a lookup whose tag is 0 may be offered position 0 for nothing.

use super::shards::{Delivery, Entry};
use super::traits::{Found, Vacancy};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{self, Line, Lines};

const SLOTS: usize = 12;
const COUNT: usize = SLOTS;

/// The most entries that a bucket holds on average.
const LOAD: usize = 9;

/// Below this many buckets, rebuilding costs more than spare room does, so a table grows fourfold.
const SMALL: usize = 1 << 12;

/// How many lookups ahead a bucket is prefetched.
pub(in crate::store) const AHEAD: usize = 48;

#[inline(always)]
fn home(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

/// Tells most entries of a bucket apart without a look at the list.
#[inline(always)]
fn tag(hash: u64) -> u8 {
    (hash >> 24) as u8
}

/// A bit for each of the first 16 bytes that is the tag of `hash`.
#[inline(always)]
fn matches(bucket: &Line, hash: u64) -> u32 {
    raw::equal_bytes(&bucket.as_chunks().0[0], tag(hash))
}

/// Slot 15 wraps round to the count.
#[inline(always)]
fn position(bucket: &Line, slot: u32) -> u32 {
    u32::from_le_bytes(bucket.as_chunks().0[(4 + slot as usize) % 16])
}

#[inline(always)]
fn is_full(bucket: &Line) -> bool {
    usize::from(bucket[COUNT]) >= SLOTS
}

#[inline(always)]
fn find_in(bucket: &Line, hash: u64, is_it: &mut impl FnMut(usize) -> bool) -> Option<usize> {
    let mut slots = matches(bucket, hash) & ((1 << SLOTS) - 1);
    while slots != 0 {
        let position = position(bucket, slots.trailing_zeros()) as usize;
        if is_it(position) {
            return Some(position);
        }
        slots &= slots - 1;
    }
    None
}

#[inline(always)]
fn try_push(bucket: &mut Line, hash: u64, position: usize) -> bool {
    let slot = usize::from(bucket[COUNT]);
    if slot < SLOTS {
        (bucket[slot], bucket[COUNT]) = (tag(hash), slot as u8 + 1);
        bucket.as_chunks_mut().0[4 + slot] = (position as u32).to_le_bytes();
    }
    slot < SLOTS
}

/// Some buckets that lie together.
struct Part<'a> {
    buckets: &'a mut [Line],
    /// The number of the first in the table, and the number of buckets in the whole table.
    first: usize,
    total: usize,
}

impl<'a> Part<'a> {
    #[inline(always)]
    fn whole(buckets: &'a mut [Line]) -> Self {
        Self { first: 0, total: buckets.len(), buckets }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        home(hash, self.total) - self.first
    }

    /// Adds some `lists` of entries. Those that overflow the part's end go to `overflow`.
    #[inline(always)]
    fn fill(
        mut self,
        lists: impl IntoIterator<Item: Iterator<Item = Entry>>,
        mut overflow: impl FnMut(&mut [Line], Entry),
    ) {
        let (mut waiting, mut len) = ([Entry { key: 0, position: 0 }; 64], 0_usize);
        for list in lists {
            for entry in list {
                waiting[len % 64] = entry;
                raw::prefetch(self.buckets, self.home(entry.key));
                if let Some(due) = len.checked_sub(AHEAD) {
                    // Another core may have read the bucket, and still hold a copy.
                    let soon = waiting[(due + AHEAD / 4) % 64];
                    raw::prefetch_to_write(self.buckets, self.home(soon.key));
                    self.push(waiting[due % 64], &mut overflow);
                }
                len += 1;
            }
        }
        for due in len.saturating_sub(AHEAD)..len {
            self.push(waiting[due % 64], &mut overflow);
        }
    }

    /// The same for one entry, at once.
    #[inline(always)]
    fn push(&mut self, entry: Entry, overflow: &mut impl FnMut(&mut [Line], Entry)) {
        let mut at = self.home(entry.key);
        while !try_push(&mut self.buckets[at], entry.key, entry.position) {
            at += 1;
            if at == self.buckets.len() {
                return overflow(self.buckets, entry);
            }
        }
    }
}

/// A probe that passes the last bucket goes on from the first.
#[cold]
fn wrap(buckets: &mut [Line], entry: Entry) {
    buckets.iter_mut().any(|bucket| try_push(bucket, entry.key, entry.position));
}

/// A table holds the positions below its `len`.
#[derive(Clone, Debug, Default)]
pub struct HashTable {
    /// None, or a power of two.
    buckets: Lines,
    len: usize,
    /// The entries that it is laid out for at least.
    expected: usize,
    claim: Option<Claim>,
}

impl HashTable {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// No more than this may be added, so there is always a free slot.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        (self.buckets.len() * LOAD).min(u32::MAX as usize)
    }

    /// Keeps the memory, and leaves no room until [`reserve`](Self::reserve).
    #[inline]
    pub(crate) fn clear(&mut self, expected: usize) {
        self.buckets.reset(0);
        (self.len, self.expected) = (0, expected);
    }

    /// Makes room for a total of `entries`. If the table has to grow it is emptied, so that the old block
    /// can be freed before the new one is allocated. A limit that refuses the growth changes nothing.
    #[inline]
    pub(crate) fn reserve(&mut self, entries: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        if entries <= self.capacity() {
            return Ok(());
        }
        let (entries, mut count) = (u32::try_from(entries).map_err(|_| Stop::StoreFull)?, 8);
        while count < self.expected.max(entries as usize).div_ceil(LOAD) {
            count *= if count < SMALL { 4 } else { 2 };
        }
        let claim = self.claim.get_or_insert_with(|| meter.ledger.empty());
        claim.set(claim.bytes().max(Lines::bytes_for(count)))?;
        self.len = 0;
        if !self.buckets.reset(count) {
            self.buckets = Lines::default();
            self.buckets = Lines::zeroed(count).ok_or(Stop::OutOfMemory)?;
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, hash: u64) {
        raw::prefetch(&self.buckets, home(hash, self.buckets.len()));
    }

    /// Prefetches the next bucket if the hash's own is full. Takes no branch.
    #[inline(always)]
    pub(crate) fn prefetch_overflow(&self, hash: u64) {
        let at = home(hash, self.buckets.len());
        raw::prefetch(&self.buckets, at + usize::from(is_full(&self.buckets[at])));
    }

    /// The position where the entry for `hash` most likely is, which may be out of range. Takes no
    /// branch: where no tag matches it gives the bucket's count, and so a state that stays in cache.
    #[inline(always)]
    pub(crate) fn guess(&self, hash: u64) -> u32 {
        let bucket = &self.buckets[home(hash, self.buckets.len())];
        position(bucket, (matches(bucket, hash) | 1 << 15).trailing_zeros())
    }

    /// The position that `is_it` accepts among those that may have this `hash`.
    #[inline(always)]
    pub(super) fn find(&self, hash: u64, mut is_it: impl FnMut(usize) -> bool) -> Found {
        let mut place = home(hash, self.buckets.len());
        while let Some(bucket) = self.buckets.get(place) {
            if let Some(position) = find_in(bucket, hash, &mut is_it) {
                return Found::At(position);
            } else if !is_full(bucket) {
                break;
            }
            place = (place + 1) & (self.buckets.len() - 1);
        }
        Found::Vacant(Vacancy { place, hash })
    }

    /// Adds the `next` position, which is its `len`.
    #[inline(always)]
    pub(super) fn fill(&mut self, Vacancy { place, hash }: Vacancy, next: usize) {
        try_push(&mut self.buckets[place], hash, next);
        self.len = next + 1;
    }

    /// The same for an entry that is known to be new.
    pub(super) fn add_new(&mut self, hash: u64) {
        Part::whole(&mut self.buckets).push(Entry { key: hash, position: self.len }, &mut wrap);
        self.len += 1;
    }

    /// Adds the positions below `len` that it lacks, whose entries are known to be distinct.
    #[inline(never)]
    pub(crate) fn catch_up(
        &mut self,
        len: usize,
        hash_at: impl Fn(usize) -> u64,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        self.reserve(len, meter)?;
        if self.buckets.len() < SMALL {
            // It is in cache, so there are no waits to overlap.
            let mut whole = Part::whole(&mut self.buckets);
            for position in std::mem::replace(&mut self.len, len)..len {
                whole.push(Entry { key: hash_at(position), position }, &mut wrap);
            }
        }
        while self.len < len {
            meter.poll()?;
            let end = len.min(self.len + 4096);
            let entries =
                (self.len..end).map(|position| Entry { key: hash_at(position), position });
            Part::whole(&mut self.buckets).fill([entries], wrap);
            self.len = end;
        }
        Ok(())
    }

    /// Adds the next positions. A shard is a range of buckets, which one thread writes. The few entries
    /// that overflow the end of one are left to the calling thread.
    pub(super) fn receive(
        &mut self,
        delivery: &Delivery<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (count, late) = (self.buckets.len(), std::sync::Mutex::new(Vec::new()));
        if let size @ 1.. = count / delivery.shards() {
            delivery.deliver(self.buckets.chunks_mut(size), meter, |shard, buckets| {
                let overflow = |_: &mut _, entry| raw::lock(&late).push(entry);
                Part { buckets, first: shard * size, total: count }
                    .fill(delivery.entries(shard), overflow);
            })?;
        } else {
            raw::lock(&late).extend(delivery.all_entries());
        }
        Part::whole(&mut self.buckets).fill([raw::lock(&late).drain(..)], wrap);
        self.len = delivery.end();
        Ok(())
    }
}
