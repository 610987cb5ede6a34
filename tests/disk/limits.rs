//! What stays bounded, and what a wrong model gets.

use std::time::Duration;

use statewave::{ErrorKind, Search};

use crate::support::cube::Cube;
use crate::support::files::contents;
use crate::support::model::{Model, Rules, search};
use crate::support::temporary::temporary;

/// `0 → 1 → … → last`, and from every 16th back to its half. `shift` is added to what is unpacked.
struct Chain {
    last: u32,
    shift: fn(u32) -> u32,
}

impl Chain {
    fn search(&self) -> Search<u32, Rules<'_>> {
        search(self)
    }
}

impl Model for Chain {
    fn neighbours(&self, at: usize, emit: &mut dyn FnMut(usize)) {
        if at.is_multiple_of(16) {
            emit(at / 2);
        }
        emit((at + 1).min(self.last as usize));
    }

    fn unpack(&self, word: u64) -> usize {
        (word as u32 + (self.shift)(word as u32)) as usize
    }
}

#[test]
fn however_many_thin_layers_there_are_they_make_three_files() {
    let (chain, folder) = (Chain { last: 50_000, shift: |_| 0 }, temporary());
    let mut search = chain.search().on_disk(&folder, "chain").max_memory(2 << 20);
    let outcome = search.bfs([0], |&at| at == chain.last).unwrap();
    assert!(outcome.path().unwrap().iter().copied().eq(0..=chain.last));
    assert_eq!(contents(&folder).len(), 3);
}

#[test]
fn thin_layers_find_old_states_after_those_have_left_memory() {
    let (chain, folder) = (Chain { last: 60_000, shift: |_| 0 }, temporary());
    let mut search = chain.search().on_disk(&folder, "chain").max_memory(256 << 10);
    for depth in [40_000, 60_001] {
        search.set_max_depth(depth);
        assert_eq!(search.layer_sizes([0]).unwrap().sizes(), vec![1; 1 + depth.min(60_000)]);
    }
}

#[test]
fn an_unpack_that_does_not_undo_pack_is_an_error() {
    let at_the_start = Chain { last: 9, shift: |word| u32::from(word == 0) };
    let on_the_way = Chain { last: 9, shift: |word| u32::from(word == 4) };
    for chain in [at_the_start, on_the_way] {
        let folder = temporary();
        let outcome = chain.search().on_disk(&folder, "chain").bfs([0], |&at| at == 9);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Inconsistent);
    }
}

#[test]
fn other_rules_under_the_same_label_give_no_false_path() {
    let ([long, short], folder) = ([9, 5].map(|last| Chain { last, shift: |_| 0 }), temporary());
    long.search().on_disk(&folder, "chain").layer_sizes([0]).unwrap();
    let error = short.search().on_disk(&folder, "chain").bfs([0], |&at| at == 9).unwrap_err();
    assert!(error.to_string().contains("the rules have changed"), "{error}");
}

#[test]
fn too_little_memory_is_an_error_that_says_how_much_is_needed() {
    let (cube, folder) = (Cube::of(3), temporary());
    let mut search = cube.search().on_disk(&folder, "cube").max_memory((256 << 10) - 1);
    let error = search.layer_sizes([0]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MemoryLimit);
    assert!(error.to_string().ends_with("needs 262144"), "{error}");
    assert!(contents(&folder).is_empty());
}

#[test]
fn a_timeout_ends_an_endless_search() {
    let (chain, folder) = (Chain { last: u32::MAX - 1, shift: |_| 0 }, temporary());
    let mut search = chain.search().on_disk(&folder, "chain").timeout(Duration::from_millis(20));
    assert_eq!(search.bfs([0], |_| false).unwrap_err().kind(), ErrorKind::Timeout);
}

#[test]
#[cfg(feature = "parallel")]
fn threads_share_the_work_report_progress_and_find_one_path() {
    use std::collections::HashSet;
    use std::sync::Mutex;
    use std::thread;

    let workers = Mutex::new(HashSet::new());
    let note = |_| _ = workers.lock().unwrap().insert(thread::current().id());
    let cube = Cube { axes: 16, on_expand: &note };
    let paths = [1, 2, 7].map(|threads| {
        let (folder, mut reported) = (temporary(), 0);
        let search = cube.search().threads(threads).on_disk(&folder, "cube");
        let mut search = search.progress(|so_far| reported = so_far.expanded);
        let outcome = search.bfs([0x1234], |&corner| corner == 0xedcb).unwrap();
        assert_eq!(search.statistics().expanded, (1 << 16) - 1);
        drop(search);
        assert_eq!(reported, (1 << 16) - 17);
        assert_eq!(workers.lock().unwrap().drain().count() > 1, threads > 1);
        outcome.into_path().unwrap()
    });
    assert_eq!(paths[0].distance(), 16);
    assert!(paths.iter().all(|path| *path == paths[0]));
}

#[test]
fn a_timeout_says_when_it_has_saved_nothing() {
    // The expansion of `slow` outlasts the timeout, however quick the machine is.
    let timeout = Duration::from_millis(200);
    let (folder, slow) = (temporary(), 0b11);
    let on_expand = |corner| std::thread::sleep(timeout * u32::from(corner == slow));
    let cube = Cube { axes: 4, on_expand: &on_expand };
    let mut search = cube.search().on_disk(&folder, "cube").timeout(timeout);
    let mut committed = 0;
    for _ in 0..2 {
        let error = search.layer_sizes([0]).unwrap_err();
        let depth = error.complete_depth().unwrap_or(0);
        assert_eq!(error.kind(), ErrorKind::Timeout);
        assert_eq!(error.to_string().contains("nothing was saved"), depth <= committed, "{error}");
        committed = depth;
    }
}

#[test]
fn tracing_a_path_reports_progress_and_counts_no_expansions() {
    let (chain, folder) = (Chain { last: 70_000, shift: |_| 0 }, temporary());
    let mut while_tracing = 0;
    let search = chain.search().on_disk(&folder, "chain");
    let mut search = search.progress(|so_far| while_tracing += u32::from(so_far.depth == 70_000));
    assert_eq!(search.bfs([0], |&at| at == chain.last).unwrap().distance(), Some(70_000));
    assert_eq!(search.statistics().expanded, 70_000);
    drop(search);
    assert_eq!(while_tracing, 1);
}
