//! The dense family: counts layers in three bits a rank, and notes their depths in `cells`.
//!
//! It follows Korf, "Minimizing disk I/O in two-bit breadth-first search" (2008), with a third bit that saves a test
//! for each neighbour.
//!
//! `seen` has a bit for each state so far. While layers are thin they are also listed, so a deep
//! space costs no more than it holds. A wide layer is not: its states are just marked in `seen`,
//! with no test, and a copy of `seen` from before the layer then tells which are new.

mod bitmap;
mod bottom_up;
mod cells;
mod frontier;
mod kernel;
mod seen;
mod sweep;

pub(crate) use self::cells::Cells;
pub(crate) use self::sweep::Sweep;
pub(crate) use self::sweep::TwoWay;
