//! What queries return.

mod chain;
mod cheapest;
mod cost_table;
mod distances;
mod dot;
mod outcome;
mod paid;
mod path;
mod payments;
#[cfg(feature = "serde")]
mod serialize;
mod shortest_paths;
mod starts;
mod table;
mod verdicts;

pub(crate) use self::chain::Chain;
pub use self::cheapest::Cheapest;
pub use self::cost_table::CostTable;
pub use self::distances::Distances;
pub use self::outcome::Outcome;
pub use self::path::Path;
pub(crate) use self::payments::Payments;
pub(crate) use self::shortest_paths::PathGraph;
pub use self::shortest_paths::{CheapestPaths, ShortestPaths};
pub(crate) use self::starts::{Origin, Starts};
pub use self::table::{Table, TableIter};
pub use self::verdicts::Verdicts;
pub(crate) use self::verdicts::{Assertion, Verdict};
