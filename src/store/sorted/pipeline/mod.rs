//! Makes each layer whole in three steps.
//!
//! 1. **Gather.** Each worker of the `sorter` expands whole shards of the frontier, into a *partition buffer* for each
//!    shard. A full buffer is sorted and written out as a *spill*.
//! 2. **Exchange.** Each shard's buffers and spills go to one inbox. In a cluster they go on to the `peers`.
//! 3. **Merge.** Each worker takes whole inboxes, unites their streams, subtracts the `closed` set, and writes a
//!    segment of the new layer.
//!
//! The runs lie in a `home`.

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
