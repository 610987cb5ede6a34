//! The small searches that most programs run, against pathfinding's `bfs`.

use std::hint::black_box;

use pathfinding::directed::bfs::bfs as their_bfs;
use statewave::State;

use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::{self, Plane, Sweep, listed};
use crate::{baselines, geometric_mean, heading, is_wanted, runs};

/// Prints a row, and returns the ratio.
fn row(chart: &mut Chart, name: &str, both: [&mut dyn FnMut(); 2]) -> Option<[f64; 1]> {
    if !is_wanted(&format!("small-{name}")) {
        return None;
    }
    let [ours, theirs] = race(both);
    println!("| {name} | {} | {} | {:.2}× |", time(ours), time(theirs), theirs / ours);
    chart.add("pathfinding", format!("hashed, {name}"), theirs / ours);
    Some([theirs / ours])
}

fn whole<S: State<Rules>, Rules, const N: usize>(
    chart: &mut Chart,
    sweep: &Sweep<S, Rules>,
) -> Option<[f64; 1]>
where
    [S; N]: smallvec::Array<Item = S>,
{
    let mut theirs = || assert_eq!(baselines::pathfinding::<_, _, N>(sweep), sweep.states);
    row(chart, sweep.name, [&mut || runs::hashed_bfs(sweep), &mut theirs])
}

fn grid(chart: &mut Chart) -> Option<[f64; 1]> {
    let (maze, query) = black_box(workloads::grid());
    let (next, is_goal) = (|at: &(i32, i32)| maze.steps(*at), |at: &(i32, i32)| *at == query.goal);
    let mut ours = || {
        let outcome = statewave::bfs_fn(query.start, next, is_goal).unwrap();
        assert_eq!(outcome.distance(), Some(query.distance));
    };
    let mut theirs =
        || assert_eq!(their_bfs(&query.start, next, is_goal).unwrap().len() - 1, query.distance);
    row(chart, "grid", [&mut ours, &mut theirs])
}

fn tiny(chart: &mut Chart) -> Option<[f64; 1]> {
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
            let path = their_bfs(&query.start, next, |at| *at == query.goal);
            assert_eq!(path.unwrap().len() - 1, query.distance);
        }
    };
    row(chart, "tiny", [&mut ours, &mut theirs])
}

pub fn searches(chart: &mut Chart) {
    let columns = ["workload", "statewave", "pathfinding", "over pathfinding"];
    heading("Small searches, hashed `bfs`", &columns);
    let ratios = [
        whole::<_, _, 2>(chart, &workloads::corridor()),
        whole::<_, _, 20>(chart, &workloads::two_phase_6()),
        grid(chart),
        whole::<_, _, 8>(chart, &workloads::klotski()),
        tiny(chart),
    ];
    if let Some([mean]) = geometric_mean(&ratios) {
        println!("| geometric mean | | | {mean:.2}× |");
    }
    whole::<_, _, 3>(chart, &workloads::random_graph());
    whole::<_, _, 2>(chart, &workloads::ring());
}
