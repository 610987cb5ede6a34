//! Runs a query: readies its stores and its meter, calls its engine, and clears up.
//!
//! The starts and the goal test arrive here with their types erased, so nothing from here down is
//! compiled again for each call.

use std::hash::Hash;
use std::{mem, slice};

use super::{Keep, Search};
use crate::answer::{Layers, Origin, Outcome, ShortestPaths, Statistics, Table};
use crate::engine::{self, Ends, Guide, Query, ThreadsFor, Undoing};
use crate::error::{Error, Stop};
use crate::meter::{Call, Meter};
use crate::space::{Direction, ReversibleSpace, Space};
use crate::store::{Buffers, LookupFor, Open, Store, StoreFor, Test};

type Sides<'a, S, St, const N: usize> = [&'a mut <St as Open>::Paths<S>; N];

/// The first of `states` that is a goal. The limits are polled before each, as a test may be slow.
#[inline]
pub(super) fn first_where<S>(
    states: &[S],
    mut is_goal: impl FnMut(&S) -> bool,
    meter: &mut Meter<'_>,
) -> Result<Option<usize>, Stop> {
    let is_watched = meter.is_watched();
    for (at, state) in states.iter().enumerate() {
        if is_watched {
            meter.poll_before(Call::GoalTest)?;
        }
        if is_goal(state) {
            return Ok(Some(at));
        }
    }
    Ok(None)
}

impl<S: Clone + Eq + Hash, Sp, St: Store, T, K, P: FnMut(&Statistics)> Search<S, Sp, St, T, K, P> {
    pub(super) fn bfs_by(
        &mut self,
        starts: Ends<'_, S>,
        first_goal: &mut Test<'_, S>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.find(|[side], query| engine::forward(side, query, starts, first_goal))
    }

    pub(super) fn guided_by(
        &mut self,
        starts: Ends<'_, S>,
        first_goal: &mut Test<'_, S>,
        guide: &mut dyn Guide<S, Sp, St::Paths<S>>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: Space<S>,
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.find(|[side], query| engine::guided(side, query, starts, first_goal, guide))
    }

    pub(super) fn bidirectional_by(
        &mut self,
        starts: Ends<'_, S>,
        goals: Ends<'_, S>,
    ) -> Result<Outcome<S>, Error>
    where
        Sp: ReversibleSpace<S>,
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.find(|sides, query| engine::bidirectional(sides, query, starts, goals))
    }

    pub(super) fn all_paths_by(
        &mut self,
        starts: Ends<'_, S>,
        first_goal: &mut Test<'_, S>,
    ) -> Result<ShortestPaths<S, Sp::Rules>, Error>
    where
        Sp: Space<S>,
        St: LookupFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        self.find(|[side], mut query| {
            let graph = engine::all_paths(side, &mut query, starts, first_goal)?;
            let all = ShortestPaths::new(graph, query.rules);
            match all.first_path(query.meter)? {
                Some(path) if first_goal(slice::from_ref(path.end()), query.meter)?.is_none() => {
                    Err(Stop::GoalNotSymmetric)
                }
                _ => Ok(all),
            }
        })
    }

    pub(super) fn tabulate<D: Direction<S, Sp>>(
        &mut self,
        starts: Ends<'_, S>,
        origin: Origin,
        undoing: Undoing<S, Sp::Rules>,
    ) -> Result<Table<S, Sp::Rules, St>, Error>
    where
        Sp: Space<S>,
        St: LookupFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
    {
        let (fresh, mut layers) = (self.store.for_paths(), Layers::NONE);
        let table = self.find(|[side], mut query| {
            query.undoing = undoing;
            let starts = engine::explore::<D, _, _, _>(side, &mut query, starts, &mut layers)?;
            let found = (&mut layers, starts);
            Table::new(mem::replace(side, fresh), query.rules, origin, found, query.meter)
        });
        table.map_err(|error| error.with_layers(layers))
    }
}

impl<S, Sp: Space<S>, St: Store, T, K, P: FnMut(&Statistics)> Search<S, Sp, St, T, K, P> {
    pub(super) fn count(&mut self, starts: Ends<'_, S>) -> Result<Layers, Error>
    where
        S: Clone + Eq + Hash,
        St: StoreFor<S, Sp::Rules>,
        T: ThreadsFor<S, Sp, St>,
        K: Keep,
    {
        self.sides = [None, None];
        let counter =
            self.counter.get_or_insert_with(|| self.store.for_counts(K::IS_FRONTIER_ONLY));
        let mut query =
            Query::new(&mut self.space, &self.threads, &mut self.meter, &mut self.examined);
        if K::IS_FRONTIER_ONLY {
            query.undoing = Undoing::ByMoves;
        }
        inherit(&mut [&mut *counter], || self.store.for_counts(K::IS_FRONTIER_ONLY), query.meter);
        let mut layers = Layers::NONE;
        match finish([counter], query, |[it], query| engine::count(it, query, starts, &mut layers))
        {
            Ok(()) => Ok(layers),
            Err(stop) => Err(Meter::error(&self.meter, stop).with_layers(layers)),
        }
    }

    /// Readies `N` sides for a query for paths.
    #[inline]
    pub(super) fn begin<const N: usize>(
        &mut self,
    ) -> (Sides<'_, S, St, N>, Query<'_, '_, S, Sp, T>) {
        self.counter = None;
        let (sides, unused) =
            self.sides.split_first_chunk_mut().expect("a query has one side or two");
        unused.fill_with(|| None);
        let mut sides =
            sides.each_mut().map(|side| side.get_or_insert_with(|| self.store.for_paths()));
        inherit(&mut sides, || self.store.for_paths(), &mut self.meter);
        (sides, Query::new(&mut self.space, &self.threads, &mut self.meter, &mut self.examined))
    }

    #[inline]
    fn find<const N: usize, Answer>(
        &mut self,
        engine: impl FnOnce([&mut St::Paths<S>; N], Query<'_, '_, S, Sp, T>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Error> {
        let (sides, query) = self.begin();
        finish(sides, query, engine).map_err(|stop| Meter::error(&self.meter, stop))
    }
}

/// Starts the meter on the buffers that earlier queries have left. Under a memory limit, what those
/// happened to need must not decide whether this one fits.
#[inline]
fn inherit<V: Buffers>(stores: &mut [&mut V], fresh: impl Fn() -> V, meter: &mut Meter<'_>) {
    let bytes = |stores: &[&mut V]| stores.iter().map(|store| store.bytes()).sum();
    if meter.limits.max_memory < usize::MAX {
        stores.iter_mut().for_each(|store| store.trim());
        if bytes(stores) > meter.limits.max_memory {
            stores.iter_mut().for_each(|store| **store = fresh());
        }
    }
    meter.begin(bytes(stores));
}

/// Runs `engine`, and then lets its stores save what they have.
#[inline]
fn finish<'q, 'm, S, Sp: Space<S>, T, V: Buffers, const N: usize, Answer>(
    stores: [&mut V; N],
    query: Query<'q, 'm, S, Sp, T>,
    engine: impl FnOnce([&mut V; N], Query<'q, 'm, S, Sp, T>) -> Result<Answer, Stop>,
) -> Result<Answer, Stop> {
    let mut stores = InUse(stores);
    let mut answer = V::begin(&mut stores.0, query.meter)
        .and_then(|()| engine(stores.0.each_mut().map(|store| &mut **store), query));
    let mut settle = |step: &mut dyn FnMut(Option<&Stop>) -> Result<(), Stop>| {
        if let Err(stop) = step(answer.as_ref().err()) {
            answer = Err(stop);
        }
    };
    settle(&mut |stop| stores.0[0].conclude(stop));
    settle(&mut |stop| stores.0.iter_mut().try_for_each(|store| store.save(stop)));
    settle(&mut |stop| stores.0[0].conclude(stop));
    answer.map_err(|stop| {
        let explanations = stores.0.iter().map(|store| store.explain(&stop));
        explanations.reduce(Option::and).flatten().unwrap_or(stop)
    })
}

/// Clears a query's stores however it ends, so that even a panic lets go of a folder.
struct InUse<'a, V: Buffers, const N: usize>([&'a mut V; N]);

impl<V: Buffers, const N: usize> Drop for InUse<'_, V, N> {
    #[inline]
    fn drop(&mut self) {
        self.0.iter_mut().for_each(|store| store.clear());
    }
}
