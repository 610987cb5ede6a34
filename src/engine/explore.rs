//! Whole-space exploration: one wave, until it runs out of states or depth.

use std::hash::Hash;

use super::audit::{Aim, Claim};
use super::concretise::Starts;
use super::wave::{Step, Wave};
use super::{Dispatch, Ends, Query, Undoing};
use crate::answer::Layers;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Direction, Moves};
use crate::store::{Layer, Layered, Lookup, Visitor};

/// Counts the layers.
pub(crate) fn count<S: Clone + Eq + Hash, Sp: Moves<S>, V: Layered<S, Sp::Canonicaliser>>(
    store: &mut V,
    mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    starts: Ends<'_, S>,
    layers: &mut Layers,
) -> Result<(), Stop> {
    let threads = query.threads;
    each_layer(store, &mut query, (starts, None), layers, |store, space, rules, visitor| {
        threads.expand(store, space, rules, visitor)
    })
}

/// Fills `store` in the direction `D`.
pub(crate) fn explore<
    D: Direction<S, Sp>,
    S: Clone + Eq + Hash,
    Sp: Moves<S>,
    V: Lookup<S, Sp::Canonicaliser>,
>(
    store: &mut V,
    query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    layers: &mut Layers,
) -> Result<Starts<S>, Stop> {
    let (threads, mut starts) = (query.threads, Starts::NONE);
    each_layer(
        store,
        query,
        (given, Some(&mut starts)),
        layers,
        |store, space, rules, visitor| {
            threads.expand_along::<D>(store, space, rules, None, visitor)
        },
    )?;
    Ok(starts)
}

/// Records the size of each layer that `expand` makes. After an error, `layers` has those that were
/// whole.
fn each_layer<S: Clone + Eq + Hash, Sp: Moves<S>, V: Layered<S, Sp::Canonicaliser>>(
    store: &mut V,
    query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    starts: (Ends<'_, S>, Option<&mut Starts<S>>),
    layers: &mut Layers,
    mut expand: impl FnMut(&mut V, &mut Sp, &Sp::Canonicaliser, &mut Visitor<S>) -> Result<Layer, Stop>,
) -> Result<(), Stop> {
    let (mut wave, mut counted) =
        (Wave::new(matches!(query.undoing, Undoing::ByPredecessors(_))), 0);
    let mut step = wave.begin(store, query, starts, None)?;
    while let Step::Advanced = step {
        record(&wave, &mut counted, layers, query.meter)?;
        if wave.depth() == query.meter.limits.max_depth {
            return query.audit_answer(&wave, store, Aim::all(), Claim::Within(usize::MAX));
        }
        query.audit_layer(&mut wave, store, Aim::all())?;
        step =
            wave.advance(None, query.meter, |it| expand(store, query.space, &query.rules, it))?;
    }
    query.audit_answer(&wave, store, Aim::all(), Claim::Proof)?;
    layers.is_complete = true;
    Ok(())
}

/// Adds the newest layer of `wave` to `layers`, which hold `counted` states.
pub(super) fn record<S>(
    wave: &Wave<S>,
    counted: &mut u64,
    layers: &mut Layers,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    // In this order, an error's `complete_depth` is always that of its last layer.
    meter.push(&mut layers.sizes, wave.tally.visited - *counted)?;
    meter.complete(wave.depth());
    *counted = wave.tally.visited;
    Ok(())
}
