//! Breadth-first order on demand: a wave that pauses after each batch.

use std::hash::Hash;
use std::mem;
use std::sync::Mutex;

use super::audit::Extent;
use super::examiner::Scope;
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::{Path, Starts};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::raw::lock;
use crate::space::{Canonicaliser, Moves};
use crate::store::{Aim, Lookup, Numbering};
use crate::threads::Executor;

/// How far a walk has come.
pub(crate) struct Walker<S> {
    history: History<S>,
    starts: Starts<S>,
    /// The states that have been returned, and the depth of the wave's others.
    returned: u64,
    depth: usize,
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
            Ok(Some(Layer::Whole(_))) => Self::Layer,
            Ok(Some(Layer::Empty | Layer::Met(_))) => Self::Exhausted,
            Err(stop) => Self::Error(stop),
        }
    }
}

impl<S: Clone + Eq + Hash> Walker<S> {
    pub(crate) fn begin<R: Canonicaliser<S>>(
        store: &mut impl Lookup<S, R>,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        given: Ends<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Self {
        store.allow_pauses();
        let (mut history, mut starts) = (History::new(), Starts::default());
        let wave = &mut Wave::new(store, executor, &mut history);
        let next =
            Next::after(wave.begin(given, Some(&mut starts), &mut Aim::Nothing, meter).map(Some));
        Self { history, starts, returned: 0, depth: 0, next, positions: Mutex::default() }
    }

    /// Whether [`take`](Self::take) has a state to give.
    #[inline]
    pub(crate) fn has_next(&self) -> bool {
        self.returned < self.history.visited
    }

    /// Searches on until there is a next state, or none will come. After an error there are no more.
    pub(crate) fn advance<R: Canonicaliser<S>>(
        &mut self,
        store: &mut impl Lookup<S, R>,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        while !self.has_next() {
            let wave = &mut Wave::new(store, executor, &mut self.history);
            // If the user's code panics, the walk is left ended.
            self.next = match mem::replace(&mut self.next, Next::End) {
                Next::Batch => Next::after(wave.step(&mut Aim::Nothing, meter)),
                Next::Layer => {
                    meter.complete(self.depth);
                    self.depth += 1;
                    if self.depth > meter.limits.max_depth {
                        return Ok(());
                    }
                    wave.audit_layer(Scope::all(), meter).map_or_else(Next::Error, |()| Next::Batch)
                }
                Next::Exhausted => return wave.audit_answer(Extent::Proof, Scope::all(), meter),
                Next::Error(stop) => return Err(stop),
                Next::End => return Ok(()),
            };
        }
        Ok(())
    }

    /// The next state and its depth, if it has been found.
    #[inline]
    pub(crate) fn take<R: Canonicaliser<S>>(
        &mut self,
        store: &impl Lookup<S, R>,
        rules: &R,
    ) -> Option<(S, usize)> {
        self.has_next().then(|| {
            self.returned += 1;
            (store.state(self.returned - 1, rules).into_owned(), self.depth)
        })
    }

    /// The path to `state`, if that has been returned.
    pub(crate) fn path<R: Canonicaliser<S>>(
        &self,
        store: &impl Lookup<S, R>,
        state: &S,
        rules: &R,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Path<S>>, Stop> {
        let form = rules.canonical(state.clone());
        let position = if store.is_indexed() {
            store.position(&form, rules).filter(|&at| at < self.returned)
        } else {
            let (positions, list) =
                (&mut *lock(&self.positions), |at| store.state(at as u64, rules));
            positions.catch_up::<S, _>(self.returned as usize, list, meter)?;
            positions.find(&form, list).map(|at| at as u64)
        };
        let Some(position) = position else { return Ok(None) };
        let mut states = List::default();
        let start = store.follow_parents(position, rules, &mut states, meter)?;
        self.starts.concretise(&mut states, Some(start), rules, meter)?;
        Ok(Some(Path::new(states.into_vec())))
    }
}
