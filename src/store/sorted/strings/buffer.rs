//! A partition buffer of byte strings, and how it is sorted.

use std::hint::select_unpredictable;
use std::mem;

use super::format::hash;
use super::front::{self, HEADER, put_length, take_record, word_at};
use crate::error::Stop;
use crate::limits::Claim;
use crate::raw;
use crate::store::sorted::blocks::Plan;

/// A slot has an offset in its low bits, and some bits of a hash above them, of which the top one is set.
const OFFSET: u32 = (1 << 24) - 1;

/// The most bytes of a buffer's records.
pub(super) const MOST_BYTES: usize = OFFSET as usize;

/// A buffer has a slot for every `BYTES_PER_SLOT` bytes of records.
const BYTES_PER_SLOT: usize = 24;

/// Some bits of the `Hash` of a record's state. Two states with one record and different marks cannot both
/// come back from it.
pub(super) type Mark = [u8; 4];

/// The most bytes that a record takes in a buffer besides its own.
pub(super) const OVERHEAD: usize = HEADER + size_of::<Mark>();

/// A record on its way into a buffer.
#[derive(Clone, Copy)]
pub(super) struct Arrival<'a> {
    pub(super) record: &'a [u8],
    /// That of the record.
    pub(super) hash: u64,
    pub(super) mark: Mark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Seen {
    /// The buffer had the record, with the same mark.
    Before,
    /// The record is new to the buffer, or had another mark there.
    FirstTime,
}

/// Takes a record and its mark off the front of a buffer's bytes.
#[inline(always)]
fn take_marked<'a>(bytes: &mut &'a [u8]) -> Option<(&'a [u8], Mark)> {
    let (mark, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some((take_record(bytes)?, *mark))
}

/// Distinct records, each after its mark and its length. Once they are sorted, they are front-coded.
#[derive(Debug, Default)]
pub struct Gathered {
    pub(super) bytes: Vec<u8>,
    pub(super) count: usize,
    /// A hash table of the records. A repeat costs far less to find here than to sort and spill.
    slots: Vec<u32>,
}

/// A record of a buffer, with the eight bytes of it that are being sorted by.
#[derive(Clone, Copy)]
struct Entry {
    word: u64,
    start: u32,
    length: u32,
}

impl Entry {
    #[inline(always)]
    fn record(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.start as usize..][..self.length as usize]
    }
}

impl Gathered {
    /// The bytes of records that fit a buffer whose total size is `bytes`.
    pub(super) fn room_in(bytes: usize) -> usize {
        (bytes / (BYTES_PER_SLOT + size_of::<u32>()) * BYTES_PER_SLOT).min(MOST_BYTES)
    }

    /// Adds a record unless it is there. Returns `None` if there is no room.
    #[inline]
    pub(super) fn try_add(&mut self, Arrival { record, hash, mark }: Arrival<'_>) -> Option<Seen> {
        let has_room = self.bytes.capacity() - self.bytes.len() >= OVERHEAD + record.len()
            && 8 * self.count < 7 * self.slots.len().saturating_sub(1);
        if !has_room {
            return None;
        } else if let Some(earlier) = self.enter(record, hash, self.bytes.len()) {
            return Some(if earlier == mark { Seen::Before } else { Seen::FirstTime });
        }
        self.bytes.extend_from_slice(&mark);
        put_length(record.len(), &mut self.bytes);
        self.bytes.extend_from_slice(record);
        self.count += 1;
        Some(Seen::FirstTime)
    }

    /// The first slot of a hash, and its tag. Their bits are apart from those of the shard.
    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u32) {
        (
            (((hash << 6 >> 32) * self.slots.len() as u64) >> 32) as usize,
            (hash as u32 >> 8 | 0x80) << 24,
        )
    }

    #[inline(always)]
    pub(super) fn prefetch_slot(&self, hash: u64) {
        raw::prefetch(&self.slots, self.place(hash).0);
    }

    /// Prefetches the record that has this `hash` most likely, or else the place for a new one.
    #[inline(always)]
    pub(super) fn prefetch_record(&self, hash: u64) {
        let (at, tag) = self.place(hash);
        let near = self.slots.iter().skip(at).take(4);
        let offset = near.fold(self.bytes.len() + 64, |offset, &slot| {
            select_unpredictable(slot & !OFFSET == tag, (slot & OFFSET) as usize, offset)
        });
        raw::prefetch(&self.bytes, offset);
        raw::prefetch(&self.bytes, offset + 32);
    }

    /// Notes that `record` is at `offset`. If it is elsewhere already, this returns its mark there instead.
    #[inline(always)]
    fn enter(&mut self, record: &[u8], hash: u64, offset: usize) -> Option<Mark> {
        let (mut at, tag) = self.place(hash);
        while let slot @ 1.. = self.slots[at] {
            if slot & !OFFSET == tag
                && let Some(mut bytes) = self.bytes.get((slot & OFFSET) as usize..)
                && let Some((earlier, mark)) = take_marked(&mut bytes)
                && earlier == record
            {
                return Some(mark);
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        self.slots[at] = tag | offset as u32;
        None
    }

    /// Makes room for a total of `bytes` of records. `claim` covers the buffer.
    pub(super) fn grow(&mut self, bytes: usize, claim: &mut Claim) -> Result<(), Stop> {
        claim.reserve(&mut self.bytes, bytes)?;
        claim.free(&mut self.slots);
        claim.reserve(&mut self.slots, bytes / BYTES_PER_SLOT + 2)?;
        self.slots.resize(self.slots.capacity(), 0);
        // They are distinct, so none has to be compared.
        let (all, mut offset) = (mem::take(&mut self.bytes), 0);
        let rest = &mut &all[..];
        while let Some((record, _)) = take_marked(rest) {
            self.enter(record, hash(record), mem::replace(&mut offset, all.len() - rest.len()));
        }
        self.bytes = all;
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.slots.fill(0);
        self.count = 0;
    }

    /// Sorts the records. `claim` covers the buffer.
    pub(super) fn sort(&mut self, claim: &mut Claim, plan: &Plan) -> Result<(), Stop> {
        if self.count == 0 {
            return Ok(());
        }
        let (bytes, mut entries, mut sorted) =
            (&self.bytes[..], plan.allowance.list(), plan.allowance.list());
        entries.fit(self.count)?;
        let rest = &mut &*bytes;
        while let Some(length) = take_marked(rest).map(|(record, _)| record.len()) {
            entries.push(Entry {
                word: 0,
                start: (bytes.len() - rest.len() - length) as u32,
                length: length as u32,
            });
        }
        sort_from(0, &mut entries, bytes);

        // A record gains a byte at most, and loses its mark.
        sorted.fit(bytes.len())?;
        let mut last = &[][..];
        for record in entries.iter().map(|entry| entry.record(bytes)) {
            front::put(record, front::common(mem::replace(&mut last, record), record), &mut sorted);
        }
        self.bytes.clear();
        claim.reserve(&mut self.bytes, sorted.len())?;
        self.bytes.extend_from_slice(&sorted);
        Ok(())
    }
}

/// Sorts records that agree before the byte `at`. States mostly begin alike, so each pass compares only
/// eight bytes, and leaves the records that agree in those to the next.
fn sort_from(at: usize, entries: &mut [Entry], bytes: &[u8]) {
    /// Past the byte `DEEPEST` the passes would recurse too deep.
    const DEEPEST: usize = 512;
    if entries.len() <= 2 || at >= DEEPEST {
        return entries.sort_unstable_by_key(|entry| entry.record(bytes));
    }
    let mut longest = 0;
    for entry in &mut *entries {
        (entry.word, longest) = (word_at(entry.record(bytes), at), longest.max(entry.length));
    }
    if longest as usize <= at {
        // They differ at most in the number of zeros at their ends.
        return entries.sort_unstable_by_key(|entry| entry.length);
    }
    entries.sort_unstable_by_key(|entry| entry.word);
    for alike in entries.chunk_by_mut(|one, other| one.word == other.word) {
        if alike.len() > 1 {
            sort_from(at + 8, alike, bytes);
        }
    }
}
