//! One side of a search, spreading out from its starts a layer at a time.

use std::hash::Hash;

use super::audit::{Audit, Extent};
use super::examiner::{Laws, Scope, Undoing};
use crate::answer::Starts;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::{Aim, Layered, Start, Step, Test};
use crate::threads::Executor;

/// The starts or the goals of a query, with their iterator's type erased.
pub(crate) type Ends<'a, S> = &'a mut dyn Iterator<Item = S>;

/// The first of `states` that is a goal. The limits are polled before each, as a test may be slow.
#[inline]
pub(crate) fn first_where<S>(
    states: &[S],
    mut is_goal: impl FnMut(&S) -> bool,
    meter: &mut Meter<'_>,
) -> Result<Option<usize>, Stop> {
    let is_watched = meter.is_watched();
    for (at, state) in states.iter().enumerate() {
        if is_watched {
            meter.poll_before(Call::GoalTest)?;
        }
        if is_goal(state) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// How a layer ended.
pub(super) enum Layer<S> {
    /// A new state was aimed at. It is not counted as visited.
    Met(S),
    Empty,
    /// It has so many states.
    Whole(u64),
}

/// How far a wave has come. It borrows nothing, so a walk can keep it beside its store.
pub(super) struct History<S> {
    /// The layers that are whole, which is the depth of the one that is being filled.
    pub(super) layers: usize,
    pub(super) visited: u64,
    audit: Audit<S>,
}

impl<S: Clone + Eq + Hash> History<S> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { layers: 0, visited: 0, audit: Audit::new() }
    }
}

pub(super) struct Wave<'a, V, M: Moves> {
    pub(super) store: &'a mut V,
    pub(super) executor: &'a Executor<M>,
    pub(super) undoing: &'a Undoing<M::State, M::Rules>,
    pub(super) history: &'a mut History<M::State>,
}

impl<'a, S: Clone + Eq + Hash, V: Layered<S, M::Rules>, M: Moves<State = S>> Wave<'a, V, M> {
    /// One that relies on no move being undone.
    #[inline(always)]
    pub(super) fn new(
        store: &'a mut V,
        executor: &'a Executor<M>,
        history: &'a mut History<S>,
    ) -> Self {
        Self { store, executor, undoing: &Undoing::NotAtAll, history }
    }

    #[inline(always)]
    fn laws(&self) -> Laws<'a, S, M::Rules> {
        Laws { rules: self.rules(), undoing: self.undoing, round_trip: V::ROUND_TRIP }
    }

    #[inline(always)]
    pub(super) fn rules(&self) -> &'a M::Rules {
        self.executor.moves.rules()
    }

    /// The depth of the last whole layer.
    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.history.layers - 1
    }

    /// Fills layer 0, and notes in `record` the starts that are not canonical.
    pub(super) fn begin(
        &mut self,
        starts: Ends<'_, S>,
        mut record: Option<&mut Starts<S>>,
        aim: &mut Aim<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        let rules = self.rules();
        for start in starts {
            meter.poll()?;
            let (form, position) = (rules.canonical(start.clone()), self.history.visited);
            self.history.audit.start([&start, &form], self.laws(), meter)?;
            let is_alias = record.is_some() && start != form;
            let added =
                self.counting(meter, |store, meter| store.add_start(form, rules, aim, meter))?;
            if let Some(record) =
                record.as_mut().filter(|_| is_alias && !matches!(added, Start::Known))
            {
                // A walk must not give a start whose path it could not begin.
                record
                    .add_alias(position, start, rules, meter)
                    .inspect_err(|_| self.history.visited = position)?;
            }
            if let Start::Met(form) = added {
                return Ok(Layer::Met(form));
            }
        }
        self.advance(aim, meter)
    }

    /// Fills the next layer, up to the first state that is aimed at.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        aim: &mut Aim<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        loop {
            if let Some(layer) = self.step(aim, meter)? {
                return Ok(layer);
            }
        }
    }

    /// Fills more of the layer. Returns how it ended, if it has.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        aim: &mut Aim<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Layer<S>>, Stop> {
        let executor = self.executor;
        let step = self.counting(meter, |store, meter| store.expand(executor, aim, meter))?;
        Ok(match step {
            Step::Partial => None,
            Step::Met(state) => Some(Layer::Met(state)),
            Step::Whole(0) => Some(Layer::Empty),
            Step::Whole(size) => {
                self.history.layers += 1;
                Some(Layer::Whole(size))
            }
        })
    }

    /// Fills the next layer, and any more through `max_depth` that the store likes to, unless the audit
    /// or a report of progress has to come between them.
    #[inline(always)]
    pub(super) fn advance_far(
        &mut self,
        first_goal: &mut Test<'_, S>,
        max_depth: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        let is_attended = self.history.audit.is_needed() || meter.has_callback();
        let allowed = if is_attended { 0 } else { max_depth.saturating_sub(self.history.layers) };
        let (mut left, depth) = (allowed, self.depth());
        let layer = self.advance(&mut Aim::Picked(first_goal, &mut left), meter);
        if left < allowed {
            self.history.layers += allowed - left;
            meter.complete(depth + (allowed - left));
        }
        layer
    }

    /// The meter counts the states of both sides, and this those that `work` adds, also if it fails.
    #[inline(always)]
    fn counting<T>(
        &mut self,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut V, &mut Meter<'_>) -> T,
    ) -> T {
        let before = meter.counts.visited;
        let outcome = work(self.store, meter);
        self.history.visited += meter.counts.visited - before;
        outcome
    }

    /// Examines a sample of the newest layer, which is about to be expanded.
    #[inline(always)]
    pub(super) fn audit_layer(
        &mut self,
        scope: Scope<'_, S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let (depth, laws, History { visited, audit, .. }) =
            (self.depth(), self.laws(), &mut *self.history);
        match audit.wants_layer(depth, *visited) {
            true => audit.layer((depth, *visited), (&*self.store, laws), scope, meter),
            false => Ok(()),
        }
    }

    /// Examines a small search whole, before it answers. This is the side of its starts.
    #[inline]
    pub(super) fn audit_answer(
        &self,
        extent: Extent,
        scope: Scope<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.history.audit.answer(extent, self.laws(), scope, meter)
    }
}
