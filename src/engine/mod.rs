//! How layers are walked. Each engine is written once, for every store and number of threads.

mod all_paths;
mod bidirectional;
mod crew;
mod explore;
mod forward;
mod replay;
#[cfg(feature = "parallel")]
mod threads;
mod walk;
mod wave;

pub(crate) use all_paths::{PathGraph, all_paths};
pub(crate) use bidirectional::bidirectional;
pub use crew::{Crew, OneThread, ThreadsFor};
pub(crate) use explore::{Then, explore};
pub(crate) use forward::forward;
pub(crate) use replay::{Starts, replay};
#[cfg(feature = "parallel")]
pub use threads::Threads;
pub(crate) use walk::Walker;

use crate::meter::Meter;

/// What every engine works with, besides its stores.
pub(crate) struct Run<'a, 'p, Sp, C> {
    pub(crate) space: &'a mut Sp,
    pub(crate) crew: &'a C,
    pub(crate) meter: &'a mut Meter<'p>,
}
