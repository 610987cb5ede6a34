//! Limits on states and time, cancelling and progress, for every query.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use statewave::{Error, ErrorKind, LookupFor, OneThread, Search};

use super::solvers::on_every_store;
use crate::support::closures::from_fn;
use crate::support::graph::Graph;
use crate::support::model::{Model, Rules, search};

/// Two binary trees, whose moves lead away from the root 2 and towards the root 3. So both sides of
/// a search from 2 to 3 grow without end. `on_expand` is told of each expansion.
struct Forest<'a> {
    on_expand: &'a (dyn Fn() + Sync),
}

impl Forest<'_> {
    fn search(&self) -> Search<usize, Rules<'_>> {
        search(self)
    }

    fn follow(&self, node: usize, is_forwards: bool, emit: &mut dyn FnMut(usize)) {
        (self.on_expand)();
        let is_under_two = node >> (node.ilog2() - 1) == 2;
        match is_forwards == is_under_two {
            true => [2 * node, 2 * node + 1].into_iter().for_each(emit),
            false => (node > 3).then_some(node / 2).into_iter().for_each(emit),
        }
    }
}

impl Model for Forest<'_> {
    fn neighbours(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.follow(node, true, emit);
    }

    fn predecessors(&self, node: usize, emit: &mut dyn FnMut(usize)) {
        self.follow(node, false, emit);
    }

    /// Enough for every node that these tests reach.
    fn size(&self) -> u64 {
        1 << 21
    }
}

/// The error of each query, on each store. `before` is called before each.
fn errors<'f>(search: impl Fn() -> Search<usize, Rules<'f>>, before: impl Fn()) -> Vec<Error> {
    [errors_on(search(), &before), errors_on(search().ranked(), &before)].concat()
}

fn errors_on<'f, St: LookupFor<usize, Rules<'f>>>(
    mut search: Search<usize, Rules<'f>, St, OneThread>,
    before: impl Fn(),
) -> [Error; 7] {
    let after = |error: Option<Error>| {
        before();
        error.expect("the query ended")
    };
    before();
    [
        after(search.bidirectional([2], [3]).err()),
        after(search.bfs([2], |_| false).err()),
        after(search.all_shortest_paths([2], |_| false).err()),
        after(search.explore([2]).err()),
        after(search.explore_backwards([3]).err()),
        after(search.layer_sizes([2]).err()),
        after(search.walk([2]).find_map(Result::err)),
    ]
}

#[test]
fn max_states_stops_every_query_inside_a_layer() {
    let expanded = AtomicU64::new(0);
    let forest = Forest { on_expand: &|| assert!(expanded.fetch_add(1, Relaxed) < 12_000) };
    for errors in
        errors(|| forest.search().max_states(20_000), || expanded.store(0, Relaxed)).chunks(7)
    {
        // 2^14 − 1 states lie within depth 13 of a root, and twice 2^13 − 1 within 12 of either.
        assert_eq!(
            (errors[0].kind(), errors[0].complete_depth()),
            (ErrorKind::StateLimit, Some(24))
        );
        for error in &errors[1..] {
            let message = "reached max_states (20000); the search was complete through depth 13";
            assert_eq!(
                (error.kind(), error.to_string().as_str()),
                (ErrorKind::StateLimit, message)
            );
        }
    }
}

#[test]
fn a_space_of_exactly_max_states_fits() {
    let graph = Graph::chain(9);
    for (limit, fits) in [(10, true), (9, false), (1, false), (0, false)] {
        on_every_store!(graph.search().max_states(limit), |search| {
            assert_eq!(search.bfs([0, 0], |_| false).is_ok(), fits);
            assert_eq!(search.bfs([0], |&node| node == 9).is_ok(), fits);
            assert_eq!(search.bidirectional([0], [9]).is_ok(), fits);
            assert_eq!(search.all_shortest_paths([0], |&node| node == 9).is_ok(), fits);
            assert_eq!(search.explore([0]).is_ok(), fits);
            assert_eq!(search.layer_sizes([0]).is_ok(), fits);
            assert_eq!(search.layer_sizes(0..10).is_ok(), fits);
            assert_eq!(search.statistics().visited, limit);
            let items: Vec<_> = search.walk([0]).map(|item| item.is_ok()).collect();
            assert_eq!(
                items,
                [vec![true; limit as usize], vec![false; usize::from(!fits)]].concat()
            );
        });
    }
}

#[test]
fn a_goal_within_max_states_is_found_though_its_batch_runs_past() {
    let forest = Forest { on_expand: &|| {} };
    // Node 2^13 + 100 is the 4,196th of its tree.
    let goal = (1 << 13) + 100;
    let ask = |limit| forest.search().max_states(limit).bfs([2], |&node| node == goal);
    assert_eq!(ask(4196).unwrap().distance(), Some(12));
    assert_eq!(ask(4195).unwrap_err().complete_depth(), Some(11));
}

#[test]
fn limits_end_an_endless_list_of_starts() {
    let search = || from_fn(|_| []);
    let error = search().max_states(1000).bfs(0.., |_| false).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::StateLimit, None));
    let error = search().timeout(Duration::from_millis(1)).bfs(std::iter::repeat(0), |_| false);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
fn cancelling_stops_every_query_before_its_next_expansion() {
    for expansions in [5, 70_000] {
        let (flag, expanded) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
        let on_expand = || {
            let count = expanded.fetch_add(1, Relaxed) + 1;
            assert!(!flag.swap(count == expansions, Relaxed));
        };
        let reset = || {
            expanded.store(0, Relaxed);
            flag.store(false, Relaxed);
        };
        let forest = Forest { on_expand: &on_expand };
        for error in errors(|| forest.search().cancel_flag(Arc::clone(&flag)), reset) {
            assert_eq!(error.kind(), ErrorKind::Cancelled);
            assert!(error.complete_depth().is_some());
        }
    }
}

#[test]
fn a_timeout_stops_every_query_and_starts_afresh_for_the_next() {
    // Expansions are slower than the timeout, so a second would mean that the clock went unread.
    let expanded = AtomicU64::new(0);
    let on_expand = || {
        assert_eq!(expanded.swap(1, Relaxed), 0);
        std::thread::sleep(Duration::from_millis(10));
    };
    let forest = Forest { on_expand: &on_expand };
    let search = || forest.search().timeout(Duration::from_millis(5));
    for error in errors(search, || expanded.store(0, Relaxed)) {
        assert_eq!(error.kind(), ErrorKind::Timeout);
        assert!(error.to_string().contains("timeout (5ms)"), "{error}");
    }
}

#[test]
fn a_search_is_usable_after_an_error_and_a_limit_can_be_lifted() {
    let graph = Graph::chain(5000);
    let mut search = graph.search().max_states(10).max_memory(10).timeout(Duration::ZERO);
    let ask = |search: &mut Search<usize, Rules>| {
        let outcome = search.bidirectional([0], [5000]);
        outcome.map(|found| found.distance()).map_err(|error| error.kind())
    };
    assert_eq!(ask(&mut search), Err(ErrorKind::Timeout));
    search.set_timeout(Duration::MAX);
    assert_eq!(ask(&mut search), Err(ErrorKind::MemoryLimit));
    search.set_max_memory(None);
    assert_eq!(ask(&mut search), Err(ErrorKind::StateLimit));
    search.set_max_states(None);
    assert_eq!(ask(&mut search), Ok(Some(5000)));
}

#[test]
fn progress_is_reported_at_each_layer_and_within_a_long_one() {
    let (forest, reports) = (Forest { on_expand: &|| {} }, RefCell::new(Vec::new()));
    let mut search =
        forest.search().progress(|so_far| reports.borrow_mut().push(*so_far)).max_depth(18);
    for _ in 0..2 {
        assert_eq!(search.layer_sizes([2]).unwrap().total(), (1 << 19) - 1);
        let reports = reports.take();
        assert!(reports.is_sorted_by_key(|it| (it.depth, it.visited, it.expanded, it.bytes)));
        let layers: Vec<_> = reports.chunk_by(|a, b| a.depth == b.depth).collect();
        assert!(layers.iter().map(|it| it[0].visited).eq((1..=19).map(|n| (1 << n) - 1)));
        assert_eq!(layers[10].len(), 1);
        assert!(reports.windows(2).all(|pair| pair[1].expanded - pair[0].expanded < 70_000));
    }
}

#[test]
fn an_error_after_the_goal_was_met_does_not_claim_its_depth() {
    // Three expansions reach the goal, and the fourth is on the way back.
    let (flag, expanded) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
    let next = |n| {
        flag.store(expanded.fetch_add(1, Relaxed) == 3, Relaxed);
        [n + 1]
    };
    let mut search = from_fn(next).cancel_flag(Arc::clone(&flag));
    let error = search.all_shortest_paths([0], |&n| n == 3).unwrap_err();
    assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::Cancelled, Some(2)));
}

#[test]
fn the_last_layer_of_a_bounded_bidirectional_search_is_not_kept() {
    // Ten layers make each side 2,047 states. One more would add 2,048.
    let forest = Forest { on_expand: &|| {} };
    let mut search = forest.search().max_depth(21).max_states(2 * 2047 + 256);
    assert_eq!(search.bidirectional([2], [3]), Ok(statewave::Outcome::BeyondDepth));
}

#[test]
fn the_backward_pass_of_all_shortest_paths_reports_progress() {
    let (since_report, longest) = (AtomicU64::new(0), AtomicU64::new(0));
    let forest = Forest {
        on_expand: &|| _ = longest.fetch_max(since_report.fetch_add(1, Relaxed), Relaxed),
    };
    // A `u32` has no symmetry, so no audit adds to the count.
    let mut search = search::<u32>(&forest).progress(|_| since_report.store(0, Relaxed));
    let all = search.all_shortest_paths([2], |&node| node == 1 << 19).unwrap();
    assert_eq!((all.distance(), search.statistics().expanded), (Some(18), (1 << 18) - 1));
    assert!((60_000..70_000).contains(&longest.load(Relaxed)));
}
