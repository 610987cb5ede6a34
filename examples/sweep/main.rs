//! Layer sizes of well-known spaces: stores, threads, limits and progress.

#[path = "../cli/mod.rs"]
mod cli;
mod options;
mod report;
#[path = "../spaces/mod.rs"]
mod spaces;

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{Ranked, Search, Undirected};

use crate::options::{Options, Store};
use crate::report::Report;
use crate::spaces::{Hanoi, HanoiUpToSymmetry, Pancakes, PocketCube, Sliding};

fn sweep<Rules, S>(options: &Options, rules: &Rules, start: S) -> Result<(), Box<dyn Error>>
where
    Rules: Sync,
    S: Undirected<Rules> + Ranked<Rules> + Send + Sync,
{
    let mut report = Report::new();
    let mut search = Search::new(rules).progress(|so_far| report.update(so_far));
    search.set_max_depth(options.max_depth);
    search.set_max_states(options.max_states);
    search.set_max_memory(options.max_memory);
    search.set_timeout(options.timeout);
    #[cfg(feature = "parallel")]
    let mut search = search.threads(options.threads);
    let layers = match (options.store, options.frontier_only) {
        (Store::Hashed, false) => search.layer_sizes([start]),
        (Store::Hashed, true) => search.frontier_only().layer_sizes([start]),
        (Store::Ranked, false) => search.ranked().layer_sizes([start]),
        (Store::Ranked, true) => search.ranked().frontier_only().layer_sizes([start]),
    };
    // A limit is an error, but the layers that were whole by then are still worth printing.
    report.print(layers.as_ref().ok(), options.csv)?;
    Ok(layers.map(drop)?)
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let unknown = || format!("{:?} is not a space; they are:\n{}", options.space, options::SPACES);
    let number = |text: &str| text.parse::<u32>().map_err(|_| unknown());
    match options.space.split('-').collect::<Vec<_>>()[..] {
        [shape, "corner"] => {
            let (width, height) = shape.split_once('x').ok_or_else(unknown)?;
            let board = Sliding::new(number(width)?, number(height)?).ok_or_else(unknown)?;
            sweep(options, &board, board.solved())
        }
        ["pancake", count] => {
            let stack = Pancakes::new(number(count)?).ok_or_else(unknown)?;
            sweep(options, &stack, stack.sorted())
        }
        ["hanoi4", discs, ref rest @ ..] => match (Hanoi::new(number(discs)?), rest) {
            (Some(hanoi), []) => sweep(options, &hanoi, Hanoi::START),
            (Some(hanoi), ["up", "to", "symmetry"]) => {
                sweep(options, &HanoiUpToSymmetry(hanoi), Hanoi::START)
            }
            _ => Err(unknown().into()),
        },
        ["222", "fixed", "htm"] => sweep(options, &PocketCube::HalfTurns, PocketCube::SOLVED),
        ["222", "fixed", "qtm"] => sweep(options, &PocketCube::QuarterTurns, PocketCube::SOLVED),
        ["toy"] => sweep(options, &(), ToyGrid::from_bits(0x00ff)),
        ["solitaire"] => sweep(options, &(), "1 1 1 2 2 1 2 2".parse::<Solitaire>()?),
        _ => Err(unknown().into()),
    }
}

fn main() -> ExitCode {
    cli::finish(run(&Options::parse()))
}
