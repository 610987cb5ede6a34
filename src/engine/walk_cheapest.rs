//! A best-first search on demand, which stops at every node.

use std::hash::Hash;
use std::{iter, mem};

use super::audit::{Audit, SAMPLED_ONE_IN, Work};
use super::best_first::{BestFirst, Closed, NodesFor, Trust};
use super::frame::{Frame, Query};
use super::goal::NoGoal;
use crate::answer::Starts;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{CostOf, KeyOf, Moves, Sizer, Symmetry, Width};
use crate::store::{Directory, Position};

/// How far a walk has come. It holds the parts of a [`Frame`] that borrow nothing, and puts the frame and the
/// search together again for each step.
pub(crate) struct CheapestWalker<S, W> {
    audit: Audit<S>,
    pub(crate) starts: Starts<S>,
    sizer: Sizer<S>,
    next: Next<W>,
}

enum Next<W> {
    /// Expands the node that was given last, if any, and gives another.
    Step(Option<Closed<W>>),
    Error(Stop),
    End,
}

impl<S: Clone + Eq + Hash, W: Width> CheapestWalker<S, W> {
    pub(crate) fn begin<M: Moves<State = S>>(
        query: Query<'_, S>,
        lower_bound: impl FnMut(&S) -> CostOf<M>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        moves: &M,
        meter: &mut Meter<'_>,
    ) -> Self {
        let no_goal = &mut NoGoal;
        let mut frame = Frame::new(moves, no_goal, query.sizer);
        let begun = BestFirst::<_, _>::new(moves, lower_bound, Trust::Hint, query.sizer, meter)
            .and_then(|mut search| search.begin(&mut frame, query.starts, nodes, meter));
        Self {
            audit: frame.audit,
            starts: frame.starts.unwrap_or_default(),
            sizer: query.sizer,
            next: begun.map_or_else(Next::Error, |()| Next::Step(None)),
        }
    }
}

/// Gives the `walker`'s next node. After an error there are no more.
#[inline]
pub(crate) fn step_cheapest<S: Clone + Eq + Hash, M: Moves<State = S>>(
    walker: &mut CheapestWalker<S, KeyOf<M>>,
    lower_bound: impl FnMut(&S) -> CostOf<M>,
    nodes: &mut NodesFor<M, impl Directory<S>>,
    moves: &M,
    meter: &mut Meter<'_>,
) -> Result<Option<Position>, Stop> {
    // If the user's code panics, the walk is left ended.
    let last = match mem::replace(&mut walker.next, Next::End) {
        Next::Step(last) => last,
        Next::Error(stop) => return Err(stop),
        Next::End => return Ok(None),
    };
    let mut search = BestFirst::<_, _>::new(moves, lower_bound, Trust::Hint, walker.sizer, meter)?;
    let next = search.step(last, nodes, meter)?;

    // The walk may be left at any step, so its first nodes are sampled more closely.
    let expanded = meter.counts.expanded;
    let is_sampled = expanded.is_power_of_two() || expanded.is_multiple_of(SAMPLED_ONE_IN);
    if walker.audit.is_needed() && (is_sampled || next.is_none()) {
        let (no_goal, rules) = (&mut NoGoal, moves.rules());
        let frame = &mut Frame::new(moves, no_goal, walker.sizer);
        mem::swap(&mut frame.audit, &mut walker.audit);
        match (last, next) {
            (_, None) => search.audit(None, frame, nodes, meter)?,
            (Some(last), Some(_)) => {
                let keeps =
                    &|state: &S, _| nodes.position_of(&rules.canonical(state.clone())).is_some();
                let work = Work { visited: meter.counts.visited, expanded };
                frame.audit_forms(iter::once(nodes.form(last.position)), work, keeps, meter)?;
            }
            (None, Some(_)) => {}
        }
        mem::swap(&mut frame.audit, &mut walker.audit);
    }
    if let Some(position) = next {
        walker.next = Next::Step(Some(Closed { position, cost: nodes.cost(position) }));
    }
    Ok(next)
}
