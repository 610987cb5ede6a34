//! `idastar` against a plain recursion, and the states that `astar` expands against the best rule for ties.

use std::array;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use statewave::{Search, State};

use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::{Board, Manhattan, TallStack, listed};
use crate::{heading, is_wanted};

/// IDA* as a textbook has it. It skips only a state's parent, and the goal is where the bound is 0.
struct Recursion<'a, Rules, B> {
    rules: &'a Rules,
    lower_bound: B,
    bound: usize,
    least_dropped: usize,
}

impl<Rules, B> Recursion<'_, Rules, B> {
    fn finds_goal<S: State<Rules>>(&mut self, state: &S, parent: &S, depth: usize) -> bool
    where
        B: Fn(&S) -> usize,
    {
        let left = (self.lower_bound)(state);
        if depth + left > self.bound {
            self.least_dropped = self.least_dropped.min(depth + left);
            return false;
        }
        let mut is_found = left == 0;
        state.neighbours(self.rules, |next| {
            is_found = is_found || next != *parent && self.finds_goal(&next, state, depth + 1);
        });
        is_found
    }
}

fn by_recursion<S: State<Rules>, Rules>(
    rules: &Rules,
    start: &S,
    lower_bound: impl Fn(&S) -> usize,
) -> usize {
    let mut search =
        Recursion { rules, bound: lower_bound(start), lower_bound, least_dropped: usize::MAX };
    while !search.finds_goal(start, start, 0) {
        search.bound = std::mem::replace(&mut search.least_dropped, usize::MAX);
    }
    search.bound
}

fn row<S: State<Rules>, Rules>(
    chart: &mut Chart,
    name: &str,
    rules: &Rules,
    starts: &[S],
    goal: &S,
    lower_bound: impl Fn(&S) -> usize + Copy,
) {
    if !is_wanted(&format!("recursion-{name}")) {
        return;
    }
    let theirs =
        || Vec::from_iter(starts.iter().map(|start| by_recursion(rules, start, lower_bound)));
    let solve =
        |start: &S| Search::new(rules).idastar([start.clone()], |it| it == goal, lower_bound);
    let ours =
        || Vec::from_iter(starts.iter().map(|start| solve(start).unwrap().distance().unwrap()));
    let answers = theirs();
    let [ours, theirs] =
        race([&mut || assert_eq!(ours(), answers), &mut || assert_eq!(theirs(), answers)]);
    println!("| {name} | {} | {:.2}× |", time(ours), theirs / ours);
    chart.add("a plain recursion", format!("idastar, {name}"), theirs / ours);
}

/// Boards that a walk of this many `steps` reaches, without going straight back.
fn boards(count: usize, steps: usize) -> Vec<Board> {
    let mut random = Rng::with_seed(16);
    let mut step = |(board, last): (Board, Board), _| {
        let mut next = listed::<_, _, 4>(&board, &Manhattan::new());
        next.retain(|it| *it != last);
        (next[random.usize(..next.len())], board)
    };
    (0..count).map(|_| (0..steps).fold((Board::SOLVED, Board::SOLVED), &mut step).0).collect()
}

pub fn against_recursion(chart: &mut Chart) {
    heading("`idastar` against a plain recursion", &["workload", "time", "over the recursion"]);
    let (rules, boards) = (&Manhattan::new(), boards(12, 60));
    let tiles = Vec::from_iter(boards.iter().map(|board| board.tiles));
    row(chart, "fifteen, bound afresh", rules, &tiles, &Board::SOLVED.tiles, |&it| rules.of(it));
    row(chart, "fifteen, bound carried", rules, &boards, &Board::SOLVED, |it| it.left.into());

    let (mut random, sorted) = (Rng::with_seed(15), array::from_fn(|at| at as u8));
    let stacks = [(); 40].map(|()| {
        let mut stack = sorted;
        random.shuffle(&mut stack);
        stack
    });
    row(chart, "pancake-24", &TallStack, &stacks, &sorted, TallStack::gaps);
}

/// The distance, and the states expanded, if among equal estimates the deepest and then the newest comes first.
fn deepest_first(rules: &Manhattan, start: Board) -> (usize, u64) {
    let (mut depths, mut expanded, mut pushed) = (FxHashMap::from_iter([(start, 0)]), 0, 0_u64);
    let mut open = BinaryHeap::from([(Reverse(start.left), 0, pushed, start)]);
    while let Some((_, depth, _, board)) = open.pop() {
        if board == Board::SOLVED {
            return (depth.into(), expanded);
        } else if depths[&board] == depth {
            expanded += 1;
            board.neighbours(rules, |next| {
                if depths.get(&next).is_none_or(|&known| depth + 1 < known) {
                    depths.insert(next, depth + 1);
                    pushed += 1;
                    open.push((Reverse(depth + 1 + next.left), depth + 1, pushed, next));
                }
            });
        }
    }
    unreachable!("every board came from the solved one")
}

pub fn ties() {
    heading("States that `astar` expands", &["workload", "states", "over deepest first"]);
    if is_wanted("ties-fifteen") {
        let (rules, mut ours, mut theirs) = (&Manhattan::new(), 0, 0);
        for board in boards(40, 50) {
            let (mut search, (distance, expanded)) =
                (Search::new(rules), deepest_first(rules, board));
            let found = search.astar([board], |it| *it == Board::SOLVED, |it| it.left.into());
            assert_eq!(found.unwrap().distance(), Some(distance));
            (ours, theirs) = (ours + search.statistics().expanded, theirs + expanded);
        }
        println!("| fifteen | {ours} | {:.2}× |", ours as f64 / theirs as f64);
    }
}
