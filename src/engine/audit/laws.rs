//! What one side of a search relies on, with the types of its moves erased.

use std::ops::ControlFlow::{self, Break, Continue};

use crate::check::Finding;
use crate::check::laws::{EXTRA_PREDECESSOR, MISSING_PREDECESSOR, ONE_WAY};
use crate::error::Stop;
use crate::space::{Amount, CostOf, MoveCost, Moves, Sizer, Width};
use crate::store::RoundTrip;

/// Moves as the audit makes them again. Each comes with the key of its cost.
pub(crate) trait Replay<S> {
    fn replay(&self, from: &S, emit: &mut dyn FnMut(S, u64) -> ControlFlow<()>)
    -> Result<(), Stop>;

    /// Whether the costs with these keys differ by more than rounding.
    fn do_costs_differ(&self, one: u64, other: u64) -> bool;
}

impl<M: Moves> Replay<M::State> for M {
    fn replay(
        &self,
        from: &M::State,
        emit: &mut dyn FnMut(M::State, u64) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        // The query reports a cost that no path can have, if it meets that.
        let key_of =
            |cost: M::Cost| CostOf::<M>::ZERO.plus(cost.amount()).unwrap_or(Amount::GREATEST).key();
        self.each_with_cost(from, |next, cost| emit(next, key_of(cost).into()))
    }

    fn do_costs_differ(&self, one: u64, other: u64) -> bool {
        let [one, other] = [one, other].map(|key| CostOf::<M>::from_key(Width::narrow(key)));
        one.differs_from(other)
    }
}

/// Counts the moves of `state`, up to a bound. Two counts differ if a closure remembers what it has returned.
pub(crate) fn count_moves<S>(state: &S, moves: &dyn Replay<S>) -> Result<usize, Stop> {
    /// A closure's moves may have no end.
    const MOST_COUNTED: usize = 1 << 10;

    let mut count = 0;
    moves.replay(state, &mut |_, _| {
        count += 1;
        if count < MOST_COUNTED { Continue(()) } else { Break(()) }
    })?;
    Ok(count)
}

/// How a side of a search relies on its moves being undone.
pub(crate) enum Reversal<'a, S> {
    NotNeeded,
    /// `frontier_only` forgets the layers that no move should lead back to.
    Undirected,
    /// The side follows the neighbours, and another side follows these predecessors.
    Forwards(&'a dyn Replay<S>),
    /// The side follows the predecessors, which must be the inverse of these neighbours.
    Backwards(&'a dyn Replay<S>),
    /// The side follows the neighbours in some layers, and these predecessors in others.
    Alternately(&'a dyn Replay<S>),
}

impl<'a, S> Reversal<'a, S> {
    /// The moves against the side's direction, unless they are its own.
    pub(super) fn opposite(&self) -> Option<&'a dyn Replay<S>> {
        match *self {
            Self::NotNeeded | Self::Undirected => None,
            Self::Forwards(moves) | Self::Backwards(moves) | Self::Alternately(moves) => {
                Some(moves)
            }
        }
    }

    /// What is wrong if nothing undoes one of the side's own moves.
    pub(super) fn fault_along(&self) -> Option<&'static Finding> {
        match self {
            Self::NotNeeded => None,
            Self::Undirected => Some(&ONE_WAY),
            Self::Forwards(_) | Self::Alternately(_) => Some(&MISSING_PREDECESSOR),
            Self::Backwards(_) => Some(&EXTRA_PREDECESSOR),
        }
    }

    /// What is wrong if none of the side's own moves undoes an opposite one.
    pub(super) fn fault_against(&self) -> Option<&'static Finding> {
        match self {
            Self::NotNeeded | Self::Undirected | Self::Forwards(_) => None,
            Self::Backwards(_) => Some(&MISSING_PREDECESSOR),
            Self::Alternately(_) => Some(&EXTRA_PREDECESSOR),
        }
    }
}

/// Whether a query would keep a state at a depth.
pub(crate) type Keeps<'a, S> = dyn Fn(&S, usize) -> bool + 'a;

pub(crate) struct Laws<'a, S, R> {
    pub(crate) rules: &'a R,
    pub(crate) sizer: Sizer<S>,
    pub(crate) moves: &'a dyn Replay<S>,
    pub(crate) reversal: Reversal<'a, S>,
    /// `None` for a store that keeps whole states.
    pub(crate) round_trip: Option<RoundTrip<S, R>>,
}
