//! A query's goal test, and the rules for when to stop that are made of one.

use std::sync::Arc;

use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::store::StopRule;
use crate::threads::Pool;

/// A goal test. As a [`StopRule`], it stops at the first goal.
pub(crate) trait Goal<S>: StopRule<S> {
    fn accepts(&mut self, state: &S) -> bool;

    /// The same test, as the audit takes it.
    fn erased(&mut self) -> &mut dyn Goal<S>;

    /// False for a query that looks for nothing.
    fn exists(&self) -> bool {
        true
    }

    /// Fails if the test accepts `state` and refuses an `equivalent` of it.
    fn confirm_symmetry(&mut self, state: &S, equivalent: &S) -> Result<(), Stop> {
        match self.accepts(state) && !self.accepts(equivalent) {
            true => Err(Stop::GOAL_NOT_SYMMETRIC),
            false => Ok(()),
        }
    }
}

/// The first of `states` that is a goal. The limits are polled before each, as a test may be slow.
#[inline]
pub(super) fn first_goal<S>(
    states: &[S],
    mut is_goal: impl FnMut(&S) -> bool,
    meter: &mut Meter<'_>,
) -> Result<Option<usize>, Stop> {
    if !meter.is_watched() {
        return Ok(states.iter().position(is_goal));
    }
    for (at, state) in states.iter().enumerate() {
        meter.poll_before(Call::GoalTest)?;
        if is_goal(state) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

/// The user's test, on the calling thread.
pub(crate) struct GoalTest<F>(pub(crate) F);

impl<S, F: FnMut(&S) -> bool> StopRule<S> for GoalTest<F> {
    #[inline]
    fn first_stop(&mut self, states: &[S], meter: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        first_goal(states, &mut self.0, meter)
    }
}

impl<S, F: FnMut(&S) -> bool> Goal<S> for GoalTest<F> {
    #[inline(always)]
    fn accepts(&mut self, state: &S) -> bool {
        self.0(state)
    }

    fn erased(&mut self) -> &mut dyn Goal<S> {
        self
    }
}

/// The user's test, which the threads of a pool share whenever there are enough states.
pub(crate) struct SharedGoalTest<F> {
    pub(crate) is_goal: F,
    pub(crate) pool: Arc<Pool>,
}

impl<S: Sync, F: Fn(&S) -> bool + Sync> StopRule<S> for SharedGoalTest<F> {
    fn first_stop(&mut self, states: &[S], meter: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        self.pool.position(states, meter, |part, meter| first_goal(part, &self.is_goal, meter))
    }
}

impl<S: Sync, F: Fn(&S) -> bool + Sync> Goal<S> for SharedGoalTest<F> {
    fn accepts(&mut self, state: &S) -> bool {
        (self.is_goal)(state)
    }

    fn erased(&mut self) -> &mut dyn Goal<S> {
        self
    }
}

/// For a query that visits every state.
pub(crate) struct NoGoal;

impl<S> StopRule<S> for NoGoal {
    fn first_stop(&mut self, _: &[S], _: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        Ok(None)
    }
}

impl<S> Goal<S> for NoGoal {
    fn accepts(&mut self, _: &S) -> bool {
        false
    }

    fn erased(&mut self) -> &mut dyn Goal<S> {
        self
    }

    fn exists(&self) -> bool {
        false
    }
}

/// A rule that never stops, and notes whether a goal has gone by.
pub(super) struct Sighting<'a, S> {
    pub(super) goal: &'a mut dyn Goal<S>,
    pub(super) has_seen_goal: &'a mut bool,
}

impl<S> StopRule<S> for Sighting<'_, S> {
    fn first_stop(&mut self, states: &[S], meter: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        if !*self.has_seen_goal {
            *self.has_seen_goal = self.goal.first_stop(states, meter)?.is_some();
        }
        Ok(None)
    }
}
