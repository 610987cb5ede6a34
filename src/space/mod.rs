//! One interface over the two ways to describe a space: a `State` impl, or closures.
//!
//! Either gives [`Moves`], which a query makes, and rules, which an answer may keep after the query. The rules
//! know a state's [`Symmetry`] and its [`HeapSize`], and can [`Retrace`] a step of a path.

mod closures;
mod cost;
mod emitted;
mod heap;
mod moves;
mod numbers;
mod retrace;
mod symmetry;
mod traits;

pub use self::closures::{FromFn, FromFns, FromWeightedFn, NoRules, TryFromFn};
pub use self::cost::{Amount, AnyWidth, Cost, ForWidth, MoveCost, Width};
pub use self::emitted::Handle;
#[cfg(test)]
pub(crate) use self::emitted::neighbours_under;
pub use self::heap::{HeapSize, Sizer};
pub use self::moves::{CostOf, Drawn, KeyOf, Moves, Quota};
pub use self::retrace::Retrace;
pub(crate) use self::retrace::{cheapest_move, first_move};
pub use self::symmetry::Symmetry;
pub use self::traits::{
    CostRulesOf, Priced, ReversibleSpace, RulesOf, Space, SyncSpace, WeightedSpace,
};
