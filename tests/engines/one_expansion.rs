//! Goals and limits hold inside the expansion of one state, however many neighbours it has.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use statewave::{ErrorKind, FromFns, Search};

/// The most neighbours that may be drawn after the one that settles a query.
const BATCH: u64 = 1024;

/// A state that can own memory always goes through a batch, where a plain number need not.
type Node = (u64, Option<Box<u8>>);
type Neighbours<'a> = Box<dyn Iterator<Item = Node> + 'a>;
type Moves<'a> = Box<dyn FnMut(&Node) -> Neighbours<'a> + 'a>;

fn node(number: u64) -> Node {
    (number, None)
}

/// Both ways, each state has the endless neighbours `nth(0)`, `nth(1)` and so on.
fn endless<'a>(
    drawn: &'a Cell<u64>,
    nth: &'a dyn Fn(u64) -> u64,
) -> Search<Node, FromFns<Moves<'a>, Moves<'a>>> {
    let moves = || -> Moves<'a> {
        Box::new(move |_| {
            Box::new((0..).map(move |count| {
                assert!(drawn.replace(drawn.get() + 1) < 10_000_000, "nothing stops the iterator");
                node(nth(count))
            }))
        })
    };
    Search::from_fns(moves(), moves())
}

#[test]
fn a_goal_stops_an_endless_iterator() {
    let drawn = Cell::new(0);
    for goal in [1, 1000, 300_000] {
        let next = |&n: &u64| (n + 1..).inspect(|_| drawn.set(drawn.get() + 1));
        let outcome = statewave::bfs_fn(0, next, |&n| n == goal).unwrap();
        assert_eq!(outcome.path().unwrap().states(), [0, goal]);
        assert!((goal..=goal + BATCH).contains(&drawn.take()));

        let mut search = endless(&drawn, &|count| count + 1);
        assert_eq!(search.bfs([node(0)], |it| it.0 == goal).unwrap().distance(), Some(1));
        assert!((goal..=goal + BATCH).contains(&drawn.take()));
    }
}

#[test]
fn a_meeting_stops_an_endless_iterator_on_either_side() {
    /// The audit gives up each of its examinations at the first list that has no end.
    const AUDIT: u64 = 32 * BATCH;
    let (drawn, far) = (Cell::new(0), [node(u64::MAX), node(5000)]);
    let mut search = endless(&drawn, &|count| count);
    assert_eq!(search.bidirectional([node(0)], far.clone()).unwrap().distance(), Some(1));
    assert!(drawn.take() <= 5000 + BATCH + AUDIT);
    // The goal's side goes first here, and its step is then looked for among the start's neighbours.
    assert_eq!(search.bidirectional(far, [node(7000)]).unwrap().distance(), Some(1));
    assert!(drawn.take() <= 5000 + BATCH + 7001 + AUDIT);
}

/// The kind of each query's error. `after` is called after each.
fn errors<'a>(
    mut search: Search<Node, FromFns<Moves<'a>, Moves<'a>>>,
    after: impl Fn(),
) -> [ErrorKind; 6] {
    let kind = |error: Option<statewave::Error>| {
        after();
        error.expect("the query ended").kind()
    };
    [
        kind(search.bfs([node(0)], |_| false).err()),
        kind(search.bidirectional([node(0)], [node(u64::MAX)]).err()),
        kind(search.all_shortest_paths([node(0)], |_| false).err()),
        kind(search.explore([node(0)]).err()),
        kind(search.layer_sizes([node(0)]).err()),
        kind(search.walk([node(0)]).find_map(Result::err)),
    ]
}

#[test]
fn every_limit_stops_an_endless_iterator_in_every_query() {
    let (drawn, flag) = (Cell::new(0), Arc::new(AtomicBool::new(false)));
    let within = |most| {
        let (drawn, flag) = (&drawn, &flag);
        move || {
            assert!(drawn.take() <= most);
            flag.store(false, Relaxed);
        }
    };
    let search = || endless(&drawn, &|count| count);
    assert_eq!(errors(search().max_states(500), within(500 + BATCH)), [ErrorKind::StateLimit; 6]);
    assert_eq!(errors(search().max_memory(1 << 20), within(200_000)), [ErrorKind::MemoryLimit; 6]);

    // These neighbours are all repeats, so only a count of what is drawn can bring a check.
    let cancel = |count| {
        flag.fetch_or(count == 300, Relaxed);
        0
    };
    let search = endless(&drawn, &cancel).cancel_flag(Arc::clone(&flag));
    assert_eq!(errors(search, within(300 + BATCH)), [ErrorKind::Cancelled; 6]);

    let timeout = Duration::from_millis(2);
    let dawdle = |count| {
        std::thread::sleep(timeout * u32::from(count == 300));
        0
    };
    let search = endless(&drawn, &dawdle).timeout(timeout);
    assert_eq!(errors(search, within(300 + BATCH)), [ErrorKind::Timeout; 6]);
}

#[test]
fn a_paused_walk_stops_an_endless_iterator_and_goes_on_in_order() {
    let drawn = Cell::new(0);
    let mut walk = endless(&drawn, &|count| count + 1).walk([node(0)]).map(Result::unwrap);
    assert_eq!(walk.nth(10), Some((node(10), 1)));
    assert!(drawn.get() <= 2 * BATCH);
    assert!(walk.take(50_000).eq((11..50_011).map(|number| (node(number), 1))));
    assert!(drawn.get() <= 4 * 50_010);
}

#[test]
fn a_walk_loses_nothing_of_a_closure_that_gives_each_state_once() {
    let given = RefCell::new(HashSet::new());
    let fresh = || (1..=2500).filter(|&number| given.borrow_mut().insert(number)).map(node);
    let walk = |next: Moves<'_>| {
        let walk = Search::from_fn(next).walk([node(0)]);
        walk.collect::<Result<Vec<_>, _>>().map(|all| all.len()).map_err(|error| error.kind())
    };
    assert_eq!(walk(Box::new(|_| Box::new(Vec::from_iter(fresh()).into_iter()))), Ok(2501));

    // This one hides that it is a collection, so the walk drops it, and cannot get it back.
    given.take();
    let hidden = |mut all: std::vec::IntoIter<Node>| std::iter::from_fn(move || all.next());
    let next: Moves<'_> = Box::new(|_| Box::new(hidden(Vec::from_iter(fresh()).into_iter())));
    assert_eq!(walk(next), Err(ErrorKind::Inconsistent));
}

#[test]
fn a_state_that_leads_back_to_itself_is_known_while_it_is_expanded() {
    let drawn = Cell::new(0);
    let mut search = endless(&drawn, &|count| count / 2).max_states(3000);
    let outcome = search.bfs([node(1), node(0)], |it| it.0 == 2999).unwrap();
    assert_eq!(outcome.path().unwrap().states(), [node(1), node(2999)]);
}
