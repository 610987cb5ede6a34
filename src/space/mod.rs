//! One interface over the two ways to describe a space: a `State` impl, or closures.

mod closures;
mod costs;
mod moves;
mod rules;
mod traits;

pub use self::closures::{FromFn, FromFns, NoRules, TryFromFn};
pub(crate) use self::costs::UnitCosts;
pub use self::costs::{CostedMoves, FromWeightedFn, WeightedSpace};
pub use self::moves::{Canonicaliser, Moves, Quota, Replay};
pub use self::rules::Handle;
pub(crate) use self::rules::Neighbours;
pub use self::traits::{ReversibleSpace, RulesOf, Space, SyncSpace};
