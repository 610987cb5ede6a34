//! `cheapest` and `astar`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fastrand::Rng;
use statewave::{ErrorKind, Law, Outcome, check};

use super::{Bound, Goal, random_graph};
use crate::engines::solvers::Constant;
use crate::support::closures::{from_fn, from_weighted_fn};
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, search};

type CostBound<'a> = &'a dyn Fn(&usize) -> u64;

const NO_BOUND: CostBound = &|_| 0;

/// A graph whose moves cost what `cost` gives for their node and their place among its moves.
struct Priced<'a> {
    graph: &'a Graph,
    cost: &'a (dyn Fn(usize, usize) -> u64 + Send + Sync),
}

impl Priced<'_> {
    fn moves(&self, node: usize) -> Vec<(usize, u64)> {
        let next = self.graph.next(node).into_iter().enumerate();
        next.map(|(at, next)| (next, (self.cost)(node, at))).collect()
    }

    /// The least cost from each node to a goal, by Bellman and Ford's algorithm.
    fn naive_costs(&self, is_goal: Goal) -> Vec<Option<u128>> {
        let mut costs = Vec::from_iter((0..self.graph.nodes()).map(|it| is_goal(&it).then_some(0)));
        loop {
            let before = costs.clone();
            for node in 0..costs.len() {
                let ways = self.moves(node).into_iter();
                let ways = ways.filter_map(|(next, cost)| Some(costs[next]? + u128::from(cost)));
                costs[node] = ways.chain(costs[node]).min();
            }
            if costs == before {
                return costs;
            }
        }
    }

    /// Panics at a step that is no move.
    fn cost_of(&self, path: &[usize]) -> u64 {
        let cheapest = |step: &[usize]| {
            self.moves(step[0]).iter().filter(|it| it.0 == step[1]).map(|it| it.1).min().unwrap()
        };
        path.windows(2).map(cheapest).sum()
    }
}

impl Model for Priced<'_> {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.graph.neighbours(node, emit);
    }

    fn moves_with_costs(&self, node: usize, emit: &mut dyn FnMut(usize, u64)) {
        self.moves(node).into_iter().for_each(|(next, cost)| emit(next, cost));
    }

    fn canonical(&self, node: usize) -> usize {
        self.graph.form(node)
    }
}

#[test]
fn any_costs_and_inconsistent_bounds_give_the_answers_of_a_naive_search() {
    let (mut found, mut overflowed) = (0, 0);
    for seed in 0..480 {
        // The largest have layers that are sorted, sifted and expanded in batches.
        let classes = if seed % 40 < 2 { 3000 } else { 2 + seed as usize % 60 };
        let (graph, starts) = &random_graph(seed, classes, 1 + seed as usize % 3);
        let cost = &|node, at| {
            let mut random = Rng::with_seed(seed << 32 | (graph.form(node) * 64 + at) as u64);
            let huge = random.u64(..) >> random.u32(..64);
            [random.u64(..2), random.u64(1..10), random.u64(..1_000_000), huge, random.u64(..)]
                [seed as usize % 5]
        };
        let (priced, mut random) = (Priced { graph, cost }, Rng::with_seed(seed));
        let goals = [random.usize(..graph.nodes())];
        let is_goal: Goal = &|&it| graph.is_goal(it, &goals);
        let truth = priced.naive_costs(is_goal);
        let bounds = Vec::from_iter(truth.iter().map(|cost| match cost {
            _ if seed % 8 < 2 => 0,
            Some(cost) => {
                let cost = u64::try_from(*cost).unwrap_or(u64::MAX - 1);
                [cost, random.u64(..=cost)][random.usize(..2)]
            }
            None => [u64::MAX, 0, random.u64(..50)][random.usize(..3)],
        }));
        let bound: CostBound = &|&it| bounds[graph.form(it)];
        let least = starts.iter().filter_map(|&start| truth[start]).min();
        let near = least
            .and_then(|it| usize::try_from(it).ok())
            .map_or(9, |it| it - it.min(random.usize(..2)));
        let max_depth = if seed % 7 < 2 { near } else { usize::MAX };
        let expected = least.and_then(|it| u64::try_from(it).ok());
        let expected = expected.filter(|&it| max_depth == usize::MAX || it <= max_depth as u64);

        let mut kept = search(&priced).max_depth(max_depth);
        let first = kept.cheapest(*starts, is_goal, bound);
        assert_eq!(kept.cheapest(*starts, is_goal, bound), first, "seed {seed}");
        if classes < 100 {
            assert_eq!(
                kept.hasher(Constant).cheapest(*starts, is_goal, bound),
                first,
                "seed {seed}"
            );
        }
        let mut closure = from_weighted_fn(|it| priced.moves(it)).max_depth(max_depth);
        for best in [first, closure.cheapest(*starts, is_goal, bound)] {
            assert_eq!(best.as_ref().ok().and_then(|it| it.cost()), expected, "seed {seed}");
            let holds = match best.map(|it| it.into_outcome()) {
                Ok(Outcome::Found(path)) => {
                    found += 1;
                    Some(priced.cost_of(path.states())) == expected
                        && starts.contains(path.start())
                        && is_goal(path.end())
                }
                Ok(Outcome::Unreachable) => least.is_none(),
                Ok(Outcome::BeyondDepth) => max_depth < usize::MAX,
                Err(error) => {
                    overflowed += 1;
                    error.kind() == ErrorKind::CostOverflow && seed % 5 >= 3
                }
            };
            assert!(holds, "seed {seed}");
        }

        // What an error says of the cost is true.
        if let Err(error) = search(&priced).max_states(seed % 20).cheapest(*starts, is_goal, bound)
        {
            let complete = error.complete_depth().map(|it| it as u128);
            assert!(least.is_none() || complete < least, "seed {seed}");
        }
    }
    assert!(found > 300 && overflowed > 20, "{found}, {overflowed}");
}

/// The neighbours on a grid 1,000 wide.
fn steps(node: usize) -> Vec<usize> {
    let (x, y) = (node % 1000, node / 1000);
    let steps = [(x > 0, -1), (x < 999, 1), (y > 0, -1000), (y < 999, 1000)];
    steps.iter().filter(|it| it.0).map(|it| node.wrapping_add_signed(it.1)).collect()
}

#[test]
fn an_exact_bound_expands_only_its_path() {
    let (is_goal, bound): (Goal, Bound) =
        (&|&it| it == 999_999, &|it| 1998 - it % 1000 - it / 1000);
    let mut search = from_fn(steps);
    assert_eq!(search.astar([0], is_goal, bound).unwrap().distance(), Some(1998));
    assert_eq!(search.statistics().expanded, 1998);
}

#[test]
fn a_bound_that_is_exact_only_at_the_start_expands_no_state_twice() {
    let (is_goal, bound): (Goal, Bound) =
        (&|&it| it == 30_030, &|&it| if it == 0 { 60 } else { 0 });
    let mut search = from_fn(steps);
    assert_eq!(search.astar([0], is_goal, bound).unwrap().distance(), Some(60));
    assert!(search.statistics().expanded <= 61 * 62 / 2);
}

#[test]
fn a_cost_of_the_greatest_u64_is_found_and_one_more_is_an_error() {
    let ask = |goal| {
        let mut search = from_weighted_fn(|it| [(it + 1, if it == 0 { u64::MAX } else { 1 })]);
        let is_goal: Goal = &|&it| it == goal;
        search.cheapest([0], is_goal, NO_BOUND).map(|it| it.cost())
    };
    assert_eq!(ask(1), Ok(Some(u64::MAX)));
    assert_eq!(ask(2).unwrap_err().kind(), ErrorKind::CostOverflow);
}

#[test]
fn the_limits_stop_endless_moves_and_endless_starts() {
    let never: Goal = &|_| false;
    let mut search = from_weighted_fn(|_| (1..).map(|it| (it, 0))).max_states(1000);
    assert_eq!(search.cheapest([0], never, NO_BOUND).unwrap_err().kind(), ErrorKind::StateLimit);
    assert_eq!(search.statistics().visited, 1000);
    assert_eq!(search.cheapest(0.., never, NO_BOUND).unwrap_err().kind(), ErrorKind::StateLimit);

    let flag = Arc::new(AtomicBool::new(false));
    let dead_ends: CostBound = &|&it| {
        flag.store(it > 5000, Relaxed);
        if it == 0 { 0 } else { u64::MAX }
    };
    let stopped = search.cancel_flag(Arc::clone(&flag)).cheapest([0], never, dead_ends);
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn the_layer_at_max_depth_is_not_expanded_and_each_layer_is_reported() {
    let (mut depths, is_goal, bound): (_, Goal, Bound) = (Vec::new(), &|_| false, &|_| 0);
    let search = from_fn(|it| Some(it + 1).inspect(|_| assert!(it < 3))).max_depth(3);
    let outcome = search.progress(|so_far| depths.push(so_far.depth)).astar([0], is_goal, bound);
    assert_eq!((outcome, depths), (Ok(Outcome::BeyondDepth), vec![0, 1, 2]));
}

#[test]
fn a_faulty_bound_or_goal_test_is_refused() {
    let (chain, twisted) = (Graph::chain(5), Graph::twisted(3, 2, [(0, 1, 1), (1, 2, 0)]));
    let cases: [(&Graph, Goal, Bound); 3] = [
        (&chain, &|&it| it == 5, &|&it| if it == 2 { 4 } else { 0 }),
        (&chain, &|&it| it == 5, &|_| 1),
        (&twisted, &|&it| it == 3, &|_| 0),
    ];
    for (graph, is_goal, bound) in cases {
        let mut search = graph.search();
        for answer in [search.astar([0], is_goal, bound), search.idastar([0], is_goal, bound)] {
            assert_eq!(answer.unwrap_err().kind(), ErrorKind::Inconsistent);
        }
    }
}

#[test]
fn costs_that_break_the_symmetry_are_refused_and_shown() {
    let graph = &Graph::twisted(3, 2, [(0, 1, 1), (1, 2, 0)]);
    let unlike: Rules = &Priced { graph, cost: &|node, _| 1 + node as u64 % 2 };
    let is_goal: Goal = &|&it| it >= 4;
    let refused = search(unlike).cheapest([0], is_goal, NO_BOUND);
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::Inconsistent);
    let violation = check(unlike, [0_usize]).weighted().run().unwrap_err();
    assert_eq!((violation.law(), violation.states()), (Law::Costs, &[3, 2, 4][..]));
    assert!(check(graph.rules(), [0_usize]).weighted().run().unwrap().is_complete);
}

#[test]
fn check_shows_a_move_that_has_no_cost() {
    struct Forgetful;

    impl Model for Forgetful {
        fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
            emit(node + 1);
        }

        fn moves_with_costs(&self, node: usize, emit: &mut dyn FnMut(usize, u64)) {
            (node + 1..node + 2).filter(|&it| it != 4).for_each(|it| emit(it, 7));
        }
    }

    let violation = check(&Forgetful as Rules, [0_usize]).weighted().run().unwrap_err();
    assert_eq!((violation.law(), violation.states()), (Law::Costs, &[3, 4][..]));
}
