//! The least cost of every state within reach: a best-first search that stops at nothing.

use std::hash::Hash;

use super::best_first::{BestFirst, NodesFor, Trust};
use super::frame::{Frame, Query};
use super::goal::NoGoal;
use crate::answer::Starts;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Amount, CostOf, Moves};
use crate::store::{Directory, Position};

/// What a table needs besides its nodes.
pub(crate) struct Explored<S> {
    pub(crate) starts: Starts<S>,
    /// The positions of the nodes, the cheapest first.
    pub(crate) order: Vec<u32>,
}

pub(crate) fn explore_cheapest<S: Clone + Eq + Hash, M: Moves<State = S>, D: Directory<S>>(
    query: Query<'_, S>,
    nodes: &mut NodesFor<M, D>,
    moves: &M,
    meter: &mut Meter<'_>,
) -> Result<Explored<S>, Stop> {
    let no_goal = &mut NoGoal;
    let frame = &mut Frame::new(moves, no_goal, query.sizer);
    let no_bound = |_: &S| CostOf::<M>::ZERO;
    let search: &mut BestFirst<'_, _, _> =
        &mut BestFirst::new(moves, no_bound, Trust::LowerBound, query.sizer, meter)?;
    search.begin(frame, query.starts, nodes, meter)?;

    // Without a bound, each node is closed once.
    let (mut order, mut claim, mut refusal) = (Vec::new(), meter.ledger.empty(), None);
    let is_out_of_room = |_: &NodesFor<M, D>, position: Position| {
        claim
            .push(&mut order, position.index() as u32)
            .map_err(|stop| refusal = Some(stop))
            .is_err()
    };
    search.run(is_out_of_room, nodes, meter)?;
    refusal.map_or(Ok(()), Err)?;
    search.confirm_moves_repeat(nodes)?;
    search.audit(None, frame, nodes, meter)?;
    Ok(Explored { starts: frame.starts.take().unwrap_or_default(), order })
}
