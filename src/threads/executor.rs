//! A query's moves, with the threads that may make them.
//!
//! A search on one thread needs nothing to be `Sync`, so no store may ask for that. An executor that
//! has a pool carries the proof instead: a function that views its moves as a `Sync` trait object.

use std::borrow::Borrow;
use std::sync::{Arc, Mutex};

use super::pool::Pool;
use super::queue::Queue;
use crate::error::Stop;
use crate::limits::Meter;

type AsSync<M> = for<'a> fn(&'a M) -> &'a (dyn Borrow<M> + Sync + 'a);

#[derive(Debug)]
pub struct Executor<M> {
    pub(crate) moves: M,
    team: Option<(Arc<Pool>, AsSync<M>)>,
}

impl<M> Executor<M> {
    #[inline]
    pub(crate) fn on_caller(moves: M) -> Self {
        Self { moves, team: None }
    }

    pub(crate) fn on_pool(moves: M, pool: &Arc<Pool>) -> Self
    where
        M: Sync,
    {
        Self { moves, team: Some((Arc::clone(pool), |moves| moves)) }
    }

    /// Whether a layer with this number of `states` is worth waking other threads for.
    #[inline(always)]
    pub(crate) fn is_worth_sharing(&self, states: u64, meter: &Meter<'_>) -> bool {
        self.team().is_some_and(|(pool, _)| pool.threads() > 1)
            && states >= meter.thresholds.shared_layer
    }

    /// The pool, if there is one, and the moves as its workers can use them.
    #[inline]
    pub(crate) fn team(&self) -> Option<(&Pool, &(dyn Borrow<M> + Sync))> {
        self.team.as_ref().map(|(pool, as_sync)| (&**pool, as_sync(&self.moves)))
    }

    /// The same with the moves behind the trait object that `kernel` makes of them.
    pub(crate) fn workers<'a, K: ?Sized>(
        &'a self,
        kernel: fn(&'a M) -> &'a K,
    ) -> Workers<'a, K, impl Fn() -> Option<&'a K> + Sync> {
        let (pool, moves) = self.team().unzip();
        Workers { own: kernel(&self.moves), pool, shared: move || Some(kernel(moves?.borrow())) }
    }
}

/// An executor whose moves lie in a kernel `K`: the loop that makes them, with its type erased. A store
/// that holds only numbers is thereby compiled once, for every space and number of threads.
pub(crate) struct Workers<'a, K: ?Sized, F: ?Sized = dyn Fn() -> Option<&'a K> + Sync + 'a> {
    /// The kernel, for the calling thread.
    pub(crate) own: &'a K,
    pool: Option<&'a Pool>,
    shared: F,
}

impl<K: ?Sized> Workers<'_, K> {
    pub(crate) fn threads(&self) -> usize {
        self.pool.map_or(1, Pool::threads)
    }

    /// The number of workers that a layer with this number of `states` is worth.
    pub(crate) fn count_for(&self, states: u64, meter: &Meter<'_>) -> usize {
        if states >= meter.thresholds.shared_layer { self.threads() } else { 1 }
    }

    /// Calls `job` on each item, a worker each. Each has one of `tasks` to begin with, and then all
    /// take the rest in order.
    pub(crate) fn share<T: Send, I: Iterator<Item: Send> + Send>(
        &self,
        items: &mut [T],
        tasks: I,
        meter: &mut Meter<'_>,
        job: impl Fn(&mut T, Queue<'_, I>, &K, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        if let (Some(pool), 2..) = (self.pool, items.len()) {
            let kernel = &self.shared;
            return pool.share(items.iter_mut(), tasks, meter, |item, queue, meter| {
                job(item, queue, kernel().expect("a pool comes with shared moves"), meter)
            });
        }
        job(&mut items[0], Queue { first: None, rest: &Mutex::new(Some(tasks)) }, self.own, meter)
    }
}
