//! What the stores share in expanding a frontier a batch at a time.

use std::mem;
use std::ops::Range;

use super::parents::BLOCK;
use crate::error::Cause;
use crate::meter::Meter;

/// A batch ends with the expansion that takes it past any of these.
const MAX_PARENTS: usize = 128;
pub(super) const MAX_CANDIDATES: usize = 256;
pub(super) const MAX_BYTES: usize = 32 << 10;

/// The most of `unexpanded` that one batch may take. It lies within one block of parents.
#[inline]
pub(super) fn next_parents(unexpanded: &Range<usize>) -> Range<usize> {
    // A small search takes small batches, so that little work is done past its goal.
    let first = unexpanded.start;
    let end = (first + (first / 4 + 1).min(MAX_PARENTS)).min((first / BLOCK + 1) * BLOCK);
    first..end.min(unexpanded.end)
}

#[inline]
pub(super) fn enough_candidates<S>() -> usize {
    (MAX_BYTES / size_of::<S>().max(1)).clamp(1, MAX_CANDIDATES)
}

/// Claims a neighbour's heap bytes and adds them to `total`, or returns false.
///
/// This and [`push`] run inside `emit`, which cannot fail, so they leave a failure in `outcome`.
#[inline(always)]
pub(super) fn claim(
    bytes: usize,
    total: &mut usize,
    meter: &mut Meter<'_>,
    outcome: &mut Result<(), Cause>,
) -> bool {
    if bytes == 0 {
        return true;
    }
    *outcome = outcome.and_then(|()| meter.claim(bytes));
    *total = total.saturating_add(bytes);
    outcome.is_ok()
}

#[inline(always)]
pub(super) fn push<T>(
    list: &mut Vec<T>,
    item: T,
    meter: &mut Meter<'_>,
    outcome: &mut Result<(), Cause>,
) {
    /// Takes the list by value and never sees the item, so that both can stay in registers.
    #[cold]
    #[inline(never)]
    fn grow<T>(mut list: Vec<T>, meter: &mut Meter<'_>, outcome: &mut Result<(), Cause>) -> Vec<T> {
        *outcome = outcome.and_then(|()| meter.grow(&mut list));
        list
    }

    if list.len() == list.capacity() {
        *list = grow(mem::take(list), meter, outcome);
        if list.len() == list.capacity() {
            return;
        }
    }
    list.push(item);
}
