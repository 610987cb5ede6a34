//! The costed family: the `nodes` of a best-first search, the `queue` of those that are open with its
//! `calendar`, and the `batch` in which a large search looks up its neighbours.

mod batch;
mod calendar;
mod nodes;
mod queue;
mod way;

pub(crate) use self::nodes::{KeptNodes, Nodes};
pub(crate) use self::way::Way;
