//! Finds the real move behind one step of a path of canonical forms.

use std::ops::ControlFlow::{Break, Continue};

use super::cost::MoveCost;
use super::moves::{CostOf, Moves};
use super::symmetry::Symmetry;
use crate::error::Stop;
use crate::limits::Meter;

/// Rules that can find a real move by themselves, as an answer must once its query's moves are gone.
pub trait Retrace<S> {
    /// The real neighbour of `from` behind `form`, which a forward search found one move on.
    fn retrace(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop>;
}

/// One of the moves of a state.
pub(crate) struct RealMove<M: Moves> {
    pub(crate) to: M::State,
    pub(crate) cost: CostOf<M>,
    /// The number of moves that the state emits before this one.
    pub(crate) index: usize,
    /// Whether a move of another cost leads to the same form.
    pub(crate) has_rival: bool,
}

/// The first of the cheapest moves from `from` to a state whose canonical form is `form`.
#[inline]
pub(crate) fn cheapest_move<M: Moves>(
    moves: &M,
    from: &M::State,
    form: &M::State,
    meter: &Meter<'_>,
) -> Result<RealMove<M>, Stop> {
    let mut best: Option<RealMove<M>> = None;
    let mut drawn = 0_usize;
    let mut polled = Ok(());
    let moved = moves.each_with_cost(from, |to, cost| {
        if polled.is_err() || M::Cost::IS_UNIFORM && best.is_some() {
            return Break(());
        }
        if moves.rules().canonical(to.clone()) == *form {
            let found = RealMove { to, cost: cost.amount(), index: drawn, has_rival: false };
            match &mut best {
                None => best = Some(found),
                Some(best) if found.cost < best.cost => {
                    *best = RealMove { has_rival: true, ..found }
                }
                Some(best) => best.has_rival |= best.cost < found.cost,
            }
            if M::Cost::IS_UNIFORM {
                return Break(());
            }
        }
        drawn += 1;
        if drawn.is_multiple_of(256) {
            polled = meter.poll();
        }
        Continue(())
    });
    polled?;
    best.ok_or_else(|| moved.err().unwrap_or(Stop::NO_SUCH_MOVE))
}

/// The first state one plain move from `from` whose canonical form is `form`.
#[inline]
pub(crate) fn first_move<M: Moves>(
    moves: &M,
    from: &M::State,
    form: &M::State,
    meter: &Meter<'_>,
) -> Result<M::State, Stop> {
    cheapest_move(moves, from, form, meter).map(|real| real.to)
}
