//! What the hashed and the ranked store differ in.

use std::borrow::Cow;

use crate::error::Stop;
use crate::meter::Meter;
use crate::store::rank_set::OutOfRange;
use crate::store::{Buffers, RoundTrip};

/// A neighbour that may or may not be new.
#[derive(Debug)]
pub struct Candidate<S> {
    pub(super) form: S,
    /// The form's key, whose low byte is free for the low byte of its parent's position.
    pub(super) key: u64,
}

/// Lists the visited states in order of discovery, and tells whether a state is one of them.
pub trait Index<S: Clone, R>: Buffers + Clone {
    /// Whether it keeps whole states, and so what they own, or only until they have been shown.
    const KEEPS_STATES: bool;

    const ROUND_TRIP: Option<RoundTrip<S, R>> = None;

    fn len(&self) -> usize;

    /// Makes room for one more state at least, and for showing `batch` at a time. Returns the
    /// capacity, and whether [`rebuild`](Self::rebuild) has to follow.
    fn make_room(
        &mut self,
        batch: usize,
        rules: &R,
        meter: &mut Meter<'_>,
    ) -> Result<(usize, bool), Stop>;

    fn rebuild(&mut self, _meter: &mut Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    /// Whether batching would not pay: lookups seldom wait, or the frontier is too thin to overlap them.
    fn suits_at_once(&self, frontier: usize) -> bool;

    /// Whether a move has changed nothing, where that is quicker to tell than by a lookup.
    #[inline(always)]
    fn is_self_loop(_form: &S, _parent: &S) -> bool {
        false
    }

    /// A hash or a rank, above a byte of zeros that every other method ignores.
    fn key(&self, form: &S, rules: &R) -> Result<u64, OutOfRange>;

    fn prefetch(&self, key: u64);

    /// Drops most of the candidates from `first` on that are not new, and keeps the order.
    fn sift(&self, batch: &mut Vec<Candidate<S>>, first: usize);

    fn contains(&self, key: u64, form: &S) -> bool;

    /// Appends the state if it is new, and says so. There must be room.
    fn insert(&mut self, key: u64, form: S) -> bool;

    /// Ends with the states that have not been shown.
    fn newest(&self) -> &[S];

    /// Notes that all have been shown, and that the last `unwanted` will never be asked for.
    fn shown(&mut self, unwanted: usize);

    fn state(&self, position: usize, rules: &R) -> Cow<'_, S>;

    /// Hands out a state, so that it can be expanded while others are added. The index may put
    /// `stand_in` in its place. Then it needs a copy by [`restore`](Self::restore) before any lookup.
    #[inline(always)]
    fn lend(&mut self, position: usize, _stand_in: &mut Option<S>, rules: &R) -> S {
        self.state(position, rules).into_owned()
    }

    /// Puts back a state that was lent, and returns what was in its place.
    #[inline(always)]
    fn restore(&mut self, _position: usize, _state: impl FnOnce() -> S) -> Option<S> {
        None
    }

    fn index_positions(&mut self, _meter: &mut Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn position(&self, key: u64, form: &S) -> Option<usize>;
}

/// The most candidates that are sifted together.
pub(super) const RUN: usize = 512;

/// Drops the candidates from `first` on that `mark_run` does not keep. For each run, that is given
/// the candidates and writes the offsets of those to keep, and returns their number.
///
/// Whether a candidate is new is as good as random, so nothing here branches on it.
#[inline(always)]
pub(super) fn retain<S>(
    batch: &mut Vec<Candidate<S>>,
    first: usize,
    mut mark_run: impl FnMut(&[Candidate<S>], &mut [u16; RUN]) -> usize,
) {
    let (mut offsets, mut end) = ([0; RUN], first);
    for start in (first..batch.len()).step_by(RUN) {
        let kept = mark_run(&batch[start..batch.len().min(start + RUN)], &mut offsets);
        for &offset in &offsets[..kept] {
            batch.swap(end, start + usize::from(offset));
            end += 1;
        }
    }
    batch.truncate(end);
}

/// Writes the offsets of the verdicts that are true, and counts them.
#[inline(always)]
pub(super) fn offsets_of(verdicts: impl Iterator<Item = bool>, offsets: &mut [u16; RUN]) -> usize {
    let mut kept = 0;
    for (offset, is_kept) in verdicts.enumerate() {
        offsets[kept % RUN] = offset as u16;
        kept += usize::from(is_kept);
    }
    kept
}
