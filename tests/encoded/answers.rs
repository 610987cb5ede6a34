//! The encoded store gives the right answers, and the same ones wherever its layers lie.

use fastrand::Rng;
use proptest::prelude::*;
use statewave::{ErrorKind, Layers, Search};

use crate::engines::cases::{CASES, Case};
use crate::engines::properties::{problems, seeded};
use crate::engines::solvers::Question;
use crate::support::closures::{from_fn, from_fns};
use crate::support::graph::Graph;
use crate::support::model::Node;
use crate::support::solver::{Answer, Solver, shared, states};
use crate::support::strip::Strip;
use crate::support::temporary::temporary;
use crate::support::together::together;
use crate::support::wordy::{Wordy, letters};

/// The least for three threads, on each of two sides.
const MEMORY: usize = 26 << 20;

/// Both paths, which are verified, and the layers. A folder serves one kind of query, so `bidirectional`
/// has a solver of its own.
fn ask(
    question: Question<'_>,
    plain: &mut dyn Solver,
    both: &mut dyn Solver,
) -> ([Answer; 2], Layers) {
    let distance =
        question.graph.naive_path(question.starts, question.goals).map(|it| it.len() - 1);
    let paths = [question.find(plain, distance), question.meet(both, distance)];
    (paths, plain.count(question.starts).unwrap())
}

/// Asks on one thread and on three, in memory, in new folders and in those again, and then in a cluster
/// if there are several `processes`.
fn ask_everywhere(question: Question<'_>, processes: usize, is_low: bool) {
    let Question { graph, starts, max_depth, .. } = question;
    let search = |threads| shared::<Wordy>(graph, (threads, is_low && threads > 1)).encoded();
    let expected = ask(question, &mut search(1), &mut search(1));
    assert_eq!(expected.1, ask(question, &mut graph.search(), &mut graph.search()).1);
    assert_eq!(ask(question, &mut search(3), &mut search(3)), expected);
    let folder = temporary();
    for threads in [3, 1] {
        let on_disk =
            |name| search(threads).on_disk(folder.path().join(name), "").max_memory(MEMORY);
        assert_eq!(ask(question, &mut on_disk("plain"), &mut on_disk("both")), expected);
    }

    let (both_ways, depth) = (graph.both_ways(), max_depth.unwrap_or(usize::MAX));
    let layers = both_ways.search().max_depth(depth).count(starts).unwrap();
    let frontier = || shared::<Wordy<true>>(&both_ways, (3, is_low)).encoded().frontier_only();
    assert_eq!(frontier().max_depth(depth).layer_sizes(states(starts)).unwrap(), layers);
    let mut on_disk =
        frontier().on_disk(folder.path().join("frontier"), "").max_depth(depth.min(2));
    on_disk.layer_sizes(states(starts)).unwrap();
    assert_eq!(on_disk.max_depth(depth).layer_sizes(states(starts)).unwrap(), layers);

    together(if processes > 1 { processes } else { 0 }, |cluster, index| {
        let (search, folder) =
            (|| shared::<Wordy>(graph, (1 + index, is_low)).encoded(), temporary());
        let in_memory = || search().across(cluster.clone());
        assert_eq!(ask(question, &mut in_memory(), &mut in_memory()), expected);
        let on_disk = |name| search().on_disk(folder.path().join(name), "").across(cluster.clone());
        assert_eq!(ask(question, &mut on_disk("plain"), &mut on_disk("both")), expected);
    });
}

#[test]
fn every_case_is_answered() {
    for (at, &Case { edges, starts, goals, .. }) in CASES.iter().enumerate() {
        // The state of node 4 is very long, so only every fourth case keeps that number.
        let rename = |&node: &usize| if node == 4 && at % 4 != 1 { 7 } else { node };
        let edges = Vec::from_iter(edges.iter().map(|(from, to)| (rename(from), rename(to))));
        let [starts, goals] =
            &[starts, goals].map(|nodes| Vec::from_iter(nodes.iter().map(rename)));
        let graph = &Graph::new(8, &edges);
        let (max_depth, processes) = [(None, 2), (Some(at % 4), 1), (None, 3)][at % 3];
        ask_everywhere(Question { graph, starts, goals, max_depth }, processes, at % 8 == 1);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn random_graphs_are_answered(
        (graph, starts, goals) in problems(1..=3_usize),
        max_depth in proptest::option::of(0..8_usize),
        processes in 1..=3_usize,
    ) {
        ask_everywhere(Question { graph: &graph, starts: &starts, goals: &goals, max_depth }, processes, true);
    }
}

fn random_graph(classes: usize) -> Graph {
    let mut random = Rng::with_seed(4);
    let edge = |at| (at / 3, random.usize(..classes), random.usize(..2));
    Graph::twisted(classes, 2, (0..3 * classes).map(edge))
}

#[test]
fn a_graph_that_spills_and_merges_is_answered() {
    let graph = &random_graph(300);
    let path = graph.naive_paths(&[2]).pop().unwrap();
    let goals = &path[path.len() - 1..];
    ask_everywhere(Question { graph, starts: &[2], goals, max_depth: None }, 2, true);
}

/// There `max_memory` is the store's working memory, and says nothing of the rest of the process.
#[test]
fn a_search_on_disk_is_not_stopped_by_the_growth_of_its_process() {
    let (chain, folder, mut ballast) = (Graph::chain(40), temporary(), Vec::new());
    let search =
        shared::<Wordy>(&chain, (1, false)).encoded().on_disk(&folder, "").max_memory(4 << 20);
    let mut search = search.progress(|_| ballast.push(vec![1_u8; 1 << 20]));
    assert_eq!(search.bidirectional(states(&[0]), states(&[40])).unwrap().distance(), Some(40));
}

/// Its rows have moves back to far earlier ones, which pass the filter and are looked up.
#[test]
fn a_deep_space_is_counted_through_the_filter() {
    let strip = Strip::new(400, 3000);
    let expected = shared::<usize>(&strip, (1, false)).count(&[0]).unwrap();
    for is_low in [false, true] {
        assert_eq!(shared::<Wordy>(&strip, (1, is_low)).encoded().count(&[0]).unwrap(), expected);
        assert_eq!(shared::<usize>(&strip, (1, is_low)).packed().count(&[0]).unwrap(), expected);
    }
}

#[test]
fn closures_and_guided_searches_are_served() {
    let graph = &Graph::new(7, CASES[0].edges);
    let question = Question { graph, starts: &[0], goals: &[6], max_depth: None };
    let search = || from_fns(|node| graph.next(node), |node| graph.previous(node)).encoded();
    let answers = question.ask(&mut search(), Some(3));
    assert_eq!(question.find(&mut search().on_disk(temporary(), ""), Some(3)), answers[0]);

    let (chain, left) = (Graph::chain(30), |state: &Wordy| (30 - state.node()) / 2);
    let mut search = shared::<Wordy>(&chain, (2, true)).encoded();
    assert_eq!(
        search.guided(states(&[0]), |it| it.node() == 30, left).unwrap().distance(),
        Some(30)
    );
}

#[test]
fn a_closure_that_gives_each_state_once_is_refused_in_a_cluster() {
    together(2, |cluster, _| {
        let seen = std::sync::Mutex::new(std::collections::HashSet::new());
        let next = |node| (node < 5 && seen.lock().unwrap().insert(node)).then_some(node + 1);
        let error = from_fn(next).encoded().across(cluster).layer_sizes([0]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Inconsistent, "{error}");
    });
}

#[test]
fn a_state_may_have_no_bytes() {
    let folder = temporary();
    together(2, |cluster, index| {
        let search = Search::from_fn(|&(): &()| [(), ()]).encoded();
        let mut search = search.on_disk(folder.path().join(index.to_string()), "").across(cluster);
        for _ in 0..2 {
            assert_eq!(search.layer_sizes([(), ()]).unwrap().sizes(), [1]);
            assert_eq!(search.bfs([()], |()| true).unwrap().distance(), Some(0));
        }
    });
}

/// The goal is several of a cluster's messages long.
#[test]
fn a_state_may_have_a_mebibyte_and_no_more() {
    // Its length takes three bytes.
    const LONGEST: usize = (1 << 20) - 3;
    let search = |longest: usize| {
        let next = move |text: &String| {
            let length = [2000, 70_000, longest].into_iter().find(|&it| it > text.len());
            length.map(|length| letters(0, 50_000).repeat(21)[..length].to_owned())
        };
        Search::from_fn(next).encoded()
    };
    together(2, |cluster, _| {
        let folder = temporary();
        let mut search = search(LONGEST).on_disk(&folder, "").across(cluster);
        let outcome = search.bfs([String::new()], |text| text.len() == LONGEST);
        assert_eq!(outcome.unwrap().distance(), Some(3));
    });
    let error = search(LONGEST + 1).bfs([String::new()], |_| false).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::StoreFull, Some(2)));
    assert!(error.to_string().contains("1048576 bytes"), "{error}");
}
