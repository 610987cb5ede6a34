//! Search under a lower bound.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use statewave::{ErrorKind, Law, Outcome, check};

use super::{Bound, Goal, random_graph};
use crate::support::closures::from_fn;
use crate::support::graph::Graph;

#[test]
fn inconsistent_bounds_give_the_answers_of_plain_search_on_every_store() {
    for seed in 0..210 {
        let (graph, starts) = &random_graph(seed, 2 + seed as usize % 70, 1 + seed as usize % 3);
        let mut random = Rng::with_seed(seed);
        let goals = [random.usize(..graph.nodes())];
        let truth = graph.reversed().naive_distances(&goals);
        let bounds = Vec::from_iter((0..graph.nodes()).map(|form| match truth.get(&form) {
            Some(&moves) => [moves, random.usize(..moves + 1)][random.usize(..2)],
            None => [usize::MAX, usize::MAX - 1, 0, random.usize(..50)][random.usize(..4)],
        }));
        let (is_goal, bound): (Goal, Bound) =
            (&|&it| graph.is_goal(it, &goals), &|&it| bounds[graph.form(it)]);
        let max_depth = [usize::MAX, random.usize(..8)][seed as usize / 3 % 2];
        let distance = graph.naive_path(starts, &goals).map(|path| path.len() - 1);
        let verify = |outcome: Outcome<usize>| {
            assert_eq!(outcome.distance(), distance.filter(|&it| it <= max_depth), "seed {seed}");
            assert!(match outcome {
                Outcome::Found(path) => {
                    graph.is_path(path.states())
                        && starts.contains(&path.states()[0])
                        && is_goal(path.end())
                }
                Outcome::Unreachable => distance.is_none(),
                Outcome::BeyondDepth => max_depth < usize::MAX,
            });
        };
        macro_rules! ask {
            ($($search:expr),*) => {$(
                verify($search.max_depth(max_depth).guided(*starts, is_goal, bound).unwrap());
                #[cfg(feature = "parallel")]
                verify($search.max_depth(max_depth).threads(3).low_thresholds().guided(*starts, is_goal, bound).unwrap());
            )*};
        }
        ask!(
            graph.search(),
            graph.search().ranked(),
            graph.search().packed(),
            from_fn(|it| graph.next(it))
        );

        verify(graph.search().max_depth(max_depth).astar(*starts, is_goal, bound).unwrap());
        verify(
            from_fn(|it| graph.next(it))
                .max_depth(max_depth)
                .astar(*starts, is_goal, bound)
                .unwrap(),
        );
        if graph.nodes() / graph.copies < 24 {
            verify(graph.search().max_depth(max_depth).idastar(*starts, is_goal, bound).unwrap());
        }

        // What an error says of the depth is true.
        if let Err(error) = graph.search().max_states(seed % 20).guided(*starts, is_goal, bound) {
            assert!(distance.is_none() || error.complete_depth() < distance, "seed {seed}");
        }
    }
}

fn guided(next: fn(usize) -> Vec<usize>, is_goal: Goal, bound: Bound) -> (Option<usize>, u64) {
    let mut search = from_fn(next);
    (search.guided([1], is_goal, bound).unwrap().distance(), search.statistics().expanded)
}

#[test]
fn a_useless_bound_on_a_long_chain_is_not_quadratic() {
    for moves in [1000, 4097, 30_000] {
        let (distance, expanded) = guided(|it| vec![it + 1], &|&it| it == moves + 1, &|_| 0);
        assert_eq!(distance, Some(moves));
        assert!(expanded < 4 * moves as u64, "{expanded} for {moves}");
    }
}

/// A bound that had grown with the chain would let the whole tree in.
#[test]
fn a_slow_beginning_does_not_make_the_bound_overshoot() {
    const CHAIN: usize = 1000;
    let next = |it: usize| match it.checked_sub(CHAIN) {
        None | Some(0) => vec![it + 1],
        Some(node) => vec![CHAIN + 2 * node, CHAIN + 2 * node + 1],
    };
    // The goal is down the tree's left edge, and the bound knows that nothing else leads there soon.
    let bound: Bound = &|&it| if it > CHAIN && !(it - CHAIN).is_power_of_two() { 45 } else { 0 };
    let (distance, expanded) = guided(next, &|&it| it == CHAIN + (1 << 40), bound);
    assert_eq!(distance, Some(CHAIN + 40));
    assert!(expanded < 100 * CHAIN as u64, "{expanded}");
}

#[test]
fn endless_neighbours_that_are_all_dropped_can_be_cancelled() {
    let flag = Arc::new(AtomicBool::new(false));
    let next = |it| it + 1..;
    let bound: Bound = &|&it| {
        flag.store(it >= 5000, Relaxed);
        assert!(it < 6000);
        if it == 0 { 1 } else { usize::MAX }
    };
    let error = from_fn(next).cancel_flag(Arc::clone(&flag)).guided(
        [0],
        &(|_: &usize| false) as Goal,
        bound,
    );
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn check_shows_a_bound_that_is_too_high_or_not_symmetric() {
    let graph = &Graph::twisted(5, 2, (0..4).map(|class| (class, class + 1, 1)));
    let run =
        |bound: Bound| check(graph.rules(), [0_usize]).lower_bound(|&it| it >= 8, bound).run();
    assert!(run(&|&it| [4, 0, 2, 0, 0][it / 2]).unwrap().is_complete);
    for (bound, states) in
        [(&(|&it: &usize| [4_usize, 0, 3, 0, 0][it / 2]) as Bound, [4, 8]), (&|&it| it % 2, [3, 2])]
    {
        let violation = run(bound).unwrap_err();
        assert_eq!((violation.law(), violation.states()), (Law::LowerBound, &states[..]));
    }
}

#[test]
fn a_table_that_was_cut_short_is_a_sound_bound() {
    let graph = &Graph::chain(20);
    for (max_depth, beyond) in [(3, 4), (usize::MAX, usize::MAX)] {
        let mut search = graph.search().ranked().max_depth(max_depth);
        let table = search.distances_backwards([15_usize]).unwrap();
        assert_eq!([13, 16].map(|node| table.lower_bound(&node, graph.rules())), [2, beyond]);
        let (is_goal, bound): (Goal, Bound) =
            (&|&it| it == 15, &|it| table.lower_bound(it, graph.rules()));
        assert_eq!(graph.search().guided([0], is_goal, bound).unwrap().distance(), Some(15));
    }
}

#[test]
fn a_closure_that_remembers_what_it_has_returned_is_refused() {
    let returned = std::sync::Mutex::new(std::collections::HashSet::new());
    let next = |it| Some(it + 1).filter(|&it| returned.lock().unwrap().insert(it));
    let (is_goal, bound): (Goal, Bound) = (&|&it| it == 8, &|_| 0);
    let error = from_fn(next).guided([0], is_goal, bound).unwrap_err();
    assert!(format!("{error:?}").starts_with("Inconsistent: a later pass"), "{error}");
}

#[test]
fn a_bound_that_is_too_high_on_the_path_is_refused() {
    let (is_goal, bound): (Goal, Bound) = (&|&it| it == 8, &|&it| 2 * (8 - it));
    let error = Graph::chain(8).search().guided([0], is_goal, bound).unwrap_err();
    assert!(format!("{error:?}").starts_with("Inconsistent: the lower bound"), "{error}");
}
