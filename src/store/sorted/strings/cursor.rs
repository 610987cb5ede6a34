//! A stream of records in order, one at a time.

use std::cmp::Ordering;
use std::sync::Arc;

use super::chunk;
use super::format::{Encoded, LONGEST};
use super::front::{self, word_at};
use crate::error::Stop;
use crate::store::sorted::blocks::{BlockReader, Lent, Plan};
use crate::store::sorted::runs::{Fence, Segment};

/// The lengths of the records' own bytes are as good as random. So any length up to `SHORT` is copied as if it
/// were exactly that, which takes no branch.
const SHORT: usize = 32;

/// Cursors compare as their records do.
#[derive(Debug)]
pub(super) struct Cursor<'a> {
    /// The first 16 bytes of `record`, which decide most comparisons. All ones at the end.
    head: u128,
    /// The record is the first `length` bytes.
    record: Lent<u8>,
    length: usize,
    /// Whether it has reached a record, and not yet passed the last.
    has_record: bool,
    /// How much of the front-coded bytes at hand it has read.
    read: usize,
    source: Source<'a>,
}

#[derive(Debug)]
enum Source<'a> {
    Plain(&'a [u8]),
    Chunks {
        blocks: Box<dyn BlockReader>,
        /// Those that are still ahead.
        fences: &'a [Fence<Vec<u8>>],
        chunk: Lent<u8>,
        plan: &'a Plan,
    },
}

/// A record, with its first bytes as a number. It compares as the record does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key<'a>(u128, pub(super) &'a [u8]);

impl<'a> Key<'a> {
    #[inline(always)]
    pub(super) fn of(record: &'a [u8]) -> Self {
        Self(u128::from(word_at(record, 0)) << 64 | u128::from(word_at(record, 8)), record)
    }
}

impl<'a> Cursor<'a> {
    /// Before the first of some front-coded records.
    pub(super) fn of(plain: &'a [u8], plan: &Plan) -> Self {
        Self {
            head: 0,
            record: plan.allowance.list(),
            length: 0,
            has_record: false,
            read: 0,
            source: Source::Plain(plain),
        }
    }

    pub(super) fn new(segment: &'a Segment<Encoded>, plan: &'a Plan) -> Self {
        match segment {
            Segment::Inline(plain) => Self::of(plain, plan),
            Segment::Stored { volume, range, index } => {
                let blocks = Arc::clone(volume).reader(range.clone(), plan.buffer);
                let fences = index.as_ref().map_or(&[][..], |index| &index.fences);
                let source = Source::Chunks { blocks, fences, chunk: plan.allowance.list(), plan };
                Self { source, ..Self::of(&[], plan) }
            }
        }
    }

    #[inline(always)]
    pub(super) fn key(&self) -> Key<'_> {
        Key(self.head, &self.record[..self.length])
    }

    /// Moves on to the next record, or returns false at the end.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> Result<bool, Stop> {
        if self.read == self.source.plain().len() && !self.next_chunk()? {
            return Ok(false);
        }
        let plain = self.source.plain();
        let rest = &mut &plain[self.read..];
        let Some((shared, own)) = front::take(rest)
            .filter(|&(shared, own)| shared <= self.length && shared + own.len() <= LONGEST)
        else {
            return Err(self.source.malformed());
        };
        (self.length, self.read) = (shared + own.len(), plain.len() - rest.len());
        if self.record.len() < self.length + SHORT {
            self.record.fit(self.length + SHORT)?;
            self.record.resize(self.length + SHORT, 0);
        }
        match plain[self.read - own.len()..].first_chunk::<SHORT>() {
            Some(short) if own.len() <= SHORT => {
                self.record[shared..][..SHORT].copy_from_slice(short);
                // Reading the record back would wait for that copy.
                let first = |bytes: usize| !u128::MAX.unbounded_shr(8 * bytes as u32);
                let new =
                    u128::from_be_bytes(short.as_chunks().0[0]).unbounded_shr(8 * shared as u32);
                self.head = (self.head & first(shared) | new) & first(self.length);
            }
            _ => {
                self.record[shared..self.length].copy_from_slice(own);
                self.head = Key::of(&self.record[..self.length]).0;
            }
        }
        self.has_record = true;
        Ok(true)
    }

    #[inline(never)]
    fn next_chunk(&mut self) -> Result<bool, Stop> {
        (self.has_record, self.head, self.length) = (false, u128::MAX, 0);
        let Source::Chunks { blocks, chunk, plan, .. } = &mut self.source else { return Ok(false) };
        if !blocks.advance()? {
            return Ok(false);
        }
        self.read = 0;
        chunk::read(&mut **blocks, chunk, plan).map(|()| true)
    }

    /// Moves on to the first record that is not below `wanted`, and returns whether it is that one.
    #[inline(always)]
    pub(super) fn seek(&mut self, wanted: Key<'_>) -> Result<bool, Stop> {
        if self.head > wanted.0 { Ok(false) } else { self.catch_up(wanted) }
    }

    #[inline(never)]
    fn catch_up(&mut self, wanted: Key<'_>) -> Result<bool, Stop> {
        if !self.has_record || self.key() < wanted {
            // A wide layer is always near. A thin one skips enough records to pay for a look at the fences.
            for passed in usize::from(self.has_record).. {
                if passed % 8 == 0 {
                    self.skip_towards(wanted.1);
                }
                if !self.advance()? || self.key() >= wanted {
                    break;
                }
            }
        }
        Ok(self.has_record && self.key() == wanted)
    }

    /// Skips to the last fence before `wanted`, if that is ahead.
    #[inline(never)]
    fn skip_towards(&mut self, wanted: &[u8]) {
        let is_passed = |fence: &Fence<Vec<u8>>| *fence.key <= *wanted;
        if let Source::Chunks { blocks, fences, chunk, .. } = &mut self.source
            && fences.first().is_some_and(is_passed)
        {
            let passed = fences.partition_point(is_passed);
            if fences[passed - 1].offset >= blocks.offset() {
                blocks.seek(fences[passed - 1].offset);
                self.read = chunk.len();
            }
            *fences = &fences[passed..];
        }
    }
}

impl Source<'_> {
    #[inline(always)]
    fn plain(&self) -> &[u8] {
        match self {
            Self::Plain(plain) => plain,
            Self::Chunks { chunk, .. } => chunk,
        }
    }

    /// An inline segment is tested when it is read from a folder.
    #[cold]
    fn malformed(&self) -> Stop {
        match self {
            Self::Plain(_) => Stop::STATE_LOST,
            Self::Chunks { blocks, .. } => blocks.malformed(),
        }
    }
}

impl Ord for Cursor<'_> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Cursor<'_> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Cursor<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Cursor<'_> {}
