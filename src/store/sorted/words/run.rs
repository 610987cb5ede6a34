//! A run is a sorted set of states: a segment for each shard that has any.

use std::ops::Range;
use std::sync::Arc;

use super::group::Group;
use crate::limits::Claim;
use crate::store::sorted::blocks::{Bits, Volume};

/// The groups of one shard, in order of key.
#[derive(Debug)]
pub(crate) enum Segment<W> {
    /// So few that they need no block.
    Inline(Box<[Group<W>]>),
    /// The index is never stored, so a segment from an earlier query has none.
    Stored { volume: Arc<dyn Volume>, range: Range<u64>, index: Option<Box<Index<W>>> },
}

/// What lets a reader skip blocks.
#[derive(Debug)]
pub(crate) struct Index<W> {
    /// In order. The last is at the segment's end.
    pub(crate) fences: Box<[Fence<W>]>,
    /// The step between the offsets of blocks, if they are padded to one size.
    pub(crate) stride: Option<u64>,
    /// Whether every block has a fence.
    pub(crate) has_every_fence: bool,
}

/// No group before `offset` has a key as great as `key`, so a search for one may skip to there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fence<W> {
    pub(crate) key: W,
    pub(crate) offset: u64,
}

impl<W> Segment<W> {
    /// The memory that it holds, apart from its volume.
    pub(crate) fn own_bytes(&self) -> usize {
        let index = |index: &Index<W>| size_of_val(index) + size_of_val(&*index.fences);
        size_of::<Self>()
            + match self {
                Self::Inline(groups) => size_of_val(&**groups),
                Self::Stored { index: stored, .. } => stored.as_deref().map_or(0, index),
            }
    }

    /// About what reading it costs.
    pub(crate) fn bytes(&self) -> u64 {
        match self {
            Self::Inline(groups) => 4 * groups.len() as u64,
            Self::Stored { range, .. } => range.end - range.start,
        }
    }
}

/// A layer, or several layers merged.
#[derive(Debug)]
pub(crate) struct Run<W> {
    /// A layer of a cluster counts those of every process.
    pub(crate) states: u64,
    pub(crate) shards: Bits,
    pub(crate) segments: Vec<Segment<W>>,
    /// For all that it holds but its volumes.
    pub(crate) claim: Option<Claim>,
}

impl<W> Run<W> {
    /// A run of which only the size is known so far.
    pub(crate) fn of_size(states: u64) -> Self {
        Self { states, shards: Bits(0), segments: Vec::new(), claim: None }
    }

    /// Adds the segment of a shard above all that it has.
    pub(crate) fn push(&mut self, shard: usize, segment: Segment<W>) {
        self.shards.insert(shard);
        self.segments.push(segment);
    }

    /// Each shard that has a segment, from the lowest.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Segment<W>)> {
        self.shards.zip(&self.segments)
    }

    pub(crate) fn segment(&self, shard: usize) -> Option<&Segment<W>> {
        self.shards.contains(shard).then(|| &self.segments[self.shards.count_below(shard)])
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.segments.iter().map(Segment::bytes).sum()
    }

    /// Whether a reader can find any key in a few blocks.
    pub(crate) fn is_searchable(&self) -> bool {
        self.segments.iter().all(|segment| match segment {
            Segment::Inline(_) => true,
            Segment::Stored { index, .. } => {
                index.as_ref().is_some_and(|it| it.has_every_fence || it.stride.is_some())
            }
        })
    }
}
