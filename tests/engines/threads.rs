//! What only threads can get wrong.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use statewave::ErrorKind;

use crate::support::cube::Cube;
use crate::support::graph::Graph;

const AXES: u32 = 16;
const CORNERS: u64 = 1 << AXES;

/// Its middle layer holds 12,870 corners.
fn cube_with(on_expand: &(dyn Fn(u32) + Sync)) -> Cube<'_> {
    Cube { axes: AXES, on_expand }
}

/// Runs `$body` for each way in which a layer is shared, with `$total` counting the cube.
macro_rules! on_every_sharing {
    ($make:expr, |$total:ident| $body:block) => {{
        let (mut hashed, mut ranked) = ($make, $make.ranked());
        let mut listed = $make.ranked();
        let totals: [&mut dyn FnMut() -> Result<u64, statewave::Error>; 3] = [
            &mut || hashed.layer_sizes([0]).map(|layers| layers.total()),
            &mut || ranked.layer_sizes([0]).map(|layers| layers.total()),
            &mut || listed.explore([0]).map(|table| table.layers().total()),
        ];
        for $total in totals $body
    }};
}

#[test]
fn wide_layers_leave_the_calling_thread_unless_there_is_one() {
    let workers = Mutex::new(HashSet::new());
    let note = |corner: u32| {
        if corner.count_ones() == AXES / 2 {
            workers.lock().unwrap().insert(thread::current().id());
        }
    };
    let cube = cube_with(&note);
    for threads in [1, 3] {
        on_every_sharing!(cube.search().threads(threads), |total| {
            assert_eq!(total().unwrap(), CORNERS);
            let mut workers = std::mem::take(&mut *workers.lock().unwrap());
            workers.remove(&thread::current().id());
            assert_eq!(workers.is_empty(), threads == 1);
            assert!(workers.len() <= threads);
        });
    }
}

#[test]
fn threads_do_their_share_and_little_of_it_is_thrown_away() {
    let (caller, calls) = (thread::current().id(), [0, 0].map(AtomicU64::new));
    let count = |_| _ = calls[usize::from(thread::current().id() != caller)].fetch_add(1, Relaxed);
    let cube = Cube { axes: 16, on_expand: &count };
    let mut search = cube.search().threads(3);
    assert_eq!(search.layer_sizes([0]).unwrap().total(), 1 << 16);
    assert_eq!(search.statistics().expanded, 1 << 16);
    let [own, others] = calls.each_ref().map(|it| it.load(Relaxed));
    // Each thread is sure of the first task that it is dealt, however slow its core is.
    assert!(others > (1 << 16) / 16 && own + others < (1 << 16) * 6 / 5, "{own} and {others}");
}

#[test]
fn a_meeting_is_found_wherever_it_lies_in_a_round() {
    // The first layer is wide, and each of its states has one child. Only one of those is a goal.
    let edges = (1..=6000).flat_map(|node| [(0, node), (node, 6000 + node)]);
    let graph = Graph::new(20_000, &Vec::from_iter(edges));
    for goal in (6001..=12_000).step_by(250) {
        // So many goals keep the search on the side of the start.
        let goals = || (12_001..20_000).chain([goal]);
        let outcome = graph.search().threads(3).bidirectional([0], goals()).unwrap();
        assert_eq!(outcome.path().unwrap().states(), [0, goal - 6000, goal]);
    }
}

#[test]
fn thin_layers_stay_on_the_calling_thread() {
    let caller = thread::current().id();
    let on_caller = |_| assert_eq!(thread::current().id(), caller);
    let cube = Cube { axes: 18, on_expand: &on_caller };
    on_every_sharing!(cube.search().threads(0).max_depth(4), |total| {
        assert_eq!(total().unwrap(), 1 + 18 + 153 + 816 + 3060);
    });
}

#[test]
fn every_count_of_threads_finds_the_states_in_one_order() {
    let cube = Cube::of(15);
    let expected: Vec<_> = cube.search().walk([5]).map(Result::unwrap).collect();
    for threads in [0, 2, 7, 40, usize::MAX] {
        let search = || cube.search().threads(threads);
        assert!(search().walk([5]).map(Result::unwrap).eq(expected.iter().copied()));
        assert!(search().ranked().walk([5]).map(Result::unwrap).eq(expected.iter().copied()));
    }
}

#[test]
fn a_panic_reaches_the_caller_and_the_search_is_still_usable() {
    let armed = AtomicBool::new(false);
    let trap = |corner| {
        if corner == 0b1010_1010_1010_1010 && armed.swap(false, Relaxed) {
            resume_unwind(Box::new("the user's code failed"));
        }
    };
    let cube = cube_with(&trap);
    on_every_sharing!(cube.search().threads(3), |total| {
        armed.store(true, Relaxed);
        let panic = catch_unwind(AssertUnwindSafe(&mut *total)).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&"the user's code failed"));
        assert_eq!(total().unwrap(), CORNERS);
    });
}

#[test]
fn cancelling_stops_every_thread_before_its_next_expansion() {
    let (flag, late) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
    let cancel = |corner: u32| {
        let was_set = flag.fetch_or(corner.count_ones() == AXES / 2, Relaxed);
        late.fetch_add(was_set.into(), Relaxed);
    };
    let cube = cube_with(&cancel);
    on_every_sharing!(cube.search().threads(3).cancel_flag(Arc::clone(&flag)), |total| {
        let error = total().unwrap_err();
        // The audit of a ranked store expands a few states one layer ahead.
        assert!(matches!(
            (error.kind(), error.complete_depth()),
            (ErrorKind::Cancelled, Some(7 | 8))
        ));
        assert!(late.swap(0, Relaxed) < 3);
        flag.store(false, Relaxed);
    });
}

#[test]
fn a_helper_has_the_stack_of_a_main_thread() {
    let on_helper = AtomicBool::new(false);
    let use_stack = |_| {
        #[inline(never)]
        fn take_6_mib() {
            std::hint::black_box(&mut [0_u8; 6 << 20]);
        }
        if thread::current().name() == Some("statewave") && !on_helper.swap(true, Relaxed) {
            take_6_mib();
        }
    };
    // On busy cores the caller may do all the work of a query itself.
    while !on_helper.load(Relaxed) {
        let layers = cube_with(&use_stack).search().threads(2).layer_sizes([0]).unwrap();
        assert_eq!(layers.total(), CORNERS);
    }
}

#[test]
fn limits_and_progress_hold_on_threads() {
    let dawdle = |corner: u32| {
        if corner.count_ones() == AXES / 2 {
            thread::sleep(Duration::from_millis(5));
        }
    };
    let slow = cube_with(&dawdle);
    on_every_sharing!(slow.search().threads(3).timeout(Duration::from_millis(300)), |total| {
        assert_eq!(total().unwrap_err().kind(), ErrorKind::Timeout);
    });

    let cube = cube_with(&|_| {});
    on_every_sharing!(cube.search().threads(3).max_states(CORNERS / 2), |total| {
        let error = total().unwrap_err();
        assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::StateLimit, Some(7)));
    });

    // The callback need not be `Send`.
    let depths = std::cell::RefCell::new(HashSet::new());
    let note = |so_far: &statewave::Statistics| depths.borrow_mut().extend([so_far.depth]);
    on_every_sharing!(cube.search().threads(3).progress(note), |total| {
        assert_eq!(total().unwrap(), CORNERS);
        assert_eq!(depths.take(), (0..=AXES as usize).collect());
    });
}

#[test]
fn searches_run_side_by_side_inside_a_users_pool() {
    let cube = Cube::of(15);
    for size in [1, 3] {
        let pool = rayon_core::ThreadPoolBuilder::new().num_threads(size).build().unwrap();
        let distance = &|start: u32| {
            let outcome = cube.search().threads(2).bfs([start], |&at| at == 0x3ff).unwrap();
            outcome.distance().unwrap()
        };
        pool.scope(|scope| {
            for (start, expected) in [(0, 10), (1, 9), (3, 8)] {
                scope.spawn(move |_| assert_eq!(distance(start), expected));
            }
        });
    }
}

#[test]
fn a_query_neither_runs_its_callers_jobs_nor_uses_its_callers_pool() {
    // The pool's one thread is the caller, so its waiting job can run early only if a query runs it.
    let pool = rayon_core::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [has_run, was_shared] = [false; 2].map(AtomicBool::new);
    let note = |_| _ = was_shared.fetch_or(rayon_core::current_thread_index().is_none(), Relaxed);
    let cube = Cube { axes: 15, on_expand: &note };
    pool.scope(|scope| {
        scope.spawn(|_| has_run.store(true, Relaxed));
        let search = || cube.search().threads(2);
        let queries: &[&dyn Fn() -> Result<statewave::Layers, statewave::Error>] = &[
            &|| search().layer_sizes([0]),
            &|| search().ranked().layer_sizes([0]),
            #[cfg(feature = "disk")]
            &|| {
                search().on_disk(crate::support::temporary::temporary().path(), "").layer_sizes([0])
            },
        ];
        for query in queries {
            assert_eq!(query().unwrap().total(), 1 << 15);
            assert!(was_shared.swap(false, Relaxed), "no thread outside rayon did any work");
            assert!(!has_run.load(Relaxed), "the query ran a job of its caller's pool");
        }
    });
    assert!(has_run.into_inner());
}

#[test]
fn cancelling_stops_every_thread_before_its_next_goal_test() {
    let (flag, late) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
    let cancel = |corner: &u32| {
        let was_set = flag.fetch_or(corner.count_ones() == AXES / 2, Relaxed);
        late.fetch_add(was_set.into(), Relaxed);
        false
    };
    let cube = cube_with(&|_| {});
    for threads in [1, 3] {
        let search = || cube.search().threads(threads).cancel_flag(Arc::clone(&flag));
        let queries: &[&dyn Fn() -> Option<statewave::Error>] = &[
            &|| search().bfs([0], cancel).err(),
            &|| search().ranked().bfs([0], cancel).err(),
            &|| search().all_shortest_paths([0], cancel).err(),
            #[cfg(feature = "disk")]
            &|| {
                search()
                    .on_disk(crate::support::temporary::temporary().path(), "cube")
                    .bfs([0], cancel)
                    .err()
            },
        ];
        for query in queries {
            assert_eq!(query().unwrap().kind(), ErrorKind::Cancelled);
            assert!(late.swap(0, Relaxed) < threads as u64);
            flag.store(false, Relaxed);
        }
    }
}

#[test]
fn a_timeout_stops_slow_goal_tests() {
    // Each of these tests outlasts the timeout, and the clock is read after 16 at most.
    let (timeout, slow) = (Duration::from_millis(100), AtomicU64::new(0));
    let dawdle = |corner: &u32| {
        if corner.count_ones() == 7 && slow.fetch_add(1, Relaxed) < 3 {
            thread::sleep(timeout);
        }
        false
    };
    let cube = Cube::of(15);
    let error = cube.search().threads(3).timeout(timeout).bfs([0], dawdle).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
    assert!(slow.into_inner() <= 3 * 17);
}
