//! `astar`, and the queries with costs.

use super::builder::Search;
use super::cheapest_walk::CheapestWalk;
use super::markers::{AllLayers, Alone, OneThread};
use crate::answer::{Cheapest, CheapestPaths, CostTable, Outcome};
use crate::counts::Statistics;
use crate::engine::{self, Explored, GoalTest};
use crate::error::Error;
use crate::space::{Cost, CostRulesOf, Space, WeightedSpace};
use crate::store::{KeepsStates, Store};

/// # Best first
///
/// These run on one thread, with the hashed or the indexed store.
impl<S, Sp, St: Store, T, P: FnMut(&Statistics)> Search<S, Sp, St, T, AllLayers, P> {
    /// A shortest path by A*: it expands first the state whose depth and `lower_bound` add up to the
    /// least. Among those it prefers the deepest and then the newest.
    ///
    /// `lower_bound` gives a number of moves that the nearest goal is at least away, or `usize::MAX` if
    /// no goal can be reached. It must never be too high, and must agree on equivalent states:
    /// [`Check::lower_bound`](crate::Check::lower_bound) tests both. It need not be consistent.
    ///
    /// ```
    /// let steps = |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    /// let left = |&(x, y): &(i32, i32)| (x.abs_diff(900) + y.abs_diff(900)) as usize;
    /// let mut search = statewave::Search::from_fn(steps);
    /// assert_eq!(search.astar([(0, 0)], |&at| at == (900, 900), left)?.distance(), Some(1800));
    /// assert_eq!(search.statistics().expanded, 1800);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// It fails as `bfs` does, and with [`Inconsistent`](crate::ErrorKind::Inconsistent) if the bound is
    /// too high on the path, unless that is [allowed](Self::allow_overestimates). A state may be reached again by a shorter way, so that is also the error for a closure
    /// that leaves out the states that it has returned before. If the bounds rule out a goal within `max_depth`, that is
    /// [`BeyondDepth`](Outcome::BeyondDepth).
    pub fn astar(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        mut lower_bound: impl FnMut(&S) -> usize,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: KeepsStates<S>,
        T: Alone,
    {
        let starts = &mut starts.into_iter();
        let (query, goal) = (self.query(starts), &mut GoalTest(is_goal));
        let lower_bound = |state: &S| narrow_bound(lower_bound(state));
        let found = self.run_on_nodes(|nodes, space, meter| {
            engine::cheapest(query, goal, lower_bound, nodes, &Sp::forwards(space), meter)
        });
        found.map(Cheapest::into_outcome)
    }

    /// As [`astar`](Self::astar), for the path whose moves cost the least in all.
    ///
    /// A cost is any integer or float: see [`Cost`]. `lower_bound` gives a cost of the same type, and `|_| 0` or
    /// `|_| 0.0` gives Dijkstra's algorithm. [`Check::cost_bound`](crate::Check::cost_bound) tests a bound.
    ///
    /// ```
    /// use statewave::{Search, State, Weighted};
    ///
    /// /// For each town, the roads out of it and their lengths.
    /// struct Roads(Vec<Vec<(usize, u64)>>);
    ///
    /// impl Weighted<Roads> for usize {
    ///     fn moves_with_costs(&self, roads: &Roads, mut emit: impl FnMut(Self, u64)) {
    ///         roads.0[*self].iter().for_each(|&(town, length)| emit(town, length));
    ///     }
    /// }
    ///
    /// impl State<Roads> for usize {
    ///     fn neighbours(&self, roads: &Roads, mut emit: impl FnMut(Self)) {
    ///         self.moves_with_costs(roads, |town, _| emit(town));
    ///     }
    /// }
    ///
    /// let roads = Roads(vec![vec![(2, 90), (1, 30)], vec![(2, 40)], vec![]]);
    /// let best = Search::new(&roads).cheapest([0], |&town| town == 2, |_| 0)?;
    /// assert_eq!(best.cost(), Some(70));
    /// assert_eq!(best.path().unwrap().states(), [0, 1, 2]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// Here a depth is a cost: in `max_depth`, in the statistics and in an error. A path that costs more
    /// than the type holds is not followed, and if no goal is then found, that is
    /// [`CostOverflow`](crate::ErrorKind::CostOverflow).
    pub fn cheapest<C: Cost>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> C,
    ) -> Result<Cheapest<S, C>, Error>
    where
        Sp: WeightedSpace<S, C>,
        St: KeepsStates<S>,
        T: Alone,
    {
        let starts = &mut starts.into_iter();
        let (query, goal) = (self.query(starts), &mut GoalTest(is_goal));
        self.run_on_nodes(|nodes, space, meter| {
            engine::cheapest(query, goal, lower_bound, nodes, &Sp::with_costs(space), meter)
        })
    }

    /// As [`cheapest`](Self::cheapest), for every path of the least cost. [`CheapestPaths`] has an example.
    ///
    /// It expands every state whose cost and bound add up to no more than that. The goals are among those, since a
    /// free move may lead from one to another. The bound must never be too high.
    pub fn all_cheapest_paths<C: Cost, R: CostRulesOf<S, C>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> C,
    ) -> Result<CheapestPaths<S, C, R>, Error>
    where
        Sp: WeightedSpace<S, C, CostRules = R>,
        St: KeepsStates<S>,
        T: Alone,
    {
        let starts = &mut starts.into_iter();
        let (query, goal) = (self.query(starts), &mut GoalTest(is_goal));
        self.run_on_nodes(|nodes, space, meter| {
            engine::all_cheapest(query, goal, lower_bound, nodes, &Sp::with_costs(space), meter)
        })
    }

    /// Visits every state that `starts` can reach within [`max_cost`](Self::max_cost), and keeps them with their
    /// least costs.
    ///
    /// The table takes over this search's buffers. [`CostTable`] has an example.
    pub fn explore_cheapest<C: Cost, R: CostRulesOf<S, C>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
    ) -> Result<CostTable<S, C, R, St>, Error>
    where
        Sp: WeightedSpace<S, C, CostRules = R>,
        St: KeepsStates<S>,
        T: Alone,
    {
        let starts = &mut starts.into_iter();
        let (query, mut nodes) = (self.query(starts), self.begin_on_nodes());
        let Self { space, meter, .. } = self;
        let explored = engine::explore_cheapest(query, &mut nodes, &Sp::with_costs(space), meter);
        let Explored { starts, order } = explored.map_err(|stop| meter.error(stop))?;
        nodes.finish();
        meter.open_new_ledger();
        Ok(CostTable { nodes, order, starts, rules: Sp::cost_rules(space).clone() })
    }

    /// Turns this search into an iterator over the states in the order of [`cheapest`](Self::cheapest). Each step
    /// expands one state, so a game can take a few in each frame. [`CheapestWalk`] has an example.
    ///
    /// A walk has no goal, so it never refuses a bound. Under one that may be too high, a cost may not be the least.
    /// Only a state's own cost is held to [`max_cost`](Self::max_cost). The [`timeout`](Self::timeout) runs from
    /// this call, pauses included.
    pub fn walk_cheapest<C: Cost, B: FnMut(&S) -> C>(
        self,
        starts: impl IntoIterator<Item = S>,
        lower_bound: B,
    ) -> CheapestWalk<S, C, Sp, B, St, P>
    where
        Sp: WeightedSpace<S, C>,
        St: KeepsStates<S>,
        T: Alone,
    {
        let Self { space, store, sizer, meter, .. } = self;
        CheapestWalk::new(
            Search::assemble(space, store, OneThread, sizer, meter),
            &mut starts.into_iter(),
            lower_bound,
        )
    }
}

/// A bound on moves, as a cost that leaves room for the moves so far. A lower bound may always be lowered.
#[inline(always)]
fn narrow_bound(moves: usize) -> u32 {
    if moves == usize::MAX { u32::MAX } else { moves.min(u32::MAX as usize / 2) as u32 }
}
