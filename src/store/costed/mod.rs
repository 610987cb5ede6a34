//! The costed family: the `nodes` of a best-first search, the `queue` of those that are open with its
//! `calendar`, and the `batch` in which neighbours wait to be looked up.

mod batch;
mod calendar;
mod closing;
mod nodes;
mod queue;
mod way;

pub(crate) use self::batch::{Batch, Candidate};
pub(crate) use self::nodes::{KeptNodes, Nodes};
pub(crate) use self::way::Way;
