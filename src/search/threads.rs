//! `threads`, and the queries whose goal test it calls from several threads.

use super::{AllLayers, Search};
use crate::engine::{self, OneThread, Threads, ThreadsFor};
use crate::error::Error;
use crate::outcome::Outcome;
use crate::shortest_paths::ShortestPaths;
use crate::state::State;
use crate::statistics::Statistics;
use crate::store::parallel::Pool;
use crate::store::{LookupFor, Store, StoreFor};

/// # Threads
impl<'r, S, Rules: ?Sized, St: Store, K, P> Search<S, &'r Rules, St, OneThread, K, P> {
    /// Expands wide layers on `count` threads, or on every core if it is 0. At most 256 start.
    ///
    /// Every answer is the one that a single thread gives, down to the choice among shortest paths.
    /// The threads start at the first layer of a few thousand states, and last as long as the
    /// `Search`. `threads(1)` starts none, so a program with a switch can always call this.
    ///
    /// The progress callback stays on the calling thread, and a
    /// panic in the space's code reaches the caller.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::Solitaire;
    ///
    /// let start: Solitaire = "1 1 1 2 2 1 2 2".parse()?;
    /// assert_eq!(Search::new(&()).threads(2).layer_sizes([start])?.total(), 635_376);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn threads(self, count: usize) -> Search<S, &'r Rules, St, Threads, K, P>
    where
        S: Send + Sync,
        Rules: Sync,
    {
        Search::assemble(self.space, self.store, Threads(Pool::new(count)), self.meter)
    }
}

impl<'r, S, Rules: ?Sized, St: Store, P> Search<S, &'r Rules, St, Threads, AllLayers, P>
where
    P: FnMut(&Statistics),
{
    /// As on one thread, with a goal test that the threads can share.
    pub fn bfs(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
    ) -> Result<Outcome<S>, Error>
    where
        S: State<Rules> + Sync,
        St: StoreFor<S, &'r Rules>,
        Threads: ThreadsFor<S, &'r Rules, St>,
    {
        self.run(|[side], run| {
            let Threads(pool) = run.crew;
            engine::forward(side, run, starts, |found| pool.position(found, &is_goal))
        })
    }

    /// As on one thread, with a goal test that the threads can share.
    ///
    /// The second pass, back through the layers, runs on the calling thread.
    pub fn all_shortest_paths(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
    ) -> Result<ShortestPaths<S, &'r Rules>, Error>
    where
        S: State<Rules> + Sync,
        St: LookupFor<S, &'r Rules>,
        Threads: ThreadsFor<S, &'r Rules, St>,
    {
        self.all_paths_by(starts, |Threads(pool), found| pool.position(found, &is_goal))
    }
}
