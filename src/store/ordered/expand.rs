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

/// `NEAR_WORDS` states of one word each, with their index, stay in the second-level cache of any processor.
const NEAR_WORDS: usize = 1 << 13;

/// The most neighbours that are inserted one by one before the goal test and the limits have their say.
const MOST_UNCHECKED: usize = 512;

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
    next_parent: usize,
    /// As in a [`Cursor`].
    grandparent: usize,
    /// Under `frontier_only`, the number of states that no move leads to any more.
    stale: usize,
    /// Whether the next parent may have more neighbours than a batch has to spare.
    is_wide: bool,
    /// The quota of the next parent, which is larger than `first_quota` if that parent has paused before.
    pub(super) quota: Quota,
    pub(super) first_quota: Quota,
}

impl Progress {
    pub(super) const NONE: Self = Self {
        starts: 0,
        frontier: 0..0,
        next_parent: 0,
        grandparent: 0,
        stale: 0,
        is_wide: false,
        quota: Quota::ALL,
        first_quota: Quota::ALL,
    };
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
        let frontier = self.progress.frontier.len();
        let met = if frontier == 0 {
            None
        } else if self.suits_direct(stop_at) && !executor.is_worth_sharing(frontier as u64, meter) {
            self.expand_directly(&executor.moves, stop_at, meter)?
        } else {
            self.expand_in_bulk(executor, stop_at, meter)?
        };
        Ok(met.map_or_else(|| self.end_layer(), Step::Met))
    }

    /// The next few parents. A small search takes few, so that little work is done past its goal.
    #[inline(always)]
    fn next_parents(&self) -> Range<usize> {
        let first = self.progress.next_parent;
        first..self.progress.frontier.end.min(first + (first / 4 + 4).min(MOST_PARENTS))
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
        let mut cursor =
            Cursor { parents: self.next_parents(), grandparent: self.progress.grandparent };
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

    /// Expands `parents` from copies, so that the store can change between any two neighbours. `rest`
    /// is what is left of the first. This takes any number of neighbours, and holds them to the limits.
    ///
    /// With `IS_DIRECT`, each neighbour is inserted at once, which is quicker where there are no waits to hide.
    #[inline(always)]
    fn expand_singly<const IS_DIRECT: bool, M: Moves<State = S>>(
        &mut self,
        moves: &M,
        parents: Range<usize>,
        mut rest: Option<M::Rest>,
        is_watched: bool,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let rules = moves.rules();
        // The neighbours that may be inserted before the next checkpoint.
        let mut unchecked = if IS_DIRECT { self.visited.room().min(MOST_UNCHECKED) } else { 0 };
        // `emit` cannot fail, so what ends the layer within an expansion waits here.
        let (mut moved, mut ended) = (Ok(()), None);
        for position in parents.clone() {
            if is_watched && let Err(stop) = meter.poll_before(Call::Expansion) {
                moved = Err(stop);
                break;
            }
            let state = self.visited.state(position, rules).into_owned();
            let quota = self.progress.quota;
            self.visited.parents.begin(position);
            let known = self.visited.known(position, &state, &mut self.progress.grandparent);
            let expanded = moves.draw(
                &state,
                &mut rest,
                quota,
                #[inline(always)]
                |next, _| {
                    let mut candidate =
                        Candidate { form: rules.canonical(next), key: position as u64 & PARENT };
                    let Visited { index, states, parents, .. } = &mut self.visited;
                    if unchecked > 0 {
                        unchecked -= 1;
                        if known.has(&candidate.form) {
                            return Continue(());
                        } else if let Ok(key) = index.key(&candidate.form, rules) {
                            candidate.key |= key;
                            if let Ok(is_new) = index.insert(&candidate, states) {
                                if is_new {
                                    parents.low_bytes.push(position as u8);
                                    states.push(candidate.form);
                                }
                                return Continue(());
                            }
                        }
                    }
                    unchecked =
                        self.checkpoint(candidate, IS_DIRECT, rules, stop_at, meter, &mut ended);
                    if ended.is_some() { Break(()) } else { Continue(()) }
                },
            );
            if !matches!(expanded, Ok(Drawn::Finished)) {
                moved = expanded.map(|_| self.progress.quota = quota.doubled());
                break;
            } else if M::IS_CLOSURE {
                self.progress.quota = self.progress.first_quota;
            }
            self.progress.next_parent = position + 1;
            if unchecked == 0 {
                break;
            }
        }
        meter.count_expanded((self.progress.next_parent - parents.start) as u64);
        let Self { visited, progress, batch, .. } = self;
        let met = match ended {
            Some(ended) => return ended,
            None if IS_DIRECT => visited.test_new(false, rules, stop_at, meter)?,
            None => {
                progress.is_wide |= 4 * batch.candidates.len() > batch.candidates.capacity()
                    || 4 * batch.heap > batch.heap_room;
                visited.take_in(batch, progress.frontier.end, rules, stop_at, meter)?
            }
        };
        if met.is_some() { Ok(met) } else { moved.map(|()| None) }
    }

    /// Adds `candidate` to the batch, and takes that in if it is due. Returns how many neighbours may then
    /// be inserted at once.
    #[cold]
    #[inline(never)]
    fn checkpoint<R: HeapSize<S>>(
        &mut self,
        candidate: Candidate<S>,
        is_direct: bool,
        rules: &R,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
        ended: &mut Option<Result<Option<S>, Stop>>,
    ) -> usize
    where
        I: IndexFor<S, R>,
    {
        let Self { visited, progress, batch, .. } = self;
        if ended.is_none() {
            batch.heap =
                batch.heap.saturating_add(visited.sizer.heap_in_transit(&candidate.form, rules));
            batch.candidates.push(candidate);
            if is_direct || batch.is_full() {
                progress.is_wide = !is_direct;
                *ended = match visited.take_in(batch, progress.frontier.end, rules, stop_at, meter)
                {
                    Ok(None) => meter.poll().err().map(Err),
                    taken => Some(taken),
                };
            }
        }
        if is_direct && ended.is_none() { visited.room().min(MOST_UNCHECKED) } else { 0 }
    }

    /// Expands the next parent, or the `rest` of it, in as many batches as it takes.
    #[cold]
    #[inline(never)]
    fn expand_wide<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        rest: Option<M::Rest>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let parent = self.progress.next_parent;
        self.progress.is_wide = false;
        self.expand_singly::<false, _>(moves, parent..parent + 1, rest, true, stop_at, meter)
    }

    /// Whether a batch would not pay: the frontier is thin, or words are looked up in the nearest caches.
    /// A longer state is built in pieces, and reading it whole straight away would stall.
    ///
    /// But a copy of a parent is cheap only if it owns nothing, and the other side is asked by batches.
    #[inline(always)]
    fn suits_direct(&self, stop_at: &StopAt<'_, S, Self>) -> bool {
        let (Self { visited, progress, .. }, is_word) = (self, size_of::<S>() <= 8);
        let is_allowed = !mem::needs_drop::<S>()
            && !matches!(stop_at, StopAt::Meeting(_))
            && progress.stale == 0;
        let thin = if visited.index.is_in_cache() { 12 } else { 3 };
        let is_near = I::KEEPS_STATES && is_word && visited.len() < NEAR_WORDS;
        is_allowed
            && (progress.frontier.len() < thin
                || is_near
                || I::IS_ARRAY && visited.index.is_in_cache())
    }

    /// Expands the next few parents, and goes on for as long as the layers are thin and may be skipped.
    #[inline(always)]
    fn expand_directly<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (mut parents, is_watched) = (self.next_parents(), meter.is_watched());
        loop {
            let met =
                self.expand_singly::<true, _>(moves, parents, None, is_watched, stop_at, meter)?;
            let Progress { frontier, next_parent, .. } = &mut self.progress;
            parents = frontier.end..self.visited.len();
            match stop_at {
                StopAt::Rule { layers_to_skip, .. }
                    if *layers_to_skip > 0
                        && met.is_none()
                        && *next_parent == frontier.end
                        && matches!(parents.len(), 1 | 2) =>
                {
                    *layers_to_skip -= 1;
                    *frontier = parents.clone();
                }
                _ => return Ok(met),
            }
        }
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
        let candidates = self.visited.len().next_power_of_two().max(128).min(Batch::<S>::MOST);
        self.batch.reserve(candidates, &mut self.visited.claim)?;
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
