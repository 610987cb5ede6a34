//! One `Search`, many queries.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;

use statewave::{Outcome, Search};

use crate::support::closures::from_fn;

fn tree(node: usize) -> [usize; 2] {
    [2 * node, 2 * node + 1]
}

#[test]
fn a_query_sees_nothing_of_the_ones_before() {
    let mut search = from_fn(tree);
    for goal in [100_000, 5, 1, 20_000, 5, 100_000] {
        let fresh = from_fn(tree).bfs([1], |&node| node == goal).unwrap();
        assert_eq!(search.bfs([1], |&node| node == goal).unwrap(), fresh);
        assert_eq!(search.statistics().visited, goal as u64);
    }
}

#[test]
fn a_search_is_usable_after_a_panic_at_any_call() {
    let fuse = Cell::new(0);
    let burn = || {
        if fuse.replace(fuse.get() - 1) == 1 {
            // This skips the panic hook, which would print.
            resume_unwind(Box::new("the user's code failed"));
        }
    };
    let step = |sign: i32| {
        move |node: &Rc<i32>| {
            burn();
            [3, 5].map(|stride| Rc::new(**node + sign * stride))
        }
    };
    let mut search = Search::from_fns(step(1), step(-1));
    for calls in 1..60 {
        fuse.set(calls);
        let query = AssertUnwindSafe(|| search.bidirectional([Rc::new(0)], [Rc::new(101)]));
        assert!(catch_unwind(query).is_err());
        let outcome = search.bidirectional([Rc::new(0)], [Rc::new(101)]).unwrap();
        assert_eq!(outcome.distance(), Some(21));
    }
}

#[test]
fn a_finished_query_keeps_no_state_alive() {
    let token = Rc::new(());
    let mut search = Search::from_fn(|(n, token): &(usize, Rc<()>)| {
        tree(*n).map(|next| (next, Rc::clone(token)))
    })
    .max_depth(9);
    assert_eq!(search.bfs([(1, Rc::clone(&token))], |_| false).unwrap(), Outcome::BeyondDepth);
    assert_eq!(Rc::strong_count(&token), 1);
}
