//! One property of `verify`, as a test for the states that decide it.

use std::ops::ControlFlow::Break;
use std::slice;

use super::goal::first_goal;
use crate::answer::Assertion;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;

/// A user's test. It takes a batch at a time, so its type can be erased at no cost.
pub trait Test<S> {
    /// The index of the first of `states` for which the test gives this `answer`.
    fn first_with(&self, answer: bool, states: &[S]) -> Option<usize>;
}

impl<S, F: Fn(&S) -> bool> Test<S> for F {
    fn first_with(&self, answer: bool, states: &[S]) -> Option<usize> {
        states.iter().position(|state| self(state) == answer)
    }
}

pub(crate) struct Question<T: ?Sized> {
    pub(crate) name: String,
    pub(crate) assertion: Assertion,
    pub(crate) test: Box<T>,
}

impl<T: ?Sized> Question<T> {
    /// Whether `state` breaks the property, or meets one that is to hold sometimes.
    pub(super) fn is_decided_by<S>(
        &self,
        state: &S,
        moves: &impl Moves<State = S>,
    ) -> Result<bool, Stop>
    where
        T: Test<S>,
    {
        let is_candidate = self.assertion != Assertion::NoDeadlock || is_stuck(state, moves)?;
        Ok(is_candidate && self.first_by_test(slice::from_ref(state)).is_some())
    }

    /// The index of the first of `states` that decides the property.
    pub(crate) fn first_decisive<S>(
        &self,
        states: &[S],
        moves: &impl Moves<State = S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<usize>, Stop>
    where
        T: Test<S>,
    {
        let passes = |state: &S| self.first_by_test(slice::from_ref(state)).is_some();
        let is_watched = meter.is_watched();
        if self.assertion != Assertion::NoDeadlock {
            return if is_watched {
                first_goal(states, passes, meter)
            } else {
                Ok(self.first_by_test(states))
            };
        }
        for (at, state) in states.iter().enumerate() {
            if is_watched {
                meter.poll_before(Call::Expansion)?;
            }
            if is_stuck(state, moves)? && passes(state) {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    fn first_by_test<S>(&self, states: &[S]) -> Option<usize>
    where
        T: Test<S>,
    {
        self.test.first_with(self.assertion == Assertion::Sometimes, states)
    }
}

/// The search's own expansions cannot tell this: it makes none of the last layer, nor of those that a folder holds.
/// An optimised build drops the making of the states here, unless they own memory.
#[inline(always)]
fn is_stuck<S>(state: &S, moves: &impl Moves<State = S>) -> Result<bool, Stop> {
    let mut is_stuck = true;
    moves.each(
        state,
        #[inline(always)]
        |_| {
            is_stuck = false;
            Break(())
        },
    )?;
    Ok(is_stuck)
}
