//! Random graphs, against the naive search.

use fastrand::Rng;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::solvers::{Question, on_every_store};
use crate::support::graph::Graph;
use crate::support::model::search;

/// A graph with its starts and goals.
pub fn problems(
    copies: impl Strategy<Value = usize>,
) -> impl Strategy<Value = (Graph, Vec<usize>, Vec<usize>)> {
    // The gaps make every layer wide, some wide, and none.
    (1..60_usize, copies, select(&[1, 100, 2000][..])).prop_flat_map(|(classes, copies, gap)| {
        let edges = vec((0..classes, 0..classes, 0..copies), 0..=3 * classes);
        let graph =
            edges.prop_map(move |edges| Graph::twisted(classes, copies, edges).with_gap(gap));
        (graph, vec(0..classes * copies, 0..4), vec(0..classes * copies, 0..4))
    })
}

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_engine_agrees_with_the_naive_search(
        (graph, starts, goals) in problems(1..=3_usize),
        max_depth in proptest::option::of(0..8_usize),
    ) {
        let distance = graph.naive_path(&starts, &goals).map(|path| path.len() - 1);
        Question { graph: &graph, starts: &starts, goals: &goals, max_depth }.ask_everyone(distance);
    }

    #[test]
    fn ties_go_to_the_earlier_start_and_move((graph, starts, goals) in problems(Just(1))) {
        let expected = graph.naive_path(&starts, &goals);
        let outcome = graph.search().bfs(starts.clone(), |node| goals.contains(node)).unwrap();
        prop_assert_eq!(outcome.into_path().map(|path| path.into_states()), expected.clone());

        let boxed = starts.into_iter().map(Box::new);
        let outcome = search(&graph).bfs(boxed, |node| goals.contains(node)).unwrap();
        let nodes = outcome.into_path().map(|path| path.into_iter().map(|node| *node).collect());
        prop_assert_eq!(nodes, expected);
    }
}

/// Meeting on a longer path first happens on about 0.2% of such graphs.
#[test]
fn bidirectional_paths_are_shortest_on_10_000_graphs() {
    let mut random = Rng::with_seed(1);
    for _ in 0..10_000 {
        let nodes = 7 + random.usize(..10);
        let edges: Vec<_> =
            (0..2 * nodes).map(|_| (random.usize(..nodes), random.usize(..nodes))).collect();
        let graph = &Graph::new(nodes, &edges);
        let distance = graph.naive_path(&[0], &[1]).map(|path| path.len() - 1);
        let question = Question { graph, starts: &[0], goals: &[1], max_depth: None };
        question.meet(&mut graph.search(), distance);
    }
}

/// Large enough for the store to grow many times, and to leave the cache.
#[test]
fn a_large_graph_gives_the_naive_paths() {
    const NODES: usize = 64_000;
    let mut random = Rng::with_seed(2);
    let edges: Vec<_> = (0..3 * NODES).map(|at| (at / 3, random.usize(..NODES))).collect();
    let graph = &Graph::new(NODES, &edges);
    let paths = graph.naive_paths(&[0]);
    let distances = graph.naive_distances(&[0]);
    let size = |depth| distances.values().filter(|&&it| it == depth).count() as u64;
    let sizes: Vec<_> = (0..).map(size).take_while(|&size| size > 0).collect();
    on_every_store!(graph.search(), threads: [(2, false), (5, false)], |search| {
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), sizes);
        let farthest = &paths[paths.len() - 1];
        let outcome = search.bfs([0], |node| farthest.last() == Some(node)).unwrap();
        assert_eq!(outcome.path().unwrap().states(), farthest);
        let table = search.explore([0]).unwrap();
        for expected in paths.iter().step_by(97) {
            let goal = expected[expected.len() - 1];
            assert_eq!(table.path(&goal).unwrap().unwrap().states(), expected);
        }
        // So many ends make both sides wide at once.
        let outcome = search.bidirectional(0..10_000, 10_000..20_000).unwrap();
        assert_eq!(outcome.distance(), Some(1));
        // Under a limit on states a ranked sweep counts as it goes.
        search.set_max_states(paths.len() as u64);
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), sizes);
    });
}
