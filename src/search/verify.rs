//! `verify`.

use super::builder::Search;
use super::markers::{AllLayers, OneThread, Threads, ThreadsFor};
use super::property::Property;
use crate::answer::Verdicts;
use crate::counts::Statistics;
use crate::engine;
use crate::error::Error;
use crate::space::Space;
use crate::store::{Store, StoreFor};

/// # Properties
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, OneThread, AllLayers, P> {
    /// Checks several properties of the states that `starts` can reach, in one pass, and finds a shortest path to a
    /// state that decides each. It takes every store that [`bfs`](Self::bfs) does.
    ///
    /// The search ends with the layer that decides the last property, or when it runs out of states.
    ///
    /// ```
    /// use statewave::{Property, Search};
    ///
    /// let report = Search::from_fn(|&n: &u32| (n < 10).then_some(n + 2)).verify([0], [
    ///     Property::always("even", |n: &u32| n % 2 == 0),
    ///     Property::sometimes("six", |&n: &u32| n == 6),
    ///     Property::no_deadlock("goes on", |_| false),
    /// ])?;
    /// assert!(!report.holds());
    /// assert_eq!(report.outcome("goes on").unwrap().path().unwrap().end(), &10);
    /// assert_eq!(report.to_string(), "\
    /// even     holds
    /// six      holds: met at depth 3
    /// goes on  FAILS: deadlock at depth 5
    /// 6 states in all");
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// It fails as `bfs` does, and if two properties have one name. After a limit, the same query with the error's
    /// [`complete_depth`](Error::complete_depth) as its [`max_depth`](Self::max_depth) gives what had been decided.
    pub fn verify<'a>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        properties: impl IntoIterator<Item = Property<'a, S>>,
    ) -> Result<Verdicts<S>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
    {
        let starts = &mut starts.into_iter();
        let (query, questions) =
            (self.query(starts), &Vec::from_iter(properties.into_iter().map(|it| it.0)));
        self.run_one_way(|store, space, threads, meter| {
            let executor = &ThreadsFor::<S, Sp, St>::forwards(threads, space);
            engine::verify(
                query,
                questions,
                &|question, states, meter| question.first_decisive(states, &executor.moves, meter),
                store,
                executor,
                meter,
            )
        })
    }
}

#[cfg(feature = "parallel")]
impl<S, Sp, St: Store, P: FnMut(&Statistics)> Search<S, Sp, St, Threads, AllLayers, P> {
    /// As on one thread, with tests that the threads can share.
    pub fn verify<'a>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        properties: impl IntoIterator<Item = Property<'a, S, Threads>>,
    ) -> Result<Verdicts<S>, Error>
    where
        S: Sync,
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
        Threads: ThreadsFor<S, Sp, St>,
    {
        let starts = &mut starts.into_iter();
        let (query, questions) =
            (self.query(starts), &Vec::from_iter(properties.into_iter().map(|it| it.0)));
        self.run_one_way(|store, space, threads, meter| {
            let executor = &threads.forwards(space);
            let (pool, moves) = executor.team().expect("threads come with a pool");
            engine::verify(
                query,
                questions,
                &|question, states, meter| {
                    pool.position(states, meter, |part, meter| {
                        question.first_decisive(part, moves.borrow(), meter)
                    })
                },
                store,
                executor,
                meter,
            )
        })
    }
}
