//! Inserts each neighbour at once, which is quicker than a batch where there are no waits for memory to hide.
//!
//! The loop neither grows the store nor reports a fault. It stops at a neighbour that needs more than it has.

use std::convert::identity;
use std::mem;
use std::ops::ControlFlow::{Break, Continue};

use super::batch::{Batch, Candidate, PARENT, is_cheap};
use super::expand::Ordered;
use super::index::{Index, IndexFor};
use super::parents::{BLOCK, likely_parent};
use super::visited::Visited;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::raw::Tip;
use crate::space::{Moves, Quota, Symmetry};
use crate::store::traits::StopAt;
use crate::threads::Executor;

/// The most neighbours that are inserted before the limits have their say.
const MOST_UNCHECKED: usize = 2048;

/// An unfinished parent is dear, so one is begun only with room for this many neighbours.
const LEAST_ROOM: usize = 16;

/// A frontier of fewer states has too few lookups for a batch, in cache and out of it.
const THIN_IN_CACHE: usize = 12;
const THIN: usize = 3;

/// `NEAR_WORDS` states of one word each, with their hash table, stay in the second-level cache of any processor.
/// Beyond that a batch pays, unless the states have at most `FEW_MOVES` on average.
const NEAR_WORDS: usize = 1 << 13;
const FEW_MOVES: usize = 4;

/// Why the loop has ended. Unless it has met a state, the newest states have yet to be tested.
enum Ended<M: Moves> {
    Paused,
    /// The rule has stopped at this state.
    Met(M::State),
    /// The moves of the next parent have failed, or a limit was reached before them.
    Failed(Stop),
    /// The next parent is expanded up to the canonical form `refused`.
    Unfinished {
        refused: M::State,
        rest: Option<M::Rest>,
    },
}

impl<S: Clone + Eq, I: Index<S>> Ordered<S, I> {
    /// Whether a batch would not pay: the frontier is thin, or lookups stay in the nearest caches.
    ///
    /// But a copy of a parent is cheap only if it owns nothing, and the other side is asked by batches.
    #[inline(always)]
    pub(super) fn suits_direct(
        &self,
        executor: &Executor<impl Moves>,
        stop_at: &StopAt<'_, S, Self>,
        meter: &Meter<'_>,
    ) -> bool {
        let Self { visited, progress, .. } = self;
        let is_allowed = !mem::needs_drop::<S>()
            && !matches!(stop_at, StopAt::Meeting(_))
            && visited.index.is_quick()
            && progress.stale == 0
            && !progress.is_wide
            && progress.quota.least == 0
            && !executor.is_worth_sharing(progress.frontier.len() as u64, meter);
        // A state of several words is built in pieces, and hashing it whole straight away would stall.
        let is_near = I::IS_ARRAY
            || size_of::<S>() <= 8 && (visited.len() < NEAR_WORDS || progress.has_few_moves);
        is_allowed
            && match visited.index.is_in_cache() {
                true => is_near || progress.frontier.len() < THIN_IN_CACHE,
                false => progress.frontier.len() < THIN,
            }
    }

    /// Expands the next parents, and goes on through the layers that may be skipped. Returns the state to stop
    /// at, if it meets that.
    #[inline(always)]
    pub(super) fn expand_directly<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (first, least_room) = (self.progress.next_parent, LEAST_ROOM.min(Batch::<S>::MOST));
        if self.visited.room() < least_room {
            self.visited.grow(least_room, meter)?;
        }
        self.visited.parents.begin(first);
        let ended = self.insert_neighbours(moves, &self.visited.index.number_of(), stop_at, meter);
        meter.count_expanded((self.progress.next_parent - first) as u64);
        let ended = match ended? {
            Ended::Met(met) => return Ok(Some(met)),
            ended => ended,
        };
        match (self.visited.test_new(false, moves.rules(), stop_at, meter)?, ended) {
            (None, Ended::Failed(stop)) => Err(stop),
            (None, Ended::Unfinished { refused, rest }) => {
                self.reserve_batch()?;
                let key = self.progress.next_parent as u64 & PARENT;
                self.batch.candidates.push(Candidate { form: refused, key });
                self.expand_wide(moves, rest, stop_at, meter)
            }
            (met, _) => Ok(met),
        }
    }

    /// The loop. It stays within one block of parents, which has been begun.
    #[inline(never)]
    fn insert_neighbours<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        number_of: &I::NumberOf,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Ended<M>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (rules, is_watched, room) = (moves.rules(), meter.is_watched(), self.visited.room());
        let Self {
            visited: Visited { states, parents, index, tested, sizer, .. }, progress, ..
        } = self;
        // Each neighbour uses up room in the tip, whether or not it is new. A tag is the low byte of a parent.
        let mut states = Tip::of(states, &mut parents.low_bytes, MOST_UNCHECKED.min(room));
        let (first, first_room) = (progress.next_parent, states.room());
        let block_end = (progress.next_parent / BLOCK + 1) * BLOCK;
        loop {
            for position in progress.next_parent..progress.next_parents().end.min(block_end) {
                if is_watched && let Err(stop) = poll_before_expansion(meter) {
                    return Ok(Ended::Failed(stop));
                }
                // A borrow would keep the list from growing.
                let listed = || states.get(position).expect("a parent is in the list");
                let state = index.state(position, listed, rules).into_owned();
                // A move back to the likely parent needs no hash. Any state in the list would be right.
                let is_hashed = I::KEEPS_STATES && !I::IS_ARRAY && is_cheap::<S>();
                let parent = states.tag(position).filter(|_| is_hashed).and_then(|low_byte| {
                    progress.grandparent = likely_parent(low_byte, progress.grandparent);
                    states.get(progress.grandparent).cloned()
                });
                let (mut refused, mut rest) = (None, None);
                let insert = identity(
                    #[inline(always)]
                    |next, _| {
                        let form = rules.canonical(next);
                        if states.has_room()
                            && let Some(is_new) = if parent.as_ref() == Some(&form) {
                                Some(false)
                            } else {
                                index.insert_directly(&form, number_of, &states, rules)
                            }
                        {
                            match is_new {
                                true => states.push(form, position as u8),
                                false => states.forgo_one(),
                            }
                            return Continue(());
                        }
                        states.forgo_all();
                        refused.get_or_insert(form);
                        Break(())
                    },
                );
                let drawn = match I::IS_ARRAY {
                    true => moves.draw_tightly(&state, &mut rest, insert),
                    false => moves.draw(&state, &mut rest, Quota::ALL, insert).map(drop),
                };
                if let Err(stop) = drawn {
                    return Ok(Ended::Failed(stop));
                } else if let Some(refused) = refused {
                    return Ok(Ended::Unfinished { refused, rest });
                }
                progress.next_parent = position + 1;
                if states.room() < LEAST_ROOM {
                    break;
                }
            }
            progress.has_few_moves =
                first_room - states.room() <= FEW_MOVES * (progress.next_parent - first);

            let StopAt::Rule { rule, layers_to_skip } = stop_at else { return Ok(Ended::Paused) };
            let (new, next_layer) =
                (states.pushed_from(*tested), progress.frontier.end..states.tag_count());
            let ends_layer = progress.next_parent == next_layer.start;
            let may_skip = *layers_to_skip > 0
                && (1..meter.thresholds.shared_layer).contains(&(next_layer.len() as u64));
            if ends_layer && !may_skip
                || states.room() < LEAST_ROOM
                || progress.next_parent == block_end
                || sizer.heap_of_all(new, rules) > 0
            {
                return Ok(Ended::Paused);
            } else if let Some(at) = rule.first_stop(new, meter)? {
                return meter.count_visited(at as u64).map(|()| Ended::Met(new[at].clone()));
            }
            meter.count_visited(new.len() as u64)?;
            *tested = states.len();
            if ends_layer {
                *layers_to_skip -= 1;
                (progress.grandparent, progress.frontier) = (progress.frontier.start, next_layer);
            }
        }
    }
}

#[cold]
#[inline(never)]
fn poll_before_expansion(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::Expansion)
}
