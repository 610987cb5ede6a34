//! One round of parallel expansion. It finds the states that one thread would, in the same order.
//!
//! 1. A run of the frontier is cut into pieces. Each piece gathers its neighbours that the store,
//!    which nobody writes meanwhile, does not hold.
//! 2. Those are dealt into shards by key. Each shard has one owner, who goes through the pieces in
//!    order and strikes out every copy of a state but the first.
//! 3. Each piece closes up its gaps. The store then appends the pieces, in parallel too.

use std::ops::Range;

use rayon::prelude::*;

use super::piece::{MAX_PIECES, Piece, strike_repeats};
use super::{MIN_SHARED, Pool};
use crate::error::Cause;
use crate::meter::{Fork, Meter};
use crate::space::Forms;

const PIECES_PER_THREAD: usize = 8;

/// What a piece aims to gather. More would leave the cache, and less would wake threads too often.
const PIECE_BYTES: usize = 512 << 10;
const MAX_PARENTS: usize = MIN_SHARED * 2;

#[derive(Debug)]
pub(in crate::store) struct Round<S> {
    pieces: Vec<Piece<S>>,
    /// How many parents to give each piece, judged from the last round.
    parents_per_piece: usize,
    /// The size of the pieces' buffers when the round began.
    held: usize,
    /// After a round that did not fit in memory, the count of expansions at which to try again.
    postponed: u64,
}

impl<S> Default for Round<S> {
    fn default() -> Self {
        Self {
            pieces: Vec::new(),
            parents_per_piece: MAX_PARENTS.div_ceil(64),
            held: 0,
            postponed: 0,
        }
    }
}

impl<S> Round<S> {
    #[inline]
    pub(in crate::store) fn clear(&mut self) {
        *self = Self::default();
    }

    /// Whether the next batch of `unexpanded` should be a round.
    pub(in crate::store) fn is_due(
        &self,
        unexpanded: usize,
        pool: &Pool,
        meter: &Meter<'_>,
    ) -> bool {
        pool.is_worth_it(unexpanded) && meter.statistics.expanded >= self.postponed
    }

    pub(in crate::store) fn pieces(&mut self) -> &mut [Piece<S>] {
        &mut self.pieces
    }

    /// Expands a run at the start of `unexpanded` and takes it off. Returns the number of new
    /// states, which are left in the pieces, or `None` if the run has to be done on one thread.
    ///
    /// `gather` adds to a piece the neighbours of its parents that the store does not hold.
    pub(in crate::store) fn expand<F: Forms<S> + Sync>(
        &mut self,
        unexpanded: &mut Range<usize>,
        (forms, pool): (F, &Pool),
        meter: &mut Meter<'_>,
        gather: impl Fn(&mut Piece<S>, &mut Meter<'_>) -> Result<(), Cause> + Sync,
    ) -> Result<Option<usize>, Cause>
    where
        S: Eq + Send + Sync,
    {
        let run = self.cut(unexpanded, pool, meter)?;
        let shards = self.pieces.len();
        let mut forks: Vec<Fork> =
            (0..shards).map(|_| meter.fork(meter.room() / 8 / shards)).collect();
        let outcome = pool.run(|| {
            self.pieces.par_iter_mut().zip(&mut forks).with_max_len(1).try_for_each(
                |(piece, fork)| {
                    gather(piece, fork)?;
                    piece.deal(shards, fork)
                },
            )?;
            (0..shards)
                .into_par_iter()
                .try_for_each(|shard| strike_repeats(&self.pieces, shard))?;
            let pieces = self.pieces.par_iter_mut().zip(&mut forks);
            pieces.for_each(|(piece, fork)| piece.close_up(forms, fork));
            Ok(())
        })?;
        meter.note_peak_of(&forks);
        match outcome {
            Ok(()) => meter.take_over(&forks),
            // One thread needs less, and will report it properly if even that cannot be had.
            Err(Cause::MemoryLimit(_) | Cause::OutOfMemory) => {
                self.give_up(run.len(), meter);
                return Ok(None);
            }
            Err(cause) => return Err(cause),
        }
        self.adapt(meter);
        unexpanded.start = run.end;
        meter.count_expanded(run.len() as u64);
        Ok(Some(self.pieces.iter().map(|piece| piece.forms.len()).sum()))
    }

    /// Empties the pieces and gives each its parents. Returns them all.
    fn cut(
        &mut self,
        unexpanded: &Range<usize>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Range<usize>, Cause> {
        let count = pool.threads().saturating_mul(PIECES_PER_THREAD).min(MAX_PIECES);
        meter.reserve(&mut self.pieces, count)?;
        self.pieces.resize_with(count, Piece::new);
        let length = unexpanded.len().min(count * self.parents_per_piece);
        let bound = |piece: usize| unexpanded.start + length * piece / count;
        for (number, piece) in self.pieces.iter_mut().enumerate() {
            piece.parents = bound(number)..bound(number + 1);
            piece.heap = 0;
            piece.notes.clear();
            piece.low_bytes.clear();
        }
        self.held = self.pieces.iter().map(Piece::bytes).sum();
        Ok(bound(0)..bound(count))
    }

    fn adapt(&mut self, meter: &Meter<'_>) {
        let per_parent = |piece: &Piece<S>| piece.bytes_used() / piece.parents.len().max(1);
        let per_parent = self.pieces.iter().map(per_parent).max().unwrap_or(0);
        let aim = PIECE_BYTES.min(meter.room() / 32 / self.pieces.len());
        let most = (2 * self.parents_per_piece).min(MAX_PARENTS);
        self.parents_per_piece = (aim / per_parent.max(1)).clamp(1, most);
    }

    fn give_up(&mut self, parents: usize, meter: &mut Meter<'_>) {
        meter.release(self.held);
        self.pieces.clear();
        self.parents_per_piece = self.parents_per_piece.div_ceil(4);
        self.postponed = meter.statistics.expanded + 4 * parents.max(MIN_SHARED) as u64;
    }
}
