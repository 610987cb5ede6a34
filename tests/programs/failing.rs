//! `try_from_fn`.

use std::collections::{HashSet, VecDeque};
use std::error::Error as _;
use std::io;

use fastrand::Rng;
use statewave::{Error, ErrorKind, Search};

use super::random_graph;
use crate::support::closures::Fallible;

/// The states that a plain loop finds up to `goal`, with their depths, and the failure that ends it.
fn plain_loop(start: usize, next: Fallible, goal: usize) -> (Vec<(usize, usize)>, Option<String>) {
    let (mut found, mut seen) = (vec![(start, 0)], HashSet::from([start]));
    let mut queue = VecDeque::from_iter((start != goal).then_some((start, 0)));
    while let Some((state, depth)) = queue.pop_front() {
        let neighbours = match next(&state) {
            Ok(neighbours) => neighbours,
            Err(failure) => return (found, Some(failure)),
        };
        for next in neighbours.into_iter().filter(|&next| seen.insert(next)) {
            found.push((next, depth + 1));
            queue.push_back((next, depth + 1));
            if next == goal {
                return (found, None);
            }
        }
    }
    (found, None)
}

fn cause(error: Error) -> String {
    assert_eq!(error.kind(), ErrorKind::MoveFailed);
    error.source().unwrap().to_string()
}

#[test]
fn the_first_goal_or_failure_decides_as_in_a_plain_loop() {
    let mut endings = [0, 0];
    for seed in 0..100 {
        let (graph, [start, _]) = random_graph(seed, 600, 1);
        let (order, _) = plain_loop(start, &|&node| Ok(graph.next(node)), usize::MAX);
        // The move that fails is near the one that finds the goal, so one batch often holds both.
        let mut random = Rng::with_seed(seed);
        let goal = order[random.usize(..order.len())].0;
        let finder = order.iter().position(|it| graph.next(it.0).contains(&goal)).unwrap_or(0);
        let broken = order[(finder + random.usize(..5)).saturating_sub(2) % order.len()].0;
        let next: Fallible =
            &|&node| if node == broken { Err(node.to_string()) } else { Ok(graph.next(node)) };

        let (found, failure) = plain_loop(start, next, goal);
        endings[usize::from(failure.is_some())] += 1;
        let expected = failure.map_or(Ok(found.last().map(|it| it.1)), Err);
        let outcome = Search::try_from_fn(next).bfs([start], |&node| node == goal);
        assert_eq!(outcome.clone().map(|it| it.distance()).map_err(cause), expected, "{seed}");

        let (found, failure) = plain_loop(start, next, usize::MAX);
        let expected = Vec::from_iter(found.into_iter().map(Ok).chain(failure.map(Err)));
        let walk = Search::try_from_fn(next).walk([start]);
        assert_eq!(Vec::from_iter(walk.map(|step| step.map_err(cause))), expected, "{seed}");

        #[cfg(feature = "parallel")]
        {
            let mut search = Search::try_from_fn(next).threads(3).low_thresholds();
            assert_eq!(search.bfs([start], |&node| node == goal), outcome, "{seed}");
            let walk = search.walk([start]);
            assert_eq!(Vec::from_iter(walk.map(|step| step.map_err(cause))), expected, "{seed}");
        }
    }
    assert!(endings.iter().all(|&count| count > 20), "{endings:?}");
}

#[test]
fn every_query_reports_a_failure_within_max_depth_and_none_beyond() {
    let next: Fallible = &|&n| if n == 3 { Err("three".into()) } else { Ok(vec![n + 1]) };
    let mut search = Search::try_from_fn(next);
    let error = search.layer_sizes([0]).unwrap_err();
    assert_eq!(error.to_string(), "a move failed: three; the search was complete through depth 3");
    assert_eq!(error.layers().unwrap().sizes(), [1; 4]);
    assert_eq!(search.explore([0]).unwrap_err(), error);
    assert_eq!(search.all_shortest_paths([0], |&n| n == 4).unwrap_err(), error);
    assert_eq!(search.all_shortest_paths([0], |&n| n == 3).unwrap().count(), Some(1));
    assert_eq!(search.max_depth(3).layer_sizes([0]).unwrap().total(), 4);
}

#[test]
fn the_source_is_the_users_own_error() {
    let next = |_: &u8| Err::<[u8; 0], _>(io::Error::from(io::ErrorKind::NotFound));
    let error = Search::try_from_fn(next).bfs([0], |_| false).unwrap_err().clone();
    let source = error.source().unwrap().downcast_ref::<io::Error>();
    assert_eq!(source.unwrap().kind(), io::ErrorKind::NotFound);
}

#[test]
fn an_err_from_a_plain_closure_is_no_dead_end() {
    let next = |&page: &usize| ["1", "x", "3", "0"][page].parse::<usize>();
    let previous = |&page: &usize| ["3", "0", "x", "2"][page].parse::<usize>();
    let errors = [
        statewave::bfs_fn(0, next, |&page| page == 3).unwrap_err(),
        Search::from_fn(next).layer_sizes([0]).unwrap_err(),
        Search::from_fn(next).walk([0]).find_map(Result::err).unwrap(),
        Search::from_fns(|&page| [(page + 1) % 4], previous).bidirectional([0], [2]).unwrap_err(),
        #[cfg(feature = "parallel")]
        Search::from_fn(next).threads(2).low_thresholds().layer_sizes([0, 2]).unwrap_err(),
    ];
    for error in errors {
        let text = cause(error);
        assert!(text.contains("try_from_fn") && text.contains("`.ok()`"), "{text}");
    }
    assert_eq!(statewave::bfs_fn(2, next, |&page| page == 1).unwrap().distance(), Some(3));
    let outcome = statewave::bfs_fn(0, |page| next(page).ok(), |&page| page == 3);
    assert_eq!(outcome.unwrap(), statewave::Outcome::Unreachable);
}
