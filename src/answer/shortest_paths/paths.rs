//! The answer of `all_shortest_paths`.

use std::fmt;

use super::graph::PathGraph;
use super::routes::Routes;
use crate::answer::outcome::Outcome;
use crate::answer::path::Path;
use crate::error::{Error, Stop};
use crate::limits::Meter;
use crate::space::RulesOf;

/// Every shortest path from any start to any nearest goal, from
/// [`Search::all_shortest_paths`](crate::Search::all_shortest_paths).
///
/// It takes memory for the states and moves on those paths, however many paths they make. A path
/// is a sequence of states, so a move that is emitted twice makes one path.
///
/// Under symmetry, a path is a sequence of classes. Paths that pass through equivalent states all
/// the way count as one, and [`paths`](Self::paths) gives one real path for each. For the number of
/// real paths, search without [`canonical`](crate::State::canonical).
///
/// `R` is `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a space of closures.
///
/// ```
/// let mut search = statewave::Search::from_fn(|&(x, y): &(u8, u8)| [(x + 1, y), (x, y + 1)]);
/// let all = search.all_shortest_paths([(0, 0)], |&at| at == (12, 12))?;
/// assert_eq!(all.count(), Some(2_704_156));
/// assert_eq!(all.states().count(), 13 * 13);
/// assert_eq!(all.paths().next().unwrap()?.distance(), 24);
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct ShortestPaths<S, R = &'static ()> {
    pub(super) graph: PathGraph<S>,
    pub(super) rules: R,
    distance: Option<usize>,
    count: Option<u128>,
}

impl<S, R> ShortestPaths<S, R> {
    /// The number of moves in each path, if there is a path.
    #[must_use]
    pub fn distance(&self) -> Option<usize> {
        self.distance
    }

    /// The number of paths, or `None` if that overflows a `u128`.
    #[must_use]
    pub fn count(&self) -> Option<u128> {
        self.count
    }

    /// The states that lie on any of the paths, in canonical form, from the starts to the goals.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.graph.forms().iter().rev()
    }
}

impl<S: Clone, R: RulesOf<S>> ShortestPaths<S, R> {
    pub(crate) fn new(
        graph: PathGraph<S>,
        distance: Option<usize>,
        rules: R,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        Ok(Self { count: graph.count_paths(meter)?, graph, rules, distance })
    }

    pub(crate) fn first_path(&self, meter: &Meter<'_>) -> Result<Option<Path<S>>, Stop> {
        Routes::of(&self.graph).next_path(|route, meter| self.follow(route, meter), meter)
    }

    /// For the caller, whose memory is no longer the query's.
    pub(crate) fn disowned(mut self) -> Self {
        self.graph.disown();
        self
    }

    /// One of the paths, or the reason why there is none.
    ///
    /// # Errors
    ///
    /// As for [`paths`](Self::paths).
    pub fn outcome(&self) -> Result<Outcome<S>, Error> {
        Ok(self.graph.outcome(self.paths().next().transpose()?))
    }

    /// Builds the paths one at a time, each in time proportional to its length.
    ///
    /// An item is an error if its path cannot be replayed with real moves, or has no memory.
    pub fn paths(&self) -> impl Iterator<Item = Result<Path<S>, Error>> {
        Routes::of(&self.graph).paths(|route, meter| self.follow(route, meter))
    }

    fn follow(&self, route: &Routes<'_, S>, meter: &Meter<'_>) -> Result<Path<S>, Stop> {
        route.replay(&self.rules, |from, form| self.rules.retrace(from, form, meter), meter)
    }
}

impl<S, R> fmt::Debug for ShortestPaths<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShortestPaths")
            .field("distance", &self.distance())
            .field("count", &self.count())
            .finish_non_exhaustive()
    }
}
