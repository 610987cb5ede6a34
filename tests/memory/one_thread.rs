//! The memory of the hashed and ranked stores, as the allocator sees it on the calling thread.

use statewave::{Error, ErrorKind, Search};

use crate::allocator::{peak_of, rationed};
use crate::beside_others;
use crate::support::model::{self, Model};
use crate::trees::{Ballast, CHAIN, Node, Trees, WIDE};

type Query<B> = fn(Search<Node<B>, &Trees>) -> Option<Error>;

fn queries<B: Ballast>() -> [(&'static str, Query<B>); 7] {
    fn root<B: Ballast>(node: u64) -> [Node<B>; 1] {
        [Node(node, B::new())]
    }
    [
        ("bfs", |mut search| search.bfs(root(3), |_| false).err()),
        ("bidirectional", |mut search| search.bidirectional(root(3), root(!4)).err()),
        ("astar", |mut search| search.astar(root(3), |_| false, |_| 0).err()),
        ("all paths", |mut search| search.all_shortest_paths(root(3), |_| false).err()),
        ("explore", |mut search| search.explore(root(3)).err()),
        ("layer sizes", |mut search| search.layer_sizes(root(3)).err()),
        ("walk", |search| search.walk(root(3)).find_map(Result::err)),
    ]
}

fn assert_limit_holds<B: Ballast>() {
    // A state that the user's code is building, or that a walk has handed out.
    let in_flight = 4 * B::new().heap_size();
    for (name, query) in queries::<B>() {
        for trees in [&WIDE, &CHAIN, &Trees { fan: 70 }] {
            for limit in (0..4).map(|step| (400_000.0 * 1.5_f64.powi(step)) as usize) {
                let (peak, error) = peak_of(|| query(Search::new(trees).max_memory(limit)));
                let case = format!("{name}, fan {}: {peak} of {limit}", trees.fan);
                assert_eq!(error.unwrap().kind(), ErrorKind::MemoryLimit, "{case}");
                assert!((limit / 2..=limit + in_flight).contains(&peak), "{case}");
            }
        }
    }
}

#[test]
fn max_memory_bounds_the_peak_and_half_is_used_with_small_states() {
    let _turn = beside_others();
    assert_limit_holds::<[u8; 0]>();
}

#[test]
fn max_memory_bounds_the_peak_and_half_is_used_with_large_states() {
    let _turn = beside_others();
    assert_limit_holds::<[u8; 200]>();
}

#[test]
fn max_memory_bounds_the_peak_and_half_is_used_with_states_on_the_heap() {
    let _turn = beside_others();
    assert_limit_holds::<Vec<u8>>();
}

#[test]
fn max_memory_covers_one_huge_expansion_and_the_answer() {
    let _turn = beside_others();
    let (limit, fan) = (1 << 20, Trees { fan: 200_000 });
    let start = || [Node(3, Vec::new())];
    let (peak, error) = peak_of(|| Search::new(&fan).max_memory(limit).layer_sizes(start()));
    assert_eq!(error.unwrap_err().kind(), ErrorKind::MemoryLimit);
    assert!(peak <= limit + 2000, "{peak}");

    let mut found = Vec::new();
    for moves in (100..2000).step_by(100) {
        let is_goal = |node: &Node<_>| node.0 == 3 + 2 * moves;
        let search = || Search::new(&CHAIN).max_memory(limit);
        let (peak, one) = peak_of(|| search().bfs(start(), is_goal).is_ok());
        assert!(peak <= limit + 2000, "{peak}");
        let (peak, _) = peak_of(|| search().all_shortest_paths(start(), is_goal).is_ok());
        assert!(peak <= limit + 2000, "{peak}");
        found.push(one);
    }
    assert!(found[0] && !found[found.len() - 1]);
}

#[test]
fn buffers_from_an_earlier_query_neither_break_nor_use_up_a_limit() {
    let _turn = beside_others();
    let mut search = Search::new(&WIDE).max_depth(11);
    let layers = search.layer_sizes([Node(3, [])]).unwrap();
    search.set_max_depth(8);
    search.set_max_memory(1 << 20);
    assert_eq!(search.layer_sizes([Node(3, [])]).unwrap().sizes(), &layers.sizes()[..9]);
    assert!(search.statistics().bytes <= 1 << 20);
}

#[test]
fn a_refused_allocation_is_an_error_for_every_query() {
    let _turn = beside_others();
    for (name, query) in queries::<[u8; 0]>() {
        for trees in [&WIDE, &CHAIN, &Trees { fan: 5000 }] {
            for ration in (0..50).map(|step| 1.3_f64.powi(step) as usize) {
                // `astar` begins with a box of a fixed size.
                let (search, ration) =
                    (Search::new(trees), ration + usize::from(name == "astar") * 1000);
                let (_, error) = rationed(ration, || query(search));
                assert_eq!(error.unwrap().kind(), ErrorKind::OutOfMemory, "{name}, {ration}");
            }
        }
    }
}

#[test]
fn statistics_give_the_peak() {
    let _turn = beside_others();
    let mut search = Search::new(&WIDE).max_depth(11);
    let (peak, _) = peak_of(|| search.layer_sizes([Node(3, [])]));
    let reported = search.statistics().bytes;
    assert!((peak..peak + peak / 100).contains(&reported), "{reported} for {peak}");
}

#[test]
fn a_repeated_query_allocates_only_its_path() {
    let _turn = beside_others();
    let mut search = Search::new(&WIDE);
    let mut ask = || search.bfs([Node(3, [])], |node| node.0 == 20_000).unwrap();
    let states = ask().distance().unwrap() + 1;
    assert_eq!(peak_of(ask).0, states * size_of::<u64>());
}

#[test]
fn a_repeated_astar_allocates_only_for_its_path_and_so_does_any_idastar() {
    let _turn = beside_others();
    let (mut search, is_goal) = (Search::new(&WIDE), |node: &Node<[u8; 0]>| node.0 == 20_000);
    let mut ask = || search.astar([Node(3, [])], is_goal, |_| 0).unwrap().distance();
    let [(first, distance), (second, _)] = [(); 2].map(|()| peak_of(&mut ask));
    let (deep, outcome) = peak_of(|| Search::new(&WIDE).idastar([Node(3, [])], is_goal, |_| 0));
    assert_eq!(outcome.unwrap().distance(), distance);
    assert!(second < first / 10 && deep < 8000, "{first}, {second}, {deep}");
}

#[test]
fn the_ranked_store_keeps_to_max_memory_and_survives_a_refused_allocation() {
    let _turn = beside_others();
    let root = |node| [Node(node, [])];
    for trees in [&WIDE, &CHAIN] {
        for limit in (0..4).map(|step| (500_000.0 * 1.6_f64.powi(step)) as usize) {
            for is_rationed in [false, true] {
                let search = || {
                    Search::new(trees).ranked().max_memory(if is_rationed {
                        usize::MAX
                    } else {
                        limit
                    })
                };
                let queries: [&dyn Fn() -> Option<Error>; 4] = [
                    &|| search().bfs(root(3), |_| false).err(),
                    &|| search().bidirectional(root(3), root(!4)).err(),
                    &|| search().explore(root(3)).err(),
                    &|| search().layer_sizes(root(3)).err(),
                ];
                for query in queries {
                    let (peak, error) = rationed(if is_rationed { limit } else { 1 << 30 }, query);
                    let kind =
                        [ErrorKind::MemoryLimit, ErrorKind::OutOfMemory][usize::from(is_rationed)];
                    assert_eq!(error.unwrap().kind(), kind);
                    assert!(peak <= limit, "{peak} of {limit}");
                }
            }
        }
    }
}

#[test]
fn a_ranked_search_allocates_its_bitmap_once_even_under_a_limit() {
    let _turn = beside_others();
    let mut search = Search::new(&WIDE).ranked().max_memory(3 << 20);
    let mut ask = || search.bfs([Node(3, [])], |node| node.0 == 100).unwrap().distance();
    assert_eq!(ask(), Some(3));
    assert!(peak_of(ask).0 < 10_000);
}

#[test]
fn a_ranked_sweep_takes_under_four_bits_a_rank() {
    let _turn = beside_others();
    let mut search = Search::new(&WIDE).ranked().max_depth(12);
    let (peak, layers) = peak_of(|| search.layer_sizes([Node(3, [])]).unwrap());
    assert_eq!(layers.sizes()[12], 3_u64.pow(12));
    assert!((3 << 20..4 << 20).contains(&peak), "{peak}");
}

#[test]
fn one_huge_expansion_is_sifted_as_it_comes_and_dropped_at_a_limit() {
    let _turn = beside_others();
    let (fan, root) = (Trees { fan: 1_000_000 }, || [Node(1, [])]);
    let search = || Search::new(&fan).max_states(1000);
    let queries: [&dyn Fn() -> Option<Error>; 4] = [
        &|| search().bfs(root(), |_| false).err(),
        &|| search().astar(root(), |_| false, |_| 0).err(),
        &|| search().ranked().bfs(root(), |_| false).err(),
        &|| search().ranked().layer_sizes(root()).err(),
    ];
    for (query, bitmap) in queries.into_iter().zip([0, 0, 1 << 20, 1 << 20]) {
        let (peak, error) = peak_of(query);
        assert_eq!(error.unwrap().kind(), ErrorKind::StateLimit);
        assert!(peak < bitmap + 200_000, "{peak}");
    }

    let repeats = |&n: &u32| (0..if n == 0 { 300_000 } else { 0 }).map(|count| count % 1000);
    let mut search = Search::from_fn(repeats).max_memory(200_000);
    assert_eq!(search.all_shortest_paths([0], |&n| n > 0).unwrap().count(), Some(999));
}

/// `ask` answers under a limit, and says what that took.
fn assert_more_memory_never_hurts(
    name: &str,
    ask: &dyn Fn(Option<usize>) -> Option<usize>,
) -> Vec<usize> {
    let peak = ask(None).unwrap();
    assert!(ask(Some(peak)).is_some(), "{name}: fails under its own peak, {peak}");
    let limits = (0..12).map(|step| (60_000.0 * 1.55_f64.powi(step)) as usize);
    let fitting: Vec<_> = limits.clone().filter(|&limit| ask(Some(limit)).is_some()).collect();
    assert!(!fitting.is_empty() && fitting[0] > 60_000, "{name}: the limits are all on one side");
    assert_eq!(fitting, Vec::from_iter(limits.filter(|&limit| limit >= fitting[0])), "{name}");
    fitting
}

/// Asks for the node `goal` from node 0, or from node 1 of a chain.
fn assert_monotonic<B: Ballast + Send + Sync>(trees: &Trees, goal: u64) {
    let (root, is_goal) =
        (|| [Node(u64::from(trees.fan == 1), B::new())], |node: &Node<B>| node.0 == goal);
    macro_rules! fitting {
        ($make:expr, |$search:ident| $query:expr) => {
            assert_more_memory_never_hurts(stringify!($make: $query), &|limit| {
                let mut $search = $make;
                $search.set_max_memory(limit);
                let error = $query.err();
                assert!(error.as_ref().is_none_or(|it| it.kind() == ErrorKind::MemoryLimit), "{error:?}");
                error.is_none().then(|| $search.statistics().bytes)
            })
        };
    }
    let hashed = fitting!(Search::new(trees), |it| it.bfs(root(), is_goal));
    // What it needs is exactly what it reports.
    let mut search = Search::new(trees);
    assert!(search.bfs(root(), is_goal).is_ok());
    let need = search.statistics().bytes;
    search.set_max_memory(need - 1);
    assert!(search.bfs(root(), is_goal).is_err() && hashed[0] >= need);
    #[cfg(feature = "parallel")]
    fitting!(Search::new(trees).threads(3), |it| it.bfs(root(), is_goal));
}

#[test]
fn a_query_that_fits_a_limit_fits_every_larger_one_on_any_threads() {
    let _turn = beside_others();
    assert_monotonic::<[u8; 0]>(&CHAIN, 66_001);
    assert_monotonic::<[u8; 0]>(&WIDE, 100_000);
    assert_monotonic::<Vec<u8>>(&WIDE, 4_000);
}

#[test]
fn every_other_query_and_store_that_fits_a_limit_fits_every_larger_one() {
    let _turn = beside_others();
    let (root, goal) = (|| [Node(0, [])], Node(30_000, []));
    type Ask<'a> = &'a dyn Fn(&mut Search<Node<[u8; 0]>, &Trees>) -> bool;
    let queries: [(&str, Ask<'_>); 4] = [
        ("explore", &|it| it.explore(root()).is_ok()),
        ("layer sizes", &|it| it.layer_sizes(root()).is_ok()),
        ("all paths", &|it| it.all_shortest_paths(root(), |node| *node == goal).is_ok()),
        ("bidirectional", &|it| {
            it.bidirectional((3000..9000).map(|it| Node(it, [])), [goal.clone()]).is_ok()
        }),
    ];
    for (name, query) in queries {
        assert_more_memory_never_hurts(name, &|limit| {
            let mut search =
                Search::new(&WIDE).max_depth(if name == "bidirectional" { 9 } else { 10 });
            search.set_max_memory(limit);
            query(&mut search).then(|| search.statistics().bytes)
        });
    }
    #[cfg(feature = "parallel")]
    for (counts, threads) in [(false, 1), (false, 2), (true, 1), (true, 2)] {
        assert_more_memory_never_hurts("ranked", &|limit| {
            let mut search = Search::new(&WIDE).ranked().threads(threads).max_depth(11);
            search.set_max_memory(limit);
            let fits = match counts {
                true => search.layer_sizes(root()).is_ok(),
                false => search.bfs(root(), |node| node.0 == 100_000).is_ok(),
            };
            fits.then(|| search.statistics().bytes)
        });
    }
}

/// Each of 2^17 nodes has 24 moves to scattered others, so that a few layers hold nearly all.
struct Scatter;

impl Model for Scatter {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        (0..24).for_each(|step| emit((25 * node + step) % self.size() as usize));
    }

    fn size(&self) -> u64 {
        1 << 17
    }
}

#[test]
fn the_audit_holds_little_memory_however_large_its_sample() {
    let _turn = beside_others();
    let (peak, layers) = peak_of(|| model::search::<usize>(&Scatter).ranked().layer_sizes([1]));
    assert_eq!(layers.unwrap().total(), Scatter.size());
    assert!(peak < 512 << 10, "{peak}");
}
