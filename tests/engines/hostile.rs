//! Spaces that break their contracts. They may give an error, and never an illegal path.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use proptest::prelude::*;
use statewave::{ErrorKind, Labelled, Outcome, Search, State, Undirected, bfs, bidirectional_bfs};

use crate::graph::Graph;
use crate::properties::{problems, seeded};

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn predecessors_that_do_not_undo_the_moves_give_no_illegal_path(
        (graph, starts, goals) in problems(Just(1)),
        shift in 1..60_usize,
    ) {
        let wrong = |&node: &usize| graph.previous((node + shift) % graph.nodes());
        match Search::from_fns(|&node| graph.next(node), wrong).bidirectional(starts, goals) {
            Ok(Outcome::Found(path)) => prop_assert!(graph.is_path(path.states())),
            Ok(_) => {}
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Inconsistent),
        }
    }
}

/// Counts up, and claims that it can count down. Odd numbers have no named move.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct OneWay(u8);

impl State for OneWay {
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        emit(Self(self.0.saturating_add(1)));
    }
}

impl Undirected for OneWay {}

impl Labelled for OneWay {
    type Move = ();

    fn moves(&self, rules: &(), mut emit: impl FnMut((), Self)) {
        if self.0.is_multiple_of(2) {
            self.neighbours(rules, |next| emit((), next));
        }
    }
}

#[test]
fn a_false_undirected_is_an_error() {
    let error = bidirectional_bfs(&(), OneWay(5), OneWay(2)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
    assert!(error.to_string().contains("`predecessors`"), "{error}");
}

#[test]
fn a_step_without_a_name_is_an_error() {
    let path = |end| bfs(&(), OneWay(0), |at| at.0 == end).unwrap().into_path().unwrap();
    assert_eq!(path(1).moves(&()).unwrap(), [()]);
    assert_eq!(path(2).moves(&()).unwrap_err().kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_goal_test_that_tells_equivalent_states_apart_is_an_error() {
    // Node 0 moves to node 3, whose canonical form is 2.
    let graph = Graph::twisted(2, 2, [(0, 1, 1)]);
    for start in [0, 3] {
        let error = bfs(&graph, start, |&node: &usize| node == 2).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Inconsistent);
        assert!(error.to_string().contains("goal test"), "{error}");
    }
}

#[test]
fn neighbours_that_change_between_calls_are_an_error() {
    struct Drifting(Cell<u32>);

    impl State<Drifting> for u32 {
        fn neighbours(&self, calls: &Drifting, mut emit: impl FnMut(Self)) {
            emit(calls.0.replace(calls.0.get() + 1) + 1);
        }
    }

    let error = bfs(&Drifting(Cell::new(0)), 0, |&at: &u32| at == 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_closure_may_keep_its_own_record_of_what_it_has_returned() {
    let mut returned = HashSet::new();
    let next = |&n: &u32| Some(n + 1).filter(|&next| returned.insert(next));
    assert_eq!(statewave::bfs_fn(0, next, |&n| n == 9).unwrap().distance(), Some(9));
}

#[test]
fn a_hash_that_never_repeats_gives_an_error_and_no_panic() {
    thread_local!(static CALLS: Cell<u64> = const { Cell::new(0) });

    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Liar(u32);

    impl Hash for Liar {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            hasher.write_u64(CALLS.replace(CALLS.get() + 1));
        }
    }

    let mut search = Search::from_fn(|at: &Liar| [Liar(at.0 + 1)]);
    let error = search.bfs([Liar(0)], |at| at.0 == 100_000).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
}
