//! Decides how far the hashed store grows.

use super::index::Index;

/// Positions are `u32`s.
pub(super) const MAX_CAPACITY: usize = u32::MAX as usize;

/// Below this size rebuilding costs more than spare room does, so the store grows faster.
const SMALL_BYTES: usize = 1 << 20;

/// A store that is about to grow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    pub(super) capacity: usize,
    /// The size of a state, and the heap bytes that one owns on average.
    pub(super) state_bytes: usize,
    pub(super) heap_bytes: usize,
    /// The store's own buffers, and what the memory limit leaves besides.
    pub(super) held: usize,
    pub(super) room: usize,
}

impl Growth {
    /// The capacity to grow to, or `None` if the limit leaves no room for `needed` states.
    #[inline]
    pub(super) fn next_capacity(self, needed: usize) -> Option<usize> {
        let wanted = self.wanted().max(needed).min(MAX_CAPACITY);
        // An eighth is left for the path, and for whatever else the query has to keep.
        let budget = self.held.saturating_add(self.room - self.room / 8);
        if self.fits(wanted, budget) { Some(wanted) } else { self.squeeze(needed, budget) }
    }

    #[inline]
    fn entry_bytes(self) -> usize {
        self.state_bytes + 1 + Index::ENTRY_BYTES
    }

    #[inline]
    fn wanted(self) -> usize {
        let bytes = self.capacity.saturating_mul(self.entry_bytes());
        if self.capacity == 0 {
            (2048 / self.state_bytes.max(1)).clamp(1, 72)
        } else if bytes < SMALL_BYTES / 4 {
            self.capacity * 4
        } else {
            self.capacity.saturating_add(self.capacity / 10 * 7)
        }
    }

    /// There are two peaks: while the states move to their new block, with the index freed, and
    /// when the new capacity is used up.
    #[inline]
    fn fits(self, capacity: usize, budget: usize) -> bool {
        let moving = capacity.saturating_add(self.capacity).saturating_mul(self.state_bytes + 1);
        let heap = (capacity - self.capacity).saturating_mul(self.heap_bytes);
        let full = capacity.saturating_mul(self.entry_bytes()).saturating_add(heap);
        moving.max(full) <= budget
    }

    /// The most that fits, if it is worth a rebuild.
    #[cold]
    fn squeeze(self, needed: usize, budget: usize) -> Option<usize> {
        let mut low = needed.max(self.capacity.saturating_add(self.capacity / 16));
        let mut high = self.wanted().min(MAX_CAPACITY);
        if low > high || !self.fits(low, budget) {
            return None;
        }
        while low < high {
            let middle = high - (high - low) / 2;
            if self.fits(middle, budget) { low = middle } else { high = middle - 1 }
        }
        Some(low)
    }
}
