//! The sorted family: delayed duplicate detection over sorted, compressed runs of packed words.
//!
//! | part | has |
//! | --- | --- |
//! | `blocks` | what is the same for any form of record: volumes of blocks, shards, the plan of memory |
//! | `words` | the form of a record, and the loops that gather, merge and subtract records |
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
mod store;
mod words;

#[cfg(feature = "cluster")]
pub use self::cluster::Cluster;
#[cfg(feature = "disk")]
pub(super) use self::folder::Place;
#[cfg(all(feature = "disk", feature = "__test-hooks"))]
pub use self::folder::hook;
pub(super) use self::store::{Purpose, Site, WordStore};
