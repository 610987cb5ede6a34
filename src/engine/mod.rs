//! How layers are walked. Each engine is written once, for every store and number of threads.

mod all_paths;
mod audit;
mod bidirectional;
mod examiner;
mod explore;
mod forward;
mod guided;
mod pruned;
mod walk;
mod wave;

pub(crate) use self::all_paths::all_paths;
pub(crate) use self::bidirectional::bidirectional;
pub(crate) use self::examiner::Undoing;
pub(crate) use self::explore::Census;
pub(crate) use self::forward::forward;
pub(crate) use self::guided::guided;
pub use self::pruned::Pruned;
pub(crate) use self::walk::Walker;
pub(crate) use self::wave::Ends;
