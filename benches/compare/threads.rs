//! Two threads against one.

use std::hint::black_box;
use std::time::Instant;

use statewave::{Search, State};

use crate::chart::Chart;
use crate::race::{race, time};
use crate::{heading, is_wanted, workloads};

/// Pancakes whose moves take about a microsecond to work out, as a protocol's might.
struct Costly(workloads::Pancakes);

impl State<Costly> for u64 {
    fn neighbours(&self, rules: &Costly, emit: impl FnMut(Self)) {
        black_box((0..700).fold(*self, |word, _| (word ^ word >> 29).wrapping_mul(0x9e37_79b9)));
        self.neighbours(&rules.0, emit);
    }
}

/// Seconds that this thread has run, where the system tells.
fn own_time() -> Option<f64> {
    let counters = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(counters.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

/// The calling thread sleeps while the pool works, so its own time is the serial part.
fn row(chart: &mut Chart, name: &str, run: impl Fn(usize)) {
    if !is_wanted(&format!("threads-{name}")) {
        return;
    }
    let [one, two] = race([&mut || run(1), &mut || run(2)]);
    let began = Instant::now();
    run(1);
    let (work, before) = (began.elapsed().as_secs_f64(), own_time());
    run(2);
    let serial = own_time().zip(before).map(|(after, before)| (after - before) / work);
    let serial = serial.map_or("not known".to_owned(), |part| format!("{:.1}%", 100.0 * part));
    println!("| {name} | {} | {} | {:.2}× | {serial} |", time(one), time(two), one / two);
    chart.add("one thread, with two", name, one / two);
}

pub fn two_against_one(chart: &mut Chart) {
    heading("Two threads against one", &["workload", "one", "two", "speed-up", "serial fraction"]);
    let fifteen = workloads::fifteen_23();
    row(chart, "hashed, fifteen-23", |threads| {
        let mut search = Search::new(&fifteen.rules).threads(threads);
        search.set_max_depth(fifteen.max_depth);
        assert!(search.bfs([fifteen.start], |_| false).unwrap().path().is_none());
        assert_eq!(search.statistics().visited, fifteen.states);
    });
    let words = workloads::words();
    row(chart, "hashed, words", |threads| {
        let mut search = Search::new(&words.rules).threads(threads);
        assert_eq!(search.layer_sizes([words.start.clone()]).unwrap().total(), words.states);
    });
    let pancakes = workloads::pancake_10();
    row(chart, "hashed, pancake-10", |threads| {
        let mut search = Search::new(&pancakes.rules).threads(threads);
        assert_eq!(search.layer_sizes([pancakes.start]).unwrap().total(), pancakes.states);
    });
    row(chart, "ranked, pancake-10", |threads| {
        let mut search = Search::new(&pancakes.rules).ranked().threads(threads);
        assert_eq!(search.layer_sizes([pancakes.start]).unwrap().total(), pancakes.states);
    });
    let costly = Costly(workloads::Pancakes::new(9).unwrap());
    row(chart, "hashed, pancake-9 with costly moves", |threads| {
        let mut search = Search::new(&costly).threads(threads);
        assert_eq!(search.layer_sizes([costly.0.sorted()]).unwrap().total(), (1..=9).product());
    });
    let hanoi = workloads::hanoi_14();
    row(chart, "ranked, hanoi-14", |threads| {
        let mut search = Search::new(&hanoi.rules).ranked().threads(threads);
        assert_eq!(search.layer_sizes([hanoi.start]).unwrap().total(), hanoi.states);
    });
}
