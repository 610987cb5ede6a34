//! How layers are walked. Each engine is written once, for every store and number of threads.

mod all_paths;
mod audit;
mod best_first;
mod bidirectional;
mod deepening;
mod examiner;
mod explore;
mod forward;
mod guided;
mod pruned;
mod query;
mod subtrees;
mod walk;
mod wave;

pub(crate) use self::all_paths::all_paths;
pub(crate) use self::best_first::best_first;
pub(crate) use self::bidirectional::bidirectional;
pub(crate) use self::deepening::{Deepening, idastar};
pub(crate) use self::examiner::Undoing;
pub(crate) use self::explore::Census;
pub(crate) use self::forward::forward;
pub(crate) use self::guided::guided;
pub use self::pruned::Pruned;
pub(crate) use self::query::{Target, as_cost};
pub(crate) use self::subtrees::share_pass;
pub(crate) use self::walk::Walker;
pub(crate) use self::wave::{Ends, first_where};
