//! The options that bound and watch a query.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::builder::Search;
use crate::counts::Statistics;
use crate::space::{Cost, Sizer, WeightedSpace};
use crate::store::Store;

/// # Limits
///
/// Each holds for every query, one query at a time. The `set_` forms change a limit in place, and
/// lift it when given `None`.
impl<S, Sp, St: Store, T, K, P> Search<S, Sp, St, T, K, P> {
    /// Looks no farther than this many moves. A goal at exactly this distance is found.
    ///
    /// Reaching it is an answer, [`BeyondDepth`](crate::Outcome::BeyondDepth), and not an error.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.set_max_depth(moves);
        self
    }

    /// The limit that [`max_depth`](Self::max_depth) sets, in the type of the moves' costs. A path of exactly this
    /// cost is found. Whichever of the two comes last holds.
    ///
    /// Floats are summed with their usual rounding, so in `f64` three steps of 0.1 cost more than 0.3. A query with
    /// costs fails if the limit is negative or NaN.
    pub fn max_cost<C: Cost>(mut self, cost: C) -> Self
    where
        Sp: WeightedSpace<S, C>,
    {
        self.set_max_cost(cost);
        self
    }

    /// Lets the bound of [`astar`](Self::astar), [`cheapest`](Self::cheapest) and [`idastar`](Self::idastar) be too
    /// high, which is otherwise an error. They then find a path sooner, and it need not be the best: under a bound
    /// that is at most `w` times too high, it costs at most `w` times the least.
    ///
    /// `Unreachable` and `BeyondDepth` are still proofs. An error has no
    /// [`complete_depth`](crate::Error::complete_depth).
    ///
    /// ```
    /// let mut search = statewave::Search::from_weighted_fn(|&n: &u32| [(n + 1, 2), (n + 10, 21)]).allow_overestimates();
    /// let twice_too_high = |&n: &u32| 4 * 40_u32.abs_diff(n);
    /// assert_eq!(search.cheapest([0], |&n| n == 40, twice_too_high)?.cost(), Some(84));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn allow_overestimates(mut self) -> Self {
        self.meter.limits.allows_overestimates = true;
        self
    }

    /// Fails with [`StateLimit`](crate::ErrorKind::StateLimit) rather than visit more than this
    /// many distinct canonical states, starts and both sides included. A space of exactly this
    /// size fits.
    pub fn max_states(mut self, states: u64) -> Self {
        self.set_max_states(states);
        self
    }

    /// Fails with [`MemoryLimit`](crate::ErrorKind::MemoryLimit) rather than hold more than this
    /// many bytes at once.
    ///
    /// Without it, a cgroup or Linux's overcommit may kill the process before the allocator refuses anything.
    ///
    /// The limit covers the store, its growth, the answer, and the heap that states own. A ranked
    /// store's whole bitmap counts, touched or not. The threads' stacks do not.
    ///
    /// A query that fits a limit fits every larger one, and it fits the
    /// [`bytes`](Statistics::bytes) that it reports without a limit. More threads may need more. Only
    /// the peak of [`packed`](Self::packed) on several threads varies a little from run to run.
    ///
    /// The limit is an exact account, so it has to be told what states own. The hashed store keeps whole
    /// states. If those need dropping, as a `String` or a `Vec` does, and neither
    /// [`State::heap_size`](crate::State::heap_size) nor [`heap_size`](Self::heap_size) reports their heap,
    /// its queries fail at once. The other stores need no report, and without one they leave out the heap of
    /// the states in a path. [`max_process_memory`](Self::max_process_memory) needs none either.
    ///
    /// On disk it is the working memory: see `on_disk`.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.set_max_memory(bytes);
        self
    }

    /// Gives the heap bytes that a state owns, for [`max_memory`](Self::max_memory) and the statistics. It
    /// serves closures, and takes the place of [`State::heap_size`](crate::State::heap_size), which says what
    /// to count.
    ///
    /// ```
    /// use statewave::{ErrorKind, Search};
    ///
    /// let longer = |word: &String| ["a", "b"].map(|letter| word.clone() + letter);
    /// let mut search = Search::from_fn(longer).heap_size(|word| word.capacity() + 16).max_memory(1 << 20);
    /// assert_eq!(search.bfs([String::new()], |word| word == "abba")?.distance(), Some(4));
    /// assert_eq!(search.bfs([String::new()], |_| false).unwrap_err().kind(), ErrorKind::MemoryLimit);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn heap_size(self, heap_size: fn(&S) -> usize) -> Self {
        Search::assemble(self.space, self.store, self.threads, Sizer(Some(heap_size)), self.meter)
    }

    /// Fails with [`MemoryLimit`](crate::ErrorKind::MemoryLimit) once the whole process has this many bytes
    /// resident, whoever allocated them. That includes other threads' memory, mapped files, and freed memory
    /// that the allocator has kept. States need not report their heap.
    ///
    /// The memory is read as a query begins, and then by the clock, at most every 0.2 ms. So the process can
    /// overshoot by what it touches in that time, by what 16 expansions on each thread allocate, and by one
    /// growth of a table or a bitmap of the store. The hashed store's table grows by up to 7 bytes a state.
    ///
    /// If the system cannot tell the resident memory, the query fails with the same kind of error.
    pub fn max_process_memory(mut self, bytes: usize) -> Self {
        self.meter.limits.max_process_memory = bytes;
        self
    }

    /// Fails with [`Timeout`](crate::ErrorKind::Timeout) once a query has run for this long.
    ///
    /// The clock is read before expansions and goal tests: before each while they are slow, and less
    /// often while they are quick. The visited states are dropped after that, which takes
    /// time if they own memory.
    ///
    /// On a system without a clock, queries fail with [`NoClock`](crate::ErrorKind::NoClock).
    pub fn timeout(mut self, time: Duration) -> Self {
        self.set_timeout(time);
        self
    }

    /// Fails with [`Cancelled`](crate::ErrorKind::Cancelled) once `flag` is true. Another thread,
    /// a signal handler or the progress callback may set it. The search never clears it.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use std::sync::atomic::{AtomicBool, Ordering};
    /// use statewave::{ErrorKind, Search};
    ///
    /// let flag = Arc::new(AtomicBool::new(false));
    /// let mut search = Search::from_fn(|&n: &u64| [n + 1]).cancel_flag(Arc::clone(&flag));
    /// let worker = std::thread::spawn(move || search.bfs([0], |_| false));
    /// flag.store(true, Ordering::Relaxed);
    /// assert_eq!(worker.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    /// ```
    pub fn cancel_flag(mut self, flag: Arc<AtomicBool>) -> Self {
        self.set_cancel_flag(flag);
        self
    }

    /// Changes [`max_depth`](Self::max_depth).
    pub fn set_max_depth(&mut self, moves: impl Into<Option<usize>>) {
        self.meter.limits.max_depth = moves.into().unwrap_or(usize::MAX);
        self.meter.limits.max_cost = None;
    }

    /// Changes [`max_cost`](Self::max_cost).
    pub fn set_max_cost<C: Cost>(&mut self, cost: impl Into<Option<C>>)
    where
        Sp: WeightedSpace<S, C>,
    {
        let cost = cost.into();
        self.set_max_depth(cost.map(C::to_depth));
        self.meter.limits.max_cost = cost.map(C::to_limit);
    }

    /// Changes [`max_states`](Self::max_states).
    pub fn set_max_states(&mut self, states: impl Into<Option<u64>>) {
        self.meter.limits.max_states = states.into().unwrap_or(u64::MAX);
    }

    /// Changes [`max_memory`](Self::max_memory).
    pub fn set_max_memory(&mut self, bytes: impl Into<Option<usize>>) {
        self.meter.limits.max_memory = bytes.into().unwrap_or(usize::MAX);
    }

    /// Changes [`timeout`](Self::timeout).
    pub fn set_timeout(&mut self, time: impl Into<Option<Duration>>) {
        self.meter.limits.timeout = time.into();
    }

    /// Changes [`cancel_flag`](Self::cancel_flag).
    pub fn set_cancel_flag(&mut self, flag: impl Into<Option<Arc<AtomicBool>>>) {
        self.meter.limits.cancel_flag = flag.into();
    }

    /// Makes even the thinnest layers take the paths that are meant for wide ones. For this crate's
    /// own tests, and no part of its API.
    #[cfg(feature = "__test-hooks")]
    #[doc(hidden)]
    pub fn low_thresholds(mut self) -> Self {
        self.meter.thresholds = &crate::limits::Thresholds::LOW;
        self
    }

    /// Calls `report` after each whole layer, and within one about every 65,536 expansions, or
    /// less often on threads. It is called as often while paths are rebuilt by expanding layers
    /// again, though that adds nothing to the statistics.
    ///
    /// ```
    /// let mut depths = Vec::new();
    /// let outcome = statewave::Search::from_fn(|&n: &u32| [n + 1])
    ///     .progress(|so_far| depths.push(so_far.depth))
    ///     .bfs([0], |&n| n == 3)?;
    /// assert_eq!(depths, [0, 1, 2]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn progress<Report: FnMut(&Statistics)>(
        self,
        report: Report,
    ) -> Search<S, Sp, St, T, K, Report> {
        Search::assemble(
            self.space,
            self.store,
            self.threads,
            self.sizer,
            self.meter.reporting_to(report),
        )
    }
}
