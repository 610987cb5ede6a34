//! `verify`.

use std::collections::HashSet;
use std::sync::Mutex;

use statewave::{ErrorKind, Outcome, Property, Verdicts};

use super::{Goal, random_graph};
use crate::support::closures::from_fn;
use crate::support::graph::Graph;
use crate::support::model::search;

/// One property of each kind. A function could not name the bound on the threads.
macro_rules! properties {
    ($case:expr) => {{
        let graph = &$case.graph;
        [
            Property::always("never 1", |&it: &usize| !graph.is_goal(it, &[1])),
            Property::sometimes("middle", |&it: &usize| graph.is_goal(it, &[graph.nodes() / 2])),
            Property::no_deadlock("goes on", |&it: &usize| graph.is_goal(it, &[0])),
        ]
    }};
}

struct Case {
    graph: Graph,
    starts: [usize; 2],
    max_depth: usize,
}

impl Case {
    fn new(seed: u64) -> Self {
        let (graph, starts) = random_graph(seed, 2 + seed as usize % 40, 1 + seed as usize % 3);
        // Each class has a page to itself, so that every process of a cluster owns some.
        Self {
            graph: graph.with_gap(5000),
            starts,
            max_depth: if seed.is_multiple_of(5) { 2 } else { usize::MAX },
        }
    }

    /// Holds the `report` to a `bfs` for each property.
    fn confirm(&self, report: &Verdicts<usize>) {
        let Self { graph, starts, max_depth } = self;
        let deciders: [(&str, Goal); 3] = [
            ("never 1", &|&it| graph.is_goal(it, &[1])),
            ("middle", &|&it| graph.is_goal(it, &[graph.nodes() / 2])),
            ("goes on", &|&it| graph.next(it).is_empty() && !graph.is_goal(it, &[0])),
        ];
        let mut holds = true;
        for (name, decides) in deciders {
            let (ours, alone) = (
                report.outcome(name).unwrap(),
                search(graph).max_depth(*max_depth).bfs(*starts, decides).unwrap(),
            );
            if let Some(path) = ours.path() {
                assert_eq!(Some(path.distance()), alone.distance());
                assert!(starts.contains(path.start()) && decides(path.end()));
                assert!(
                    path.states().windows(2).all(|step| graph.next(step[0]).contains(&step[1]))
                );
            } else {
                assert_eq!(*ours, alone);
            }
            holds &= if name == "middle" {
                alone.path().is_some()
            } else {
                alone == Outcome::Unreachable
            };
        }
        assert_eq!((report.holds(), report.outcome("other")), (holds, None));
    }
}

#[test]
fn each_property_gets_the_answer_of_its_own_search() {
    for seed in 0..80 {
        let case = &Case::new(seed);
        let search = || search(&case.graph).max_depth(case.max_depth);
        let hashed = search().verify(case.starts, properties!(case)).unwrap();
        case.confirm(&hashed);
        assert_eq!(search().ranked().verify(case.starts, properties!(case)).unwrap(), hashed);
        case.confirm(&search().packed().verify(case.starts, properties!(case)).unwrap());
        #[cfg(feature = "parallel")]
        assert_eq!(
            search().threads(2).low_thresholds().verify(case.starts, properties!(case)).unwrap(),
            hashed
        );
    }
}

#[test]
#[cfg(all(feature = "cluster", feature = "disk"))]
fn folders_and_clusters_give_the_verdicts_of_the_packed_store() {
    for seed in 21..29 {
        let case = &Case::new(seed);
        let search = || search(&case.graph).max_depth(case.max_depth);
        let packed = search().packed().verify(case.starts, properties!(case)).unwrap();
        crate::support::together::together(2, |cluster, _| {
            let [own, shared] = [(); 2].map(|()| crate::support::temporary::temporary());
            // The second pass expands nothing, and must still see the deadlocks.
            for _ in 0..2 {
                assert_eq!(
                    search().on_disk(&own, "").verify(case.starts, properties!(case)).unwrap(),
                    packed
                );
                let mut across = search().on_disk(&shared, "").across(cluster.clone());
                assert_eq!(across.verify(case.starts, properties!(case)).unwrap(), packed);
            }
        });
    }
}

#[test]
fn an_undecided_property_never_holds() {
    let properties = || {
        [
            Property::always("small", |&it: &usize| it < 99),
            Property::always("tiny", |&it: &usize| it < 3),
        ]
    };
    let error = from_fn(|it| [it + 1]).max_states(9).verify([0], properties()).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::StateLimit, Some(8)));
    let report = from_fn(|it| [it + 1]).max_depth(8).verify([0], properties()).unwrap();
    assert_eq!(
        report.to_string(),
        "small  UNDECIDED within max_depth\ntiny   FAILS: broken at depth 3\n9 states to depth 8"
    );
    assert!(!from_fn(|it| [it + 1]).max_depth(2).verify([0], properties()).unwrap().holds());
    // The search of an endless space ends once all are decided.
    assert!(
        from_fn(|it| [it + 1])
            .verify([0], properties())
            .unwrap()
            .to_string()
            .ends_with("100 states to depth 99")
    );
}

#[test]
fn one_name_twice_and_a_closure_that_remembers_are_refused() {
    let goes_on = || Property::no_deadlock("goes on", |_| false);
    let error = from_fn(|it| [it]).verify([0], [goes_on(), goes_on()]).unwrap_err();
    assert!(error.to_string().contains("two properties are named \"goes on\""), "{error}");

    let returned = Mutex::new(HashSet::new());
    let next = |it| Some((it + 1) % 5).filter(|&next| returned.lock().unwrap().insert(next));
    assert_eq!(from_fn(next).verify([0], [goes_on()]).unwrap_err().kind(), ErrorKind::Inconsistent);
}
