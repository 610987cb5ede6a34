//! Checks that two-phase commit never has one manager commit while another aborts.
//!
//! The model, in `commit.rs`, is plain structs of finite types. One derive packs a state into a word, in memory or on
//! disk, and another gives its symmetry.
//!
//! ```sh
//! cargo run --release --all-features --example two_phase -- 16 --symmetric
//! ```

#[path = "../cli/mod.rs"]
mod cli;
mod commit;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use commit::{Commit, Naming};
use statewave::{Property, Search};

const MOST_MANAGERS: usize = 16;

/// Checks two-phase commit.
#[derive(Parser)]
struct Options {
    /// The number of resource managers. Without --symmetric, each one more makes six times the states.
    #[arg(value_parser = clap::value_parser!(u8).range(1..=MOST_MANAGERS as i64))]
    managers: u8,
    /// Count states that differ only in the managers' names as one.
    #[arg(long)]
    symmetric: bool,
    /// Keep the states in this folder, and resume from what it holds.
    #[arg(long, value_name = "FOLDER")]
    disk: Option<PathBuf>,
}

fn run(Options { managers, symmetric, disk }: Options) -> Result<(), Box<dyn Error>> {
    let starts = [Commit::<MOST_MANAGERS>::start(managers.into())];
    let properties = [
        Property::always("consistent", Commit::is_consistent),
        Property::sometimes("all commit", Commit::have_all_committed),
        Property::no_deadlock("goes on", |_| false),
    ];
    let naming = Naming { is_symmetric: symmetric };
    let search = Search::new(&naming);
    let report = match disk {
        None => search.packed().verify(starts, properties)?,
        Some(folder) => {
            let label = format!("two-phase commit of {managers} in words, symmetric: {symmetric}");
            search.on_disk(folder, label).verify(starts, properties)?
        }
    };
    writeln!(io::stdout(), "{report}")?;
    if report.holds() { Ok(()) } else { Err("a property fails".into()) }
}

fn main() -> ExitCode {
    cli::finish(run(Options::parse()))
}
