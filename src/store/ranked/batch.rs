//! The neighbours of a few listed states, ranked and prefetched before their bits are tested.

use std::mem;
use std::ops::Range;

use super::bitmap::Bitmap;
use super::list::RankList;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::state::Ranked;
use crate::store::batch::{MAX_BYTES, claim, enough_candidates, push};

/// Neighbours that may be new, and then those that are.
#[derive(Debug)]
pub(super) struct Batch<S> {
    pub(super) forms: Vec<S>,
    /// Each form's rank, above the low byte of its parent's position.
    pub(super) notes: Vec<u64>,
    pub(super) heap: usize,
}

/// A note has room for a rank below this. No machine could hold a bitmap of more.
pub(super) const MAX_SIZE: u64 = 1 << 56;

impl<S> Batch<S> {
    pub(super) fn new() -> Self {
        Self { forms: Vec::new(), notes: Vec::new(), heap: 0 }
    }

    #[inline]
    pub(super) fn clear(&mut self, meter: &mut Meter<'_>) {
        self.forms.clear();
        self.notes.clear();
        meter.release(mem::take(&mut self.heap));
    }

    /// Adds the neighbours of some of `parents`, and takes those off the range.
    #[inline(never)]
    pub(super) fn gather<'r, Rules: ?Sized + 'r>(
        &mut self,
        parents: &mut Range<usize>,
        (list, seen, size): (&RankList, &Bitmap, u64),
        moves: &mut impl Moves<S, Forms = &'r Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause>
    where
        S: Ranked<Rules>,
    {
        let (rules, watched) = (moves.forms(), meter.is_watched());
        let enough = enough_candidates::<S>();
        let (mut forms, mut notes) = (mem::take(&mut self.forms), mem::take(&mut self.notes));
        let (mut heap, mut outcome) = (0, Ok(()));
        for parent in parents.by_ref() {
            if watched {
                meter.poll_expansion()?;
            }
            moves.neighbours(
                &S::unrank(list.get(parent), rules),
                #[inline(always)]
                |neighbour| {
                    let form = neighbour.canonical(rules);
                    let rank = form.rank(rules);
                    seen.prefetch(rank);
                    if rank >= size {
                        outcome = Err(Cause::RankOutOfRange { rank, size });
                    } else if claim(form.heap_size(rules), &mut heap, meter, &mut outcome) {
                        push(&mut forms, form, meter, &mut outcome);
                        push(&mut notes, rank << 8 | u64::from(parent as u8), meter, &mut outcome);
                    }
                },
            );
            if forms.len() >= enough || heap >= MAX_BYTES {
                break;
            }
        }
        *self = Self { forms, notes, heap };
        outcome
    }

    /// Moves the candidates whose ranks pass `keep` to the front, in order, and counts them.
    /// Whether one passes is as good as random, so this does not branch on it.
    #[inline(never)]
    pub(super) fn sift(&mut self, mut keep: impl FnMut(u64) -> bool) -> usize {
        const CHUNK: usize = 256;
        let mut offsets = [0_u8; CHUNK];
        let mut end = 0;
        for first in (0..self.notes.len()).step_by(CHUNK) {
            let mut kept = 0;
            for (offset, note) in self.notes[first..].iter().take(CHUNK).enumerate() {
                offsets[kept % CHUNK] = offset as u8;
                kept += usize::from(keep(note >> 8));
            }
            for &offset in &offsets[..kept] {
                self.notes[end] = self.notes[first + usize::from(offset)];
                self.forms.swap(end, first + usize::from(offset));
                end += 1;
            }
        }
        end
    }

    #[inline]
    pub(super) fn truncate<Rules: ?Sized>(
        &mut self,
        kept: usize,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) where
        S: Ranked<Rules>,
    {
        let heap = rules.drop_all(self.forms.drain(kept..)).min(self.heap);
        self.heap -= heap;
        meter.release(heap);
        self.notes.truncate(kept);
    }
}
