//! A table's numbering, edges, scans and clones.

use std::borrow::Cow;
use std::collections::BTreeSet;

use statewave::{LookupFor, Table};

use super::random_graph;
use crate::support::graph::Graph;
use crate::support::model::Rules;

/// Compares a clone of `table` with the real nodes that `walked` reaches within `max_depth`.
fn compare<'g, St: LookupFor<usize, Rules<'g>>>(
    table: Table<usize, Rules<'g>, St>,
    (graph, walked): (&Graph, &Graph),
    starts: &[usize],
    max_depth: usize,
) {
    let paths = Vec::from_iter((0..graph.nodes()).map(|node| table.path(&node)));
    let copy = table.clone();
    drop(table);
    assert!((0..graph.nodes()).map(|node| copy.path(&node)).eq(paths));

    let mut distances = walked.naive_distances(starts);
    distances.retain(|_, distance| *distance <= max_depth);
    let mut listed = Vec::new();
    for (form, distance) in &copy {
        assert_eq!(distances.get(&form), Some(&distance));
        listed.push(form);
    }
    assert_eq!((listed.len(), copy.into_iter().len()), (distances.len(), distances.len()));
    assert!(copy.states().map(Cow::into_owned).eq(listed.clone()));
    assert!((0..).map_while(|index| copy.state(index)).eq(listed.clone()));
    assert_eq!(copy.state(usize::MAX), None);

    let index_of = |node| listed.iter().position(|&form| form == graph.form(node));
    let mut edges = BTreeSet::new();
    for node in 0..graph.nodes() {
        assert_eq!(copy.index_of(&node), index_of(node));
        edges
            .extend(graph.next(node).into_iter().filter_map(|to| index_of(node).zip(index_of(to))));
    }
    assert_eq!(Vec::from_iter(copy.edges()), Vec::from_iter(edges));
}

#[test]
fn edges_equal_a_naive_enumeration() {
    for seed in 0..120 {
        let (graph, starts) = random_graph(seed, 1 + seed as usize % 40, 1 + seed as usize % 3);
        let (graph, reversed) = (graph.with_gap(1 + seed % 2 * 100_000), graph.reversed());
        for max_depth in [0, 1, 3, usize::MAX] {
            let mut hashed = graph.search().max_depth(max_depth);
            compare(hashed.explore(starts).unwrap(), (&graph, &graph), &starts, max_depth);
            let backward = hashed.explore_backwards(starts).unwrap();
            compare(backward, (&graph, &reversed), &starts, max_depth);
            compare(hashed.ranked().explore(starts).unwrap(), (&graph, &graph), &starts, max_depth);
        }
    }
}

#[test]
fn a_table_may_be_empty() {
    let graph = Graph::chain(3);
    compare(graph.search().explore([]).unwrap(), (&graph, &graph), &[], 0);
}

#[test]
fn a_repeated_move_is_one_edge() {
    let graph = Graph::new(20, &Vec::from_iter((0..1000).map(|count| (0, count * 7 % 20))));
    let table = graph.search().explore([0]).unwrap();
    assert!(table.edges().eq((0..20).map(|to| (0, to))));
}

#[test]
fn a_large_table_is_cloned_whole_and_lends_its_states() {
    let graph = Graph::chain(100_000);
    let table = graph.search().explore([0]).unwrap().clone();
    assert!((0..=100_000).all(|node| table.distance(&node) == Some(node)));
    assert!(table.path(&100_000).unwrap().unwrap().into_iter().eq(0..=100_000));
    assert!(table.states().all(|state| matches!(state, Cow::Borrowed(_))));
}
