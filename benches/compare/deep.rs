//! Whether the sorted stores' time grows in step with the depth.

use statewave::{Packed, Search, State, Store, StoreFor};

use crate::race::{race, time};
use crate::{heading, is_wanted};

/// A strip of cells, whose first row is the starts. A cell's word is its number, scattered.
struct Strip {
    width: u64,
    rows: u64,
}

const SCATTER: u64 = 0x9e37_79b9_7f4a_7c15;
const GATHER: u64 = 0xf1de_83e1_9937_733d;

impl State<Strip> for u64 {
    #[inline]
    fn neighbours(&self, &Strip { width, rows }: &Strip, emit: impl FnMut(Self)) {
        let cell = self.wrapping_mul(GATHER);
        let (row, column) = (cell / width, cell % width);
        let near = [
            (row.wrapping_sub(1), column),
            (row + 1, column),
            (row, column.wrapping_sub(1)),
            (row, column + 1),
        ];
        let within = near.into_iter().filter(|&(row, column)| row < rows && column < width);
        within.map(|(row, column)| (row * width + column).wrapping_mul(SCATTER)).for_each(emit);
    }
}

impl Packed<Strip> for u64 {
    type Word = u64;

    fn pack(&self, _: &Strip) -> u64 {
        *self
    }

    fn unpack(word: u64, _: &Strip) -> u64 {
        word
    }
}

fn sweep<'a, St: Store + StoreFor<u64, &'a Strip>>(
    strip: &Strip,
    mut search: Search<u64, &'a Strip, St>,
) {
    let starts = (0..strip.width).map(|cell| cell.wrapping_mul(SCATTER));
    assert!(search.bfs(starts, |_| false).unwrap().path().is_none());
    assert_eq!(search.statistics().visited, strip.width * strip.rows);
}

fn row(name: &str, run: &dyn Fn(&Strip, &std::path::Path)) {
    if !is_wanted(&format!("deep-{name}")) {
        return;
    }
    let cells = [1, 100].map(|width| {
        let run = |states: u64| {
            let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
            run(&Strip { width, rows: states / width }, folder.path());
        };
        let [short, long] = race([&mut || run(100_000), &mut || run(1_000_000)]);
        format!("{} | {:.1}×", time(long), long / short)
    });
    println!("| {name} | {} |", cells.join(" | "));
}

pub fn tenfold() {
    let columns = ["store", "line", "over a tenth of it", "strip 100 wide", "over a tenth of it"];
    heading("A million scattered words in a deep space", &columns);
    row("packed", &|strip, _| sweep(strip, Search::new(strip).packed()));
    #[cfg(feature = "disk")]
    row("on disk", &|strip, folder| sweep(strip, Search::new(strip).on_disk(folder, "strip")));
    #[cfg(feature = "encoded")]
    row("encoded", &|strip, _| sweep(strip, Search::new(strip).encoded()));
}
