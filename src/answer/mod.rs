//! What queries return.

mod chain;
mod cheapest;
mod distances;
mod dot;
mod outcome;
mod paid;
mod path;
#[cfg(feature = "serde")]
mod serialize;
mod shortest_paths;
mod starts;
mod table;

pub(crate) use self::chain::Chain;
pub use self::cheapest::Cheapest;
pub use self::distances::Distances;
pub use self::outcome::Outcome;
pub(crate) use self::paid::PaidMove;
pub use self::path::Path;
pub(crate) use self::shortest_paths::PathGraph;
pub use self::shortest_paths::ShortestPaths;
pub(crate) use self::starts::{Origin, Starts};
pub use self::table::{Table, TableIter};
