//! The two puzzles, against oracles that share no code with them.

#[path = "../support/random.rs"]
mod random;
mod reading;
mod solitaire;
mod toy_grid;
