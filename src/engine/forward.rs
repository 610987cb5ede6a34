//! Plain and depth-bounded search: one wave, until it meets a goal.

use super::replay::room_for_path;
use super::wave::{Step, Wave};
use crate::error::Cause;
use crate::meter::Meter;
use crate::outcome::Outcome;
use crate::path::Path;
use crate::space::Moves;
use crate::store::Visited;

pub(crate) fn forward<S: Clone + Eq, M: Moves<S>>(
    store: &mut impl Visited<S, M::Forms>,
    moves: &mut M,
    meter: &mut Meter<'_>,
    starts: impl IntoIterator<Item = S>,
    mut is_goal: impl FnMut(&S) -> bool,
) -> Result<Outcome<S>, Cause> {
    let mut wave = Wave::new(store);
    let mut step = wave.begin(starts, moves.forms(), meter, &mut is_goal)?;
    let goal = loop {
        match step {
            Step::Met(goal) => break goal,
            Step::Exhausted => return Ok(Outcome::Unreachable),
            Step::Advanced => meter.complete_layer(),
        }
        if meter.statistics.depth == meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        step = wave.advance(moves, meter, &mut is_goal)?;
    };
    meter.count_visited(1)?;

    let mut states = room_for_path(meter)?;
    wave.starts.path_to(&goal, wave.store, moves.forms(), &mut states, meter)?;
    let path = Path::new(states);
    if *path.end() != goal && !is_goal(path.end()) {
        return Err(Cause::GoalNotSymmetric);
    }
    Ok(Outcome::Found(path))
}
