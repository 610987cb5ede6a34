//! The loops of a sweep that call the user's code.

use std::mem;
use std::ops::ControlFlow::Continue;
use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::raw;
use crate::space::Moves;
use crate::state::{Ranked, State};
use crate::store::rank_set::locate;

/// The far ranks that are delivered together.
pub(super) const BATCH: usize = 256;

/// A bitmap up to this size is taken to be in the last cache, where a prefetch costs more than it saves.
const CACHE_BYTES: usize = 16 << 20;

/// One run of parents in `TRIAL_EVERY` tries the near loop, to see whether the moves have changed.
const TRIAL_EVERY: u32 = 32;

pub(super) fn is_in_cache<Word>(bitmap: &[Word]) -> bool {
    size_of_val(bitmap) <= CACHE_BYTES
}

/// Takes far ranks, which may be out of range.
pub(super) type Deliver<'a> = dyn FnMut(&[u64], &mut Meter<'_>) -> Result<(), Stop> + 'a;

/// Where neighbours go. One that is near is marked at once, without a test. The others are delivered
/// in batches.
///
/// No one loop is quick for both kinds, so there is one for each, and the moves so far choose.
pub(super) struct Marker<'a> {
    /// Words that no other thread writes, and the number of the first in the bitmap.
    near: &'a [AtomicUsize],
    first: usize,
    /// The bitmap that `deliver` will use.
    far: &'a [AtomicUsize],
    batch: [u64; BATCH],
    len: usize,
    /// The far neighbours that the near loop has met in this run.
    strays: usize,
    /// The runs that are left to the far loop.
    far_runs: u32,
    deliver: &'a mut Deliver<'a>,
    /// `emit` cannot fail, so a failure waits here.
    outcome: Result<(), Stop>,
}

impl<'a> Marker<'a> {
    #[inline]
    pub(super) fn new(
        near: &'a [AtomicUsize],
        far: &'a [AtomicUsize],
        deliver: &'a mut Deliver<'a>,
    ) -> Self {
        let (batch, outcome) = ([0; _], Ok(()));
        Self { near, first: 0, far, batch, len: 0, strays: 0, far_runs: 0, deliver, outcome }
    }

    /// Lets `window` stand for the words from `first` on.
    pub(super) fn aim(&mut self, window: &'a [AtomicUsize], first: usize) {
        (self.near, self.first) = (window, first);
    }

    pub(super) fn is_scattered(&self) -> bool {
        self.far_runs > 0
    }

    #[inline]
    pub(super) fn far_only(deliver: &'a mut Deliver<'a>) -> Self {
        Self::new(&[], &[], deliver)
    }

    /// Marks the neighbours of each run of parents.
    pub(super) fn expand<'p>(
        &mut self,
        runs: impl IntoIterator<Item = &'p [u64]>,
        kernel: &dyn RankMoves,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        for parents in runs {
            if self.far_runs > 0 || self.near.is_empty() {
                self.far_runs = self.far_runs.saturating_sub(1);
                kernel.expand_far(parents, self, meter)?;
            } else {
                kernel.expand_near(parents, self, meter)?;
                if mem::take(&mut self.strays) > parents.len() {
                    self.far_runs = TRIAL_EVERY;
                }
            }
            self.flush(meter);
            meter.count_expanded(parents.len() as u64);
            self.outcome.clone()?;
        }
        Ok(())
    }

    /// Out of line, so that it takes no registers from the near loop.
    #[cold]
    #[inline(never)]
    fn stray(&mut self, rank: u64, meter: &mut Meter<'_>) {
        raw::prefetch(self.far, locate(rank).0);
        self.batch[self.len] = rank;
        (self.len, self.strays) = (self.len + 1, self.strays + 1);
        if self.len == BATCH {
            self.flush(meter);
        }
    }

    #[inline(never)]
    fn flush(&mut self, meter: &mut Meter<'_>) {
        let len = mem::take(&mut self.len);
        if len > 0 && self.outcome.is_ok() {
            self.outcome = (self.deliver)(&self.batch[..len], meter);
        }
    }
}

pub(super) trait RankMoves {
    /// For moves that mostly stay near.
    fn expand_near(
        &self,
        parents: &[u64],
        marker: &mut Marker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;

    /// Takes every neighbour to be far.
    fn expand_far(
        &self,
        parents: &[u64],
        marker: &mut Marker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;
}

pub(super) type Workers<'a> = crate::threads::Workers<'a, dyn RankMoves + 'a>;

#[inline(always)]
fn for_each_rank<R: Deref, M: Moves<Rules = R, State: Ranked<R::Target>>>(
    moves: &M,
    parents: &[u64],
    meter: &mut Meter<'_>,
    mut take: impl FnMut(u64, &mut Meter<'_>),
) -> Result<(), Stop> {
    let (rules, is_watched) = (&**moves.rules(), meter.is_watched());
    for &parent in parents {
        if is_watched {
            meter.poll_before(Call::Expansion)?;
        }
        moves.each(
            &M::State::unrank(parent, rules),
            #[inline(always)]
            |next| {
                take(next.canonical(rules).rank(rules), meter);
                Continue(())
            },
        )?;
    }
    Ok(())
}

impl<R: Deref, M: Moves<Rules = R, State: Ranked<R::Target>>> RankMoves for M {
    fn expand_near(
        &self,
        parents: &[u64],
        marker: &mut Marker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Marker { near, first, .. } = *marker;
        for_each_rank(
            self,
            parents,
            meter,
            #[inline(always)]
            |rank, meter| {
                let (word, bit) = locate(rank);
                match near.get(word.wrapping_sub(first)) {
                    Some(word) => word.store(word.load(Relaxed) | bit, Relaxed),
                    None => marker.stray(rank, meter),
                }
            },
        )
    }

    fn expand_far(
        &self,
        parents: &[u64],
        marker: &mut Marker<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Marker { far, mut len, .. } = *marker;
        let tested = if is_in_cache(far) { far } else { &[] };
        for_each_rank(
            self,
            parents,
            meter,
            #[inline(always)]
            |rank, meter| {
                let (word, bit) = locate(rank);
                marker.batch[len % BATCH] = rank;
                // Whether it is new is as good as random, so this does not branch on that.
                len += match tested.get(word) {
                    Some(word) => usize::from(word.load(Relaxed) & bit == 0),
                    None => {
                        raw::prefetch(far, word);
                        1
                    }
                };
                if len == BATCH {
                    marker.len = mem::take(&mut len);
                    marker.flush(meter);
                }
            },
        )?;
        marker.len = len;
        Ok(())
    }
}
