//! Counting layers in a few bits a rank.
//!
//! A thin layer stays in the list, so a deep space costs no more than it holds. A wide layer moves
//! to a bitmap. Its neighbours are then marked blind, with no test and no branch, and what was seen
//! before is taken away once, when the layer ends.

use std::mem;

use super::RankedStore;
use super::bitmap::{Bitmap, Drain, settle};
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
    /// Whether the list lacks some of the ranks that have been seen.
    has_unlisted: bool,
    /// What threads mark outside their own part of `next`.
    #[cfg(feature = "parallel")]
    pub(super) inbox: Bitmap,
}

impl Sweep {
    pub(super) fn has_unlisted(&self) -> bool {
        self.has_unlisted
    }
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
            sweep.has_unlisted = true;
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
        sweep.has_unlisted = true;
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
        let mut drain = Drain::new();
        while sweep.cursor < sweep.frontier.0.len() {
            let ranks = drain.take(&mut sweep.frontier.0, &mut sweep.cursor, 0);
            let next = &mut sweep.next.0[..];
            for_each_neighbour(
                ranks,
                self.size,
                moves,
                meter,
                #[inline(always)]
                |rank| {
                    let (word, bit) = super::bitmap::locate(rank);
                    *next[word].get_mut() |= bit;
                },
            )?;
            meter.count_expanded(ranks.len() as u64);
        }
        sweep.is_blind = false;
        sweep.next_count = settle(&mut sweep.next.0, &mut self.seen.0);
        Ok(sweep.next_count)
    }
}

/// Calls `mark` with the rank of each neighbour of each of `ranks`.
#[inline(always)]
pub(super) fn for_each_neighbour<'r, Rules: ?Sized + 'r, S: Ranked<Rules>>(
    ranks: &[u64],
    size: u64,
    moves: &mut impl Moves<S, Forms = &'r Rules>,
    meter: &mut Meter<'_>,
    mut mark: impl FnMut(u64),
) -> Result<(), Cause> {
    let (rules, watched) = (moves.forms(), meter.is_watched());
    let mut out_of_range = None;
    for &parent in ranks {
        if watched {
            meter.poll_expansion()?;
        }
        moves.neighbours(
            &S::unrank(parent, rules),
            #[inline(always)]
            |neighbour| match neighbour.canonical(rules).rank(rules) {
                rank if rank < size => mark(rank),
                rank => keep(rank, &mut out_of_range),
            },
        );
    }
    out_of_range.map_or(Ok(()), |rank| Err(Cause::RankOutOfRange { rank, size }))
}

#[cold]
fn keep(rank: u64, place: &mut Option<u64>) {
    *place = Some(rank);
}

/// Holds ranks back for a while, so that a prefetch has time to land.
pub(super) struct Delay {
    waiting: [u64; Self::LENGTH],
    count: usize,
}

impl Delay {
    const LENGTH: usize = 32;

    pub(super) fn new() -> Self {
        Self { waiting: [0; Self::LENGTH], count: 0 }
    }

    /// Takes a rank in, and gives out the one that is due.
    #[inline(always)]
    pub(super) fn pass(&mut self, rank: u64) -> Option<u64> {
        let due = mem::replace(&mut self.waiting[self.count % Self::LENGTH], rank);
        self.count += 1;
        (self.count > Self::LENGTH).then_some(due)
    }

    pub(super) fn finish(self) -> impl Iterator<Item = u64> {
        self.waiting.into_iter().take(self.count)
    }
}
