//! Bidirectional search: a wave from each end, until they touch.

use std::cell::Cell;

use super::replay::{replay, room_for_path};
use super::wave::{Step, Wave};
use crate::error::Cause;
use crate::meter::Meter;
use crate::outcome::Outcome;
use crate::path::Path;
use crate::space::{Backward, Direction, Moves, MovesBack, Only};
use crate::store::Visited;

pub(crate) fn bidirectional<S: Clone + Eq, M: MovesBack<S>>(
    [forward, backward]: &mut [impl Visited<S, M::Forms>; 2],
    moves: &mut M,
    meter: &mut Meter<'_>,
    starts: impl IntoIterator<Item = S>,
    goals: impl IntoIterator<Item = S>,
) -> Result<Outcome<S>, Cause> {
    let forms = moves.forms();
    let (mut forward, mut backward) = (Wave::new(forward), Wave::new(backward));
    let mut step = match forward.begin(starts, forms, meter, |_| false)? {
        Step::Advanced => {
            backward.begin(goals, forms, meter, |s| forward.store.contains(s, forms))?
        }
        no_starts => no_starts,
    };
    let meeting = loop {
        match step {
            Step::Met(meeting) => break meeting,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => meter.complete_layer(),
        }
        if meter.statistics.depth == meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        // A whole layer at a time: taking turns state by state can meet on a longer path first.
        // The side that has visited fewer goes: by frontier, an endless ray would never give way.
        step = if forward.visited <= backward.visited {
            advance_towards(backward.store, &mut forward, moves, meter)?
        } else {
            advance_towards(forward.store, &mut backward, &mut Backward(moves), meter)?
        };
    };

    let mut states = room_for_path(meter)?;
    forward.starts.path_to(&meeting, forward.store, forms, &mut states, meter)?;
    // The backward half begins with the meeting state again, in canonical form. It came from
    // `predecessors`, so each of its steps has to be found among the real neighbours.
    let middle = states.len() - 1;
    let real_meeting = states.remove(middle);
    backward.store.trace(&meeting, Direction::Backward, forms, &mut states, meter)?;
    states[middle] = real_meeting;
    replay(&mut states[middle..], meter, |from, form| moves.step(from, form))?;
    Ok(Outcome::Found(Path::new(states)))
}

/// Advances `near` by a layer, or until it meets a state of `far`.
fn advance_towards<S: Clone + Eq, M: Moves<S>, V: Visited<S, M::Forms>>(
    far: &V,
    near: &mut Wave<'_, S, V>,
    moves: &mut M,
    meter: &mut Meter<'_>,
) -> Result<Step<S>, Cause> {
    let forms = moves.forms();
    if meter.statistics.depth + 1 < meter.limits.max_depth {
        return near.advance(moves, meter, |form| far.contains(form, forms));
    }
    // The last layer is the largest, and is never expanded. Once it is known not to be empty, only
    // a state that meets the other side is worth keeping.
    let is_empty = Cell::new(true);
    let keep = |form: &S| is_empty.get() || far.contains(form, forms);
    near.advance(&mut Only { moves, keep }, meter, |form| {
        is_empty.set(false);
        far.contains(form, forms)
    })
}
