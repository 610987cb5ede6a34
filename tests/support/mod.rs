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
pub mod solver;
pub mod strip;
pub mod temporary;
#[cfg(feature = "cluster")]
#[path = "../../src/store/sorted/cluster/together.rs"]
pub mod together;

#[cfg(feature = "cluster")]
use statewave::Cluster;
