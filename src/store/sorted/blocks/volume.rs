//! What the pipeline asks of the place where its blocks lie. It moves bytes a block at a time, so
//! these traits cost nothing as objects.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Stop;

/// Makes volumes that are freed with the last segment that lies in them.
pub trait Scratch: Debug + Send + Sync {
    fn writer(self: Arc<Self>, buffer_bytes: usize) -> Box<dyn BlockWriter>;
}

/// A sequence of blocks, such as a file. The offsets of two blocks in a row differ by an amount
/// that depends only on the length of the first.
pub trait Volume: Debug + Send + Sync {
    /// What its home knows it by.
    fn number(&self) -> u64;

    fn reader(self: Arc<Self>, range: Range<u64>, buffer_bytes: usize) -> Box<dyn BlockReader>;
}

pub trait BlockWriter: Debug + Send + Sync {
    /// Begins a segment, and returns the volume and the offset of its first block.
    fn position(&mut self) -> Result<(Arc<dyn Volume>, u64), Stop>;

    /// Appends a block of less than 64 KiB, and returns the offset after it.
    fn put(&mut self, block: &[u8]) -> Result<u64, Stop>;

    /// Makes every block readable.
    fn flush(&mut self) -> Result<(), Stop>;
}

pub trait BlockReader: Debug + Send + Sync {
    /// The offset of the next block.
    fn offset(&self) -> u64;

    /// Makes the block at `offset` the next.
    fn seek(&mut self, offset: u64);

    /// Moves on to the next block, or returns false at the end of the range.
    fn advance(&mut self) -> Result<bool, Stop>;

    /// Moves on to a block that begins a little after `offset`, which may be anywhere, and returns
    /// its offset. It may find none.
    fn advance_near(&mut self, _offset: u64) -> Result<Option<u64>, Stop> {
        Ok(None)
    }

    /// The block that `advance` reached last.
    fn block(&self) -> &[u8];

    /// The error for a block that is intact and cannot be decoded.
    fn malformed(&self) -> Stop;
}
