//! The audit as an optimised build has it, which tells in another way whether a state has a symmetry, and takes
//! smaller samples.
//!
//! `.ci/run` compiles this file alone against a release build of the library, so it uses nothing else.

use std::cell::Cell;

use statewave::{ErrorKind, Outcome, Ranked, Search, State};

/// A line of cells from `-reach` to `reach`, which counts its expansions.
struct Line {
    reach: i32,
    expanded: Cell<u64>,
}

impl Line {
    fn reaching(reach: i32) -> Self {
        Self { reach, expanded: 0.into() }
    }

    fn steps(&self, cell: i32) -> impl Iterator<Item = i32> {
        self.expanded.set(self.expanded.get() + 1);
        [cell + 1, cell - 1].into_iter().filter(|next| next.abs() <= self.reach)
    }
}

impl State<Line> for i32 {
    fn neighbours(&self, line: &Line, emit: impl FnMut(Self)) {
        line.steps(*self).for_each(emit);
    }
}

/// The mistake: the two ends have one rank.
impl Ranked<Line> for i32 {
    fn size(line: &Line) -> u64 {
        2 * line.reach as u64
    }

    fn rank(&self, line: &Line) -> u64 {
        (self + line.reach) as u64 % Self::size(line)
    }

    fn unrank(rank: u64, line: &Line) -> Self {
        rank as i32 - line.reach
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Mirrored(i32);

impl State<Line> for Mirrored {
    fn neighbours(&self, line: &Line, emit: impl FnMut(Self)) {
        line.steps(self.0).map(Self).for_each(emit);
    }

    fn canonical(self, _: &Line) -> Self {
        Self(self.0.abs())
    }
}

#[test]
fn a_state_without_a_symmetry_is_not_audited() {
    let line = Line::reaching(100);
    assert_eq!(Search::new(&line).bfs([0], |_| false), Ok(Outcome::Unreachable));
    assert_eq!(line.expanded.get(), 201);
}

#[test]
fn a_goal_test_that_breaks_the_symmetry_is_refused_by_every_engine() {
    let line = Line::reaching(500);
    let (mut search, start) = (Search::new(&line), || [Mirrored(0)]);
    let is_goal = |cell: &Mirrored| cell.0 == -20;
    for answer in [
        search.bfs(start(), is_goal),
        search.guided(start(), is_goal, |_| 0),
        search.astar(start(), is_goal, |_| 0),
    ] {
        assert_eq!(answer.unwrap_err().kind(), ErrorKind::Inconsistent);
    }
}

#[test]
fn one_shared_rank_is_refused_before_a_proof() {
    let line = Line::reaching(4000);
    let counted = Search::<i32, _>::new(&line).ranked().layer_sizes([0]);
    assert_eq!(counted.unwrap_err().kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_large_search_is_only_sampled() {
    let line = Line::reaching(50_000);
    assert_eq!(Search::new(&line).layer_sizes([Mirrored(0)]).unwrap().total(), 50_001);
    assert!((50_002..60_000).contains(&line.expanded.get()), "{}", line.expanded.get());
}
