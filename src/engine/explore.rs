//! Whole-space exploration: one wave, until it runs out of states or depth.

use super::replay::Starts;
use super::wave::{Step, Wave};
use super::{Crew, Run};
use crate::error::Cause;
use crate::layers::Layers;
use crate::space::{Moves, Way};
use crate::store::Visited;

/// What to do after a whole layer.
pub(crate) enum Then {
    Continue,
    /// Continue with only the last two layers, which is sound in an undirected space.
    Forget,
    Stop,
}

/// Shows the new states to `visit` as they come, and asks `then` after each layer.
pub(crate) fn explore<W: Way<S, Sp>, S: Clone + Eq, Sp: Moves<S>, V: Visited<S, Sp::Forms>>(
    store: &mut V,
    Run { space, crew, meter }: &mut Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    starts: impl IntoIterator<Item = S>,
    mut visit: impl FnMut(&[S]),
    then: impl Fn() -> Then,
) -> Result<(Layers, Starts<S>), Cause> {
    let mut never_stop = |found: &[S]| {
        visit(found);
        None
    };
    let mut wave = Wave::new(store);
    let (mut sizes, mut counted) = (Vec::new(), 0);
    let mut step = wave.begin(starts, space.forms(), meter, &mut never_stop)?;
    while let Step::Advanced = step {
        meter.complete_layer();
        meter.push(&mut sizes, wave.visited - counted)?;
        counted = wave.visited;
        match then() {
            _ if meter.statistics.depth == meter.limits.max_depth => break,
            Then::Stop => break,
            Then::Forget => wave.store.forget_old_layers(space.forms(), meter),
            Then::Continue => {}
        }
        step = wave.advance(
            meter,
            |store, meter| crew.expand::<W>(store, space, meter),
            &mut never_stop,
        )?;
    }
    Ok((Layers::new(sizes, matches!(step, Step::Exhausted)), wave.starts))
}
