//! One cheapest path: a best-first search that stops at the first goal.

use std::hash::Hash;
use std::iter;

use super::best_first::{BestFirst, NodesFor, Trust};
use super::frame::{Frame, Overestimates, Query};
use super::goal::Goal;
use crate::answer::{Chain, Cheapest, Outcome, Path, Payments};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{Amount, CostOf, Moves};
use crate::store::{Directory, Position};

pub(crate) fn cheapest<S: Clone + Eq + Hash, M: Moves<State = S>>(
    query: Query<'_, S>,
    goal: &mut impl Goal<S>,
    lower_bound: impl FnMut(&S) -> CostOf<M>,
    nodes: &mut NodesFor<M, impl Directory<S>>,
    moves: &M,
    meter: &mut Meter<'_>,
) -> Result<Cheapest<S, CostOf<M>>, Stop> {
    let frame = &mut Frame::new(moves, goal, query.sizer);
    let trust = if meter.limits.allows_overestimates { Trust::Hint } else { Trust::LowerBound };
    let search: &mut BestFirst<'_, _, _> =
        &mut BestFirst::new(moves, lower_bound, trust, query.sizer, meter)?;
    search.begin(frame, query.starts, nodes, meter)?;
    let end = search.run(|nodes, at| frame.goal.accepts(nodes.form(at)), nodes, meter)?;

    let answer = match end {
        Some(end) => {
            let (path, cost) = path_to(end, search, nodes, frame, meter)?;
            let layer = Amount::from_key(nodes.layer());
            Overestimates::as_chosen(meter).judge(layer, cost, path.distance())?;
            Cheapest { outcome: Outcome::Found(path), cost: Some(cost) }
        }
        None if search.is_cut_short => {
            search.confirm_moves_repeat(nodes)?;
            Cheapest { outcome: Outcome::BeyondDepth, cost: None }
        }
        None => Cheapest { outcome: Outcome::Unreachable, cost: None },
    };
    search.audit(end, frame, nodes, meter).map(|()| answer)
}

/// The real path to the goal at `end`, and its cost. That is less than the goal's node has if a bound that is too
/// high has kept a cheaper way from being passed on.
///
/// A step is looked for among the moves again, which finds the one that was paid for. A closure has no symmetry,
/// so it is asked only where that is in doubt, and at the path's two ends, which shows up one that leaves out
/// what it has returned before.
fn path_to<S: Clone + Eq + Hash, M: Moves<State = S>>(
    end: Position,
    search: &BestFirst<'_, M, impl FnMut(&S) -> CostOf<M>>,
    nodes: &NodesFor<M, impl Directory<S>>,
    frame: &mut Frame<'_, S, M::Rules, impl Goal<S>>,
    meter: &Meter<'_>,
) -> Result<(Path<S>, CostOf<M>), Stop> {
    let ancestors = || iter::successors(Some(end), |&position| nodes.parent_of(position));
    let mut positions = List::with_capacity(ancestors().count(), meter)?;
    positions.extend(ancestors());
    let chain = Chain::at_positions(nodes, &positions, search.moves.rules(), frame.sizer(), meter)?;
    let (mut steps, mut payments) = (positions.windows(2).rev(), Payments::default());
    let mut sum = CostOf::<M>::ZERO;
    // A move that was left out may have been a rival too.
    let mut is_in_doubt = search.is_cut_short || nodes.has_overflowed();
    let step = |from: &S, form: &S| {
        let Some(&[child, parent]) = steps.next() else { return Err(Stop::STATE_LOST) };
        let is_contested = nodes.is_contested(parent) || nodes.is_contested(child);
        if M::IS_CLOSURE && !is_in_doubt && !is_contested && !nodes.is_start(parent) && child != end
        {
            payments.skip();
            sum = nodes.cost_as(child);
            return Ok(form.clone());
        }
        let (next, cost) = payments.pay(search.moves, from, form, meter)?;
        sum = sum.plus(cost).ok_or(Stop::NO_SUCH_COST)?;
        is_in_doubt |= sum != nodes.cost_as(child);
        Ok(next)
    };
    let path = frame.path_to_goal(chain, step, meter)?;

    let (stored, moves) = (nodes.cost_as::<CostOf<M>>(end), path.distance());
    let may_have_fallen = || positions.iter().any(|&position| nodes.is_contested(position));
    if sum.exceeds(stored, moves) || stored.exceeds(sum, moves) && !may_have_fallen() {
        return Err(Stop::NO_SUCH_COST);
    }
    Ok((payments.attach_to(path), sum))
}
