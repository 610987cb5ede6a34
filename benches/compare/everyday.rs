//! Routes on maps of a few thousand states, each by a new `Search`, against pathfinding.

use std::hash::Hash;

use ordered_float::NotNan;
use pathfinding::prelude::{astar, astar_bag, bfs, dijkstra_all};
use statewave::Search;

use crate::chart::Chart;
use crate::race::{race, time};
use crate::workloads::maps::{Cell, Grid, Network};
use crate::{heading, is_wanted};

/// Prints a row. The sides are pathfinding, the hashed store and the indexed one, and each sums up its answers.
pub fn row(chart: &mut Chart, name: &str, queries: usize, sides: [&dyn Fn() -> u64; 3]) {
    if !is_wanted(&format!("everyday-{name}")) {
        return;
    }
    let answer = sides[0]();
    assert!(answer > 0, "some query has an answer");
    let [mut theirs, mut hashed, mut indexed] =
        sides.map(|side| move || assert_eq!(side(), answer));
    let [theirs, hashed, indexed] = race([&mut theirs, &mut hashed, &mut indexed]);
    let each = time(hashed / queries as f64);
    println!("| {name} | {each} | {:.2}× | {:.2}× |", theirs / hashed, theirs / indexed);
    chart.add("pathfinding", format!("hashed, {name}"), theirs / hashed);
    chart.add("pathfinding", format!("indexed, {name}"), theirs / indexed);
}

/// A space, with a number below `size` for each state.
#[derive(Clone, Copy)]
pub struct Map<Next, Number> {
    pub next: Next,
    pub size: usize,
    pub number: Number,
}

fn shortest<S: Copy + Eq + Hash, I: IntoIterator<Item = S>>(
    chart: &mut Chart,
    name: &str,
    Map { next, size, number }: Map<impl Fn(&S) -> I + Copy, impl Fn(&S) -> usize + Copy>,
    trips: &[(S, S)],
) {
    let sum = |moves: &dyn Fn(S, S) -> Option<usize>| {
        trips.iter().filter_map(|&(start, end)| moves(start, end)).sum::<usize>() as u64
    };
    let search = || Search::from_fn(next);
    let theirs = |start, end| bfs(&start, next, |&at| at == end).map(|path| path.len() - 1);
    let hashed = |start, end| search().bfs([start], |&at| at == end).unwrap().distance();
    let indexed = |start, end| {
        search().indexed(size, number).bfs([start], |&at| at == end).unwrap().distance()
    };
    row(chart, name, trips.len(), [&|| sum(&theirs), &|| sum(&hashed), &|| sum(&indexed)]);
}

fn cheapest<S: Copy + Eq + Hash, I: IntoIterator<Item = (S, u64)>>(
    chart: &mut Chart,
    name: &str,
    Map { next, size, number }: Map<impl Fn(&S) -> I + Copy, impl Fn(&S) -> usize + Copy>,
    trips: &[(S, S)],
    bound: impl Fn(&S, &S) -> u64,
) {
    let sum = |cost: &dyn Fn(S, S) -> Option<u64>| {
        trips.iter().filter_map(|&(start, end)| cost(start, end)).sum()
    };
    let search = || Search::from_weighted_fn(next);
    let theirs =
        |start, end| astar(&start, next, |at| bound(at, &end), |&at| at == end).map(|it| it.1);
    let hashed = |start, end| {
        search().cheapest([start], |&at| at == end, |at| bound(at, &end)).unwrap().cost()
    };
    let indexed = |start, end| {
        let mut search = search().indexed(size, number);
        search.cheapest([start], |&at| at == end, |at| bound(at, &end)).unwrap().cost()
    };
    row(chart, name, trips.len(), [&|| sum(&theirs), &|| sum(&hashed), &|| sum(&indexed)]);
}

/// The cost of every state from the start of each trip, and all the cheapest paths to its end.
fn tables_and_bags<S: Copy + Eq + Hash, I: IntoIterator<Item = (S, u64)>>(
    chart: &mut Chart,
    name: &str,
    Map { next, size, number }: Map<impl Fn(&S) -> I + Copy, impl Fn(&S) -> usize + Copy>,
    trips: &[(S, S)],
) {
    let sum = |cost: &dyn Fn(S, S) -> Option<u64>| {
        trips.iter().filter_map(|&(start, end)| cost(start, end)).sum()
    };
    let search = || Search::from_weighted_fn(next);
    let by_array = || search().indexed(size, number);

    let theirs = |start, end| dijkstra_all(&start, next).get(&end).map(|it| it.1);
    let hashed = |start, end| search().explore_cheapest([start]).unwrap().cost(&end);
    let indexed = |start, end| by_array().explore_cheapest([start]).unwrap().cost(&end);
    row(
        chart,
        &format!("{name}, every cost"),
        trips.len(),
        [&|| sum(&theirs), &|| sum(&hashed), &|| sum(&indexed)],
    );

    let theirs = |start, end| astar_bag(&start, next, |_| 0, |&at| at == end).map(|it| it.1);
    let hashed =
        |start, end| search().all_cheapest_paths([start], |&at| at == end, |_| 0).unwrap().cost();
    let indexed =
        |start, end| by_array().all_cheapest_paths([start], |&at| at == end, |_| 0).unwrap().cost();
    row(
        chart,
        &format!("{name}, all paths"),
        trips.len(),
        [&|| sum(&theirs), &|| sum(&hashed), &|| sum(&indexed)],
    );
}

/// A* in `f32`, under the straight line. Sums may round differently, so the answers are held to one decimal place.
fn with_diagonals(chart: &mut Chart, grid: &Grid, trips: &[(Cell, Cell)]) {
    let sum = |cost: &dyn Fn(Cell, Cell) -> Option<f32>| {
        trips
            .iter()
            .filter_map(|&(start, end)| cost(start, end))
            .map(|it| (it * 10.0).round() as u64)
            .sum()
    };
    let next =
        |&at: &Cell| grid.steps(at, &Grid::KING).map(move |to| (to, Grid::line_apart(&at, &to)));
    let wrap = |cost: f32| NotNan::new(cost).unwrap();
    let theirs = |start, end| {
        let next = |at: &Cell| next(at).map(|(to, cost)| (to, wrap(cost)));
        astar(&start, next, |at| wrap(Grid::line_apart(at, &end)), |&at| at == end).map(|it| *it.1)
    };
    let search = || Search::from_weighted_fn(next);
    let hashed = |start, end| {
        search().cheapest([start], |&at| at == end, |at| Grid::line_apart(at, &end)).unwrap().cost()
    };
    let indexed = |start, end| {
        let mut search = search().indexed(grid.size(), |at| grid.number(*at));
        search.cheapest([start], |&at| at == end, |at| Grid::line_apart(at, &end)).unwrap().cost()
    };
    row(
        chart,
        "diagonals, A* in f32",
        trips.len(),
        [&|| sum(&theirs), &|| sum(&hashed), &|| sum(&indexed)],
    );
}

pub fn routes(chart: &mut Chart) {
    let columns =
        ["workload", "a query, hashed", "hashed over pathfinding", "indexed over pathfinding"];
    heading("Routes of everyday size", &columns);

    let grid = &Grid::new(64);
    let (size, number, trips) = (grid.size(), |at: &Cell| grid.number(*at), &grid.trips(200));
    let next = |at: &Cell| grid.steps(*at, &Grid::ROOK);
    shortest(chart, "maze, bfs", Map { next, size, number }, trips);
    let next = |at: &Cell| grid.steps(*at, &Grid::KNIGHT);
    shortest(chart, "knight, bfs", Map { next, size, number }, trips);
    let next = |at: &Cell| grid.steps(*at, &Grid::ROOK).map(|to| (to, 1));
    cheapest(chart, "maze, A*", Map { next, size, number }, trips, Grid::blocks_apart);
    let next = |at: &Cell| grid.steps(*at, &Grid::ROOK).map(|to| (to, grid.toll(to)));
    cheapest(chart, "ground, Dijkstra", Map { next, size, number }, trips, |_, _| 0);
    with_diagonals(chart, grid, trips);

    let next = |&(at, heading): &(Cell, u8)| grid.drive(at, heading);
    let number = |&(at, heading): &(Cell, u8)| 4 * grid.number(at) + usize::from(heading);
    let trips = Vec::from_iter(trips[..50].iter().map(|&(start, end)| ((start, 0), (end, 0))));
    cheapest(chart, "headings, Dijkstra", Map { next, size: 4 * size, number }, &trips, |_, _| 0);

    for (name, network) in
        [("network", Network::with_any_tolls()), ("ferries", Network::with_ferries())]
    {
        let map = Map {
            next: |&at: &u32| network.roads(at),
            size: Network::SIZE,
            number: |&at: &u32| at as usize,
        };
        cheapest(chart, &format!("{name}, Dijkstra"), map, &Network::trips(100), |_, _| 0);
    }

    let grid = &Grid::new(141);
    let (size, number, trips) = (grid.size(), |at: &Cell| grid.number(*at), &grid.trips(20));
    let next = |at: &Cell| grid.steps(*at, &Grid::ROOK).map(|to| (to, grid.toll(to)));
    tables_and_bags(chart, "ground", Map { next, size, number }, trips);
    let next = |&(at, heading): &(Cell, u8)| grid.drive(at, heading);
    let number = |&(at, heading): &(Cell, u8)| 4 * grid.number(at) + usize::from(heading);
    let trips = Vec::from_iter(trips[..8].iter().map(|&(start, end)| ((start, 0), (end, 0))));
    tables_and_bags(chart, "headings", Map { next, size: 4 * size, number }, &trips);
}
