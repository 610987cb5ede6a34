//! Turns records, in order, into a segment.

use std::ops::Range;
use std::sync::Arc;

use super::chunk;
use super::format::Encoded;
use super::front::{self, HEADER};
use crate::error::Stop;
use crate::store::sorted::blocks::{BlockWriter, Lent, Plan, Volume};
use crate::store::sorted::runs::{Fence, Index, Layout, Segment};

/// An inline segment has `INLINE_RECORD` bytes for each record that the plan allows it.
const INLINE_RECORD: usize = 64;

/// The fences of a segment take at most one in `FENCE_SHARE` of its bytes, however long their keys are.
const FENCE_SHARE: u64 = 16;

#[derive(Debug)]
pub struct Writer<'a> {
    output: &'a mut dyn BlockWriter,
    plan: &'a Plan,
    /// The records of the next chunk, front-coded, and the last of them.
    plain: Lent<u8>,
    last: Lent<u8>,
    /// Where the chunks so far lie.
    stored: Option<(Arc<dyn Volume>, Range<u64>)>,
    chunks: usize,
    /// A spill has none.
    fences: Option<Vec<Fence<Vec<u8>>>>,
    fence_bytes: usize,
    /// It doubles whenever the fences take more than the plan allows.
    chunks_per_fence: usize,
}

impl<'a> Writer<'a> {
    pub(super) fn new(output: &'a mut dyn BlockWriter, layout: Layout, plan: &'a Plan) -> Self {
        let (plain, last) = (plan.allowance.list(), plan.allowance.list());
        let fences = (layout != Layout::Spill).then(Vec::new);
        Self {
            output,
            plan,
            plain,
            last,
            stored: None,
            chunks: 0,
            fences,
            fence_bytes: 0,
            chunks_per_fence: 1,
        }
    }

    pub(super) fn push(&mut self, record: &[u8]) -> Result<(), Stop> {
        let shared = front::common(&self.last, record);
        let (mut left_out, full) = (shared, chunk::full(self.plan));
        if self.plain.len() >= full {
            self.end_chunk()?;
            // The shortest key that is above every record so far.
            self.add_fence(record.get(..=shared).unwrap_or(record))?;
            left_out = 0;
        }
        let end = self.plain.len() + HEADER + record.len() - left_out;
        if end > self.plain.capacity() {
            self.plain.fit(end.max(full.min(8 * end)))?;
        }
        front::put(record, left_out, &mut self.plain);
        self.last.truncate(shared);
        self.last.fit(record.len())?;
        self.last.extend_from_slice(&record[shared..]);
        Ok(())
    }

    /// Returns `None` if there were no records.
    pub(super) fn finish(mut self) -> Result<Option<Segment<Encoded>>, Stop> {
        if self.stored.is_none() && self.plain.len() <= INLINE_RECORD * self.plan.inline {
            return Ok((!self.plain.is_empty()).then(|| Segment::Inline(self.plain[..].into())));
        }
        self.end_chunk()?;
        let index = self.fences.map(|fences| {
            let heap = fences.iter().map(|fence| fence.key.len()).sum();
            Box::new(Index { fences: fences.into(), stride: None, is_searchable: true, heap })
        });
        Ok(self.stored.map(|(volume, range)| Segment::Stored { volume, range, index }))
    }

    #[inline(never)]
    fn end_chunk(&mut self) -> Result<(), Stop> {
        let (_, range) = match &mut self.stored {
            Some(stored) => stored,
            none => {
                none.insert(self.output.position().map(|(volume, start)| (volume, start..start))?)
            }
        };
        range.end = chunk::write(&self.plain, self.output, self.plan)?;
        self.plain.clear();
        self.chunks += 1;
        Ok(())
    }

    #[inline(never)]
    fn add_fence(&mut self, key: &[u8]) -> Result<(), Stop> {
        let (Some(fences), Some((_, range))) = (&mut self.fences, &self.stored) else {
            return Ok(());
        };
        let bytes_of = |key: &[u8]| size_of::<Fence<Vec<u8>>>() + key.len();
        let is_cheap =
            (self.fence_bytes + bytes_of(key)) as u64 * FENCE_SHARE <= range.end - range.start;
        if is_cheap && self.chunks.is_multiple_of(self.chunks_per_fence) {
            fences.try_reserve(1)?;
            fences.push(Fence { key: key.into(), offset: range.end });
            self.fence_bytes += bytes_of(key);
        }
        while self.fence_bytes > self.plan.fence_bytes() {
            let mut is_kept = [false, true].into_iter().cycle();
            fences.retain(|_| is_kept.next() == Some(true));
            self.fence_bytes = fences.iter().map(|fence| bytes_of(&fence.key)).sum();
            self.chunks_per_fence = self.chunks_per_fence.saturating_mul(2);
        }
        Ok(())
    }
}
