//! Sweeps that make their wide layers from the bottom up.

use fastrand::Rng;
use statewave::ErrorKind;

use crate::support::graph::Graph;
use crate::support::model::{Model, search};
use crate::support::solver::{SHARINGS, shared};

/// A directed graph, most of which lies in two or three layers.
fn dense_graph(seed: u64, classes: usize, copies: usize) -> Graph {
    let mut random = Rng::with_seed(seed);
    let mut edge = |_| (random.usize(..classes), random.usize(..classes), random.usize(..3));
    Graph::twisted(classes, copies, (0..6 * classes).map(&mut edge))
}

/// A graph with two more ranks. One is that of a node which is not canonical, and one a gap, which `unrank`
/// takes for a node that has another rank.
struct Gappy(Graph);

impl Gappy {
    const ALIAS: usize = 41;
}

impl Model for Gappy {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.0.neighbours(node, emit);
    }

    fn predecessors(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.0.predecessors(node, emit);
    }

    fn canonical(&self, node: usize) -> usize {
        self.0.form(node)
    }

    fn size(&self) -> u64 {
        self.0.size() + 2
    }

    fn rank(&self, node: usize) -> u64 {
        if node == Self::ALIAS { self.0.size() } else { self.0.rank(node) }
    }

    fn unrank(&self, rank: u64) -> usize {
        match rank.checked_sub(self.0.size()) {
            Some(extra) => [Self::ALIAS, 2][extra as usize],
            None => self.0.unrank(rank),
        }
    }
}

#[test]
fn tables_and_counts_are_those_from_the_top_down() {
    let mut scanned = 0;
    for seed in 0..24 {
        let classes = if seed == 0 { 20_000 } else { 40 + 37 * seed as usize };
        let model = &Gappy(dense_graph(seed, classes, 2));
        let mut plain = search::<usize>(model).ranked();
        let tables = [plain.distances([0]).unwrap(), plain.distances_backwards([0]).unwrap()];
        for sharing in
            SHARINGS.into_iter().filter(|&(threads, is_low)| is_low != (seed == 0) && threads > 1)
        {
            let mut search = shared::<usize>(model, sharing).ranked().bottom_up();
            assert_eq!(&search.layer_sizes([0]).unwrap(), tables[0].layers());
            scanned += usize::from(search.statistics().expanded != tables[0].layers().total());
            for (table, expected) in
                [search.distances([0]), search.distances_backwards([0])].iter().zip(&tables)
            {
                let table = table.as_ref().unwrap();
                assert!(
                    (0..model.size()).all(|rank| table.at(rank) == expected.at(rank)),
                    "seed {seed}"
                );
            }
            let short = search.max_states(tables[0].layers().total() - 1).layer_sizes([0]);
            assert_eq!(short.unwrap_err().kind(), ErrorKind::StateLimit);
        }
    }
    assert!(scanned > 40, "{scanned}");
}

#[test]
fn predecessors_that_do_not_undo_the_moves_are_refused() {
    let graph = dense_graph(1, 200, 1);
    let faulty = graph.forgetting(7, graph.next(7)[0]);
    for graph in [&faulty, &faulty.reversed()] {
        let refused = shared::<usize>(graph, (1, true)).ranked().bottom_up().layer_sizes([0]);
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::Inconsistent);
    }
}

#[test]
fn a_state_that_no_move_enters_is_not_counted() {
    /// A lock of four wheels, which jams rather than show 4444.
    struct Lock;

    impl Model for Lock {
        fn neighbours(&self, code: usize, emit: &mut dyn FnMut(usize)) {
            for (place, turn) in [1, 10, 100, 1000].into_iter().flat_map(|it| [(it, 1), (it, 9)]) {
                let digit = code / place % 10;
                let next = code - digit * place + (digit + turn) % 10 * place;
                (next != 4444).then(|| emit(next));
            }
        }

        fn size(&self) -> u64 {
            10_000
        }
    }

    for sharing in [(1, true), (2, true)] {
        let mut search = shared::<usize>(&Lock, sharing).ranked().bottom_up();
        assert_eq!(search.layer_sizes([0]).unwrap().total(), 9999);
        assert_eq!(search.distances([0]).unwrap().at(4444), None);
    }
}
