//! What the pipeline asks of the place where its runs lie. It moves bytes a block at a time, so
//! these traits cost nothing as objects.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use super::{Group, Run};
use crate::error::Stop;
use crate::meter::Meter;

pub(crate) type LayerVisitor<'a, W> = dyn FnMut(&Run<W>, &mut Meter<'_>) -> Result<(), Stop> + 'a;

/// Keeps the layers of one search. An empty layer is the last. The defaults are for a home that no
/// earlier query has used, and no later one will.
pub(crate) trait Home<W>: Debug + Send + Sync {
    fn scratch(&self) -> Arc<dyn Scratch>;

    /// Is shown each group of the starts, in order of shard and key, before any layer is added.
    fn note_start(&mut self, _group: Group<W>) {}

    /// Fails if the layers of earlier queries came from other starts than those noted.
    fn check_starts(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether an earlier query has stored the next layer.
    fn has_next_layer(&self) -> bool {
        false
    }

    /// Moves on to the next layer, which an earlier query has stored.
    #[cfg(feature = "disk")]
    fn load_layer(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// The size of what earlier queries have stored.
    #[cfg(feature = "disk")]
    fn stored_bytes(&self) -> u64 {
        0
    }

    /// The error for stored layers that the moves do not give.
    #[cfg(feature = "disk")]
    fn made_by_other_rules(&self) -> Stop {
        Stop::NoParent
    }

    /// Where `count` workers write the next layer.
    fn writers(&mut self, count: usize, buffer_bytes: usize) -> Vec<&mut dyn BlockWriter>;

    /// Moves on to `layer`, whose blocks went to the [`writers`](Self::writers).
    fn add_layer(&mut self, layer: Run<W>) -> Result<(), Stop>;

    /// The layer before the newest, and the newest.
    fn last_layers(&self) -> &[Arc<Run<W>>; 2];

    /// Shows `visit` each layer before the newest. Under `frontier_only` they have no segments.
    fn earlier_layers(
        &mut self,
        order: Order,
        meter: &mut Meter<'_>,
        visit: &mut LayerVisitor<'_, W>,
    ) -> Result<(), Stop>;

    /// Makes every whole layer outlast the query.
    fn commit(&mut self) -> Result<(), Stop> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    OldestFirst,
    NewestFirst,
}

/// Makes volumes that are freed with the last segment that lies in them.
pub(crate) trait Scratch: Debug + Send + Sync {
    fn writer(self: Arc<Self>, buffer_bytes: usize) -> Box<dyn BlockWriter>;
}

/// A sequence of blocks, such as a file. The offsets of two blocks in a row differ by an amount
/// that depends only on the length of the first.
pub(crate) trait Volume: Debug + Send + Sync {
    /// What its home knows it by.
    #[cfg(feature = "disk")]
    fn number(&self) -> u64;

    fn reader(self: Arc<Self>, range: Range<u64>, buffer_bytes: usize) -> Box<dyn BlockReader>;
}

pub(crate) trait BlockWriter: Debug + Send + Sync {
    /// Begins a segment, and returns the volume and the offset of its first block.
    fn position(&mut self) -> Result<(Arc<dyn Volume>, u64), Stop>;

    /// Appends a block of less than 64 KiB, and returns the offset after it.
    fn put(&mut self, block: &[u8]) -> Result<u64, Stop>;

    /// Makes every block readable.
    fn flush(&mut self) -> Result<(), Stop>;
}

pub(crate) trait BlockReader: Debug + Send + Sync {
    /// The offset of the next block.
    fn offset(&self) -> u64;

    /// Makes the block at `offset` the next.
    fn seek(&mut self, offset: u64);

    /// Moves on to the next block, or returns false at the end of the range.
    fn advance(&mut self) -> Result<bool, Stop>;

    /// Moves on to a block that begins a little after `offset`, which may be anywhere, and returns
    /// its offset. It may find none.
    #[cfg(feature = "disk")]
    fn advance_near(&mut self, _offset: u64) -> Result<Option<u64>, Stop> {
        Ok(None)
    }

    /// The block that `advance` reached last.
    fn block(&self) -> &[u8];

    /// The error for a block that is intact and cannot be decoded.
    fn malformed(&self) -> Stop;
}
