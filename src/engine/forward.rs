//! Plain and depth-bounded search: one wave, until it meets a goal.

use std::slice;

use super::replay::room_for_path;
use super::wave::{Step, Wave};
use super::{Crew, Run};
use crate::error::Cause;
use crate::outcome::Outcome;
use crate::path::Path;
use crate::space::{Forwards, Moves};
use crate::store::Visited;

/// `first_goal` gives the first of some states that is a goal.
pub(crate) fn forward<S: Clone + Eq, Sp: Moves<S>, V: Visited<S, Sp::Forms>>(
    store: &mut V,
    Run { space, crew, meter }: Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    starts: impl IntoIterator<Item = S>,
    mut first_goal: impl FnMut(&[S]) -> Option<usize>,
) -> Result<Outcome<S>, Cause> {
    let mut wave = Wave::new(store);
    let mut step = wave.begin(starts, space.forms(), meter, &mut first_goal)?;
    if let Step::Advanced = step {
        wave.starts.confirm_no_goal(&mut first_goal)?;
    }
    let goal = loop {
        match step {
            Step::Met(goal) => break goal,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => meter.complete_layer(),
        }
        if meter.statistics.depth == meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        step = wave.advance(
            meter,
            |store, meter| crew.expand::<Forwards>(store, space, meter),
            &mut first_goal,
        )?;
    };
    meter.count_visited(1)?;

    let mut states = room_for_path(meter)?;
    let start = crew.trace(wave.store, &goal, space.forms(), &mut states, meter)?;
    wave.starts.realise(&mut states, start, space.forms(), meter)?;
    let path = Path::new(states);
    if *path.end() != goal && first_goal(slice::from_ref(path.end())).is_none() {
        return Err(Cause::GoalNotSymmetric);
    }
    Ok(Outcome::Found(path))
}
