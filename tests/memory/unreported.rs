//! States whose heap no `State` impl reports.

use std::collections::BTreeSet;

use statewave::{Error, ErrorKind, FromFn, Search, State};

use crate::allocator::peak_of_all_threads;
use crate::alone;

const LIMIT: usize = 4 << 20;

/// A node of a binary tree, which owns 2 KB.
type Heavy = (u64, Vec<u8>);
type Next = fn(&Heavy) -> [Heavy; 2];

fn heavy(node: u64) -> Heavy {
    (node, vec![1; 2000])
}

fn search() -> Search<Heavy, FromFn<Next>> {
    Search::from_fn(|(node, _): &Heavy| [2 * node, 2 * node + 1].map(heavy))
}

/// The error of each query that keeps whole states.
fn errors(search: fn() -> Search<Heavy, FromFn<Next>>) -> [Error; 8] {
    type Query = fn(Search<Heavy, FromFn<Next>>) -> Option<Error>;
    let queries: [Query; 8] = [
        |mut search| search.bfs([heavy(1)], |_| false).err(),
        |search| search.threads(3).bfs([heavy(1)], |_| false).err(),
        |mut search| search.all_shortest_paths([heavy(1)], |_| false).err(),
        |mut search| search.explore([heavy(1)]).err(),
        |mut search| search.layer_sizes([heavy(1)]).err(),
        |search| search.walk([heavy(1)]).find_map(Result::err),
        |mut search| search.guided([heavy(1)], |_| false, |_| 0).err(),
        |mut search| search.astar([heavy(1)], |_| false, |_| 0).err(),
    ];
    queries.map(|query| query(search()).expect("the query ended"))
}

#[test]
fn max_memory_refuses_at_once_and_names_both_cures() {
    let _turn = alone();
    let depth_first = search().max_memory(LIMIT).idastar([heavy(1)], |_| false, |_| 0).unwrap_err();
    for error in errors(|| search().max_memory(LIMIT)).into_iter().chain([depth_first]) {
        assert_eq!((error.kind(), error.complete_depth()), (ErrorKind::MemoryLimit, None));
        let message = error.to_string();
        assert!(
            message.contains("heap_size") && message.contains("max_process_memory"),
            "{message}"
        );
    }
}

#[test]
fn an_impl_is_refused_unless_it_overrides_heap_size_even_if_its_start_owns_nothing() {
    struct Silent;
    struct Reporting;

    impl State<Silent> for BTreeSet<u8> {
        fn neighbours(&self, _: &Silent, _: impl FnMut(Self)) {}
    }

    impl State<Reporting> for BTreeSet<u8> {
        fn neighbours(&self, _: &Reporting, _: impl FnMut(Self)) {}

        fn heap_size(&self, _: &Reporting) -> usize {
            40 * self.len()
        }
    }

    let _turn = alone();
    let start = || [BTreeSet::<u8>::new()];
    let refused = Search::new(&Silent).max_memory(LIMIT).layer_sizes(start());
    assert_eq!(refused.unwrap_err().kind(), ErrorKind::MemoryLimit);
    assert!(Search::new(&Reporting).max_memory(LIMIT).layer_sizes(start()).is_ok());
    assert!(Search::new(&Silent).max_memory(LIMIT).heap_size(|_| 0).layer_sizes(start()).is_ok());
    #[cfg(feature = "encoded")]
    assert!(Search::new(&Silent).encoded().max_memory(LIMIT).layer_sizes(start()).is_ok());
}

#[test]
fn max_memory_holds_once_the_search_is_told_the_sizes() {
    let _turn = alone();
    let told = || search().max_memory(LIMIT).heap_size(|(_, bytes)| bytes.capacity());
    let (peak, errors) = peak_of_all_threads(|| errors(told));
    assert!(errors.iter().all(|error| error.to_string().starts_with("reached max_memory")));
    assert!((LIMIT / 2..LIMIT + (64 << 10)).contains(&peak), "{peak}");
}

#[test]
fn max_memory_is_not_swayed_by_what_else_the_process_allocates() {
    let _turn = alone();
    let mut elsewhere = Vec::new();
    let longer = |word: &String| {
        elsewhere.push(vec![1_u8; 64 << 10]);
        [word.clone() + "a"]
    };
    let mut search = Search::from_fn(longer).heap_size(String::capacity).max_memory(1 << 20);
    assert_eq!(
        search.bfs([String::new()], |word| word.len() == 600).unwrap().distance(),
        Some(600)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn max_process_memory_stops_every_query_near_the_limit() {
    fn resident() -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
    }

    let _turn = alone();
    for error in errors(|| search().max_process_memory(1 << 20)) {
        assert!(error.to_string().starts_with("reached max_process_memory"), "{error}");
    }
    let limit = resident() + LIMIT;
    let mut walk = search().max_process_memory(limit).walk([heavy(1)]);
    assert_eq!(walk.find_map(Result::err).unwrap().kind(), ErrorKind::MemoryLimit);
    assert!((limit - LIMIT / 4..limit + LIMIT).contains(&resident()), "{} of {limit}", resident());
}
