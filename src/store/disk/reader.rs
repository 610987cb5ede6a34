//! Reads a segment's groups in order.

use std::borrow::Cow;
use std::sync::Arc;

use super::folder::Blocks;
use super::group::Group;
use super::plan::Plan;
use super::run::{Run, Segment};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

/// The groups that are decoded at once.
const BATCH: usize = 32;

#[derive(Debug)]
pub(super) struct Reader<'a, W: Word> {
    batch: Cow<'a, [Group<W>]>,
    next: usize,
    /// Where later batches come from.
    blocks: Option<Blocks>,
}

impl<'a, W: Word> Reader<'a, W> {
    pub(super) fn of(groups: &'a [Group<W>]) -> Self {
        Self { batch: groups.into(), next: 0, blocks: None }
    }

    pub(super) fn new(segment: &'a Segment<W>, plan: &Plan) -> Self {
        match segment {
            Segment::Inline(groups) => Self::of(groups),
            Segment::Stored { file, range, .. } => Self {
                blocks: Some(Blocks::new(file, range.clone(), plan.buffer)),
                ..Self::of(&[])
            },
        }
    }

    pub(super) fn into_owned(self) -> Reader<'static, W> {
        Reader { batch: self.batch.into_owned().into(), next: self.next, blocks: self.blocks }
    }

    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<Group<W>>, Stop> {
        match self.batch.get(self.next) {
            Some(&group) => Ok(Some(group)),
            None => self.refill().map(|()| self.batch.first().copied()),
        }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<Group<W>>, Stop> {
        let group = self.peek()?;
        self.next += 1;
        Ok(group)
    }

    #[inline]
    pub(super) fn next_if(
        &mut self,
        is_wanted: impl FnOnce(Group<W>) -> bool,
    ) -> Result<Option<Group<W>>, Stop> {
        let group = self.peek()?.filter(|&group| is_wanted(group));
        self.next += usize::from(group.is_some());
        Ok(group)
    }

    /// Shows `visit` the groups of `page`, and passes over any before them.
    #[inline(always)]
    pub(super) fn read_through(
        &mut self,
        page: W,
        mut visit: impl FnMut(Group<W>),
    ) -> Result<(), Stop> {
        while self.peek()?.is_some() {
            for (count, &group) in self.batch[self.next..].iter().enumerate() {
                if group.page() > page {
                    self.next += count;
                    return Ok(());
                } else if group.page() == page {
                    visit(group);
                }
            }
            self.next = self.batch.len();
        }
        Ok(())
    }

    /// Moves on to the block at `offset`, unless it has been reached already.
    pub(super) fn skip_to(&mut self, offset: u64) {
        if let Some(blocks) = self.blocks.as_mut().filter(|blocks| blocks.offset() <= offset) {
            blocks.skip_to(offset);
            self.next = self.batch.len();
        }
    }

    /// Decodes the next batch, which is empty at the end.
    #[inline(never)]
    fn refill(&mut self) -> Result<(), Stop> {
        self.next = 0;
        let Some(blocks) = &mut self.blocks else {
            self.batch = Cow::Borrowed(&[]);
            return Ok(());
        };
        let batch = self.batch.to_mut();
        // Each block counts its keys from 0, so that reading can begin at any.
        let last = batch.last().filter(|_| !blocks.is_between_blocks());
        let mut previous = last.map_or(W::narrow(0), |group| group.key);
        batch.clear();
        if blocks.is_between_blocks() && !blocks.advance()? {
            return Ok(());
        }
        batch.try_reserve_exact(BATCH)?;
        blocks.parse(|bytes| {
            while batch.is_empty() || batch.len() < BATCH && !bytes.is_empty() {
                let group = Group::take(previous, bytes)?;
                previous = group.key;
                batch.push(group);
            }
            Some(())
        })
    }
}

/// Shows `visit` each group of `run`.
pub(super) fn for_each_group<W: Word>(
    run: &Run<W>,
    plan: &Plan,
    meter: &Meter<'_>,
    mut visit: impl FnMut(Group<W>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    for segment in run.segments() {
        meter.poll()?;
        let mut reader = Reader::new(segment, plan);
        while let Some(group) = reader.next()? {
            visit(group)?;
        }
    }
    Ok(())
}

/// The words of a whole run, for a caller that takes a few at a time.
#[derive(Debug)]
pub(super) struct Listing<W: Word> {
    run: Arc<Run<W>>,
    next_segment: usize,
    reader: Reader<'static, W>,
    group: Group<W>,
}

impl<W: Word> Listing<W> {
    pub(super) fn new(run: Arc<Run<W>>) -> Self {
        Self { run, next_segment: 0, reader: Reader::of(&[]), group: Group::empty() }
    }

    #[inline]
    pub(super) fn next(&mut self, plan: &Plan) -> Result<Option<W>, Stop> {
        loop {
            if let Some(word) = self.group.pop() {
                return Ok(Some(word));
            } else if let Some(group) = self.reader.next()? {
                self.group = group;
            } else if let Some(segment) = self.run.segments().get(self.next_segment) {
                self.reader = Reader::new(segment, plan).into_owned();
                self.next_segment += 1;
            } else {
                return Ok(None);
            }
        }
    }
}
