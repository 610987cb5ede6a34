//! The public types and traits by which a `Search` names its store.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::hashed::HashedStore;
use super::hasher::DefaultHashing;
use super::ranked::RankedStore;
use super::{Buffers, Indexed, Visited};

/// A choice of store: [`Hashed`], [`HashedBy`], [`ByRank`] or `OnDisk`.
///
/// This trait is sealed. Name it only to write code that is generic over searches.
pub trait Store: Open {}

impl<St: Open> Store for St {}

pub trait Open {
    type Visited<S>: Buffers;

    /// An empty store. It allocates nothing yet.
    fn open<S>(&self) -> Self::Visited<S>;
}

/// A [`Store`] that can hold states of type `S` under the rules `R`.
///
/// This trait is sealed.
pub trait StoreFor<S, R>: Store + Open<Visited<S>: Visited<S, R>> {}

impl<S, R, St: Open<Visited<S>: Visited<S, R>>> StoreFor<S, R> for St {}

/// A [`StoreFor`] in which a state can be looked up: any but `OnDisk`. Every query except `bfs` and
/// `layer_sizes` needs one.
///
/// This trait is sealed.
pub trait LookupFor<S, R>: StoreFor<S, R> + Open<Visited<S>: Indexed<S, R>> {}

impl<S, R, St: Open<Visited<S>: Indexed<S, R>>> LookupFor<S, R> for St {}

/// The default store: a hash table of whole states, with the default hasher.
///
/// A state takes its own size and 8.1 bytes more, and up to 1.7 times that just after the store
/// has grown. Each side of a search holds at most `u32::MAX` states.
///
/// The hasher is fast and deterministic, and does not resist keys that are chosen to collide. For
/// states from an untrusted source, pass [`RandomState`](std::hash::RandomState) to
/// [`Search::hasher`](crate::Search::hasher).
#[derive(Debug)]
#[non_exhaustive]
pub struct Hashed;

impl Open for Hashed {
    type Visited<S> = HashedStore<S, DefaultHashing>;

    #[inline]
    fn open<S>(&self) -> Self::Visited<S> {
        HashedStore::new(DefaultHashing)
    }
}

/// The [`Hashed`] store with the hasher given to [`Search::hasher`](crate::Search::hasher).
pub struct HashedBy<H>(pub(crate) Arc<H>);

impl<H: BuildHasher> Open for HashedBy<H> {
    type Visited<S> = HashedStore<S, Arc<H>>;

    fn open<S>(&self) -> Self::Visited<S> {
        HashedStore::new(Arc::clone(&self.0))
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
/// | `layer_sizes` | a little over 3 bits a rank, or 4 with threads |
/// | paths and walks | 1 bit a rank for each side, and 5 to 8 bytes a visited state |
/// | a [`Table`](crate::Table) | the same, and 4 to 8 bytes more a state |
///
/// A space of more than 2^32 ranks takes 4 bytes more a state. Bits that are never touched take
/// address space and count towards [`max_memory`](crate::Search::max_memory), but most systems give
/// them no real memory, so a short query in a huge space is cheap.
#[derive(Debug)]
#[non_exhaustive]
pub struct ByRank;

impl Open for ByRank {
    type Visited<S> = RankedStore<S>;

    fn open<S>(&self) -> RankedStore<S> {
        RankedStore::new()
    }
}
