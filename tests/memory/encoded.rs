//! `max_memory` is the encoded store's true peak, with no `heap_size`.

use statewave::{ErrorKind, Search};

use crate::allocator::{peak_of, peak_of_all_threads};
use crate::support::temporary::temporary;
use crate::support::wordy::letters;
use crate::{alone, beside_others};

type Node = (String, u32);

/// A tree with this number of nodes, in which each has six children and a text of this length.
fn tree(nodes: u32, length: usize) -> impl Fn(&Node) -> Vec<Node> + Sync {
    move |&(_, node)| {
        let children = (6 * node + 1..nodes).take(6);
        children.map(|child| (letters(child as usize * 997, length), child)).collect()
    }
}

fn root() -> [Node; 1] {
    [(String::new(), 0)]
}

#[test]
fn on_disk_it_holds_the_limit_or_says_that_states_are_too_long() {
    let _turn = alone();
    for (nodes, length, limit, threads, fits) in [
        (40_000, 0, 1 << 20, 1, true),
        (20_000, 200, 1 << 20, 1, true),
        (2000, 2000, 1 << 20, 1, true),
        (20_000, 600, 9 << 20, 2, true),
        (500, 60_000, 30 << 20, 1, true),
        (2000, 60_000, 1 << 20, 1, false),
    ] {
        let folder = temporary();
        let search = Search::from_fn(tree(nodes, length)).encoded().on_disk(&folder, "");
        let mut search = search.threads(threads).max_memory(limit);
        let (peak, outcome) = peak_of_all_threads(|| search.bfs(root(), |_| false));
        match outcome {
            Ok(_) => assert!(fits && search.statistics().visited == u64::from(nodes)),
            Err(error) => {
                assert!(!fits && error.to_string().contains("states are so long"), "{error}")
            }
        }
        // The closure's own list is not the store's.
        assert!(peak <= limit + 8 * length, "{peak} for states of {length}");
    }
}

#[test]
fn in_memory_it_needs_the_bytes_that_it_reports() {
    let _turn = beside_others();
    let count = |limit| {
        let mut search = Search::from_fn(tree(20_000, 200)).encoded().max_memory(limit);
        let (peak, outcome) = peak_of(|| search.bfs(root(), |_| false));
        assert!(peak <= search.statistics().bytes + (16 << 10), "{peak} {:?}", search.statistics());
        outcome.map(|_| search.statistics().bytes).map_err(|error| error.kind())
    };
    let needed = count(usize::MAX).unwrap();
    assert_eq!([needed, needed / 2].map(count), [Ok(needed), Err(ErrorKind::MemoryLimit)]);
}
