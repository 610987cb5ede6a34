//! A model that contradicts itself is refused or answered rightly, and a lawful one is never refused.

use std::fmt::Debug;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fastrand::Rng;
use statewave::{Error, ErrorKind, Layers, Outcome};

use crate::support::closures::from_fn;
use crate::support::cube::Cube;
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, TwoWay, search};
use crate::support::solver::{Goal, Solver, shared};
#[cfg(feature = "disk")]
use crate::support::temporary::temporary;

/// What a query says: a distance, or the sizes of the layers.
#[derive(Debug, PartialEq)]
enum Answer {
    Distance(Option<usize>),
    Sizes(Vec<u64>),
}

type Answers = Vec<Result<Answer, Error>>;

fn distance(outcome: Result<Outcome<usize>, Error>) -> Result<Answer, Error> {
    outcome.map(|it| Answer::Distance(it.distance()))
}

fn sizes(layers: Result<Layers, Error>) -> Result<Answer, Error> {
    layers.map(|it| Answer::Sizes(it.sizes().to_vec()))
}

#[derive(Clone, Copy)]
enum Query<'a> {
    Bfs(usize, Goal<'a>),
    Bidirectional(usize, usize),
    LayerSizes(usize),
}

impl Query<'_> {
    fn put_to(self, solver: &mut dyn Solver) -> Result<Answer, Error> {
        let outcome = match self {
            Self::Bfs(start, is_goal) => solver.find(&[start], is_goal),
            Self::Bidirectional(start, goal) => solver.meet(&[start], &[goal]),
            Self::LayerSizes(start) => return sizes(solver.count(&[start])),
        };
        outcome.map(|it| Answer::Distance(it.distance()))
    }

    /// On the stores that keep a rank or a word in place of the state.
    fn on_stores_of_numbers(self, graph: &Graph) -> Answers {
        vec![
            self.put_to(&mut graph.search().ranked()),
            self.put_to(&mut graph.search().packed()),
            #[cfg(feature = "disk")]
            self.put_to(&mut graph.search().on_disk(temporary().path(), "")),
        ]
    }

    fn on_each_store(self, graph: &Graph) -> Answers {
        let mut answers = self.on_stores_of_numbers(graph);
        answers.push(self.put_to(&mut graph.search()));
        answers
    }
}

/// What `frontier_only` counts on each store.
fn frontier_sizes(model: Rules<'_>, start: usize) -> Answers {
    // A one-way move can make it go round for ever.
    let search = || shared(model, (1, false)).frontier_only().max_depth(200);
    vec![
        sizes(search().layer_sizes([TwoWay(start)])),
        sizes(search().ranked().layer_sizes([TwoWay(start)])),
        sizes(search().packed().layer_sizes([TwoWay(start)])),
        #[cfg(feature = "disk")]
        sizes(search().on_disk(temporary().path(), "").layer_sizes([TwoWay(start)])),
    ]
}

#[track_caller]
fn assert_refused(answers: impl IntoIterator<Item = Result<impl Debug, Error>>, cause: &str) {
    for (at, answer) in answers.into_iter().enumerate() {
        let error = answer.expect_err(&format!("answer {at}"));
        assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::Inconsistent, None));
        assert!(error.to_string().contains(cause), "answer {at}: {error}");
    }
}

/// A binary tree with this number of `nodes`.
fn tree(nodes: usize) -> Graph {
    Graph::twisted(nodes, 1, (1..nodes).map(|node| ((node - 1) / 2, node, 0)))
}

#[test]
fn one_collision_in_a_small_space_is_refused() {
    let graph = &tree(9000).colliding(6000, 77);
    let mut answers = Query::LayerSizes(0).on_stores_of_numbers(graph);
    answers.extend(Query::Bfs(0, &|node| node == 6000).on_stores_of_numbers(graph));
    let ranked = || graph.search().ranked();
    answers.extend([
        sizes(ranked().explore([0]).map(|table| table.layers().clone())),
        sizes(ranked().distances([0]).map(|table| table.layers().clone())),
        distance(ranked().guided([0], |&node| node == 6000, |_| 0)),
        distance(ranked().all_shortest_paths([0], |&it| it == 6000).and_then(|it| it.outcome())),
        Err(ranked().walk([0]).find_map(Result::err).unwrap()),
    ]);
    assert_refused(answers, "leaves out part of the state");
}

#[test]
fn a_proof_is_audited_whatever_came_before_it() {
    let graph = &tree(7).colliding(5, 3);
    let (mut ranked, mut packed) = (graph.search().ranked(), graph.search().packed());
    for solver in [&mut ranked as &mut dyn Solver, &mut packed] {
        for _ in 0..40 {
            assert_eq!(solver.count(&[1]).unwrap().total(), 3);
            assert_refused([solver.find(&[0], &|node| node == 5)], "leaves out part of the state");
        }
    }
}

#[test]
fn a_start_or_a_goal_that_collides_is_refused_at_once() {
    let graph = &tree(100_000).colliding(2, 1);
    for query in [Query::Bfs(2, &|node| node == 3), Query::Bidirectional(1, 2)] {
        assert_refused(query.on_stores_of_numbers(graph), "leaves out part of the state");
    }
}

/// The corners of a cube of 17 dimensions, whose words lose the highest.
struct Lossy;

impl Model for Lossy {
    fn neighbours(&self, corner: usize, emit: &mut dyn FnMut(usize)) {
        // The last axis is far from the start, so only a sample can come upon it.
        let axes = if corner.count_ones() < 7 { 16 } else { 17 };
        (0..axes).for_each(|axis| emit(corner ^ 1 << axis));
    }

    fn pack(&self, corner: usize) -> u64 {
        corner as u64 % (1 << 16)
    }
}

#[test]
fn a_pack_that_loses_a_bit_far_out_in_a_large_space_is_refused() {
    assert_refused([search::<u32>(&Lossy).packed().layer_sizes([0])], "pack into the same word");
}

#[test]
fn a_one_way_move_in_an_undirected_space_is_refused() {
    // No move leads back from node 39, nor from the start of the ring to its end.
    let dead_end = Graph::new(40, &[(0, 1), (1, 2)]).both_ways().with_move(2, 39);
    let search = || search::<u32>(&dead_end);
    let outcomes = [
        search().bidirectional([0], [39]),
        search().ranked().bidirectional([0], [39]),
        search().packed().bidirectional([0], [39]),
        #[cfg(feature = "disk")]
        search().on_disk(temporary().path(), "").bidirectional([0], [39]),
    ];
    assert_refused(outcomes, "`Undirected` is untrue");
    let ring = Graph::chain(30).both_ways().with_move(30, 0);
    assert_refused(frontier_sizes(&ring, 0), "`Undirected` is untrue");
}

#[test]
fn a_missing_predecessor_is_refused() {
    let graph = &Graph::chain(30).forgetting(25, 26);
    let mut answers = Query::Bidirectional(0, 30).on_each_store(graph);
    // A backward table can see the mistake only from a state that it holds.
    let graph = &graph.with_move(25, 30);
    let search = || graph.search();
    answers.extend([
        sizes(search().explore_backwards([30]).map(|table| table.layers().clone())),
        sizes(search().ranked().distances_backwards([30]).map(|table| table.layers().clone())),
    ]);
    assert_refused(answers, "`predecessors` leaves out");
}

/// A grid of 20 by 20, whose left half mirrors its right. Cell (x, y) is `20 * y + x`.
struct Mirror;

impl Model for Mirror {
    fn neighbours(&self, cell: usize, emit: &mut dyn FnMut(usize)) {
        let (x, y) = (cell % 20, cell / 20);
        let steps = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        steps.into_iter().filter(|&(x, y)| x < 20 && y < 20).for_each(|(x, y)| emit(20 * y + x));
    }

    fn canonical(&self, cell: usize) -> usize {
        cell / 20 * 20 + (cell % 20).min(19 - cell % 20)
    }
}

#[test]
fn a_goal_test_that_ignores_the_symmetry_gives_the_distance_or_an_error() {
    let mut search = search::<usize>(&Mirror);
    for goal in 0..400 {
        let expected = Some(goal % 20 + goal / 20);
        for outcome in [
            search.bfs([0], |&at| at == goal),
            search.guided([0], |&at| at == goal, |_| 0),
            search.all_shortest_paths([0], |&at| at == goal).and_then(|all| all.outcome()),
        ] {
            match outcome {
                Ok(outcome) => assert_eq!(outcome.distance(), expected, "{goal:?}"),
                refusal => assert_refused([refusal], "goal test"),
            }
        }
    }
}

/// Asks every store for two paths and two counts. If `is_exact`, the goal test ignores the symmetry.
fn ask(graph: &Graph, both_ways: &Graph, [start, goal]: [usize; 2], is_exact: bool) -> Answers {
    let is_goal = |node| if is_exact { node == goal } else { graph.is_goal(node, &[goal]) };
    let queries =
        [Query::Bfs(start, &is_goal), Query::Bidirectional(start, goal), Query::LayerSizes(start)];
    let answers = queries.into_iter().flat_map(|query| query.on_each_store(graph));
    answers.chain(frontier_sizes(both_ways, start)).collect()
}

#[test]
fn one_planted_mistake_is_refused_or_harmless_and_no_lawful_model_is_refused() {
    let mut refusals = [0; 4];
    for seed in 0..144 {
        let mut random = Rng::with_seed(seed);
        let (classes, copies) = (2 + random.usize(..60), 1 + seed as usize / 4 % 3);
        let edge = |_| (random.usize(..classes), random.usize(..classes), random.usize(..copies));
        let edges = Vec::from_iter((0..2 * classes).map(edge));
        let graph = Graph::twisted(classes, copies, edges.iter().copied());
        let both_ways = graph.both_ways();
        let ends = [(); 2].map(|()| random.usize(..graph.nodes()));
        let mut truths = ask(&graph, &both_ways, ends, false);
        assert!(truths.iter().all(Result::is_ok), "seed {seed}: {truths:?}");

        let (kind, (from, to, _)) = (seed as usize % 4, edges[random.usize(..edges.len())]);
        let answers = match kind {
            0 => ask(&graph.colliding(from, to), &both_ways, ends, false),
            1 => ask(&graph.forgetting(from, to), &both_ways, ends, false),
            2 => {
                let one_way = both_ways.with_move(from, random.usize(..classes));
                for truth in
                    truths.iter_mut().rev().take(if cfg!(feature = "disk") { 4 } else { 3 })
                {
                    *truth = sizes(one_way.search().layer_sizes([ends[0]]));
                }
                ask(&graph, &one_way, ends, false)
            }
            _ => {
                // The true distance is that to the very node, which plain moves give.
                let plain = from_fn(|it| graph.next(it)).bfs([ends[0]], |&it| it == ends[1]);
                let plain = plain.unwrap().distance();
                let mut answers = ask(&graph, &both_ways, ends, true);
                for (answer, truth) in answers.iter_mut().zip(&mut truths) {
                    if *answer == Ok(Answer::Distance(plain)) {
                        *truth = Ok(Answer::Distance(plain));
                    }
                }
                answers
            }
        };
        for (answer, truth) in answers.into_iter().zip(truths) {
            match answer {
                Ok(_) => assert_eq!(answer, truth, "seed {seed}"),
                Err(error) => {
                    assert_eq!(error.kind(), ErrorKind::Inconsistent, "seed {seed}");
                    refusals[kind] += 1;
                }
            }
        }
    }
    assert!(refusals.iter().all(|&count| count > 20), "{refusals:?}");
}

#[test]
fn a_plain_hashed_search_is_not_audited() {
    let calls = AtomicU64::new(0);
    let cube = Cube { axes: 9, on_expand: &|_| _ = calls.fetch_add(1, Relaxed) };
    assert_eq!(cube.search().bfs([0], |_| false), Ok(Outcome::Unreachable));
    assert_eq!(calls.load(Relaxed), 512);
}
