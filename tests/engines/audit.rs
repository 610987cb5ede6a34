//! A model that contradicts itself is refused or answered rightly, and a lawful one is never refused.

use std::cell::Cell;
use std::fmt::Debug;

use fastrand::Rng;
use statewave::{Error, ErrorKind, Layers, Outcome, Search, State};

use crate::graph::{BothWays, Graph};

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

/// The answers that `$body` gives with `$search` on each store in turn.
macro_rules! on_each_store {
    ($rules:expr, |$search:ident| $body:expr) => {{
        let mut answers = Answers::new();
        let $search = || Search::<usize, _>::new($rules);
        answers.extend($body);
        answers.extend(on_stores_of_numbers!($rules, |$search| $body));
        answers
    }};
}

/// The same on the stores that keep a rank or a word in place of the state.
macro_rules! on_stores_of_numbers {
    ($rules:expr, |$search:ident| $body:expr) => {{
        let mut answers = Answers::new();
        let $search = || Search::<usize, _>::new($rules).ranked();
        answers.extend($body);
        let $search = || Search::<usize, _>::new($rules).packed();
        answers.extend($body);
        #[cfg(feature = "disk")]
        {
            let (folder, count) = (crate::temporary::temporary(), Cell::new(0));
            let fresh = || folder.path().join(count.replace(count.get() + 1).to_string());
            let $search = || Search::<usize, _>::new($rules).on_disk(fresh(), "");
            answers.extend($body);
        }
        answers
    }};
}

#[track_caller]
fn assert_refused(answers: impl IntoIterator<Item = Result<impl Debug, Error>>, cause: &str) {
    for (at, answer) in answers.into_iter().enumerate() {
        let error = answer.expect_err(&format!("answer {at}"));
        assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::Inconsistent, None));
        assert!(error.to_string().contains(cause), "answer {at}: {error}");
    }
}

/// A binary tree of so many nodes.
fn tree(nodes: usize) -> Graph {
    Graph::twisted(nodes, 1, (1..nodes).map(|node| ((node - 1) / 2, node, 0)))
}

#[test]
fn one_collision_in_a_small_space_is_refused() {
    let graph = &tree(9000).colliding(6000, 77);
    let mut answers = on_stores_of_numbers!(graph, |search| [
        sizes(search().layer_sizes([0])),
        distance(search().bfs([0], |&node| node == 6000)),
    ]);
    let ranked = || Search::<usize, _>::new(graph).ranked();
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
fn a_start_or_a_goal_that_collides_is_refused_at_once() {
    let graph = &tree(100_000).colliding(2, 1);
    let answers = on_stores_of_numbers!(graph, |search| [
        distance(search().bfs([2], |&node| node == 3)),
        distance(search().bidirectional([1], [2])),
    ]);
    assert_refused(answers, "leaves out part of the state");
}

/// The corners of a cube of 20 dimensions, whose words and ranks lose the highest.
struct Lossy;

impl State<Lossy> for u32 {
    fn neighbours(&self, _: &Lossy, emit: impl FnMut(Self)) {
        // The last axis is far from the start, so only a sample can come upon it.
        let axes = if self.count_ones() < 8 { 19 } else { 20 };
        (0..axes).map(|axis| self ^ 1 << axis).for_each(emit);
    }
}

impl statewave::Packed<Lossy> for u32 {
    type Word = u32;

    fn pack(&self, _: &Lossy) -> u32 {
        self % (1 << 19)
    }

    fn unpack(word: u32, _: &Lossy) -> Self {
        word
    }
}

#[test]
fn a_pack_that_loses_a_bit_far_out_in_a_large_space_is_refused() {
    assert_refused([Search::new(&Lossy).packed().layer_sizes([0])], "pack into the same word");
}

#[test]
fn a_one_way_move_in_an_undirected_space_is_refused() {
    // No move leads back from node 39, nor from the start of the ring to its end.
    let dead_end = &BothWays(BothWays::of(&Graph::new(40, &[(0, 1), (1, 2)])).0.with_move(2, 39));
    let ring = &BothWays(BothWays::of(&Graph::chain(30)).0.with_move(30, 0));
    let answers = on_each_store!(dead_end, |search| [distance(search().bidirectional([0], [39]))]);
    assert_refused(answers, "`Undirected` is untrue");
    let answers = on_each_store!(ring, |search| [sizes(
        search().frontier_only().max_depth(99).layer_sizes([0])
    )]);
    assert_refused(answers, "`Undirected` is untrue");
}

#[test]
fn a_missing_predecessor_is_refused() {
    let graph = &Graph::chain(30).forgetting(25, 26);
    let mut answers = on_each_store!(graph, |search| [distance(search().bidirectional([0], [30]))]);
    // A backward table can see the mistake only from a state that it holds.
    let graph = &graph.with_move(25, 30);
    let search = || Search::<usize, _>::new(graph);
    answers.extend([
        sizes(search().explore_backwards([30]).map(|table| table.layers().clone())),
        sizes(search().ranked().distances_backwards([30]).map(|table| table.layers().clone())),
    ]);
    assert_refused(answers, "`predecessors` leaves out");
}

/// A grid of 20 by 20, whose left half mirrors its right.
struct Mirror;

impl State<Mirror> for (u8, u8) {
    fn neighbours(&self, _: &Mirror, emit: impl FnMut(Self)) {
        let (x, y) = *self;
        let steps = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
        steps.into_iter().filter(|&(x, y)| x < 20 && y < 20).for_each(emit);
    }

    fn canonical(self, _: &Mirror) -> Self {
        (self.0.min(19 - self.0), self.1)
    }
}

#[test]
fn a_goal_test_that_ignores_the_symmetry_gives_the_distance_or_an_error() {
    let mut search = Search::new(&Mirror);
    for goal in (0..20).flat_map(|x| (0..20).map(move |y| (x, y))) {
        let expected = Some(usize::from(goal.0 + goal.1));
        for outcome in [
            search.bfs([(0, 0)], |&at| at == goal),
            search.guided([(0, 0)], |&at| at == goal, |_| 0),
            search.all_shortest_paths([(0, 0)], |&at| at == goal).and_then(|all| all.outcome()),
        ] {
            match outcome {
                Ok(outcome) => assert_eq!(outcome.distance(), expected, "{goal:?}"),
                refusal => assert_refused([refusal], "goal test"),
            }
        }
    }
}

/// Asks every store for two paths and two counts. If `is_exact`, the goal test ignores the symmetry.
fn ask(graph: &Graph, both_ways: &BothWays, [start, goal]: [usize; 2], is_exact: bool) -> Answers {
    let is_goal =
        |&node: &usize| if is_exact { node == goal } else { graph.is_goal(node, &[goal]) };
    let mut answers = on_each_store!(graph, |search| [
        distance(search().bfs([start], is_goal)),
        distance(search().bidirectional([start], [goal])),
        sizes(search().layer_sizes([start])),
    ]);
    // A one-way move can make `frontier_only` go round for ever.
    answers.extend(on_each_store!(both_ways, |search| [sizes(
        search().frontier_only().max_depth(200).layer_sizes([start])
    )]));
    answers
}

#[test]
fn one_planted_mistake_is_refused_or_harmless_and_no_lawful_model_is_refused() {
    let mut refusals = [0; 4];
    for seed in 0..240 {
        let mut random = Rng::with_seed(seed);
        let (classes, copies) = (2 + random.usize(..60), 1 + seed as usize / 4 % 3);
        let edge = |_| (random.usize(..classes), random.usize(..classes), random.usize(..copies));
        let edges = Vec::from_iter((0..2 * classes).map(edge));
        let graph = Graph::twisted(classes, copies, edges.iter().copied());
        let both_ways = BothWays::of(&graph);
        let ends = [(); 2].map(|()| random.usize(..graph.nodes()));
        let mut truths = ask(&graph, &both_ways, ends, false);
        assert!(truths.iter().all(Result::is_ok), "seed {seed}: {truths:?}");

        let (kind, (from, to, _)) = (seed as usize % 4, edges[random.usize(..edges.len())]);
        let answers = match kind {
            0 => ask(&graph.colliding(from, to), &both_ways, ends, false),
            1 => ask(&graph.forgetting(from, to), &both_ways, ends, false),
            2 => {
                let one_way = BothWays(both_ways.0.with_move(from, random.usize(..classes)));
                for truth in
                    truths.iter_mut().rev().take(if cfg!(feature = "disk") { 4 } else { 3 })
                {
                    *truth = sizes(Search::new(&one_way.0).layer_sizes([ends[0]]));
                }
                ask(&graph, &one_way, ends, false)
            }
            _ => {
                // The true distance is that to the very node, which plain moves give.
                let plain = statewave::bfs_fn(ends[0], |&it| graph.next(it), |&it| it == ends[1]);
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
    struct Counted(Cell<u32>);

    impl State<Counted> for u32 {
        fn neighbours(&self, calls: &Counted, emit: impl FnMut(Self)) {
            calls.0.set(calls.0.get() + 1);
            (self + 1..(self + 3).min(500)).for_each(emit);
        }
    }

    let calls = Counted(Cell::new(0));
    assert_eq!(statewave::bfs(&calls, 0, |_| false), Ok(Outcome::Unreachable));
    assert_eq!(calls.0.get(), 500);
}
