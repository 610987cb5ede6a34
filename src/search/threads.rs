//! `threads`, and the queries whose goal test it calls from several threads.

use std::sync::Arc;

use super::builder::Search;
use super::markers::{AllLayers, OneThread, Threads, ThreadsFor};
use crate::answer::{Outcome, ShortestPaths};
use crate::counts::Statistics;
use crate::engine::{self, SharedGoalTest};
use crate::error::Error;
use crate::space::Space;
use crate::store::{InMemory, LookupFor, Store, StoreFor};
use crate::threads::Pool;

/// # Threads
impl<S, Sp, St: Store, K, P> Search<S, Sp, St, OneThread, K, P> {
    /// Expands wide layers on `count` threads, or on every core if it is 0. At most 256 start.
    ///
    /// Every answer is the one that a single thread gives, down to the choice among shortest paths.
    /// The calling thread is one of them. The others start at the first layer of a few thousand states,
    /// and last as long as the `Search`. `threads(1)` starts none, so a program with a switch can
    /// always call this.
    ///
    /// The progress callback stays on the calling thread, and a panic in the space's code reaches the
    /// caller. A query never runs other jobs of a pool that it is called from, such as rayon's.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::Solitaire;
    ///
    /// let start: Solitaire = "1 1 1 2 2 1 2 2".parse()?;
    /// assert_eq!(Search::new(&()).threads(2).layer_sizes([start])?.total(), 635_376);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # What the space needs
    ///
    /// Borrowed rules must be `Sync`, and rules in an `Arc` must be `Send` too.
    ///
    /// Closures must be `Fn + Sync`. They may be called more than once for a state, and must give the
    /// same result each time. **Bind a closure with `let` first**: Rust takes one that is written
    /// inside the call of [`from_fn`](Search::from_fn) for `FnMut`, whatever its body does.
    ///
    /// ```
    /// let next = |&n: &u32| [(n + 1) % 50_000, n * 2 % 50_000];
    /// let layers = statewave::Search::from_fn(next).threads(2).layer_sizes([1])?;
    /// assert_eq!(layers.total(), 50_000);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn threads(self, count: usize) -> Search<S, Sp, St, Threads, K, P>
    where
        S: Send + Sync,
        Sp: Sync,
    {
        Search::assemble(
            self.space,
            self.store,
            Threads(Arc::new(Pool::new(count))),
            self.sizer,
            self.meter,
        )
    }
}

impl<S, Sp, St: Store, P> Search<S, Sp, St, Threads, AllLayers, P>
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
        S: Sync,
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
        Threads: ThreadsFor<S, Sp, St>,
    {
        self.bfs_by(&mut starts.into_iter(), &mut self.threads.share(is_goal))
    }

    /// As on one thread, with a goal test that the threads can share.
    ///
    /// The second pass, back through the layers, runs on the calling thread.
    pub fn all_shortest_paths(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
    ) -> Result<ShortestPaths<S, Sp::Rules>, Error>
    where
        S: Sync,
        Sp: Space<S>,
        St: LookupFor<S, Sp::Rules>,
        Threads: ThreadsFor<S, Sp, St>,
    {
        self.all_paths_by(&mut starts.into_iter(), &mut self.threads.share(is_goal))
    }

    /// As on one thread, with a goal test and a lower bound that the threads can share.
    pub fn guided(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
        lower_bound: impl Fn(&S) -> usize + Sync,
    ) -> Result<Outcome<S>, Error>
    where
        S: Sync,
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules> + InMemory,
        Threads: ThreadsFor<S, Sp, St>,
    {
        let starts = &mut starts.into_iter();
        let (query, goal) = (self.query(starts), &mut self.threads.share(is_goal));
        self.run_one_way(|store, space, threads, meter| {
            let pruned = threads.pruned(space, lower_bound, meter.fork());
            engine::guided(query, goal, store, &pruned, meter)
        })
    }
}

impl Threads {
    fn share<F>(&self, is_goal: F) -> SharedGoalTest<F> {
        SharedGoalTest { is_goal, pool: Arc::clone(&self.0) }
    }
}
