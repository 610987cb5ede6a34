//! The ranked store on several threads.

use std::mem;

use rayon::prelude::*;

use super::RankedStore;
use super::batch::Batch;
use super::bitmap::{Bitmap, LINE, WORD_BITS, Word, is_blank, settle};
use super::blind::{Outbox, PART_WORDS, Part};
use super::list::RankList;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::state::Ranked;
use crate::store::batch::next_parents;
use crate::store::parallel::{MIN_SHARED, Piece, Pool, Shared};
use crate::store::{Visited, raw};

/// Gives each cache line of a bitmap to one shard, and scatters neighbouring lines.
fn scatter_lines(rank: u64) -> u32 {
    ((rank / (LINE as u64 * WORD_BITS)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl<'r, Rules, S> Shared<S, &'r Rules> for RankedStore<S>
where
    Rules: ?Sized + Sync,
    S: Ranked<Rules> + Send + Sync,
{
    fn expand_shared<M: Moves<S, Forms = &'r Rules>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.batch.clear(meter);
        if let Some(sweep) = self.sweep.as_ref().filter(|sweep| sweep.is_blind) {
            // A blind expansion is so cheap that it takes more of them to be worth sharing.
            if pool.is_worth_it(sweep.frontier_count as usize / MIN_SHARED.min(16) * 2) {
                return self.sweep_blind_shared(moves, pool, meter).map(Some);
            }
        } else if self.has_listed_frontier(meter)?
            && self.round.is_due(self.unexpanded.len(), pool, meter)
        {
            let store = (&self.list, &self.seen, self.size);
            let gather =
                |piece: &mut _, meter: &mut Meter<'_>| gather(store, piece, &mut moves(), meter);
            let gathered =
                self.round.gather(&mut self.unexpanded, pool, meter, gather, scatter_lines);
            if let Some(candidates) = gathered? {
                return self.finish_round(candidates, moves().forms(), pool, meter).map(Some);
            }
        }
        self.expand(&mut moves(), meter)
    }
}

impl<S: Send + Sync> RankedStore<S> {
    fn finish_round(
        &mut self,
        candidates: usize,
        forms: impl Forms<S> + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Cause> {
        self.make_room(candidates, meter)?;
        meter.reserve(&mut self.batch.forms, candidates)?;
        // Bits are set before their ranks are listed, and the user's code runs in between.
        let had_unlisted = mem::replace(&mut self.has_unlisted, true);
        let Self { seen, list, parents, batch, round, sweep, .. } = self;
        let freed = pool.run(|| {
            (0..pool.shards()).into_par_iter().for_each(|shard| {
                for ticket in round.pieces.iter().flat_map(|piece| piece.hand.shard(shard)) {
                    ticket.set_place(seen.insert_as_owner(ticket.key).then_some(0));
                }
            });
            let freed = round.close_up(forms);
            list.append(&round.pieces);
            if sweep.is_none() {
                parents.append(&mut round.pieces);
            }
            raw::append(&mut batch.forms, round.pieces.iter_mut().map(|piece| &mut piece.forms));
            freed
        })?;
        self.has_unlisted = had_unlisted;
        meter.release(freed);
        self.batch.heap = self.round.pieces.iter().map(|piece| piece.heap).sum();
        Ok(self.batch.forms.len() as u64)
    }

    /// The bitmaps are cut into parts with one owner each. An owner marks its own part of the next
    /// layer with plain writes, and the rest through the inbox, with atomic ones.
    fn sweep_blind_shared<'r, Rules: ?Sized + 'r, M: Moves<S, Forms = &'r Rules>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Cause>
    where
        S: Ranked<Rules>,
    {
        let Some(sweep) = &mut self.sweep else { return Ok(0) };
        if sweep.inbox.0.is_empty() {
            sweep.inbox = Bitmap::dense(self.size, meter)?;
        }
        let (size, words) = (self.size, sweep.frontier.0.len());
        let parts = 8 * pool.pieces();
        let part = words.div_ceil(parts).next_power_of_two().clamp(LINE, PART_WORDS);
        // The calling thread reports progress between these runs of parts.
        for start in (0..words).step_by(part * parts) {
            let run = start..words.min(start + part * parts);
            let frontiers = sweep.frontier.0[run.clone()].par_chunks_mut(part);
            let parts = frontiers.zip(sweep.next.0[run].par_chunks(part)).enumerate();
            let (inbox, watch) = (&sweep.inbox, meter.fork(0));
            let expand = |(number, (frontier, next))| {
                let part = Part { first_word: start + number * part, frontier, next };
                let mut fork = Meter::fork(&watch, 0);
                part.expand(Outbox::new(inbox, true, size), &mut moves(), &mut fork)?;
                Ok::<_, Cause>(fork.statistics.expanded)
            };
            let counts = parts.with_max_len(1).map(expand);
            meter.count_expanded(pool.run(|| counts.try_reduce(|| 0, |a, b| Ok(a + b)))??);
        }

        let layer = sweep.next.0.par_chunks_mut(part).zip(sweep.inbox.0.par_chunks_mut(part));
        let parts = layer.zip(self.seen.0.par_chunks_mut(part));
        let count = |((next, inbox), seen)| settle(deliver(inbox, next), seen);
        sweep.next_count = pool.run(|| parts.map(count).sum())?;
        (sweep.is_blind, sweep.cursor) = (false, words);
        Ok(sweep.next_count)
    }
}

impl RankList {
    /// Appends the ranks of a round's new states. There must be room for them.
    fn append<S: Sync>(&mut self, pieces: &[Piece<S>]) {
        let first = self.len();
        for (half, shift) in self.halves().zip([0, 32]) {
            let count = pieces.iter().map(|piece| piece.forms.len()).sum();
            half.par_extend(rayon::iter::repeat_n(0, count));
            let mut rest = &mut half[first..];
            let places = pieces.iter().filter_map(|piece| rest.split_off_mut(..piece.forms.len()));
            places.collect::<Vec<_>>().into_par_iter().zip(pieces).for_each(|(place, piece)| {
                // A repeat is written over by the next new state, which has the same count.
                for (&rank, &at) in piece.hand.keys.iter().zip(&piece.new_before) {
                    if let Some(half) = place.get_mut(at as usize) {
                        *half = (rank >> shift) as u32;
                    }
                }
            });
        }
    }
}

/// Moves the bits of `inbox` into `next`.
fn deliver<'a>(inbox: &mut [Word], next: &'a mut [Word]) -> &'a mut [Word] {
    for (inbox, next) in
        inbox.as_chunks_mut::<LINE>().0.iter_mut().zip(next.as_chunks_mut::<LINE>().0)
    {
        if !is_blank(inbox) {
            for (inbox, next) in inbox.iter_mut().zip(next) {
                *next.get_mut() |= mem::take(inbox.get_mut());
            }
        }
    }
    next
}

fn gather<'r, Rules: ?Sized + 'r, S: Ranked<Rules>>(
    store @ (_, seen, _): (&RankList, &Bitmap, u64),
    piece: &mut Piece<S>,
    moves: &mut impl Moves<S, Forms = &'r Rules>,
    meter: &mut Meter<'_>,
) -> Result<(), Cause> {
    let (mut unexpanded, mut batch) = (piece.parents.clone(), Batch::new());
    while !unexpanded.is_empty() {
        let mut parents = next_parents(&unexpanded);
        batch.gather(&mut parents, store, moves, meter)?;
        let kept = batch.sift(|rank| !seen.contains(rank));
        batch.truncate(kept, moves.forms(), meter);
        piece.heap += batch.heap;
        piece.begin_batch(unexpanded.start, kept, meter)?;
        piece.low_bytes.extend(batch.notes.iter().map(|&note| note as u8));
        piece.hand.keys.extend(batch.notes.drain(..).map(|note| note >> 8));
        piece.forms.append(&mut batch.forms);
        unexpanded.start = parents.start;
    }
    meter.free(&mut batch.forms);
    meter.free(&mut batch.notes);
    Ok(())
}
