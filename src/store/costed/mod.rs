//! The costed family: the `nodes` of a best-first search, and the `queue` of those that are open.

mod nodes;
mod queue;

pub(crate) use self::nodes::{Cost, Nodes};
