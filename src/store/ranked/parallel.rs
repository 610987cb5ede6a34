//! The ranked store on several threads.

use std::mem;

use rayon::prelude::*;

use super::RankedStore;
use super::batch::Batch;
use super::bitmap::{Bitmap, Drain, LINE, WORD_BITS, Word, is_blank, locate, settle};
use super::list::RankList;
use super::sweep::{Delay, for_each_neighbour};
use crate::error::Cause;
use crate::meter::{Fork, Meter};
use crate::space::Moves;
use crate::state::Ranked;
use crate::store::batch::next_parents;
use crate::store::parallel::{MIN_SHARED, Piece, Pool, Shared};
use crate::store::{Visited, raw};

/// The most words in one owner's part of a bitmap, and the parts that each thread is given between
/// two reports of progress.
const MAX_PART_WORDS: usize = 1 << 14;
const PARTS_PER_THREAD: usize = 32;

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
            let crew = (moves().forms(), pool);
            if let Some(count) = self.round.expand(&mut self.unexpanded, crew, meter, gather)? {
                return self.append_round(count, pool, meter).map(|()| Some(count as u64));
            }
        }
        self.expand(&mut moves(), meter)
    }
}

impl<S: Send + Sync> RankedStore<S> {
    fn append_round(
        &mut self,
        count: usize,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        self.make_room(count, meter)?;
        let Self { seen, list, parents, batch, round, sweep, .. } = self;
        let (pieces, first) = (round.pieces(), list.len());
        meter.reserve(&mut batch.forms, count)?;
        batch.heap = pieces.iter().map(|piece| piece.heap).sum();
        let ends = pieces
            .iter()
            .scan(0, |end, piece| Some(*end + piece.notes.len()).inspect(|it| *end = *it));
        let ends: Vec<_> = ends.collect();
        pool.run(|| {
            let rank = |at: usize| {
                let piece = ends.partition_point(|&end| end <= at);
                let notes = &pieces[piece].notes;
                notes[notes.len() - (ends[piece] - at)].key
            };
            list.low.par_extend((0..count).into_par_iter().map(|at| rank(at) as u32));
            if let Some(high) = &mut list.high {
                high.par_extend((0..count).into_par_iter().map(|at| (rank(at) >> 32) as u32));
            }
            (first..list.len()).into_par_iter().for_each(|at| seen.insert_shared(list.get(at)));
            if sweep.is_none() {
                parents.append(pieces);
            }
            raw::append(&mut batch.forms, pieces.iter_mut().map(|piece| &mut piece.forms));
        })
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
        let parts = pool.threads().saturating_mul(PARTS_PER_THREAD);
        let part = words.div_ceil(parts).next_power_of_two().clamp(LINE, MAX_PART_WORDS);
        let stride = part.saturating_mul(parts);
        for start in (0..words).step_by(stride) {
            let run = start..words.min(start.saturating_add(stride));
            let frontiers = sweep.frontier.0[run.clone()].par_chunks_mut(part);
            let parts = frontiers.zip(sweep.next.0[run].par_chunks_mut(part)).enumerate();
            let (inbox, watch) = (&sweep.inbox, meter.fork(0));
            let expanded = pool.run(|| {
                let expand = |(number, own): (usize, _)| {
                    let first = (start + number * part) as u64 * WORD_BITS;
                    sweep_part(own, first, (inbox, size), &mut moves(), Meter::fork(&watch, 0))
                };
                parts.with_max_len(1).map(expand).try_reduce(|| 0, |a, b| Ok(a + b))
            })??;
            meter.count_expanded(expanded);
        }

        let layer = sweep.next.0.par_chunks_mut(part).zip(sweep.inbox.0.par_chunks_mut(part));
        let parts = layer.zip(self.seen.0.par_chunks_mut(part));
        let count = |((next, inbox), seen)| settle(deliver(inbox, next), seen);
        sweep.next_count = pool.run(|| parts.map(count).sum())?;
        (sweep.is_blind, sweep.cursor) = (false, words);
        Ok(sweep.next_count)
    }
}

/// Expands one part of the frontier, which begins at rank `first`, and counts the expansions.
fn sweep_part<'r, Rules: ?Sized + 'r, S: Ranked<Rules>>(
    (frontier, next): (&mut [Word], &mut [Word]),
    first: u64,
    (inbox, size): (&Bitmap, u64),
    moves: &mut impl Moves<S, Forms = &'r Rules>,
    mut meter: Fork,
) -> Result<u64, Cause> {
    let (mut drain, mut delay, mut cursor, mut expanded) = (Drain::new(), Delay::new(), 0, 0);
    let post = |rank| {
        if !inbox.contains(rank) {
            inbox.insert_shared(rank);
        }
    };
    while cursor < frontier.len() {
        let ranks = drain.take(frontier, &mut cursor, first);
        expanded += ranks.len() as u64;
        for_each_neighbour(
            ranks,
            size,
            moves,
            &mut meter,
            #[inline(always)]
            |rank| {
                let (word, bit) = locate(rank.wrapping_sub(first));
                if rank >= first
                    && let Some(word) = next.get_mut(word)
                {
                    *word.get_mut() |= bit;
                } else {
                    inbox.prefetch(rank);
                    delay.pass(rank).map(post);
                }
            },
        )?;
    }
    delay.finish().for_each(post);
    Ok(expanded)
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
        piece.reserve(kept, meter)?;
        piece.heap += batch.heap;
        for (form, note) in batch.forms.drain(..).zip(batch.notes.drain(..)) {
            piece.push(form, note >> 8, unexpanded.start, note as u8);
        }
        unexpanded.start = parents.start;
    }
    meter.free(&mut batch.forms);
    meter.free(&mut batch.notes);
    Ok(())
}
