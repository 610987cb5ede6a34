//! The disk store, on two threads in 128 MiB.

use std::fs;
use std::path::Path;

use statewave::Search;

use crate::chart::Chart;
use crate::race::{race, time};
use crate::{baselines, heading, is_wanted, workloads};

/// Files come and go meanwhile, and those that have gone count for nothing.
fn bytes_in(folder: &Path) -> u64 {
    let files = fs::read_dir(folder).unwrap().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

pub fn sweeps(chart: &mut Chart) {
    let columns =
        ["workload", "statewave", "times the floor", "bytes on disk a state, at the peak"];
    heading("On disk, `layer_sizes`, two threads, 128 MiB", &columns);
    if !is_wanted("disk-hanoi-14") {
        return;
    }
    let hanoi = workloads::hanoi_14();
    // Returns the most bytes that the folder held after any layer, if `is_weighed`.
    let run = |is_frontier_only: bool, is_weighed: bool| {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (mut peak, mut depth) = (0, 0);
        let search = Search::new(&hanoi.rules).on_disk(&folder, hanoi.name);
        let mut search = search.threads(2).max_memory(128 << 20).progress(|so_far| {
            if is_weighed && std::mem::replace(&mut depth, so_far.depth) < so_far.depth {
                peak = peak.max(bytes_in(folder.path()));
            }
        });
        let layers = match is_frontier_only {
            true => search.frontier_only().layer_sizes([hanoi.start]),
            false => search.layer_sizes([hanoi.start]),
        };
        assert_eq!(layers.unwrap().total(), hanoi.states);
        peak
    };
    // Every word below the number of states is one, so no search is needed to list them.
    let states: Vec<u64> = (0..hanoi.states).collect();
    let [floor, frontier_only, all] = race([
        &mut || baselines::floor(&states, &hanoi.rules),
        &mut || _ = run(true, false),
        &mut || _ = run(false, false),
    ]);
    for (name, ours, is_frontier_only) in
        [("hanoi-14, frontier only", frontier_only, true), ("hanoi-14, all layers", all, false)]
    {
        let bytes = run(is_frontier_only, true) as f64 / hanoi.states as f64;
        println!("| {name} | {} | {:.1}× | {bytes:.2} |", time(ours), ours / floor);
        chart.add("only generating the moves", format!("on disk, {name}"), floor / ours);
    }
}
