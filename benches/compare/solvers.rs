//! Search under a lower bound, and with costs.

use std::array;
use std::ops::RangeInclusive;

use fastrand::Rng;
use pathfinding::prelude::{astar, dijkstra, idastar};
use smallvec::SmallVec;
use statewave::{Distances, Search, State, Weighted};

use crate::allocator::peak_of;
use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::patterns::{Fifteen, LEFT, Pattern, RIGHT, TOP};
use crate::workloads::{Hanoi, Sokoban, TallStack, Terrain, listed};
use crate::{heading, is_wanted};

/// Races two ways to answer `queries`. Returns our time and peak, and those over theirs.
fn duel<Q, A: PartialEq + std::fmt::Debug>(
    queries: &[Q],
    sides: [&dyn Fn(&Q) -> A; 2],
) -> ((f64, usize), [f64; 2]) {
    let [ours, theirs] = sides.map(|side| move || Vec::from_iter(queries.iter().map(side)));
    let ((our_peak, _), (their_peak, answers)) = (peak_of(ours), peak_of(theirs));
    let [ours, theirs] =
        race([&mut || assert_eq!(ours(), answers), &mut || assert_eq!(theirs(), answers)]);
    ((ours, our_peak), [theirs / ours, our_peak as f64 / their_peak as f64])
}

/// Each of `queries` is a start, and what `left` and `is_goal` need to know of its goal.
/// IDA* is left out unless the space `suits_idastar`.
fn solve<S: State<Rules>, Rules, Goal, const N: usize>(
    chart: &mut Chart,
    (name, rules, suits_idastar): (&str, &Rules, bool),
    queries: &[(S, Goal)],
    left: impl Fn(&S, &Goal) -> usize,
    is_goal: impl Fn(&S, &Goal) -> bool,
) where
    [S; N]: smallvec::Array<Item = S>,
{
    let next = |state: &S| listed::<_, _, N>(state, rules).into_iter().map(|it| (it, 1));
    macro_rules! row {
        ($ours:ident, $theirs:ident) => {
            let engine = stringify!($ours);
            if is_wanted(&format!("solve-{name}-{engine}")) {
                let ours = |(start, goal): &(S, Goal)| {
                    let (mut search, starts) = (Search::new(rules), [start.clone()]);
                    search
                        .$ours(starts, |it| is_goal(it, goal), |it| left(it, goal))
                        .unwrap()
                        .distance()
                };
                let theirs = |(start, goal): &(S, Goal)| {
                    $theirs(start, next, |it| left(it, goal), |it| is_goal(it, goal)).map(|it| it.1)
                };
                let ((seconds, peak), [speed, memory]) = duel(queries, [&ours, &theirs]);
                let (seconds, peak) = (time(seconds), peak as f64 / 1e6);
                println!(
                    "| {name} | `{engine}` | {seconds} | {peak:.2} | {speed:.2}× | {memory:.2} |"
                );
                chart.add("pathfinding", format!("{engine}, {name}"), speed);
            }
        };
    }
    row!(astar, astar);
    row!(guided, astar);
    if suits_idastar {
        row!(idastar, idastar);
    }
}

fn least_distances<const N: usize>(pattern: &Pattern<N>) -> Vec<u8> {
    let table = Search::new(pattern).ranked().distances([pattern.of(Fifteen::SOLVED)]);
    pattern.least_distances(&table.unwrap())
}

pub fn under_a_bound(chart: &mut Chart) {
    let columns = ["workload", "query", "time", "MB", "over pathfinding", "share of its memory"];
    heading("Under a lower bound, one thread", &columns);

    let walled = Terrain::walled();
    let apart = |a: &(i32, i32), b: &(i32, i32)| (a.0.abs_diff(b.0) + a.1.abs_diff(b.1)) as usize;
    solve::<_, _, _, 4>(chart, ("walls", &walled, false), &walled.trips(20), apart, PartialEq::eq);

    let (level, start) = Sokoban::new();
    let pushes = |it: &_, _: &()| level.lower_bound(it);
    let is_done = |it: &_, _: &()| level.lower_bound(it) == 0;
    solve::<_, _, _, 4>(chart, ("sokoban", &level, false), &[(start, ())], pushes, is_done);

    // All discs go to the last peg. The 8 largest and the 4 smallest need their own moves.
    let goal = |discs: u32| (1 << (2 * discs)) - 1;
    let table = |discs| -> Distances<u64> {
        Search::new(&Hanoi::new(discs).unwrap()).ranked().distances([goal(discs)]).unwrap()
    };
    let (large, small, rules) = (table(8), table(4), Hanoi::new(12).unwrap());
    let left = |it: &u64, _: &_| large.at(it >> 8).unwrap() + small.at(it & 0xff).unwrap();
    let queries = &[(Hanoi::START, goal(12))];
    solve::<_, _, _, 6>(chart, ("hanoi-12", &rules, false), queries, left, PartialEq::eq);

    let (mut random, sorted) = (Rng::with_seed(15), array::from_fn(|at| at as u8));
    let stacks = [(); 20].map(|()| {
        let mut stack = sorted;
        random.shuffle(&mut stack);
        (stack, sorted)
    });
    let gaps = |it: &_, _: &_| TallStack::gaps(it);
    solve::<_, _, _, 32>(chart, ("pancake-24", &TallStack, true), &stacks, gaps, PartialEq::eq);

    if ["astar", "guided", "idastar"].iter().any(|it| is_wanted(&format!("solve-fifteen-{it}"))) {
        let least = [least_distances(&TOP), least_distances(&LEFT), least_distances(&RIGHT)];
        let mut step = |state: u64, _| {
            let next = listed::<_, _, 4>(&state, &Fifteen);
            next[random.usize(..next.len())]
        };
        let boards =
            [(); 20].map(|()| ((0..10_000).fold(Fifteen::SOLVED, &mut step), Fifteen::SOLVED));
        let left = |&it: &u64, _: &_| Fifteen::lower_bound(&least, it);
        solve::<_, _, _, 4>(chart, ("fifteen", &Fifteen, true), &boards, left, PartialEq::eq);
    }
}

fn route(chart: &mut Chart, costs: RangeInclusive<u32>) {
    let name = format!("costs {} to {}", costs.start(), costs.end());
    if !is_wanted(&format!("cheapest-{name}")) {
        return;
    }
    let terrain = &Terrain::costing(costs);
    let next = |cell: &(i32, i32)| {
        let mut list = SmallVec::<[_; 4]>::new();
        cell.moves_with_costs(terrain, |next, cost| list.push((next, cost)));
        list
    };
    let ((seconds, _), [speed, memory]) = duel(
        &terrain.trips(8),
        [
            &|&(start, goal)| {
                Search::new(terrain).cheapest([start], |&it| it == goal, |_| 0).unwrap().cost()
            },
            &|&(start, goal)| dijkstra(&start, next, |&it| it == goal).map(|it| it.1),
        ],
    );
    println!("| {name} | {} | {speed:.2}× | {memory:.2} |", time(seconds));
    chart.add("pathfinding", format!("cheapest, {name}"), speed);
}

pub fn cheapest(chart: &mut Chart) {
    let columns = ["workload", "time", "over `dijkstra`", "share of its memory"];
    heading("`cheapest` with no bound", &columns);
    [1..=9, 0..=1, 1..=1_000_000].into_iter().for_each(|costs| route(chart, costs));
}
