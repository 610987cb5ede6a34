//! Prints statewave's speed and size beside its baselines. Every run's answer is checked.
//!
//! `cargo bench --bench compare -- hanoi toy` runs only the rows whose names hold one of the words.
//! `--alone` leaves the baselines out of the sweeps, for a clean profile.

#[path = "../../tests/support/allocator.rs"]
#[allow(dead_code, reason = "only the tests ration memory")]
mod allocator;
mod baselines;
mod race;
#[path = "../workloads/mod.rs"]
mod workloads;

use statewave::puzzles::Solitaire;
use statewave::{Search, State};

use crate::allocator::peak_of;
use crate::race::{race, time};
use crate::workloads::{Plane, Sweep, listed};

#[global_allocator]
static ALLOCATOR: allocator::Counting = allocator::Counting;

fn is_wanted(name: &str) -> bool {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// Prints a row, and returns the ratios to pathfinding and to the hand loop.
fn hashed<S: State<Rules>, Rules, const N: usize>(sweep: &Sweep<S, Rules>) -> Option<[f64; 2]>
where
    [S; N]: smallvec::Array<Item = S>,
{
    if !is_wanted(sweep.name) {
        return None;
    }
    let mut ours = || {
        let mut search = Search::new(&sweep.rules);
        search.set_max_depth(sweep.max_depth);
        assert!(search.bfs([sweep.start.clone()], |_| false).unwrap().path().is_none());
        assert_eq!(search.statistics().visited, sweep.states);
    };
    if std::env::args().any(|word| word == "--alone") {
        println!("| {} | {} |", sweep.name, time(race([&mut ours])[0]));
        return None;
    }
    let mut theirs = || assert_eq!(baselines::pathfinding::<_, _, N>(sweep), sweep.states);
    let mut by_hand = || assert_eq!(baselines::hand_loop(sweep).len() as u64, sweep.states);
    let bytes = [peak_of(ours), peak_of(theirs), peak_of(by_hand)]
        .map(|(peak, ())| format!("{:.1}", peak as f64 / sweep.states as f64));
    let [ours, theirs, by_hand] = race([&mut ours, &mut theirs, &mut by_hand]);
    let ratios = [theirs / ours, by_hand / ours];
    let (name, time, bytes) = (sweep.name, time(ours), bytes.join(" / "));
    println!("| {name} | {time} | {:.1}× | {:.1}× | {bytes} |", ratios[0], ratios[1]);
    Some(ratios)
}

fn hashed_sweeps() {
    let bytes = "bytes a state: statewave / pathfinding / hand loop";
    let columns = ["workload", "statewave", "over pathfinding", "over hand loop", bytes];
    heading("Hashed `bfs`, goal never met, one thread", &columns);
    let large = [
        hashed::<_, _, 9>(&workloads::pancake_10()),
        hashed::<_, _, 4>(&workloads::fifteen_23()),
        hashed::<_, _, 6>(&workloads::hanoi_12()),
    ];
    if let [Some(a), Some(b), Some(c)] = large {
        let [theirs, by_hand] = [0, 1].map(|i| (a[i] * b[i] * c[i]).cbrt());
        println!("| geometric mean of these | | {theirs:.1}× | {by_hand:.1}× | |");
    }
    hashed::<_, _, 16>(&workloads::solitaire());
    hashed::<_, _, 24>(&workloads::toy());
    hashed::<_, _, 12>(&workloads::words());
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

fn main() {
    hashed_sweeps();
    heading("Many small queries", &["workload", "statewave", "baseline", "over baseline"]);
    if is_wanted("tiny") {
        tiny_queries();
    }
    if is_wanted("solitaire-query") {
        solitaire_queries();
    }
}
