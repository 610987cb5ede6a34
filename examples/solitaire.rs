//! Answers "Solitaire" (HDU 1401, POJ 1198, SPOJ SOLIT).

mod cli;
mod judge;

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use statewave::puzzles::Solitaire;

/// Prints YES if four pegs on an 8x8 board can reach their goal within 8 moves, else NO.
///
/// A case is the row and column (1 to 8) of four pegs for the start, and of four for the goal. A
/// peg steps to an adjacent empty cell, or jumps over one adjacent peg. A lone number on the first
/// line is the count of cases.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: judge::Options,
}

fn run(options: &judge::Options) -> Result<(), Box<dyn Error>> {
    let cases = Solitaire::read_cases(options.input()?);
    let bound = options.max_depth.unwrap_or(Solitaire::JUDGE_MAX_DEPTH);
    options.answer(cases, (!options.distance).then_some(bound), |outcome| {
        match outcome.distance() {
            Some(moves) if options.distance => moves.to_string(),
            Some(_) => "YES".to_owned(),
            None => "NO".to_owned(),
        }
    })
}

fn main() -> ExitCode {
    cli::finish(run(&Arguments::parse().options))
}
