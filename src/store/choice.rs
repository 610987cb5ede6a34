//! The public types and traits by which a `Search` names its store.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
#[cfg(feature = "disk")]
use std::path::Path;
use std::sync::Arc;

use super::dense::Sweep;
use super::directory::{ArrayDirectory, Directory, HashDirectory};
use super::hasher::{DefaultHashing, Hashing};
use super::ordered::{Ordered, RankIndex, WholeIndex};
#[cfg(feature = "cluster")]
use super::sorted::Cluster;
#[cfg(feature = "encoded")]
use super::sorted::Encoded;
#[cfg(feature = "disk")]
use super::sorted::Place;
use super::sorted::{RecordFormat, Site, SortedStore};
use super::traits::{Layered, Lookup, Setup, Trace};
use crate::state::Word;

/// A choice of store: [`Hashed`], [`HashedBy`], [`Indexed`], [`ByRank`], [`ByWord`], `Encoded`, `OnDisk` or
/// `Across`.
///
/// This trait is sealed. Name it only to write code that is generic over searches.
pub trait Store {
    #[doc(hidden)]
    type Paths<S>;
    #[doc(hidden)]
    type Counts<S>;
    /// How a best-first search finds its nodes, or `()` if the store has none.
    #[doc(hidden)]
    type Directory;

    /// An empty store, which allocates nothing yet.
    #[doc(hidden)]
    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S>;

    #[doc(hidden)]
    fn for_counts<S>(&self, setup: Setup<'_, S>) -> Self::Counts<S>;
}

/// A [`Store`] that can hold states of type `S` under the rules `R`.
///
/// This trait is sealed.
pub trait StoreFor<S, R>: Store<Paths<S>: Trace<S, R>, Counts<S>: Layered<S, R>> {}

impl<S, R, St: Store<Paths<S>: Trace<S, R>, Counts<S>: Layered<S, R>>> StoreFor<S, R> for St {}

/// A [`StoreFor`] in which a state can be looked up: a hashed, an indexed or a ranked one. Tables,
/// walks and `all_shortest_paths` need one.
///
/// This trait is sealed.
pub trait LookupFor<S, R>: StoreFor<S, R> + InMemory + Store<Paths<S>: Lookup<S, R>> {}

impl<S, R, St: InMemory + Store<Paths<S>: Lookup<S, R>, Counts<S>: Layered<S, R>>> LookupFor<S, R>
    for St
{
}

/// A choice of store that can be emptied and filled again within a query.
#[diagnostic::on_unimplemented(
    message = "this query needs a store in one process's memory",
    note = "a search on disk or across processes answers only `bfs`, `bidirectional` and `layer_sizes`",
    note = "in generic code, add the bound `St: LookupFor<S, Sp::Rules>`, or name the store"
)]
pub trait InMemory {}

impl InMemory for Hashed {}
impl<H> InMemory for HashedBy<H> {}
impl<F> InMemory for Indexed<F> {}
impl InMemory for ByRank {}
impl<W> InMemory for ByWord<W> {}
#[cfg(feature = "encoded")]
impl InMemory for Encoded {}

/// A choice of store that keeps whole states of type `S`.
#[diagnostic::on_unimplemented(
    message = "this query runs only with the hashed store, which is the default, or the indexed one",
    note = "`guided` searches under a lower bound in the ranked, the packed and the encoded store"
)]
pub trait KeepsStates<S>: Store<Directory: Directory<S>> {
    /// How the few states of a depth-first search are hashed.
    type Hashing: Hashing;

    /// An empty directory.
    fn directory(&self) -> Self::Directory;

    fn hashing(&self) -> &Self::Hashing;
}

impl<S: Eq + Hash> KeepsStates<S> for Hashed {
    type Hashing = DefaultHashing;

    #[inline]
    fn directory(&self) -> Self::Directory {
        HashDirectory::new(DefaultHashing)
    }

    fn hashing(&self) -> &DefaultHashing {
        &DefaultHashing
    }
}

impl<S: Eq + Hash, H: BuildHasher> KeepsStates<S> for HashedBy<H> {
    type Hashing = Arc<H>;

    fn directory(&self) -> Self::Directory {
        HashDirectory::new(Arc::clone(&self.0))
    }

    fn hashing(&self) -> &Arc<H> {
        &self.0
    }
}

impl<S: Eq, F: Fn(&S) -> usize> KeepsStates<S> for Indexed<F> {
    type Hashing = DefaultHashing;

    #[inline]
    fn directory(&self) -> Self::Directory {
        ArrayDirectory::new(self.size, Arc::clone(&self.number_of))
    }

    fn hashing(&self) -> &DefaultHashing {
        &DefaultHashing
    }
}

/// The default store: a hash table of whole states, with the default hasher.
///
/// A state takes its own size and a byte for its parent, with up to a quarter to spare, and 7 to 14
/// bytes of hash table. Each side of a search holds at most `u32::MAX` states.
///
/// The hasher is fast and deterministic, and does not resist keys that are chosen to collide. For
/// states from an untrusted source, pass [`RandomState`](std::hash::RandomState) to
/// [`Search::hasher`](crate::Search::hasher).
#[derive(Debug)]
#[non_exhaustive]
pub struct Hashed;

impl Store for Hashed {
    type Paths<S> = Ordered<S, WholeIndex<Self::Directory>>;
    type Counts<S> = Self::Paths<S>;
    type Directory = HashDirectory<DefaultHashing>;

    #[inline]
    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S> {
        self.for_counts(setup)
    }

    #[inline]
    fn for_counts<S>(&self, setup: Setup<'_, S>) -> Self::Counts<S> {
        Ordered::new(WholeIndex(HashDirectory::new(DefaultHashing)), setup)
    }
}

/// The [`Hashed`] store with the hasher given to [`Search::hasher`](crate::Search::hasher).
pub struct HashedBy<H>(pub(crate) Arc<H>);

impl<H: BuildHasher> Store for HashedBy<H> {
    type Paths<S> = Ordered<S, WholeIndex<Self::Directory>>;
    type Counts<S> = Self::Paths<S>;
    type Directory = HashDirectory<Arc<H>>;

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S> {
        self.for_counts(setup)
    }

    fn for_counts<S>(&self, setup: Setup<'_, S>) -> Self::Counts<S> {
        Ordered::new(WholeIndex(HashDirectory::new(Arc::clone(&self.0))), setup)
    }
}

impl<H> fmt::Debug for HashedBy<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HashedBy").finish_non_exhaustive()
    }
}

/// The store of [`Search::indexed`](crate::Search::indexed), whose function has the type `F`.
///
/// It is the [`Hashed`] store with an array in place of the hash table. The array takes 4 bytes for each number,
/// on each side of a search, and all of it counts towards [`max_memory`](crate::Search::max_memory). A large one
/// is not touched until about one number in 1,000 has been visited, so a short query in a huge space is cheap.
///
/// A table keeps the function, and so borrows whatever that does. To hold one in a struct, box a `move` closure:
///
/// ```
/// use statewave::{CostTable, Error, Indexed, NoRules, Search};
///
/// type Cell = (usize, usize);
/// type Numbering = Box<dyn Fn(&Cell) -> usize>;
///
/// fn range(side: usize, points: u32) -> Result<CostTable<Cell, u32, NoRules, Indexed<Numbering>>, Error> {
///     let steps = |&(x, y): &Cell| [(((x + 1) % side, y), 1), ((x, (y + 1) % side), 2)];
///     let numbering: Numbering = Box::new(move |&(x, y)| side * y + x);
///     Search::from_weighted_fn(steps).indexed(side * side, numbering).max_cost(points).explore_cheapest([(0, 0)])
/// }
///
/// assert_eq!(range(8, 5)?.cost(&(1, 2)), Some(5));
/// # Ok::<(), Error>(())
/// ```
pub struct Indexed<F> {
    pub(crate) size: usize,
    pub(crate) number_of: Arc<F>,
}

impl<F> Store for Indexed<F> {
    type Paths<S> = Ordered<S, WholeIndex<Self::Directory>>;
    type Counts<S> = Self::Paths<S>;
    type Directory = ArrayDirectory<F>;

    #[inline]
    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S> {
        self.for_counts(setup)
    }

    #[inline]
    fn for_counts<S>(&self, setup: Setup<'_, S>) -> Self::Counts<S> {
        Ordered::new(WholeIndex(ArrayDirectory::new(self.size, Arc::clone(&self.number_of))), setup)
    }
}

impl<F> fmt::Debug for Indexed<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Indexed").field("size", &self.size).finish_non_exhaustive()
    }
}

/// The store of [`Search::ranked`](crate::Search::ranked): a bit for each rank.
///
/// | query | memory |
/// | --- | --- |
/// | `layer_sizes` | about 3 bits a rank |
/// | paths and walks | 1 bit a rank for each side, and 5 to 6 bytes a visited state |
/// | a [`Table`](crate::Table) | the same, and 4 to 14 bytes more a state |
///
/// A space of more than 2^32 ranks takes 4 bytes more a state. The bitmap is reserved at once, and
/// counts towards [`max_memory`](crate::Search::max_memory). It is not touched until one rank in 4,096
/// has been visited, so a short query in a huge space is cheap.
#[derive(Debug)]
#[non_exhaustive]
pub struct ByRank;

impl Store for ByRank {
    type Paths<S> = Ordered<S, RankIndex>;
    type Counts<S> = Sweep;
    type Directory = ();

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S> {
        Ordered::new(RankIndex::default(), setup)
    }

    /// A sweep keeps no old layers either way.
    fn for_counts<S>(&self, _: Setup<'_, S>) -> Sweep {
        Sweep::default()
    }
}

/// The store of [`Search::packed`](crate::Search::packed), for states that pack into a `W`.
#[derive(Debug)]
pub struct ByWord<W>(pub(crate) PhantomData<W>);

impl<W: Word> Store for ByWord<W> {
    type Paths<S> = SortedStore<W>;
    type Counts<S> = SortedStore<W>;
    type Directory = ();

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> SortedStore<W> {
        SortedStore::new(Site::Memory, setup.purpose)
    }

    fn for_counts<S>(&self, setup: Setup<'_, S>) -> SortedStore<W> {
        SortedStore::new(Site::Memory, setup.purpose)
    }
}

#[cfg(feature = "encoded")]
impl Store for Encoded {
    type Paths<S> = SortedStore<Self>;
    type Counts<S> = SortedStore<Self>;
    type Directory = ();

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> SortedStore<Self> {
        SortedStore::new(Site::Memory, setup.purpose)
    }

    fn for_counts<S>(&self, setup: Setup<'_, S>) -> SortedStore<Self> {
        SortedStore::new(Site::Memory, setup.purpose)
    }
}

/// The store of [`Search::on_disk`](crate::Search::on_disk). `W` is the word that states pack into, or
/// `Encoded`.
#[cfg(feature = "disk")]
#[derive(Debug)]
pub struct OnDisk<W>(Place, PhantomData<W>);

#[cfg(feature = "disk")]
impl<W> OnDisk<W> {
    pub(crate) fn new(folder: &Path, label: &str) -> Self {
        Self(Place { folder: folder.into(), label: label.into() }, PhantomData)
    }
}

#[cfg(feature = "disk")]
impl<W: RecordFormat> Store for OnDisk<W> {
    type Paths<S> = SortedStore<W>;
    type Counts<S> = SortedStore<W>;
    type Directory = ();

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> SortedStore<W> {
        SortedStore::new(Site::Folder(self.0.clone()), setup.purpose)
    }

    fn for_counts<S>(&self, setup: Setup<'_, S>) -> SortedStore<W> {
        SortedStore::new(Site::Folder(self.0.clone()), setup.purpose)
    }
}

/// The store of [`Search::across`](crate::Search::across): this process's part of a `St`, which is
/// [`ByWord`], `Encoded` or `OnDisk`.
#[cfg(feature = "cluster")]
#[derive(Debug)]
pub struct Across<St> {
    pub(crate) store: St,
    pub(crate) cluster: Cluster,
}

/// A choice of store that can be divided among processes.
#[cfg(feature = "cluster")]
#[diagnostic::on_unimplemented(
    message = "a search across processes needs the packed, the encoded or the disk store",
    note = "call `packed`, `encoded` or `on_disk` before `across`",
    note = "in generic code, add the bound `Across<St>: Store`"
)]
pub trait Divisible {
    type Format: RecordFormat;

    fn site(&self) -> Site {
        Site::Memory
    }
}

#[cfg(feature = "cluster")]
impl<W: Word> Divisible for ByWord<W> {
    type Format = W;
}

#[cfg(all(feature = "cluster", feature = "encoded"))]
impl Divisible for Encoded {
    type Format = Self;
}

#[cfg(all(feature = "cluster", feature = "disk"))]
impl<W: RecordFormat> Divisible for OnDisk<W> {
    type Format = W;

    fn site(&self) -> Site {
        Site::Folder(self.0.clone())
    }
}

#[cfg(feature = "cluster")]
impl<St: Divisible> Store for Across<St> {
    type Paths<S> = SortedStore<St::Format>;
    type Counts<S> = SortedStore<St::Format>;
    type Directory = ();

    fn for_paths<S>(&self, setup: Setup<'_, S>) -> Self::Paths<S> {
        SortedStore::new(self.store.site(), setup.purpose).across(&self.cluster)
    }

    fn for_counts<S>(&self, setup: Setup<'_, S>) -> Self::Counts<S> {
        self.for_paths(setup)
    }
}
