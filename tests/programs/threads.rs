//! Closures on threads.

use std::collections::HashSet;
use std::sync::Mutex;
use std::thread;

use statewave::ErrorKind;

use super::random_graph;
use crate::support::closures::{from_fn, from_fns};

#[test]
fn threads_change_no_answer() {
    for seed in 0..40 {
        let (graph, [start, goal]) = random_graph(seed, 500, 1);
        let search = || from_fns(|n| graph.next(n), |n| graph.previous(n));
        let (mut one, mut many) = (search(), search().threads(3).low_thresholds());
        assert_eq!(many.bfs([start], |&n| n == goal), one.bfs([start], |&n| n == goal));
        assert_eq!(many.bidirectional([start], [goal]), one.bidirectional([start], [goal]));
        assert!(many.explore([start]).unwrap().iter().eq(&one.explore([start]).unwrap()));
    }
}

#[test]
fn workers_do_call_the_closure() {
    let callers = Mutex::new(HashSet::new());
    let search = from_fn(|n| {
        callers.lock().unwrap().insert(thread::current().id());
        [2 * n, 2 * n + 1]
    });
    let layers = search.threads(2).max_depth(15).layer_sizes([1]).unwrap();
    assert_eq!((layers.total(), callers.lock().unwrap().len()), ((1 << 16) - 1, 2));
}

#[test]
fn a_walk_pauses_in_long_and_endless_iterators() {
    // Of the states of layer 1, a few have many moves, and the last has no end of them.
    let moves = |n| match n {
        0 => 1..400,
        399 => 400..usize::MAX,
        _ if n % 100 == 0 => 10 * n..10 * n + 3000,
        _ => n..n + 2,
    };
    let search = || from_fn(|n| moves(n).take_while(|_| true).flat_map(|n| vec![n]));
    let walk = search().threads(3).low_thresholds().walk([0]).take(20_000);
    let states = walk.collect::<Result<Vec<_>, _>>().unwrap();
    assert!(search().walk([0]).take(20_000).map(Result::unwrap).eq(states));
}

#[test]
fn a_walk_notices_a_closure_that_does_not_repeat_itself() {
    let seen = Mutex::new(HashSet::new());
    let search = from_fn(|n| {
        let end = if seen.lock().unwrap().insert(n) { 5000 } else { 0 };
        (1..end).flat_map(|n| vec![n])
    });
    let error = search.threads(2).low_thresholds().walk([0]).find_map(Result::err);
    assert_eq!(error.unwrap().kind(), ErrorKind::Inconsistent);
}
