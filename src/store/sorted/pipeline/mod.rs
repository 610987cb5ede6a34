//! Makes each layer whole in three steps.
//!
//! The `sorter` gathers the frontier's neighbours into a partition buffer for each shard, `exchange`
//! hands each shard's buffers to one worker, and that merges them into a run, without duplicates. The
//! runs lie in a `home`. In a cluster the exchange goes on to the other processes: see `peers`.

mod closed;
mod exchange;
mod home;
mod layers;
mod peers;
mod sorter;

pub(super) use self::exchange::{Inbox, of_spills};
pub(super) use self::home::{Home, LayerVisitor, Order};
pub(super) use self::layers::Pipeline;
pub(super) use self::peers::{Alone, Peers};
pub(super) use self::sorter::Sorter;
