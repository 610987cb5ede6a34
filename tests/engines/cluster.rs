//! Every process of a cluster gives the answers of one machine.

use fastrand::Rng;
use proptest::prelude::*;
use statewave::{Layers, Packed, Reversible};

use super::cases::{CASES, Case};
use super::properties::{problems, seeded};
use super::solvers::Question;
use crate::support::graph::Graph;
use crate::support::model::{Model, Node, TwoWay};
use crate::support::solver::{Answer, Solver, shared, states};
use crate::support::temporary::temporary;
use crate::support::together::together;

/// With this gap between ranks, each class of nodes has a page to itself.
const APART: u64 = 5000;

/// The two paths and the layers, and what was counted on the way to each path.
type Answers = (([Answer; 2], Layers), [(u64, u64, usize); 2]);

/// A folder serves one kind of query, so `bidirectional` has a solver of its own.
fn ask(question: Question<'_>, plain: &mut dyn Solver, both: &mut dyn Solver) -> Answers {
    let Question { graph, starts, goals, .. } = question;
    let distance = graph.naive_path(starts, goals).map(|path| path.len() - 1);
    let paths = [question.find(plain, distance), question.meet(both, distance)];
    let counted = [plain.cost(), both.cost()].map(|it| (it.visited, it.expanded, it.depth));
    ((paths, plain.count(starts).unwrap()), counted)
}

/// Asks for both paths and for the layers, in memory, in new folders, and under low thresholds in
/// those again.
fn ask_across<'a, S>(question: Question<'a>, processes: usize, is_low: bool)
where
    S: Node + Packed<dyn Model + 'a> + Reversible<dyn Model + 'a>,
{
    let Question { graph, starts, max_depth, .. } = question;
    let both_ways = graph.both_ways();
    let search = |threads| shared::<S>(graph, (threads, is_low));
    let frontier = |threads| {
        let search = shared::<TwoWay>(&both_ways, (threads, is_low));
        search.max_depth(max_depth.unwrap_or(usize::MAX)).frontier_only()
    };
    let alone = ask(question, &mut search(1).packed(), &mut search(1).packed());
    let layers = frontier(1).packed().layer_sizes(states(starts)).unwrap();

    together(processes, |cluster, index| {
        let (threads, folder) = (1 + index, temporary());
        let in_memory = || search(threads).packed().across(cluster.clone());
        assert_eq!(ask(question, &mut in_memory(), &mut in_memory()), alone, "{question:?}");
        let mut counter = frontier(threads).packed().across(cluster.clone());
        assert_eq!(counter.layer_sizes(states(starts)).unwrap(), layers, "{question:?}");

        let within = |name| folder.path().join(name);
        let on_disk = |name| search(threads).on_disk(within(name), "").across(cluster.clone());
        let mut counter = frontier(threads).on_disk(within("frontier"), "").across(cluster.clone());
        for _ in 0..=usize::from(is_low) {
            let (answers, _) = ask(question, &mut on_disk("plain"), &mut on_disk("both"));
            assert_eq!(answers, alone.0, "{question:?}");
            assert_eq!(counter.layer_sizes(states(starts)).unwrap(), layers, "{question:?}");
        }
    });
}

#[test]
fn every_case_is_answered_by_up_to_three_processes() {
    let settings =
        [(2, None), (2, Some(0)), (3, None), (2, Some(2)), (1, None)].into_iter().cycle();
    for (&Case { edges, starts, goals, .. }, (processes, max_depth)) in CASES.iter().zip(settings) {
        let graph = &Graph::new(7, edges).with_gap(APART);
        ask_across::<usize>(Question { graph, starts, goals, max_depth }, processes, false);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn random_graphs_are_answered_by_up_to_three_processes(
        (graph, starts, goals) in problems(1..=3_usize),
        max_depth in proptest::option::of(0..8_usize),
        processes in 1..=3_usize,
    ) {
        let graph = &graph.with_gap(graph.gap.max(APART / 10));
        let question = Question { graph, starts: &starts, goals: &goals, max_depth };
        ask_across::<usize>(question, processes, true);
    }
}

/// Under low thresholds, five processes' shares take three passes to divide.
#[test]
fn graphs_that_spill_are_answered_across_processes() {
    let mut random = Rng::with_seed(5);
    for (classes, gap, processes, is_low) in [(2_500, 70, 2, false), (150, APART, 5, true)] {
        let edge = |at| (at / 4, random.usize(..classes), random.usize(..2));
        let graph = &Graph::twisted(classes, 2, (0..4 * classes).map(edge)).with_gap(gap);
        let path = graph.naive_paths(&[1]).pop().unwrap();
        let goals = &path[path.len() - 1..];
        let question = Question { graph, starts: &[1], goals, max_depth: None };
        ask_across::<Box<usize>>(question, processes, is_low);
    }
}
