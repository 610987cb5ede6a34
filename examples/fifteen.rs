//! Solves the 15-puzzle optimally: pattern databases that are saved, and IDA*.

mod cli;
#[path = "spaces/patterns.rs"]
mod patterns;

use std::error::Error;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{array, fs};

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use statewave::{Distances, ErrorKind, Search};

use crate::patterns::{Fifteen, LEFT, Pattern, RIGHT, TOP};

/// Prints, for each board, the fewest moves and the tiles to slide.
///
/// A board is its 16 cells row by row, with spaces or commas between them and 0 for the blank.
#[derive(Parser)]
struct Options {
    /// One board, or several in quotes. With none, they are read from standard input, one a line
    boards: Vec<String>,

    /// Read the boards from this file, one a line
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

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty())
}

fn parse(text: &str, blank: Blank) -> Result<u64, String> {
    let mut tiles = Vec::new();
    for word in words(text) {
        let tile = word.parse().ok().filter(|&tile: &u8| tile < 16);
        let tile = tile.ok_or_else(|| {
            format!("\"{word:.20}\" is not a tile; they run from 1 to 15, and 0 is the blank")
        })?;
        if tiles.contains(&tile) {
            return Err(format!("{tile} stands twice; a board has each of 0 to 15 once"));
        }
        tiles.push(tile);
    }
    if tiles.len() < 16 {
        return Err(format!("a board has 16 numbers, and this has {}", tiles.len()));
    }
    let board = array::from_fn(|cell| {
        blank.renumber(tiles[if blank == Blank::Last { 15 - cell } else { cell }])
    });
    // A move swaps two cells, and takes the blank to a cell of the other colour.
    let swaps: usize =
        (0..16).map(|at| board[..at].iter().filter(|&&it| it > board[at]).count()).sum();
    let gap = board.iter().position(|&tile| tile == 0).unwrap_or(0);
    if !(swaps + gap / 4 + gap % 4).is_multiple_of(2) {
        let (this, other) =
            if blank == Blank::Last { ("last", "first") } else { ("first", "last") };
        return Err(format!(
            "by parity, the board cannot be solved with the blank {this}; swap two tiles, or pass --blank {other}"
        ));
    }
    Ok(Fifteen::state(&board))
}

/// Every board, with the name of its place in the input.
fn read(options: &Options) -> Result<Vec<(String, u64)>, String> {
    let (text, unit) = match &options.boards[..] {
        [] => (cli::read_text(options.file.as_deref())?, "line"),
        boards @ [first, ..] if words(first).count() == 16 => {
            (Vec::from_iter(boards.iter().map(|it| it.replace('\n', " "))).join("\n"), "board")
        }
        parts => (parts.join(" ").replace('\n', " "), "board"),
    };
    let lines = (1..)
        .zip(text.lines())
        .filter(|(_, line)| words(line).next().is_some_and(|it| !it.starts_with('#')));
    let boards = lines.map(|(number, line)| {
        let place = format!("{unit} {number}");
        let state = parse(line, options.blank).map_err(|problem| format!("{place}: {problem}"))?;
        Ok((place, state))
    });
    let boards: Vec<_> = boards.collect::<Result<_, String>>()?;
    if boards.is_empty() { Err("the input has no board".into()) } else { Ok(boards) }
}

fn table<const N: usize>(
    pattern: &Pattern<N>,
    folder: Option<&Path>,
) -> Result<Distances<u64>, Box<dyn Error>> {
    let label = format!("15-puzzle, tiles {} and the blank, v1", pattern.name());
    let file =
        folder.map(|folder| folder.join(format!("tiles-{}-blank.distances", pattern.name())));
    if let Some(file) = file.as_ref().filter(|file| file.exists()) {
        match Distances::load(file, &label, pattern) {
            Err(error) if error.kind() == ErrorKind::FolderDamaged => {
                writeln!(io::stderr(), "{} is damaged; building it again", file.display())?;
            }
            loaded => return Ok(loaded?),
        }
    }
    let bar = ProgressBar::new_spinner();
    let search = Search::new(pattern).ranked().progress(|so_far| {
        bar.set_message(format!("tiles {}: {} states", pattern.name(), so_far.visited));
    });
    #[cfg(feature = "parallel")]
    let search = search.threads(0);
    let mut search = search;
    let table = search.distances_backwards([pattern.of(Fifteen::SOLVED)])?;
    bar.finish_and_clear();
    file.map_or(Ok(()), |file| table.save(file, &label))?;
    Ok(table)
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let (boards, folder) = (read(options)?, options.tables.as_deref());
    if let Some(folder) = folder {
        fs::create_dir_all(folder)
            .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    let least = [
        TOP.least_distances(&table(&TOP, folder)?),
        LEFT.least_distances(&table(&LEFT, folder)?),
        RIGHT.least_distances(&table(&RIGHT, folder)?),
    ];
    let search = Search::new(&Fifteen);
    #[cfg(feature = "parallel")]
    let search = search.threads(0);
    let mut search = search;
    for (place, board) in boards {
        let outcome = search.idastar(
            [board],
            |&it| it == Fifteen::SOLVED,
            |&it| Fifteen::lower_bound(&least, it),
        );
        let path = outcome.map_err(|error| format!("{place}: {error}"))?.into_path();
        let states = path.expect("its parity is the goal's").into_states();
        let tiles =
            states.windows(2).map(|step| options.blank.renumber(Fifteen::moved(step[0], step[1])));
        writeln!(
            io::stdout(),
            "{}:{}",
            states.len() - 1,
            String::from_iter(tiles.map(|tile| format!(" {tile}")))
        )?;
    }
    Ok(())
}

fn main() -> ExitCode {
    cli::finish(run(&Options::parse()))
}
