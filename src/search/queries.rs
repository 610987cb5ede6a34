//! The questions that a `Search` answers.

use std::hash::Hash;
use std::mem;

use super::{AllLayers, Keep, Search, Walk};
use crate::engine::{self, Then};
use crate::error::{Cause, Error};
use crate::layers::Layers;
use crate::meter::Meter;
use crate::outcome::Outcome;
use crate::shortest_paths::ShortestPaths;
use crate::space::{Backward, Direction, Moves, ReversibleSpace, Space};
use crate::state::Reversible;
use crate::statistics::Statistics;
use crate::store::{Store, StoreFor};
use crate::table::Table;

/// # Queries
///
/// Each takes time and memory in proportion to the states that it visits and the moves that leave
/// them. Each fails if it reaches a limit other than `max_depth`, runs out of memory, or finds the
/// space inconsistent: see [`ErrorKind`](crate::ErrorKind).
impl<S: Clone + Eq + Hash, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, AllLayers, P> {
    /// Finds a shortest path from any of `starts` to a state that passes `is_goal`.
    ///
    /// Without symmetry, ties go to the earlier start and then to the earlier move. States are
    /// expanded in batches, so the space may be asked about a few states past the goal.
    ///
    /// ```
    /// let mut search = statewave::Search::from_fn(|&n: &u32| [n + 3]);
    /// let outcome = search.bfs([1, 2], |&n| n % 4 == 0 && n > 4)?;
    /// assert_eq!(outcome.path().unwrap().states(), [2, 5, 8]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn bfs(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        self.run(|[side, _], space, meter| engine::forward(side, space, meter, starts, is_goal))
    }

    /// Finds a shortest path from any of `starts` to any of `goals`, searching from both ends.
    ///
    /// Each side goes about half as deep as [`bfs`](Self::bfs) would. The search ends as soon as
    /// either side runs out of states, so it ends on an endless space if the goal is walled in.
    ///
    /// ```
    /// let step = |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    /// let mut search = statewave::Search::from_fns(step, step);
    /// assert_eq!(search.bidirectional([(0, 0)], [(9, 9), (-4, 3)])?.distance(), Some(7));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn bidirectional(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        goals: impl IntoIterator<Item = S>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: ReversibleSpace<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        self.run(|sides, space, meter| engine::bidirectional(sides, space, meter, starts, goals))
    }

    /// Finds every shortest path from any of `starts` to any nearest state that passes `is_goal`.
    ///
    /// It finishes the layer of the first goal and then expands the earlier layers again, so the
    /// space must give the same neighbours each time, also if it is a closure.
    /// [`ShortestPaths`] has an example.
    pub fn all_shortest_paths(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        mut is_goal: impl FnMut(&S) -> bool,
    ) -> Result<ShortestPaths<S, Sp::Forms>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        self.run(|[side, _], space, meter| {
            let graph = engine::all_paths(side, space, meter, starts, &mut is_goal)?;
            let all = ShortestPaths::new(graph, space.forms());
            match all.first_path(meter)? {
                Some(path) if !is_goal(path.end()) => Err(Cause::GoalNotSymmetric),
                _ => Ok(all),
            }
        })
    }

    /// Visits every state that `starts` can reach, and keeps them with their distances.
    ///
    /// The table takes over this search's buffers. [`Table`] has an example.
    pub fn explore(
        &mut self,
        starts: impl IntoIterator<Item = S>,
    ) -> Result<Table<S, Sp::Forms, St>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        let fresh = self.store.open();
        self.run(|[side, _], space, meter| {
            tabulate(mem::replace(side, fresh), space, Direction::Forward, meter, starts)
        })
    }

    /// Turns this search into an iterator over the states that `starts` can reach, nearest first.
    ///
    /// It works only as it is asked, so it suits endless spaces, game loops and animations. A limit
    /// ends it with one error. The [`timeout`](Self::timeout) runs from this call, pauses included.
    ///
    /// ```
    /// let mut walk = statewave::Search::from_fn(|&n: &u64| [n * 2, n * 3]).walk([1]);
    /// let first: Vec<_> = walk.by_ref().take(4).collect::<Result<_, _>>()?;
    /// assert_eq!(first, [(1, 0), (2, 1), (3, 1), (4, 2)]);
    /// assert_eq!(walk.next().transpose()?, Some((6, 2)));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn walk(self, starts: impl IntoIterator<Item = S>) -> Walk<S, Sp, St, P>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        Walk::new(self, starts)
    }
}

impl<'r, S, Rules: ?Sized, St: Store, P: FnMut(&Statistics)>
    Search<S, &'r Rules, St, AllLayers, P>
{
    /// Visits every state that can reach one of `goals`, over
    /// [`predecessors`](Reversible::predecessors). The table's distances and paths lead from a
    /// state to its nearest goal, so one table solves every position.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let [from, goal] = [0x8000, 0x0001].map(ToyGrid::from_bits);
    /// let path = Search::new(&()).explore_backwards([goal])?.path(&from)?.unwrap();
    /// assert_eq!((*path.start(), *path.end(), path.distance()), (from, goal, 6));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn explore_backwards(
        &mut self,
        goals: impl IntoIterator<Item = S>,
    ) -> Result<Table<S, &'r Rules, St>, Error>
    where
        S: Reversible<Rules>,
        St: StoreFor<S, &'r Rules>,
    {
        let fresh = self.store.open();
        self.run(|[side, _], space, meter| {
            let store = mem::replace(side, fresh);
            tabulate(store, &mut Backward(space), Direction::Backward, meter, goals)
        })
    }
}

impl<S: Clone + Eq, Sp, St: Store, K: Keep, P: FnMut(&Statistics)> Search<S, Sp, St, K, P> {
    /// Counts the states at each depth from `starts`. [`Layers`] has an example.
    pub fn layer_sizes(&mut self, starts: impl IntoIterator<Item = S>) -> Result<Layers, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Forms>,
    {
        let then = || if K::FORGETS { Then::Forget } else { Then::Continue };
        self.run(|[side, _], space, meter| {
            engine::explore(side, space, meter, starts, |_| {}, then).map(|(layers, _)| layers)
        })
    }
}

fn tabulate<S: Clone + Eq, M: Moves<S>, St: StoreFor<S, M::Forms>>(
    mut store: St::Visited<S>,
    moves: &mut M,
    direction: Direction,
    meter: &mut Meter<'_>,
    starts: impl IntoIterator<Item = S>,
) -> Result<Table<S, M::Forms, St>, Cause> {
    let explored = engine::explore(&mut store, moves, meter, starts, |_| {}, || Then::Continue)?;
    Table::new(store, moves.forms(), direction, explored, meter)
}
