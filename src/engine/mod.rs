//! How layers are walked. Each engine is written once, against the store interface.

mod bidirectional;
mod forward;
mod replay;
mod wave;

pub(crate) use bidirectional::bidirectional;
pub(crate) use forward::forward;
