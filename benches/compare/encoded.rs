//! The encoded store against the hashed one, on states that no one has packed.

use serde::Serialize;
use serde::de::DeserializeOwned;
use statewave::{Search, State};

use crate::allocator::peak_of;
use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::{self, Sweep};
use crate::{heading, is_alone, is_wanted, runs};

pub fn bfs<S, Rules: Sync>(sweep: &Sweep<S, Rules>, threads: usize)
where
    S: State<Rules> + Serialize + DeserializeOwned + Send + Sync,
{
    let mut search = Search::new(&sweep.rules).encoded().threads(threads);
    search.set_max_depth(sweep.max_depth);
    assert!(search.bfs([sweep.start.clone()], |_| false).unwrap().path().is_none());
    assert_eq!(search.statistics().visited, sweep.states);
}

fn row<S, Rules: Sync>(sweep: &Sweep<S, Rules>, chart: &mut Chart)
where
    S: State<Rules> + Serialize + DeserializeOwned + Send + Sync,
{
    if !is_wanted(&format!("encoded-{}", sweep.name)) {
        return;
    }
    let (mut encoded, mut hashed) = (|| bfs(sweep, 1), || runs::hashed_bfs(sweep));
    if is_alone() {
        return println!("| {} | {} |", sweep.name, time(race([&mut encoded])[0]));
    }
    let bytes = [peak_of(encoded).0, peak_of(hashed).0].map(|it| it as f64 / sweep.states as f64);
    let [ours, hashed] = race([&mut encoded, &mut hashed]);
    let (name, ratio) = (sweep.name, hashed / ours);
    println!("| {name} | {} | {ratio:.2}× | {:.1} / {:.1} |", time(ours), bytes[0], bytes[1]);
    chart.add("the hashed store", format!("encoded, {name}"), ratio);
}

pub fn sweeps(chart: &mut Chart) {
    let columns =
        ["workload", "statewave", "over the hashed store", "bytes a state: encoded / hashed"];
    heading("Encoded `bfs`, goal never met, one thread", &columns);
    row(&workloads::two_phase_structs(), chart);
    row(&workloads::tiles(), chart);
    row(&workloads::words(), chart);
}
