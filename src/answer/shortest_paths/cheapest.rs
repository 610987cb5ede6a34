//! The answer of `all_cheapest_paths`.

use std::fmt;
use std::hash::Hash;

use super::graph::PathGraph;
use super::routes::Routes;
use crate::answer::outcome::Outcome;
use crate::answer::path::Path;
use crate::answer::payments::replay_cheapest;
use crate::error::{Error, Stop};
use crate::limits::Meter;
use crate::space::{Cost, CostRulesOf};

/// Every cheapest path from any start to any goal, from
/// [`Search::all_cheapest_paths`](crate::Search::all_cheapest_paths).
///
/// It takes memory for the states and moves on those paths, however many paths they make. Paths are told apart as
/// in [`ShortestPaths`](crate::ShortestPaths), and a move that stays in place is no step. In floats, two paths tie
/// only if their sums are exactly equal at every state where they meet.
///
/// `R` is `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a closure.
///
/// ```
/// let steps = |&(x, y): &(u8, u8)| [((x + 1, y), 2), ((x, y + 1), 3), ((x + 1, y + 1), 5)];
/// let all = statewave::Search::from_weighted_fn(steps).all_cheapest_paths([(0, 0)], |&at| at == (3, 3), |_| 0)?;
/// assert_eq!((all.cost(), all.count()), (Some(15), Some(63)));
/// assert_eq!(all.states().count(), 16);
/// assert_eq!(all.paths().next().unwrap()?.end(), &(3, 3));
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct CheapestPaths<S, C = u64, R = &'static ()> {
    graph: PathGraph<S>,
    rules: R,
    cost: Option<C>,
    count: Option<u128>,
}

impl<S, C: Copy, R> CheapestPaths<S, C, R> {
    /// The cost of each path, if there is a path.
    #[must_use]
    pub fn cost(&self) -> Option<C> {
        self.cost
    }

    /// The number of paths. It is `None` if that overflows a `u128`, and if a path can go round a cycle of free
    /// moves, which makes no end of them.
    #[must_use]
    pub fn count(&self) -> Option<u128> {
        self.count
    }

    /// The states that lie on any of the paths, or on such a cycle, in canonical form. Each comes once, from the
    /// starts to the goals.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.graph.forms().iter().rev()
    }
}

impl<S: Clone + Hash, C: Cost, R: CostRulesOf<S, C>> CheapestPaths<S, C, R> {
    pub(crate) fn new(
        graph: PathGraph<S>,
        cost: Option<C>,
        rules: R,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        Ok(Self { count: graph.count_paths(meter)?, graph, rules, cost })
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

    /// Builds the paths one at a time, and leaves out those that come to a state twice. Each takes time in
    /// proportion to its length, or where free moves make a cycle, at most to that times the size of the graph.
    /// The first takes no longer than one pass over the graph.
    ///
    /// An item is an error if its path cannot be replayed with real moves, or has no memory.
    pub fn paths(&self) -> impl Iterator<Item = Result<Path<S>, Error>> {
        Routes::of(&self.graph).paths(|route, meter| self.follow(route, meter))
    }

    fn follow(&self, route: &Routes<'_, S>, meter: &Meter<'_>) -> Result<Path<S>, Stop> {
        replay_cheapest(&self.rules, meter, |step| route.replay(&self.rules, step, meter))
    }
}

impl<S, C: fmt::Debug, R> fmt::Debug for CheapestPaths<S, C, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CheapestPaths")
            .field("cost", &self.cost)
            .field("count", &self.count)
            .finish_non_exhaustive()
    }
}
