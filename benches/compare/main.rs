//! Prints statewave's speed and size beside its baselines. Every run's answer is checked.
//!
//! `cargo bench --bench compare -- hanoi toy` runs only the rows whose names hold one of the words.
//! `--alone` leaves the baselines out of the sweeps, for a clean profile.

#[path = "../../tests/support/allocator.rs"]
#[allow(dead_code, reason = "only the tests ration memory")]
mod allocator;
mod baselines;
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

fn main() {
    hashed::sweeps();
    hashed::frontier_only();
    hashed::cost_of_limits();
    ranked::sweeps();
    #[cfg(feature = "parallel")]
    threads::two_against_one();
    queries::small();
    scaling::tenfold();
}
