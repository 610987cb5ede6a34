//! Every query with costs, and every kind of cost, against pathfinding.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pathfinding::prelude::{astar, astar_bag, dijkstra_all, dijkstra_partial, dijkstra_reach};
use statewave::{Cost, Error, ErrorKind, FromWeightedFn, Search};

type Next<'a, C> = &'a dyn Fn(&usize) -> Vec<(usize, C)>;
type Bound<'a, C> = &'a dyn Fn(&usize) -> C;
type Goal<'a> = &'a dyn Fn(&usize) -> bool;

fn search<C: Cost>(next: Next<'_, C>) -> Search<usize, FromWeightedFn<Next<'_, C>>> {
    Search::from_weighted_fn(next)
}

/// A type of cost, whose values stand for whole numbers up to `greatest`. Pathfinding adds those as `u128`.
struct Kind<C> {
    of: fn(u128) -> C,
    whole: fn(C) -> u128,
    greatest: u128,
}

/// A graph with loops and parallel moves, searched from node 0.
struct Case {
    moves: Vec<Vec<(usize, u128)>>,
    goals: [usize; 2],
    /// Never too high, and seldom consistent.
    bounds: Vec<u128>,
}

impl Case {
    fn new(seed: u64, greatest: u128) -> Self {
        let random = &mut Rng::with_seed(seed);
        let nodes = random.usize(2..12);
        let costs = [0..=2, 1..=2, 1..=9, greatest / 4..=greatest / 2][seed as usize % 4].clone();
        let moves_of = |_| {
            Vec::from_iter(
                (0..random.u8(..5)).map(|_| (random.usize(..nodes), random.u128(costs.clone()))),
            )
        };
        let moves = Vec::from_iter((0..nodes).map(moves_of));
        let mut case =
            Self { moves, goals: [(); 2].map(|()| random.usize(1..nodes)), bounds: Vec::new() };
        let bound = |node| random.u128(..=case.least_from(node).unwrap_or(3).min(greatest - 1));
        case.bounds = (0..nodes).map(bound).collect();
        case
    }

    fn next(&self) -> impl Fn(&usize) -> Vec<(usize, u128)> {
        |&node| self.moves[node].clone()
    }

    fn least_from(&self, node: usize) -> Option<u128> {
        astar(&node, self.next(), |_| 0, |it| self.goals.contains(it)).map(|it| it.1)
    }

    fn cost_of(&self, path: &[usize]) -> u128 {
        let least = |step: &[usize]| {
            self.moves[step[0]].iter().filter(|it| it.0 == step[1]).map(|it| it.1).min().unwrap()
        };
        path.windows(2).map(least).sum()
    }

    /// Every path of this cost to a goal that comes to no node twice. `astar_bag` has no end where moves are free.
    fn simple_paths(&self, so_far: &[usize], cost: u128) -> BTreeSet<Vec<usize>> {
        let (last, spent) = (so_far[so_far.len() - 1], self.cost_of(so_far));
        let here = (spent == cost && self.goals.contains(&last)).then(|| so_far.to_vec());
        let onwards = self.moves[last].iter().filter(|it| spent <= cost && !so_far.contains(&it.0));
        onwards
            .flat_map(|it| self.simple_paths(&[so_far, &[it.0]].concat(), cost))
            .chain(here)
            .collect()
    }
}

fn is_overflow<T>(answer: Result<T, Error>) -> bool {
    answer.is_err_and(|it| it.kind() == ErrorKind::CostOverflow)
}

fn agrees_with_pathfinding<C: Cost>(Kind { of, whole, greatest }: Kind<C>) {
    let (mut several, mut endless) = (0, 0);
    for seed in 0..400 {
        let case = &Case::new(seed, greatest);
        let next: Next<C> =
            &|&node| case.moves[node].iter().map(|&(to, cost)| (to, of(cost))).collect();
        let (bound, no_bound): (Bound<C>, Bound<C>) = (&|&node| of(case.bounds[node]), &|_| of(0));
        let is_goal: Goal = &|node| case.goals.contains(node);
        let mut costs = BTreeMap::from_iter(
            dijkstra_all(&0, case.next()).into_iter().map(|(node, it)| (node, it.1)),
        );
        costs.insert(0, 0);

        let limit = Rng::with_seed(seed).u128(..=*costs.values().max().unwrap()).min(greatest);
        let range = search(next).max_cost(of(limit)).explore_cheapest([0]).unwrap();
        let within = dijkstra_reach(&0, case.next()).take_while(|it| it.total_cost <= limit);
        let within = BTreeMap::from_iter(within.map(|it| (it.node, it.total_cost)));
        assert_eq!(
            BTreeMap::from_iter(range.iter().map(|(node, cost)| (node, whole(cost)))),
            within,
            "seed {seed}"
        );
        assert!(range.iter().map(|it| whole(it.1)).is_sorted());
        for node in 0..case.moves.len() {
            let path_cost = range.path(&node).unwrap().map(|it| case.cost_of(it.states()));
            assert_eq!(
                [range.cost(&node).map(whole), path_cost],
                [within.get(&node).copied(); 2],
                "seed {seed}"
            );
        }

        let table = search(next).explore_cheapest([0]);
        if costs.values().all(|&cost| cost <= greatest) {
            assert!(
                table.unwrap().iter().all(|(node, cost)| costs[&node] == whole(cost)),
                "seed {seed}"
            );
            let walk = search(next).walk_cheapest([0], no_bound).map(Result::unwrap);
            let theirs = dijkstra_reach(&0, case.next()).map(|it| it.total_cost);
            assert!(walk.map(|it| whole(it.1)).eq(theirs), "seed {seed}");
        } else {
            assert!(is_overflow(table), "seed {seed}");
        }

        let (best, all) = (
            search(next).cheapest([0], is_goal, bound),
            search(next).all_cheapest_paths([0], is_goal, bound),
        );
        let Some(least) = case.least_from(0).filter(|&it| it <= greatest) else {
            let is_right = |cost: Result<Option<C>, Error>| match cost {
                Ok(cost) => cost.is_none() && case.least_from(0).is_none(),
                error => seed % 4 == 3 && is_overflow(error),
            };
            assert!(
                is_right(best.map(|it| it.cost())) && is_right(all.map(|it| it.cost())),
                "seed {seed}"
            );
            continue;
        };
        let (best, all) = (best.unwrap(), all.unwrap());
        assert_eq!(
            [best.cost(), all.cost()].map(|it| it.map(whole)),
            [Some(least); 2],
            "seed {seed}"
        );
        assert_eq!(case.cost_of(best.path().unwrap().states()), least);

        let mut walk = search(next).walk_cheapest([0], bound);
        let (goal, cost) = walk.by_ref().map(Result::unwrap).find(|it| is_goal(&it.0)).unwrap();
        let (parents, their_goal) = dijkstra_partial(&0, case.next(), is_goal);
        assert_eq!(whole(cost), parents[&their_goal.unwrap()].1, "seed {seed}");
        assert_eq!(case.cost_of(walk.path(&goal).unwrap().unwrap().states()), least);

        let mut paths = Vec::from_iter(all.paths().map(|it| it.unwrap().into_states()));
        paths.sort();
        assert_eq!(paths, Vec::from_iter(case.simple_paths(&[0], least)), "seed {seed}");
        if seed % 4 > 0 {
            let (bag, _) = astar_bag(&0, case.next(), |_| 0, is_goal).unwrap();
            assert_eq!(paths, Vec::from_iter(BTreeSet::from_iter(bag)), "seed {seed}");
        }
        if let Some(count) = all.count() {
            assert_eq!(count, paths.len() as u128, "seed {seed}");
            assert_eq!(
                BTreeSet::from_iter(all.states()),
                paths.iter().flatten().collect(),
                "seed {seed}"
            );
            several += usize::from(count > 1);
        } else {
            assert_eq!(seed % 4, 0, "only free moves make a cycle");
            endless += 1;
        }
    }
    assert!(several > 10 && endless > 0, "{several}, {endless}");
}

#[test]
fn narrow_costs_agree_with_pathfinding() {
    agrees_with_pathfinding(Kind {
        of: |it| it as u8,
        whole: u128::from,
        greatest: u8::MAX.into(),
    });
}

#[test]
fn signed_costs_agree_with_pathfinding() {
    agrees_with_pathfinding(Kind {
        of: |it| it as i64,
        whole: |it| it as u128,
        greatest: i64::MAX as u128,
    });
}

#[test]
fn float_costs_agree_with_pathfinding() {
    // Multiples of 2^104 add exactly, up to `f32::MAX`.
    const STEP: f32 = (1_u128 << 104) as f32;
    agrees_with_pathfinding(Kind {
        of: |it| it as f32 * STEP,
        whole: |it| (it / STEP) as u128,
        greatest: (1 << 24) - 1,
    });
}

const NEVER: Goal = &|_| false;

#[test]
fn a_cost_that_is_no_amount_is_named() {
    let no_bound: Bound<f32> = &|_| 0.0;
    for (cost, word) in [(-1.0, "negative"), (f32::NEG_INFINITY, "negative"), (f32::NAN, "NaN")] {
        let next: Next<f32> = &|&node| vec![(node.min(2) + 1, if node == 2 { cost } else { 1.0 })];
        let errors = [
            search(next).cheapest([0], NEVER, no_bound).err(),
            search(next).all_cheapest_paths([0], NEVER, no_bound).err(),
            search(next).explore_cheapest([0]).err(),
            search(next).walk_cheapest([0], no_bound).find_map(Result::err),
            search(&|_| Vec::new()).max_cost(cost).explore_cheapest([0]).err(),
        ];
        for error in errors {
            assert!(
                error.as_ref().is_some_and(|it| it.to_string().contains(word)),
                "{cost}: {error:?}"
            );
        }
    }
    let error = search::<i64>(&|_| vec![(1, -1)]).explore_cheapest([0]).unwrap_err();
    assert!(error.to_string().contains("negative"), "{error}");
    let error = search::<u8>(&|&node| vec![(node + 1, 100)]).explore_cheapest([0]).unwrap_err();
    assert!(error.to_string().contains("`u8::MAX`"), "{error}");
}

#[test]
fn one_search_takes_each_budget_in_turn() {
    let mut search = search::<f32>(&|&node| vec![((node + 1) % 10, 0.5)]);
    for (budget, states) in [(Some(1.5), 4), (Some(0.0), 1), (None, 10), (Some(2.25), 5)] {
        search.set_max_cost(budget);
        assert_eq!(search.explore_cheapest([0]).unwrap().iter().len(), states);
    }
    search.set_max_cost(1.0);
    assert_eq!(search.explore_cheapest([0]).unwrap().iter().len(), 3);
}

#[test]
fn an_error_calls_a_cost_a_cost() {
    let (next, no_bound): (Next<u8>, Bound<u8>) = (&|&node| vec![(node + 1, 2)], &|_| 0);
    let limited = || search(next).max_states(5);
    let errors = [
        limited().cheapest([0], NEVER, no_bound).err(),
        limited().all_cheapest_paths([0], NEVER, no_bound).err(),
        limited().explore_cheapest([0]).err(),
        limited().walk_cheapest([0], no_bound).find_map(Result::err),
    ];
    let message = "reached max_states (5); the search was complete through a cost of 7";
    assert_eq!(errors.map(|error| error.unwrap().to_string()), [message; 4]);
}

#[test]
fn an_infinite_cost_is_no_move_and_an_infinite_bound_a_dead_end() {
    let next: Next<f32> = &|&node| vec![(node + 1, if node < 3 { 1.0 } else { f32::INFINITY })];
    assert_eq!(search(next).explore_cheapest([0]).unwrap().iter().len(), 4);
    let bound: Bound<f32> = &|&node| if node == 2 { f32::INFINITY } else { 0.0 };
    let mut search = search(next);
    assert_eq!(search.cheapest([0], NEVER, bound).unwrap().cost(), None);
    assert_eq!(search.statistics().expanded, 2);
}

#[test]
fn a_straight_line_bound_in_floats_is_never_refused() {
    const SIDE: usize = 400;
    let apart = |a: usize, b: usize| {
        ((a % SIDE).abs_diff(b % SIDE) as f32).hypot((a / SIDE).abs_diff(b / SIDE) as f32) * 0.1
    };
    let next: Next<f32> =
        &|&at| [1, SIDE, SIDE + 1].map(|step| (at + step, apart(at, at + step))).to_vec();
    let mut passed = 0;
    for steps in (7..SIDE - 2).step_by(13) {
        let goal = steps * (SIDE + 1);
        let (is_goal, bound): (Goal, Bound<f32>) = (&|&at| at == goal, &|&at| apart(at, goal));
        let mut search = search(next);
        let cost = search.cheapest([0], is_goal, bound).unwrap().cost().unwrap();
        assert_eq!(search.statistics().expanded, steps as u64);
        passed += usize::from(bound(&0) > cost);
    }
    assert!(passed > 0, "rounding takes the bound past the cost");
}

#[test]
fn an_overestimate_is_refused_or_costs_at_most_its_factor() {
    let (mut refused, mut dearer) = (0, 0);
    for seed in 0..600 {
        let case = &Case::new(seed, 200);
        let Some(least) = case.least_from(0) else { continue };
        let next: Next<i64> =
            &|&node| case.moves[node].iter().map(|&(to, cost)| (to, cost as i64)).collect();
        let (is_goal, bound): (Goal, Bound<i64>) =
            (&|it| case.goals.contains(it), &|&node| 3 * case.bounds[node] as i64);
        if let Err(error) = search(next).cheapest([0], is_goal, bound) {
            assert!(error.to_string().contains(".allow_overestimates()"), "{error}");
            refused += 1;
        }
        let rough = search(next).allow_overestimates().cheapest([0], is_goal, bound).unwrap();
        let cost = case.cost_of(rough.path().unwrap().states());
        assert!(rough.cost() == Some(cost as i64) && cost <= 3 * least, "seed {seed}");
        dearer += usize::from(cost > least);

        let tight =
            search(next).allow_overestimates().max_cost(least as i64).cheapest([0], is_goal, bound);
        assert_eq!(tight.unwrap().cost(), Some(least as i64), "seed {seed}");
    }
    assert!(refused > 50 && dearer > 0, "{refused}, {dearer}");
}

#[test]
fn a_walk_expands_one_state_a_step_and_keeps_its_paths_after_a_limit() {
    let (next, no_bound): (Next<i64>, Bound<i64>) =
        (&|&node| vec![(2 * node, 1), (2 * node + 1, 1)], &|_| 0);
    let mut walk = search(next).max_states(3000).walk_cheapest([1], no_bound);
    let (mut steps, mut last) = (0, 1);
    while let Some(Ok((node, _))) = walk.next() {
        assert_eq!(walk.statistics().expanded, steps);
        (steps, last) = (steps + 1, node);
    }
    assert_eq!((steps, walk.next()), (1500, None));
    assert_eq!(walk.path(&last).unwrap().unwrap().distance(), 10);
}

#[test]
fn an_overestimate_spares_most_of_the_search() {
    const SIDE: usize = 100;
    let toll = |at: usize| Rng::with_seed(at as u64).i64(1..=3);
    let steps = |at: usize| {
        [(at % SIDE + 1 < SIDE).then_some(at + 1), (at / SIDE + 1 < SIDE).then_some(at + SIDE)]
    };
    let next: Next<i64> = &|&at| steps(at).into_iter().flatten().map(|to| (to, toll(to))).collect();
    let is_goal: Goal = &|&at| at == SIDE * SIDE - 1;
    let [exact, rough] = [1, 3].map(|weight| {
        let bound: Bound<i64> = &|&at| weight * (2 * SIDE - 2 - at % SIDE - at / SIDE) as i64;
        let mut search = search(next).allow_overestimates();
        assert!(search.cheapest([0], is_goal, bound).unwrap().cost().is_some());
        search.statistics().expanded
    });
    assert!(rough * 10 < exact, "{rough}, {exact}");
}
