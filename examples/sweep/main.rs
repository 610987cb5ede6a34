//! Layer sizes of well-known spaces: stores, threads, limits, progress and resuming.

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
use statewave::{AllLayers, Hashed, Layers, Packed, Ranked, Search, Statistics, Undirected};

use crate::options::{Options, Store};
use crate::report::Report;
use crate::spaces::{English, Hanoi, HanoiUpToSymmetry, Pancakes, PocketCube, Sliding};

type Counted = Result<Layers, Box<dyn Error>>;

#[cfg(feature = "parallel")]
type Crew = statewave::Threads;
#[cfg(not(feature = "parallel"))]
type Crew = statewave::OneThread;

struct Sweep<'a> {
    options: &'a Options,
    report: &'a mut Report,
}

impl Sweep<'_> {
    fn search<Rules: Sync, S: Send + Sync>(
        self,
        rules: &Rules,
    ) -> Search<S, &Rules, Hashed, Crew, AllLayers, impl FnMut(&Statistics)> {
        let Self { options, report } = self;
        let mut search = Search::new(rules).progress(|so_far| report.update(so_far));
        search.set_max_depth(options.max_depth);
        search.set_max_states(options.max_states);
        search.set_max_memory(options.max_memory);
        search.set_timeout(options.timeout);
        #[cfg(feature = "parallel")]
        let search = search.threads(options.threads);
        search
    }

    /// For a space that has neither ranks nor a way back.
    fn directed<Rules: Sync, S: Packed<Rules> + Send + Sync>(
        self,
        rules: &Rules,
        start: S,
    ) -> Counted {
        let (options, mut search) = (self.options, self.search(rules));
        if options.frontier_only || options.store == Store::Ranked {
            let space = &options.space;
            return Err(format!("{space} is directed and has no ranks, so it takes neither --frontier-only nor --store ranked").into());
        }
        Ok(match &options.disk {
            #[cfg(feature = "disk")]
            Some(folder) => search.on_disk(folder, &options.space).layer_sizes([start]),
            _ => search.layer_sizes([start]),
        }?)
    }

    fn undirected<Rules: Sync, S>(self, rules: &Rules, start: S) -> Counted
    where
        S: Undirected<Rules> + Ranked<Rules> + Packed<Rules> + Send + Sync,
    {
        let options = self.options;
        Ok(match (&options.disk, options.store, options.frontier_only) {
            (_, Store::Hashed, false) => return self.directed(rules, start),
            #[cfg(feature = "disk")]
            (Some(folder), ..) => self
                .search(rules)
                .on_disk(folder, &options.space)
                .frontier_only()
                .layer_sizes([start]),
            (_, Store::Hashed, true) => self.search(rules).frontier_only().layer_sizes([start]),
            (_, Store::Ranked, false) => self.search(rules).ranked().layer_sizes([start]),
            (_, Store::Ranked, true) => {
                self.search(rules).ranked().frontier_only().layer_sizes([start])
            }
        }?)
    }
}

fn count(sweep: Sweep<'_>) -> Counted {
    let options = sweep.options;
    let unknown = || format!("{:?} is not a space; they are:\n{}", options.space, options::SPACES);
    let number = |text: &str| text.parse::<u32>().map_err(|_| unknown());
    match options.space.split('-').collect::<Vec<_>>()[..] {
        [shape, "corner"] => {
            let (width, height) = shape.split_once('x').ok_or_else(unknown)?;
            let board = Sliding::new(number(width)?, number(height)?).ok_or_else(unknown)?;
            sweep.undirected(&board, board.solved())
        }
        ["pancake", count] => {
            let stack = Pancakes::new(number(count)?).ok_or_else(unknown)?;
            sweep.undirected(&stack, stack.sorted())
        }
        ["hanoi4", discs, ref rest @ ..] => match (Hanoi::new(number(discs)?), rest) {
            (Some(hanoi), []) => sweep.undirected(&hanoi, Hanoi::START),
            (Some(hanoi), ["up", "to", "symmetry"]) => {
                sweep.undirected(&HanoiUpToSymmetry(hanoi), Hanoi::START)
            }
            _ => Err(unknown().into()),
        },
        ["222", "fixed", "htm"] => sweep.undirected(&PocketCube::HalfTurns, PocketCube::SOLVED),
        ["222", "fixed", "qtm"] => sweep.undirected(&PocketCube::QuarterTurns, PocketCube::SOLVED),
        ["english", "up", "to", "symmetry"] => sweep.directed(&English, English::START),
        ["toy"] => sweep.undirected(&(), ToyGrid::from_bits(0x00ff)),
        ["solitaire"] => sweep.undirected(&(), "1 1 1 2 2 1 2 2".parse::<Solitaire>()?),
        _ => Err(unknown().into()),
    }
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let mut report = Report::new();
    let layers = count(Sweep { options, report: &mut report });
    // A limit is an error, but the layers that were whole by then are still worth printing.
    report.print(layers.as_ref().ok(), options.csv)?;
    layers.map(drop)
}

fn main() -> ExitCode {
    cli::finish(run(&Options::parse()))
}
