//! Checks that two-phase commit never has one manager commit while another aborts.
//!
//! The model, in `spaces/commit.rs`, is plain structs with a set of messages. Deriving serde's traits is
//! all that it takes to keep a state in a few bytes, in memory or on disk.
//!
//! ```sh
//! cargo run --release --all-features --example two_phase -- 8 --disk two-phase-8
//! ```

mod cli;
mod spaces;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use spaces::Commit;
use statewave::Search;

/// Checks two-phase commit.
#[derive(Parser)]
struct Options {
    /// The number of resource managers. Each one more makes six times the states.
    #[arg(value_parser = clap::value_parser!(u8).range(1..=16))]
    managers: u8,
    /// Keep the states in this folder, and resume from what it holds.
    #[arg(long, value_name = "FOLDER")]
    disk: Option<PathBuf>,
}

fn run(Options { managers, disk }: Options) -> Result<(), Box<dyn Error>> {
    let starts = [Commit::start(managers.into())];
    let is_broken = |state: &Commit| !state.is_consistent();
    let mut search = Search::new(&()).encoded();
    let (outcome, statistics) = match disk {
        None => (search.bfs(starts, is_broken)?, search.statistics()),
        Some(folder) => {
            let mut search = search.on_disk(folder, format!("two-phase commit of {managers}"));
            (search.bfs(starts, is_broken)?, search.statistics())
        }
    };
    match outcome.path() {
        None => Ok(writeln!(io::stdout(), "consistent in all {} states", statistics.visited)?),
        Some(path) => Err(format!("the managers disagree at the end of {path:#?}").into()),
    }
}

fn main() -> ExitCode {
    cli::finish(run(Options::parse()))
}
