//! One interface over the two ways to describe a space: a `State` impl, or closures.

mod closures;
mod moves;
mod rules;
mod traits;

pub use self::closures::{FromFn, FromFns, NoRules, TryFromFn};
pub use self::moves::{Canonicaliser, Moves, Quota, Replay};
pub use self::rules::Handle;
pub(crate) use self::rules::Neighbours;
pub use self::traits::{ReversibleSpace, RulesOf, Space, SyncSpace};
