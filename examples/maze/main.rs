//! Keys, doors and rough ground. The rules borrow the map's text, and a state is only a place and a set of keys.

#[path = "../cli/mod.rs"]
mod cli;
mod map;
mod spacing;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use statewave::{Labelled, Path, Search, State, Weighted};

use crate::map::{Cell, Map};

/// Finds the cheapest way out of a maze.
///
/// In the map `#` is a wall, and `.` or a space is floor. `@` is the start and `>` is an exit, or else `S`
/// and `E` are. A key, `a` to `z`, opens every door of the same capital letter. A step onto a digit, `1` to
/// `9`, costs that much, and any other step 1. Each key can double the search, which stops at 2 GiB.
///
/// A map of the Moving AI benchmark needs --start and --exit. No step is diagonal there either.
#[derive(Parser)]
struct Arguments {
    /// The map, of at most 16 MiB; standard input if it is left out
    file: Option<PathBuf>,
    /// The start in a Moving AI map: its column and its row, counted from 0
    #[arg(long, value_name = "X,Y", value_parser = place, requires = "exit")]
    start: Option<(usize, usize)>,
    /// The exit in a Moving AI map
    #[arg(long, value_name = "X,Y", value_parser = place, requires = "start")]
    exit: Option<(usize, usize)>,
}

/// The row and the column.
fn place(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once(',').map(|(x, y)| (y.trim().parse(), x.trim().parse()));
    if let Some((Ok(row), Ok(column))) = numbers {
        Ok((row, column))
    } else {
        Err("write it as 3,14")
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Walker {
    row: usize,
    column: usize,
    /// A bit for each letter.
    keys: u32,
}

impl Labelled<Map<'_>> for Walker {
    type Move = &'static str;

    fn moves(&self, map: &Map, mut emit: impl FnMut(&'static str, Self)) {
        for (name, down, right) in [("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1)]
        {
            let row = self.row.wrapping_add_signed(down);
            let column = self.column.wrapping_add_signed(right);
            let keys = match map.at((row, column)) {
                Cell::Wall => continue,
                _ if map.is_shore((self.row, self.column), (row, column)) => continue,
                Cell::Door(letter) if self.keys & 1 << letter == 0 => continue,
                Cell::Key(letter) => self.keys | 1 << letter,
                _ => self.keys,
            };
            emit(name, Self { row, column, keys });
        }
    }
}

impl State<Map<'_>> for Walker {
    fn neighbours(&self, map: &Map, mut emit: impl FnMut(Self)) {
        self.moves(map, |_, next| emit(next));
    }
}

impl Weighted<Map<'_>> for Walker {
    fn moves_with_costs(&self, map: &Map, mut emit: impl FnMut(Self, u64)) {
        self.neighbours(map, |next| match map.at((next.row, next.column)) {
            Cell::Ground(cost) => emit(next, cost.into()),
            _ => emit(next, 1),
        });
    }
}

fn solve(map: &Map) -> Result<Option<(u64, Path<Walker>)>, statewave::Error> {
    let start = Walker { row: map.start.0, column: map.start.1, keys: 0 };
    let is_exit = |at: &Walker| map.at((at.row, at.column)) == Cell::Exit;
    let mut search = Search::new(map).max_memory(2 << 30);
    // Without keys a state is just its cell. With them, an array for every set of keys would be mostly empty.
    let best = match map.extent_without_keys() {
        Some((rows, columns)) => {
            let number = |at: &Walker| at.row * columns + at.column;
            search.indexed(rows * columns, number).cheapest([start], is_exit, |_| 0)?
        }
        None => search.cheapest([start], is_exit, |_| 0)?,
    };
    Ok(best.cost().zip(best.into_outcome().into_path()))
}

/// Fails if another reading of the `map` could give another `cost`. Where none can, there is no need to ask.
fn confirm_reading(mut map: Map, cost: Option<u64>) -> Result<(), Box<dyn Error>> {
    let differs = |map: &Map| solve(map).map(|best| best.map(|it| it.0) != cost);
    let problem = if let Some((closed_up, line)) = map.closed_up()
        && differs(&closed_up)?
    {
        format!(
            "line {line} is empty, and changes the answer as a row; delete it, or fill it with `#`"
        )
    } else if let Some(line) = map.take_in_captions()
        && differs(&map)?
    {
        // A caption is also a row of keys and doors.
        let problem = "looks like a title or a size, and changes the answer as a row of the map";
        format!("line {line} {problem}; delete it, or end it with `##` if it is a row")
    } else if map.take_in_indent() && differs(&map)? {
        let problem =
            "the spaces before the rows look like an indent, and change the answer as floor";
        format!("{problem}; delete them, or write them as `.`")
    } else {
        return Ok(());
    };
    Err(problem.into())
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let text = cli::read_text(arguments.file.as_deref())?;
    let map = Map::parse(&text, arguments.start.zip(arguments.exit))?;
    let best = solve(&map)?;
    let moves = best.as_ref().map_or(Ok(Vec::new()), |(_, path)| path.moves(&map))?;
    confirm_reading(map, best.as_ref().map(|it| it.0))?;

    let mut out = io::stdout().lock();
    let Some((cost, path)) = best else { return Ok(writeln!(out, "no way out")?) };
    match path.distance() {
        steps if cost == steps as u64 => writeln!(out, "{steps} steps")?,
        steps => writeln!(out, "{steps} steps, at a cost of {cost}")?,
    }
    for stretch in moves.chunk_by(|a, b| a == b) {
        writeln!(out, "{} {}", stretch[0], stretch.len())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
