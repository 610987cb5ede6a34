//! Counting layers in a few bits a rank.
//!
//! A thin layer stays in the list, so a deep space costs no more than it holds. A wide layer moves
//! to a bitmap. Its neighbours are then marked blind, with no test and no branch, and what was seen
//! before is taken away once, when the layer ends.

use std::mem;

use super::RankedStore;
use super::bitmap::{Bitmap, Drain, settle};
use super::blind::{Outbox, PART_WORDS, Part};
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::Ranked;

/// A layer is wide if it holds one rank in this many. That pays for a pass over a bitmap.
const WIDE: u64 = 1024;

#[derive(Debug, Default)]
pub(super) struct Sweep {
    /// The unlisted parts of the frontier and of the layer after it. Empty until they are needed.
    pub(super) frontier: Bitmap,
    pub(super) next: Bitmap,
    /// The first word of `frontier` that may have a bit set.
    pub(super) cursor: usize,
    pub(super) frontier_count: u64,
    /// The number of states in `next`, once they are known to be new.
    pub(super) next_count: u64,
    pub(super) is_blind: bool,
    /// What threads mark outside their own part of `next`.
    #[cfg(feature = "parallel")]
    pub(super) inbox: Bitmap,
}

impl<S> RankedStore<S> {
    fn wide(&self) -> usize {
        (self.size / WIDE) as usize + 1
    }

    /// Chooses between the list and the bitmap for the frontier that has just begun.
    pub(super) fn next_swept_layer(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let wide = self.wide();
        let in_bitmap = self.sweep.as_ref().map_or(0, |sweep| sweep.next_count);
        if in_bitmap > 0 || self.unexpanded.len() >= wide {
            self.unexpanded.end = self.unexpanded.start;
            self.spill(meter)?;
        }
        let Some(sweep) = &mut self.sweep else { return Ok(()) };
        if self.unexpanded.start >= wide {
            self.list.remove(0..self.unexpanded.start);
            self.unexpanded = 0..self.list.len();
            self.has_unlisted = true;
        }
        let count = mem::take(&mut sweep.next_count);
        sweep.frontier_count = count;
        if count > 0 {
            mem::swap(&mut sweep.frontier, &mut sweep.next);
            sweep.cursor = 0;
        }
        // Blind marks are counted only at the layer's end, too late for a limit on states.
        sweep.is_blind = count >= wide as u64 && meter.limits.max_states >= self.size;
        Ok(())
    }

    /// Moves what is listed after the frontier to the bitmap of the next layer.
    fn spill(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let Some(sweep) = &mut self.sweep else { return Ok(()) };
        if sweep.next.0.is_empty() {
            sweep.frontier = Bitmap::dense(self.size, meter)?;
            sweep.next = Bitmap::dense(self.size, meter)?;
            sweep.cursor = sweep.frontier.0.len();
        }
        let new = self.unexpanded.end..self.list.len();
        for rank in self.list.range(new.clone()) {
            sweep.next.insert(rank);
        }
        sweep.next_count += new.len() as u64;
        self.has_unlisted = true;
        self.list.remove(new);
        Ok(())
    }

    /// Whether some of the frontier is listed and unexpanded. A sweep first makes it so if it can,
    /// and keeps its list short.
    #[inline]
    pub(super) fn has_listed_frontier(&mut self, meter: &mut Meter<'_>) -> Result<bool, Cause> {
        if let Some(sweep) = &self.sweep {
            let must_refill = self.unexpanded.is_empty() && sweep.cursor < sweep.frontier.0.len();
            if must_refill || self.list.len() - self.unexpanded.end >= self.wide() {
                self.spill(meter)?;
            }
            if must_refill {
                self.refill(meter)?;
            }
        }
        Ok(!self.unexpanded.is_empty())
    }

    /// Replaces the list by the next part of the frontier's bitmap. A thin frontier is one part.
    #[inline(never)]
    fn refill(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.list.remove(0..self.list.len());
        let mut drain = Drain::new();
        while self.list.len() < self.wide()
            && let Some(Sweep { frontier, cursor, .. }) = &mut self.sweep
            && *cursor < frontier.0.len()
        {
            let ranks = drain.take(&mut frontier.0, cursor, 0);
            self.make_room(ranks.len(), meter)?;
            self.list.extend(ranks);
        }
        self.unexpanded = 0..self.list.len();
        Ok(())
    }

    #[inline]
    pub(super) fn is_sweeping_blind(&self) -> bool {
        self.sweep.as_ref().is_some_and(|sweep| sweep.is_blind)
    }

    /// Expands the whole of a wide frontier, and returns the size of the next layer.
    #[inline(never)]
    pub(super) fn sweep_blind<'r, Rules: ?Sized + 'r>(
        &mut self,
        moves: &mut impl Moves<S, Forms = &'r Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Cause>
    where
        S: Ranked<Rules>,
    {
        let Some(sweep) = &mut self.sweep else { return Ok(0) };
        // A bitmap that fits in cache is one part, with nothing to prefetch.
        let words = sweep.frontier.0.len();
        let part = if words <= 64 * PART_WORDS { words } else { PART_WORDS };
        let parts = sweep.frontier.0.chunks_mut(part).zip(sweep.next.0.chunks(part));
        for (number, (frontier, next)) in parts.enumerate() {
            let outbox = Outbox::new(&sweep.next, false, self.size);
            Part { first_word: number * part, frontier, next }.expand(outbox, moves, meter)?;
        }
        (sweep.is_blind, sweep.cursor) = (false, words);
        sweep.next_count = settle(&mut sweep.next.0, &mut self.seen.0);
        Ok(sweep.next_count)
    }
}
