//! Bidirectional search: a wave from each end, until they touch.

use super::replay::{replay, room_for_path};
use super::wave::{Step, Wave};
use super::{Crew, Run};
use crate::error::Cause;
use crate::outcome::Outcome;
use crate::path::Path;
use crate::space::{Backwards, Forwards, Moves, MovesBack, Way};
use crate::store::Indexed;

pub(crate) fn bidirectional<S: Clone + Eq, Sp: MovesBack<S>, V: Indexed<S, Sp::Forms>>(
    [forward, backward]: &mut [V; 2],
    mut run: Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    starts: impl IntoIterator<Item = S>,
    goals: impl IntoIterator<Item = S>,
) -> Result<Outcome<S>, Cause> {
    let forms = run.space.forms();
    let (mut forward, mut backward) = (Wave::new(forward), Wave::new(backward));
    let mut step = forward.begin(starts, forms, run.meter, |_| None)?;
    if let Step::Advanced = step {
        let first_start = |goals: &[S]| run.crew.first_in(forward.store, goals, forms);
        step = backward.begin(goals, forms, run.meter, first_start)?;
    }
    let meeting = loop {
        match step {
            Step::Met(meeting) => break meeting,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => run.meter.complete_layer(),
        }
        if run.meter.statistics.depth == run.meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        // A whole layer at a time: taking turns state by state can meet on a longer path first.
        // The side that has visited fewer goes: by frontier, an endless ray would never give way.
        step = if forward.visited <= backward.visited {
            advance::<Forwards, _, _, _>(&mut forward, backward.store, &mut run)?
        } else {
            advance::<Backwards, _, _, _>(&mut backward, forward.store, &mut run)?
        };
    };

    let Run { space, meter, .. } = run;
    let mut states = room_for_path(meter)?;
    let start = forward.store.follow_parents(&meeting, forms, &mut states, meter)?;
    forward.starts.realise(&mut states, start, forms, meter)?;
    // The backward half begins with the meeting state again, in canonical form. It came from
    // `predecessors`, so each of its steps has to be found among the real neighbours.
    let middle = states.len() - 1;
    let real_meeting = states.remove(middle);
    backward.store.follow_parents(&meeting, forms, &mut states, meter)?;
    states[middle] = real_meeting;
    replay(&mut states[middle..], meter, |from, form| space.step(from, form))?;
    Ok(Outcome::Found(Path::new(states)))
}

/// Advances `near` by a layer, or until it meets a state of `far`.
fn advance<W: Way<S, Sp>, S: Clone + Eq, Sp: Moves<S>, V: Indexed<S, Sp::Forms>>(
    near: &mut Wave<'_, S, V>,
    far: &V,
    Run { space, crew, meter }: &mut Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
) -> Result<Step<S>, Cause> {
    let (forms, visited) = (space.forms(), meter.statistics.visited);
    let is_last = meter.statistics.depth + 1 == meter.limits.max_depth;
    near.advance(
        meter,
        // The last layer is the largest, and is never expanded. Once it is known not to be empty,
        // only a state that meets the other side is worth keeping.
        |store, meter| match is_last && meter.statistics.visited > visited {
            true => crew.expand_into::<W>(far, store, space, meter),
            false => crew.expand::<W>(store, space, meter),
        },
        |found| crew.first_in(far, found, forms),
    )
}
