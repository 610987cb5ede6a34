//! The exchange between the processes of one search.
//!
//! Each page of words, and each byte string, has one process as its owner, as in Stern and Dill, "Parallelizing the
//! Murφ verifier" (1997). Each process merges its inboxes and sends every owner its share. Everything is sent in steps,
//! and no process is more than one step ahead, so none can flood another.
//!
//! Timely has no security and panics when a socket fails, so it is given connections of ours.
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
