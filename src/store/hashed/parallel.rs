//! The hashed store on several threads.
//!
//! A state's position depends on how many new states come before it, which is known only once all
//! are judged. So each is entered in the index under its number as a candidate, and renumbered
//! while its bucket is still in cache.

use std::hash::Hash;

use rayon::prelude::*;

use super::HashedStore;
use super::batch::Lookup;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::batch::next_parents;
use crate::store::hasher::Hashing;
use crate::store::index::{Index, Key, RanOut, Stretch};
use crate::store::parallel::{Hand, MIN_SHARED, Piece, Pool, Shared, Ticket};
use crate::store::{Visited, raw};

fn high_half(key: u64) -> u32 {
    (key >> 32) as u32
}

impl<S, H, F> Shared<S, F> for HashedStore<S, H>
where
    S: Clone + Eq + Hash + Send + Sync,
    H: Hashing + Sync,
    F: Forms<S> + Sync,
{
    fn expand_shared<M: Moves<S, Forms = F>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        if !self.round.is_due(self.unexpanded.len(), pool, meter) {
            return self.expand(&mut moves(), meter);
        }
        if self.index.is_vacant() {
            self.rebuild_index_shared(pool, meter)?;
        }
        let Self { hashing, states, index, round, unexpanded, .. } = self;
        let lookup = Lookup { hashing, states, index: index.view() };
        let gather =
            |piece: &mut _, meter: &mut Meter<'_>| gather(&lookup, piece, &mut moves(), meter);
        let Some(candidates) = round.gather(unexpanded, pool, meter, gather, high_half)? else {
            return self.expand(&mut moves(), meter);
        };
        let known = self.states.len();
        if known + candidates > self.capacity {
            self.reserve(known + candidates, meter)?;
            self.rebuild_index_shared(pool, meter)?;
        }

        let Self { states, index, parents, round, .. } = self;
        let (forms, shards) = (moves().forms(), pool.shards());
        let freed = pool.run(|| {
            enter(&round.pieces, &round.firsts(known), states, index, shards);
            let freed = round.close_up(forms);
            renumber(&round.pieces, &round.firsts(known), index, shards);
            parents.append(&mut round.pieces);
            raw::append(states, round.pieces.iter_mut().map(|piece| &mut piece.forms));
            freed
        })?;
        meter.release(freed);
        self.heap_bytes += self.round.pieces.iter().map(|piece| piece.heap).sum::<usize>();
        self.found_start = known;
        Ok(Some((self.states.len() - known) as u64))
    }
}

fn gather<S: Eq + Hash, H: Hashing>(
    lookup: &Lookup<'_, S, H>,
    piece: &mut Piece<S>,
    moves: &mut impl Moves<S>,
    meter: &mut Meter<'_>,
) -> Result<(), Cause> {
    let (forms, mut unexpanded, mut batch) = (moves.forms(), piece.parents.clone(), Vec::new());
    while !unexpanded.is_empty() {
        let mut parents = next_parents(&unexpanded);
        let gathered = lookup.gather(&mut parents, &mut batch, moves, meter)?;
        let dropped = lookup.sift(&mut batch, forms).min(gathered);
        meter.release(dropped);
        piece.heap += gathered - dropped;
        piece.begin_batch(unexpanded.start, batch.len(), meter)?;
        piece.hand.keys.extend(batch.iter().map(|candidate| candidate.key().packed()));
        piece.low_bytes.extend(batch.iter().map(|candidate| candidate.parent));
        piece.forms.extend(batch.drain(..).map(|candidate| candidate.form));
        unexpanded.start = parents.start;
    }
    meter.free(&mut batch);
    Ok(())
}

/// Tickets whose buckets are prefetched together.
const RUN: usize = 128;

/// Calls `visit` with each ticket and its hand's number, in order within each shard. `prepare` is
/// called a little earlier, to prefetch whatever else that will read.
///
/// The few probes that run out of their stretch are made again afterwards, on one thread.
#[inline]
fn for_each_ticket<'h>(
    index: &mut Index,
    shards: usize,
    hands: impl Iterator<Item = &'h Hand> + Clone + Sync,
    prepare: impl Fn(&Stretch<'_>, usize, &Ticket) + Sync,
    visit: impl Fn(&mut Stretch<'_>, usize, &Ticket) -> Result<(), RanOut> + Sync,
) {
    let own = |(shard, mut stretch): (usize, Stretch<'_>)| {
        let mut ran_out = Vec::new();
        for (number, hand) in hands.clone().enumerate() {
            for run in hand.shard(shard).chunks(RUN) {
                run.iter().for_each(|ticket| stretch.prefetch(Key::of(ticket)));
                run.iter().for_each(|ticket| prepare(&stretch, number, ticket));
                for ticket in run {
                    if visit(&mut stretch, number, ticket).is_err() {
                        ran_out.push((number, ticket));
                    }
                }
            }
        }
        ran_out
    };
    let stretches = index.stretches(shards).into_par_iter().enumerate();
    let ran_out: Vec<_> = stretches.with_max_len(1).map(own).collect();
    for (number, ticket) in ran_out.into_iter().flatten() {
        let again = visit(&mut index.whole(), number, ticket);
        debug_assert!(again.is_ok());
    }
}

/// Enters each new candidate under its number, which runs on from the states, and strikes out the
/// rest.
fn enter<S: Eq + Sync>(
    pieces: &[Piece<S>],
    firsts: &[usize],
    states: &[S],
    index: &mut Index,
    shards: usize,
) {
    let numbered = |number: usize| {
        states.get(number).unwrap_or_else(|| {
            let piece = firsts.partition_point(|&first| first <= number) - 1;
            &pieces[piece].forms[number - firsts[piece]]
        })
    };
    let hands = pieces.iter().map(|piece| &piece.hand);
    for_each_ticket(
        index,
        shards,
        hands,
        #[inline(always)]
        |stretch, piece, ticket| {
            raw::prefetch(&pieces[piece].forms, ticket.offset as usize);
            raw::prefetch(states, (stretch.guess(Key::of(ticket)) as usize).min(states.len()));
        },
        #[inline(always)]
        |stretch, piece, ticket| {
            let offset = ticket.offset as usize;
            let is_it = |other: u32| *numbered(other as usize) == pieces[piece].forms[offset];
            let place = stretch.add(Key::of(ticket), (firsts[piece] + offset) as u32, is_it)?;
            ticket.set_place(place);
            Ok(())
        },
    );
}

fn renumber<S: Sync>(pieces: &[Piece<S>], firsts: &[usize], index: &mut Index, shards: usize) {
    let hands = pieces.iter().map(|piece| &piece.hand);
    for_each_ticket(
        index,
        shards,
        hands,
        |_, _, _| {},
        #[inline(always)]
        |stretch, piece, ticket| {
            let Some(place) = ticket.place() else { return Ok(()) };
            let position = firsts[piece] as u32 + pieces[piece].new_before[ticket.offset as usize];
            stretch.replace(Key::of(ticket), place, position)
        },
    );
}

impl<S: Eq + Hash + Sync, H: Hashing + Sync> HashedStore<S, H> {
    fn rebuild_index_shared(&mut self, pool: &Pool, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let (count, shards) = (pool.pieces(), pool.shards());
        let share = self.states.len().div_ceil(count).clamp(1, 4 * MIN_SHARED);
        let needs = count * ((share + shards) * Hand::BYTES_PER_KEY + size_of::<Hand>());
        if needs.saturating_add(self.capacity * Index::ENTRY_BYTES + Index::BUCKET_BYTES)
            > meter.room()
        {
            return self.rebuild_index(meter);
        }
        self.index.lay_out_shared(self.capacity, pool, meter)?;
        let mut hands = Vec::new();
        meter.reserve(&mut hands, count)?;
        hands.resize_with(count, Hand::default);
        hands.iter_mut().try_for_each(|hand| hand.reserve(share, shards, meter))?;

        let Self { hashing, states, index, .. } = self;
        for (run, first) in states.chunks(count * share).zip((0..).step_by(count * share)) {
            meter.poll()?;
            let hands = &mut hands[..run.len().div_ceil(share)];
            let hashing = &*hashing;
            pool.run(|| {
                hands.par_iter_mut().zip(run.par_chunks(share)).for_each(|(hand, states)| {
                    hand.keys.clear();
                    hand.keys.extend(states.iter().map(|it| Key::new(hashing.hash(it)).packed()));
                    hand.deal(shards, high_half);
                });
                for_each_ticket(
                    index,
                    shards,
                    hands.iter(),
                    |_, _, _| {},
                    #[inline(always)]
                    |stretch, hand, ticket| {
                        let position = (first + hand * share) as u32 + ticket.offset;
                        stretch.add_new(Key::of(ticket), position)
                    },
                );
            })?;
        }
        meter.release(hands.iter().map(Hand::bytes).sum());
        meter.free(&mut hands);
        Ok(())
    }
}
