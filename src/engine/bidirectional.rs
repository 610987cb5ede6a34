//! Bidirectional search: a wave from each end, until they touch.

use std::hash::Hash;

use super::audit::{Aim, Claim};
use super::concretise::{Starts, concretise};
use super::wave::{Step, Wave};
use super::{Dispatch, Ends, Query, Undoing};
use crate::answer::{Outcome, Path};
use crate::error::Stop;
use crate::space::{Backwards, Forwards, MovesBack};
use crate::store::{Far, Side, Trace, Visitor};

pub(crate) fn bidirectional<
    S: Clone + Eq + Hash,
    Sp: MovesBack<S>,
    V: Trace<S, Sp::Canonicaliser>,
>(
    [ahead, behind]: [&mut V; 2],
    mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    goals: Ends<'_, S>,
) -> Result<Outcome<S>, Stop> {
    query.undoing = Undoing::ByPredecessors(Sp::PREDECESSORS);
    let mut forward = Wave::new(false);
    let outcome = meet([ahead, behind], &mut forward, &mut query, given, goals)?;
    query.audit_answer(&forward, ahead, Aim::all(), Claim::of(&outcome))?;
    Ok(outcome)
}

fn meet<S: Clone + Eq + Hash, Sp: MovesBack<S>, V: Trace<S, Sp::Canonicaliser>>(
    [ahead, behind]: [&mut V; 2],
    forward: &mut Wave<S>,
    query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    goals: Ends<'_, S>,
) -> Result<Outcome<S>, Stop> {
    let (mut backward, mut starts, threads) = (Wave::new(true), Starts::NONE, query.threads);
    ahead.take_side(Side::Starts);
    behind.take_side(Side::Goals);
    let mut step = forward.begin(ahead, query, (given, Some(&mut starts)), None)?;
    if let Step::Advanced = step {
        let Query { space, rules, meter, undoing, .. } = &mut *query;
        let add =
            &mut |form, visitor: &mut Visitor<S>| behind.add_goal(form, rules, ahead, visitor);
        step = match backward.add_starts(
            (goals, None),
            (rules, undoing, V::ROUND_TRIP),
            None,
            meter,
            add,
        )? {
            Some(met) => met,
            None => backward.advance(None, meter, |it| {
                let far = Some(Far { store: &*ahead, is_last_layer: false });
                threads.expand_along::<Backwards>(behind, space, rules, far, it)
            })?,
        };
    }
    let meeting = loop {
        let depth = match step {
            Step::Met(meeting) => break meeting,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => forward.depth() + backward.depth(),
        };
        query.meter.complete(depth);
        if depth == query.meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        // A whole layer at a time: taking turns state by state can meet on a longer path first.
        // The side that has visited fewer goes: by frontier, an endless ray would never give way.
        let is_last_layer = depth + 1 == query.meter.limits.max_depth;
        step = if forward.tally.visited <= backward.tally.visited {
            query.audit_layer(forward, ahead, Aim::all())?;
            let far = || Some(Far { store: &*behind, is_last_layer });
            forward.advance(None, query.meter, |it| {
                threads.expand_along::<Forwards>(ahead, query.space, &query.rules, far(), it)
            })
        } else {
            query.audit_layer(&mut backward, behind, Aim::all())?;
            let far = || Some(Far { store: &*ahead, is_last_layer });
            backward.advance(None, query.meter, |it| {
                threads.expand_along::<Backwards>(behind, query.space, &query.rules, far(), it)
            })
        }?;
    };
    let Query { space, rules, meter, .. } = query;
    let distance = forward.tally.layers + backward.tally.layers - 1;
    meter.statistics.depth = distance;

    let mut states = Vec::new();
    meter.reserve(&mut states, distance + 1)?;
    let start = threads.trace(ahead, &meeting, rules, &mut states, meter)?;
    starts.concretise(&mut states, start, rules, meter)?;
    // The backward half begins with the meeting state again, in canonical form. It came from
    // `predecessors`, so each of its steps has to be found among the real neighbours.
    let middle = states.len() - 1;
    let real_meeting = states.remove(middle);
    threads.trace_backwards(behind, space, &meeting, rules, &mut states, meter)?;
    states[middle] = real_meeting;
    concretise(&mut states[middle..], meter, |from, form| space.step(from, form, meter))?;
    Ok(Outcome::Found(Path::new(states)))
}
