//! Plain and depth-bounded search: one wave, until it meets a goal.

use std::hash::Hash;
use std::slice;

use super::audit::{Aim, Claim, Keeps};
use super::concretise::Starts;
use super::wave::{Step, Wave};
use super::{Dispatch, Ends, Query};
use crate::answer::{Outcome, Path};
use crate::error::Stop;
use crate::space::Moves;
use crate::store::{Layer, Test, Trace, Visitor};

pub(crate) fn forward<S: Clone + Eq + Hash, Sp: Moves<S>, V: Trace<S, Sp::Canonicaliser>>(
    store: &mut V,
    mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
) -> Result<Outcome<S>, Stop> {
    let (threads, mut wave) = (query.threads, Wave::new(false));
    let outcome = forward_by(
        (store, &mut wave),
        &mut query,
        given,
        first_goal,
        None,
        |store, space, rules, visitor| threads.expand(store, space, rules, visitor),
    )?;
    query.audit_answer(&wave, store, Aim::at(first_goal), Claim::of(&outcome))?;
    Ok(outcome)
}

/// The same with `expand` in the store's place. If that drops states, `keeps` says which it does not.
#[inline]
pub(super) fn forward_by<S: Clone + Eq + Hash, Sp: Moves<S>, V: Trace<S, Sp::Canonicaliser>>(
    (store, wave): (&mut V, &mut Wave<S>),
    query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    keeps: Option<&Keeps<'_, S>>,
    mut expand: impl FnMut(&mut V, &mut Sp, &Sp::Canonicaliser, &mut Visitor<S>) -> Result<Layer, Stop>,
) -> Result<Outcome<S>, Stop> {
    let mut starts = Starts::NONE;
    let mut step = wave.begin(store, query, (given, Some(&mut starts)), Some(first_goal))?;
    if let Step::Advanced = step {
        starts.confirm_no_goal(first_goal, query.meter)?;
    }
    if keeps.is_none() && !wave.audit.is_needed() {
        wave.tally.unattended = query.meter.limits.max_depth;
    }
    let goal = loop {
        match step {
            Step::Met(goal) => break goal,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => query.meter.complete(wave.depth()),
        }
        if wave.depth() == query.meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        query.audit_layer(
            wave,
            store,
            Aim { keeps: keeps.unwrap_or(&|_, _| true), ..Aim::at(first_goal) },
        )?;
        step = wave.advance(Some(first_goal), query.meter, |it| {
            expand(store, query.space, &query.rules, it)
        })?;
    };
    let Query { rules, threads, meter, .. } = query;
    meter.statistics.depth = wave.tally.layers;
    meter.count_visited(1)?;

    let mut states = Vec::new();
    meter.reserve(&mut states, wave.tally.layers + 1)?;
    let start = threads.trace(store, &goal, rules, &mut states, meter)?;
    starts.concretise(&mut states, start, rules, meter)?;
    let path = Path::new(states);
    if *path.end() != goal && first_goal(slice::from_ref(path.end()), meter)?.is_none() {
        return Err(Stop::GoalNotSymmetric);
    }
    Ok(Outcome::Found(path))
}
