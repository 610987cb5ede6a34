//! The ordered family: states in order of discovery, each with its parent.
//!
//! The list of states is also the queue, and a layer is a range of it. The stores that keep `whole` states
//! differ from the `ranked` one only in their `index`. `expand` takes a `batch` at a time on one thread, and a
//! `round` at a time on several. In a small search or a thin layer, `direct` inserts each neighbour at once.
//!
//! A batch is sifted before it is inserted. That prefetches the neighbours' buckets, then prefetches the states that
//! those point to, and then drops the known states without branching.

mod batch;
mod chunk;
mod direct;
mod expand;
mod index;
mod parents;
mod ranked;
mod round;
mod store;
mod visited;
mod whole;

pub(crate) use self::batch::is_cheap;
pub(super) use self::batch::retain;
pub(super) use self::expand::Ordered;
pub(super) use self::ranked::RankIndex;
pub(super) use self::whole::WholeIndex;
