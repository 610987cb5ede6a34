//! Folders that earlier versions wrote. They must open in every later one, so never rewrite them.

use std::fmt::Debug;
use std::path::Path;
use std::sync::LazyLock;

use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{Packed, Search, State, Undirected};

use crate::support::files::{contents, fill};
use crate::support::temporary::temporary;

/// A corner of a cube of ten dimensions, spread over all of a `u128`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Wide(u128);

impl State for Wide {
    fn neighbours(&self, _: &(), emit: impl FnMut(Self)) {
        [0, 3, 5, 6, 9, 11, 40, 64, 99, 127]
            .map(|bit| Self(self.0 ^ 1 << bit))
            .into_iter()
            .for_each(emit);
    }
}

impl Undirected for Wide {}

impl Packed for Wide {
    type Word = u128;

    fn pack(&self, _: &()) -> u128 {
        self.0
    }

    fn unpack(word: u128, _: &()) -> Self {
        Self(word)
    }
}

/// A point on a ring of 2^14, in steps of 3 and 1,000. Each is a group of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Point(u16);

impl State for Point {
    fn neighbours(&self, _: &(), emit: impl FnMut(Self)) {
        let step = |by| Self(self.0.wrapping_add_signed(by) % (1 << 14));
        [3, -3, 1000, -1000].map(step).into_iter().for_each(emit);
    }
}

impl Undirected for Point {}

/// 256 pages of two shards, by the rule in `docs/disk-format.md`.
static PAGES: LazyLock<Vec<u64>> = LazyLock::new(|| {
    (0_u64..).filter(|page| page.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58 < 2).take(256).collect()
});

impl Packed for Point {
    type Word = u64;

    fn pack(&self, _: &()) -> u64 {
        PAGES[usize::from(self.0 / 64)] << 12 | u64::from(self.0 % 64 * 65)
    }

    fn unpack(word: u64, _: &()) -> Self {
        Self(PAGES.binary_search(&(word >> 12)).unwrap() as u16 * 64 + word as u16 % 64)
    }
}

/// There are enough for a segment to take several blocks.
fn points() -> Vec<Point> {
    (0..1 << 14).step_by(11).map(Point).collect()
}

/// The fixture `name`, which is also its label, holds the layers through `depth`, or all.
fn assert_resumes<S: Packed + Undirected + Debug>(name: &str, starts: &[S], depth: usize) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/disk/format-1").join(name);
    let (folder, table) = (temporary(), Search::new(&()).explore(starts.to_vec()).unwrap());
    fill(&folder, &contents(fixture));
    let mut search = Search::new(&()).on_disk(&folder, name);
    let (layers, statistics) = if name.ends_with("frontier-only") {
        let mut search = search.frontier_only();
        (search.layer_sizes(starts.to_vec()), search.statistics())
    } else {
        let depth = depth.min(table.layers().sizes().len() - 1);
        let goal = table.layer(depth).last().unwrap();
        let outcome = search.bfs(starts.to_vec(), |state| *state == goal).unwrap();
        assert_eq!((outcome.distance(), search.statistics().expanded), (Some(depth), 0));
        (search.layer_sizes(starts.to_vec()), search.statistics())
    };
    assert_eq!(layers.unwrap(), *table.layers());
    assert_eq!(statistics.expanded, table.layers().sizes().iter().skip(depth).sum::<u64>());
}

#[test]
fn folders_of_format_1_resume() {
    let pegs: Solitaire = "1 1 1 2 2 1 2 2".parse().unwrap();
    assert_resumes("toy", &[ToyGrid::from_bits(0x00ff)], 7);
    assert_resumes("toy-complete", &[ToyGrid::from_bits(0b11)], usize::MAX);
    assert_resumes("solitaire-frontier-only", &[pegs], 6);
    assert_resumes("wide", &[Wide(0)], 5);
    assert_resumes("points", &points(), 1);
    assert_resumes("starts-frontier-only", &[Wide(0), Wide(1 << 127)], 0);
}
