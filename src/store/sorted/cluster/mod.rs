//! The exchange between the processes of one search.
//!
//! `join` makes a connection to each peer, which `cipher` authenticates and encrypts. `dataflow`
//! runs timely over those, each behind a `guard`. A query uses it all through a [`Link`], which moves
//! bytes. Only `agreement`, `peers`, `split` and `transfer` know what those stand for.

mod agreement;
mod cipher;
mod dataflow;
mod guard;
mod join;
mod link;
mod members;
mod peers;
mod report;
mod split;
mod transfer;

pub(super) use self::link::Link;
pub use self::members::Cluster;
