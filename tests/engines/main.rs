//! The engines' promises, checked on every engine and store.

mod all_paths;
mod audit;
mod cases;
#[cfg(all(feature = "cluster", feature = "disk", feature = "parallel"))]
mod cluster;
#[path = "../support/cube.rs"]
#[cfg(feature = "parallel")]
mod cube;
mod graph;
mod hostile;
mod limits;
mod one_expansion;
mod properties;
mod ranked;
mod reuse;
#[cfg(feature = "parallel")]
mod rounds;
mod solvers;
mod sorted;
#[path = "../support/temporary.rs"]
#[cfg(feature = "disk")]
mod temporary;
#[cfg(feature = "parallel")]
mod threads;
#[path = "../../src/cluster/together.rs"]
#[cfg(feature = "cluster")]
mod together;
mod whole_space;

#[cfg(feature = "cluster")]
use statewave::Cluster;
