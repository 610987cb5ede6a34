//! Where a sorted set of states lies: a segment for each shard that has any.

use std::ops::Range;
use std::sync::Arc;

use super::IS_TINY;
use super::bytes::{put_number, take_byte, take_number};
use super::folder::DataFile;
use super::group::Group;
use super::shards::{Queue, SHARDS, Shards};
use crate::state::Word;

/// A segment of so few groups needs no file.
pub(super) const MAX_INLINE: usize = if IS_TINY { 1 } else { 4 };

/// The groups of one shard, in order of key.
#[derive(Clone, Debug)]
pub(super) enum Segment<W> {
    Inline(Box<[Group<W>]>),
    Stored {
        file: Arc<DataFile>,
        range: Range<u64>,
        /// In order. They are never written, so a segment from an earlier query has none.
        fences: Box<[Fence<W>]>,
    },
}

/// No group before `offset` has a key as great as `key`, so a search for one may skip to there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fence<W> {
    pub(super) key: W,
    pub(super) offset: u64,
}

impl<W: Word> Segment<W> {
    /// About what reading it costs.
    pub(super) fn bytes(&self) -> u64 {
        match self {
            Self::Inline(groups) => 4 * groups.len() as u64,
            Self::Stored { range, .. } => range.end - range.start,
        }
    }

    fn put(&self, out: &mut Vec<u8>) {
        match self {
            Self::Inline(groups) => {
                out.extend([0, groups.len() as u8]);
                let mut previous = W::narrow(0);
                for group in groups {
                    group.put(previous, out);
                    previous = group.key;
                }
            }
            Self::Stored { file, range, .. } => {
                for number in [file.number(), range.start, range.end - range.start] {
                    put_number(out, number);
                }
            }
        }
    }

    fn take(bytes: &mut &[u8], file_of: impl Fn(u64) -> Option<Arc<DataFile>>) -> Option<Self> {
        let number = take_number(bytes)?;
        if number == 0 {
            let mut previous = W::narrow(0);
            let groups = (0..take_byte(bytes)?)
                .map(|_| Group::take(previous, bytes).inspect(|group| previous = group.key));
            return groups.collect::<Option<_>>().map(Self::Inline);
        }
        let start: u64 = take_number(bytes)?;
        let range = start..start.checked_add(take_number(bytes)?)?;
        Some(Self::Stored { file: file_of(number)?, range, fences: Box::default() })
    }
}

/// A layer, or several layers merged.
#[derive(Debug)]
pub(super) struct Run<W> {
    pub(super) states: u64,
    shards: Shards,
    segments: Vec<Segment<W>>,
}

impl<W: Word> Run<W> {
    /// A run of which only the size is known so far.
    pub(super) fn of_size(states: u64) -> Self {
        Self { states, shards: Shards::default(), segments: Vec::new() }
    }

    /// Adds the segment of a shard above all that it has.
    pub(super) fn push(&mut self, shard: u8, segment: Segment<W>) {
        self.shards.insert(shard);
        self.segments.push(segment);
    }

    pub(super) fn shards(&self) -> Shards {
        self.shards
    }

    pub(super) fn segments(&self) -> &[Segment<W>] {
        &self.segments
    }

    pub(super) fn segment(&self, shard: u8) -> Option<&Segment<W>> {
        self.shards.index_of(shard).map(|at| &self.segments[at])
    }

    /// Takes a shard from a queue of this run's.
    pub(super) fn next_in(&self, queue: &Queue) -> Option<(u8, &Segment<W>)> {
        queue.pop().and_then(|shard| Some((shard, self.segment(shard)?)))
    }

    pub(super) fn bytes(&self) -> u64 {
        self.segments.iter().map(Segment::bytes).sum()
    }

    pub(super) fn lies_in(&self, number: u64) -> bool {
        (self.segments.iter())
            .any(|it| matches!(it, Segment::Stored { file, .. } if file.number() == number))
    }

    pub(super) fn put(&self, out: &mut Vec<u8>) {
        put_number(out, self.states);
        out.push(self.segments.len() as u8);
        for (shard, segment) in self.shards.zip(&self.segments) {
            out.push(shard);
            segment.put(out);
        }
    }

    pub(super) fn take(
        bytes: &mut &[u8],
        file_of: impl Fn(u64) -> Option<Arc<DataFile>>,
    ) -> Option<Self> {
        let (mut run, mut least) = (Self::of_size(take_number(bytes)?), 0);
        for _ in 0..take_byte(bytes)? {
            let shard = take_byte(bytes).filter(|it| (least..SHARDS as u8).contains(it))?;
            run.push(shard, Segment::take(bytes, &file_of)?);
            least = shard + 1;
        }
        Some(run)
    }
}
