//! Breadth-first order on demand: a wave that pauses after each batch.

use std::hash::Hash;
use std::mem;
use std::sync::Mutex;

use super::audit::{Audit, Extent};
use super::frame::{Frame, Query};
use super::goal::NoGoal;
use super::wave::{Layer, Progress, Wave};
use crate::answer::{Chain, Path, Starts};
use crate::error::Stop;
use crate::limits::Meter;
use crate::raw::lock;
use crate::space::{Moves, RulesOf, Sizer};
use crate::store::{Lookup, Numbering, Position, StopAt};
use crate::threads::Executor;

/// The most states that one batch of a walk expands on one thread. A step takes fewer than twice as many.
const PARENTS_AT_ONCE: usize = 32;

/// A step adds one state to those that are owed and uses up a spare one, and one batch makes up for both.
const OWED_PER_SPARE: u64 = PARENTS_AT_ONCE as u64 - 1;

/// How far a walk has come. It holds the parts of a [`Wave`] and a [`Frame`] that borrow nothing, and puts
/// the two together again for each batch.
pub(crate) struct Walker<S> {
    progress: Progress,
    audit: Audit<S>,
    starts: Starts<S>,
    sizer: Sizer<S>,
    /// The number of states that have been returned.
    returned: usize,
    /// The depth of the last of them, and where the frontier ends. That state is in the frontier, or after it.
    depth: usize,
    layer_end: usize,
    /// Whether the last batch has ended within a state's moves, of which each further one draws twice as many.
    has_paused: bool,
    next: Next,
    /// The returned states, as far as paths have been asked for, where the store cannot look them up.
    positions: Mutex<Numbering>,
}

/// What follows the states that are yet to be returned.
enum Next {
    Batch,
    Layer,
    Error(Stop),
    /// The space has run out, which the audit has yet to confirm.
    Exhausted,
    End,
}

impl Next {
    fn after<S>(step: Result<Option<Layer<S>>, Stop>) -> Self {
        match step {
            Ok(None) => Self::Batch,
            Ok(Some(Layer::Whole { .. })) => Self::Layer,
            Ok(Some(Layer::Empty | Layer::Met(_))) => Self::Exhausted,
            Err(stop) => Self::Error(stop),
        }
    }
}

impl<S: Clone + Eq + Hash> Walker<S> {
    pub(crate) fn begin<R: RulesOf<S>>(
        query: Query<'_, S>,
        store: &mut impl Lookup<S, R>,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        meter: &mut Meter<'_>,
    ) -> Self {
        store.allow_pauses(PARENTS_AT_ONCE);
        let no_goal = &mut NoGoal;
        let mut frame: Frame<'_, _, _> =
            Frame::new(&executor.moves, no_goal as _, query.sizer).for_store(store);
        let mut wave = Wave::new(store, executor);
        let first_layer = wave.begin(&mut frame, query.starts, &mut StopAt::Nothing, meter);
        Self {
            progress: wave.progress,
            audit: frame.audit,
            starts: frame.starts.unwrap_or_default(),
            sizer: query.sizer,
            returned: 0,
            depth: 0,
            layer_end: usize::MAX,
            has_paused: false,
            next: Next::after(first_layer.map(Some)),
            positions: Mutex::default(),
        }
    }

    /// Whether [`take`](Self::take) has a state to give.
    #[inline]
    fn has_next(&self) -> bool {
        (self.returned as u64) < self.progress.visited
    }

    /// Whether the walk has to [`advance`](Self::advance) before it gives a state.
    ///
    /// If it expanded states only once it had nothing to give, a long run of them without new neighbours would fall
    /// into one step. So it keeps in reserve a state to give for each `OWED_PER_SPARE` that it has yet to expand.
    #[inline]
    pub(crate) fn is_due(&self, meter: &Meter<'_>) -> bool {
        let returned = self.returned as u64;
        let (owed, spare) =
            (returned.saturating_sub(meter.counts.expanded), self.progress.visited - returned);
        let is_behind = owed > OWED_PER_SPARE * spare;
        !self.has_next()
            || is_behind && matches!(self.next, Next::Batch | Next::Layer) && !self.has_paused
    }

    /// Searches on until that is no longer due, or no state will come. After an error there are no more.
    pub(crate) fn advance<R: RulesOf<S>>(
        &mut self,
        store: &mut impl Lookup<S, R>,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let no_goal = &mut NoGoal;
        let frame: &mut Frame<'_, _, _> =
            &mut Frame::new(&executor.moves, no_goal as _, self.sizer).for_store(store);
        mem::swap(&mut frame.audit, &mut self.audit);
        let wave = &mut Wave { store, executor, progress: self.progress };
        while self.is_due(meter) {
            // If the user's code panics, the walk is left ended.
            self.next = match mem::replace(&mut self.next, Next::End) {
                Next::Batch => {
                    let expanded = meter.counts.expanded;
                    let step = wave.step(&mut StopAt::Nothing, meter);
                    self.has_paused = meter.counts.expanded == expanded;
                    Next::after(step)
                }
                Next::Layer => {
                    meter.complete(wave.depth());
                    self.layer_end = wave.progress.visited as usize;
                    match wave.depth() == meter.limits.max_depth {
                        true => Next::End,
                        false => wave
                            .audit_layer(frame, None, meter)
                            .map_or_else(Next::Error, |()| Next::Batch),
                    }
                }
                Next::Exhausted => return wave.audit_answer(frame, Extent::PROOF, meter),
                Next::Error(stop) => return Err(stop),
                Next::End => return Ok(()),
            };
            self.progress = wave.progress;
        }
        mem::swap(&mut frame.audit, &mut self.audit);
        Ok(())
    }

    /// The next state and its depth, if it has been found.
    #[inline]
    pub(crate) fn take<R>(&mut self, store: &impl Lookup<S, R>, rules: &R) -> Option<(S, usize)> {
        self.has_next().then(|| {
            self.depth += usize::from(self.returned == self.layer_end);
            self.returned += 1;
            (store.state(Position::at(self.returned - 1), rules).into_owned(), self.depth)
        })
    }

    /// The path to `state`, if that has been returned.
    pub(crate) fn path<R: RulesOf<S>>(
        &self,
        store: &impl Lookup<S, R>,
        state: &S,
        rules: &R,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Path<S>>, Stop> {
        let form = rules.canonical(state.clone());
        let position = if store.is_indexed() {
            store.position(&form, rules).filter(|at| at.index() < self.returned)
        } else {
            let positions = &mut *lock(&self.positions);
            let state_at = |index| store.state(Position::at(index), rules);
            positions.catch_up::<S, _>(self.returned, state_at, meter)?;
            positions.find(&form, state_at).map(Position::at)
        };
        position.map(|end| Chain::read_path(store, end, &self.starts, rules, meter)).transpose()
    }
}
