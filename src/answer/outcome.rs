//! The answer to a query for a path.

use super::path::Path;

/// What a search for a path proved. These three variants are all that there will be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub enum Outcome<S> {
    /// A shortest path from a start to a goal, or from [`cheapest`](crate::Search::cheapest) a cheapest one.
    /// Under [`allow_overestimates`](crate::Search::allow_overestimates) it need be neither.
    Found(Path<S>),
    /// No path exists: the search ran out of states. No starts, or no goals, give this too.
    Unreachable,
    /// No path exists within [`max_depth`](crate::Search::max_depth) or `max_cost`. A longer one may or may not.
    ///
    /// The layer at `max_depth` is never expanded, so where this and `Unreachable` are both true,
    /// two engines may give different ones.
    BeyondDepth,
}

impl<S> Outcome<S> {
    /// The number of the path's moves, if a path was found. A cheapest path need not have the fewest.
    #[must_use]
    pub fn distance(&self) -> Option<usize> {
        self.path().map(Path::distance)
    }

    /// The path, if one was found.
    #[must_use]
    pub fn path(&self) -> Option<&Path<S>> {
        match self {
            Self::Found(path) => Some(path),
            Self::Unreachable | Self::BeyondDepth => None,
        }
    }

    /// Takes the path, if one was found.
    #[must_use]
    pub fn into_path(self) -> Option<Path<S>> {
        match self {
            Self::Found(path) => Some(path),
            Self::Unreachable | Self::BeyondDepth => None,
        }
    }
}
