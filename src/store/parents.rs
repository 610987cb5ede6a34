//! The parent of each state, in about one byte.
//!
//! States are expanded in order, so the parents' positions never decrease. Each state keeps the
//! low byte of its parent's position, and a short list says where the rest goes up by one.

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::store::raw;

/// Parents whose positions differ only in the low byte.
pub(super) const BLOCK: usize = 256;

#[derive(Debug, Default)]
pub(super) struct Parents {
    low_bytes: Vec<u8>,
    /// For each block of parents but the first, the number of states found before it was begun.
    block_starts: Vec<usize>,
}

impl Parents {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.low_bytes.clear();
        self.block_starts.clear();
    }

    /// Keeps places for `states` states, whose parents are no longer known.
    pub(super) fn forget(&mut self, states: usize) {
        self.low_bytes.truncate(states);
        self.block_starts.clear();
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.low_bytes) + bytes_of(&self.block_starts)
    }

    #[inline]
    pub(super) fn reserve(&mut self, capacity: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        meter.reserve(&mut self.low_bytes, capacity)?;
        raw::advise_huge_pages(&self.low_bytes);
        meter.reserve(&mut self.block_starts, capacity / BLOCK)
    }

    /// The states pushed from now on are children of `parent`, or of later states of its block.
    #[inline]
    pub(super) fn begin(&mut self, parent: usize) {
        if parent / BLOCK > self.block_starts.len() {
            self.block_starts.push(self.low_bytes.len());
        }
    }

    #[inline]
    pub(super) fn push(&mut self, low_byte: u8) {
        self.low_bytes.push(low_byte);
    }

    #[inline]
    pub(super) fn extend(&mut self, low_bytes: impl Iterator<Item = u8>) {
        self.low_bytes.extend(low_bytes);
    }

    /// Appends the parents of a round's states. There must be room for them.
    #[cfg(feature = "parallel")]
    pub(super) fn append<S>(&mut self, pieces: &mut [super::parallel::Piece<S>]) {
        let mut first_child = self.low_bytes.len();
        for piece in pieces.iter() {
            self.block_starts.extend(piece.block_starts.iter().map(|start| first_child + start));
            first_child += piece.low_bytes.len();
        }
        raw::append(&mut self.low_bytes, pieces.iter_mut().map(|piece| &mut piece.low_bytes));
    }

    /// The parent of a state that is not a start.
    #[inline]
    pub(super) fn of(&self, child: usize) -> usize {
        let block = self.block_starts.partition_point(|&start| start <= child);
        block * BLOCK + usize::from(self.low_bytes[child])
    }
}
