//! Many small queries.

use statewave::Search;
use statewave::puzzles::Solitaire;

use crate::race::{race, time};
use crate::workloads::{self, Plane, listed};
use crate::{heading, is_wanted};

pub fn small() {
    heading("Many small queries", &["workload", "statewave", "baseline", "over baseline"]);
    if is_wanted("tiny") {
        tiny_queries();
    }
    if is_wanted("solitaire-query") {
        solitaire_queries();
    }
}

fn query_row(name: &str, baseline: &str, [ours, theirs]: [f64; 2]) {
    println!("| {name} | {} | {baseline} | {:.2}× |", time(ours), theirs / ours);
}

fn tiny_queries() {
    let queries = workloads::tiny();
    let mut ours = || {
        for query in &queries {
            let outcome = statewave::bfs(&Plane, query.start, |at| *at == query.goal).unwrap();
            assert_eq!(outcome.distance(), Some(query.distance));
        }
    };
    let mut theirs = || {
        for query in &queries {
            let next = |at: &(i32, i32)| listed::<_, _, 4>(at, &Plane);
            let path = pathfinding::directed::bfs::bfs(&query.start, next, |at| *at == query.goal);
            assert_eq!(path.unwrap().len() - 1, query.distance);
        }
    };
    query_row("tiny", "pathfinding `bfs`", race([&mut ours, &mut theirs]));
}

fn solitaire_queries() {
    let [yes, no] = workloads::solitaire_queries(500);
    let ours = |queries: &[workloads::Query<Solitaire>]| {
        let mut search = Search::new(&()).max_depth(Solitaire::JUDGE_MAX_DEPTH);
        for query in queries {
            let found = search.bidirectional([query.start], [query.goal]).unwrap().distance();
            assert_eq!(found, Some(query.distance).filter(|&d| d <= Solitaire::JUDGE_MAX_DEPTH));
        }
    };
    let mut theirs = || {
        for query in &yes {
            let next = |board: &Solitaire| listed::<_, _, 16>(board, &());
            let path = pathfinding::directed::bfs::bfs_bidirectional(
                &query.start,
                &query.goal,
                next,
                next,
            );
            assert_eq!(path.unwrap().len() - 1, query.distance);
        }
    };
    let mut two_halves = || {
        let mut search = Search::new(&()).max_depth(Solitaire::JUDGE_MAX_DEPTH / 2);
        for query in &no {
            for (from, to) in [(query.start, query.goal), (query.goal, query.start)] {
                assert!(search.bfs([from], |board| *board == to).unwrap().path().is_none());
            }
        }
    };
    let times = race([&mut || ours(&yes), &mut theirs]);
    query_row("solitaire-query, YES", "pathfinding `bfs_bidirectional`", times);
    let times = race([&mut || ours(&no), &mut two_halves]);
    query_row("solitaire-query, NO", "two of our depth-4 searches", times);
}
