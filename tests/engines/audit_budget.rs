//! The audit calls the user's code at most four times as often as the query does, and a few hundred times more.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use statewave::Outcome;

use crate::support::model::{Model, search};
use crate::support::routes::{Query, Route};

const FEW_HUNDRED: u64 = 500;

/// Node `n` is of the class `n % classes`. Each has `moves` moves, to ever new nodes of the next class.
struct Spiral {
    classes: usize,
    moves: usize,
    calls: AtomicU64,
}

impl Model for Spiral {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.calls.fetch_add(1, Relaxed);
        let turn = node / self.classes % (1 << 20) * self.moves;
        (0..self.moves).for_each(|at| emit((turn + at) * self.classes + (node + 1) % self.classes));
    }

    fn canonical(&self, node: usize) -> usize {
        self.calls.fetch_add(1, Relaxed);
        node % self.classes
    }

    fn size(&self) -> u64 {
        self.classes as u64
    }

    /// `pack` calls this too.
    fn rank(&self, node: usize) -> u64 {
        self.calls.fetch_add(1, Relaxed);
        node as u64
    }
}

#[test]
fn the_audit_keeps_to_its_budget() {
    for (classes, moves) in [(2, 200), (1000, 6), (30, 30)] {
        let spiral = Spiral { classes, moves, calls: 0.into() };
        let assert_within_budget = |name: &str, expanded: u64, calls_a_move: u64| {
            let (calls, own) =
                (spiral.calls.swap(0, Relaxed), expanded * (1 + calls_a_move * moves as u64));
            assert!(calls <= 5 * own + FEW_HUNDRED, "{name}, {classes} classes: {calls} for {own}");
        };
        // `idastar` would try each of the repeated moves at every depth.
        for query in
            [Query::Bfs, Query::AllShortestPaths, Query::Guided, Query::Astar, Query::Cheapest]
        {
            let (answer, statistics) =
                Route::new(&spiral, &|_| false).ask_and_count(query, &mut (0..1));
            assert_eq!(answer, Ok(Outcome::Unreachable));
            assert_within_budget(&format!("{query:?}"), statistics.expanded, 1);
        }
        let total = search::<usize>(&spiral).ranked().layer_sizes([0]).unwrap().total();
        assert_within_budget("ranked", total, 2);
        let total = search::<usize>(&spiral).packed().layer_sizes([0]).unwrap().total();
        assert_within_budget("packed", total, 2);
    }
}

#[test]
fn the_audit_goes_only_about_twice_as_deep_as_the_query() {
    /// Multiplying by ten goes round the six classes that are not multiples of seven.
    struct Tenfold(AtomicUsize);

    impl Model for Tenfold {
        fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
            self.0.fetch_max(node, Relaxed);
            emit(node * 10);
        }

        fn canonical(&self, node: usize) -> usize {
            node % 7
        }
    }

    for &query in Query::ALL {
        let model = Tenfold(0.into());
        assert_eq!(Route::new(&model, &|_| false).ask(query, [1]), Ok(Outcome::Unreachable));
        assert!(model.0.into_inner().ilog10() <= 16, "{query:?}");
    }
}
