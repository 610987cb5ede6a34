//! All shortest or cheapest paths at once, held as a graph.

mod cheapest;
mod dot;
mod graph;
mod paths;
mod routes;

pub use self::cheapest::CheapestPaths;
pub(crate) use self::graph::PathGraph;
pub use self::paths::ShortestPaths;
