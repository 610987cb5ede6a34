//! The order in which states are expanded. Each engine is written once, for every store and number of threads.
//!
//! Every query runs in a `frame`, which takes its starts, holds its `goal` test, builds its path and calls its
//! `audit`. The other modules are the algorithms:
//!
//! | expands | through | for the queries in |
//! | --- | --- | --- |
//! | a layer at a time | `wave` | `forward`, `bidirectional`, `explore`, `all_paths`, `walk`, `guided`, `verify` |
//! | the least estimate first | `best_first` | `cheapest`, `explore_cheapest`, `all_cheapest`, `walk_cheapest` |
//! | depth first | `deepening` | the same, and `subtrees` on threads |

mod all_cheapest;
mod all_paths;
mod audit;
mod best_first;
mod bidirectional;
mod cheapest;
mod deepening;
mod explore;
mod explore_cheapest;
mod forward;
mod frame;
mod goal;
mod guided;
mod pruned;
mod question;
mod roots;
mod subtrees;
mod verify;
mod walk;
mod walk_cheapest;
mod wave;

pub(crate) use self::all_cheapest::all_cheapest;
pub(crate) use self::all_paths::all_paths;
pub(crate) use self::audit::Reversal;
pub(crate) use self::bidirectional::bidirectional;
pub(crate) use self::cheapest::cheapest;
pub(crate) use self::deepening::{Deepening, EachPath, idastar};
pub(crate) use self::explore::Exploration;
pub(crate) use self::explore_cheapest::{Explored, explore_cheapest};
pub(crate) use self::forward::forward;
pub(crate) use self::frame::{Ends, Query};
pub(crate) use self::goal::{Goal, GoalTest, SharedGoalTest};
pub(crate) use self::guided::guided;
pub use self::pruned::Pruned;
pub(crate) use self::question::Question;
pub use self::question::Test;
pub(crate) use self::subtrees::share_pass;
pub(crate) use self::verify::verify;
pub(crate) use self::walk::Walker;
pub(crate) use self::walk_cheapest::{CheapestWalker, step_cheapest};
