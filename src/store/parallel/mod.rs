//! What the stores share in expanding a frontier on several threads.

mod hand;
mod piece;
mod pool;
mod round;

pub(super) use self::hand::{Hand, Ticket};
pub(super) use self::piece::Piece;
pub(crate) use self::pool::Pool;
pub(super) use self::round::Round;
use super::Visited;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Moves;

/// Less work than this stays on the calling thread, since waking others would cost more. The tests
/// also run with `--cfg statewave_low_thresholds`, so that small graphs take every parallel path.
pub(crate) const MIN_SHARED: usize = if cfg!(statewave_low_thresholds) { 2 } else { 1 << 12 };

/// A store that several threads can expand.
pub trait Shared<S, F>: Visited<S, F> + Sync {
    /// As [`Visited::expand`], and with the same states found in the same order. Each thread gets
    /// its moves from `moves`.
    fn expand_shared<M: Moves<S, Forms = F>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>;

    /// As [`Visited::trace`], with the same chain. Only a store that keeps no parents has enough
    /// work here to share.
    fn trace_shared(
        &mut self,
        form: &S,
        forms: F,
        chain: &mut Vec<S>,
        _pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.trace(form, forms, chain, meter)
    }
}
