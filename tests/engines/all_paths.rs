//! All shortest paths, against listing them one by one.

use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use proptest::prelude::*;
use statewave::{ErrorKind, Outcome, ShortestPaths};

use super::properties::{problems, seeded};
use super::solvers::on_every_store;
use crate::support::closures::from_fn;
use crate::support::graph::Graph;
use crate::support::model::Rules;

/// Every shortest path, as canonical forms.
fn listed(graph: &Graph, starts: &[usize], goals: &[usize]) -> BTreeSet<Vec<usize>> {
    let distances = graph.naive_distances(starts);
    let mut paths: BTreeSet<_> = starts.iter().map(|&start| vec![graph.form(start)]).collect();
    let end = |path: &Vec<usize>| path[path.len() - 1];
    while !paths.is_empty() && !paths.iter().any(|path| graph.is_goal(end(path), goals)) {
        let longer = |path: &Vec<usize>| {
            let forms = graph.next(end(path)).into_iter().map(|next| graph.form(next));
            let onward = forms.filter(|form| distances[form] == path.len());
            onward.map(|form| [&path[..], &[form]].concat()).collect::<Vec<_>>()
        };
        paths = paths.iter().flat_map(longer).collect();
    }
    paths.into_iter().filter(|path| graph.is_goal(end(path), goals)).collect()
}

fn verify(all: &ShortestPaths<usize, Rules>, graph: &Graph, starts: &[usize], goals: &[usize]) {
    let expected = listed(graph, starts, goals);
    assert_eq!(all.count(), Some(expected.len() as u128));
    assert_eq!(all.distance(), expected.first().map(|path| path.len() - 1));
    assert_eq!(all.outcome().unwrap() == Outcome::Unreachable, expected.is_empty());

    let mut states: Vec<_> = all.states().copied().collect();
    states.sort();
    assert!(states.iter().eq(expected.iter().flatten().collect::<BTreeSet<_>>()));

    let mut found = Vec::new();
    for path in all.paths().map(Result::unwrap) {
        assert!(starts.contains(path.start()) && graph.is_path(path.states()));
        found.push(path.iter().map(|&node| graph.form(node)).collect::<Vec<_>>());
    }
    found.sort();
    assert!(found.iter().eq(&expected));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn all_paths_are_those_of_a_listing((graph, starts, goals) in problems(1..=3_usize)) {
        on_every_store!(graph.search(), |search| {
            let all = search.all_shortest_paths(starts.clone(), |&it| graph.is_goal(it, &goals));
            verify(&all.unwrap(), &graph, &starts, &goals);
        });
    }
}

/// Cell (x, y) is `100 * y + x`.
fn grid(cell: usize) -> [usize; 3] {
    [cell + 1, cell + 100, cell + 1]
}

#[test]
fn a_move_emitted_twice_makes_one_path() {
    let all = from_fn(grid).all_shortest_paths([0, 0], |&at| at == 1212);
    assert_eq!(all.unwrap().count(), Some(2_704_156));
}

#[test]
fn a_count_that_overflows_is_reported_and_the_paths_still_come() {
    // Two ways through each of `moves` layers.
    let ladder = |node: usize| [node / 2 * 2 + 2, node / 2 * 2 + 3];
    let ask = |moves| from_fn(ladder).all_shortest_paths([0], |at| at / 2 == moves);
    assert_eq!(ask(127).unwrap().count(), Some(1 << 127));
    for moves in [128, 129, 300] {
        let all = ask(moves).unwrap();
        assert_eq!(all.count(), None);
        assert_eq!(all.paths().take(100).map(Result::unwrap).collect::<HashSet<_>>().len(), 100);
    }
}

#[test]
fn the_depth_limit_is_inclusive_and_is_told_from_unreachable() {
    let ask = |depth| {
        let mut search = from_fn(grid).max_depth(depth);
        search.all_shortest_paths([0], |&at| at == 202).unwrap()
    };
    assert_eq!(ask(4).count(), Some(6));
    assert_eq!((ask(3).count(), ask(3).outcome().unwrap()), (Some(0), Outcome::BeyondDepth));
}

#[test]
fn a_very_long_path_needs_no_deep_stack() {
    let all = from_fn(|n| [n + 1]).all_shortest_paths([0], |&n| n == 100_000);
    let paths: Vec<_> = all.unwrap().paths().map(|path| path.unwrap().distance()).collect();
    assert_eq!(paths, [100_000]);
}

#[test]
fn an_inconsistent_space_is_an_error_and_not_a_count() {
    let returned = Mutex::new(HashSet::new());
    let forgetful = |n| Some(n + 1).filter(|&next| returned.lock().unwrap().insert(next));
    let error = from_fn(forgetful).all_shortest_paths([0], |&n| n == 3).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);

    let graph = Graph::twisted(2, 2, [(0, 1, 1)]);
    let error = graph.search().all_shortest_paths([0], |&node: &usize| node == 2).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Inconsistent);
}

fn dot_of(label: &str) -> String {
    let all = from_fn(|n| [n + 1]).all_shortest_paths([0], |&n| n == 1).unwrap();
    let mut dot = Vec::new();
    all.write_dot(&mut dot, |&n| if n == 0 { label } else { "end" }).unwrap();
    String::from_utf8(dot).unwrap()
}

#[test]
fn dot_labels_stay_text() {
    let expected = r#"digraph {
  node [shape=box];
  s1 [label="\"]; a -> b \\N\n<b>&amp;lt;\\u{0}\\r\\"];
  s1 -> s0;
  s0 [label="end", peripheries=2];
}
"#;
    assert_eq!(dot_of("\"]; a -> b \\N\n<b>&lt;\0\r\\"), expected);
    assert!(dot_of(&"é".repeat(20_000)).split('"').all(|piece| piece.len() < 16_000));
}
