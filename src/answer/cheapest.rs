//! The answer to a query for a cheapest path.

use super::outcome::Outcome;
use super::path::Path;

/// What [`Search::cheapest`](crate::Search::cheapest) proved: an [`Outcome`], and its path's cost.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Cheapest<S, C = u64> {
    pub(crate) outcome: Outcome<S>,
    pub(crate) cost: Option<C>,
}

impl<S, C: Copy> Cheapest<S, C> {
    /// The least cost from a start to a goal, if a path was found.
    #[must_use]
    pub fn cost(&self) -> Option<C> {
        self.cost
    }

    /// A path of that cost, if there is one. It may have more moves than a shortest one.
    #[must_use]
    pub fn path(&self) -> Option<&Path<S>> {
        self.outcome.path()
    }

    /// That path, or why there is none.
    pub fn outcome(&self) -> &Outcome<S> {
        &self.outcome
    }

    /// Takes the outcome.
    pub fn into_outcome(self) -> Outcome<S> {
        self.outcome
    }
}
