//! All shortest paths at once, held as a graph.

mod dot;
mod graph;
mod paths;

pub(crate) use self::graph::PathGraph;
pub use self::paths::ShortestPaths;
