//! What is particular to `indexed`, and the same path on both sides of the size at which batches begin.

use std::fmt::Debug;
use std::sync::Arc;

use fastrand::Rng;
use statewave::{Error, ErrorKind, Statistics};

use crate::support::graph::Graph;
use crate::support::model::{Sketch, indexed, search};
use crate::support::routes::{Bound, CostBound, Goal};

const NEVER: Goal = &|_| false;
const NO_BOUND: Bound = &|_| 0;

/// The message of each query that visits all that node 0 reaches.
fn messages(graph: &Graph, size: usize) -> Vec<Result<(), String>> {
    let mut search = indexed(graph, size);
    let answers: [Result<(), Error>; 6] = [
        search.bfs([0], NEVER).map(drop),
        search.astar([0], NEVER, NO_BOUND).map(drop),
        search.cheapest([0], NEVER, &|_: &usize| 0).map(drop),
        search.explore([0]).map(drop),
        search.layer_sizes([0]).map(drop),
        search.walk([0]).try_for_each(|step| step.map(drop)),
    ];
    answers.map(|answer| answer.map_err(|error| format!("{error:?}"))).into()
}

fn assert_all_begin(messages: Vec<Result<impl Debug, String>>, beginning: &str) {
    for message in messages {
        assert!(message.as_ref().is_err_and(|it| it.starts_with(beginning)), "{message:?}");
    }
}

#[test]
fn two_states_with_one_number_are_an_error_exactly_if_both_are_reached() {
    let (mut random, mut clashes) = (Rng::with_seed(30), 0);
    for round in 0..120 {
        let nodes = 2 + random.usize(..200);
        let edges = Vec::from_iter((0..2 * nodes).map(|at| (at / 2, random.usize(..nodes))));
        let (one, other) = (random.usize(1..nodes), random.usize(..nodes));
        let graph = &Graph::new(nodes, &edges).colliding(one, other);
        let reached = graph.naive_distances(&[0]);
        // The largest size is never worth zeroing.
        let messages = messages(graph, [nodes, 1 << 16, 1 << 30][round % 3]);
        if one != other && reached.contains_key(&one) && reached.contains_key(&other) {
            assert_all_begin(
                messages,
                &format!("Inconsistent: two unequal states share the number {other}"),
            );
            clashes += 1;
        } else {
            assert!(messages.iter().all(Result::is_ok), "{messages:?}");
        }
    }
    assert!((30..110).contains(&clashes), "{clashes}");
}

#[test]
fn a_number_past_the_size_is_an_error() {
    for (moves, gap) in [(0, 1), (40, 1), (40, 1 << 20)] {
        let graph = &Graph::chain(moves).with_gap(gap);
        let last = (moves + 1) * gap as usize - 1;
        assert_all_begin(
            messages(graph, last),
            &format!("RankOutOfRange: a state has the number {last},"),
        );
        assert!(messages(graph, last + 1).iter().all(Result::is_ok));
    }
}

#[test]
fn the_whole_array_counts_towards_max_memory() {
    let chain = &Graph::chain(9);
    let ask =
        |bytes| indexed(chain, 1 << 20).max_memory(bytes).astar([0], NEVER, NO_BOUND).map(drop);
    assert_eq!(ask(4 << 20).unwrap_err().kind(), ErrorKind::MemoryLimit);
    assert_eq!(ask(5 << 20), Ok(()));
    assert!(indexed(chain, usize::MAX).bfs([0], NEVER).is_err());
}

/// The states of a grid this wide outgrow the direct loops of the hashed store, and are expanded in rounds.
const SIDE: usize = 380;

fn grid_moves(cell: usize, emit: &mut dyn FnMut(usize, u64)) {
    for (is_open, step) in [(cell % SIDE < SIDE - 1, 1), (cell / SIDE < SIDE - 1, SIDE)] {
        if is_open {
            emit(cell + step, 1 + ((cell + step).wrapping_mul(0x9e37_79b9) >> 16) as u64 % 3);
        }
    }
}

#[test]
fn every_way_to_look_states_up_gives_the_same_path_and_counts() {
    let (grid, last) = (Sketch::of(&grid_moves), SIDE * SIDE - 1);
    let (mut hashed, mut by_array) = (search(&grid), indexed(&grid, SIDE * SIDE));
    // A limit that has to be polled sends every move through a batch.
    let mut batched = search(&grid).cancel_flag(Arc::default());
    // It is not consistent, and makes many ties.
    let uneven: CostBound = &|&cell| (SIDE - 1 - cell / SIDE).saturating_sub(cell % 3) as u64 / 4;
    // It is 0 until the search is large.
    let late: CostBound =
        &|&cell| if cell / SIDE + cell % SIDE > SIDE + 40 { uneven(&cell) } else { 0 };
    // This goal lies in the middle of a wide layer.
    let inner = (SIDE - 100) * (SIDE + 1);

    let cases = [(uneven, last, 1 << 17), (late, last, 1 << 17), (&|_| 0, inner, 100_000)];
    for (bound, goal, least_visited) in cases {
        let is_goal: Goal = &|&cell| cell == goal;
        let counts = |it: Statistics| (it.expanded, it.visited);
        let expected = (hashed.cheapest([0], is_goal, bound).unwrap(), counts(hashed.statistics()));
        assert!(hashed.statistics().visited > least_visited);
        assert_eq!(
            (by_array.cheapest([0], is_goal, bound).unwrap(), counts(by_array.statistics())),
            expected
        );
        assert_eq!(
            (batched.cheapest([0], is_goal, bound).unwrap(), counts(batched.statistics())),
            expected
        );
    }
    let is_goal: Goal = &|&cell| cell == last;
    assert_eq!(by_array.bfs([0], is_goal), hashed.bfs([0], is_goal));
    assert!(hashed.statistics().visited > 1 << 17);
}

#[test]
fn ties_come_in_the_same_order_whenever_the_queue_is_laid_out_anew() {
    const NODES: usize = 1500;
    for seed in 0..100 {
        let random = &mut Rng::with_seed(seed);
        let (unit, most) = ([1, 7, 300, 5000][random.usize(..4)], [100, 3000][random.usize(..2)]);
        let mut any_move = || (random.usize(..NODES), unit * random.u64(1..most));
        let roads = Vec::from_iter((0..NODES).map(|_| [(); 3].map(|()| any_move())));
        let moves = |node: usize, emit: &mut dyn FnMut(usize, u64)| {
            roads[node].iter().for_each(|&(next, cost)| emit(next, cost));
        };
        let network = Sketch::of(&moves);
        let direct = search(&network).explore_cheapest([0_usize]).unwrap();
        let batched =
            search(&network).cancel_flag(Arc::default()).explore_cheapest([0_usize]).unwrap();
        assert!(direct.iter().eq(batched.iter()), "seed {seed}");
    }
}

#[cfg(feature = "parallel")]
#[test]
fn threads_give_the_same_path_and_find_a_shared_number() {
    let graph = &Graph::twisted(500, 1, (1..500).map(|node| (node / 3, node, 0)));
    let is_goal: Goal = &|&node| node == 499;
    let colliding = &graph.colliding(301, 300);
    for size in [500, 1 << 30] {
        let ask = |graph| indexed(graph, size).threads(3).low_thresholds().bfs([0], is_goal);
        assert_eq!(ask(graph), graph.search().bfs([0], is_goal));
        assert_eq!(ask(colliding).unwrap_err().kind(), ErrorKind::Inconsistent);
    }
}
