//! Prints statewave's speed and size beside its baselines. Every run's answer is checked.
//!
//! `cargo bench --bench compare -- hanoi toy` runs only the rows whose names hold one of the words.
//! `--alone` leaves the baselines out of the sweeps, for a clean profile. `--chart=FILE` draws the
//! ratios as SVG.

#[path = "../../tests/support/allocator.rs"]
mod allocator;
mod baselines;
mod chart;
#[cfg(all(feature = "disk", feature = "parallel"))]
mod disk;
mod hashed;
mod queries;
mod race;
mod ranked;
mod scaling;
#[cfg(feature = "parallel")]
mod threads;
#[path = "../workloads/mod.rs"]
mod workloads;

#[global_allocator]
static ALLOCATOR: allocator::Counting = allocator::Counting;

fn is_wanted(name: &str) -> bool {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    words.is_empty() || words.iter().any(|word| name.contains(word))
}

fn is_alone() -> bool {
    std::env::args().any(|word| word == "--alone")
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut chart = chart::Chart::default();
    hashed::sweeps(&mut chart);
    ranked::sweeps(&mut chart);
    queries::small(&mut chart);
    #[cfg(feature = "parallel")]
    threads::two_against_one(&mut chart);
    #[cfg(all(feature = "disk", feature = "parallel"))]
    disk::sweeps(&mut chart);
    hashed::frontier_only();
    hashed::cost_of_limits();
    scaling::tenfold();
    if let Some(file) =
        std::env::args().find_map(|it| Some(it.strip_prefix("--chart=")?.to_owned()))
    {
        std::fs::write(file, chart.to_svg()?)?;
    }
    Ok(())
}
