//! Cases with known answers.

use statewave::{Outcome, Search, State, bfs, bidirectional_bfs};

use super::solvers::Question;
use crate::support::closures::{from_fn, from_fns};
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules};

pub struct Case {
    pub edges: &'static [(usize, usize)],
    pub starts: &'static [usize],
    pub goals: &'static [usize],
    pub distance: Option<usize>,
}

const LINE: &[(usize, usize)] = &[(0, 1), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6)];

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    // Taking turns state by state meets on the path of 4 first.
    Case { edges: &[(0, 1), (0, 2), (1, 3), (3, 4), (4, 6), (2, 5), (5, 6)], starts: &[0], goals: &[6], distance: Some(3) },
    // The start is the goal, or next to it.
    Case { edges: &[], starts: &[0], goals: &[0], distance: Some(0) },
    Case { edges: &[(0, 0), (0, 1), (1, 0)], starts: &[0], goals: &[0], distance: Some(0) },
    Case { edges: LINE, starts: &[0], goals: &[1], distance: Some(1) },
    // Odd and even distances.
    Case { edges: LINE, starts: &[0], goals: &[2], distance: Some(2) },
    Case { edges: LINE, starts: &[0], goals: &[5], distance: Some(5) },
    Case { edges: LINE, starts: &[0], goals: &[6], distance: Some(6) },
    // Repeated, overlapping and missing ends.
    Case { edges: LINE, starts: &[0, 0, 2, 0, 2], goals: &[6, 5, 6], distance: Some(3) },
    Case { edges: LINE, starts: &[0, 1, 3], goals: &[5, 3], distance: Some(0) },
    Case { edges: LINE, starts: &[], goals: &[3], distance: None },
    Case { edges: LINE, starts: &[0], goals: &[], distance: None },
    Case { edges: LINE, starts: &[], goals: &[], distance: None },
    // Moves that go one way, nowhere, round in a circle, or twice.
    Case { edges: LINE, starts: &[4], goals: &[3], distance: None },
    Case { edges: &[], starts: &[0], goals: &[1], distance: None },
    Case { edges: &[(0, 1), (1, 2), (2, 0), (3, 4), (4, 3)], starts: &[0], goals: &[4], distance: None },
    Case { edges: &[(0, 0), (0, 1), (0, 1), (1, 1), (1, 2), (1, 2)], starts: &[0], goals: &[2], distance: Some(2) },
];

#[test]
fn every_engine_answers_every_case_under_every_depth_limit() {
    for &Case { edges, starts, goals, distance } in CASES {
        let graph = &Graph::new(7, edges);
        for max_depth in [0, 1, 2, 3, 5, 6, usize::MAX].into_iter().map(Some).chain([None]) {
            Question { graph, starts, goals, max_depth }.ask_everyone(distance);
        }
    }
}

#[test]
fn paths_of_300_and_100_000_moves_are_whole() {
    for moves in [300, 100_000] {
        let graph = &Graph::chain(moves);
        let question = Question { graph, starts: &[0], goals: &[moves], max_depth: None };
        match moves {
            300 => question.ask_everyone(Some(moves)),
            _ => assert_eq!(
                question.ask(&mut graph.search(), Some(moves)),
                question.ask(&mut graph.search().ranked(), Some(moves))
            ),
        }
    }
}

#[test]
fn one_state_may_have_very_many_neighbours() {
    const FAN: usize = 10_000;
    let spokes = (1..=FAN).flat_map(|node| [(0, node, 0), (0, node / 2, 0), (node, FAN + 1, 0)]);
    let graph = &Graph::twisted(FAN + 3, 1, spokes.chain([(FAN, FAN + 2, 0)]));
    Question { graph, starts: &[0], goals: &[FAN + 2], max_depth: None }.ask_everyone(Some(2));
}

#[test]
fn missing_ends_are_unreachable_even_at_depth_zero() {
    let graph = Graph::chain(3);
    let mut search = graph.search().max_depth(0);
    assert_eq!(search.bfs([], |_: &usize| true).unwrap(), Outcome::Unreachable);
    assert_eq!(search.bidirectional([], [1]).unwrap(), Outcome::Unreachable);
    assert_eq!(search.bidirectional([1], []).unwrap(), Outcome::Unreachable);
}

#[test]
fn an_empty_last_layer_proves_unreachable() {
    let graph = Graph::new(2, &[(0, 0), (1, 1)]);
    let mut search = graph.search().max_depth(1);
    assert_eq!(search.bfs([0], |&node| node == 1).unwrap(), Outcome::Unreachable);
    assert_eq!(search.bidirectional([0], [1]).unwrap(), Outcome::Unreachable);
}

/// Moves of ±1 on a line, where each point is equivalent to its mirror image in 10.
struct Mirrored;

impl Model for Mirrored {
    fn neighbours(&self, x: usize, emit: &mut dyn FnMut(usize)) {
        [x + 1, x.wrapping_sub(1)].into_iter().filter(|&x| x <= 20).for_each(emit);
    }

    fn canonical(&self, x: usize) -> usize {
        10 + x.abs_diff(10)
    }
}

#[test]
fn every_step_is_legal_where_the_halves_meet_in_different_orientations() {
    for legal in [[11_usize, 12, 13, 14, 15], [9, 8, 7, 6, 5]] {
        let both = bidirectional_bfs(&Mirrored as Rules, legal[0], 20 - legal[4]).unwrap();
        assert_eq!(both.path().unwrap().states(), legal);
        let plain = bfs(&Mirrored as Rules, legal[0], |x| x.abs_diff(10) == 5).unwrap();
        assert_eq!(plain.path().unwrap().states(), legal);
    }
}

#[test]
fn an_endless_space_with_a_walled_in_end_ends() {
    // An endless ray has the smaller frontier for ever, beside a room of 1,000 cells.
    let step = |x: usize| match x {
        1000.. => vec![x + 1, (x - 1).max(1000)],
        _ => [1, 999, 30, 970].map(|stride| (x + stride) % 1000).into(),
    };
    let mut search = from_fns(step, step).max_states(100_000);
    assert_eq!(search.bidirectional([1000], [0]).unwrap(), Outcome::Unreachable);
    assert_eq!(search.bidirectional([0], [1000]).unwrap(), Outcome::Unreachable);
}

#[test]
fn statistics_count_each_state_once() {
    let graph = Graph::chain(6);
    let mut search = graph.search();
    let summary = |search: &Search<usize, Rules>| {
        let statistics = search.statistics();
        assert!(statistics.bytes >= statistics.visited as usize * size_of::<usize>());
        (statistics.visited, statistics.expanded, statistics.depth)
    };
    assert_eq!(search.bfs([0, 0], |&node| node == 4).unwrap().distance(), Some(4));
    assert_eq!(summary(&search), (5, 4, 4));
    assert_eq!(search.bfs([2], |_| false).unwrap(), Outcome::Unreachable);
    assert_eq!(summary(&search), (5, 5, 4));
    assert_eq!(search.bidirectional([0], [6]).unwrap().distance(), Some(6));
    assert_eq!(summary(&search), (7, 6, 6));
    assert_eq!(search.bidirectional([3], [3]).unwrap().distance(), Some(0));
    assert_eq!(summary(&search), (1, 0, 0));
}

#[test]
fn the_layer_at_max_depth_is_never_expanded() {
    let step = |x| {
        assert!(x < 3, "expanded {x}");
        [x + 1]
    };
    let outcome = from_fn(step).max_depth(3).bfs([0], |_| false);
    assert_eq!(outcome.unwrap(), Outcome::BeyondDepth);
}

#[test]
fn states_may_borrow_and_need_no_other_traits() {
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Suffix<'a>(&'a str, std::marker::PhantomData<*const ()>);

    impl State for Suffix<'_> {
        fn neighbours(&self, _: &(), emit: impl FnMut(Self)) {
            self.0.get(1..).map(|rest| Suffix(rest, self.1)).into_iter().for_each(emit);
        }
    }

    let text = String::from("wave");
    let mut search = Search::new(&());
    let outcome = search.bfs([Suffix(&text, std::marker::PhantomData)], |rest| rest.0 == "e");
    assert_eq!(outcome.unwrap().distance(), Some(3));
}

#[test]
fn a_state_may_be_empty_or_huge() {
    assert_eq!(statewave::bfs_fn((), |()| [()], |()| false).unwrap(), Outcome::Unreachable);
    let next = |big: &[u8; 40_000]| [1, 2].map(|step| [big[0].wrapping_add(step); 40_000]);
    let search = move || statewave::bfs_fn([0; 40_000], next, |big| big[9] == 99);
    // Unoptimised code copies a state into each frame, so this takes the stack of a main thread.
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(search).unwrap();
    assert_eq!(thread.join().unwrap().unwrap().distance(), Some(50));
}

#[test]
fn a_meeting_late_in_the_last_layer_is_found() {
    // The starts are the fewer, and only the last of them has a move to a goal.
    let graph = &Graph::twisted(1000, 1, (0..300).map(|start| (start, start + 300, 0)));
    let (starts, goals) = (Vec::from_iter(0..300), Vec::from_iter(599..1000));
    Question { graph, starts: &starts, goals: &goals, max_depth: Some(1) }.ask_everyone(Some(1));
}
