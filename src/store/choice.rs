//! The public types and traits by which a `Search` names its store.

use std::fmt;
use std::hash::BuildHasher;
use std::marker::PhantomData;
#[cfg(feature = "disk")]
use std::path::Path;
use std::sync::Arc;

use super::dense::Sweep;
use super::hasher::{DefaultHashing, Hashing};
use super::ordered::{HashIndex, Ordered, RankIndex};
#[cfg(feature = "cluster")]
use super::sorted::Cluster;
#[cfg(feature = "encoded")]
use super::sorted::Encoded;
#[cfg(feature = "disk")]
use super::sorted::Place;
use super::sorted::{Form, Purpose, Site, SortedStore};
use super::traits::{Layered, Lookup, Trace};
use crate::limits::Ledger;
use crate::state::Word;

/// A choice of store: [`Hashed`], [`HashedBy`], [`ByRank`], [`ByWord`], `Encoded`, `OnDisk` or
/// `Across`.
///
/// This trait is sealed. Name it only to write code that is generic over searches.
pub trait Store {
    #[doc(hidden)]
    type Paths<S>;
    #[doc(hidden)]
    type Counts<S>;

    /// An empty store, which allocates nothing yet.
    #[doc(hidden)]
    fn for_paths<S>(&self, ledger: &Arc<Ledger>) -> Self::Paths<S>;

    #[doc(hidden)]
    fn for_counts<S>(&self, is_frontier_only: bool, ledger: &Arc<Ledger>) -> Self::Counts<S>;
}

/// A [`Store`] that can hold states of type `S` under the rules `R`.
///
/// This trait is sealed.
pub trait StoreFor<S, R>: Store<Paths<S>: Trace<S, R>, Counts<S>: Layered<S, R>> {}

impl<S, R, St: Store<Paths<S>: Trace<S, R>, Counts<S>: Layered<S, R>>> StoreFor<S, R> for St {}

/// A [`StoreFor`] in which a state can be looked up: a hashed or a ranked one. Tables,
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
impl InMemory for ByRank {}
impl<W> InMemory for ByWord<W> {}
#[cfg(feature = "encoded")]
impl InMemory for Encoded {}

/// A choice of store that hashes whole states.
#[diagnostic::on_unimplemented(
    message = "this query runs only with the hashed store, which is the default",
    note = "`guided` searches under a lower bound in the ranked, the packed and the encoded store"
)]
pub trait Hashes {
    type Hashing: Hashing;

    fn hashing(&self) -> &Self::Hashing;
}

impl Hashes for Hashed {
    type Hashing = DefaultHashing;

    fn hashing(&self) -> &DefaultHashing {
        &DefaultHashing
    }
}

impl<H: BuildHasher> Hashes for HashedBy<H> {
    type Hashing = Arc<H>;

    fn hashing(&self) -> &Arc<H> {
        &self.0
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
    type Paths<S> = Ordered<S, HashIndex<DefaultHashing>>;
    type Counts<S> = Self::Paths<S>;

    #[inline]
    fn for_paths<S>(&self, ledger: &Arc<Ledger>) -> Self::Paths<S> {
        self.for_counts(false, ledger)
    }

    #[inline]
    fn for_counts<S>(&self, is_frontier_only: bool, ledger: &Arc<Ledger>) -> Self::Counts<S> {
        Ordered::new(HashIndex::new(DefaultHashing), is_frontier_only, ledger)
    }
}

/// The [`Hashed`] store with the hasher given to [`Search::hasher`](crate::Search::hasher).
pub struct HashedBy<H>(pub(crate) Arc<H>);

impl<H: BuildHasher> Store for HashedBy<H> {
    type Paths<S> = Ordered<S, HashIndex<Arc<H>>>;
    type Counts<S> = Self::Paths<S>;

    fn for_paths<S>(&self, ledger: &Arc<Ledger>) -> Self::Paths<S> {
        self.for_counts(false, ledger)
    }

    fn for_counts<S>(&self, is_frontier_only: bool, ledger: &Arc<Ledger>) -> Self::Counts<S> {
        Ordered::new(HashIndex::new(Arc::clone(&self.0)), is_frontier_only, ledger)
    }
}

impl<H> fmt::Debug for HashedBy<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HashedBy").finish_non_exhaustive()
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

    fn for_paths<S>(&self, ledger: &Arc<Ledger>) -> Self::Paths<S> {
        Ordered::new(RankIndex::default(), false, ledger)
    }

    /// A sweep keeps no old layers either way.
    fn for_counts<S>(&self, _: bool, _: &Arc<Ledger>) -> Sweep {
        Sweep::default()
    }
}

/// The store of [`Search::packed`](crate::Search::packed), for states that pack into a `W`.
#[derive(Debug)]
pub struct ByWord<W>(pub(crate) PhantomData<W>);

impl<W: Word> Store for ByWord<W> {
    type Paths<S> = SortedStore<W>;
    type Counts<S> = SortedStore<W>;

    fn for_paths<S>(&self, _: &Arc<Ledger>) -> SortedStore<W> {
        SortedStore::new(Site::Memory, Purpose::Paths)
    }

    fn for_counts<S>(&self, is_frontier_only: bool, _: &Arc<Ledger>) -> SortedStore<W> {
        SortedStore::new(Site::Memory, Purpose::Counts { is_frontier_only })
    }
}

#[cfg(feature = "encoded")]
impl Store for Encoded {
    type Paths<S> = SortedStore<Self>;
    type Counts<S> = SortedStore<Self>;

    fn for_paths<S>(&self, _: &Arc<Ledger>) -> SortedStore<Self> {
        SortedStore::new(Site::Memory, Purpose::Paths)
    }

    fn for_counts<S>(&self, is_frontier_only: bool, _: &Arc<Ledger>) -> SortedStore<Self> {
        SortedStore::new(Site::Memory, Purpose::Counts { is_frontier_only })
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
impl<W: Form> Store for OnDisk<W> {
    type Paths<S> = SortedStore<W>;
    type Counts<S> = SortedStore<W>;

    fn for_paths<S>(&self, _: &Arc<Ledger>) -> SortedStore<W> {
        SortedStore::new(Site::Folder(self.0.clone()), Purpose::Paths)
    }

    fn for_counts<S>(&self, is_frontier_only: bool, _: &Arc<Ledger>) -> SortedStore<W> {
        SortedStore::new(Site::Folder(self.0.clone()), Purpose::Counts { is_frontier_only })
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
pub trait Divisible:
    Store<Paths<()> = SortedStore<Self::Form>, Counts<()> = SortedStore<Self::Form>>
{
    type Form: Form;
}

#[cfg(feature = "cluster")]
impl<W: Word> Divisible for ByWord<W> {
    type Form = W;
}

#[cfg(all(feature = "cluster", feature = "encoded"))]
impl Divisible for Encoded {
    type Form = Self;
}

#[cfg(all(feature = "cluster", feature = "disk"))]
impl<W: Form> Divisible for OnDisk<W> {
    type Form = W;
}

#[cfg(feature = "cluster")]
impl<St: Divisible> Store for Across<St> {
    type Paths<S> = SortedStore<St::Form>;
    type Counts<S> = SortedStore<St::Form>;

    fn for_paths<S>(&self, ledger: &Arc<Ledger>) -> Self::Paths<S> {
        self.store.for_paths::<()>(ledger).across(&self.cluster)
    }

    fn for_counts<S>(&self, is_frontier_only: bool, ledger: &Arc<Ledger>) -> Self::Counts<S> {
        self.store.for_counts::<()>(is_frontier_only, ledger).across(&self.cluster)
    }
}
