//! How visited states are kept. A store knows layers and parents, and nothing of goals or paths.

mod hashed;
mod hasher;
mod raw;

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use self::hashed::HashedStore;
pub(crate) use self::hashed::StateSet;
use self::hasher::DefaultHashing;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Direction, Moves};

/// The states that one side of a search has visited, in canonical form.
///
/// After an error or a panic, only the methods of [`Buffers`] may be called.
pub trait Visited<S, F>: Buffers {
    /// Adds a state to layer 0, and returns whether it is new.
    fn add_start(&mut self, form: &S, forms: F, meter: &mut Meter<'_>) -> Result<bool, Cause>;

    /// Makes the newest layer the frontier, and begins the layer after it.
    fn next_layer(&mut self);

    /// Expands some more of the frontier, or returns false if it is all expanded.
    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<bool, Cause>
    where
        M: Moves<S, Forms = F>;

    /// The new states that the last `expand` found, which may be none. Before the first, the starts.
    fn found(&self) -> &[S];

    /// Drops the layers before the frontier. Of the methods below, none may be called after it.
    fn forget_old_layers(&mut self, forms: F, meter: &mut Meter<'_>) -> Result<(), Cause>;

    fn contains(&self, form: &S, forms: F) -> bool;

    /// `bounds` holds the number of states before each layer.
    fn depth_of(&self, form: &S, bounds: &[u64], forms: F) -> Option<usize>;

    /// The states at these positions, in order of discovery.
    fn states(&self, positions: Range<u64>, forms: F) -> impl ExactSizeIterator<Item = S>;

    /// Pushes `form`, its parent, and so on back to a start, and returns that start's position.
    /// `direction` is the one in which this store was expanded.
    fn trace(
        &self,
        form: &S,
        direction: Direction,
        forms: F,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause>;
}

/// The memory of a store, which outlives a query.
pub trait Buffers {
    /// Drops every state and keeps the memory, in time proportional to the number dropped.
    fn clear(&mut self);

    /// The size of the buffers, without what states own on the heap.
    fn bytes(&self) -> usize;
}

/// A choice of store: [`Hashed`] or [`HashedBy`].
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
