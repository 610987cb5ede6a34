//! Folders that earlier versions wrote. They must open in every later one, so never rewrite them.

use std::fmt::Debug;
use std::path::Path;

use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{Packed, Search, State, Undirected};

use crate::files::{contents, fill};
use crate::temporary::temporary;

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

/// The fixture `name`, which is also its label, holds the layers through `depth`.
fn assert_resumes<S: Packed + Undirected + Debug>(name: &str, start: S, depth: usize) {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/disk/format-1").join(name);
    let (folder, table) = (temporary(), Search::new(&()).explore([start.clone()]).unwrap());
    fill(&folder, &contents(fixture));
    let mut search = Search::new(&()).on_disk(&folder, name);
    let (layers, statistics) = if name.ends_with("frontier-only") {
        let mut search = search.frontier_only();
        (search.layer_sizes([start]), search.statistics())
    } else {
        let goal = table.layer(depth).last().unwrap();
        let outcome = search.bfs([start.clone()], |state| *state == goal).unwrap();
        assert_eq!((outcome.distance(), search.statistics().expanded), (Some(depth), 0));
        (search.layer_sizes([start]), search.statistics())
    };
    assert_eq!(layers.unwrap(), *table.layers());
    assert_eq!(statistics.expanded, table.layers().sizes()[depth..].iter().sum());
}

#[test]
fn folders_of_format_1_resume() {
    assert_resumes("toy", ToyGrid::from_bits(0x00ff), 7);
    assert_resumes("solitaire-frontier-only", "1 1 1 2 2 1 2 2".parse::<Solitaire>().unwrap(), 6);
    assert_resumes("wide", Wide(0), 5);
}
