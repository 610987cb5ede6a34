//! A partition buffer of byte strings, and how it is sorted.

use super::front::{self, HEADER, put_length, take_length, word_at};
use crate::error::Stop;
use crate::limits::Claim;
use crate::store::sorted::blocks::Plan;

/// The most bytes of a buffer, so that an offset in it fits an [`Entry`].
pub(super) const MOST_BYTES: usize = 1 << 30;

/// Each record follows its length. Once they are sorted, they are front-coded.
#[derive(Debug, Default)]
pub struct Gathered {
    pub(super) bytes: Vec<u8>,
    pub(super) count: usize,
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
    /// Adds `record`, or returns false if there is no room.
    #[inline]
    pub(super) fn try_add(&mut self, record: &[u8]) -> bool {
        let has_room = self.bytes.capacity() - self.bytes.len() >= HEADER + record.len();
        if has_room {
            put_length(record.len(), &mut self.bytes);
            self.bytes.extend_from_slice(record);
            self.count += 1;
        }
        has_room
    }

    /// Sorts the records, and drops their repeats. `claim` covers the buffer.
    pub(super) fn sort(&mut self, claim: &mut Claim, plan: &Plan) -> Result<(), Stop> {
        if self.count == 0 {
            return Ok(());
        }
        let (bytes, mut entries, mut sorted) =
            (&self.bytes[..], plan.allowance.list(), plan.allowance.list());
        entries.fit(self.count)?;
        let rest = &mut &*bytes;
        while let Some(length) = take_length(rest) {
            entries.push(Entry {
                word: 0,
                start: (bytes.len() - rest.len()) as u32,
                length: length as u32,
            });
            *rest = &rest[length..];
        }
        sort_from(0, &mut entries, bytes);

        // A record gains a byte at most: a longer count of shared bytes saves more than it takes.
        sorted.fit(bytes.len() + self.count)?;
        let (mut last, mut count) = (None::<&[u8]>, 0);
        for record in entries.iter().map(|entry| entry.record(bytes)) {
            let shared = last.map_or(0, |last| front::common(last, record));
            if shared < record.len() || last.is_none() {
                front::put(record, shared, &mut sorted);
                (last, count) = (Some(record), count + 1);
            }
        }
        self.bytes.clear();
        claim.reserve(&mut self.bytes, sorted.len())?;
        self.bytes.extend_from_slice(&sorted);
        self.count = count;
        Ok(())
    }
}

/// Sorts records that agree before the byte `at`. States mostly begin alike, so each pass compares only
/// eight bytes, and leaves the records that agree in those to the next.
fn sort_from(at: usize, entries: &mut [Entry], bytes: &[u8]) {
    /// Past so many bytes the passes would recurse too deep.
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
