//! Breadth-first order on demand: a wave that pauses after each batch.

use std::hash::Hash;
use std::mem;

use super::audit::{Aim, Claim};
use super::concretise::Starts;
use super::wave::{Step, Wave, step};
use super::{Dispatch, Ends, Query};
use crate::answer::Path;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Canonicaliser, Moves};
use crate::store::Lookup;

/// How far a walk has come.
pub(crate) struct Walker<S> {
    wave: Wave<S>,
    starts: Starts<S>,
    /// The states that have been returned, and the depth of the wave's others.
    returned: u64,
    depth: usize,
    next: Next,
    /// Whether an error has been returned. One that strikes as the store grows leaves it no index.
    has_failed: bool,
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
    fn after<S>(step: Result<Option<Step<S>>, Stop>) -> Self {
        match step {
            Ok(None) | Err(Stop::Interrupted) => Self::Batch,
            Ok(Some(Step::Advanced)) => Self::Layer,
            Ok(Some(Step::Exhausted | Step::Met(_))) => Self::Exhausted,
            Err(stop) => Self::Error(stop),
        }
    }
}

impl<S: Clone> Walker<S> {
    pub(crate) fn begin<Sp: Moves<S>, V: Lookup<S, Sp::Canonicaliser>>(
        store: &mut V,
        mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
        given: Ends<'_, S>,
    ) -> Self
    where
        S: Eq,
    {
        query.space.allow_pauses();
        let (mut wave, mut starts) = (Wave::new(false), Starts::NONE);
        let first = wave.begin(store, &mut query, (given, Some(&mut starts)), None);
        let next = Next::after(first.map(Some));
        Self { wave, starts, returned: 0, depth: 0, next, has_failed: false }
    }

    /// Whether [`take`](Self::take) has a state to give.
    #[inline]
    pub(crate) fn has_next(&self) -> bool {
        self.returned < self.wave.tally.visited
    }

    /// Searches on until there is a next state, or none will come. After an error there are no more.
    pub(crate) fn advance<Sp: Moves<S>, V: Lookup<S, Sp::Canonicaliser>>(
        &mut self,
        store: &mut V,
        mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    ) -> Result<(), Stop>
    where
        S: Eq + Hash,
    {
        while !self.has_next() {
            // If the user's code panics, the walk is left ended.
            self.next = match mem::replace(&mut self.next, Next::End) {
                Next::Batch => Next::after(step(&mut self.wave.tally, None, query.meter, |it| {
                    query.threads.expand(store, query.space, &query.rules, it)
                })),
                Next::Layer => {
                    query.meter.complete(self.depth);
                    self.depth += 1;
                    if self.depth > query.meter.limits.max_depth {
                        return Ok(());
                    }
                    query
                        .audit_layer(&mut self.wave, store, Aim::all())
                        .map_or_else(Next::Error, |()| Next::Batch)
                }
                Next::Exhausted => {
                    return query.audit_answer(&self.wave, store, Aim::all(), Claim::Proof);
                }
                Next::Error(stop) => {
                    self.has_failed = true;
                    return Err(stop);
                }
                Next::End => return Ok(()),
            };
        }
        Ok(())
    }

    /// The next state and its depth, if it has been found.
    #[inline]
    pub(crate) fn take<R>(&mut self, store: &impl Lookup<S, R>, rules: &R) -> Option<(S, usize)> {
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
    ) -> Result<Option<Path<S>>, Stop>
    where
        S: Eq,
    {
        let form = rules.canonical(state.clone());
        let mut position = store.position(&form, rules);
        if position.is_none() && (self.has_failed || matches!(self.next, Next::Error(_))) {
            position = (0..self.returned).rfind(|&at| *store.state(at, rules) == form);
        }
        let Some(position) = position.filter(|&at| at < self.returned) else { return Ok(None) };
        let mut states = Vec::new();
        let start = store.follow_parents_from(position, rules, &mut states, meter)?;
        self.starts.concretise(&mut states, Some(start), rules, meter)?;
        Ok(Some(Path::new(states)))
    }
}
