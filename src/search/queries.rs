//! The questions that a `Search` answers.

use super::Search;
use crate::engine;
use crate::error::Error;
use crate::outcome::Outcome;
use crate::space::{ReversibleSpace, Space};
use crate::statistics::Statistics;
use crate::store::{Store, StoreFor};

/// # Queries
///
/// Each takes time and memory in proportion to the states that it visits and the moves that leave
/// them. Each fails if it reaches a limit other than `max_depth`, runs out of memory, or finds the
/// space inconsistent: see [`ErrorKind`](crate::ErrorKind).
impl<S: Clone + Eq, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, P> {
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
        St: StoreFor<S, Sp>,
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
        St: StoreFor<S, Sp>,
    {
        self.run(|sides, space, meter| engine::bidirectional(sides, space, meter, starts, goals))
    }
}
