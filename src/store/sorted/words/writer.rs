//! Turns groups, in order of key, into a segment.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use super::group::{Group, MAX_GROUP_BYTES};
use crate::error::Stop;
use crate::state::Word;
use crate::store::sorted::blocks::{BlockWriter, MAX_INLINE, Plan, Volume};
use crate::store::sorted::runs::{Fence, Index, Layout, Segment};

/// In the searchable layout, every block but the last is padded to one size, so that a reader can find
/// those between two fences. Each block's last byte is then the length of its padding.
#[derive(Debug)]
pub struct Writer<'a, W> {
    output: &'a mut dyn BlockWriter,
    layout: Layout,
    plan: &'a Plan,
    /// The groups so far, until they prove too many to be inline.
    inline: SmallVec<[Group<W>; MAX_INLINE]>,
    /// Where the blocks so far lie, once they have.
    stored: Option<(Arc<dyn Volume>, Range<u64>)>,
    /// Room for a block, which is filled up to `end`.
    block: Vec<u8>,
    end: usize,
    blocks: usize,
    /// The last key in `block`, or 0.
    previous: W,
    fences: Vec<Fence<W>>,
    /// It doubles whenever the fences reach the plan's number.
    blocks_per_fence: usize,
    stride: Option<u64>,
}

impl<'a, W: Word> Writer<'a, W> {
    pub(crate) fn new(output: &'a mut dyn BlockWriter, layout: Layout, plan: &'a Plan) -> Self {
        Self {
            output,
            layout,
            plan,
            inline: SmallVec::new(),
            stored: None,
            block: Vec::new(),
            end: 0,
            blocks: 0,
            previous: W::narrow(0),
            fences: Vec::new(),
            blocks_per_fence: 1,
            stride: None,
        }
    }

    pub(crate) fn push(&mut self, mut groups: &[Group<W>]) -> Result<(), Stop> {
        while self.stored.is_none()
            && let Some(&group) = groups.split_off_first()
        {
            self.push_inline(group)?;
        }
        self.encode(groups)
    }

    /// Returns `None` if there were no groups.
    pub(crate) fn finish(mut self) -> Result<Option<Segment<W>>, Stop> {
        if self.stored.is_none() {
            return Ok((!self.inline.is_empty()).then(|| Segment::Inline(self.inline[..].into())));
        }
        self.end_block(true)?;
        let index = Index {
            fences: self.fences.into(),
            stride: self.stride,
            is_searchable: self.blocks_per_fence == 1 || self.stride.is_some(),
            heap: 0,
        };
        let index = (self.layout != Layout::Spill).then(|| Box::new(index));
        Ok(self.stored.map(|(volume, range)| Segment::Stored { volume, range, index }))
    }

    #[inline(never)]
    fn push_inline(&mut self, group: Group<W>) -> Result<(), Stop> {
        if self.inline.len() < self.plan.inline {
            self.inline.push(group);
            return Ok(());
        }
        self.block.try_reserve_exact(self.plan.block + MAX_GROUP_BYTES)?;
        self.block.resize(self.plan.block + MAX_GROUP_BYTES, 0);
        let (volume, start) = self.output.position()?;
        self.stored = Some((volume, start..start));
        let inline = mem::take(&mut self.inline);
        self.encode(&inline)?;
        self.encode(&[group])
    }

    fn encode(&mut self, mut groups: &[Group<W>]) -> Result<(), Stop> {
        while !groups.is_empty() {
            if self.end >= self.plan.block {
                self.end_block(false)?;
            }
            // As locals, these can stay in registers.
            let (block, mut end, mut previous) =
                (&mut self.block[..self.plan.block - 1 + MAX_GROUP_BYTES], self.end, self.previous);
            while let Some(room) = block[end..].first_chunk_mut()
                && let Some(group) = groups.split_off_first()
            {
                end += group.write(&mut previous, room);
            }
            (self.end, self.previous) = (end, previous);
        }
        Ok(())
    }

    #[inline(never)]
    fn end_block(&mut self, is_last: bool) -> Result<(), Stop> {
        let Some((_, range)) = &mut self.stored else { return Ok(()) };
        let is_padded = self.layout == Layout::Searchable;
        if is_padded {
            let padded = if is_last { self.end + 1 } else { self.block.len() };
            let padding = &mut self.block[mem::replace(&mut self.end, padded)..padded];
            padding.fill(padding.len() as u8);
        }
        range.end = self.output.put(&self.block[..mem::take(&mut self.end)])?;
        self.stride = self.stride.or(is_padded.then_some(range.end - range.start));
        self.blocks += 1;
        // A fence at the very end lets a search past the last key read nothing.
        let is_fenced = is_last || self.blocks.is_multiple_of(self.blocks_per_fence);
        if is_fenced && self.layout != Layout::Spill {
            self.fences.try_reserve(1)?;
            self.fences.push(Fence { key: W::narrow(self.previous.into() + 1), offset: range.end });
            if self.fences.len() == self.plan.fences && !is_last {
                let mut is_kept = [false, true].into_iter().cycle();
                self.fences.retain(|_| is_kept.next() == Some(true));
                self.blocks_per_fence *= 2;
            }
        }
        self.previous = W::narrow(0);
        Ok(())
    }
}
