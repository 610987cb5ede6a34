//! What queries return.

mod cheapest;
mod distances;
mod dot;
mod outcome;
mod path;
#[cfg(feature = "serde")]
mod serialize;
mod shortest_paths;
mod table;

pub use self::cheapest::Cheapest;
pub use self::distances::Distances;
pub use self::outcome::Outcome;
pub use self::path::Path;
pub(crate) use self::path::{Origin, Starts, concretise};
pub(crate) use self::shortest_paths::PathGraph;
pub use self::shortest_paths::ShortestPaths;
pub use self::table::{Table, TableIter};
