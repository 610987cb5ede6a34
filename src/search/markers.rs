//! The types and traits by which a `Search` names its threads, and the layers that it keeps.

use std::sync::Arc;

use crate::engine::Pruned;
use crate::limits::WorkerMeter;
use crate::space::{Moves, ReversibleSpace, Space, SyncSpace};
use crate::store::{Store, SyncStore};
use crate::threads::{Executor, Pool};

/// Which layers a [`Search`](crate::Search) keeps: [`AllLayers`] or [`FrontierOnly`].
///
/// This trait is sealed.
pub trait Keep {
    #[doc(hidden)]
    const IS_FRONTIER_ONLY: Flag;
}

/// No other crate can name it, which seals a trait.
#[derive(Debug)]
pub struct Flag(pub(super) bool);

/// Marks a [`Search`](crate::Search) that keeps every layer, as it does by default.
#[derive(Debug)]
#[non_exhaustive]
pub struct AllLayers;

impl Keep for AllLayers {
    const IS_FRONTIER_ONLY: Flag = Flag(false);
}

/// Marks a [`Search`](crate::Search) under [`frontier_only`](crate::Search::frontier_only).
#[derive(Debug)]
#[non_exhaustive]
pub struct FrontierOnly;

impl Keep for FrontierOnly {
    const IS_FRONTIER_ONLY: Flag = Flag(true);
}

/// Marks a [`Search`](crate::Search) under [`bottom_up`](crate::Search::bottom_up).
#[derive(Debug)]
#[non_exhaustive]
pub struct BottomUp;

/// A choice of threads that can expand the space `Sp` in the store `St`.
///
/// [`OneThread`] always can. This trait is sealed.
pub trait ThreadsFor<S, Sp: Space<S>, St: Store> {
    #[doc(hidden)]
    fn forwards(&self, space: &mut Sp) -> Executor<impl Moves<State = S, Rules = Sp::Rules>>;

    #[doc(hidden)]
    fn both_ways(
        &self,
        space: &mut Sp,
    ) -> (
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
    )
    where
        Sp: ReversibleSpace<S>;

    #[doc(hidden)]
    fn pruned<H: Sync>(
        &self,
        space: &mut Sp,
        lower_bound: H,
        meter: WorkerMeter,
    ) -> Executor<Pruned<impl Moves<State = S, Rules = Sp::Rules>, H>> {
        Executor::on_caller(Pruned::new(Sp::forwards(space), lower_bound, meter))
    }

    #[doc(hidden)]
    fn admit_to_paths(_store: &mut St::Paths<S>) {}

    #[doc(hidden)]
    fn admit_to_counts(_store: &mut St::Counts<S>) {}
}

/// Marks a [`Search`](crate::Search) that runs on the calling thread, as it does by default.
#[derive(Debug)]
#[non_exhaustive]
pub struct OneThread;

#[diagnostic::on_unimplemented(
    message = "`astar` and the queries with costs run on one thread",
    note = "leave out `threads`, or use `guided` or `idastar`, which search under a lower bound on several"
)]
pub trait Alone {}

impl Alone for OneThread {}

impl<S, Sp: Space<S>, St: Store> ThreadsFor<S, Sp, St> for OneThread {
    #[inline]
    fn forwards(&self, space: &mut Sp) -> Executor<impl Moves<State = S, Rules = Sp::Rules>> {
        Executor::on_caller(Sp::forwards(space))
    }

    #[inline]
    fn both_ways(
        &self,
        space: &mut Sp,
    ) -> (
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
    )
    where
        Sp: ReversibleSpace<S>,
    {
        let (forth, back) = Sp::both_ways(space);
        (Executor::on_caller(forth), Executor::on_caller(back))
    }
}

/// Marks a [`Search`](crate::Search) under [`threads`](crate::Search::threads).
#[derive(Debug)]
pub struct Threads(pub(super) Arc<Pool>);

impl<S, Sp: SyncSpace<S>, St: Store<Paths<S>: SyncStore, Counts<S>: SyncStore>>
    ThreadsFor<S, Sp, St> for Threads
{
    fn forwards(&self, space: &mut Sp) -> Executor<impl Moves<State = S, Rules = Sp::Rules>> {
        Executor::on_pool(Sp::share_forwards(space), &self.0)
    }

    fn both_ways(
        &self,
        space: &mut Sp,
    ) -> (
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
        Executor<impl Moves<State = S, Rules = Sp::Rules>>,
    )
    where
        Sp: ReversibleSpace<S>,
    {
        let (forth, back) = (Sp::share_forwards(space), Sp::share_backwards::<Sp>(space));
        (Executor::on_pool(forth, &self.0), Executor::on_pool(back, &self.0))
    }

    fn pruned<H: Sync>(
        &self,
        space: &mut Sp,
        lower_bound: H,
        meter: WorkerMeter,
    ) -> Executor<Pruned<impl Moves<State = S, Rules = Sp::Rules>, H>> {
        Executor::on_pool(Pruned::new(Sp::share_forwards(space), lower_bound, meter), &self.0)
    }

    fn admit_to_paths(store: &mut St::Paths<S>) {
        store.allow_threads();
    }

    fn admit_to_counts(store: &mut St::Counts<S>) {
        store.allow_threads();
    }
}
