//! Runs a query: readies its store and its meter, calls its engine, and clears up.
//!
//! The layered queries arrive here with the types of their starts and their goal test erased, so nothing from
//! here down is compiled again for each call.

use std::hash::Hash;
use std::mem;

use super::buffers::Buffers;
use super::builder::Search;
use super::markers::{Keep, ThreadsFor};
use crate::answer::{Origin, Outcome, ShortestPaths, Table};
use crate::counts::{Layers, Statistics};
use crate::engine::{self, Ends, Exploration, Goal, Query, Reversal};
use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
use crate::space::{ReversibleSpace, Space, Width};
use crate::store::{
    KeepsStates, Layered, Lookup, LookupFor, Nodes, Purpose, Reusable, Setup, Store, StoreFor,
};

impl<S, Sp, St: Store, T, K, P: FnMut(&Statistics)> Search<S, Sp, St, T, K, P> {
    pub(super) fn query<'a>(&self, starts: Ends<'a, S>) -> Query<'a, S> {
        Query { starts, sizer: self.sizer }
    }

    fn setup(&self, purpose: Purpose) -> Setup<'_, S> {
        Setup { purpose, sizer: self.sizer, ledger: &self.meter.ledger }
    }

    /// Starts the meter, and returns the store that `reuse` finds in the last query's buffers, or else a new one.
    /// Under a memory limit, what the last query happened to need must not decide whether this one fits.
    #[inline]
    pub(super) fn begin<V: Reusable>(
        &mut self,
        reuse: impl FnOnce(Buffers<S, St>) -> Option<V>,
        open: impl FnOnce(&Self) -> V,
    ) -> V {
        // Moving the buffers out copies their whole size, which a tiny first query would feel.
        let mut kept = match self.buffers {
            Buffers::None => None,
            _ => reuse(mem::take(&mut self.buffers)),
        };
        let max_memory = self.meter.limits.max_memory;
        if max_memory < usize::MAX {
            kept.iter_mut().for_each(V::trim);
            kept.take_if(|_| self.meter.ledger.held() > max_memory);
        }
        self.meter.begin();
        kept.unwrap_or_else(|| open(self))
    }

    /// For a query that keeps no store from one call to the next.
    pub(super) fn begin_without_store(&mut self) {
        self.buffers = Buffers::None;
        self.meter.begin();
    }

    /// Runs `engine` on a `store` from [`begin`](Self::begin), and then has `keep` make buffers of that. A panic
    /// drops the store, which also lets go of a folder.
    #[inline]
    fn run<V: Reusable, Answer>(
        &mut self,
        mut store: V,
        keep: impl FnOnce(V) -> Buffers<S, St>,
        engine: impl FnOnce(&mut V, &mut Sp, &T, &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Error> {
        let answer = engine(&mut store, &mut self.space, &self.threads, &mut self.meter);
        store.clear();
        self.buffers = keep(store);
        answer.map_err(|stop| self.meter.error(stop))
    }

    /// [Begins](Self::begin) a best-first search, whose costs have keys of type `W`.
    #[inline]
    pub(super) fn begin_on_nodes<W: Width>(&mut self) -> Nodes<S, W, St::Directory>
    where
        S: Clone + Eq,
        St: KeepsStates<S>,
    {
        self.begin(
            |kept| if let Buffers::Nodes(nodes) = kept { W::recover(nodes) } else { None },
            |search| Nodes::new(search.store.directory(), &search.meter.ledger),
        )
    }

    /// Runs the `engine` of such a search.
    #[inline]
    pub(super) fn run_on_nodes<W: Width, Answer>(
        &mut self,
        engine: impl FnOnce(
            &mut Nodes<S, W, St::Directory>,
            &mut Sp,
            &mut Meter<'_>,
        ) -> Result<Answer, Stop>,
    ) -> Result<Answer, Error>
    where
        S: Clone + Eq + Hash,
        St: KeepsStates<S>,
    {
        let nodes = self.begin_on_nodes();
        let keep = |nodes| Buffers::Nodes(W::erase(nodes));
        self.run(nodes, keep, |nodes, space, _, meter| engine(nodes, space, meter))
    }
}

/// Has an exploration fill a store `V`, over the moves of a space in one direction.
pub(super) type Explore<S, Sp, T, V> =
    fn(&mut Exploration<S>, Query<'_, S>, &mut V, &mut Sp, &T, &mut Meter<'_>) -> Result<(), Stop>;

impl<S, Sp: Space<S>, St: StoreFor<S, Sp::Rules>, T: ThreadsFor<S, Sp, St>, K, P>
    Search<S, Sp, St, T, K, P>
where
    P: FnMut(&Statistics),
{
    /// [Begins](Self::begin) a query that gives paths from one side.
    #[inline]
    pub(super) fn begin_one_way(&mut self) -> [St::Paths<S>; 1] {
        let mut stores = self.begin(
            |kept| if let Buffers::OneWay(store) = kept { Some(store) } else { None },
            |search| [search.store.for_paths(search.setup(Purpose::OneWay))],
        );
        stores.iter_mut().for_each(T::admit_to_paths);
        stores
    }

    /// Runs the `engine` of such a query.
    #[inline]
    pub(super) fn run_one_way<Answer>(
        &mut self,
        engine: impl FnOnce(&mut St::Paths<S>, &mut Sp, &T, &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Error> {
        let stores = self.begin_one_way();
        self.run(stores, Buffers::OneWay, |stores, space, threads, meter| {
            Layered::around(stores, meter, |[store], meter| engine(store, space, threads, meter))
        })
    }

    pub(super) fn bfs_by(
        &mut self,
        starts: Ends<'_, S>,
        goal: &mut dyn Goal<S>,
    ) -> Result<Outcome<S>, Error> {
        let query = self.query(starts);
        self.run_one_way(|store, space, threads, meter| {
            engine::forward(query, goal, store, &threads.forwards(space), meter)
        })
    }

    pub(super) fn all_paths_by(
        &mut self,
        starts: Ends<'_, S>,
        goal: &mut dyn Goal<S>,
    ) -> Result<ShortestPaths<S, Sp::Rules>, Error>
    where
        St: LookupFor<S, Sp::Rules>,
    {
        let query = self.query(starts);
        self.run_one_way(|store, space, threads, meter| {
            engine::all_paths(query, goal, store, &threads.forwards(space), meter)
        })
    }

    pub(super) fn bidirectional_by(
        &mut self,
        starts: Ends<'_, S>,
        goals: Ends<'_, S>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: ReversibleSpace<S>,
    {
        let query = self.query(starts);
        let purposes = [Purpose::FromStarts, Purpose::FromGoals];
        let mut stores = self.begin(
            |kept| if let Buffers::BothWays(stores) = kept { Some(stores) } else { None },
            |search| purposes.map(|purpose| search.store.for_paths(search.setup(purpose))),
        );
        stores.iter_mut().for_each(T::admit_to_paths);
        self.run(stores, Buffers::BothWays, |stores, space, threads, meter| {
            let (forwards, backwards) = threads.both_ways(space);
            Layered::around(stores, meter, |stores, meter| {
                engine::bidirectional(query, goals, stores, &forwards, &backwards, meter)
            })
        })
    }

    pub(super) fn count(&mut self, starts: Ends<'_, S>) -> Result<Layers, Error>
    where
        K: Keep,
    {
        let query = self.query(starts);
        let is_frontier_only = K::IS_FRONTIER_ONLY.0;
        let mut stores = self.begin(
            |kept| if let Buffers::Counts(store) = kept { Some(store) } else { None },
            |search| [search.store.for_counts(search.setup(Purpose::Counts { is_frontier_only }))],
        );
        stores.iter_mut().for_each(T::admit_to_counts);
        let reversal = if is_frontier_only { Reversal::Undirected } else { Reversal::NotNeeded };
        let mut exploration = Exploration::for_counts();
        let counted = self.run(stores, Buffers::Counts, |stores, space, threads, meter| {
            Layered::around(stores, meter, |[store], meter| {
                exploration.explore(query, store, &threads.forwards(space), reversal, meter)
            })
        });
        exploration.conclude(counted).map(|((), layers)| layers)
    }

    /// Makes a table of the store that `explore` has filled.
    pub(super) fn tabulate(
        &mut self,
        origin: Origin,
        ends: Ends<'_, S>,
        explore: Explore<S, Sp, T, St::Paths<S>>,
    ) -> Result<Table<S, Sp::Rules, St>, Error>
    where
        St: LookupFor<S, Sp::Rules>,
    {
        let query = self.query(ends);
        let [mut store] = self.begin_one_way();
        let Self { space, threads, meter, .. } = self;
        let mut exploration = Exploration::for_paths();
        let bounds = explore(&mut exploration, query, &mut store, space, threads, meter)
            .and_then(|()| store.finish(meter))
            .and_then(|()| List::with_capacity(exploration.sizes.len() + 1, meter));
        let starts = exploration.starts.take().unwrap_or_default();
        let (bounds, layers) = exploration.conclude(bounds.map_err(|stop| meter.error(stop)))?;
        meter.open_new_ledger();
        Ok(Table::new(store, Sp::rules(space).clone(), origin, starts, layers, bounds.into_vec()))
    }
}
