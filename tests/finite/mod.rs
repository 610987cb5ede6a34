//! `statewave::finite`, and its derives.

mod containers;
mod numbers;
mod renaming;
