//! The sorted family: delayed duplicate detection over sorted, compressed runs of records.
//!
//! These stores cannot look a state up, so they remove repeats a layer at a time, as in Korf, "Best-first frontier
//! search with delayed duplicate detection" (2004). They keep no parents: a path is found by expanding the earlier
//! layers again. Layers that a folder already holds are returned like new ones, so no engine knows of resuming.
//!
//! | part | has |
//! | --- | --- |
//! | `blocks` | volumes of blocks, shards, the plan of memory |
//! | `runs` | runs, partitions and spills, and the traits of a record format |
//! | `words` | one format: packed words, in groups |
//! | `strings` | the other: byte strings of any length, which serde makes |
//! | `pipeline` | the steps that make a layer: gather, exchange, merge |
//! | `folder` | where the runs lie on disk |
//! | `cluster` | the exchange between processes |
//!
//! Each imports only those above it.

mod blocks;
#[cfg(feature = "cluster")]
mod cluster;
#[cfg(feature = "disk")]
mod folder;
mod pipeline;
mod runs;
mod store;
#[cfg(feature = "encoded")]
mod strings;
mod words;

#[cfg(feature = "cluster")]
pub use self::cluster::Cluster;
#[cfg(feature = "disk")]
pub(super) use self::folder::Place;
#[cfg(all(feature = "disk", feature = "__test-hooks"))]
pub use self::folder::hook;
pub(super) use self::runs::RecordFormat;
pub(super) use self::store::{Site, SortedStore};
#[cfg(feature = "encoded")]
pub use self::strings::Encoded;
