//! How layers are walked. Each engine is written once, against the store interface.

mod all_paths;
mod bidirectional;
mod explore;
mod forward;
mod replay;
mod wave;

pub(crate) use all_paths::{PathGraph, all_paths};
pub(crate) use bidirectional::bidirectional;
pub(crate) use explore::{Then, explore};
pub(crate) use forward::forward;
pub(crate) use replay::{Starts, replay};
