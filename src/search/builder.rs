//! `Search`, and the ways to make one.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::buffers::Buffers;
use super::markers::{AllLayers, OneThread};
use crate::counts::Statistics;
use crate::limits::{Metered, WorkerMeter};
use crate::space::{Cost, FromFn, FromFns, FromWeightedFn, Sizer, TryFromFn};
use crate::store::{Hashed, Store};

/// A space, a store and limits, ready for any number of queries. Options may come in any order, except
/// that `across` and `bottom_up` follow the store.
///
/// A `Search` keeps its buffers from one query to the next of the same kind. A long run of small queries is
/// therefore quickest through one, unless [`max_memory`](Self::max_memory) is set. It keeps no states: each query starts
/// afresh, also after an error or a panic. Only a search on disk goes on from what earlier queries
/// have left in its folder.
///
/// ```
/// use statewave::puzzles::Solitaire;
/// use statewave::{Outcome, Search};
///
/// let start: Solitaire = "4 4 4 5 5 4 6 5".parse()?;
/// let goal: Solitaire = "2 4 3 3 3 6 4 6".parse()?;
///
/// let mut search = Search::new(&()).max_depth(8);
/// assert!(search.bidirectional([start], [goal])?.path().is_some());
///
/// search.set_max_depth(3);
/// assert_eq!(search.bidirectional([start], [goal])?, Outcome::BeyondDepth);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Naming the type
///
/// | parameter | is | default |
/// | --- | --- | --- |
/// | `S` | the state | |
/// | `Sp` | the space: `&Rules`, `Arc<Rules>`, [`FromFn`], [`FromFns`], [`TryFromFn`] or [`FromWeightedFn`] | `&'static ()` |
/// | `St` | the store: [`Hashed`], [`HashedBy`](crate::HashedBy), [`Indexed`](crate::Indexed), [`ByRank`](crate::ByRank), [`ByWord`](crate::ByWord), `Encoded`, `OnDisk` or `Across` | `Hashed` |
/// | `T` | the threads: [`OneThread`] or `Threads` | `OneThread` |
/// | `K` | the layers that it keeps: [`AllLayers`], [`FrontierOnly`](crate::FrontierOnly) or [`BottomUp`](crate::BottomUp) | `AllLayers` |
/// | `P` | the [`progress`](Self::progress) callback | `fn(&Statistics)` |
///
/// ```
/// use statewave::puzzles::ToyGrid;
/// use statewave::{AllLayers, ByRank, OneThread, Search, Space, Statistics, StoreFor, ThreadsFor};
///
/// type Progress = Box<dyn FnMut(&Statistics)>;
///
/// struct Solver {
///     plain: Search<ToyGrid>,
///     watched: Search<ToyGrid, &'static (), ByRank, OneThread, AllLayers, Progress>,
/// }
///
/// fn count<S: Clone + Eq, Sp, St, T, P>(search: &mut Search<S, Sp, St, T, AllLayers, P>, start: S) -> u64
/// where
///     Sp: Space<S>,
///     St: StoreFor<S, Sp::Rules>, // `LookupFor` also allows tables, walks and all shortest paths.
///     T: ThreadsFor<S, Sp, St>,
///     P: FnMut(&Statistics),
/// {
///     search.layer_sizes([start]).unwrap().total()
/// }
///
/// let report: Progress = Box::new(|so_far| eprintln!("{so_far}"));
/// let mut solver = Solver { plain: Search::new(&()), watched: Search::new(&()).ranked().progress(report) };
/// let start = ToyGrid::from_bits(0b11);
/// assert_eq!(count(&mut solver.plain, start), count(&mut solver.watched, start));
/// ```
///
/// Some calls ask more of generic code:
///
/// - `bfs`, `verify`, `all_shortest_paths`, `guided` and `idastar` need `OneThread` or `Threads` in place of `T`.
/// - `guided` needs `St: LookupFor<S, Sp::Rules>`, or a named store. `astar`, `cheapest` and `idastar` need `Hashed`,
///   `HashedBy<H>` or `Indexed<F>`, and `cheapest` needs `Sp: WeightedSpace<S, C>`.
/// - `distances` needs `ByRank`, with `Sp: Deref + Clone` and `S: Ranked<Sp::Target>`.
/// - `across` needs `Across<St>: StoreFor<S, Sp::Rules>`.
#[must_use = "a search does nothing until it is given a query"]
pub struct Search<
    S,
    Sp = &'static (),
    St: Store = Hashed,
    T = OneThread,
    K = AllLayers,
    P = fn(&Statistics),
> {
    pub(super) space: Sp,
    pub(super) store: St,
    pub(super) buffers: Buffers<S, St>,
    pub(super) threads: T,
    keep: PhantomData<K>,
    pub(super) sizer: Sizer<S>,
    pub(super) meter: Metered<P>,
}

impl<'r, S, Rules: ?Sized> Search<S, &'r Rules> {
    /// A search of the space that `S`'s [`State`](crate::State) impl describes, with no limits.
    pub fn new(rules: &'r Rules) -> Self {
        Self::over(rules)
    }
}

impl<S, Rules: ?Sized> Search<S, Arc<Rules>> {
    /// As [`new`](Search::new), with every store, query and option, for a search that owns its rules.
    /// Its tables and other answers share them, so a function can return any of these.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use statewave::{Error, Search, State, Table};
    ///
    /// struct Dial(u32);
    ///
    /// impl State<Dial> for u32 {
    ///     fn neighbours(&self, dial: &Dial, mut emit: impl FnMut(Self)) {
    ///         emit((self + 3) % dial.0);
    ///     }
    /// }
    ///
    /// fn solve(marks: u32) -> Result<Table<u32, Arc<Dial>>, Error> {
    ///     Search::from_arc(Arc::new(Dial(marks))).explore([0])
    /// }
    ///
    /// assert_eq!(solve(10)?.distance(&2), Some(4));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_arc(rules: Arc<Rules>) -> Self {
        Self::over(rules)
    }
}

impl<S, Next> Search<S, FromFn<Next>> {
    /// A search of the space in which `next` returns a state's neighbours.
    ///
    /// If `next` can fail, use [`try_from_fn`](Search::try_from_fn). Here an `Err` ends the query with
    /// [`MoveFailed`](crate::ErrorKind::MoveFailed), and what it held is lost.
    ///
    /// ```
    /// let mut search = statewave::Search::from_fn(|&n: &u32| [n + 1, n * 3]).max_depth(10);
    /// assert_eq!(search.bfs([1], |&n| n == 28)?.distance(), Some(4));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn from_fn<I>(next: Next) -> Self
    where
        Next: FnMut(&S) -> I,
        I: IntoIterator<Item = S>,
    {
        Self::over(FromFn(next))
    }
}

impl<S, Next> Search<S, TryFromFn<Next>> {
    /// As [`from_fn`](Search::from_fn), where `next` can fail. Its error ends the query with
    /// [`MoveFailed`](crate::ErrorKind::MoveFailed), and is that error's
    /// [`source`](std::error::Error::source). If `next` uses `?`, name its error's type, as in
    /// `Ok::<_, io::Error>(neighbours)`.
    ///
    /// The result is that of a plain loop which tests each state as it is found: the first goal or
    /// the first failure decides. A batch may call `next` past the goal, but no failure there is
    /// reported.
    ///
    /// ```
    /// use std::error::Error;
    /// use std::num::ParseIntError;
    /// use statewave::{ErrorKind, Search};
    ///
    /// let links = ["1", "x", "0"];
    /// let mut search = Search::try_from_fn(|&page: &usize| links[page].parse().map(|to| [to]));
    /// assert_eq!(search.bfs([0], |&page| page == 1)?.distance(), Some(1));
    ///
    /// let error = search.bfs([0], |&page| page == 2).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::MoveFailed);
    /// assert!(error.source().unwrap().is::<ParseIntError>());
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn try_from_fn<I, E>(next: Next) -> Self
    where
        Next: FnMut(&S) -> Result<I, E>,
        I: IntoIterator<Item = S>,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        Self::over(TryFromFn(next))
    }
}

impl<S, Next, Previous> Search<S, FromFns<Next, Previous>> {
    /// As [`from_fn`](Search::from_fn), where `previous` returns the states that have a move to a
    /// state. This allows [`bidirectional`](Self::bidirectional).
    ///
    /// Before that answers, it calls both closures again on some states near the two sides. If the two are
    /// seen to disagree, it fails with [`Inconsistent`](crate::ErrorKind::Inconsistent).
    ///
    /// ```
    /// let mut search = statewave::Search::from_fns(|&n: &i32| [n + 2, n + 5], |&n| [n - 2, n - 5]);
    /// assert_eq!(search.bidirectional([0], [21])?.distance(), Some(6));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn from_fns<I, J>(next: Next, previous: Previous) -> Self
    where
        Next: FnMut(&S) -> I,
        Previous: FnMut(&S) -> J,
        I: IntoIterator<Item = S>,
        J: IntoIterator<Item = S>,
    {
        Self::over(FromFns(next, previous))
    }
}

impl<S, Next> Search<S, FromWeightedFn<Next>> {
    /// A search of the space in which `next` returns a state's neighbours, each with the cost of its move.
    ///
    /// It answers [`cheapest`](Self::cheapest), [`explore_cheapest`](Self::explore_cheapest),
    /// [`all_cheapest_paths`](Self::all_cheapest_paths) and [`walk_cheapest`](Self::walk_cheapest). The other
    /// queries would ignore the costs.
    ///
    /// ```
    /// let mut search = statewave::Search::from_weighted_fn(|&n: &u32| [(n + 1, 2), (n * 2, 5)]);
    /// assert_eq!(search.cheapest([1], |&n| n == 12, |_| 0)?.cost(), Some(14));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn from_weighted_fn<I, C: Cost>(next: Next) -> Self
    where
        Next: FnMut(&S) -> I,
        I: IntoIterator<Item = (S, C)>,
    {
        Self::over(FromWeightedFn(next))
    }
}

impl<S, Sp> Search<S, Sp> {
    #[inline]
    fn over(space: Sp) -> Self {
        Self::assemble(space, Hashed, OneThread, Sizer::BY_RULES, WorkerMeter::unlimited())
    }
}

impl<S, Sp, St: Store, T, K, P> Search<S, Sp, St, T, K, P> {
    #[inline]
    pub(super) fn assemble(
        space: Sp,
        store: St,
        threads: T,
        sizer: Sizer<S>,
        meter: Metered<P>,
    ) -> Self {
        Self { buffers: Buffers::None, space, store, threads, keep: PhantomData, sizer, meter }
    }

    /// What the last query cost.
    #[must_use]
    pub fn statistics(&self) -> Statistics {
        self.meter.statistics()
    }
}

impl<S, Sp, St: Store + fmt::Debug, T: fmt::Debug, K, P> fmt::Debug for Search<S, Sp, St, T, K, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Search")
            .field("store", &self.store)
            .field("threads", &self.threads)
            .field("limits", &self.meter.limits)
            .field("statistics", &self.meter.statistics())
            .finish_non_exhaustive()
    }
}
