//! Answers HAOI2008 "moving toys" (Luogu P4289, BZOJ 1054).

mod cli;
mod judge;

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use statewave::Outcome;
use statewave::puzzles::ToyGrid;

/// Prints the fewest moves from one 4x4 board of toys to another, or `No Solution`.
///
/// A case is two boards, each four rows of 0 (empty) and 1 (a toy). A move takes one toy up, down,
/// left or right to an empty cell. Any number of cases may follow one another.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: judge::Options,
}

fn run(options: &judge::Options) -> Result<(), Box<dyn Error>> {
    let cases = ToyGrid::read_cases(options.input()?);
    options.answer(cases, options.max_depth, |outcome| match (outcome, options.max_depth) {
        (Outcome::Found(path), _) => path.distance().to_string(),
        // Under a bound both failures read alike, so that the engine never changes the output.
        (_, Some(moves)) => format!("No Solution within {moves} moves"),
        (_, None) => "No Solution".to_owned(),
    })
}

fn main() -> ExitCode {
    cli::finish(run(&Arguments::parse().options))
}
