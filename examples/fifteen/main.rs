//! Solves the 15-puzzle optimally: pattern databases that are saved, and IDA*.

mod boards;
#[path = "../cli/mod.rs"]
mod cli;
#[path = "../spaces/patterns.rs"]
mod patterns;

use std::error::Error;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use statewave::{Distances, ErrorKind, Search};

use crate::boards::Board;
use crate::patterns::{Fifteen, LEFT, Pattern, RIGHT, TOP};

/// Prints, for each board, the fewest moves and the tiles to slide.
///
/// A board is its 16 cells row by row, on one line or on four, with 0, 16, x, _ or - for the blank. Its number
/// may stand before it, and its length after it.
#[derive(Parser)]
struct Options {
    /// One board, or several in quotes. With none, they are read from standard input
    boards: Vec<String>,

    /// Read the boards from this file
    #[arg(long, conflicts_with = "boards")]
    file: Option<PathBuf>,

    /// Where the blank is in the goal, before tile 1 or after tile 15
    #[arg(long, value_enum, default_value_t = Blank::Last)]
    blank: Blank,

    /// Keep the pattern databases in this folder, and load them from there the next time
    #[arg(long, value_name = "FOLDER")]
    tables: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Blank {
    First,
    Last,
}

impl Blank {
    /// Turning a board half round, and counting its tiles from the other end, takes one goal to the
    /// other. So the same tables serve both.
    fn renumber(self, tile: u8) -> u8 {
        if self == Self::Last { (16 - tile) % 16 } else { tile }
    }
}

fn read(options: &Options) -> Result<Vec<Board>, String> {
    let (text, unit) = match &options.boards[..] {
        [] => (cli::read_text(options.file.as_deref())?, "line"),
        boards @ [first, ..] if boards::words(first).count() >= 16 => {
            (Vec::from_iter(boards.iter().map(|it| it.replace('\n', " "))).join("\n"), "board")
        }
        parts => (parts.join(" ").replace('\n', " "), "board"),
    };
    boards::parse(&text, unit)
}

/// `None` if the board cannot reach its goal.
fn state(Board { tiles, .. }: &Board, blank: Blank) -> Option<u64> {
    let board = std::array::from_fn(|cell| {
        blank.renumber(tiles[if blank == Blank::Last { 15 - cell } else { cell }])
    });
    // A move swaps two cells, and takes the blank to a cell of the other colour.
    let swaps: usize =
        (0..16).map(|at| board[..at].iter().filter(|&&it| it > board[at]).count()).sum();
    let gap = board.iter().position(|&tile| tile == 0).unwrap_or(0);
    (swaps + gap / 4 + gap % 4).is_multiple_of(2).then(|| Fifteen::state(&board))
}

/// A table that cannot be loaded or saved costs only time, so that is no error.
fn table<const N: usize>(
    pattern: &Pattern<N>,
    folder: Option<&Path>,
) -> Result<Distances<u64>, Box<dyn Error>> {
    let label = format!("15-puzzle, tiles {} and the blank, v1", pattern.name());
    let mut file = folder.map(|it| it.join(format!("tiles-{}-blank.distances", pattern.name())));
    match file
        .as_ref()
        .filter(|file| file.exists())
        .map(|file| Distances::load(file, &label, pattern))
    {
        Some(Ok(table)) => return Ok(table),
        Some(Err(error)) => {
            writeln!(io::stderr(), "warning: building a table again: {error}")?;
            // Any other file may be of use to someone.
            file = file.filter(|_| error.kind() == ErrorKind::FolderDamaged);
        }
        None => {}
    }
    let bar = ProgressBar::new_spinner();
    let search = Search::new(pattern).ranked().progress(|so_far| {
        bar.set_message(format!("tiles {}: {} states", pattern.name(), so_far.visited));
    });
    #[cfg(feature = "parallel")]
    let search = search.threads(0);
    let table = { search }.distances_backwards([pattern.of(Fifteen::SOLVED)])?;
    bar.finish_and_clear();
    if let Some(Err(error)) = file.map(|file| table.save(file, &label)) {
        writeln!(io::stderr(), "warning: a table was not saved: {error}")?;
    }
    Ok(table)
}

fn least_distances(folder: Option<&Path>) -> Result<[Vec<u8>; 3], Box<dyn Error>> {
    // If this fails, so does saving, which gives the cause.
    _ = folder.map(fs::create_dir_all);
    let top = TOP.least_distances(&table(&TOP, folder)?);
    let left = LEFT.least_distances(&table(&LEFT, folder)?);
    Ok([top, left, RIGHT.least_distances(&table(&RIGHT, folder)?)])
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let (boards, blank) = (read(options)?, options.blank);
    let unsolvable = Vec::from_iter(boards.iter().filter(|board| state(board, blank).is_none()));
    if unsolvable.len() < boards.len() {
        let least = least_distances(options.tables.as_deref())?;
        let search = Search::new(&Fifteen);
        #[cfg(feature = "parallel")]
        let search = search.threads(0);
        let (mut search, bound) = (search, |&it: &u64| Fifteen::lower_bound(&least, it));
        for board in &boards {
            let Some(path) = search
                .idastar(state(board, blank), |&it| it == Fifteen::SOLVED, bound)?
                .into_path()
            else {
                writeln!(io::stdout(), "unsolvable")?;
                continue;
            };
            let tiles = path
                .states()
                .windows(2)
                .map(|step| blank.renumber(Fifteen::moved(step[0], step[1])));
            let tiles = String::from_iter(tiles.map(|tile| format!(" {tile}")));
            writeln!(io::stdout(), "{}:{tiles}", path.distance())?;
        }
    }
    let Some(Board { place, .. }) = unsolvable.first() else { return Ok(()) };
    let [this, other] = if blank == Blank::Last { ["last", "first"] } else { ["first", "last"] };
    let more = if unsolvable.len() > 1 {
        format!(" and {} more", unsolvable.len() - 1)
    } else {
        String::new()
    };
    Err(format!(
        "{place}{more}: by parity, the board cannot be solved with the blank {this}; swap two tiles, or \
         pass --blank {other}"
    )
    .into())
}

fn main() -> ExitCode {
    cli::finish(run(&Options::parse()))
}
