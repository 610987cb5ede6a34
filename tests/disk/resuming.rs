//! A later query goes on where an earlier one stopped.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use statewave::{ErrorKind, Outcome};

use crate::support::cube::Cube;
use crate::support::files::{bytes_in, contents};
use crate::support::temporary::temporary;

const CUBE: Cube = Cube::of(14);

#[test]
fn each_layer_is_expanded_once_whatever_the_memory_and_threads() {
    let (sizes, folders) = (CUBE.sizes(), [temporary(), temporary()]);
    for [before, depth] in [[0, 1], [1, 2], [2, 5], [5, 6], [6, 7], [7, 14]] {
        let search = |folder| {
            let search = CUBE.search().on_disk(folder, "cube").max_depth(depth);
            #[cfg(feature = "parallel")]
            let search = search.threads(1 + depth % 3);
            search.max_memory([256 << 10, 3 << 20][depth % 2])
        };
        let (mut all, mut frontier) = (search(&folders[0]), search(&folders[1]).frontier_only());
        assert_eq!(all.layer_sizes([0]).unwrap().sizes(), &sizes[..=depth]);
        assert_eq!(frontier.layer_sizes([0]).unwrap().sizes(), &sizes[..=depth]);
        for statistics in [all.statistics(), frontier.statistics()] {
            assert_eq!(statistics.expanded, sizes[before..depth].iter().sum::<u64>());
            assert_eq!(statistics.visited, sizes[..=depth].iter().sum::<u64>());
        }
    }
}

#[test]
fn a_finished_folder_answers_any_question_without_changing() {
    let folder = temporary();
    let mut search = CUBE.search().on_disk(&folder, "cube");
    let layers = search.layer_sizes([0]).unwrap();
    assert!(layers.is_complete());
    let before = contents(&folder);

    assert_eq!(search.layer_sizes([0, 0]).unwrap(), layers);
    assert_eq!(search.bfs([0], |_| false).unwrap(), Outcome::Unreachable);
    assert_eq!(search.bfs([0], |&corner| corner == 0b1011).unwrap().distance(), Some(3));
    assert_eq!(search.statistics().expanded, 0);
    search.set_max_depth(2);
    let shallow = search.layer_sizes([0]).unwrap();
    assert_eq!((shallow.sizes(), shallow.is_complete()), (&[1, 14, 91][..], false));
    assert_eq!(search.bfs([0], |&corner| corner == 0b1011).unwrap(), Outcome::BeyondDepth);
    assert!(contents(&folder) == before);
}

#[test]
fn the_starts_may_come_in_another_order() {
    let folder = temporary();
    let mut search = CUBE.search().on_disk(&folder, "cube").max_memory(256 << 10).max_depth(1);
    let layers = search.layer_sizes(0..12_000).unwrap();
    assert_eq!(search.layer_sizes((0..12_000).rev().chain(5..900)).unwrap(), layers);
    assert_eq!((layers.sizes()[0], search.statistics().expanded), (12_000, 0));
}

#[test]
fn a_limit_commits_every_whole_layer() {
    let (flag, folder) = (Arc::new(AtomicBool::new(false)), temporary());
    let on_expand = |corner: u32| flag.store(corner.count_ones() == 3, Relaxed);
    let cube = Cube { on_expand: &on_expand, ..CUBE };
    let mut search = cube.search().on_disk(&folder, "cube").cancel_flag(Arc::clone(&flag));
    let error = search.layer_sizes([0]).unwrap_err();
    assert_eq!(
        (error.kind(), error.complete_depth(), error.file()),
        (ErrorKind::Cancelled, Some(3), None)
    );

    search.set_cancel_flag(None);
    search.set_max_states(1 << 13);
    assert_eq!(search.layer_sizes([0]).unwrap_err().kind(), ErrorKind::StateLimit);
    assert_eq!(search.statistics().expanded, CUBE.sizes()[3..7].iter().sum::<u64>());

    search.set_max_states(1 << 14);
    assert_eq!(search.layer_sizes([0]).unwrap().sizes(), CUBE.sizes());
    assert_eq!(search.statistics().expanded, CUBE.sizes()[7..].iter().sum::<u64>());
}

#[test]
fn a_panic_lets_go_of_the_folder_and_keeps_what_was_committed() {
    let is_armed = AtomicBool::new(true);
    let on_expand = |corner: u32| {
        if corner == 0x1ff && is_armed.swap(false, Relaxed) {
            resume_unwind(Box::new("on purpose"));
        }
    };
    // Each middle layer of this cube is large enough to be committed on its own.
    let sound = Cube::of(16);
    let (cube, folder) = (Cube { on_expand: &on_expand, ..sound }, temporary());
    let search = cube.search().on_disk(&folder, "cube");
    #[cfg(feature = "parallel")]
    let search = search.threads(2);
    let mut search = search.max_memory(2 << 20);
    assert!(catch_unwind(AssertUnwindSafe(|| search.layer_sizes([0]))).is_err());

    let mut other = sound.search().on_disk(&folder, "cube");
    assert_eq!(other.layer_sizes([0]).unwrap().sizes(), sound.sizes());
    assert_eq!(other.statistics().expanded, sound.sizes()[9..].iter().sum::<u64>());
    assert!(search.layer_sizes([0]).unwrap().is_complete());
}

#[test]
fn frontier_only_deletes_old_layers() {
    let [all, frontier] = [temporary(), temporary()];
    let search = |folder| CUBE.search().on_disk(folder, "cube").max_depth(11);
    search(&all).layer_sizes([0]).unwrap();
    let mut search = search(&frontier).frontier_only();
    search.layer_sizes([0]).unwrap();
    assert!(bytes_in(&frontier) < bytes_in(&all) / 4);

    search.set_max_depth(None);
    search.layer_sizes([0]).unwrap();
    let names: Vec<_> = contents(&frontier).into_keys().collect();
    assert_eq!(names, ["statewave.journal", "statewave.lock", "statewave.manifest"]);
    assert_eq!(search.layer_sizes([0]).unwrap().sizes(), CUBE.sizes());
}

#[test]
fn half_a_layer_is_never_kept() {
    let whole = |depth| {
        let folder = temporary();
        CUBE.search().on_disk(&folder, "cube").max_depth(depth).layer_sizes([0]).unwrap();
        bytes_in(&folder)
    };
    let wholes = [0, 1, 2, 3, 4, 5].map(whole);
    // Which step a timeout interrupts varies, and the folder must be right after any.
    for micros in (0..40).map(|step| 200 * step) {
        let folder = temporary();
        let search = CUBE.search().on_disk(&folder, "cube").max_depth(5);
        let mut search = search.max_memory(256 << 10).timeout(Duration::from_micros(micros));
        let depth =
            search.layer_sizes([0]).map_or_else(|error| error.complete_depth(), |_| Some(5));
        assert!(depth.is_none() || wholes.contains(&bytes_in(&folder)), "{depth:?}");
    }
}
