//! Two threads against one.

use std::hint::black_box;
use std::thread;

use statewave::{Ranked, Search, State};

use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::{self, Sweep};
use crate::{geometric_mean, heading, is_wanted};

/// Pancakes whose moves take about a microsecond to work out, as a protocol's might.
struct Costly(workloads::Pancakes);

impl State<Costly> for u64 {
    fn neighbours(&self, rules: &Costly, emit: impl FnMut(Self)) {
        black_box((0..700).fold(*self, |word, _| (word ^ word >> 29).wrapping_mul(0x9e37_79b9)));
        self.neighbours(&rules.0, emit);
    }
}

fn hashed_bfs<S: State<Rules> + Send + Sync, Rules: Sync>(sweep: &Sweep<S, Rules>, threads: usize) {
    let mut search = Search::new(&sweep.rules).threads(threads);
    search.set_max_depth(sweep.max_depth);
    assert!(search.bfs([sweep.start.clone()], |_| false).unwrap().path().is_none());
    assert_eq!(search.statistics().visited, sweep.states);
}

fn hashed_count<S: State<Rules> + Send + Sync, Rules: Sync>(
    sweep: &Sweep<S, Rules>,
    threads: usize,
) {
    let mut search = Search::new(&sweep.rules).threads(threads);
    assert_eq!(search.layer_sizes([sweep.start.clone()]).unwrap().total(), sweep.states);
}

fn ranked_count<S: Ranked<Rules> + Send + Sync, Rules: Sync>(
    sweep: &Sweep<S, Rules>,
    threads: usize,
) {
    let mut search = Search::new(&sweep.rules).ranked().threads(threads);
    assert_eq!(search.layer_sizes([sweep.start.clone()]).unwrap().total(), sweep.states);
}

/// Prints a row, and returns the speed-up and its ceiling.
///
/// The ceiling is what the machine gives to two one-thread searches at once, which share nothing.
fn row(chart: &mut Chart, name: &str, run: &(dyn Fn(usize) + Sync)) -> Option<[f64; 2]> {
    if !is_wanted(&format!("threads-{name}")) {
        return None;
    }
    let mut two_at_once = || {
        thread::scope(|scope| {
            scope.spawn(|| run(1));
            run(1);
        });
    };
    let [one, two, at_once] = race([&mut || run(1), &mut || run(2), &mut two_at_once]);
    let (speed_up, ceiling) = (one / two, 2.0 * one / at_once);
    println!("| {name} | {} | {} | {speed_up:.2}× | {ceiling:.2}× |", time(one), time(two));
    chart.add("one thread, with two", name, speed_up);
    Some([speed_up, ceiling])
}

pub fn two_against_one(chart: &mut Chart) {
    heading("Two threads against one", &["workload", "one", "two", "speed-up", "two at once"]);
    let (fifteen, pancakes) = (workloads::fifteen_23(), workloads::pancake_10());
    let (hanoi, two_phase) = (workloads::hanoi_12(), workloads::two_phase_9());
    let large = [
        row(chart, "hashed, fifteen-23", &|threads| hashed_bfs(&fifteen, threads)),
        row(chart, "hashed, pancake-10", &|threads| hashed_count(&pancakes, threads)),
        row(chart, "hashed, hanoi-12", &|threads| hashed_bfs(&hanoi, threads)),
        row(chart, "hashed, two-phase-9", &|threads| hashed_bfs(&two_phase, threads)),
    ];
    if let Some([speed_up, ceiling]) = geometric_mean(&large) {
        println!("| geometric mean of these | | | {speed_up:.2}× | {ceiling:.2}× |");
    }

    let words = workloads::words();
    row(chart, "hashed, words", &|threads| hashed_count(&words, threads));
    let structs = workloads::two_phase_structs();
    row(chart, "hashed, two-phase-8 in Vecs", &|threads| hashed_bfs(&structs, threads));
    let nine = workloads::Pancakes::new(9).unwrap();
    let start = nine.sorted();
    let costly = Sweep::whole("pancake-9", Costly(nine), start, (1..=9).product());
    row(chart, "hashed, pancake-9 with costly moves", &|threads| hashed_count(&costly, threads));

    row(chart, "packed, fifteen-23", &|threads| {
        let mut search = Search::new(&fifteen.rules).packed().threads(threads);
        search.set_max_depth(fifteen.max_depth);
        assert!(search.bfs([fifteen.start], |_| false).unwrap().path().is_none());
        assert_eq!(search.statistics().visited, fifteen.states);
    });
    #[cfg(feature = "encoded")]
    {
        let tiles = workloads::tiles();
        row(chart, "encoded, two-phase-8 in Vecs", &|threads| {
            crate::encoded::bfs(&structs, threads)
        });
        row(chart, "encoded, tiles", &|threads| crate::encoded::bfs(&tiles, threads));
    }
    #[cfg(feature = "disk")]
    row(chart, "on disk, fifteen-23", &|threads| crate::disk::count_frontier(&fifteen, threads));

    let (hanoi, corners) = (workloads::hanoi_14(), workloads::corners());
    row(chart, "ranked, pancake-10", &|threads| ranked_count(&pancakes, threads));
    row(chart, "ranked, hanoi-14", &|threads| ranked_count(&hanoi, threads));
    row(chart, "ranked, corners", &|threads| ranked_count(&corners, threads));
}
