//! The threads of one `Search`.

use std::num::NonZero;
use std::sync::OnceLock;
use std::thread;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::MIN_SHARED;
use crate::error::Cause;

/// More threads than this would only use up the system's, and find nothing to do.
const MAX_THREADS: usize = 256;

/// A rayon pool of its own, so that the count is as asked wherever the search runs. It is started
/// by the first piece of work that is worth sharing.
#[derive(Debug)]
pub struct Pool {
    threads: usize,
    started: OnceLock<ThreadPool>,
}

impl Pool {
    /// 0 means every core.
    pub(crate) fn new(threads: usize) -> Self {
        let threads = NonZero::new(threads).or_else(|| thread::available_parallelism().ok());
        Self { threads: threads.map_or(1, NonZero::get).min(MAX_THREADS), started: OnceLock::new() }
    }

    /// The number of pieces to cut work into, so that a thread that finishes early finds more.
    pub(crate) fn pieces(&self) -> usize {
        self.threads.min(64) * 8
    }

    /// The number of shards. They are all about as much work, so fewer are needed.
    pub(crate) fn shards(&self) -> usize {
        self.threads.min(64) * 4
    }

    pub(crate) fn is_worth_it(&self, states: usize) -> bool {
        self.threads > 1 && states >= MIN_SHARED
    }

    /// The number of threads that so many states are worth.
    #[cfg(feature = "disk")]
    pub(crate) fn threads_for(&self, states: usize) -> usize {
        if self.is_worth_it(states) { self.threads } else { 1 }
    }

    pub(crate) fn start(&self) -> Result<&ThreadPool, Cause> {
        if let Some(pool) = self.started.get() {
            return Ok(pool);
        }
        let builder = ThreadPoolBuilder::new().num_threads(self.threads);
        let pool = builder.thread_name(|n| format!("statewave-{n}")).build();
        let pool = pool.map_err(|_| Cause::NoThreads)?;
        Ok(self.started.get_or_init(|| pool))
    }

    /// Runs `work`, and the parallel iterators in it, on the pool. A panic comes back to the caller.
    pub(crate) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Cause> {
        Ok(self.start()?.install(work))
    }

    /// The first of `states` that passes `test`.
    pub(crate) fn position<S: Sync>(
        &self,
        states: &[S],
        test: impl Fn(&S) -> bool + Sync,
    ) -> Option<usize> {
        let Some(Ok(pool)) = self.is_worth_it(states.len()).then(|| self.start()) else {
            return states.iter().position(test);
        };
        let chunk = MIN_SHARED / 2;
        let first_in =
            |(at, states): (usize, &[S])| Some(at * chunk + states.iter().position(&test)?);
        pool.install(|| states.par_chunks(chunk).enumerate().find_map_first(first_in))
    }
}
