//! A run is a sorted set of states: a segment for each shard that has any.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use crate::limits::Claim;
use crate::store::sorted::blocks::{Bits, Volume};

/// What the segments of one form of record are made of.
pub trait Stored: Sized + Debug + Send + Sync + 'static {
    /// A few records in order, or only one, are a slice of these: a *batch*.
    type Item: Debug + Send + Sync;
    type Key: Clone + Debug + Send + Sync;
}

/// The records of one shard, in order of key.
#[derive(Debug)]
pub enum Segment<F: Stored> {
    /// So few that they need no block.
    Inline(Box<[F::Item]>),
    /// The index is never stored, so a segment from an earlier query has none.
    Stored { volume: Arc<dyn Volume>, range: Range<u64>, index: Option<Box<Index<F::Key>>> },
}

/// What lets a reader skip blocks.
#[derive(Debug)]
pub struct Index<K> {
    /// In order.
    pub(crate) fences: Box<[Fence<K>]>,
    /// The step between the offsets of blocks, if they are padded to one size.
    pub(crate) stride: Option<u64>,
    /// Whether a copy in the searchable layout would be no quicker to search.
    pub(crate) is_searchable: bool,
    /// What the keys of the fences own.
    pub(crate) heap: usize,
}

/// No record before `offset` has a key as great as `key`, so a search for one may skip to there.
#[derive(Clone, Copy, Debug)]
pub struct Fence<K> {
    pub(crate) key: K,
    pub(crate) offset: u64,
}

impl<F: Stored> Segment<F> {
    /// The memory that it holds, apart from its volume.
    pub(crate) fn own_bytes(&self) -> usize {
        let index =
            |index: &Index<_>| size_of_val(index) + size_of_val(&*index.fences) + index.heap;
        size_of::<Self>()
            + match self {
                Self::Inline(items) => size_of_val(&**items),
                Self::Stored { index: stored, .. } => stored.as_deref().map_or(0, index),
            }
    }

    /// About what reading it costs.
    pub(crate) fn bytes(&self) -> u64 {
        match self {
            Self::Inline(items) => size_of_val(&**items).div_ceil(4) as u64,
            Self::Stored { range, .. } => range.end - range.start,
        }
    }
}

/// A layer, or several layers merged.
#[derive(Debug)]
pub struct Run<F: Stored> {
    /// A layer of a cluster counts those of every process.
    pub(crate) states: u64,
    pub(crate) shards: Bits,
    bytes: u64,
    pub(crate) segments: Vec<Segment<F>>,
    /// For all that it holds but its volumes.
    pub(crate) claim: Option<Claim>,
}

impl<F: Stored> Run<F> {
    /// A run of which only the size is known so far.
    pub(crate) fn of_size(states: u64) -> Self {
        Self { states, shards: Bits(0), bytes: 0, segments: Vec::new(), claim: None }
    }

    /// Adds the segment of a shard above all that it has.
    pub(crate) fn push(&mut self, shard: usize, segment: Segment<F>) {
        self.shards.insert(shard);
        self.bytes = self.bytes.saturating_add(segment.bytes());
        self.segments.push(segment);
    }

    /// Each shard that has a segment, from the lowest.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &Segment<F>)> {
        self.shards.zip(&self.segments)
    }

    pub(crate) fn segment(&self, shard: usize) -> Option<&Segment<F>> {
        self.shards.contains(shard).then(|| &self.segments[self.shards.count_below(shard)])
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Whether a reader can find any key in a few blocks.
    pub(crate) fn is_searchable(&self) -> bool {
        self.segments.iter().all(|segment| match segment {
            Segment::Inline(_) => true,
            Segment::Stored { index, .. } => index.as_ref().is_some_and(|it| it.is_searchable),
        })
    }
}
