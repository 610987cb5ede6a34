//! `guided`.

use std::cell::RefCell;

use super::builder::Search;
use super::markers::{AllLayers, OneThread};
use crate::answer::Outcome;
use crate::counts::Statistics;
use crate::engine::{self, GoalTest, Pruned};
use crate::error::Error;
use crate::space::Space;
use crate::store::{InMemory, Store, StoreFor};
use crate::threads::Executor;

/// # Under a lower bound
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, OneThread, AllLayers, P> {
    /// As [`bfs`](Self::bfs), but drops each state that `lower_bound` shows to be too far from a goal.
    ///
    /// The arguments are those of [`astar`](Self::astar), which is usually faster. This takes less memory,
    /// and runs on threads and in every store in memory.
    ///
    /// ```
    /// let steps = |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    /// let left = |&(x, y): &(i32, i32)| (x.abs_diff(900) + y.abs_diff(2)) as usize;
    /// let mut search = statewave::Search::from_fn(steps);
    /// assert_eq!(search.guided([(0, 0)], |&at| at == (900, 2), left)?.distance(), Some(902));
    /// assert_eq!(search.statistics().visited, 901 * 3);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// It searches in passes, each under a higher bound on the length of the path, so the space must
    /// give the same neighbours each time. All passes together cost a small multiple of the last. A pass
    /// that finds less than the one before, or a bound that is too high on the path, is
    /// [`Inconsistent`](crate::ErrorKind::Inconsistent).
    ///
    /// - [`Unreachable`](Outcome::Unreachable) is given only if a pass dropped nothing but dead ends.
    ///   If the bounds rule out a goal within `max_depth`, that is [`BeyondDepth`](Outcome::BeyondDepth).
    /// - `max_states` holds for each pass. The statistics' `visited` and `depth` are the present
    ///   pass's, and `expanded` counts all.
    /// - It fails as `bfs` does. It is not offered on disk, where a folder holds the layers of one
    ///   search, nor across processes.
    pub fn guided(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> usize,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules> + InMemory,
    {
        let starts = &mut starts.into_iter();
        let (query, goal) = (self.query(starts), &mut GoalTest(is_goal));
        let lower_bound = RefCell::new(lower_bound);
        let lower_bound = |state: &S| lower_bound.borrow_mut()(state);
        self.run_one_way(|store, space, _, meter| {
            let pruned = Pruned::new(Sp::forwards(space), lower_bound, meter.fork());
            engine::guided(query, goal, store, &Executor::on_caller(pruned), meter)
        })
    }
}
