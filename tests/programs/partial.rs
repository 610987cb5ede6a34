//! `Error::layers` and `Walk::path`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use statewave::{ErrorKind, LookupFor, Search};

use super::random_graph;
use crate::support::closures::from_fn;
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, search};

#[test]
fn an_error_has_the_layers_that_fit() {
    for seed in 0..20 {
        let (graph, starts) = random_graph(seed, 30, 2);
        let all = graph.search().layer_sizes(starts).unwrap();
        for limit in 0..all.total() {
            let fits = |&count: &usize| all.sizes()[..count].iter().sum::<u64>() <= limit;
            let whole = (1..all.sizes().len()).rfind(fits).map(|count| &all.sizes()[..count]);
            let mut search = graph.search().max_states(limit);
            assert_eq!(search.bfs(starts, |_| false).unwrap_err().layers(), None);
            for error in [
                search.layer_sizes(starts).unwrap_err(),
                search.explore(starts).unwrap_err(),
                search.ranked().layer_sizes(starts).unwrap_err(),
            ] {
                assert_eq!(error.layers().map(|layers| layers.sizes()), whole);
                assert!(error.layers().is_none_or(|layers| !layers.is_complete()));
            }
        }
    }
}

/// Walks to the end, checks the path to every node, and returns the error that ended the walk.
fn walk<'g, St: LookupFor<usize, Rules<'g>>>(
    search: Search<usize, Rules<'g>, St>,
    graph: &Graph,
    starts: &[usize],
) -> Option<ErrorKind> {
    let (mut walk, mut depths) = (search.walk(starts.iter().copied()), vec![None; graph.nodes()]);
    let mut ending = None;
    while let Some(step) = walk.next() {
        match step {
            Ok((form, depth)) => {
                assert_eq!(walk.path(&form).unwrap().unwrap().distance(), depth);
                depths[form] = Some(depth);
            }
            Err(error) => ending = Some(error.kind()),
        }
    }
    for node in 0..graph.nodes() {
        let path = walk.path(&node).unwrap();
        assert_eq!(path.as_ref().map(|path| path.distance()), depths[graph.form(node)]);
        if let Some(path) = path {
            assert!(starts.contains(path.start()) && graph.is_path(path.states()));
            assert!(graph.is_goal(*path.end(), &[node]));
        }
    }
    ending
}

#[test]
fn a_walk_has_a_real_path_to_just_the_states_that_it_gave() {
    for seed in 0..60 {
        let (graph, starts) = random_graph(seed, 40, 3);
        let search = || graph.search().max_states(seed);
        let is_cut = graph.naive_distances(&starts).len() as u64 > seed;
        assert_eq!(walk(search(), &graph, &starts), is_cut.then_some(ErrorKind::StateLimit));
        assert_eq!(walk(search().ranked(), &graph, &starts).is_some(), is_cut);
    }
}

/// A binary tree, which makes a store grow several times.
fn tree(classes: usize) -> Graph {
    Graph::twisted(classes, 2, (1..classes).map(|class| ((class - 1) / 2, class, 1)))
}

#[test]
fn paths_outlast_a_memory_limit_wherever_it_strikes() {
    let graph = tree(400);
    for bytes in (0..12_000).step_by(100) {
        let search = || graph.search().max_memory(bytes);
        assert_eq!(walk(search(), &graph, &[1]), Some(ErrorKind::MemoryLimit), "{bytes}");
        walk(search().ranked(), &graph, &[1]);
    }
}

#[test]
fn paths_outlast_a_cancellation_and_are_not_held_to_it() {
    let (graph, flag) = (tree(400), Arc::new(AtomicBool::new(false)));
    let mut walk = graph.search().cancel_flag(Arc::clone(&flag)).walk([1]);
    let (last, depth) = walk.nth(100).unwrap().unwrap();
    flag.store(true, Relaxed);
    assert_eq!(walk.find_map(Result::err).unwrap().kind(), ErrorKind::Cancelled);
    assert_eq!(walk.path(&last).unwrap().unwrap().distance(), depth);
}

/// A wide, shallow tree that counts how often a stored rank is turned back into its state.
struct Unranked(AtomicUsize);

impl Model for Unranked {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        (50 * node + 1..=50 * node + 50).filter(|&child| child <= 2000).for_each(emit);
    }

    fn size(&self) -> u64 {
        2001
    }

    fn unrank(&self, rank: u64) -> usize {
        self.0.fetch_add(1, Relaxed);
        rank as usize
    }
}

#[test]
fn a_path_is_found_by_a_lookup_and_not_a_scan() {
    for limit in [1500, u64::MAX] {
        let tree = Unranked(AtomicUsize::new(0));
        let mut walk = search::<usize>(&tree).ranked().max_states(limit).walk([0]);
        let given = Vec::from_iter(walk.by_ref().map_while(Result::ok));
        tree.0.store(0, Relaxed);
        for (node, depth) in &given {
            assert_eq!(walk.path(node).unwrap().unwrap().distance(), *depth);
        }
        assert!(given.len() >= 1500 && tree.0.load(Relaxed) < 10 * given.len());
    }
}

#[test]
fn a_state_that_is_found_but_not_yet_given_has_no_path() {
    let graph = tree(7);
    let mut walk = graph.search().walk([0]);
    assert_eq!(walk.nth(1), Some(Ok((2, 1))));
    assert_eq!((walk.statistics().visited, walk.path(&4)), (3, Ok(None)));
}

#[test]
fn the_layers_of_an_error_reach_its_complete_depth_under_any_memory_limit() {
    for bytes in (0..4000).step_by(8) {
        let error = from_fn(|n| [n + 1]).max_memory(bytes).layer_sizes([0]).unwrap_err();
        let last = error.layers().map(|layers| layers.sizes().len() - 1);
        assert_eq!(error.complete_depth(), last, "{bytes} bytes");
    }
}

#[test]
fn a_step_of_a_walk_expands_few_states() {
    // Two wide layers. The states of the second only lead back.
    let mut walk = from_fn(|node| match node {
        0 => 1..5000,
        1..5000 => node + 5000..node + 5001,
        _ => 0..1,
    })
    .walk([0]);
    let mut expanded = 0;
    while walk.next().is_some() {
        let before = std::mem::replace(&mut expanded, walk.statistics().expanded);
        assert!(expanded - before <= 64, "{before} to {expanded}");
    }
}
