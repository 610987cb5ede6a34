//! Bidirectional search: a wave from each end, until they touch.

use std::hash::Hash;

use super::audit::Extent;
use super::examiner::{Scope, Undoing};
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::{Outcome, Path, Starts, concretise};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Aim, Far, Trace};
use crate::threads::Executor;

pub(crate) fn bidirectional<S: Clone + Eq + Hash, M: Moves<State = S>, V: Trace<S, M::Rules>>(
    [ahead, behind]: [&mut V; 2],
    (forth, back): &(Executor<M>, Executor<impl Moves<State = S, Rules = M::Rules>>),
    [undoing, backwards]: [Undoing<S, M::Rules>; 2],
    ends: [Ends<'_, S>; 2],
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let [history, far_history] = &mut [History::new(), History::new()];
    let forward = &mut Wave { undoing: &undoing, ..Wave::new(ahead, forth, history) };
    let backward = &mut Wave { undoing: &backwards, ..Wave::new(behind, back, far_history) };
    let outcome = meet(forward, backward, ends, meter)?;
    forward.audit_answer(Extent::of(&outcome), Scope::all(), meter)?;
    Ok(outcome)
}

fn meet<S: Clone + Eq + Hash, M: Moves<State = S>, V: Trace<S, M::Rules>>(
    forward: &mut Wave<'_, V, M>,
    backward: &mut Wave<'_, V, impl Moves<State = S, Rules = M::Rules>>,
    [given, goals]: [Ends<'_, S>; 2],
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let mut starts = Starts::default();
    let mut layer = forward.begin(given, Some(&mut starts), &mut Aim::Nothing, meter)?;
    if let Layer::Whole(_) = layer {
        let far = Far { store: &*forward.store, is_last_layer: false };
        layer = backward.begin(goals, None, &mut Aim::HeldBy(far), meter)?;
    }
    let meeting = loop {
        let depth = match layer {
            Layer::Met(meeting) => break meeting,
            Layer::Empty => return Ok(Outcome::Unreachable),
            Layer::Whole(_) => forward.depth() + backward.depth(),
        };
        meter.complete(depth);
        if depth == meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        // A whole layer at a time: taking turns state by state can meet on a longer path first.
        // The side that has visited fewer goes: by frontier, an endless ray would never give way.
        let is_last_layer = depth + 1 == meter.limits.max_depth;
        layer = if forward.history.visited <= backward.history.visited {
            forward.audit_layer(Scope::all(), meter)?;
            forward
                .advance(&mut Aim::HeldBy(Far { store: backward.store, is_last_layer }), meter)?
        } else {
            backward.audit_layer(Scope::all(), meter)?;
            backward
                .advance(&mut Aim::HeldBy(Far { store: forward.store, is_last_layer }), meter)?
        };
    };
    let distance = forward.history.layers + backward.history.layers - 1;
    meter.counts.depth = distance;

    let mut states = List::with_capacity(distance + 1, meter)?;
    let start = forward.store.trace(&meeting, forward.executor, &mut states, meter)?;
    starts.concretise(&mut states, start, forward.rules(), meter)?;
    // The backward half begins with the meeting state again, in canonical form. It came from
    // `predecessors`, so each of its steps has to be found among the real neighbours.
    let middle = states.len() - 1;
    let real_meeting = states.remove(middle);
    backward.store.trace(&meeting, backward.executor, &mut states, meter)?;
    states[middle] = real_meeting;
    concretise(&mut states[middle..], meter, |from, form| {
        forward.executor.moves.step(from, form, meter)
    })?;
    Ok(Outcome::Found(Path::new(states.into_vec())))
}
