//! Decides how far the hashed store grows.

use crate::store::index::Index;

/// Positions are `u32`s.
pub(super) const MAX_CAPACITY: usize = u32::MAX as usize;

/// Below this size rebuilding costs more than spare room does, so the store grows faster.
const SMALL_BYTES: usize = 1 << 20;

/// A store that is about to grow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Growth {
    /// The states that it has to hold now. What they own on the heap is already claimed.
    pub(super) needed: usize,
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
    pub(super) fn next_capacity(self) -> Option<usize> {
        let wanted = self.wanted().max(self.needed).min(MAX_CAPACITY);
        // An eighth is left for the path, and for whatever else the query has to keep.
        let budget = self.held.saturating_add(self.room - self.room / 8);
        // The last growth that the limit allows takes all it can. A later one, with more states to
        // move, could reach less.
        let then = Self { capacity: wanted, ..self };
        if then.fits(then.wanted(), budget) { Some(wanted) } else { self.most_that_fits(budget) }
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
        let heap = (capacity - self.needed).saturating_mul(self.heap_bytes);
        let full = capacity.saturating_mul(self.entry_bytes()).saturating_add(heap);
        // The index is rounded up to whole buckets.
        moving.max(full).saturating_add(Index::BUCKET_BYTES) <= budget
    }

    /// `None` unless it holds `needed` states and is worth a rebuild.
    #[cold]
    fn most_that_fits(self, budget: usize) -> Option<usize> {
        let mut low =
            self.needed.max(self.capacity.saturating_add(self.capacity / 16).min(MAX_CAPACITY));
        let mut high = MAX_CAPACITY;
        if !self.fits(low, budget) {
            return None;
        }
        while low < high {
            let middle = high - (high - low) / 2;
            if self.fits(middle, budget) { low = middle } else { high = middle - 1 }
        }
        Some(low)
    }
}

#[cfg(test)]
mod tests {
    use super::{Growth, MAX_CAPACITY};

    #[test]
    #[cfg(target_pointer_width = "64")]
    fn capacity_stops_at_what_a_position_can_name() {
        for capacity in [MAX_CAPACITY / 3 * 2, MAX_CAPACITY - 1] {
            for room in [usize::MAX, 100 << 30] {
                let needed = capacity + 1;
                let growth =
                    Growth { needed, capacity, state_bytes: 8, heap_bytes: 0, held: 0, room };
                assert_eq!(growth.next_capacity(), Some(MAX_CAPACITY));
            }
        }
    }
}
