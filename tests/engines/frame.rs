//! What the frame around the engines promises: one table of cases, through every query that takes a goal test.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use statewave::{ErrorKind, Outcome};

use super::cases::{CASES, Case};
use crate::support::graph::Graph;
use crate::support::model::Sketch;
use crate::support::routes::{Query, Route};

#[test]
fn every_query_answers_every_case() {
    for &Case { edges, starts, goals, distance } in CASES {
        let (graph, is_goal) = (Graph::new(7, edges), |node: &usize| goals.contains(node));
        for &query in Query::ALL {
            let outcome = Route::new(&graph, &is_goal).ask(query, starts.to_vec()).unwrap();
            assert_eq!(outcome.distance(), distance, "{query:?} on {edges:?}");
            assert!(outcome.path().is_none_or(|path| graph.is_path(path.states())));
        }
    }
}

#[test]
fn a_path_begins_at_the_first_of_equivalent_starts() {
    // Nodes 0 and 1 are equivalent, and so are 2 and 3.
    let graph = Graph::twisted(2, 2, [(0, 1, 0)]);
    for starts in [[0, 1], [1, 0]] {
        for &query in Query::ALL {
            let outcome = Route::new(&graph, &|&node| node >= 2).ask(query, starts).unwrap();
            assert_eq!(outcome.path().unwrap().states(), [starts[0], starts[0] + 2], "{query:?}");
        }
    }
}

#[test]
fn a_goal_test_that_tells_equivalent_states_apart_is_an_error() {
    // Node 0 moves to node 3, whose canonical form is 2.
    let graph = Graph::twisted(2, 2, [(0, 1, 1)]);
    for (start, goal) in [(0, 2), (0, 3), (3, 2), (3, 3), (1, 1)] {
        for &query in Query::ALL {
            let error = Route::new(&graph, &|&node| node == goal).ask(query, [start]).unwrap_err();
            assert!(
                format!("{error:?}").starts_with("Inconsistent: the goal test"),
                "{query:?}: {error}"
            );
        }
    }
}

#[test]
fn max_states_ends_an_endless_list_of_starts() {
    let model = Sketch::of(&|_, _| {});
    let route = Route { max_states: Some(1000), ..Route::new(&model, &|_| false) };
    for &query in Query::ALL {
        let starts = (0..).inspect(|&start| assert!(start <= 1000, "{query:?}"));
        assert_eq!(route.ask(query, starts).unwrap_err().kind(), ErrorKind::StateLimit);
    }
}

#[test]
fn no_query_holds_a_whole_expansion() {
    let fan = Sketch::of(&|_, emit| (1..100_000).for_each(|next| emit(next, 1)));
    let route = Route { max_states: Some(100), ..Route::new(&fan, &|_| false) };
    for &query in Query::ALL {
        let (answer, statistics) = route.ask_and_count(query, &mut [0].into_iter());
        assert_eq!(answer.unwrap_err().kind(), ErrorKind::StateLimit);
        assert!(statistics.bytes < 100_000, "{query:?}: {statistics}");
    }
}

#[test]
fn repeated_moves_take_no_memory() {
    let repeats = Sketch::of(&|node, emit| (0..100_000).for_each(|_| emit(node + 1, 1)));
    let route = Route { max_memory: Some(1 << 20), ..Route::new(&repeats, &|&node| node == 1) };
    for &query in Query::ALL {
        assert_eq!(route.ask(query, [0]).map(|it| it.distance()), Ok(Some(1)), "{query:?}");
    }
}

#[test]
fn the_limits_are_polled_between_calls_of_the_bound() {
    let fan = Sketch::of(&|_, emit| (1..=3000).for_each(|next| emit(next, 1)));
    let (flag, late_calls) = (Arc::new(AtomicBool::new(false)), AtomicUsize::new(0));
    let timeout = Duration::from_millis(20);
    let bound = |&node: &usize| {
        if flag.fetch_or(node == 100, Relaxed) {
            late_calls.fetch_add(1, Relaxed);
        } else if node == 100 {
            std::thread::sleep(timeout);
        }
        0
    };
    let unlimited = Route { bound: &bound, ..Route::new(&fan, &|_| false) };
    let cancelled = Route { cancel_flag: Some(Arc::clone(&flag)), ..unlimited.clone() };
    let timed = Route { timeout: Some(timeout), ..unlimited };
    for (route, kind) in [(cancelled, ErrorKind::Cancelled), (timed, ErrorKind::Timeout)] {
        for query in Query::with_bounds() {
            assert_eq!(route.ask(query, [0]).unwrap_err().kind(), kind);
            assert!(late_calls.swap(0, Relaxed) <= 16, "{query:?}");
            flag.store(false, Relaxed);
        }
    }
}

#[test]
fn a_bound_that_is_too_high_on_the_path_is_an_error() {
    let chain = Graph::chain(5);
    for at in 0..=5 {
        let bound = |&node: &usize| if node == at { 6 - at } else { 0 };
        let route = Route { bound: &bound, ..Route::new(&chain, &|&node| node == 5) };
        for query in Query::with_bounds() {
            let error = route.ask(query, [0]).unwrap_err();
            assert!(error.to_string().starts_with("the lower bound"), "{query:?}, {at}: {error}");
        }
    }
}

#[test]
fn a_start_at_a_dead_end_is_never_expanded() {
    let trap = Sketch::of(&|_, _| panic!("a dead end was expanded"));
    let route = Route { bound: &|_| usize::MAX, ..Route::new(&trap, &|_| false) };
    for query in Query::with_bounds() {
        assert_eq!(route.ask(query, [0]), Ok(Outcome::Unreachable), "{query:?}");
    }
}
