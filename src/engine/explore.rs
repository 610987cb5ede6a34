//! Whole-space exploration: one wave, until it runs out of states or depth.

use std::hash::Hash;

use super::audit::Extent;
use super::examiner::{Scope, Undoing};
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::Starts;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Aim, Layered};
use crate::threads::Executor;

/// Fills `store`, and returns whether it ran out of states. `sizes` gets each layer that is whole,
/// also before an error.
pub(crate) fn explore<S: Clone + Eq + Hash, M: Moves<State = S>>(
    store: &mut impl Layered<S, M::Rules>,
    (executor, undoing): (&Executor<M>, Undoing<S, M::Rules>),
    (given, record): (Ends<'_, S>, Option<&mut Starts<S>>),
    sizes: &mut List<u64>,
    meter: &mut Meter<'_>,
) -> Result<bool, Stop> {
    let wave = &mut Wave { history: &mut History::new(), store, executor, undoing: &undoing };
    let mut layer = wave.begin(given, record, &mut Aim::Nothing, meter)?;
    while let Layer::Whole(size) = layer {
        // In this order, an error's `complete_depth` is always that of its last layer.
        sizes.add(size, meter)?;
        meter.complete(wave.depth());
        if wave.depth() == meter.limits.max_depth {
            return wave
                .audit_answer(Extent::Within(usize::MAX), Scope::all(), meter)
                .map(|()| false);
        }
        wave.audit_layer(Scope::all(), meter)?;
        layer = wave.advance(&mut Aim::Nothing, meter)?;
    }
    wave.audit_answer(Extent::Proof, Scope::all(), meter).map(|()| true)
}
