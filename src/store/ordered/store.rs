//! The ordered store, as the engines see it.

use std::borrow::Cow;
use std::mem;

use super::batch::{Batch, Candidate};
use super::expand::{Ordered, Progress};
use super::index::{Index, IndexFor};
use super::visited::Visited;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{HeapSize, Moves, Quota, Symmetry};
use crate::store::traits::{
    Layered, Lookup, Reusable, RoundTrip, Sample, Sampled, Start, Step, StopAt, SyncStore, Trace,
};
use crate::store::tree::{Position, Tree};
use crate::threads::Executor;

/// The most states that a query expects because the one before it had them.
const MOST_EXPECTED: usize = 1 << 16;

impl<S: Clone + Eq, R: Symmetry<S> + HeapSize<S>, I: IndexFor<S, R>> Layered<S, R>
    for Ordered<S, I>
{
    const ROUND_TRIP: Option<RoundTrip<S, R>> = I::ROUND_TRIP;

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        if self.visited.len() == 0 {
            self.visited.index.open(rules, meter)?;
            self.batch.reserve(Batch::<S>::MOST.min(8), &mut self.visited.claim)?;
        }
        self.batch.heap = self.visited.sizer.heap_in_transit(&form, rules);
        self.batch.candidates.push(Candidate { form, key: 0 });
        let met = self.visited.take_in(&mut self.batch, 0, rules, stop_at, meter);
        let is_new =
            mem::replace(&mut self.progress.starts, self.visited.len()) < self.visited.len();
        Ok(met?.map_or(if is_new { Start::Added } else { Start::Dropped }, Start::Met))
    }

    #[inline(always)]
    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        self.expand_some(executor, stop_at, meter)
    }

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let frontier = &self.progress.frontier;
        let mut places = sample.places(frontier.len());
        places.try_for_each(|at| visit(&self.visited.state(frontier.start + at, rules)))
    }
}

impl<S: Clone + Eq, I: Index<S>> Reusable for Ordered<S, I> {
    #[inline]
    fn clear(&mut self) {
        self.expected = self.visited.len().max(self.expected / 2).min(MOST_EXPECTED);
        self.progress = Progress::NONE;
        self.batch.candidates.clear();
        self.batch.heap = 0;
        self.rounds.clear();
        self.visited.clear(self.expected);
    }

    fn trim(&mut self) {
        (self.batch, self.expected) = (Batch::EMPTY, 0);
        self.visited.trim();
    }
}

impl<S: Clone + Eq, R: Symmetry<S> + HeapSize<S>, I: IndexFor<S, R>> Trace<S, R> for Ordered<S, I> {
    #[inline]
    fn trace(
        &mut self,
        form: &S,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        mut visit: impl FnMut(S, &Meter<'_>) -> Result<(), Stop>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let rules = executor.moves.rules();
        let position = self.position(form, rules).ok_or(Stop::STATE_LOST)?;
        self.follow_parents(position, rules, |form| visit(form, meter)).map(Some)
    }
}

impl<S: Clone + Eq, R: Symmetry<S> + HeapSize<S>, I: IndexFor<S, R>> Lookup<S, R>
    for Ordered<S, I>
{
    fn allow_pauses(&mut self, most_parents: usize) {
        self.progress.most_parents = most_parents;
        self.progress.quota = Quota::FIRST;
        self.progress.first_quota = Quota::FIRST;
    }

    fn finish(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.rounds.clear();
        self.visited.index.index_positions(meter)
    }

    fn is_indexed(&self) -> bool {
        self.visited.index.knows_positions(self.visited.len())
    }
}

impl<S: Clone + Eq, R, I: IndexFor<S, R>> Tree<S, R> for Ordered<S, I> {
    #[inline]
    fn position(&self, form: &S, rules: &R) -> Option<Position> {
        let Visited { index, states, .. } = &self.visited;
        index.position(index.key(form, rules).ok()?, form, states).map(Position::at)
    }

    #[inline]
    fn state(&self, position: Position, rules: &R) -> Cow<'_, S> {
        self.visited.state(position.index(), rules)
    }

    #[inline]
    fn parent(&self, position: Position) -> Option<Position> {
        let is_start = position.index() < self.progress.starts;
        (!is_start).then(|| Position::at(self.visited.parents.of(position.index())))
    }
}

impl<S: Clone + Eq + Send + Sync, I: Index<S> + Sync> SyncStore for Ordered<S, I> {
    fn allow_threads(&mut self) {
        self.rounds.allow();
    }
}
