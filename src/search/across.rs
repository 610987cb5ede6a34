//! `across`.

use super::builder::Search;
use crate::store::{Across, Cluster, Store};

/// # Across machines
impl<S, Sp, St: Store, T, K, P> Search<S, Sp, St, T, K, P> {
    /// Divides a [`packed`](Self::packed), `encoded` or `on_disk` search among the processes of `cluster`. Each
    /// makes the same query, keeps its part of the states, and gets the answer that one machine
    /// would give, down to the path.
    ///
    /// ```no_run
    /// use statewave::puzzles::ToyGrid;
    /// use statewave::{Cluster, Search};
    ///
    /// let index = std::env::var("INDEX")?.parse()?;
    /// let cluster = Cluster::new(["a:7000", "b:7000"], index, std::env::var("SECRET")?);
    /// let mut search = Search::new(&()).packed().across(cluster);
    /// assert_eq!(search.layer_sizes([ToyGrid::from_bits(0xff)])?.total(), 12_870);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// Each query connects anew, and starts three threads for each peer and one more. A cluster of one
    /// is a plain search, and does neither.
    ///
    /// # What the processes must share
    ///
    /// The query, its starts and goals, `max_depth`, `frontier_only`, the store, the type of word or state, and
    /// both labels, the folder's and [the cluster's](Cluster::label), are compared before any state is
    /// expanded. The moves and the goal test are compared on the first states, and then on a sample of
    /// each layer. A difference is a [`PeerMismatch`](crate::ErrorKind::PeerMismatch).
    ///
    /// Starts are compared by their canonical forms, and each process's path begins at one of its own.
    /// Threads and the other limits may differ.
    ///
    /// # Limits and errors
    ///
    /// - [`max_states`](Self::max_states), progress and statistics count the whole search. The other
    ///   processes' expansions are added as each layer ends.
    /// - [`max_memory`](Self::max_memory) and the statistics' `bytes` are each process's own. The
    ///   connections take 6 MiB of it for each peer.
    /// - An error in one process, a limit or a cancellation too, ends the query in all. The others get
    ///   an error of the same kind, whose [`peer`](crate::Error::peer) says where it arose. Each has
    ///   the depth that its own process had reached.
    /// - If a process is in a call of your code for longer than
    ///   [`peer_timeout`](Cluster::peer_timeout) after such an error, the rest return without it, and
    ///   without a last commit.
    /// - A process that is killed, panics, stalls or never comes is
    ///   [`PeerLost`](crate::ErrorKind::PeerLost) to the others, within the [`Cluster`]'s timeouts.
    ///
    /// # On disk
    ///
    /// Each process has a folder of its own. After any kill, the same queries resume from the last
    /// layer that all had committed. Folders from different runs, in another order, or for another
    /// number of processes are refused, and stay as they are.
    pub fn across(self, cluster: Cluster) -> Search<S, Sp, Across<St>, T, K, P>
    where
        Across<St>: Store,
    {
        let store = Across { store: self.store, cluster };
        Search::assemble(self.space, store, self.threads, self.sizer, self.meter)
    }
}
