//! The parent of each state, in about one byte.
//!
//! States are expanded in order, so the parents' positions never decrease. Each state keeps the
//! low byte of its parent's position, and a short list says where the rest goes up by one.

use crate::error::Stop;
use crate::limits::Claim;
use crate::raw::Segmented;

/// Parents whose positions differ only in the low byte.
pub(super) const BLOCK: usize = 256;

#[derive(Clone, Debug, Default)]
pub(super) struct Parents {
    pub(super) low_bytes: Segmented<u8>,
    /// For each block of parents but the first, the number of states found before it was begun.
    pub(super) block_starts: Vec<usize>,
}

impl Parents {
    /// Keeps places for `states` states, whose parents are no longer known.
    #[inline]
    pub(super) fn forget(&mut self, states: usize) {
        self.low_bytes.truncate(states);
        self.block_starts.clear();
    }

    /// Makes room for a total of `states`, and returns the capacity.
    #[inline]
    pub(super) fn make_room(&mut self, states: usize, claim: &mut Claim) -> Result<usize, Stop> {
        claim.extend(&mut self.low_bytes, states)?;
        let capacity = self.low_bytes.capacity();
        claim.reserve(&mut self.block_starts, (capacity - 1) / BLOCK).map(|()| capacity)
    }

    /// The states that are added from now on are children of `parent`, or of later states.
    #[inline(always)]
    pub(super) fn begin(&mut self, parent: usize) {
        while parent / BLOCK > self.block_starts.len() {
            self.block_starts.push(self.low_bytes.len());
        }
    }

    /// Takes the low bytes of a parent that is fewer than 255 blocks past the last.
    #[inline(always)]
    pub(super) fn push(&mut self, parent: u16) {
        while (parent >> 8) as u8 != self.block_starts.len() as u8 {
            self.block_starts.push(self.low_bytes.len());
        }
        self.low_bytes.push(parent as u8);
    }

    /// The parent of a state, or 0 for a start.
    #[inline]
    pub(super) fn of(&self, child: usize) -> usize {
        let block = self.block_starts.partition_point(|&start| start <= child);
        block * BLOCK + usize::from(self.low_bytes[child])
    }

    /// As [`of`](Self::of), without a search, if the parent is less than a block past `earlier`.
    #[inline(always)]
    pub(super) fn likely(&self, child: usize, earlier: usize) -> usize {
        likely_parent(self.low_bytes[child], earlier)
    }
}

/// The first position from `earlier` on that has this `low_byte`.
#[inline(always)]
pub(super) fn likely_parent(low_byte: u8, earlier: usize) -> usize {
    earlier + usize::from(low_byte.wrapping_sub(earlier as u8))
}
