//! Prints statewave's speed and size beside its baselines. Every run's answer is checked.
//!
//! `cargo bench --bench compare -- hanoi toy` runs only the rows whose names hold one of the words.
//! `--alone` leaves the baselines out of the sweeps, for a clean profile. `--chart=FILE` draws the
//! ratios as SVG. `--rounds=N` sets the least number of rounds. The word `curve`, or one such as
//! `curve-near-hashed`, prints time a move against the size of the space, which no other run does.

#[path = "../../tests/support/allocator.rs"]
mod allocator;
mod baselines;
mod chart;
#[cfg(feature = "cluster")]
mod cluster;
mod curve;
mod deep;
mod deepening;
#[cfg(all(feature = "disk", feature = "parallel"))]
mod disk;
#[cfg(all(feature = "encoded", feature = "parallel"))]
mod encoded;
mod everyday;
#[cfg(feature = "derive")]
mod finite;
mod hashed;
mod packed;
mod queries;
mod race;
mod ranked;
mod runs;
mod scaling;
#[cfg(feature = "parallel")]
mod serial;
mod small;
mod solvers;
mod tables;
#[cfg(feature = "parallel")]
mod threads;
#[path = "../workloads/mod.rs"]
mod workloads;

#[global_allocator]
static ALLOCATOR: allocator::Counting = allocator::Counting;

fn words() -> Vec<String> {
    std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect()
}

/// What follows `prefix` in the argument that starts with it.
fn flag(prefix: &str) -> Option<String> {
    std::env::args().find_map(|word| Some(word.strip_prefix(prefix)?.to_owned()))
}

fn is_wanted(name: &str) -> bool {
    let words = words();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

fn is_alone() -> bool {
    std::env::args().any(|word| word == "--alone")
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

/// The mean of each column, if every row was run.
fn geometric_mean<const N: usize>(rows: &[Option<[f64; N]>]) -> Option<[f64; N]> {
    let rows: Vec<_> = rows.iter().copied().collect::<Option<_>>()?;
    let product = |column: usize| rows.iter().map(|row| row[column]).product::<f64>();
    Some(std::array::from_fn(|column| product(column).powf(1.0 / rows.len() as f64)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(feature = "cluster")]
    if cluster::serve() {
        return Ok(());
    }
    let mut chart = chart::Chart::default();
    everyday::routes(&mut chart);
    #[cfg(feature = "derive")]
    finite::protocols(&mut chart);
    hashed::sweeps(&mut chart);
    ranked::sweeps(&mut chart);
    packed::sweeps(&mut chart);
    #[cfg(all(feature = "encoded", feature = "parallel"))]
    encoded::sweeps(&mut chart);
    tables::distances(&mut chart);
    tables::from_the_bottom_up(&mut chart);
    solvers::under_a_bound(&mut chart);
    solvers::cheapest(&mut chart);
    deepening::against_recursion(&mut chart);
    deepening::ties();
    small::searches(&mut chart);
    queries::small(&mut chart);
    #[cfg(feature = "parallel")]
    threads::two_against_one(&mut chart);
    #[cfg(feature = "parallel")]
    serial::by_threads();
    #[cfg(all(feature = "disk", feature = "parallel"))]
    disk::sweeps(&mut chart);
    #[cfg(feature = "cluster")]
    cluster::two_against_one(&mut chart);
    hashed::frontier_only();
    hashed::cost_of_limits();
    scaling::tenfold();
    deep::tenfold();
    scaling::bytes_a_state();
    curve::by_size();
    if let Some(file) = flag("--chart=") {
        std::fs::write(file, chart.to_svg()?)?;
    }
    Ok(())
}
