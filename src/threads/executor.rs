//! A query's moves, with the threads that may make them.
//!
//! A search on one thread needs nothing to be `Sync`, so no store may ask for that. An executor that
//! has a pool carries the proof instead: a function that views its moves as a `Sync` trait object.

#[cfg(feature = "parallel")]
use std::borrow::Borrow;
#[cfg(feature = "parallel")]
use std::sync::Arc;
use std::sync::Mutex;

#[cfg(feature = "parallel")]
use super::pool::Pool;
use super::queue::Queue;
use crate::error::Stop;
use crate::limits::Meter;

#[cfg(feature = "parallel")]
type AsSync<M> = for<'a> fn(&'a M) -> &'a (dyn Borrow<M> + Sync + 'a);

#[derive(Debug)]
pub struct Executor<M> {
    pub(crate) moves: M,
    #[cfg(feature = "parallel")]
    team: Option<(Arc<Pool>, AsSync<M>)>,
}

impl<M> Executor<M> {
    #[inline]
    pub(crate) fn on_caller(moves: M) -> Self {
        Self {
            moves,
            #[cfg(feature = "parallel")]
            team: None,
        }
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn on_pool(moves: M, pool: &Arc<Pool>) -> Self
    where
        M: Sync,
    {
        Self { moves, team: Some((Arc::clone(pool), |moves| moves)) }
    }

    /// Whether a layer of so many states is worth waking other threads for.
    #[inline(always)]
    pub(crate) fn is_worth_sharing(&self, states: u64, meter: &Meter<'_>) -> bool {
        #[cfg(feature = "parallel")]
        let threads = self.team.as_ref().map_or(1, |(pool, _)| pool.threads());
        #[cfg(not(feature = "parallel"))]
        let threads = 1;
        threads > 1 && states >= meter.thresholds.shared_layer
    }

    /// The pool, if there is one, and the moves as its workers can use them.
    #[cfg(feature = "parallel")]
    #[inline]
    pub(crate) fn team(&self) -> Option<(&Pool, &(dyn Borrow<M> + Sync))> {
        self.team.as_ref().map(|(pool, as_sync)| (&**pool, as_sync(&self.moves)))
    }

    /// The same with the moves behind the trait object that `kernel` makes of them.
    pub(crate) fn workers<'a, K: ?Sized>(
        &'a self,
        kernel: fn(&'a M) -> &'a K,
    ) -> Workers<'a, K, impl Fn() -> Option<&'a K> + Sync> {
        #[cfg(feature = "parallel")]
        let (pool, moves) = self.team().unzip();
        Workers {
            own: kernel(&self.moves),
            #[cfg(feature = "parallel")]
            pool,
            #[cfg(feature = "parallel")]
            shared: move || Some(kernel(moves?.borrow())),
            #[cfg(not(feature = "parallel"))]
            shared: || None,
        }
    }
}

/// An executor whose moves lie in a kernel `K`: the loop that makes them, with its type erased. A store
/// that holds only numbers is thereby compiled once, for every space and number of threads.
pub(crate) struct Workers<'a, K: ?Sized, F: ?Sized = dyn Fn() -> Option<&'a K> + Sync + 'a> {
    /// The kernel, for the calling thread.
    pub(crate) own: &'a K,
    #[cfg(feature = "parallel")]
    pool: Option<&'a Pool>,
    #[cfg_attr(not(feature = "parallel"), expect(dead_code, reason = "there is one worker"))]
    shared: F,
}

impl<K: ?Sized> Workers<'_, K> {
    pub(crate) fn threads(&self) -> usize {
        #[cfg(feature = "parallel")]
        if let Some(pool) = self.pool {
            return pool.threads();
        }
        1
    }

    /// The number of workers that a layer of so many states is worth.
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
        #[cfg(feature = "parallel")]
        if let (Some(pool), 2..) = (self.pool, items.len()) {
            let kernel = &self.shared;
            return pool.share(items.iter_mut(), tasks, meter, |item, queue, meter| {
                job(item, queue, kernel().expect("a pool comes with shared moves"), meter)
            });
        }
        job(&mut items[0], Queue { first: None, rest: &Mutex::new(Some(tasks)) }, self.own, meter)
    }
}
