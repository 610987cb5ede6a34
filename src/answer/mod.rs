//! What queries return.

mod concretise;
mod distances;
mod dot;
mod outcome;
mod path;
#[cfg(feature = "serde")]
mod serialize;
mod shortest_paths;
mod table;

pub(crate) use self::concretise::{Starts, concretise};
pub use self::distances::Distances;
pub use self::outcome::Outcome;
pub(crate) use self::path::Origin;
pub use self::path::Path;
pub(crate) use self::shortest_paths::PathGraph;
pub use self::shortest_paths::ShortestPaths;
pub use self::table::{Table, TableIter};
