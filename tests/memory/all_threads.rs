//! Memory over all threads.

use statewave::{ErrorKind, Search};

use crate::allocator::peak_of_all_threads;
use crate::alone;
use crate::support::cube::Cube;
#[cfg(feature = "disk")]
use crate::support::temporary::temporary;
use crate::trees::{Ballast, Node, Trees};

/// What the system keeps for the threads, and the states that they are building.
const UNCOUNTED: usize = 64 << 10;

fn assert_limit_holds<B: Ballast + Send + Sync>(fan: u64, limit: usize) {
    let (trees, root) = (Trees { fan }, || [Node(fan, B::new())]);
    let search = || Search::new(&trees).threads(3).max_memory(limit);
    let (peak, error) = peak_of_all_threads(|| search().bfs(root(), |_| false).unwrap_err());
    assert_eq!(error.kind(), ErrorKind::MemoryLimit);
    assert!((limit / 2..limit + UNCOUNTED).contains(&peak), "hashed, {fan}: {peak} of {limit}");

    // From 0 the nodes come in the order of their ranks, so memory runs out long before those do.
    let (peak, error) =
        peak_of_all_threads(|| search().ranked().bfs([Node(0, B::new())], |_| false).unwrap_err());
    assert_eq!(error.kind(), ErrorKind::MemoryLimit);
    assert!((limit / 2..limit + UNCOUNTED).contains(&peak), "ranked, {fan}: {peak} of {limit}");
}

/// The neighbours of the widest layer would take 1.5 MiB.
#[cfg(feature = "disk")]
fn assert_disk_keeps_to(limit: usize) {
    let (cube, folders) = (Cube::of(15), [(); 2].map(|()| temporary()));
    let search = |folder| cube.search().on_disk(folder, "cube").threads(3).max_memory(limit);
    let (mut all, mut frontier) = (search(&folders[0]), search(&folders[1]).frontier_only());
    let (peak, ()) = peak_of_all_threads(|| {
        assert_eq!(frontier.layer_sizes([0]).unwrap().total(), 1 << 15);
        for depth in [8, 15] {
            let goal = (1 << depth) - 1;
            assert_eq!(all.bfs([0], |&at| at == goal).unwrap().distance(), Some(depth));
        }
    });
    assert!((limit / 3..limit).contains(&peak), "on disk: {peak} of {limit}");
    assert!((peak / 2..limit).contains(&all.statistics().bytes), "{}", all.statistics());
}

/// Whatever the limit, the query ends with an answer or an error, and within it.
fn assert_packed_keeps_to_its_limits(threads: usize) {
    let cube = Cube::of(15);
    let ask = |limit: usize| {
        let mut search = cube.search().packed().threads(threads).max_memory(limit);
        let (peak, outcome) = peak_of_all_threads(|| search.bfs([0], |&at| at == (1 << 15) - 1));
        let counted = search.statistics().bytes;
        assert!(counted <= limit && peak <= counted + UNCOUNTED / 4, "{peak}, {counted}, {limit}");
        (peak, counted, outcome.map(|outcome| outcome.distance()))
    };
    let (peak, needed, distance) = ask(usize::MAX);
    assert_eq!(distance, Ok(Some(15)));
    assert!(needed < 2 * peak, "{needed} for {peak}");
    for limit in [0, 1000, needed / 20, needed / 3, needed / 2] {
        let error = ask(limit).2.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::MemoryLimit);
        assert!(error.to_string().contains("`on_disk`"), "{error}");
    }
    if threads == 1 {
        assert_eq!([ask(needed - 1).2.is_ok(), ask(needed).2.is_ok()], [false, true]);
    }
}

/// Each process sends the other some megabytes, and one of them is slow to take them.
#[cfg(all(feature = "cluster", feature = "disk"))]
fn assert_cluster_keeps_to(limit: usize) {
    let cube = Cube::of(18);
    let (peak, _) = peak_of_all_threads(|| {
        crate::support::together::together(2, |cluster, index| {
            let folder = temporary();
            let pause = std::time::Duration::from_millis(20 * index as u64);
            let search = cube.search().on_disk(&folder, "cube").max_memory(limit);
            let mut search = search.across(cluster).progress(|_| std::thread::sleep(pause));
            assert_eq!(search.layer_sizes([0]).unwrap().sizes(), cube.sizes());
        })
    });
    assert!((limit / 2..2 * limit).contains(&peak), "two processes: {peak} of {limit} each");
}

#[test]
fn max_memory_bounds_the_hashed_and_ranked_stores() {
    let _turn = alone();
    for (fan, limit) in [(3, 2 << 20), (70, 7 << 20)] {
        assert_limit_holds::<[u8; 0]>(fan, limit);
        assert_limit_holds::<[u8; 200]>(fan, limit);
        assert_limit_holds::<Vec<u8>>(fan, limit);
    }
}

#[test]
fn max_memory_bounds_the_packed_store() {
    let _turn = alone();
    [1, 3].into_iter().for_each(assert_packed_keeps_to_its_limits);
}

#[test]
#[cfg(feature = "disk")]
fn max_memory_bounds_the_disk_store() {
    let _turn = alone();
    [256 << 10, 2 << 20].into_iter().for_each(assert_disk_keeps_to);
}

#[test]
#[cfg(all(feature = "cluster", feature = "disk"))]
fn max_memory_bounds_each_process_of_a_cluster() {
    let _turn = alone();
    assert_cluster_keeps_to(7 << 20);
}
