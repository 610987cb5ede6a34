//! Checks Lamport's mutual exclusion, from "Time, clocks, and the ordering of events in a distributed system" (1978).
//!
//! The model has the states of Stephan Merz's `MCLamportMutex` in tlaplus/Examples. Its clocks grow without end, so
//! it shows how to bound a model without making false deadlocks.
//!
//! ```sh
//! cargo run --release --features derive --example lamport
//! ```

mod cli;

use std::error::Error;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use statewave::finite::{Below, Finite, Id, List, Map, Set};
use statewave::{Property, Search, State};

const PROCESSES: usize = 3;
const LATEST: u8 = 6;

/// Ties go to the lower id, so the processes are not interchangeable.
type Process = Id<PROCESSES>;
type Time = Below<{ LATEST as usize + 1 }>;

/// Checks Lamport's mutual exclusion among three processes.
#[derive(Parser)]
struct Bound {
    /// The greatest value of a clock
    #[arg(default_value_t = LATEST, value_parser = clap::value_parser!(u8).range(1..=i64::from(LATEST)))]
    latest: u8,
}

#[derive(Clone, Copy, Debug, Finite)]
enum Message {
    Request(Time),
    Acknowledgement,
    Release,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct System {
    clocks: Map<Process, Time>,
    /// The time of the second process's request, as the first knows it.
    requests: Map<(Process, Process), Option<Time>>,
    acknowledged: Map<Process, Set<Process>>,
    /// From the first process to the second.
    channels: Map<(Process, Process), List<Message, 3>, 2>,
    inside: Set<Process>,
}

fn others(process: Process) -> impl Iterator<Item = Process> {
    Process::all().filter(move |&other| other != process)
}

impl System {
    fn send(&mut self, from: Process, to: Process, message: Message) {
        self.channels
            .update((from, to), |it| it.push(message))
            .expect("a channel holds at most one message of each kind");
    }

    fn request(mut self, process: Process) -> Self {
        let now = self.clocks.get(process);
        self.requests.set((process, process), Some(now));
        self.acknowledged.set(process, Set::from([process]));
        others(process).for_each(|other| self.send(process, other, Message::Request(now)));
        self
    }

    fn may_enter(&self, process: Process) -> bool {
        let turn = |of| self.requests.get((process, of)).map(|time| (time, of));
        self.acknowledged.get(process).len() == PROCESSES
            && others(process).all(|other| turn(other).is_none() || turn(process) < turn(other))
    }

    fn enter(mut self, process: Process) -> Self {
        self.inside.insert(process);
        self
    }

    fn leave(mut self, process: Process) -> Self {
        self.inside.remove(process);
        self.requests.set((process, process), None);
        self.acknowledged.set(process, Set::new());
        others(process).for_each(|other| self.send(process, other, Message::Release));
        self
    }

    /// `None` if the receiver's clock would pass the bound.
    fn receive(mut self, from: Process, to: Process, bound: &Bound) -> Option<Self> {
        match self.channels.update((from, to), List::pop_front).expect("a message is waiting") {
            Message::Request(time) => {
                let later = time.max(self.clocks.get(to)).checked_add(1);
                self.clocks.set(to, later.filter(|it| it.get() <= bound.latest.into())?);
                self.requests.set((to, from), Some(time));
                self.send(to, from, Message::Acknowledgement);
            }
            Message::Acknowledgement => _ = self.acknowledged.update(to, |it| it.insert(from)),
            Message::Release => self.requests.set((to, from), None),
        }
        Some(self)
    }
}

impl State<Bound> for System {
    fn neighbours(&self, bound: &Bound, mut emit: impl FnMut(Self)) {
        for process in Process::all() {
            if self.requests.get((process, process)).is_none() {
                emit(self.request(process));
            }
            if self.may_enter(process) {
                emit(self.enter(process));
            }
            if self.inside.contains(process) {
                emit(self.leave(process));
            }
            for from in
                others(process).filter(|&from| !self.channels.get((from, process)).is_empty())
            {
                // A move past the bound stays in place. If it were dropped, the state could look stuck.
                emit(self.receive(from, process, bound).unwrap_or(*self));
            }
        }
    }
}

fn run(bound: &Bound) -> Result<(), Box<dyn Error>> {
    let start =
        System { clocks: Map::filled(Time::new(1).expect("1 is a time")), ..System::default() };
    let properties = [
        Property::always("at most one inside", |system: &System| system.inside.len() <= 1),
        Property::no_deadlock("goes on", |_| false),
    ];
    let report = Search::new(bound).verify([start], properties)?;
    writeln!(io::stdout(), "{report}")?;
    if report.holds() { Ok(()) } else { Err("a property fails".into()) }
}

fn main() -> ExitCode {
    cli::finish(run(&Bound::parse()))
}
