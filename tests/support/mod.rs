//! The spaces and tools that the two test programs share.

#![allow(dead_code, reason = "each program, and each set of features, uses a part")]

pub mod boards;
pub mod cargo;
pub mod closures;
pub mod cube;
pub mod encodings;
pub mod files;
pub mod graph;
pub mod maze;
pub mod model;
pub mod program;
pub mod routes;
#[cfg(feature = "disk")]
pub mod sabotage;
pub mod solver;
pub mod strip;
pub mod temporary;
#[cfg(feature = "cluster")]
pub mod together;
pub mod wordy;
