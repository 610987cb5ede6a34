//! Tables of distances.

use std::hint::black_box;

use fastrand::Rng;
use statewave::{Distances, Ranked, Reversible, Search};

use crate::allocator::peak_of;
use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::{self, Sweep};
use crate::{baselines, heading, is_wanted};

fn table<Rules>(chart: &mut Chart, name: &str, rules: &Rules, start: u64)
where
    u64: Ranked<Rules>,
{
    if !is_wanted(&format!("distances-{name}")) {
        return;
    }
    let build = || Search::new(rules).ranked().distances([start]).unwrap();
    let ((peak, table), bytes) = (peak_of(build), baselines::byte_loop(rules, start));
    let is_same =
        |(rank, &byte): (u64, &u8)| table.at(rank) == (byte < u8::MAX).then_some(byte.into());
    assert!((0..).zip(&bytes).all(is_same));
    let [ours, by_hand] = race([&mut || assert_eq!(build().layers(), table.layers()), &mut || {
        assert!(baselines::byte_loop(rules, start) == bytes)
    }]);

    let mut random = Rng::with_seed(7);
    let ranks = (0..).map(|_| random.usize(..bytes.len())).filter(|&rank| bytes[rank] < u8::MAX);
    let ranks = Vec::from_iter(ranks.take(1 << 22));
    let expected: usize = ranks.iter().map(|&rank| usize::from(bytes[rank])).sum();
    let sum = |distances: &mut dyn FnMut() -> usize| assert_eq!(black_box(distances()), expected);
    let [at, index] = race([
        &mut || sum(&mut || ranks.iter().map(|&rank| table.at(rank as u64).unwrap_or(0)).sum()),
        &mut || sum(&mut || ranks.iter().map(|&rank| usize::from(bytes[rank])).sum()),
    ]);
    let bits = 8.0 * peak as f64 / bytes.len() as f64;
    println!(
        "| {name} | {} | {:.2}× | {bits:.1} | {:.2}× |",
        time(ours),
        by_hand / ours,
        at / index
    );
    chart.add("a hand-written loop", format!("distances, {name}"), by_hand / ours);
}

pub fn distances(chart: &mut Chart) {
    let columns = [
        "workload",
        "statewave",
        "over the byte loop",
        "bits a rank, at the peak",
        "time of `at`, over a `Vec<u8>`",
    ];
    heading("`distances`, one thread", &columns);
    let corners = workloads::corners();
    table(chart, "corners", &corners.rules, corners.start);
    let hanoi = workloads::hanoi_12();
    table(chart, "hanoi-12", &hanoi.rules, hanoi.start);
}

fn bottom_up<S: Ranked<Rules> + Reversible<Rules>, Rules>(
    sweep: &Sweep<S, Rules>,
    chart: &mut Chart,
) {
    if !is_wanted(&format!("bottom-up-{}", sweep.name)) {
        return;
    }
    let (search, start) = (|| Search::new(&sweep.rules).ranked(), || [sweep.start.clone()]);
    let check = |table: Distances<S>| assert_eq!(table.layers().total(), sweep.states);
    let [with, without] =
        race([&mut || check(search().bottom_up().distances(start()).unwrap()), &mut || {
            check(search().distances(start()).unwrap())
        }]);
    println!("| {} | {} | {:.2}× |", sweep.name, time(with), without / with);
    chart.add("the same without `bottom_up`", format!("distances, {}", sweep.name), without / with);
}

pub fn from_the_bottom_up(chart: &mut Chart) {
    heading("`distances` under `bottom_up`, one thread", &["workload", "time", "over top down"]);
    bottom_up(&workloads::corners_as_arrays(), chart);
    bottom_up(&workloads::corners(), chart);
    bottom_up(&workloads::pancake_11(), chart);
    bottom_up(&workloads::hanoi_12(), chart);
    bottom_up(&workloads::solitaire(), chart);
    bottom_up(&workloads::toy(), chart);
}
