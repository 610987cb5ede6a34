//! Spaces that break their contracts. They may give an error, and never an illegal path.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use proptest::prelude::*;
use statewave::{
    ErrorKind, Labelled, Outcome, Packed, Ranked, Search, State, Undirected, bfs, bidirectional_bfs,
};

use crate::graph::Graph;
use crate::properties::{problems, seeded};
use crate::solvers::on_every_store;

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
fn a_start_that_is_a_goal_only_as_it_was_given_is_an_error() {
    // The canonical form of node 1 is 0.
    let graph = Graph::twisted(2, 2, [(0, 1, 0)]);
    for goals in [&[1][..], &[1, 2, 3]] {
        let (mut search, is_goal) = (Search::new(&graph), |node: &usize| goals.contains(node));
        let error = search.bfs([1], is_goal).unwrap_err();
        assert!(format!("{error:?}").starts_with("Inconsistent: the goal test"), "{error:?}");
        assert_eq!(search.all_shortest_paths([1], is_goal).unwrap_err().kind(), error.kind());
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

/// Owns memory, so that a state which is dropped twice or never shows under valgrind.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Unruly(Box<u32>);

/// A binary tree with a loop at each node. This is the node whose expansion panics.
struct Trap(u32);

/// Equal states hash differently on one call in five.
impl Hash for Unruly {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
        hasher.write_u32(*self.0 + u32::from(CALLS.replace(CALLS.get() + 1).is_multiple_of(5)));
    }
}

impl State<Trap> for Unruly {
    fn neighbours(&self, trap: &Trap, mut emit: impl FnMut(Self)) {
        for child in [2 * *self.0, 2 * *self.0 + 1].into_iter().filter(|&child| child < 1 << 15) {
            emit(Self(Box::new(child)));
            if *self.0 == trap.0 {
                resume_unwind(Box::new("on purpose"));
            }
        }
        emit(self.clone());
    }
}

impl Ranked<Trap> for Unruly {
    fn size(_: &Trap) -> u64 {
        1 << 15
    }

    fn rank(&self, _: &Trap) -> u64 {
        (*self.0).into()
    }

    fn unrank(rank: u64, _: &Trap) -> Self {
        Self(Box::new(rank as u32))
    }
}

impl Packed<Trap> for Unruly {
    type Word = u64;

    fn pack(&self, trap: &Trap) -> u64 {
        self.rank(trap)
    }

    fn unpack(word: u64, trap: &Trap) -> Self {
        Self::unrank(word, trap)
    }
}

#[test]
fn a_lying_hash_and_a_panic_in_the_middle_of_a_move_leave_every_store_usable() {
    let trap = Trap(12_000);
    macro_rules! spring {
        ($search:ident) => {{
            let root = || [Unruly(Box::new(1))];
            assert!(catch_unwind(AssertUnwindSafe(|| $search.bfs(root(), |_| false))).is_err());
            match $search.bfs(root(), |node| *node.0 == 5000) {
                Ok(outcome) => assert!(outcome.path().unwrap().is_legal(&trap)),
                Err(error) => assert_eq!(error.kind(), ErrorKind::Inconsistent),
            }
        }};
    }
    on_every_store!(Search::new(&trap), |search| spring!(search));
    #[cfg(feature = "disk")]
    {
        let folder = crate::temporary::temporary();
        crate::solvers::on_any_threads!(
            Search::new(&trap).on_disk(&folder, "trap"),
            |search| spring!(search)
        );
    }
}
