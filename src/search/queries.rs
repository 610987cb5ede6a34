//! The questions that a `Search` answers.

use super::builder::Search;
use super::markers::{AllLayers, Keep, OneThread, ThreadsFor};
use super::walk::Walk;
use crate::answer::{Origin, Outcome, ShortestPaths, Table};
use crate::counts::{Layers, Statistics};
use crate::engine::{GoalTest, Reversal};
use crate::error::Error;
use crate::space::{Handle, ReversibleSpace, RulesOf, Space};
use crate::store::{LookupFor, Store, StoreFor};

/// # Queries
///
/// Each takes time and memory in proportion to the states that it visits and the moves that leave
/// them. Each fails if it reaches a limit other than `max_depth`, runs out of memory, or finds the
/// space inconsistent: see [`ErrorKind`](crate::ErrorKind).
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, OneThread, AllLayers, P> {
    /// Finds a shortest path from any of `starts` to a state that passes `is_goal`.
    ///
    /// For one start, write `[start]`. On the hashed and ranked stores and without symmetry, ties
    /// go to the earlier start and then to the earlier move.
    ///
    /// States are expanded in batches, so more of the layer before the goal's may be expanded than a
    /// plain loop would.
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
        St: StoreFor<S, Sp::Rules>,
    {
        self.bfs_by(&mut starts.into_iter(), &mut GoalTest(is_goal))
    }

    /// Finds every shortest path from any of `starts` to any nearest state that passes `is_goal`.
    ///
    /// It finishes the layer of the first goal and then expands the earlier layers again, so the
    /// space must give the same neighbours each time, also if it is a closure.
    /// [`ShortestPaths`] has an example.
    pub fn all_shortest_paths<R: RulesOf<S>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
    ) -> Result<ShortestPaths<S, R>, Error>
    where
        Sp: Space<S, Rules = R>,
        St: LookupFor<S, R>,
    {
        self.all_paths_by(&mut starts.into_iter(), &mut GoalTest(is_goal))
    }
}

impl<S, Sp, St: Store, T, P: FnMut(&Statistics)> Search<S, Sp, St, T, AllLayers, P> {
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
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.bidirectional_by(&mut starts.into_iter(), &mut goals.into_iter())
    }

    /// Visits every state that `starts` can reach, and keeps them with their distances.
    ///
    /// The table takes over this search's buffers. [`Table`] has an example.
    // With `Sp::Rules` in the result, the compiler would not show the message of `Space` for a space that is none.
    pub fn explore<R: RulesOf<S>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
    ) -> Result<Table<S, R, St>, Error>
    where
        Sp: Space<S, Rules = R>,
        St: LookupFor<S, R>,
        T: ThreadsFor<S, Sp, St>,
    {
        let starts = &mut starts.into_iter();
        self.tabulate(Origin::Starts, starts, |exploration, query, store, space, threads, meter| {
            exploration.explore(query, store, &threads.forwards(space), Reversal::NotNeeded, meter)
        })
    }

    /// Turns this search into an iterator over the states that `starts` can reach, nearest first.
    ///
    /// It works only as it is asked, so it suits endless spaces, game loops and animations. On one thread
    /// a step expands at most 64 states. A limit
    /// ends it with one error, and [`Walk::path`] still answers. The [`timeout`](Self::timeout)
    /// runs from this call, pauses included.
    ///
    /// A closure's iterator may be endless. The walk pauses in a long one, unless it is a
    /// collection, and later calls the closure for that state again to draw more.
    ///
    /// ```
    /// let mut walk = statewave::Search::from_fn(|&n: &u64| [n * 2, n * 3]).walk([1]);
    /// let first: Vec<_> = walk.by_ref().take(4).collect::<Result<_, _>>()?;
    /// assert_eq!(first, [(1, 0), (2, 1), (3, 1), (4, 2)]);
    /// assert_eq!(walk.next().transpose()?, Some((6, 2)));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn walk(self, starts: impl IntoIterator<Item = S>) -> Walk<S, Sp, St, T, P>
    where
        Sp: Space<S>,
        St: LookupFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        Walk::new(self, &mut starts.into_iter())
    }

    /// Visits every state that can reach one of `goals`, over
    /// [`predecessors`](crate::Reversible::predecessors). The table's distances and paths lead from a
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
    ) -> Result<Table<S, Sp, St>, Error>
    where
        Sp: Handle<S> + ReversibleSpace<S, Rules = Sp>,
        St: LookupFor<S, Sp>,
        T: ThreadsFor<S, Sp, St>,
    {
        let goals = &mut goals.into_iter();
        self.tabulate(Origin::Goals, goals, |exploration, query, store, space, threads, meter| {
            let (forwards, backwards) = threads.both_ways(space);
            exploration.explore(
                query,
                store,
                &backwards,
                Reversal::Backwards(&forwards.moves),
                meter,
            )
        })
    }
}

impl<S, Sp, St: Store, T, K: Keep, P: FnMut(&Statistics)> Search<S, Sp, St, T, K, P> {
    /// Counts the states at each depth from `starts`. [`Layers`] has an example.
    ///
    /// If a limit stops it, [`Error::layers`] has the layers that were whole.
    pub fn layer_sizes(&mut self, starts: impl IntoIterator<Item = S>) -> Result<Layers, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.count(&mut starts.into_iter())
    }
}
