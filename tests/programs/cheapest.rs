//! `cheapest` and `astar`.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use statewave::{ErrorKind, Labelled, Law, Outcome, Search, State, Weighted, check};

use super::{Bound, Goal, random_graph};
use crate::engines::solvers::Constant;
use crate::support::closures::{from_fn, from_weighted_fn};
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, Sketch, indexed, search};
use crate::support::routes::CostBound;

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
        let mut by_array = indexed(&priced, graph.nodes() << (seed % 12)).max_depth(max_depth);
        assert_eq!(by_array.cheapest(*starts, is_goal, bound), first, "seed {seed}");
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

#[test]
fn tables_walks_and_all_paths_take_symmetry_several_starts_and_either_store() {
    for seed in 0..120 {
        let (graph, starts) = &random_graph(seed, 2 + seed as usize % 30, 1 + seed as usize % 3);
        let cost =
            &|node, at| Rng::with_seed(seed << 32 | (graph.form(node) * 64 + at) as u64).u64(1..4);
        let priced = &Priced { graph, cost };
        let goals = [Rng::with_seed(seed).usize(..graph.nodes())];
        let is_goal: Goal = &|&it| graph.is_goal(it, &goals);
        let truth = priced.naive_costs(is_goal);
        let least = starts.iter().filter_map(|&start| truth[start]).min().map(|it| it as u64);

        let table = search(priced).explore_cheapest(*starts).unwrap();
        let by_array = indexed(priced, graph.nodes()).explore_cheapest(*starts).unwrap();
        assert!(table.iter().eq(by_array.iter()), "seed {seed}");
        let all = search(priced).all_cheapest_paths(*starts, is_goal, NO_BOUND).unwrap();
        assert_eq!(
            [table.cost(&goals[0]), by_array.cost(&goals[0]), all.cost()],
            [least; 3],
            "seed {seed}"
        );
        let mut walk = search(priced).walk_cheapest(*starts, NO_BOUND);
        assert_eq!(walk.by_ref().count(), table.iter().len());

        let singles = [table.path(&goals[0]), walk.path(&goals[0])].map(Result::transpose);
        let paths =
            Vec::from_iter(singles.into_iter().flatten().chain(all.paths()).map(Result::unwrap));
        assert_eq!(paths.len() as u128, least.map_or(0, |_| 2 + all.count().unwrap()));
        for path in paths {
            assert!(starts.contains(path.start()) && is_goal(path.end()), "seed {seed}");
            assert_eq!(Some(priced.cost_of(path.states())), least, "seed {seed}");
        }
    }
}

#[test]
fn check_passes_the_exact_bound_on_costs_and_shows_one_that_is_higher() {
    let graph = &Graph::new(4, &[(0, 1), (1, 2), (2, 3)]);
    let line: Rules = &Priced { graph, cost: &|_, _| 5 };
    let with_extra = |extra: u64| {
        let bound = move |&node: &usize| 5 * (3 - node as u64) + if node == 1 { extra } else { 0 };
        check(line, [0_usize]).cost_bound(|&node| node == 3, bound).run()
    };
    assert!(with_extra(0).is_ok());
    let violation = with_extra(1).unwrap_err();
    assert_eq!((violation.law(), violation.states()), (Law::LowerBound, &[1, 3][..]));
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

#[test]
fn costs_that_break_the_symmetry_off_the_path_are_refused() {
    // The line is mirrored in node 10. To the left the second step is cheap, and to the right it is dear.
    let moves = |node: usize, emit: &mut dyn FnMut(usize, u64)| match node {
        10 => [11, 9].into_iter().for_each(|next| emit(next, 1)),
        11 => emit(12, 10),
        9 => emit(8, 1),
        _ => {}
    };
    let line = Sketch { moves: &moves, canonical: |node| 10 + node.abs_diff(10) };
    let is_goal: Goal = &|&it| it.abs_diff(10) == 2;
    let errors = [
        search(&line).cheapest([10], is_goal, NO_BOUND).err(),
        search(&line).all_cheapest_paths([10], is_goal, NO_BOUND).err(),
        search(&line).explore_cheapest([10_usize]).err(),
        search(&line).walk_cheapest([10], NO_BOUND).find_map(Result::err),
    ];
    for error in errors.map(Option::unwrap) {
        assert!(error.to_string().contains("the costs do not have this symmetry"), "{error}");
    }
}

#[test]
fn free_moves_are_taken_breadth_first() {
    for goal in [999, 1001, 990, 1010] {
        let is_goal: Goal = &|&it| it == goal;
        let mut search = from_weighted_fn(|it| [(it - 1, 0), (it + 1, 0)]).max_states(100);
        assert_eq!(search.cheapest([1000], is_goal, NO_BOUND).unwrap().cost(), Some(0));
    }
}

/// Adds each way on from `path` that ends at a goal and has no node twice.
fn add_simple_paths(graph: &Graph, is_goal: Goal, path: &[usize], all: &mut Vec<Vec<usize>>) {
    let last = path[path.len() - 1];
    if is_goal(&last) {
        all.push(path.to_vec());
    }
    for next in BTreeSet::from_iter(graph.next(last)).into_iter().filter(|it| !path.contains(it)) {
        add_simple_paths(graph, is_goal, &[path, &[next]].concat(), all);
    }
}

#[test]
fn cycles_of_free_moves_give_each_simple_path_once() {
    let mut with_cycles = 0;
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let edges = Vec::from_iter((0..18).map(|_| (random.usize(..8), random.usize(..8))));
        let (graph, is_goal): (_, Goal) = (&Graph::new(8, &edges), &|&it| it >= 6);
        let mut expected = Vec::new();
        [0, 1].iter().for_each(|&start| add_simple_paths(graph, is_goal, &[start], &mut expected));

        let mut search =
            from_weighted_fn(|it| Vec::from_iter(graph.next(it).into_iter().map(|to| (to, 0))));
        let all = search.all_cheapest_paths([0, 1], is_goal, NO_BOUND).unwrap();
        let mut paths = Vec::from_iter(all.paths().map(|it| it.unwrap().into_states()));
        paths.sort();
        assert_eq!(paths, expected, "seed {seed}");
        with_cycles += usize::from(all.count().is_none());
    }
    assert!(with_cycles > 200, "{with_cycles}");
}

/// It would take minutes if each step of the path looked through the graph.
#[test]
fn a_wide_region_of_free_moves_has_its_first_path_after_one_pass() {
    const NODES: usize = 100_000;
    let mut search =
        from_weighted_fn(|it: usize| [it.saturating_sub(1), NODES.min(it + 1)].map(|to| (to, 0)));
    let is_goal: Goal = &|&it| it == NODES;
    let all = search.all_cheapest_paths([0], is_goal, NO_BOUND).unwrap();
    assert!(all.paths().next().unwrap().unwrap().into_states().into_iter().eq(0..=NODES));
}

#[test]
fn a_closure_that_remembers_what_it_has_returned_is_refused() {
    // The bound sends the search the long way round to node 4 first.
    let graph = Graph::new(6, &[(0, 1), (0, 2), (1, 4), (2, 3), (3, 4), (4, 5)]);
    let (is_goal, bound): (Goal, Bound) = (&|&it| it == 5, &|&it| if it == 1 { 2 } else { 0 });
    for max_depth in [usize::MAX, 3] {
        let returned = Mutex::new(HashSet::new());
        let is_new = |&next: &usize| returned.lock().unwrap().insert(next);
        let next = |node| Vec::from_iter(graph.next(node).into_iter().filter(is_new));
        let error = from_fn(next).max_depth(max_depth).astar([0], is_goal, bound).unwrap_err();
        assert!(error.to_string().contains("cannot leave out what it has returned"), "{error}");
    }
}

#[test]
fn a_dropped_candidate_gives_back_its_heap() {
    let (never, no_bound): (Goal, Bound) = (&|_| false, &|_| 0);
    let mut search = from_fn(|_| 0..500).heap_size(|_| 64);
    assert_eq!(search.astar([0], never, no_bound), Ok(Outcome::Unreachable));
    assert!((500 * 64..100_000).contains(&search.statistics().bytes), "{}", search.statistics());
}

/// The ways out of stop 0, as their names and costs are listed.
struct Rides {
    names: &'static [(&'static str, u8)],
    costs: &'static [(u8, u64)],
}

impl State<Rides> for u8 {
    fn neighbours(&self, rides: &Rides, mut emit: impl FnMut(Self)) {
        self.moves_with_costs(rides, |stop, _| emit(stop));
    }
}

impl Weighted<Rides> for u8 {
    fn moves_with_costs(&self, rides: &Rides, mut emit: impl FnMut(Self, u64)) {
        rides.costs.iter().filter(|_| *self == 0).for_each(|&(stop, cost)| emit(stop, cost));
    }
}

impl Labelled<Rides> for u8 {
    type Move = &'static str;

    fn moves(&self, rides: &Rides, mut emit: impl FnMut(&'static str, Self)) {
        rides.names.iter().filter(|_| *self == 0).for_each(|&(name, stop)| emit(name, stop));
    }
}

#[test]
fn a_path_names_the_move_that_was_paid_for() {
    let costs = &[(1, 30), (2, 9), (1, 2), (1, 2)];
    let names_to = |goal: u8, rides: &Rides| {
        let by_impl = Search::new(rides).cheapest([0], |&stop| stop == goal, |_| 0);
        let mut search = Search::from_weighted_fn(|_: &u8| rides.costs.iter().copied());
        let by_closure = search.cheapest([0], |&stop| stop == goal, |_| 0);
        [by_impl, by_closure].map(|best| {
            best.unwrap().into_outcome().into_path().unwrap().moves(rides).map_err(|it| it.kind())
        })
    };
    let in_order = Rides { names: &[("taxi", 1), ("walk", 2), ("bus", 1), ("tram", 1)], costs };
    assert_eq!(names_to(1, &in_order), [Ok(vec!["bus"]), Ok(vec!["bus"])]);
    assert!(check(&in_order, [0_u8]).labelled().weighted().run().is_ok());

    // The order matters only to a step that has moves of different costs.
    let shuffled = Rides { names: &[("walk", 2), ("bus", 1), ("taxi", 1), ("tram", 1)], costs };
    assert_eq!(
        names_to(1, &shuffled),
        [Err(ErrorKind::Inconsistent), Err(ErrorKind::Inconsistent)]
    );
    assert_eq!(names_to(2, &shuffled), [Ok(vec!["walk"]), Ok(vec!["walk"])]);
    let violation = check(&shuffled, [0_u8]).weighted().labelled().run().unwrap_err();
    assert_eq!((violation.law(), violation.states()), (Law::Moves, &[0, 1][..]));
}
