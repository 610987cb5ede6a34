//! `idastar`. Its answers on random graphs are tested beside `guided`'s.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use statewave::{ErrorKind, Outcome};

use super::{Bound, Goal, random_graph};
use crate::support::closures::from_fn;
use crate::support::model::search;

const NEVER: Goal = &|_| false;
const NO_BOUND: Bound = &|_| 0;

#[test]
#[cfg(feature = "parallel")]
fn threads_give_the_path_and_the_error_of_one() {
    use crate::support::solver::{SHARINGS, shared};

    let mut kinds = [0; 3];
    for seed in 0..150 {
        let (graph, starts) =
            &super::random_graph(seed, 8 + seed as usize % 16, 1 + seed as usize % 2);
        let graph = &graph.both_ways();
        let truth = graph.naive_distances(starts);
        let farthest = truth.values().max();
        let is_goal: Goal = &|&it| seed % 5 > 0 && truth.get(&graph.form(it)) == farthest;
        let max_states = [3000, 3000, 10 + seed][seed as usize % 3];
        let mut alone = graph.search().max_states(max_states);
        let expected = alone.idastar(*starts, is_goal, NO_BOUND);
        kinds[expected.as_ref().map_or(0, |it| 1 + usize::from(it.path().is_some()))] += 1;
        for sharing in SHARINGS {
            let mut search = shared(graph, sharing).max_states(max_states);
            assert_eq!(search.idastar(*starts, is_goal, NO_BOUND), expected, "seed {seed}");
            assert_eq!(search.statistics().visited, alone.statistics().visited, "seed {seed}");
        }
    }
    assert!(kinds[0] > 10 && kinds[2] > 10, "{kinds:?}");
}

#[test]
#[cfg(feature = "parallel")]
fn a_long_pass_is_shared_and_ends_at_the_first_of_many_goals() {
    let threads = Mutex::new(HashSet::new());
    let is_goal: Goal = &|&it| {
        threads.lock().unwrap().insert(std::thread::current().id());
        it >> 14 == 1 && it % 1000 == 999 && it > 25_000
    };
    let mut search = from_fn(|it| [2 * it, 2 * it + 1]).threads(3);
    assert_eq!(search.idastar([1], is_goal, NO_BOUND).unwrap().path().unwrap().end(), &25_999);
    // On busy cores the caller takes back the work that a helper has not begun.
    assert!((2..=3).contains(&threads.lock().unwrap().len()));
}

#[test]
#[cfg(feature = "parallel")]
fn a_panic_on_one_thread_stops_the_others() {
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    use std::sync::atomic::AtomicU64;

    // The only pass has 2^40 leaves. The first subtree panics, once it has been searched for a while.
    let (calls, bound): (_, Bound) = (AtomicU64::new(0), &|it| 40 - it.ilog2() as usize);
    let is_goal: Goal = &|&it| {
        assert!(calls.fetch_add(1, Relaxed) < 10_000_000, "the other threads went on");
        if it == (1 << 40) + 20_000 {
            resume_unwind(Box::new("on purpose"));
        }
        false
    };
    let mut search = from_fn(|it| [2 * it, 2 * it + 1]).threads(3);
    assert!(catch_unwind(AssertUnwindSafe(|| search.idastar([1], is_goal, bound))).is_err());
    assert!(calls.load(Relaxed) < 10_000_000);
}

#[test]
fn a_very_long_path_needs_no_stack_and_no_quadratic_time() {
    let (is_goal, bound): (Goal, Bound) = (&|&it| it == 200_000, &|it| 200_000 - it);
    let mut search = from_fn(|it| [it + 1, it / 2]);
    assert_eq!(search.idastar([0], is_goal, bound).unwrap().distance(), Some(200_000));
}

#[test]
fn idastar_ends_on_a_ring_and_reports_each_pass() {
    let mut depths = Vec::new();
    let mut search =
        from_fn(|it| [(it + 1) % 4, (it + 3) % 4]).progress(|it| depths.push(it.depth));
    assert_eq!(search.idastar([0], NEVER, NO_BOUND), Ok(Outcome::Unreachable));
    drop(search);
    assert_eq!(depths, [0, 1, 2, 3, 4]);
}

#[test]
fn the_limits_stop_endless_moves() {
    let mut search = from_fn(|_| 1..).max_states(1000);
    let error = search.idastar([0], NEVER, NO_BOUND).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::StateLimit, Some(0)));

    let flag = Arc::new(AtomicBool::new(false));
    let dead_ends: Bound = &|&it| {
        flag.store(it > 5000, Relaxed);
        if it == 0 { 1 } else { usize::MAX }
    };
    let stopped = search.cancel_flag(Arc::clone(&flag)).idastar([0], NEVER, dead_ends);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_closure_that_remembers_what_it_has_returned_is_refused() {
    let bounds: [Bound; 2] = [NO_BOUND, &|&it| if it == 0 { 1 } else { 9 - it }];
    for bound in bounds {
        let seen = Mutex::new(HashSet::new());
        let mut search = from_fn(|it| Some(it + 1).filter(|&it| seen.lock().unwrap().insert(it)));
        let is_goal: Goal = &|&it| it == 9;
        assert_eq!(
            search.idastar([0], is_goal, bound).unwrap_err().kind(),
            ErrorKind::Inconsistent
        );
    }
}

#[test]
fn idastar_all_gives_the_paths_of_all_shortest_paths() {
    let mut several = 0;
    for seed in 0..200 {
        let (graph, starts) = &random_graph(seed, 2 + seed as usize % 9, 1 + seed as usize % 3);
        let goals = [0, graph.nodes() / 2];
        let (is_goal, bound): (Goal, Bound) = (&|&it| graph.is_goal(it, &goals), &|_| 0);
        let all = search(graph).all_shortest_paths(*starts, is_goal).unwrap();
        let mut expected = Vec::from_iter(all.paths().map(|it| it.unwrap().into_states()));
        expected.sort();
        several += usize::from(expected.len() > 1);

        for most in [usize::MAX, 1] {
            let mut paths = Vec::new();
            let outcome = search(graph).idastar_all(*starts, is_goal, bound, |path| {
                paths.push(path.into_states());
                if paths.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            assert_eq!(outcome.unwrap().distance(), all.distance(), "seed {seed}");
            assert_eq!(paths.len(), expected.len().min(most), "seed {seed}");
            paths.sort();
            assert!(most == 1 || paths == expected, "seed {seed}");
        }
    }
    assert!(several > 20, "{several}");
}
