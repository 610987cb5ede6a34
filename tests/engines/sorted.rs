//! The answers of the packed and disk stores, also where graphs spill and merge.

use fastrand::Rng;
use proptest::prelude::*;
use statewave::{Packed, Reversible, Search};

use crate::graph::{BothWays, Graph, Question};
use crate::properties::{problems, seeded};
use crate::solvers::Node;
#[cfg(feature = "disk")]
use crate::temporary::temporary;

/// The least that is allowed, and the least for three threads.
const MEMORY: [usize; 2] = [256 << 10, 3 << 20];

impl Packed<Graph> for usize {
    type Word = u64;

    fn pack(&self, graph: &Graph) -> u64 {
        statewave::Ranked::rank(self, graph)
    }

    fn unpack(word: u64, graph: &Graph) -> Self {
        statewave::Ranked::unrank(word, graph)
    }
}

/// The words are at the very top of their range.
impl Packed<BothWays> for usize {
    type Word = u32;

    fn pack(&self, graph: &BothWays) -> u32 {
        !(self.pack(&graph.0) as u32)
    }

    fn unpack(word: u32, graph: &BothWays) -> Self {
        Self::unpack((!word).into(), &graph.0)
    }
}

/// The words use both ends of their range.
impl Packed<Graph> for Box<usize> {
    type Word = u128;

    fn pack(&self, graph: &Graph) -> u128 {
        u128::from(self.node().pack(graph)).rotate_right(3)
    }

    fn unpack(word: u128, graph: &Graph) -> Self {
        Box::new(usize::unpack(word.rotate_left(3) as u64, graph))
    }
}

/// The search on three threads, where there are threads.
macro_rules! shared {
    ($search:expr, $is_low:expr) => {{
        let search = $search;
        #[cfg(feature = "parallel")]
        let search = search.threads(3);
        if $is_low { search.low_thresholds() } else { search }
    }};
}

impl Question<'_> {
    /// Asks both engines in memory, in a fresh folder and in the same folder again, on one thread and
    /// on several. All must choose the same paths.
    pub fn ask_sorted<S>(&self, distance: Option<usize>)
    where
        S: Node + Packed<Graph> + Reversible<Graph> + Send + Sync,
    {
        let states = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&node| S::of(node)));
        let is_goal = |state: &S| self.graph.is_goal(state.node(), self.goals);
        let search = || Search::new(self.graph).max_depth(self.max_depth.unwrap_or(usize::MAX));
        macro_rules! ask {
            ($plain:expr, $both:expr) => {
                [
                    $plain.bfs(states(self.starts), is_goal),
                    $both.bidirectional(states(self.starts), states(self.goals)),
                ]
                .map(Result::unwrap)
            };
        }
        let mut packed = search().packed();
        let outcomes = ask!(packed, packed);
        outcomes.iter().for_each(|outcome| self.verify(&"packed", outcome, distance));
        let hashed = search().bidirectional(states(self.starts), states(self.goals)).unwrap();
        assert!(hashed.path().is_some() || hashed == outcomes[1], "{hashed:?} on {self:?}");
        let is_small = self.graph.nodes() <= 4000;
        let mut packed = shared!(search().packed(), is_small);
        assert_eq!(ask!(packed, packed), outcomes);
        #[cfg(feature = "disk")]
        {
            let folders = [(); 4].map(|()| temporary());
            // The odd folders are for both ways, which takes twice the memory.
            let search = |at: usize, memory: usize| {
                search().on_disk(&folders[at], "graph").max_memory(memory << (at % 2))
            };
            for memory in MEMORY {
                assert_eq!(ask!(search(0, memory), search(1, memory)), outcomes);
            }
            let search = |at| shared!(search(at, MEMORY[1]), is_small);
            assert_eq!(ask!(search(2), search(3)), outcomes);
        }
    }
}

/// Counts to `pause` and then to the end, against the hashed store.
fn assert_sizes(graph: &Graph, starts: &[usize], pause: usize, _memory: usize, is_low: bool) {
    let both = BothWays::of(graph);
    #[cfg(feature = "disk")]
    let folders = [temporary(), temporary()];
    for depth in [pause, usize::MAX] {
        let directed = || Search::new(graph).max_depth(depth);
        let undirected = || Search::new(&both).max_depth(depth).frontier_only();
        macro_rules! count {
            ($($search:expr),*) => { [$($search.layer_sizes(starts.to_vec()).unwrap()),*] };
        }
        let expected = count!(directed(), undirected());
        assert_eq!(
            count!(shared!(directed().packed(), is_low), shared!(undirected().packed(), is_low)),
            expected
        );
        #[cfg(feature = "disk")]
        {
            let directed = directed().on_disk(&folders[0], "graph").max_memory(_memory);
            let undirected = undirected().on_disk(&folders[1], "").max_memory(_memory);
            assert_eq!(count!(shared!(directed, is_low), shared!(undirected, is_low)), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(300))]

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

/// The widest layers are ten times the least memory's buckets, so that spills are merged twice.
#[test]
fn large_graphs_that_spill_give_the_naive_answers() {
    spill(100_000, false);
}

#[test]
fn so_do_smaller_ones_under_low_thresholds() {
    spill(2_000, true);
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
        Question { graph, starts: &[1], goals, max_depth: None }.ask_sorted::<usize>(distance);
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
    let mut search = Search::new(&tree).packed();
    let is_goal = |&node: &usize| {
        tested += 1;
        node == 3000
    };
    assert_eq!(search.bfs([0], is_goal).unwrap().distance(), Some(11));
    // The audit tests a few more.
    assert!((tested - 99..=tested).contains(&search.statistics().visited));

    // Both sides hold the state where they meet.
    let chain = Graph::chain(10);
    let mut search = Search::new(&chain).packed();
    assert_eq!(search.bidirectional([0_usize], [10]).unwrap().distance(), Some(10));
    assert_eq!(search.statistics().visited, 11);
}
