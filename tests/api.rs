//! What the docs promise to the compiler, beyond the code in them, which the doctests compile.
//!
//! These functions are type-checked and never called, so they generate no code.

#![allow(dead_code, reason = "compiling is the test")]

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;
use std::time::Duration;

use statewave::puzzles::{BoardError, ReadError, ToyGrid};
use statewave::*;

/// `implements!(A, B: Bounds)` compiles if each type has the bounds.
macro_rules! implements {
    ($($type:ty),+ : $($bounds:tt)+) => {{
        fn holds<Checked: $($bounds)+>() {}
        $(holds::<$type>();)+
    }};
}

/// Any value of a type.
fn any<T>() -> T {
    unreachable!("nothing here is run")
}

fn types_are_send_and_sync_when_their_parts_are<S, Rules, H, F>()
where
    S: Send + Sync,
    Rules: ?Sized + Send + Sync,
    H: BuildHasher + Send + Sync,
    F: Send + Sync,
{
    implements!(Error, Layers, Statistics, Path<S>, Outcome<S>, Distances<S>: Send + Sync);
    implements!(ShortestPaths<S, &Rules>, Table<S, &Rules>, Table<S, Arc<Rules>>: Send + Sync);
    implements!(Table<S, NoRules>, Table<S, &Rules, ByRank>, Table<S, &Rules, HashedBy<H>>: Send + Sync);
    implements!(Search<S, &Rules>, Search<S, Arc<Rules>>, Search<S, &Rules, HashedBy<H>>: Send + Sync);
    implements!(Search<S, FromFn<F>>, Search<S, FromFns<F, F>>, Search<S, TryFromFn<F>>: Send + Sync);
    implements!(Search<S, &Rules, ByRank, OneThread, FrontierOnly, F>: Send + Sync);
    implements!(Search<S, &Rules, ByWord<u64>>: Send + Sync);
    implements!(Search<S, &Rules, statewave::Indexed<F>>, Table<S, &Rules, statewave::Indexed<F>>: Send + Sync);
    implements!(Walk<S, &Rules>, Walk<S, FromFn<F>>, Walk<S, Arc<Rules>, ByRank>: Send + Sync);
    #[cfg(feature = "parallel")]
    implements!(Search<S, &Rules, Hashed, Threads>, Walk<S, &Rules, ByRank, Threads>: Send + Sync);
    #[cfg(feature = "disk")]
    implements!(Search<S, &Rules, OnDisk<u64>>: Send + Sync);
    #[cfg(feature = "cluster")]
    implements!(Cluster, Search<S, &Rules, Across<ByWord<u64>>>: Send + Sync);
}

fn types_can_be_shown_and_errors_boxed() {
    implements!(Search<ToyGrid>, Walk<ToyGrid>, Table<ToyGrid>, ShortestPaths<ToyGrid>: Debug);
    implements!(Error, BoardError, ReadError, Violation<ToyGrid>: std::error::Error + Send + Sync + 'static);
}

fn the_state_may_be_unknown_until_the_query(start: ToyGrid) -> Result<(), Error> {
    let mut search = Search::new(&()).max_depth(3).ranked().progress(|so_far| _ = so_far.depth);
    search.set_max_depth(None);
    search.set_max_states(3);
    search.set_timeout(Duration::ZERO);
    let _ = search.bfs([start], |board| board.bits() == 1)?;
    let _ = bounded_bfs(&(), start, |board| board.bits() == 1, 3)?;
    #[cfg(all(feature = "disk", feature = "parallel"))]
    {
        let _ = Search::new(&()).on_disk("folder", "label").threads(2).layer_sizes([start])?;
        let _ = Search::new(&()).threads(2).on_disk("folder", "label").layer_sizes([start])?;
    }
    Ok(())
}

fn on_one_thread_closures_may_change_what_they_capture() -> Result<Outcome<u8>, Error> {
    let (mut seen, mut tests, mut reports) = (HashSet::new(), 0, 0);
    let next = |&n: &u8| seen.insert(n).then_some(n + 1);
    Search::from_fn(next).progress(|_| reports += 1).bfs([0], |_| {
        tests += 1;
        false
    })
}

fn a_table_outlives_its_closure() -> Result<Table<u8, NoRules>, Error> {
    let step = Box::new(1);
    Search::from_fn(|&n: &u8| [n + *step]).explore([0])
}

fn answers_outlive_their_search<S: State<Rules>, Rules: ?Sized>(rules: &Rules) {
    let mut search = Search::<S, _>::new(rules);
    let answers = (search.explore([any()]), search.all_shortest_paths([any()], |_| true));
    drop(search);
    drop(answers);
}

fn generic_code_can_ask_any_store<S: Clone + Eq + Hash, Sp: ReversibleSpace<S>, St>(
    mut search: Search<S, Sp, St>,
) where
    St: StoreFor<S, Sp::Rules>,
{
    let _ = (search.bfs([any()], |_| true), search.bidirectional([any()], [any()]));
    let _ = search.layer_sizes([any()]);
}

fn a_lookup_also_allows_tables_walks_and_all_paths<S: Clone + Eq + Hash, Sp: Space<S>, St>(
    mut search: Search<S, Sp, St>,
) where
    St: LookupFor<S, Sp::Rules>,
{
    let _ = search.explore([any()]).map(|table| table.path(any()));
    let _ = search.all_shortest_paths([any()], |_| true).map(|all| all.outcome());
    let _ = search.guided([any()], |_| true, |_| 0);
    let _ = search.walk([any()]).next();
}

fn owned_rules_serve_every_store<S, Rules: ?Sized>(rules: Arc<Rules>)
where
    S: Undirected<Rules> + Ranked<Rules> + Packed<Rules>,
{
    let search = || Search::<S, _>::from_arc(Arc::clone(&rules));
    let _ = (search().ranked().explore_backwards([any()]), search().ranked().distances([any()]));
    let _ = search().packed().frontier_only().layer_sizes([any()]);
    #[cfg(all(feature = "cluster", feature = "disk"))]
    let _ = search().on_disk("folder", "label").across(any()).bfs([any()], |_| true);
}

/// Neither the states nor the rules need be `'static`, and the callback need not be `Send`.
#[cfg(feature = "parallel")]
fn threads_ask_only_that_states_and_rules_can_be_shared<S, Rules: ?Sized + Sync>(
    rules: &Rules,
    report: impl FnMut(&Statistics),
) where
    S: Undirected<Rules> + Ranked<Rules> + Packed<Rules> + Send + Sync,
{
    let search = || Search::<S, _>::new(rules).threads(2);
    let _ = search().progress(report).all_shortest_paths([any()], |_| true);
    let _ = (search().explore_backwards([any()]), search().walk([any()]).next());
    let _ = search().ranked().distances_backwards([any()]);
    let _ = search().packed().guided([any()], |_| true, |_| 0);
}

fn generic_code_can_ask_for_distances<S, Sp, T>(mut search: Search<S, Sp, ByRank, T>)
where
    S: Ranked<Sp::Target> + Reversible<Sp::Target>,
    Sp: std::ops::Deref + Clone,
    T: ThreadsFor<S, Sp, ByRank>,
{
    let _ = (search.distances([any()]), search.distances_backwards([any()]));
}

#[cfg(feature = "cluster")]
fn generic_code_can_go_across<S: Clone + Eq + Hash, Sp: Space<S>, St: Store>(
    search: Search<S, Sp, St>,
) where
    Across<St>: StoreFor<S, Sp::Rules>,
{
    let _ = search.across(any()).bfs([any()], |_| true);
}

#[cfg(feature = "parallel")]
fn generic_code_can_be_guided_on_threads<S: Clone + Eq + Hash + Sync, Sp: Space<S>, St>(
    mut search: Search<S, Sp, St, Threads>,
) where
    St: LookupFor<S, Sp::Rules>,
    Threads: ThreadsFor<S, Sp, St>,
{
    let _ = search.guided([any()], |_| true, |_| 0);
}
