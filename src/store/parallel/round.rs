//! One round of parallel expansion. It finds the states that one thread would, in the same order.
//!
//! 1. A run of the frontier is cut into pieces. Each gathers its neighbours, drops those that it
//!    sees in the store, which nobody writes meanwhile, and deals the rest into shards by key.
//! 2. Each shard's owner goes through the pieces in order, enters the new keys in its own part of
//!    the store, and strikes out the others.
//! 3. Each piece closes up its gaps, and is appended to the store.

use std::ops::Range;

use rayon::prelude::*;

use super::{MIN_SHARED, Piece, Pool};
use crate::error::Cause;
use crate::meter::{Fork, Meter};
use crate::space::Forms;

/// What a piece aims to gather. More would leave the cache, and less would wake threads too often.
const PIECE_BYTES: usize = 256 << 10;
const MAX_PARENTS: usize = MIN_SHARED * 2;

#[derive(Debug)]
pub(in crate::store) struct Round<S> {
    pub(in crate::store) pieces: Vec<Piece<S>>,
    /// How many parents to give each piece, judged from the last round.
    parents_per_piece: usize,
    /// After a round that did not fit in memory, the count of expansions at which to try again.
    postponed: u64,
}

impl<S> Default for Round<S> {
    fn default() -> Self {
        Self { pieces: Vec::new(), parents_per_piece: MAX_PARENTS.div_ceil(64), postponed: 0 }
    }
}

impl<S> Round<S> {
    #[inline]
    pub(in crate::store) fn clear(&mut self) {
        *self = Self::default();
    }

    /// Whether the next batch of a frontier with this much left should be a round.
    pub(in crate::store) fn is_due(
        &self,
        unexpanded: usize,
        pool: &Pool,
        meter: &Meter<'_>,
    ) -> bool {
        pool.is_worth_it(unexpanded) && meter.statistics.expanded >= self.postponed
    }

    /// The first step, on a run that it takes off the start of `unexpanded`. Returns the number of
    /// candidates, or `None` if the run has to be done on one thread.
    pub(in crate::store) fn gather(
        &mut self,
        unexpanded: &mut Range<usize>,
        pool: &Pool,
        meter: &mut Meter<'_>,
        gather: impl Fn(&mut Piece<S>, &mut Meter<'_>) -> Result<(), Cause> + Sync,
        spread: impl Fn(u64) -> u32 + Sync,
    ) -> Result<Option<usize>, Cause>
    where
        S: Send,
    {
        let (count, shards) = (pool.pieces(), pool.shards());
        let length = unexpanded.len().min(count * self.parents_per_piece);
        let held = self.pieces.iter().map(Piece::bytes).sum();
        let mut forks: Vec<Fork> = Vec::new();
        // The pieces share an eighth of the room, and these two lists are counted before that.
        let outcome = self.reserve(&mut forks, count, meter).and_then(|()| {
            forks.resize_with(count, || meter.fork(meter.room() / 8 / count));
            let bound = |piece: usize| unexpanded.start + length * piece / count;
            let jobs = self.pieces.par_iter_mut().zip(&mut forks).enumerate().with_max_len(1);
            pool.run(|| {
                jobs.try_for_each(|(number, (piece, fork))| {
                    piece.begin(bound(number)..bound(number + 1));
                    gather(piece, fork)?;
                    piece.deal(shards, &spread, fork)
                })
            })?
        });
        meter.note_peak_of(&forks);
        match outcome {
            Ok(()) => meter.take_over(&forks),
            // One thread needs less, and will report it if even that cannot be had.
            Err(Cause::MemoryLimit(_) | Cause::OutOfMemory) => {
                meter.release(held);
                meter.free(&mut self.pieces);
                self.parents_per_piece = self.parents_per_piece.div_ceil(4);
                self.postponed = meter.statistics.expanded + 4 * length.max(MIN_SHARED) as u64;
            }
            Err(cause) => return Err(cause),
        }
        meter.free(&mut forks);
        if self.pieces.is_empty() {
            return Ok(None);
        }
        self.adapt(meter);
        unexpanded.start += length;
        meter.count_expanded(length as u64);
        Ok(Some(self.pieces.iter().map(|piece| piece.forms.len()).sum()))
    }

    fn reserve(
        &mut self,
        forks: &mut Vec<Fork>,
        count: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        let lists = count * (size_of::<Fork>() + size_of::<Piece<S>>());
        if meter.room() / 8 < lists {
            return Err(meter.out_of_room());
        }
        meter.reserve(forks, count)?;
        meter.reserve(&mut self.pieces, count)?;
        self.pieces.resize_with(count, Piece::new);
        Ok(())
    }

    fn adapt(&mut self, meter: &Meter<'_>) {
        let used =
            |piece: &Piece<S>| piece.forms.len() * Piece::<S>::BYTES_PER_CANDIDATE + piece.heap;
        let per_parent = self.pieces.iter().map(|piece| used(piece) / piece.parents.len().max(1));
        let aim = PIECE_BYTES.min(meter.room() / 32 / self.pieces.len());
        let most = (2 * self.parents_per_piece).min(MAX_PARENTS);
        self.parents_per_piece = (aim / per_parent.fold(1, usize::max)).clamp(1, most);
    }

    /// Begins the third step. Returns the heap bytes that it freed.
    pub(in crate::store) fn close_up(&mut self, forms: impl Forms<S> + Sync) -> usize
    where
        S: Send,
    {
        self.pieces.par_iter_mut().map(|piece| piece.close_up(forms)).sum()
    }

    /// The position of each piece's first form, if they were appended after `known` states.
    pub(in crate::store) fn firsts(&self, mut known: usize) -> Vec<usize> {
        let mut first = |piece: &Piece<S>| {
            known += piece.forms.len();
            known - piece.forms.len()
        };
        self.pieces.iter().map(&mut first).collect()
    }
}
