//! The two puzzles, against oracles that share no code with them.

mod reading;
mod solitaire;
mod toy_grid;
