//! `idastar` and `idastar_all`.

use std::cell::RefCell;
use std::ops::ControlFlow;

use super::builder::Search;
use super::markers::{AllLayers, OneThread, Threads, ThreadsFor};
use crate::answer::{Outcome, Path};
use crate::counts::Statistics;
use crate::engine::{self, Deepening, EachPath, Ends};
use crate::error::Error;
use crate::space::Space;
use crate::store::{KeepsStates, Store};

/// # Depth first
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, OneThread, AllLayers, P> {
    /// As [`astar`](Self::astar), by IDA*, which needs memory only for its path and that path's neighbours.
    ///
    /// It searches depth first, in passes, each under a higher bound on the length of the path. It never
    /// steps to a state that is on its path, so it ends in a finite space. But it visits a state once for
    /// each way there, which takes very long where many paths meet, as on a grid.
    ///
    /// ```
    /// // A flip closes at most one gap between neighbours, of which the plate is the last.
    /// let flips = |&stack: &[u8; 12]| (2..=12).map(move |count| {
    ///     let mut next = stack;
    ///     next[..count].reverse();
    ///     next
    /// });
    /// let gaps = |stack: &[u8; 12]| {
    ///     (0..12).filter(|&at| stack[at].abs_diff(*stack.get(at + 1).unwrap_or(&12)) > 1).count()
    /// };
    /// let start = [4, 11, 2, 7, 0, 9, 5, 1, 10, 3, 8, 6];
    /// let outcome = statewave::Search::from_fn(flips).idastar([start], |it| it.is_sorted(), gaps)?;
    /// assert_eq!(outcome.distance(), Some(12));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// - The space must give the same neighbours in each pass.
    /// - `max_states` holds for each pass, and counts a state each time that it is reached. The statistics'
    ///   `visited` is the present pass's, and `expanded` counts all.
    pub fn idastar(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> usize,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: KeepsStates<S>,
    {
        self.deepen(&mut starts.into_iter(), is_goal, lower_bound, None)
    }

    /// As [`idastar`](Self::idastar), but it gives `each_path` every shortest path, until that returns `Break`. It
    /// still needs memory for only one at a time. The outcome has the first.
    ///
    /// Paths are told apart as in [`ShortestPaths`](crate::ShortestPaths). The bound must never be too high.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut search = statewave::Search::from_fn(|&n: &usize| [n + 1, n + 2]);
    /// let mut paths = Vec::new();
    /// search.idastar_all([0], |&n| n == 3, |&n| 3_usize.abs_diff(n) / 2, |path| {
    ///     paths.push(path.into_states());
    ///     ControlFlow::Continue(())
    /// })?;
    /// assert_eq!(paths, [[0, 1, 3], [0, 2, 3]]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn idastar_all(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> usize,
        mut each_path: impl FnMut(Path<S>) -> ControlFlow<()>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: KeepsStates<S>,
    {
        self.deepen(&mut starts.into_iter(), is_goal, lower_bound, Some(&mut each_path))
    }

    #[inline(always)]
    fn deepen(
        &mut self,
        starts: Ends<'_, S>,
        is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> usize,
        each_path: Option<&mut EachPath<'_, S>>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: KeepsStates<S>,
    {
        self.begin_without_store();
        let (is_goal, lower_bound) = (RefCell::new(is_goal), RefCell::new(lower_bound));
        let Self { space, store, sizer, meter, .. } = self;
        let search = &Deepening {
            moves: &Sp::forwards(space),
            hashing: store.hashing(),
            is_goal: &|state: &S| is_goal.borrow_mut()(state),
            lower_bound: &|state: &S| lower_bound.borrow_mut()(state),
            sizer: *sizer,
        };
        engine::idastar(
            starts,
            search,
            |roots, bound, meter| search.pass(roots, bound, meter),
            each_path,
            meter,
        )
        .map_err(|stop| meter.error(stop))
    }
}

#[cfg(feature = "parallel")]
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, Threads, AllLayers, P> {
    /// As on one thread, and with its path. The threads share out the subtrees below a shallow layer.
    pub fn idastar(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
        lower_bound: impl Fn(&S) -> usize + Sync,
    ) -> Result<Outcome<S>, Error>
    where
        S: Send + Sync,
        Sp: Space<S>,
        St: KeepsStates<S, Hashing: Sync>,
        Threads: ThreadsFor<S, Sp, St>,
    {
        self.begin_without_store();
        let Self { space, store, threads, sizer, meter, .. } = self;
        let executor = &threads.forwards(space);
        let search = &Deepening {
            moves: &executor.moves,
            hashing: store.hashing(),
            is_goal: &is_goal,
            lower_bound: &lower_bound,
            sizer: *sizer,
        };
        engine::idastar(
            &mut starts.into_iter(),
            search,
            |roots, bound, meter| engine::share_pass(executor, search, roots, bound, meter),
            None,
            meter,
        )
        .map_err(|stop| meter.error(stop))
    }
}
