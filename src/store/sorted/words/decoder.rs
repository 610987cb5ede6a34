//! Decodes a stored segment, and skips the blocks that cannot hold a wanted key.

use std::ops::Range;
use std::sync::Arc;

use super::group::Group;
use crate::error::Stop;
use crate::state::Word;
use crate::store::sorted::blocks::{BlockReader, Volume};
use crate::store::sorted::runs::{Fence, Index};

/// The steps of interpolation in one search. If the keys are too uneven for those, it bisects.
const INTERPOLATIONS: u32 = 6;

const SHORT_BATCH: usize = 32;

#[derive(Debug)]
pub(crate) struct Decoder<'a, W> {
    blocks: Box<dyn BlockReader>,
    /// Those that are still ahead.
    fences: &'a [Fence<W>],
    stride: Option<u64>,
    /// The part of the current block that has not been decoded.
    unread: Range<usize>,
    last_key: W,
    /// Whether blocks were skipped to reach this one. Then few of its groups are likely to be wanted.
    is_searching: bool,
}

impl<'a, W: Word> Decoder<'a, W> {
    pub(crate) fn new(
        volume: &Arc<dyn Volume>,
        range: &Range<u64>,
        index: Option<&'a Index<W>>,
        buffer_bytes: usize,
    ) -> Self {
        let blocks = Arc::clone(volume).reader(range.clone(), buffer_bytes);
        let (fences, stride) = index.map_or((&[][..], None), |it| (&it.fences, it.stride));
        Self { blocks, fences, stride, unread: 0..0, last_key: W::narrow(0), is_searching: false }
    }

    /// Returns the number of groups, which is 0 at the end. Keys below `wanted` may be skipped.
    pub(crate) fn decode(
        &mut self,
        batch: &mut [Group<W>],
        wanted: W,
        steps: &mut u32,
    ) -> Result<usize, Stop> {
        if wanted > self.last_key {
            let next_block = self.blocks.offset();
            self.skip_towards(wanted, steps)?;
            if self.unread.is_empty() {
                self.is_searching = self.blocks.offset() != next_block;
            }
        }
        let mut previous = self.last_key;
        if self.unread.is_empty() {
            if !self.blocks.advance()? {
                return Ok(0);
            }
            let block = self.blocks.block();
            let padding = self.stride.and(block.last()).map_or(0, |&bytes| bytes.into());
            // Each block counts its keys from 0, so that reading can begin at any.
            (self.unread, previous) = (0..block.len().saturating_sub(padding), W::narrow(0));
        }
        let (mut bytes, mut count) = (&self.blocks.block()[self.unread.clone()], 0);
        for slot in batch.iter_mut().take(if self.is_searching { SHORT_BATCH } else { usize::MAX })
        {
            *slot =
                Group::take(&mut previous, &mut bytes).ok_or_else(|| self.blocks.malformed())?;
            count += 1;
            if bytes.is_empty() {
                break;
            }
        }
        (self.unread.start, self.last_key) = (self.unread.end - bytes.len(), previous);
        Ok(count)
    }

    /// Skips to the last fence before `key`, and then searches the blocks up to the next fence,
    /// which may be many if memory is short. `steps` counts the search's steps for this key.
    fn skip_towards(&mut self, key: W, steps: &mut u32) -> Result<(), Stop> {
        let fences = &mut self.fences;
        let mut low = Fence { key: self.last_key, offset: self.blocks.offset() };
        if fences.first().is_some_and(|fence| fence.key <= key) {
            let passed = fences.partition_point(|fence| fence.key <= key);
            if fences[passed - 1].offset >= low.offset {
                (low, self.unread) = (fences[passed - 1], 0..0);
            }
            *fences = &fences[passed..];
        }
        if !self.unread.is_empty() {
            return Ok(());
        }
        if let (Some(stride), Some(mut high)) = (self.stride, fences.first().copied()) {
            while let blocks @ 3.. = (high.offset - low.offset).div_ceil(stride) {
                let past_low = |key: W| (key.into() - low.key.into()) as f64;
                *steps += 1;
                let share =
                    if *steps > INTERPOLATIONS { 0.5 } else { past_low(key) / past_low(high.key) };
                let ahead = ((share * blocks as f64) as u64).min(blocks - 1);
                if ahead == 0 {
                    break;
                }
                let probed = self.fence_at(low.offset + ahead * stride)?;
                *(if probed.key <= key { &mut low } else { &mut high }) = probed;
            }
        }
        self.blocks.seek(low.offset);
        Ok(())
    }

    /// Reads the block at `offset`, whose first key makes a fence there.
    fn fence_at(&mut self, offset: u64) -> Result<Fence<W>, Stop> {
        self.blocks.seek(offset);
        self.blocks.advance()?;
        let first = Group::take(&mut W::narrow(0), &mut self.blocks.block());
        Ok(Fence { key: first.ok_or_else(|| self.blocks.malformed())?.key, offset })
    }
}
