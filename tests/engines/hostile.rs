//! Spaces that break their contracts. They may give an error, and never a wrong answer.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;
use statewave::{ErrorKind, Labelled, Outcome, Packed, Search, State, bfs, bidirectional_bfs};

use super::properties::{problems, seeded};
use crate::support::closures::{from_fn, from_fns};
use crate::support::graph::Graph;
use crate::support::model::{Model, Node, Rules, search};
use crate::support::solver::{Answer, SHARINGS, Solver, shared};

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn predecessors_that_do_not_undo_the_moves_give_the_right_answer_or_an_error(
        (graph, starts, goals) in problems(Just(1)),
        shift in 1..60_usize,
    ) {
        let wrong = |node| graph.previous((node + shift) % graph.nodes());
        let distance = graph.naive_path(&starts, &goals).map(|path| path.len() - 1);
        match from_fns(|node| graph.next(node), wrong).bidirectional(starts, goals) {
            Ok(outcome) => {
                prop_assert_eq!(outcome.distance(), distance);
                prop_assert!(outcome.path().is_none_or(|path| graph.is_path(path.states())));
            }
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Inconsistent),
        }
    }
}

#[test]
fn a_false_undirected_is_an_error() {
    let error = bidirectional_bfs(Graph::chain(9).rules(), 5_u32, 2).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
    assert!(error.to_string().contains("`predecessors`"), "{error}");
}

/// The moves of odd nodes have no name.
impl Labelled<dyn Model + '_> for u32 {
    type Move = ();

    fn moves(&self, model: &dyn Model, mut emit: impl FnMut((), Self)) {
        if self.is_multiple_of(2) {
            self.neighbours(model, |next| emit((), next));
        }
    }
}

#[test]
fn a_step_without_a_name_is_an_error() {
    let chain = Graph::chain(9);
    let path = |end| bfs(chain.rules(), 0_u32, |&at| at == end).unwrap().into_path().unwrap();
    assert_eq!(path(1).moves(chain.rules()).unwrap(), [()]);
    assert_eq!(path(2).moves(chain.rules()).unwrap_err().kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_start_that_is_a_goal_only_as_it_was_given_is_an_error() {
    // The canonical form of node 1 is 0.
    let graph = Graph::twisted(2, 2, [(0, 1, 0)]);
    for goals in [&[1][..], &[1, 2, 3]] {
        let (mut search, is_goal) = (graph.search(), |node: &usize| goals.contains(node));
        let error = search.bfs([1], is_goal).unwrap_err();
        assert!(format!("{error:?}").starts_with("Inconsistent: the goal test"), "{error:?}");
        assert_eq!(search.all_shortest_paths([1], is_goal).unwrap_err().kind(), error.kind());
    }
}

#[test]
fn neighbours_that_change_between_calls_are_an_error() {
    struct Drifting(AtomicUsize);

    impl Model for Drifting {
        fn neighbours(&self, _: usize, emit: &mut dyn FnMut(usize)) {
            emit(self.0.fetch_add(1, Relaxed) + 1);
        }
    }

    let error = search::<u32>(&Drifting(0.into())).bfs([0], |&at| at == 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_closure_may_keep_its_own_record_of_what_it_has_returned() {
    let returned = Mutex::new(HashSet::new());
    let mut search = from_fn(|n| Some(n + 1).filter(|&next| returned.lock().unwrap().insert(next)));
    assert_eq!(search.bfs([0], |&n| n == 9).unwrap().distance(), Some(9));

    let [forwards, backwards] = [(); 2].map(|()| Mutex::new(HashSet::new()));
    let next = |n| Some(n + 1).filter(|&next| forwards.lock().unwrap().insert(next));
    let previous = |n: usize| n.checked_sub(1).filter(|&it| backwards.lock().unwrap().insert(it));
    assert_eq!(from_fns(next, previous).bidirectional([0], [9]).unwrap().distance(), Some(9));
}

#[test]
fn a_previous_closure_that_forgets_a_move_is_an_error() {
    let previous = |n: usize| n.is_multiple_of(2).then_some(n / 2);
    for goal in [7, 14, 1001] {
        let error = from_fns(|n| [n + 1, n * 2], previous).bidirectional([1], [goal]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Inconsistent);
        assert!(error.to_string().contains("the closure `previous`"), "{error}");
    }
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

/// A binary tree from node 1, with a loop at each node.
struct Trap {
    /// Whether the next expansion of node 12,000 panics, between two of its moves.
    is_armed: AtomicBool,
}

const TRAP_NODES: usize = 1 << 15;

impl Model for Trap {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        for child in [2 * node, 2 * node + 1].into_iter().filter(|&child| child < TRAP_NODES) {
            emit(child);
            if node == 12_000 && self.is_armed.swap(false, Relaxed) {
                resume_unwind(Box::new("on purpose"));
            }
        }
        emit(node);
    }

    fn size(&self) -> u64 {
        TRAP_NODES as u64
    }
}

#[test]
fn after_a_panic_in_the_middle_of_a_move_every_store_gives_the_right_answer() {
    let trap = Trap { is_armed: false.into() };
    let spring = |solver: &mut dyn Solver| {
        trap.is_armed.store(true, Relaxed);
        assert!(catch_unwind(AssertUnwindSafe(|| solver.find(&[1], &|_| false))).is_err());
        // The way to this node is the move that the panic cut off.
        let path = Vec::from_iter((0..15).rev().map(|up| 24_001 >> up));
        assert_eq!(
            solver.find(&[1], &|node| node == 24_001),
            Ok(Answer::Found(path)),
            "{solver:?}"
        );
    };
    spring(&mut search::<usize>(&trap));
    spring(&mut search::<usize>(&trap).ranked());
    for sharing in [(1, false), (5, true)] {
        // The states own memory, so that one which is dropped twice or never shows under valgrind.
        let search = || shared::<Box<usize>>(&trap, sharing);
        spring(&mut search());
        spring(&mut search().ranked());
        spring(&mut search().packed());
        #[cfg(feature = "disk")]
        spring(&mut search().on_disk(crate::support::temporary::temporary().path(), "trap"));
    }
}

/// Equal states hash differently on one call in five.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Unruly(Box<usize>);

impl Hash for Unruly {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        thread_local!(static CALLS: Cell<u32> = const { Cell::new(0) });
        hasher.write_usize(*self.0 + usize::from(CALLS.replace(CALLS.get() + 1).is_multiple_of(5)));
    }
}

impl Node for Unruly {
    fn of(node: usize) -> Self {
        Self(Box::new(node))
    }

    fn node(&self) -> usize {
        *self.0
    }
}

impl State<dyn Model + '_> for Unruly {
    fn neighbours(&self, model: &dyn Model, mut emit: impl FnMut(Self)) {
        model.neighbours(*self.0, &mut |node| emit(Self::of(node)));
    }
}

impl Packed<dyn Model + '_> for Unruly {
    type Word = u64;

    fn pack(&self, model: &dyn Model) -> u64 {
        model.pack(*self.0)
    }

    fn unpack(word: u64, model: &dyn Model) -> Self {
        Self::of(model.unpack(word))
    }
}

#[test]
fn a_lying_hash_gives_a_legal_path_or_an_error_even_after_a_panic() {
    let trap = Trap { is_armed: false.into() };
    let assert_legal = |answer: Result<Outcome<Unruly>, statewave::Error>| match answer {
        Ok(outcome) => assert!(outcome.path().unwrap().is_legal(&trap as Rules)),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Inconsistent),
    };
    for sharing in SHARINGS {
        let mut hashed = shared(&trap, sharing);
        let mut bfs = |goal| hashed.bfs([Unruly::of(1)], |node| *node.0 == goal);
        trap.is_armed.store(true, Relaxed);
        assert!(catch_unwind(AssertUnwindSafe(|| bfs(TRAP_NODES))).is_err());
        assert_legal(bfs(5000));
    }
    // The stores of numbers hash a state only in the audit.
    assert_legal(search(&trap).packed().bfs([Unruly::of(1)], |node| *node.0 == 5000));
}
