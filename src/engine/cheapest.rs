//! One cheapest path: a best-first search that stops at the first goal.

use std::hash::Hash;
use std::iter;
use std::ops::ControlFlow::Break;

use super::audit::{Extent, SAMPLED_ONE_IN, Work};
use super::best_first::{BestFirst, NodesFor};
use super::frame::{Frame, Query};
use super::goal::Goal;
use crate::answer::{Chain, Outcome, PaidMove, Path};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{Cost, CostOf, KeyOf, MoveCost, Moves, Symmetry, cheapest_move};
use crate::store::{Directory, Nodes, Position, Tree};

/// Returns the outcome, and the cost of its path.
pub(crate) fn cheapest<S: Clone + Eq + Hash, M: Moves<State = S>>(
    query: Query<'_, S>,
    goal: &mut impl Goal<S>,
    lower_bound: impl FnMut(&S) -> CostOf<M>,
    nodes: &mut Nodes<S, KeyOf<M>, impl Directory<S>>,
    moves: &M,
    meter: &mut Meter<'_>,
) -> Result<(Outcome<S>, Option<CostOf<M>>), Stop> {
    let frame = &mut Frame::new(moves, goal, query.sizer);
    let search = &mut BestFirst::new(moves, lower_bound, query.sizer, meter);
    frame
        .take_starts(query.starts, meter, |form, _, meter| search.add_start(form, nodes, meter))?;
    let end = search.run(|form| frame.goal.accepts(form), nodes, meter)?;

    let outcome = match end {
        Some(end) => {
            frame.confirm_bound(CostOf::<M>::from_key(nodes.layer()), nodes.cost_as(end))?;
            Outcome::Found(path_to(end, search, nodes, frame, meter)?)
        }
        None if !search.is_cut_short => Outcome::Unreachable,
        None if meter.limits.max_depth < usize::MAX => {
            confirm_moves_repeat(moves, nodes)?;
            Outcome::BeyondDepth
        }
        None => return Err(Stop::CostOverflow),
    };
    audit(search, nodes, end, matches!(outcome, Outcome::Unreachable), frame, meter)?;
    Ok((outcome, end.map(|end| nodes.cost_as(end))))
}

/// The real path to the goal at `end`.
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
) -> Result<Path<S>, Stop> {
    let moves = search.moves;
    let ancestors = || iter::successors(Some(end), |&position| nodes.parent_of(position));
    let mut positions = List::with_capacity(ancestors().count(), meter)?;
    positions.extend(ancestors());
    // A node of the path has become cheaper since it was expanded, and a right bound would have had it expanded
    // again before the goal.
    if positions.iter().any(|&position| nodes.is_open(position)) {
        return Err(Stop::BOUND_TOO_HIGH);
    }
    let chain = Chain::at_positions(nodes, &positions, moves.rules(), frame.sizer(), meter)?;
    let mut steps = positions.windows(2).rev().enumerate();
    let mut paid_moves = List::default();
    let step = |from: &S, form: &S| {
        let Some((step, &[child, parent])) = steps.next() else { return Err(Stop::STATE_LOST) };
        let is_in_doubt = search.is_cut_short || nodes.is_contested(child);
        if M::IS_CLOSURE && !is_in_doubt && step > 0 && child != end {
            return Ok(form.clone());
        }
        let real = cheapest_move(moves, from, form, meter).map_err(|stop| match stop {
            stop if M::IS_CLOSURE && stop == Stop::NO_SUCH_MOVE => Stop::MOVES_DIFFER,
            stop => stop,
        })?;
        if nodes.cost_as::<CostOf<M>>(parent).checked_add(real.cost) != Some(nodes.cost_as(child)) {
            return Err(if M::Cost::IS_UNIFORM {
                Stop::BOUND_TOO_HIGH
            } else {
                Stop::NO_SUCH_COST
            });
        } else if real.has_rival {
            paid_moves.add(PaidMove::new(step, real.index, from, moves, meter)?, meter)?;
        }
        Ok(real.to)
    };
    frame.path_to_goal(chain, step, meter).map(|path| path.paid_for(paid_moves.into_vec()))
}

/// Fails if a closure has no move for a state that had one. It has then left out the cheaper ways to states that
/// it had returned before, and those may have led to a goal within the limit.
fn confirm_moves_repeat<S: Clone + Eq + Hash, M: Moves<State = S>>(
    moves: &M,
    nodes: &NodesFor<M, impl Directory<S>>,
) -> Result<(), Stop> {
    let last = nodes.len().checked_sub(1).filter(|_| M::IS_CLOSURE).map(Position::at);
    let Some(parent) = last.and_then(|last| nodes.parent_of(last)) else {
        return Ok(());
    };
    let mut has_move = false;
    moves.each(nodes.form(parent), |_| {
        has_move = true;
        Break(())
    })?;
    if has_move { Ok(()) } else { Err(Stop::MOVES_DIFFER) }
}

/// Has the `frame` examine the states that the search has expanded. `end` is the goal, if one was found.
fn audit<S: Clone + Eq + Hash, M: Moves<State = S>>(
    search: &BestFirst<'_, M, impl FnMut(&S) -> CostOf<M>>,
    nodes: &NodesFor<M, impl Directory<S>>,
    end: Option<Position>,
    is_proof: bool,
    frame: &mut Frame<'_, S, M::Rules, impl Goal<S>>,
    meter: &Meter<'_>,
) -> Result<(), Stop> {
    if !frame.audit.is_needed() {
        return Ok(());
    }
    let rules = search.moves.rules();
    let was_expanded = |&position: &Position| {
        !nodes.is_open(position)
            && Some(position) != end
            && !search.is_at_limit(nodes.cost(position))
    };
    let keeps = &|state: &S, _| {
        nodes.position(&rules.canonical(state.clone()), rules).as_ref().is_some_and(was_expanded)
    };
    let work = Work { visited: meter.counts.visited, expanded: meter.counts.expanded };
    let sample = (0..nodes.len()).step_by(SAMPLED_ONE_IN as usize).map(Position::at);
    frame.audit_forms(sample.filter(was_expanded).map(|it| nodes.form(it)), work, keeps, meter)?;
    frame.audit_answer(Extent { is_proof, horizon: usize::MAX }, work, Some(keeps), meter)
}
