//! Rush Hour: named moves, and a table that is built backwards from every solved position.

mod cli;

use std::collections::BTreeSet;
use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use statewave::{Labelled, Search, State, Undirected};

/// Solves a Rush Hour board, and finds the hardest position that can be reached from it.
///
/// A slide of any length is one move. The board is solved when the red car touches the right
/// edge. The exit is in the third row, so the red car is the one that lies along that row.
#[derive(Parser)]
struct Arguments {
    /// 36 cells, row by row. A letter is part of a vehicle, `x` is a wall, and any of `.o_0-*` is empty
    #[arg(allow_hyphen_values = true)]
    board: String,
    /// The letter of the red car, which may then lie along any row
    #[arg(long, value_name = "LETTER")]
    red: Option<char>,
}

const SIDE: usize = 6;
const EXIT_ROW: usize = 2;
const BLANKS: &str = "._0-*";

/// What the puzzle's cards, databases of boards and people call the red car.
const RED_NAMES: &str = "XARPxarp";

const FORM: &str =
    "draw the board as six rows of six cells, with a letter for each vehicle and `.` for a blank";

struct Vehicle {
    letter: char,
    length: usize,
    /// The first cell of its row or column, and the step to the next.
    lane: usize,
    stride: usize,
}

impl Vehicle {
    fn cells(&self, offset: u8) -> u64 {
        (0..self.length).map(|at| 1 << (self.lane + (usize::from(offset) + at) * self.stride)).sum()
    }
}

struct Lot {
    walls: u64,
    vehicles: Vec<Vehicle>,
    /// Which of the vehicles is the red car.
    red: usize,
}

/// How far along its lane each vehicle is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position([u8; SIDE * SIDE / 2]);

impl Labelled<Lot> for Position {
    /// The vehicle, the way that it slides, and how far.
    type Move = (char, &'static str, u8);

    fn moves(&self, lot: &Lot, mut emit: impl FnMut(Self::Move, Self)) {
        let placed = lot.vehicles.iter().zip(self.0);
        let taken = placed.clone().fold(lot.walls, |taken, (it, offset)| taken | it.cells(offset));
        for (index, (vehicle, offset)) in placed.enumerate() {
            let others = taken & !vehicle.cells(offset);
            let ways = if vehicle.stride == 1 { ["left", "right"] } else { ["up", "down"] };
            for (way, step) in ways.into_iter().zip([-1, 1]) {
                let mut next = *self;
                while let Some(to) = next.0[index].checked_add_signed(step)
                    && usize::from(to) + vehicle.length <= SIDE
                    && vehicle.cells(to) & others == 0
                {
                    next.0[index] = to;
                    emit((vehicle.letter, way, to.abs_diff(offset)), next);
                }
            }
        }
    }
}

impl State<Lot> for Position {
    fn neighbours(&self, lot: &Lot, mut emit: impl FnMut(Self)) {
        self.moves(lot, |_, next| emit(next));
    }
}

impl Undirected<Lot> for Position {}

/// The cells that have this `letter`, a bit each.
fn cells_of(board: &[char], letter: char) -> u64 {
    (0..board.len()).filter(|&at| board[at] == letter).map(|at| 1 << at).sum()
}

impl Vehicle {
    /// The vehicle of this `letter` and its offset, if its cells are a straight line.
    fn find(board: &[char], letter: char) -> Option<(Self, u8)> {
        let cells = cells_of(board, letter);
        let (first, length) = (cells.trailing_zeros() as usize, cells.count_ones() as usize);
        let (row, column) = (first / SIDE, first % SIDE);
        let is_across = length >= 2 && cells >> first & 2 != 0;
        let (lane, stride, offset) =
            if is_across { (row * SIDE, 1, column) } else { (column, SIDE, row) };
        let vehicle = Self { letter, length, lane, stride };
        (length >= 2 && offset + length <= SIDE && vehicle.cells(offset as u8) == cells)
            .then_some((vehicle, offset as u8))
    }
}

/// The letters of the vehicles. An `o` is one only among other small letters, and beside another kind of blank.
fn vehicle_letters(board: &[char]) -> Result<BTreeSet<char>, String> {
    let mut letters = BTreeSet::from_iter(
        board.iter().copied().filter(|&it| it != 'x' && it != 'o' && !BLANKS.contains(it)),
    );
    if let Some(other) = letters.iter().find(|it| !it.is_ascii_alphabetic()) {
        return Err(format!("{other:?} is no letter and no blank; {FORM}"));
    }
    let has_blank = board.iter().any(|&it| BLANKS.contains(it));
    if has_blank && board.contains(&'o') && letters.iter().any(char::is_ascii_lowercase) {
        letters.insert('o');
    }
    Ok(letters)
}

/// The letter of the red car, where that is clear. Only the foremost car in the exit's row can ever leave.
fn red_letter(board: &[char], letters: &BTreeSet<char>) -> Option<char> {
    let across = letters.iter().chain(&['x']).filter_map(|&letter| Vehicle::find(board, letter));
    let across = Vec::from_iter(across.filter(|(car, _)| car.stride == 1));
    let is_in_row = |car: &Vehicle| car.lane == EXIT_ROW * SIDE;
    let (foremost, _) = across.iter().filter(|it| is_in_row(&it.0)).max_by_key(|it| it.1)?;
    let mut others = across.iter().map(|it| &it.0).filter(|car| car.letter != foremost.letter);
    let is_clear = match foremost.letter {
        // These could also be walls, which shut in the car behind them.
        'x' => foremost.length == 2 && !others.any(is_in_row),
        letter if RED_NAMES.contains(letter) => true,
        _ => !others.any(|car| is_in_row(car) || RED_NAMES.contains(car.letter)),
    };
    is_clear.then_some(foremost.letter)
}

impl Lot {
    fn parse(board: &str, red: Option<char>) -> Result<(Self, Position), String> {
        let board: Vec<char> = board.chars().filter(|c| !c.is_whitespace()).collect();
        if board.len() != SIDE * SIDE {
            return Err(format!("a board has 36 cells, but this has {}; {FORM}", board.len()));
        }
        let mut letters = vehicle_letters(&board)?;
        let red = red.or_else(|| red_letter(&board, &letters));
        letters.extend(red.filter(|&it| it == 'x'));

        let walls = if red == Some('x') { 0 } else { cells_of(&board, 'x') };
        let (mut vehicles, mut position) = (Vec::new(), Position(Default::default()));
        for letter in letters {
            let crooked =
                || format!("vehicle {letter} is not a straight line of two or more cells");
            let (vehicle, offset) = Vehicle::find(&board, letter).ok_or_else(crooked)?;
            position.0[vehicles.len()] = offset;
            vehicles.push(vehicle);
        }
        let red = red.ok_or(
            "the third row does not show which car is the red one; name it, as in `--red A`",
        )?;
        let index = vehicles.iter().position(|it| it.letter == red && it.stride == 1);
        let red = index.ok_or_else(|| format!("no car {red} lies along a row"))?;
        Ok((Self { walls, vehicles, red }, position))
    }

    fn is_solved(&self, position: &Position) -> bool {
        usize::from(position.0[self.red]) + self.vehicles[self.red].length == SIDE
    }

    fn letters(&self, position: &Position) -> String {
        let letter = |cell: u64| {
            let mut placed = self.vehicles.iter().zip(position.0);
            let floor = if self.walls & cell != 0 { 'x' } else { '.' };
            placed
                .find(|(it, offset)| it.cells(*offset) & cell != 0)
                .map_or(floor, |it| it.0.letter)
        };
        (0..SIDE * SIDE).map(|at| letter(1 << at)).collect()
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let (lot, start) = Lot::parse(&arguments.board, arguments.red)?;
    let mut search = Search::new(&lot);
    let reachable = search.explore([start])?;
    let solved = reachable.iter().map(|(position, _)| position).filter(|it| lot.is_solved(it));
    let solutions = search.explore_backwards(solved)?;

    let mut out = io::stdout().lock();
    writeln!(out, "red car: {}", lot.vehicles[lot.red].letter)?;
    writeln!(out, "reachable positions: {}", reachable.layers().total())?;
    let (Some(path), Some(hardest)) = (solutions.path(&start)?, solutions.farthest().next()) else {
        return Ok(writeln!(out, "no solution")?);
    };
    let most = solutions.layers().sizes().len() - 1;
    writeln!(out, "hardest: {} takes {most} moves", lot.letters(&hardest))?;
    writeln!(out, "solution: {} moves", path.distance())?;
    for (letter, way, cells) in path.moves(&lot)? {
        writeln!(out, "{letter} {way} {cells}")?;
    }
    Ok(())
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
