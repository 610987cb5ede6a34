//! Whole-space exploration: one wave, until it runs out of states or depth.

use super::replay::Starts;
use super::wave::{Step, Wave};
use crate::error::Cause;
use crate::layers::Layers;
use crate::meter::Meter;
use crate::space::Moves;
use crate::store::Visited;

/// What to do after a whole layer.
pub(crate) enum Then {
    Continue,
    /// Continue with only the last two layers, which is sound in an undirected space.
    Forget,
    Stop,
}

/// Shows each new state to `visit`, and asks `then` after each layer.
pub(crate) fn explore<S: Clone + Eq, M: Moves<S>>(
    store: &mut impl Visited<S, M::Forms>,
    moves: &mut M,
    meter: &mut Meter<'_>,
    starts: impl IntoIterator<Item = S>,
    mut visit: impl FnMut(&S),
    then: impl Fn() -> Then,
) -> Result<(Layers, Starts<S>), Cause> {
    let mut never_stop = |form: &S| {
        visit(form);
        false
    };
    let mut wave = Wave::new(store);
    let (mut sizes, mut counted) = (Vec::new(), 0);
    let mut step = wave.begin(starts, moves.forms(), meter, &mut never_stop)?;
    while let Step::Advanced = step {
        meter.complete_layer();
        meter.push(&mut sizes, wave.visited - counted)?;
        counted = wave.visited;
        match then() {
            _ if meter.statistics.depth == meter.limits.max_depth => break,
            Then::Stop => break,
            Then::Forget => wave.store.forget_old_layers(moves.forms(), meter)?,
            Then::Continue => {}
        }
        step = wave.advance(moves, meter, &mut never_stop)?;
    }
    Ok((Layers::new(sizes, matches!(step, Step::Exhausted)), wave.starts))
}
