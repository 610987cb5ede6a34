//! Whether time and memory grow in step with the work.

use statewave::{Search, State, Undirected};

use crate::allocator::peak_of;
use crate::race::race;
use crate::{heading, is_wanted};

/// The numbers below `size`, as a tree in which each has `fan` children.
struct Tree {
    size: u64,
    fan: u64,
}

impl State<Tree> for u64 {
    #[inline]
    fn neighbours(&self, tree: &Tree, mut emit: impl FnMut(Self)) {
        if *self > 0 {
            emit((self - 1) / tree.fan);
        }
        (self * tree.fan + 1..tree.size.min((self + 1) * tree.fan + 1)).for_each(emit);
    }
}

impl Undirected<Tree> for u64 {}

type Query = fn(&Tree);

const QUERIES: &[(&str, Query)] = &[
    ("`bfs`", |tree| {
        let outcome = Search::new(tree).bfs([0], |&n| n == tree.size - 1).unwrap();
        assert_eq!(*outcome.path().unwrap().end(), tree.size - 1);
    }),
    ("`explore`", |tree| {
        assert_eq!(Search::new(tree).explore([0]).unwrap().layers().total(), tree.size);
    }),
    ("`frontier_only`", |tree| {
        assert_eq!(Search::new(tree).frontier_only().layer_sizes([0]).unwrap().total(), tree.size);
    }),
    ("`all_shortest_paths`", |tree| {
        let all = Search::new(tree).all_shortest_paths([0], |&n| n == tree.size - 1).unwrap();
        assert_eq!(all.count(), Some(1));
    }),
    ("`walk`", |tree| assert_eq!(Search::new(tree).walk([0]).flatten().count() as u64, tree.size)),
];

pub fn tenfold() {
    if !is_wanted("scaling") {
        return;
    }
    let columns = ["query", "wide: time", "wide: memory", "chain: time", "chain: memory"];
    heading("Five million states, over half a million", &columns);
    for (name, query) in QUERIES {
        let cells = [3, 1].map(|fan| {
            let [small, large] = [500_000, 5_000_000].map(|size| Tree { size, fan });
            let peaks = [&small, &large].map(|tree| peak_of(|| query(tree)).0 as f64);
            let times = race([&mut || query(&small), &mut || query(&large)]);
            format!("{:.1}× | {:.1}×", times[1] / times[0], peaks[1] / peaks[0])
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}

/// The store grows in steps, so its size is averaged over the sizes within one doubling and the next.
pub fn bytes_a_state() {
    if !is_wanted("bytes-a-state") {
        return;
    }
    let bytes = Vec::from_iter((0..16).map(|step| {
        let tree = Tree { size: (2e6 * 2_f64.powf(f64::from(step) / 8.0)) as u64, fan: 3 };
        peak_of(|| QUERIES[0].1(&tree)).0 as f64 / tree.size as f64
    }));
    let (mean, most) =
        (bytes.iter().sum::<f64>() / 16.0, bytes.iter().copied().fold(0.0, f64::max));
    println!(
        "\nA `u64` state with its path takes {mean:.1} bytes on average, and at most {most:.1}."
    );
}
