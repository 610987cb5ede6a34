//! How layers are walked. Each engine is written once, for every store and number of threads.

mod all_paths;
mod audit;
mod bidirectional;
#[cfg(feature = "parallel")]
mod closures;
mod concretise;
mod explore;
mod forward;
mod guided;
mod threads;
mod walk;
mod wave;

pub(crate) use self::all_paths::{PathGraph, all_paths};
pub(crate) use self::audit::Undoing;
pub(crate) use self::bidirectional::bidirectional;
pub(crate) use self::concretise::{Starts, concretise};
pub(crate) use self::explore::{count, explore};
pub(crate) use self::forward::forward;
pub(crate) use self::guided::{Cutoff, Guide, Guided, Pruned, guided};
#[cfg(feature = "parallel")]
pub use self::threads::Threads;
pub use self::threads::{Dispatch, OneThread, ThreadsFor};
pub(crate) use self::walk::Walker;
use crate::meter::Meter;
use crate::space::Moves;

/// What every engine works with, besides its stores.
pub(crate) struct Query<'a, 'm, S, Sp: Moves<S>, T> {
    pub(crate) space: &'a mut Sp,
    pub(crate) rules: Sp::Canonicaliser,
    pub(crate) threads: &'a T,
    pub(crate) meter: &'a mut Meter<'m>,
    pub(crate) undoing: Undoing<S, Sp::Canonicaliser>,
    /// The states that the audit has examined in a `Search`'s walks: those of queries that do not rely
    /// on undoing moves, and of those that do.
    examined: &'a mut [u64; 2],
}

impl<'a, 'm, S, Sp: Moves<S>, T> Query<'a, 'm, S, Sp, T> {
    #[inline]
    pub(crate) fn new(
        space: &'a mut Sp,
        threads: &'a T,
        meter: &'a mut Meter<'m>,
        examined: &'a mut [u64; 2],
    ) -> Self {
        Self {
            rules: space.canonicaliser().clone(),
            space,
            threads,
            meter,
            undoing: Undoing::NotAtAll,
            examined,
        }
    }
}

/// The starts or the goals of a query, with their iterator's type erased.
pub(crate) type Ends<'a, S> = &'a mut dyn Iterator<Item = S>;
