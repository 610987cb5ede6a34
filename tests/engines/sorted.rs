//! The answers of the packed and disk stores, also where graphs spill and merge.

use fastrand::Rng;
use proptest::prelude::*;

use super::properties::{problems, seeded};
use super::solvers::Question;
use crate::support::graph::Graph;
use crate::support::model::TwoWay;
use crate::support::solver::{Solver, shared, states};
#[cfg(feature = "disk")]
use crate::support::temporary::temporary;

/// The least that is allowed, and the least for three threads.
const MEMORY: [usize; 2] = [256 << 10, 3 << 20];

impl Question<'_> {
    /// Three threads, with low thresholds if the graph is small.
    fn sharing(&self) -> (usize, bool) {
        (3, self.graph.nodes() <= 4000)
    }

    /// Asks both engines in memory, in a fresh folder and in the same folder again, on one thread and
    /// on several. All must choose the same paths.
    pub fn ask_sorted(&self, distance: Option<usize>) {
        let (graph, threads) = (self.graph, || shared::<usize>(self.graph, self.sharing()));
        let expected = self.ask(&mut graph.search().packed(), distance);
        let hashed = self.meet(&mut graph.search(), distance);
        assert!(hashed.distance().is_some() || hashed == expected[1], "{hashed:?} on {self:?}");
        assert_eq!(self.ask(&mut threads().packed(), distance), expected);
        #[cfg(feature = "disk")]
        {
            let folders = [(); 4].map(|()| temporary());
            for memory in MEMORY {
                let on_disk =
                    |at, memory| graph.search().on_disk(&folders[at], "").max_memory(memory);
                assert_eq!(self.find(&mut on_disk(0_usize, memory), distance), expected[0]);
                // A search from both ends takes twice the memory.
                assert_eq!(self.meet(&mut on_disk(1, 2 * memory), distance), expected[1]);
            }
            let on_disk = |at, memory| threads().on_disk(&folders[at], "").max_memory(memory);
            assert_eq!(self.find(&mut on_disk(2_usize, MEMORY[1]), distance), expected[0]);
            assert_eq!(self.meet(&mut on_disk(3, 2 * MEMORY[1]), distance), expected[1]);
        }
    }

    /// The same with states that own memory, and pack into the widest words.
    pub fn ask_sorted_on_the_heap(&self, distance: Option<usize>) {
        let search = |sharing| shared::<Box<usize>>(self.graph, sharing);
        let expected = self.ask(&mut search((1, false)).packed(), distance);
        assert_eq!(self.ask(&mut search(self.sharing()).packed(), distance), expected);
        #[cfg(feature = "disk")]
        {
            let folders = [temporary(), temporary()];
            for (sharing, memory) in [((1, false), MEMORY[0]), (self.sharing(), MEMORY[1])] {
                let on_disk =
                    |at, memory| search(sharing).on_disk(&folders[at], "").max_memory(memory);
                assert_eq!(self.find(&mut on_disk(0_usize, memory), distance), expected[0]);
                assert_eq!(self.meet(&mut on_disk(1, 2 * memory), distance), expected[1]);
            }
        }
    }
}

/// Counts to `pause` and then to the end, against the hashed store.
fn assert_sizes(graph: &Graph, starts: &[usize], pause: usize, _memory: usize, is_low: bool) {
    let both_ways = graph.both_ways();
    #[cfg(feature = "disk")]
    let folders = [temporary(), temporary()];
    for depth in [pause, usize::MAX] {
        let directed = || shared::<usize>(graph, (3, is_low)).max_depth(depth);
        let expected = graph.search().max_depth(depth).count(starts).unwrap();
        assert_eq!(directed().packed().count(starts).unwrap(), expected);
        #[cfg(feature = "disk")]
        {
            let mut search = directed().on_disk(&folders[0], "").max_memory(_memory);
            assert_eq!(search.count(starts).unwrap(), expected);
        }

        let undirected =
            || shared::<TwoWay>(&both_ways, (3, is_low)).max_depth(depth).frontier_only();
        let expected = both_ways.search().max_depth(depth).count(starts).unwrap();
        assert_eq!(undirected().packed().layer_sizes(states(starts)).unwrap(), expected);
        #[cfg(feature = "disk")]
        {
            let mut search = undirected().on_disk(&folders[1], "").max_memory(_memory);
            assert_eq!(search.layer_sizes(states(starts)).unwrap(), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn layer_sizes_are_the_hashed_stores(
        (graph, starts, _) in problems(1..=3_usize),
        pause in 0..6_usize,
    ) {
        for is_low in [false, true] {
            assert_sizes(&graph, &starts, pause, MEMORY[pause % 2], is_low);
        }
    }
}

/// The widest layers are several times the least memory's buckets.
#[test]
fn large_graphs_that_spill_give_the_naive_answers() {
    spill(16_000, false);
}

#[test]
fn small_graphs_that_spill_under_low_thresholds_give_the_naive_answers() {
    spill(700, true);
}

fn spill(classes: usize, is_low: bool) {
    let mut random = Rng::with_seed(3);
    for (copies, gap, memory) in [(1, 1, MEMORY[0]), (2, 70, MEMORY[0]), (1, 5000, MEMORY[1])] {
        let edge = |at| (at / 4, random.usize(..classes), random.usize(..copies));
        let graph = &Graph::twisted(classes, copies, (0..4 * classes).map(edge)).with_gap(gap);
        assert_sizes(graph, &[0, 5], 7, memory, is_low);
        let path = graph.naive_paths(&[1]).pop().unwrap();
        let goals = &path[path.len() - 1..];
        let distance = graph.naive_path(&[1], goals).map(|path| path.len() - 1);
        Question { graph, starts: &[1], goals, max_depth: None }.ask_sorted(distance);
    }
}

/// Each state has one parent, so none that is lost can be found again. Its words are dense, and those
/// of its neighbours lie together in another page.
#[test]
fn a_tree_of_dense_words_loses_no_state() {
    let edges = Vec::from_iter((1..30_000).map(|node| ((node - 1) / 2, node)));
    assert_sizes(&Graph::new(30_000, &edges), &[0], 13, MEMORY[1], false);
}

#[test]
fn the_states_up_to_a_goal_or_a_meeting_count_as_visited() {
    let edges = Vec::from_iter((1..4095).map(|node| ((node - 1) / 2, node)));
    let (tree, mut tested) = (Graph::new(4095, &edges), 0);
    let mut search = tree.search().packed();
    let is_goal = |&node: &usize| {
        tested += 1;
        node == 3000
    };
    assert_eq!(search.bfs([0], is_goal).unwrap().distance(), Some(11));
    // The audit tests a few more.
    assert!((tested - 99..=tested).contains(&search.statistics().visited));

    // Both sides hold the state where they meet.
    let chain = Graph::chain(10);
    let mut search = chain.search().packed();
    assert_eq!(search.bidirectional([0_usize], [10]).unwrap().distance(), Some(10));
    assert_eq!(search.statistics().visited, 11);
}
