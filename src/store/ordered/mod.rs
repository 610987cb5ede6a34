//! The ordered family: states in order of discovery, each with its parent.
//!
//! The list of states is also the queue, and a layer is a range of it. The hashed and the ranked store
//! differ only in their `index`. `store` expands a `batch` at a time on one thread, and a `round` at
//! a time on several.

mod batch;
#[cfg(feature = "parallel")]
mod chunk;
mod gather;
mod hashed;
mod index;
mod intake;
#[cfg(feature = "parallel")]
mod mail;
mod numbering;
mod parents;
mod ranked;
#[cfg(feature = "parallel")]
mod round;
mod store;
mod table;
mod visited;

pub(super) use self::hashed::HashIndex;
pub(crate) use self::numbering::Numbering;
pub(super) use self::ranked::RankIndex;
pub(super) use self::store::Ordered;
