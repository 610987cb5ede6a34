//! One side of a search, spreading out from its starts a layer at a time.

use std::hash::Hash;

use super::audit::{Extent, Keeps, Work};
use super::frame::{Ends, Frame};
use crate::answer::Chain;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::Moves;
use crate::store::{Layered, Start, Step, StopAt, Trace};
use crate::threads::Executor;

/// How a layer ended.
pub(super) enum Layer<S> {
    /// The store has stopped at this new state, which is not counted as visited.
    Met(S),
    Empty,
    Whole {
        states: u64,
    },
}

/// How far a wave has come. It borrows nothing, so a walk can keep it beside its store.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The number of whole layers, which is the depth of the one that is being filled.
    pub(super) layers: usize,
    pub(super) visited: u64,
    /// The states of the layers that have been expanded whole, by this query or by one that it resumes.
    closed: u64,
    /// The states of the layers that are whole.
    in_whole_layers: u64,
}

pub(super) struct Wave<'a, V, M> {
    pub(super) store: &'a mut V,
    pub(super) executor: &'a Executor<M>,
    pub(super) progress: Progress,
}

impl<'a, S: Clone + Eq + Hash, V: Layered<S, M::Rules>, M: Moves<State = S>> Wave<'a, V, M> {
    #[inline(always)]
    pub(super) fn new(store: &'a mut V, executor: &'a Executor<M>) -> Self {
        Self { store, executor, progress: Progress::default() }
    }

    /// The depth of the last whole layer.
    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.progress.layers - 1
    }

    #[inline(always)]
    pub(super) fn work(&self) -> Work {
        Work { visited: self.progress.visited, expanded: self.progress.closed }
    }

    /// Adds the canonical form of a start to layer 0.
    #[inline]
    pub(super) fn add_start(
        &mut self,
        form: S,
        stop_at: &mut StopAt<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        let rules = self.executor.moves.rules();
        self.counting(meter, |store, meter| store.add_start(form, rules, stop_at, meter))
    }

    /// Fills layer 0 with the `starts` that the `frame` takes in, for a query that tests no goal.
    #[inline]
    pub(super) fn begin(
        &mut self,
        frame: &mut Frame<'_, S, M::Rules>,
        starts: Ends<'_, S>,
        stop_at: &mut StopAt<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        match frame
            .take_starts(starts, meter, |form, _, meter| self.add_start(form, stop_at, meter))?
        {
            Some(met) => Ok(Layer::Met(met)),
            None => self.advance(stop_at, meter),
        }
    }

    /// Fills the next layer, up to the first state that the store is to stop at. At first that is layer 0,
    /// once the starts have been added.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        stop_at: &mut StopAt<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        loop {
            if let Some(layer) = self.step(stop_at, meter)? {
                return Ok(layer);
            }
        }
    }

    /// Fills more of the layer. Returns how it ended, if it has.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        stop_at: &mut StopAt<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Layer<S>>, Stop> {
        let executor = self.executor;
        let step = self.counting(meter, |store, meter| store.expand(executor, stop_at, meter))?;
        Ok(match step {
            Step::Partial => None,
            Step::Met(state) => Some(Layer::Met(state)),
            Step::Whole { states } => {
                let Progress { layers, visited, closed, in_whole_layers } = &mut self.progress;
                (*closed, *in_whole_layers) = (*in_whole_layers, *visited);
                *layers += usize::from(states > 0);
                Some(if states > 0 { Layer::Whole { states } } else { Layer::Empty })
            }
        })
    }

    /// Fills the next layer, up to the first goal. Unless the audit or a report of progress has to come
    /// between layers, the store may go on through more of them, down to `last_depth`.
    #[inline(always)]
    pub(super) fn advance_to_goal(
        &mut self,
        frame: &mut Frame<'_, S, M::Rules>,
        last_depth: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        let must_return = frame.audit.is_needed() || meter.has_callback();
        let allowed = if must_return { 0 } else { last_depth.saturating_sub(self.progress.layers) };
        let depth = self.depth();
        let mut stop_at = StopAt::Rule { rule: frame.goal, layers_to_skip: allowed };
        let layer = self.advance(&mut stop_at, meter);
        if let StopAt::Rule { layers_to_skip: left, .. } = stop_at
            && left < allowed
        {
            self.progress.layers += allowed - left;
            meter.complete(depth + (allowed - left));
        }
        layer
    }

    /// The meter counts the states of both sides. This also counts those that `work` adds for this side, even
    /// if it fails.
    #[inline(always)]
    fn counting<T>(
        &mut self,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut V, &mut Meter<'_>) -> T,
    ) -> T {
        let before = meter.counts.visited;
        let outcome = work(self.store, meter);
        self.progress.visited += meter.counts.visited - before;
        outcome
    }

    /// Has the `frame` examine a sample of the newest layer, which is about to be expanded.
    #[inline(always)]
    pub(super) fn audit_layer(
        &self,
        frame: &mut Frame<'_, S, M::Rules>,
        keeps: Option<&Keeps<'_, S>>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        frame.audit_layer(&*self.store, self.depth(), self.work(), keeps, meter)
    }

    /// Has the `frame` examine a small search whole, before it gives an answer of this `extent`.
    #[inline]
    pub(super) fn audit_answer(
        &self,
        frame: &mut Frame<'_, S, M::Rules>,
        extent: Extent,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        frame.audit_answer(extent, self.work(), None, meter)
    }

    /// The forms from `end`, at which the store has stopped or which is in its newest layer, back to a start.
    #[inline]
    pub(super) fn chain_from(
        &mut self,
        end: &S,
        frame: &Frame<'_, S, M::Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<Chain<S>, Stop>
    where
        V: Trace<S, M::Rules>,
    {
        let length = self.progress.layers + 1;
        Chain::traced(self.store, end, length, self.executor, frame.sizer(), meter)
    }
}
