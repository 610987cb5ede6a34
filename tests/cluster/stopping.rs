//! A limit, an error or a panic in one process ends the query in all.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Barrier, Once};
use std::thread;
use std::time::Duration;

use statewave::ErrorKind::{Cancelled, MemoryLimit, PeerLost, StateLimit, Timeout};

use super::{assert_error, count};
use crate::support::cube::Cube;
use crate::support::temporary::temporary;
use crate::support::together::together;

#[test]
fn a_limit_in_one_process_stops_all_and_the_search_can_be_used_again() {
    let cube = Cube::of(10);
    for (kind, text) in [
        (StateLimit, "max_states"),
        (MemoryLimit, "connections"),
        (Timeout, "timeout"),
        (Cancelled, "cancelled"),
    ] {
        together(3, |cluster, index| {
            let flag = Arc::new(AtomicBool::new(kind == Cancelled && index == 1));
            let mut search = cube.search().packed().across(cluster).cancel_flag(Arc::clone(&flag));
            let is_set = |limit| kind == limit && index == 1;
            search.set_max_states(is_set(StateLimit).then_some(100));
            search.set_max_memory(is_set(MemoryLimit).then_some(1 << 20));
            search.set_timeout(is_set(Timeout).then_some(Duration::ZERO));
            assert_error(&search.layer_sizes([0]), kind, (index != 1).then_some(1), text);

            flag.store(false, Relaxed);
            search.set_max_states(None);
            search.set_max_memory(None);
            search.set_timeout(None);
            assert_eq!(search.layer_sizes([0]).unwrap().sizes(), cube.sizes());
        });
    }
}

#[test]
fn max_states_and_progress_count_the_whole_search() {
    let cube = Cube::of(10);
    // The goal is somewhere in the layer that takes the count from 176 to 386.
    for limit in (176..=386).step_by(30) {
        macro_rules! ask {
            ($search:expr) => {{
                let mut reports = Vec::new();
                let mut search = $search
                    .max_states(limit)
                    .progress(|it| reports.push((it.depth, it.visited, it.expanded)));
                let outcome = search.bfs([0], |&at| at == 0b1010_0101).map_err(|it| it.kind());
                drop(search);
                (outcome, reports)
            }};
        }
        let alone = ask!(cube.search().packed());
        together(2, |cluster, _| {
            let (outcome, reports) = ask!(cube.search().packed().across(cluster));
            assert_eq!((outcome, reports), alone);
        });
    }
}

#[test]
fn a_busy_process_is_stopped_within_its_layer() {
    let (flag, expanded) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
    let results = together(2, |cluster, index| {
        let on_expand = |_| {
            if index == 0 {
                flag.store(true, Relaxed);
                expanded.fetch_add(1, Relaxed);
                thread::sleep(Duration::from_millis(10));
            }
        };
        let own = if index == 1 { Arc::clone(&flag) } else { Arc::default() };
        let cube = Cube { axes: 13, on_expand: &on_expand };
        cube.search().packed().across(cluster).cancel_flag(own).layer_sizes(0..4096)
    });
    assert_error(&results[0], Cancelled, Some(1), "cancelled");
    assert!(expanded.into_inner() < 1500, "it expanded its half of the layer");
}

#[test]
fn a_process_that_is_only_busy_is_not_lost() {
    let once = Once::new();
    let on_expand = |_| once.call_once(|| thread::sleep(Duration::from_millis(1900)));
    let cube = Cube { axes: 6, on_expand: &on_expand };
    together(2, |cluster, _| {
        let layers = count(&cube, cluster.peer_timeout(Duration::from_millis(1500)));
        assert_eq!(layers.unwrap().sizes(), cube.sizes());
    });
}

#[test]
fn a_process_that_is_stuck_does_not_keep_another_from_its_limit() {
    let (flag, released, once) = (Arc::new(AtomicBool::new(false)), Barrier::new(2), Once::new());
    let results = together(2, |cluster, index| {
        let wait = || {
            flag.store(true, Relaxed);
            released.wait();
        };
        let on_expand = |_| {
            if index == 0 {
                once.call_once(wait);
            }
        };
        let own = if index == 1 { Arc::clone(&flag) } else { Arc::default() };
        let cube = Cube { axes: 6, on_expand: &on_expand };
        let cluster = cluster.peer_timeout(Duration::from_secs(1));
        let result = cube.search().packed().across(cluster).cancel_flag(own).layer_sizes([0]);
        (index == 1).then(|| released.wait());
        result
    });
    assert_error(&results[0], Cancelled, Some(1), "cancelled");
    assert_error(&results[1], Cancelled, None, "cancelled");
}

#[test]
fn a_process_that_is_stuck_does_not_keep_another_from_a_limit_after_its_answer() {
    let (cube, released, once) = (Cube::of(6), Barrier::new(2), Once::new());
    let flag = Arc::new(AtomicBool::new(false));
    let results = together(2, |cluster, index| {
        let own = if index == 1 { Arc::clone(&flag) } else { Arc::default() };
        let cluster = cluster.peer_timeout(Duration::from_secs(1));
        let search = cube.search().packed().across(cluster).cancel_flag(own).max_depth(3);
        let mut search = search.progress(|so_far| match (index, so_far.depth) {
            (0, 3) => once.call_once(|| _ = released.wait()),
            (1, 3) => flag.store(true, Relaxed),
            _ => {}
        });
        let result = search.layer_sizes([0]);
        (index == 1).then(|| released.wait());
        result
    });
    assert_error(&results[0], Cancelled, Some(1), "cancelled");
    assert_error(&results[1], Cancelled, None, "cancelled");
}

#[test]
fn a_panic_is_named_to_the_others() {
    let results = together(3, |cluster, index| {
        let on_expand = |at: u32| {
            if index == 1 && at.count_ones() == 4 {
                panic::resume_unwind(Box::new("the user's panic"));
            }
        };
        panic::catch_unwind(AssertUnwindSafe(|| {
            count(&Cube { axes: 10, on_expand: &on_expand }, cluster)
        }))
    });
    assert_eq!(results[1].as_ref().unwrap_err().downcast_ref(), Some(&"the user's panic"));
    for result in [&results[0], &results[2]] {
        assert_error(result.as_ref().unwrap(), PeerLost, Some(1), "has panicked");
    }
}

#[test]
fn whole_layers_are_committed_at_a_limit() {
    let cube = Cube::of(10);
    together(3, |cluster, _| {
        let folder = temporary();
        let mut search = cube.search().on_disk(&folder, "").across(cluster).max_states(200);
        assert_eq!(search.layer_sizes([0]).unwrap_err().kind(), StateLimit);
        search.set_max_states(None);
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), cube.sizes());
        // The layers up to depth 4 were whole, so the 176 states before that are not expanded again.
        assert_eq!(search.statistics().expanded, 1024 - 176);
    });
}

#[test]
fn whole_layers_are_committed_when_a_peer_is_slow_to_learn_of_a_limit() {
    let cube = Cube::of(10);
    together(2, |cluster, index| {
        let (folder, flag) = (temporary(), Arc::new(AtomicBool::new(false)));
        let search = || cube.search().on_disk(&folder, "").across(cluster.clone());
        let mut first = search().cancel_flag(Arc::clone(&flag)).progress(|it| match index {
            _ if it.depth < 4 => {}
            0 => flag.store(true, Relaxed),
            _ => thread::sleep(Duration::from_millis(200)),
        });
        assert_eq!(first.layer_sizes([0]).unwrap_err().kind(), Cancelled);
        let mut second = search();
        assert_eq!(second.layer_sizes([0]).unwrap().sizes(), cube.sizes());
        assert_eq!(second.statistics().expanded, 1024 - 176);
    });
}

#[test]
fn each_process_expands_its_share() {
    let shares = together(3, |cluster, _| {
        let expanded = AtomicU64::new(0);
        count(&Cube { axes: 17, on_expand: &|_| _ = expanded.fetch_add(1, Relaxed) }, cluster)
            .unwrap();
        expanded.into_inner()
    });
    // A third is 43,691. Each also expands the first states and a sample, to compare its moves.
    assert!(shares.iter().all(|share| (43_000..70_000).contains(share)), "{shares:?}");
}
