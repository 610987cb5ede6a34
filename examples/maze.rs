//! Keys, doors and rough ground. The rules borrow the map, and a state is only a place and a set of keys.

mod cli;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use statewave::{Labelled, Search, State, Weighted};

/// Finds the cheapest way out of a maze.
///
/// In the map `#` is a wall, `.` or a space is floor, `@` is the start and `>` is an exit. A key,
/// `a` to `z`, opens every door of the same capital letter. A step onto a digit, `1` to `9`, costs that
/// much, and any other step 1. Each key can double the search, which stops with an error at 2 GiB.
#[derive(Parser)]
struct Arguments {
    /// The map, of at most 16 MiB; standard input if it is left out
    file: Option<PathBuf>,
}

struct Maze<'a> {
    rows: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Walker {
    row: usize,
    column: usize,
    /// A bit for each letter.
    keys: u32,
}

impl Maze<'_> {
    /// Everything off the map is wall.
    fn at(&self, row: usize, column: usize) -> u8 {
        self.rows.get(row).and_then(|cells| cells.as_bytes().get(column)).copied().unwrap_or(b'#')
    }
}

impl Labelled<Maze<'_>> for Walker {
    type Move = &'static str;

    fn moves(&self, maze: &Maze, mut emit: impl FnMut(&'static str, Self)) {
        for (name, down, right) in [("up", -1, 0), ("down", 1, 0), ("left", 0, -1), ("right", 0, 1)]
        {
            let row = self.row.wrapping_add_signed(down);
            let column = self.column.wrapping_add_signed(right);
            let keys = match maze.at(row, column) {
                b'#' => continue,
                door @ b'A'..=b'Z' if self.keys & 1 << (door - b'A') == 0 => continue,
                key @ b'a'..=b'z' => self.keys | 1 << (key - b'a'),
                _ => self.keys,
            };
            emit(name, Self { row, column, keys });
        }
    }
}

impl State<Maze<'_>> for Walker {
    fn neighbours(&self, maze: &Maze, mut emit: impl FnMut(Self)) {
        self.moves(maze, |_, next| emit(next));
    }
}

impl Weighted<Maze<'_>> for Walker {
    fn moves_with_costs(&self, maze: &Maze, mut emit: impl FnMut(Self, u64)) {
        self.neighbours(maze, |next| {
            emit(
                next,
                char::from(maze.at(next.row, next.column)).to_digit(10).map_or(1, u64::from),
            );
        });
    }
}

fn parse(map: &str) -> Result<(Maze<'_>, Walker), String> {
    let mut start = None;
    for (row, line) in map.lines().enumerate() {
        for (column, cell) in line.chars().enumerate() {
            let fault = match cell {
                '@' if start.replace(Walker { row, column, keys: 0 }).is_some() => "a second start",
                '@' | '#' | '.' | ' ' | '>' | '1'..='9' | 'a'..='z' | 'A'..='Z' => continue,
                _ => "not a wall, floor, cost, start, exit, key or door; see --help",
            };
            return Err(format!("line {}, column {}: {cell:?} is {fault}", row + 1, column + 1));
        }
    }
    let start = start.ok_or("the map has no start; mark one with `@`")?;
    if !map.contains('>') {
        return Err("the map has no exit; mark one with `>`".to_owned());
    }
    Ok((Maze { rows: cli::lines(map)? }, start))
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let map = cli::read_text(arguments.file.as_deref())?;
    let (maze, start) = parse(&map)?;
    let mut search = Search::new(&maze).max_memory(2 << 30);
    let best = search.cheapest([start], |at| maze.at(at.row, at.column) == b'>', |_| 0)?;

    let mut out = io::stdout().lock();
    let Some(path) = best.outcome().path() else { return Ok(writeln!(out, "no way out")?) };
    match best.cost().filter(|&cost| cost > path.distance() as u64) {
        Some(cost) => writeln!(out, "{} steps, at a cost of {cost}", path.distance())?,
        None => writeln!(out, "{} steps", path.distance())?,
    }
    for stretch in path.moves(&maze)?.chunk_by(|a, b| a == b) {
        writeln!(out, "{} {}", stretch[0], stretch.len())?;
    }
    Ok(())
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
