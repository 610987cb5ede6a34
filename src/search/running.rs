//! Runs a query: readies its stores and its meter, calls its engine, and clears up.
//!
//! The starts and the goal test arrive here with their types erased, so nothing from here down is
//! compiled again for each call.

use std::mem;
use std::sync::Arc;

use super::builder::Search;
use super::markers::{Keep, ThreadsFor};
use crate::answer::{Origin, Outcome, ShortestPaths, Starts, Table};
use crate::counts::{Layers, Statistics};
use crate::engine::{self, Census, Ends, Undoing};
use crate::error::{Error, Stop};
use crate::limits::{Ledger, List, Meter};
use crate::space::{ReversibleSpace, Space};
use crate::store::{Layered, Lookup, LookupFor, Store, StoreFor, Test};

impl<S, Sp: Space<S>, St: Store, T: ThreadsFor<S, Sp, St>, K, P: FnMut(&Statistics)>
    Search<S, Sp, St, T, K, P>
{
    pub(super) fn bfs_by(
        &mut self,
        starts: Ends<'_, S>,
        first_goal: &mut Test<'_, S>,
    ) -> Result<Outcome<S>, Error>
    where
        St: StoreFor<S, Sp::Rules>,
    {
        self.find(|[side], space, threads, meter| {
            engine::forward(side, &threads.forwards(space), starts, first_goal, meter)
        })
    }

    pub(super) fn bidirectional_by(&mut self, ends: [Ends<'_, S>; 2]) -> Result<Outcome<S>, Error>
    where
        Sp: ReversibleSpace<S>,
        St: StoreFor<S, Sp::Rules>,
    {
        let undoing = Undoing::both_ways::<Sp>();
        self.find(|sides, space, threads, meter| {
            engine::bidirectional(sides, &threads.both_ways(space), undoing, ends, meter)
        })
    }

    pub(super) fn all_paths_by(
        &mut self,
        starts: Ends<'_, S>,
        first_goal: &mut Test<'_, S>,
    ) -> Result<ShortestPaths<S, Sp::Rules>, Error>
    where
        St: LookupFor<S, Sp::Rules>,
    {
        self.find(|[side], space, threads, meter| {
            engine::all_paths(side, &threads.forwards(space), starts, first_goal, meter)
        })
    }

    /// Makes a table of the store that `explore` has filled.
    pub(super) fn tabulate(
        &mut self,
        (origin, given): (Origin, Ends<'_, S>),
        explore: Explore<S, Sp, T, St::Paths<S>>,
    ) -> Result<Table<S, Sp::Rules, St>, Error>
    where
        St: LookupFor<S, Sp::Rules>,
    {
        let empty = self.store.for_paths(&self.meter.ledger);
        let mut census = Census::new(given, Some(Starts::default()));
        let filled = self.find(|[side], space, threads, meter| {
            explore(&mut census, side, space, threads, meter)?;
            side.finish(meter)?;
            Ok((mem::replace(side, empty), List::with_capacity(census.sizes.len() + 1, meter)?))
        });
        let starts = census.starts.take().unwrap_or_default();
        let ((store, bounds), layers) = census.conclude(filled)?;
        self.sides = [None, None];
        self.meter.open_new_ledger();
        let rules = Sp::rules(&self.space).clone();
        Ok(Table::new(store, rules, origin, starts, layers, bounds.into_vec()))
    }

    pub(super) fn count(&mut self, starts: Ends<'_, S>) -> Result<Layers, Error>
    where
        St: StoreFor<S, Sp::Rules>,
        K: Keep,
    {
        let Self { space, store, sides, counter, nodes, threads, meter, .. } = self;
        let (is_frontier_only, mut census) = (K::IS_FRONTIER_ONLY.0, Census::new(starts, None));
        let undoing = if is_frontier_only { Undoing::ByMoves } else { Undoing::NotAtAll };
        (*sides, *nodes) = Default::default();
        let [counter] = ready(counter, |ledger| store.for_counts(is_frontier_only, ledger), meter);
        T::admit_to_counts(counter);
        let counted = run([counter], meter, |[counter], meter| {
            census.fill(counter, &threads.forwards(space), &undoing, meter)
        });
        census.conclude(counted).map(|((), layers)| layers)
    }

    /// Runs `engine` on `N` stores for paths.
    #[inline]
    pub(super) fn find<const N: usize, Answer>(
        &mut self,
        engine: impl FnOnce([&mut St::Paths<S>; N], &mut Sp, &T, &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Error>
    where
        St: StoreFor<S, Sp::Rules>,
    {
        let Self { space, store, sides, counter, nodes, threads, meter, .. } = self;
        let (sides, unused) = sides.split_first_chunk_mut().expect("a query has one side or two");
        unused.fill_with(|| None);
        (*counter, *nodes) = Default::default();
        let mut sides = ready(sides, |ledger| store.for_paths(ledger), meter);
        sides.iter_mut().for_each(|side| T::admit_to_paths(side));
        run(sides, meter, |sides, meter| engine(sides, space, threads, meter))
    }
}

impl<S, Sp, St: Store, T, K, P> Search<S, Sp, St, T, K, P> {
    /// Frees the buffers that earlier queries have left, and starts the meter.
    pub(super) fn begin_without_store(&mut self) {
        (self.sides, self.counter, self.nodes) = Default::default();
        self.meter.begin();
    }
}

/// Has a census fill a store `V`, over the moves of a space in one direction.
pub(super) type Explore<S, Sp, T, V> =
    fn(&mut Census<'_, S>, &mut V, &mut Sp, &T, &mut Meter<'_>) -> Result<(), Stop>;

/// Starts the meter, with the stores that earlier queries have left in `slots` or with new ones. Under
/// a memory limit, what those happened to need must not decide whether this query fits.
#[inline]
pub(super) fn ready<'a, S, R, V: Layered<S, R>, const N: usize>(
    slots: &'a mut [Option<V>; N],
    open: impl Fn(&Arc<Ledger>) -> V,
    meter: &mut Meter<'_>,
) -> [&'a mut V; N] {
    if meter.limits.max_memory < usize::MAX {
        slots.iter_mut().flatten().for_each(V::trim);
        if meter.ledger.held() > meter.limits.max_memory {
            slots.fill_with(|| None);
        }
    }
    meter.begin();
    slots.each_mut().map(|slot| slot.get_or_insert_with(|| open(&meter.ledger)))
}

/// Runs `engine`, and clears its stores however it ends, so that even a panic lets go of a folder.
#[inline]
fn run<S, R, V: Layered<S, R>, const N: usize, Answer>(
    stores: [&mut V; N],
    meter: &mut Meter<'_>,
    engine: impl FnOnce([&mut V; N], &mut Meter<'_>) -> Result<Answer, Stop>,
) -> Result<Answer, Error> {
    struct InUse<'a, V, F: Fn(&mut V), const N: usize>([&'a mut V; N], F);

    impl<V, F: Fn(&mut V), const N: usize> Drop for InUse<'_, V, F, N> {
        #[inline]
        fn drop(&mut self) {
            self.0.iter_mut().for_each(|store| self.1(store));
        }
    }

    let mut stores = InUse(stores, V::clear);
    V::around(stores.0.each_mut().map(|store| &mut **store), meter, engine)
        .map_err(|stop| meter.error(stop))
}
