//! What a search takes in reads, and the limits that it fits, on spaces of awkward shapes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use statewave::ErrorKind;

use crate::support::cube::Cube;
use crate::support::model::search;
use crate::support::solver::shared;
use crate::support::strip::{LEAST, Strip};
use crate::support::temporary::temporary;

/// The bytes that a count of `strip` reads for each place of its rows, in the least memory.
#[cfg(target_os = "linux")]
fn bytes_read_a_state(strip: &Strip) -> u64 {
    let read = || {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    let (folder, before, states) = (temporary(), read(), 10 * strip.rows + strip.fan);
    let layers = search::<u32>(strip).on_disk(&folder, "strip").max_memory(LEAST).layer_sizes([0]);
    assert_eq!(layers.unwrap().total(), states as u64);
    (read() - before) / (10 * strip.rows as u64)
}

/// A block is 1 KiB. The states before may be many thin layers, or one wide one.
#[test]
#[cfg(target_os = "linux")]
fn a_thin_layer_reads_a_few_blocks_however_many_states_came_before() {
    use crate::support::strip::{EVENLY, UNEVENLY};

    for scatter in [EVENLY, UNEVENLY] {
        let of = |rows, fan| bytes_read_a_state(&Strip { scatter, ..Strip::new(rows, fan) });
        let (long, after_wide) = (of(2_000, 0), of(500, 1 << 16));
        assert!(long < 3_000 && after_wide < 4_500, "{long} {after_wide}");
    }
}

#[test]
fn neighbours_are_dropped_within_a_batch_of_cancelling() {
    // The first call is for the start. The path is traced after 100,000 more.
    for cancel_at in [10_000, 110_000] {
        let (flag, calls) = (Arc::new(AtomicBool::new(false)), AtomicU64::new(0));
        let on_canonical = &|| flag.store(calls.fetch_add(1, Relaxed) >= cancel_at, Relaxed);
        let (strip, folder) = (Strip { on_canonical, ..Strip::new(1, 100_000) }, temporary());
        let mut search =
            search::<usize>(&strip).on_disk(&folder, "fan").cancel_flag(Arc::clone(&flag));
        assert_eq!(search.bfs([0], |&at| at == 1).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(calls.load(Relaxed) <= cancel_at + 4096);
    }
}

#[test]
fn a_query_succeeds_under_its_own_bytes_and_every_larger_limit() {
    for cube in [Cube::of(0), Cube::of(12)] {
        let bytes_under = |limit: Option<usize>| {
            let folder = temporary();
            let mut search = shared::<u32>(&cube, (5, false)).on_disk(&folder, "cube");
            search.set_max_memory(limit);
            let outcome = search.bfs([0], |&corner| corner.count_ones() == 12).unwrap();
            assert_eq!(outcome.distance(), (cube.axes == 12).then_some(12));
            search.statistics().bytes
        };
        // Past some tens of megabytes, more memory changes little, so the steps grow.
        let larger = std::iter::successors(Some(LEAST), |&it| {
            it.checked_add(if it < 64 << 20 { it * 2 } else { it.saturating_mul(255) })
        });
        for limit in larger.chain([bytes_under(None), usize::MAX - 1]) {
            assert!(bytes_under(Some(limit)) <= limit);
        }
    }
}
