//! Tables, layer sizes and walks, against the naive search.

use std::collections::BTreeMap;
use std::rc::Rc;

use proptest::prelude::*;
use statewave::{ErrorKind, Layers, LookupFor, Search, State, ThreadsFor, Undirected};

use super::properties::{problems, seeded};
use super::solvers::on_every_store;
use crate::support::closures::from_fn;
use crate::support::graph::Graph;
use crate::support::model::{Rules, TwoWay, search};
use crate::support::solver::{SHARINGS, shared, states};

/// The distance of each canonical form within `max_depth`.
struct Expected {
    distances: BTreeMap<usize, usize>,
    max_depth: Option<usize>,
}

impl Expected {
    fn new(graph: &Graph, starts: &[usize], max_depth: Option<usize>) -> Self {
        let mut distances = graph.naive_distances(starts);
        distances.retain(|_, distance| max_depth.is_none_or(|bound| *distance <= bound));
        Self { distances, max_depth }
    }

    #[track_caller]
    fn assert_layers(&self, layers: &Layers) {
        let size = |depth| self.distances.values().filter(|&&it| it == depth).count() as u64;
        let sizes: Vec<_> = (0..).map(size).take_while(|&size| size > 0).collect();
        assert_eq!(layers.sizes(), sizes);
        assert_eq!(layers.total(), self.distances.len() as u64);
        assert_eq!(layers.is_complete(), self.max_depth.is_none_or(|bound| sizes.len() <= bound));
    }

    #[track_caller]
    fn assert_listing(&self, listing: Vec<(usize, usize)>) {
        assert!(listing.is_sorted_by_key(|&(_, depth)| depth));
        assert_eq!(listing.len(), self.distances.len());
        assert_eq!(BTreeMap::from_iter(listing), self.distances);
    }
}

fn ask_whole_space<'g, St: LookupFor<usize, Rules<'g>>, T: ThreadsFor<usize, Rules<'g>, St>>(
    mut search: Search<usize, Rules<'g>, St, T>,
    graph: &Graph,
    starts: &[usize],
    max_depth: Option<usize>,
) {
    search.set_max_depth(max_depth);
    let ends = || starts.iter().copied();
    let forwards = (search.explore(ends()).unwrap(), Expected::new(graph, starts, max_depth));
    let backwards = Expected::new(&graph.reversed(), starts, max_depth);
    let backwards = (search.explore_backwards(ends()).unwrap(), backwards);

    for (is_forward, (table, expected)) in [(true, &forwards), (false, &backwards)] {
        expected.assert_layers(table.layers());
        expected.assert_listing(table.iter().collect());
        let depths = table.layers().sizes().len();
        assert!(table.farthest().eq(table.layer(depths.saturating_sub(1))));
        assert_eq!((table.layer(depths).len(), table.layer(usize::MAX).len()), (0, 0));
        for node in 0..graph.nodes() {
            let distance = expected.distances.get(&graph.form(node)).copied();
            let path = table.path(&node).unwrap();
            assert_eq!(table.distance(&node), distance);
            assert_eq!(path.as_ref().map(|path| path.distance()), distance);
            let Some(path) = path else { continue };
            assert!(graph.is_path(path.states()));
            match is_forward {
                true => {
                    assert!(starts.contains(path.start()) && graph.is_goal(*path.end(), &[node]))
                }
                false => assert!(*path.start() == node && graph.is_goal(*path.end(), starts)),
            }
        }
    }
    forwards.1.assert_layers(&search.layer_sizes(ends()).unwrap());
    search.set_max_states(forwards.1.distances.len() as u64);
    forwards.1.assert_layers(&search.layer_sizes(ends()).unwrap());
    forwards.1.assert_listing(search.walk(ends()).map(Result::unwrap).collect());
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn whole_space_answers_agree_with_the_naive_search(
        (graph, starts, _) in problems(1..=3_usize),
        max_depth in proptest::option::of(0..6_usize),
    ) {
        on_every_store!(graph.search(), |it| ask_whole_space(it, &graph, &starts, max_depth));
        ask_whole_space(graph.indexed(), &graph, &starts, max_depth);
    }

    #[test]
    fn frontier_only_counts_the_same_layers(
        (graph, starts, _) in problems(1..=3_usize),
        max_depth in proptest::option::of(0..6_usize),
    ) {
        let graph = graph.both_ways();
        let expected = Expected::new(&graph, &starts, max_depth);
        for sharing in SHARINGS {
            let search = || {
                let search = shared::<TwoWay>(&graph, sharing).frontier_only();
                search.max_depth(max_depth.unwrap_or(usize::MAX))
            };
            let (mut hashed, mut ranked) = (search(), search().ranked());
            for _ in 0..2 {
                expected.assert_layers(&hashed.layer_sizes(states(&starts)).unwrap());
                expected.assert_layers(&ranked.layer_sizes(states(&starts)).unwrap());
            }
        }
    }

    #[test]
    fn a_walk_keeps_the_order_of_the_naive_search((graph, starts, _) in problems(Just(1))) {
        let expected = graph.naive_paths(&starts).into_iter().map(|it| (it[it.len() - 1], it.len() - 1));
        let walk = from_fn(|node| graph.next(node)).walk(starts);
        prop_assert!(walk.map(Result::unwrap).eq(expected));
    }
}

#[test]
fn frontier_only_holds_three_layers_at_most() {
    /// A place on a line, with a token whose count tells how many states are alive.
    #[derive(Clone, PartialEq, Eq, Hash)]
    struct Counted(i32, Rc<()>);

    impl State for Counted {
        fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
            // The token itself, three layers of two, and a few copies for the audit.
            assert!(Rc::strong_count(&self.1) <= 1 + 3 * 2 + 8);
            emit(Self(self.0 + 1, Rc::clone(&self.1)));
            emit(Self(self.0 - 1, Rc::clone(&self.1)));
        }
    }

    impl Undirected for Counted {}

    let token = Rc::new(());
    let mut search = Search::new(&()).frontier_only().max_depth(10_000);
    assert_eq!(search.layer_sizes([Counted(0, Rc::clone(&token))]).unwrap().total(), 20_001);
}

#[test]
fn a_table_outlives_its_search_and_its_closure() {
    let table = {
        let strides = [2, 3];
        let next = |n| strides.iter().map(|stride| n + stride).collect::<Vec<_>>();
        from_fn(next).max_depth(3).explore([0]).unwrap()
    };
    assert_eq!(table.path(&7).unwrap().unwrap().states(), [0, 2, 4, 7]);
    assert_eq!((table.distance(&1), table.distance(&10)), (None, None));
}

#[test]
fn a_backward_table_gives_no_path_that_the_moves_do_not_allow() {
    // Marked undirected, with its one edge going one way.
    let graph = Graph::new(2, &[(0, 1)]);
    let path = search::<u32>(&graph).explore_backwards([0]).and_then(|table| table.path(&1));
    assert_eq!(path.unwrap_err().kind(), ErrorKind::Inconsistent);
}

#[test]
fn a_walk_does_little_more_than_it_is_asked() {
    let mut walk = from_fn(|n| [2 * n, 2 * n + 1]).walk([1]);
    assert_eq!(walk.next().unwrap().unwrap(), (1, 0));
    assert_eq!(walk.statistics().expanded, 0);
    assert_eq!(walk.nth(99_998).unwrap().unwrap(), (100_000, 16));
    assert!(walk.statistics().visited < 102_000);
}
