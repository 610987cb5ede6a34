//! Plain and depth-bounded search: one wave, until it meets a goal.

use std::hash::Hash;
use std::slice;

use super::audit::Extent;
use super::examiner::{Keeps, Scope};
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::{Outcome, Path, Starts};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Aim, Test, Trace};
use crate::threads::Executor;

pub(crate) fn forward<S: Clone + Eq + Hash, M: Moves<State = S>>(
    store: &mut impl Trace<S, M::Rules>,
    executor: &Executor<M>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let history = &mut History::new();
    let wave = &mut Wave::new(store, executor, history);
    let outcome = seek(wave, given, first_goal, None, meter)?;
    wave.audit_answer(Extent::of(&outcome), Scope::up_to(first_goal), meter)?;
    Ok(outcome)
}

/// For moves that drop states: which they keep, and what is to be told the depth of each layer before it
/// is filled, and `None` before the path is traced.
pub(super) type Pruning<'a, S> = (&'a Keeps<'a, S>, &'a dyn Fn(Option<usize>));

#[inline]
pub(super) fn seek<S: Clone + Eq + Hash, M: Moves<State = S>>(
    wave: &mut Wave<'_, impl Trace<S, M::Rules>, M>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    pruning: Option<Pruning<'_, S>>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let (keeps, enter) = pruning.unwrap_or((&|_, _| true, &|_| {}));
    let unattended = if pruning.is_some() { 0 } else { meter.limits.max_depth };
    let mut starts = Starts::default();
    let mut layer =
        wave.begin(given, Some(&mut starts), &mut Aim::Picked(first_goal, &mut 0), meter)?;
    if let Layer::Whole(_) = layer {
        starts.confirm_no_goal(first_goal, meter)?;
    }
    let goal = loop {
        match layer {
            Layer::Met(goal) => break goal,
            Layer::Empty => return Ok(Outcome::Unreachable),
            Layer::Whole(_) => meter.complete(wave.depth()),
        }
        if wave.depth() == meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        wave.audit_layer(Scope { keeps, first_goal: Some(first_goal) }, meter)?;
        enter(Some(wave.depth() + 1));
        layer = wave.advance_far(first_goal, unattended, meter)?;
    };
    meter.counts.depth = wave.history.layers;
    meter.count_visited(1)?;

    enter(None);
    let mut states = List::with_capacity(wave.history.layers + 1, meter)?;
    let start = wave.store.trace(&goal, wave.executor, &mut states, meter)?;
    starts.concretise(&mut states, start, wave.rules(), meter)?;
    let path = Path::new(states.into_vec());
    if *path.end() != goal && first_goal(slice::from_ref(path.end()), meter)?.is_none() {
        return Err(Stop::GOAL_NOT_SYMMETRIC);
    }
    Ok(Outcome::Found(path))
}
