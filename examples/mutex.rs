//! Model checking with symmetry: shortest counterexamples, proofs, and the state graph.

mod cli;

use std::error::Error;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use petgraph::graph::DiGraph;
use petgraph::visit::{Dfs, VisitMap};
use statewave::{Labelled, Path, Property, Search, State, Table};

/// Checks three spin locks: whether two processes can be inside at once, and if not, whether all
/// can be stuck and whether each can always still enter.
///
/// The faulty lock reads its flag and sets it in two steps. The mended lock swaps it in one. So
/// does the leaky lock, but a process may leave that without clearing the flag.
#[derive(Parser)]
struct Arguments {
    /// The number of processes, from 1 to 64
    #[arg(default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=64))]
    processes: u8,
    /// Writes the states of a lock for Graphviz instead, which suits 2 or 3 processes
    #[arg(long, value_name = "LOCK", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "faulty")]
    dot: Option<Lock>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Lock {
    Faulty,
    Leaky,
    Mended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Place {
    Idle,
    Waiting,
    SawItFree,
    Inside,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct System {
    flag: bool,
    /// How many of the first processes are told apart from the others.
    watched: usize,
    processes: Vec<Place>,
}

impl Labelled<Lock> for System {
    /// The process that takes a step, and what it does.
    type Move = (usize, &'static str);

    fn moves(&self, lock: &Lock, mut emit: impl FnMut(Self::Move, Self)) {
        for (process, place) in self.processes.iter().enumerate() {
            let (action, place, flag) = match (place, lock) {
                (Place::Idle, _) => ("asks for the lock", Place::Waiting, self.flag),
                (Place::Waiting, _) if self.flag => continue,
                (Place::Waiting, Lock::Faulty) => ("sees the flag clear", Place::SawItFree, false),
                (Place::Waiting, _) => ("swaps the flag and enters", Place::Inside, true),
                (Place::SawItFree, _) => ("sets the flag and enters", Place::Inside, true),
                (Place::Inside, _) => ("clears the flag and leaves", Place::Idle, false),
            };
            let mut next = Self { flag, ..self.clone() };
            next.processes[process] = place;
            if let (Place::Idle, Lock::Leaky) = (place, lock) {
                emit((process + 1, "leaves the flag set"), Self { flag: true, ..next.clone() });
            }
            emit((process + 1, action), next);
        }
    }
}

impl State<Lock> for System {
    fn neighbours(&self, lock: &Lock, mut emit: impl FnMut(Self)) {
        self.moves(lock, |_, next| emit(next));
    }

    /// The processes are interchangeable, so only how many are at each place matters. The trace
    /// still follows real processes.
    fn canonical(mut self, _: &Lock) -> Self {
        self.processes[self.watched..].sort_unstable();
        self
    }

    fn heap_size(&self, _: &Lock) -> usize {
        self.processes.capacity() + 16
    }
}

impl fmt::Display for System {
    /// A letter for each process: idle, waiting, saw the flag clear, or in the critical section.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.processes
            .iter()
            .try_for_each(|&place| write!(f, "{} ", ["I", "W", "S", "C"][place as usize]))?;
        f.write_str(if self.flag { "(flag set)" } else { "(flag clear)" })
    }
}

fn two_inside(system: &System) -> bool {
    system.processes.iter().filter(|&&place| place == Place::Inside).count() > 1
}

fn write_steps(
    out: &mut impl Write,
    path: &Path<System>,
    lock: &Lock,
) -> Result<(), Box<dyn Error>> {
    writeln!(out, " after {} steps", path.distance())?;
    for (process, action) in path.moves(lock)? {
        writeln!(out, "  process {process} {action}")?;
    }
    Ok(())
}

/// The table's graph, with every edge turned round.
fn reversed_graph(table: &Table<System, &Lock>) -> DiGraph<(), (), usize> {
    let mut graph = DiGraph::default();
    // A state may have no edge, so the edges alone need not name every node.
    table.states().for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(table.edges().map(|(from, to)| (to, from)));
    graph
}

/// The nearest state from which the watched process can never be inside.
fn lockout(table: &Table<System, &Lock>) -> Option<System> {
    let mut graph = reversed_graph(table);
    let entered = graph.add_node(());
    for (index, system) in table.states().enumerate() {
        if system.processes[0] == Place::Inside {
            graph.add_edge(entered, index.into(), ());
        }
    }
    let mut search = Dfs::new(&graph, entered);
    while search.next(&graph).is_some() {}
    table.state(graph.node_indices().find(|node| !search.discovered.is_visited(node))?.index())
}

fn report(
    out: &mut impl Write,
    name: &str,
    lock: &Lock,
    start: &System,
) -> Result<(), Box<dyn Error>> {
    // Symmetry forgets which process is which. So one is set apart, and it stands for each in turn.
    let watched = System { watched: 1, ..start.clone() };
    for start in [start, &watched] {
        // A proof is only as good as the model, and a false symmetry would hide a counterexample.
        let model = statewave::check(lock, [start.clone()]).labelled().goal(two_inside);
        model.heap_size().sample_size(100).run()?;
    }

    // This stops at the first fault. The whole graph of an unsafe lock is far larger.
    let mut search = Search::new(lock);
    if let Some(path) = search.bfs([start.clone()], two_inside)?.path() {
        write!(out, "{name} lock: two processes are inside")?;
        return write_steps(out, path, lock);
    }
    writeln!(
        out,
        "{name} lock: safe in all {} states, up to symmetry",
        search.statistics().visited
    )?;

    let verdicts = search.verify([start.clone()], [Property::no_deadlock("goes on", |_| false)])?;
    if let Some(path) = verdicts.outcome("goes on").and_then(|it| it.path()) {
        write!(out, "{name} lock: deadlock")?;
        write_steps(out, path, lock)?;
    } else {
        writeln!(out, "{name} lock: no deadlock")?;
    }

    let table = search.explore([watched])?;
    if let Some(path) = lockout(&table).map_or(Ok(None), |system| table.path(&system))? {
        write!(out, "{name} lock: process 1 can never enter again")?;
        write_steps(out, &path, lock)
    } else {
        Ok(writeln!(out, "{name} lock: every process can always still enter")?)
    }
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let processes = vec![Place::Idle; arguments.processes.into()];
    let start = System { flag: false, watched: 0, processes };
    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(lock) = arguments.dot {
        let table = Search::new(&lock).explore([start])?;
        return Ok(table.write_dot_with_moves(out, System::to_string, |(_, action)| action)?);
    }
    for (name, lock) in [("faulty", Lock::Faulty), ("leaky", Lock::Leaky), ("mended", Lock::Mended)]
    {
        report(&mut out, name, &lock, &start)?;
        out.flush()?;
    }
    Ok(())
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
