//! Expands the frontier, a batch at a time.
//!
//! Limits, goals and memory are looked at between batches. What comes earlier in the order of discovery
//! decides: a goal before a move that fails, or before a limit, is still met.

use std::borrow::Borrow;
use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::batch::{Batch, Candidate, MOST_PARENTS, PARENT};
use super::index::{Index, IndexFor};
use super::round::Rounds;
use super::visited::{Cursor, Visited, other_side};
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Drawn, HeapSize, Moves, Quota, Symmetry};
use crate::store::traits::{Setup, Step, StopAt};
use crate::threads::Executor;

#[derive(Debug)]
pub struct Ordered<S, I> {
    pub(super) visited: Visited<S, I>,
    pub(super) progress: Progress,
    is_frontier_only: bool,
    /// The number of states that the index is laid out for as a query begins. Laying it out takes time in
    /// proportion, so the number halves with each smaller query, and the large query has paid for them all.
    pub(super) expected: usize,
    pub(super) batch: Batch<S>,
    pub(super) rounds: Rounds<S, I>,
}

#[derive(Clone, Debug)]
pub(super) struct Progress {
    /// The number of starts.
    pub(super) starts: usize,
    /// The layer that is being expanded. It ends where the layer that is being filled begins.
    pub(super) frontier: Range<usize>,
    /// The first state of the frontier that is yet to be expanded.
    pub(super) next_parent: usize,
    /// As in a [`Cursor`].
    pub(super) grandparent: usize,
    /// Under `frontier_only`, the number of states that no move leads to any more.
    pub(super) stale: usize,
    /// Whether the next parent may have more neighbours than a batch has to spare.
    pub(super) is_wide: bool,
    /// Whether the parents that were last expanded directly had few moves each.
    pub(super) has_few_moves: bool,
    /// The quota of the next parent, which is larger than `first_quota` if that parent has paused before.
    pub(super) quota: Quota,
    pub(super) first_quota: Quota,
    /// The most parents that one thread expands at a time.
    pub(super) most_parents: usize,
}

impl Progress {
    pub(super) const NONE: Self = Self {
        starts: 0,
        frontier: 0..0,
        next_parent: 0,
        grandparent: 0,
        stale: 0,
        is_wide: false,
        has_few_moves: false,
        quota: Quota::ALL,
        first_quota: Quota::ALL,
        most_parents: MOST_PARENTS,
    };

    /// The next few parents. A small search takes few, so that little work is done past its goal.
    #[inline(always)]
    pub(super) fn next_parents(&self) -> Range<usize> {
        let first = self.next_parent;
        first..self.frontier.end.min(first + (first / 4 + 4).min(self.most_parents))
    }
}

impl<S, I> Ordered<S, I> {
    #[inline]
    pub(in crate::store) fn new(index: I, setup: Setup<'_, S>) -> Self {
        let visited = Visited::new(index, setup.sizer, setup.ledger.empty());
        Self::of(visited, Progress::NONE, setup.purpose.is_frontier_only())
    }

    #[inline]
    fn of(visited: Visited<S, I>, progress: Progress, is_frontier_only: bool) -> Self {
        Self {
            visited,
            progress,
            is_frontier_only,
            expected: 0,
            batch: Batch::EMPTY,
            rounds: Rounds::default(),
        }
    }

    /// Once the frontier is all expanded, the layer after it is whole and takes its place.
    #[inline(always)]
    fn end_layer(&mut self) -> Step<S> {
        let Progress { frontier, next_parent, grandparent, stale, .. } = &mut self.progress;
        if *next_parent < frontier.end {
            return Step::Partial;
        }
        *stale = if self.is_frontier_only { frontier.start } else { 0 };
        (*grandparent, *frontier) = (frontier.start, frontier.end..self.visited.len());
        Step::Whole { states: frontier.len() as u64 }
    }
}

impl<S, I> Borrow<Visited<S, I>> for Ordered<S, I> {
    #[inline(always)]
    fn borrow(&self) -> &Visited<S, I> {
        &self.visited
    }
}

impl<S: Clone + Eq, I: Index<S>> Ordered<S, I> {
    /// Expands the next parents, in the way that suits the layer.
    #[inline(never)]
    pub(super) fn expand_some<M: Moves<State = S>>(
        &mut self,
        executor: &Executor<M>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let met = if self.progress.frontier.is_empty() {
            None
        } else if self.suits_direct(executor, stop_at, meter) {
            self.expand_directly(&executor.moves, stop_at, meter)?
        } else {
            self.expand_in_bulk(executor, stop_at, meter)?
        };
        Ok(met.map_or_else(|| self.end_layer(), Step::Met))
    }

    /// Gathers a batch, and takes it in.
    #[inline]
    fn expand_batch<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let mut cursor = Cursor {
            parents: self.progress.next_parents(),
            grandparent: self.progress.grandparent,
        };
        let mut rest = None;
        let Self { visited, progress, batch, .. } = self;
        let enough = batch.candidates.capacity() - batch.candidates.capacity() / 4;
        visited.parents.begin(progress.next_parent);
        let moved = visited.gather(moves, &mut cursor, &mut rest, batch, enough, meter);
        meter.count_expanded((cursor.parents.start - progress.next_parent) as u64);
        progress.next_parent = cursor.parents.start;
        progress.grandparent = cursor.grandparent;
        progress.is_wide = batch.is_full();
        match visited.take_in(batch, progress.frontier.end, moves.rules(), stop_at, meter)? {
            None if moved.is_ok() && progress.is_wide => {
                self.expand_wide(moves, rest, stop_at, meter)
            }
            None => moved.map(|()| None),
            met => Ok(met),
        }
    }

    /// Expands the next parent, or the `rest` of it, from a copy, so that the store can change between any two
    /// neighbours. This takes any number of neighbours, in as many batches as they need.
    #[cold]
    #[inline(never)]
    pub(super) fn expand_wide<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        mut rest: Option<M::Rest>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (rules, Self { visited, progress, batch, .. }) = (moves.rules(), self);
        meter.poll_before(Call::Expansion)?;
        progress.is_wide = false;
        let state = visited.state(progress.next_parent, rules).into_owned();
        visited.parents.begin(progress.next_parent);
        // `emit` cannot fail, so what ends the layer within the expansion waits here.
        let mut ended = None;
        let drawn = moves.draw(&state, &mut rest, progress.quota, |next, _| {
            if ended.is_some() {
                return Break(());
            }
            let form = rules.canonical(next);
            batch.heap = batch.heap.saturating_add(visited.sizer.heap_in_transit(&form, rules));
            batch.candidates.push(Candidate { form, key: progress.next_parent as u64 & PARENT });
            if batch.is_full() {
                progress.is_wide = true;
                ended = match visited.take_in(batch, progress.frontier.end, rules, stop_at, meter) {
                    Ok(None) => meter.poll().err().map(Err),
                    taken => Some(taken),
                };
            }
            if ended.is_some() { Break(()) } else { Continue(()) }
        });
        match drawn {
            Ok(Drawn::Finished) => {
                progress.next_parent += 1;
                progress.quota = progress.first_quota;
                meter.count_expanded(1);
            }
            Ok(Drawn::Paused) => progress.quota = progress.quota.doubled(),
            Err(_) => {}
        }
        if let Some(ended) = ended {
            return ended;
        }
        progress.is_wide |= 4 * batch.candidates.len() > batch.candidates.capacity()
            || 4 * batch.heap > batch.heap_room;
        let met = visited.take_in(batch, progress.frontier.end, rules, stop_at, meter)?;
        if met.is_some() { Ok(met) } else { drawn.map(|_| None) }
    }

    /// Gives the batch room in proportion to the search so far.
    #[inline]
    pub(super) fn reserve_batch(&mut self) -> Result<(), Stop> {
        let candidates = self.visited.len().next_power_of_two().max(128).min(Batch::<S>::MOST);
        self.batch.reserve(candidates, &mut self.visited.claim)
    }

    /// Expands a round, or else a batch.
    #[inline(never)]
    fn expand_in_bulk<M: Moves<State = S>>(
        &mut self,
        executor: &Executor<M>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (moves, must_forget) = (&executor.moves, self.progress.stale > 0);
        if must_forget {
            self.forget_stale(moves.rules(), meter)?;
        }
        if cfg!(feature = "parallel")
            && let Some(has_met) = self.expand_round(executor, stop_at, meter)?
        {
            return self.visited.test_new(has_met, moves.rules(), stop_at, meter);
        }
        if must_forget {
            self.visited.index.catch_up(&self.visited.states, meter)?;
        }
        self.reserve_batch()?;
        match self.progress.is_wide || self.progress.quota.least > 0 {
            true => self.expand_wide(moves, None, stop_at, meter),
            false => self.expand_batch(moves, stop_at, meter),
        }
    }

    /// In an undirected space no move leads farther back than the layer before the frontier.
    #[cold]
    fn forget_stale(&mut self, rules: &impl HeapSize<S>, meter: &Meter<'_>) -> Result<(), Stop> {
        let Progress { frontier, next_parent, grandparent, stale, .. } = &mut self.progress;
        let count = mem::take(stale);
        *frontier = frontier.start - count..frontier.end - count;
        (*next_parent, *grandparent) = (frontier.start, 0);
        let heap =
            self.visited.sizer.heap_of_all(self.visited.states.runs(0..count).flatten(), rules);
        self.visited.remove_first(count, heap, meter)
    }

    /// Expands the next parents on the executor's threads, if they are worth it, and returns whether the
    /// sides have met.
    fn expand_round<M: Moves<State = S>>(
        &mut self,
        executor: &Executor<M>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<bool>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let Progress { ref frontier, next_parent, quota, .. } = self.progress;
        let other = other_side(stop_at);
        // One thread goes on from a pause, and finds the state that shows a last layer not to be empty.
        if !executor.is_worth_sharing(frontier.len() as u64, meter)
            || quota.least > 0
            || other.as_ref().is_some_and(|it| it.is_last_layer)
                && self.visited.len() == frontier.end
        {
            return Ok(None);
        }
        let (parents, batch_heap) = (next_parent..frontier.end, self.batch.heap_room);
        let Some(round) = self.rounds.run(
            &mut self.visited,
            parents,
            batch_heap,
            executor,
            other.as_ref(),
            meter,
        )?
        else {
            return Ok(None);
        };
        self.progress.next_parent += round.parents;
        meter.count_expanded(round.parents as u64);
        Ok(Some(round.has_met))
    }
}

/// A copy has the states, and none of the buffers for finding more.
impl<S: Clone, I: Clone> Clone for Ordered<S, I> {
    fn clone(&self) -> Self {
        Self::of(self.visited.clone(), self.progress.clone(), self.is_frontier_only)
    }
}
