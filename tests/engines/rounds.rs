//! Real threads against one, where many chunks meet the same new states.

use std::fmt::Debug;

use fastrand::Rng;
use statewave::{Error, LookupFor, Search, Threads, ThreadsFor};

use super::solvers::Constant;
use crate::support::graph::Graph;
use crate::support::model::{Model, Node, Rules, search};

/// Layers of `width` classes. Each node has moves to random nodes of the next layer, so every chunk
/// meets most of it, and one move back.
fn layered(width: usize, layers: usize, copies: usize) -> Graph {
    let mut random = Rng::with_seed(width as u64);
    let edge = |at: usize| {
        let (from, layer) = (at / 6, at / 6 / width);
        let to = if at.is_multiple_of(6) { layer / 2 } else { (layer + 1).min(layers - 1) };
        (from, to * width + random.usize(..width), random.usize(..copies))
    };
    Graph::twisted(width * layers, copies, (0..6 * width * layers).map(edge))
}

/// Every answer of a search that threads could change, as text. The first `width` nodes are starts.
fn answers<'g, S, St>(
    mut search: Search<S, Rules<'g>, St, Threads>,
    graph: &Graph,
    width: usize,
) -> Vec<String>
where
    S: Node + statewave::Reversible<dyn Model + 'g>,
    St: LookupFor<S, Rules<'g>>,
    Threads: ThreadsFor<S, Rules<'g>, St>,
{
    fn text(answer: Result<impl Debug, Error>) -> String {
        format!("{answer:?}")
    }
    let (nodes, starts) = (graph.nodes(), || (0..width * graph.copies).map(S::of));
    let is_goal = |state: &S| graph.form(state.node()) + 40 > nodes;
    let table = search.explore(starts()).unwrap();
    let paths = table.iter().step_by(13).map(|(state, _)| table.path(&state).unwrap());
    let mut answers = vec![text(Ok(Vec::from_iter(table.iter()))), text(Ok(Vec::from_iter(paths)))];
    let total = table.layers().total();
    for (states, depth) in [(u64::MAX, usize::MAX), (total * 3 / 4, usize::MAX), (total / 2, 2)] {
        search.set_max_states(states);
        search.set_max_depth(depth);
        answers.push(text(search.bfs(starts(), is_goal)));
        answers.push(search.statistics().visited.to_string());
        answers.push(text(search.bidirectional(starts(), (nodes - width..nodes).map(S::of))));
        answers.push(search.statistics().visited.to_string());
        answers.push(text(search.layer_sizes(starts())));
    }
    answers
}

macro_rules! assert_threads_agree {
    ($state:ty, $search:expr, $graph:expr, $width:expr) => {{
        let ask = |threads| answers::<$state, _>($search.threads(threads), $graph, $width);
        let expected = ask(1);
        assert!(expected[2].starts_with("Ok(Found") && expected[7].starts_with("Err(StateLimit"));
        for threads in [3, 8] {
            assert!(ask(threads) == expected, "{threads} threads");
        }
        expected
    }};
}

#[test]
fn paths_tables_and_errors_are_the_same_on_any_number_of_threads() {
    let graph = &layered(5000, 5, 1);
    let expected = assert_threads_agree!(usize, search(graph), graph, 5000);
    assert!(assert_threads_agree!(usize, search(graph).ranked(), graph, 5000) == expected);
}

#[test]
fn threads_agree_under_symmetry_on_the_heap_and_with_ranks_that_never_fill_a_bitmap() {
    let graph = &layered(5000, 4, 3).with_gap(1 << 13);
    let expected = assert_threads_agree!(Box<usize>, search(graph), graph, 5000);
    assert!(assert_threads_agree!(usize, search(graph).ranked(), graph, 5000) == expected);
}

#[test]
fn threads_agree_when_every_state_has_one_hash() {
    let graph = &layered(100, 5, 2);
    let low = || search(graph).low_thresholds();
    let expected = assert_threads_agree!(Box<usize>, low(), graph, 100);
    assert!(assert_threads_agree!(Box<usize>, low().hasher(Constant), graph, 100) == expected);
}

#[test]
fn threads_agree_when_layers_widen_and_thin_again() {
    // Two bulbs of `WIDTH` nodes and as many children, with a thread of ten nodes before each and after.
    const WIDTH: usize = 4500;
    const PERIOD: usize = 2 * WIDTH + 10;
    let mut random = Rng::with_seed(1);
    let mut moves = |node: usize| match (node / PERIOD * PERIOD, node % PERIOD) {
        (_, ..9) => vec![node + 1],
        (_, 9) => Vec::from_iter(node + 1..=node + WIDTH),
        (first, at) if at < 10 + WIDTH => {
            vec![node + WIDTH, first + 10 + random.usize(..2 * WIDTH)]
        }
        (first, _) => vec![first + PERIOD],
    };
    let edges =
        (0..2 * PERIOD + 9).flat_map(|from| moves(from).into_iter().map(move |to| (from, to, 0)));
    let graph = &Graph::twisted(2 * PERIOD + 10, 1, edges);
    let sizes = search::<usize>(graph).layer_sizes([0]).unwrap();
    assert_eq!(sizes.sizes().iter().filter(|&&size| size == WIDTH as u64).count(), 4);
    assert_threads_agree!(Box<usize>, search(graph), graph, 1);
}
