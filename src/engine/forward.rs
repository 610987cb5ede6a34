//! Plain and depth-bounded search: one wave, until it meets a goal.

use std::hash::Hash;

use super::audit::{Extent, Keeps};
use super::frame::{Frame, Query};
use super::goal::Goal;
use super::wave::{Layer, Wave};
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Moves, Retrace};
use crate::store::{StopAt, Trace};
use crate::threads::Executor;

pub(crate) fn forward<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>>(
    query: Query<'_, S>,
    goal: &mut dyn Goal<S>,
    store: &mut impl Trace<S, M::Rules>,
    executor: &Executor<M>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let frame: &mut Frame<'_, _, _> =
        &mut Frame::new(&executor.moves, goal as _, query.sizer).for_store(store);
    let wave = &mut Wave::new(store, executor);
    let start_at_goal = frame.take_starts(query.starts, meter, |form, goal, meter| {
        wave.add_start(form, &mut StopAt::rule(goal), meter)
    })?;
    let outcome = search_layers(wave, frame, start_at_goal, None, meter)?;
    wave.audit_answer(frame, Extent::of(&outcome), meter)?;
    Ok(outcome)
}

/// What a search needs to know of moves that drop some states.
pub(super) struct Pruning<'a, S> {
    pub(super) keeps: &'a Keeps<'a, S>,
    /// Is told the depth of each layer before it is filled, and `None` before the path is traced.
    pub(super) enter_layer: &'a dyn Fn(Option<usize>),
}

/// Advances a `wave` that has been given its starts, until it meets a goal. That may be one of the starts.
#[inline]
pub(super) fn search_layers<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>>(
    wave: &mut Wave<'_, impl Trace<S, M::Rules>, M>,
    frame: &mut Frame<'_, S, M::Rules>,
    start_at_goal: Option<S>,
    pruning: Option<&Pruning<'_, S>>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let max_depth = meter.limits.max_depth;
    let mut layer = match start_at_goal {
        Some(start) => Layer::Met(start),
        None => wave.advance(&mut StopAt::rule(frame.goal), meter)?,
    };
    let goal = loop {
        match layer {
            Layer::Met(goal) => break goal,
            Layer::Empty => return Ok(Outcome::Unreachable),
            Layer::Whole { .. } => meter.complete(wave.depth()),
        }
        if wave.depth() == max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        wave.audit_layer(frame, pruning.map(|it| it.keeps), meter)?;
        let next_depth = wave.depth() + 1;
        pruning.inspect(|it| (it.enter_layer)(Some(next_depth)));
        layer = wave.advance_to_goal(frame, pruning.map_or(max_depth, |_| next_depth), meter)?;
    };
    meter.counts.depth = wave.progress.layers;
    meter.count_visited(1)?;

    pruning.inspect(|it| (it.enter_layer)(None));
    let (chain, rules) = (wave.chain_from(&goal, frame, meter)?, frame.rules());
    frame
        .path_to_goal(chain, |from, form| rules.retrace(from, form, meter), meter)
        .map(Outcome::Found)
}
