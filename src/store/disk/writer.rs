//! Turns groups, in order of key, into a segment.

use std::sync::Arc;

use smallvec::SmallVec;

use super::IS_TINY;
use super::folder::{Folder, Name, Sink};
use super::group::{Group, MAX_GROUP_BYTES};
use super::plan::Plan;
use super::run::{Fence, MAX_INLINE, Segment};
use crate::error::Stop;
use crate::state::Word;

/// A block ends with the group that takes it to this size.
const BLOCK_BYTES: usize = if IS_TINY { 4 } else { 992 };

/// Where segments go: a file that is created for the first one that needs it.
#[derive(Debug)]
pub(super) struct Outlet {
    folder: Arc<Folder>,
    name: fn(u64) -> Name,
    buffer_bytes: usize,
    pub(super) sink: Option<Sink>,
}

impl Outlet {
    pub(super) fn new(folder: &Arc<Folder>, name: fn(u64) -> Name, plan: &Plan) -> Self {
        Self { folder: Arc::clone(folder), name, buffer_bytes: plan.buffer, sink: None }
    }

    /// Makes the segments so far readable.
    pub(super) fn flush(&mut self) -> Result<(), Stop> {
        self.sink.as_mut().map_or(Ok(()), Sink::flush)
    }

    fn sink(&mut self) -> Result<&mut Sink, Stop> {
        match &mut self.sink {
            Some(sink) => Ok(sink),
            none => {
                let name = (self.name)(self.folder.new_number());
                Ok(none.insert(Sink::create(&self.folder, name, self.buffer_bytes)?))
            }
        }
    }
}

pub(super) struct Writer<'a, W> {
    outlet: &'a mut Outlet,
    /// The groups so far, until they prove too many to be inline.
    first: SmallVec<[Group<W>; MAX_INLINE]>,
    /// Where the segment begins in the file, once they have.
    start: Option<u64>,
    block: Vec<u8>,
    blocks: usize,
    /// The last key in `block`, or 0.
    previous: W,
    /// A fence after every `stride` blocks. It doubles whenever there are `max_fences`.
    fences: Vec<Fence<W>>,
    stride: usize,
    max_fences: usize,
}

impl<'a, W: Word> Writer<'a, W> {
    pub(super) fn new(outlet: &'a mut Outlet, max_fences: usize) -> Self {
        let (first, block, fences) = (SmallVec::new(), Vec::new(), Vec::new());
        let previous = W::narrow(0);
        Self {
            outlet,
            first,
            start: None,
            block,
            blocks: 0,
            previous,
            fences,
            stride: 1,
            max_fences,
        }
    }

    #[inline]
    pub(super) fn push(&mut self, group: Group<W>) -> Result<(), Stop> {
        if self.start.is_some() { self.encode(group) } else { self.push_early(group) }
    }

    /// Returns `None` if there were no groups.
    pub(super) fn finish(mut self) -> Result<Option<Segment<W>>, Stop> {
        let Some(start) = self.start else {
            return Ok((!self.first.is_empty()).then(|| Segment::Inline(self.first[..].into())));
        };
        // A fence at the very end lets a search past the last key read nothing.
        self.end_block(true)?;
        let sink = self.outlet.sink()?;
        let (file, range) = (Arc::clone(sink.file()), start..sink.end());
        Ok(Some(Segment::Stored { file, range, fences: self.fences.into() }))
    }

    #[inline(never)]
    fn push_early(&mut self, group: Group<W>) -> Result<(), Stop> {
        if self.first.len() < MAX_INLINE {
            self.first.push(group);
            return Ok(());
        }
        self.block.try_reserve_exact(BLOCK_BYTES + MAX_GROUP_BYTES)?;
        self.start = Some(self.outlet.sink()?.end());
        std::mem::take(&mut self.first)
            .into_iter()
            .chain([group])
            .try_for_each(|it| self.encode(it))
    }

    #[inline]
    fn encode(&mut self, group: Group<W>) -> Result<(), Stop> {
        if self.block.len() >= BLOCK_BYTES {
            self.end_block(false)?;
        }
        group.put(self.previous, &mut self.block);
        self.previous = group.key;
        Ok(())
    }

    #[inline(never)]
    fn end_block(&mut self, is_last: bool) -> Result<(), Stop> {
        let sink = self.outlet.sink()?;
        sink.put(&self.block)?;
        self.blocks += 1;
        if self.max_fences > 0 && (is_last || self.blocks.is_multiple_of(self.stride)) {
            self.fences.try_reserve(1)?;
            let key = W::narrow(self.previous.into() + 1);
            self.fences.push(Fence { key, offset: sink.end() });
            if self.fences.len() == self.max_fences && !is_last {
                let mut is_kept = [false, true].into_iter().cycle();
                self.fences.retain(|_| is_kept.next() == Some(true));
                self.stride *= 2;
            }
        }
        self.block.clear();
        self.previous = W::narrow(0);
        Ok(())
    }
}
