//! Makes a layer from the bottom up (Beamer, Asanović and Patterson, 2012): each unknown rank looks among
//! its predecessors for a known one, and stops at the first.
//!
//! A known predecessor of an unknown rank can only be in the frontier, so the frontier itself is not read.

use std::ops::ControlFlow::Continue;
use std::ops::Deref;

use super::bitmap::Drain;
use super::frontier::Frontier;
use super::sweep::Sweep;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;
use crate::state::{Ranked, State};
use crate::store::rank_set::{WORD_BITS, locate};
use crate::store::traits::{Aim, Layered, RoundTrip, Sample, Sampled, Start, Step};
use crate::threads::{Executor, Workers};

/// The words that a worker scans at a time.
const PART: usize = 1 << 10;

/// The loop that calls the user's code, over the moves that lead against the sweep.
pub(super) trait Scan {
    /// Marks each of `ranks` that is one move from a `known` rank, in the words from some first one on.
    fn scan(
        &self,
        ranks: &[u64],
        known: &[usize],
        marks: (&mut [usize], usize),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;
}

pub(super) type Scanners<'a> = Workers<'a, dyn Scan + 'a>;

impl<R: Deref, M: Moves<Rules = R, State: Ranked<R::Target>>> Scan for M {
    fn scan(
        &self,
        ranks: &[u64],
        known: &[usize],
        (marks, first): (&mut [usize], usize),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (rules, is_watched) = (&**self.rules(), meter.is_watched());
        for &rank in ranks {
            if is_watched {
                meter.poll_before(Call::Expansion)?;
            }
            let (state, mut is_reached) = (M::State::unrank(rank, rules), false);
            self.each(
                &state,
                #[inline(always)]
                |previous| {
                    if !is_reached {
                        let (word, bit) = locate(previous.canonical(rules).rank(rules));
                        is_reached = known.get(word).is_some_and(|word| word & bit != 0);
                    }
                    Continue(())
                },
            )?;
            // A rank in a gap, or that of a state which is not canonical, stands for no state.
            if is_reached && state.canonical(rules).rank(rules) == rank {
                let (word, bit) = locate(rank);
                marks[word - first] |= bit;
            }
        }
        meter.count_expanded(ranks.len() as u64);
        Ok(())
    }
}

impl Frontier {
    /// Whether it is wide, and has more ranks than are unknown. A scan then makes fewer moves even if it
    /// finds nothing.
    pub(super) fn suits_scan(&self, meter: &Meter<'_>) -> bool {
        let unknown = self.seen.set.size - meter.counts.visited;
        !self.bitmap.is_empty() && self.len > unknown.max(meter.thresholds.shared_layer)
    }

    /// Marks the next layer in `seen`, and empties the frontier's bitmap.
    pub(super) fn scan(
        &mut self,
        scanners: &Scanners<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (size, known) = (self.seen.set.size, &self.seen.before[..]);
        let parts = self.seen.set.bitmap.chunks_mut(PART).zip(self.bitmap.chunks_mut(PART));
        let (workers, parts) = (&mut vec![(); scanners.threads()], parts.zip((0..).step_by(PART)));
        scanners.share(workers, parts, meter, |(), parts, kernel, meter| {
            let mut drain = Drain::new();
            for ((seen, unknown), first) in parts {
                let base = first as u64 * WORD_BITS;
                for ((unknown, seen), base) in
                    unknown.iter_mut().zip(&*seen).zip((base..).step_by(WORD_BITS as usize))
                {
                    let past_size =
                        usize::MAX.unbounded_shl(size.saturating_sub(base).min(WORD_BITS) as u32);
                    *unknown = !(seen | past_size);
                }
                let mut cursor = 0;
                while let ranks @ [_, ..] = drain.take(unknown, &mut cursor, base) {
                    kernel.scan(ranks, known, (seen, first), meter)?;
                }
            }
            Ok(())
        })
    }
}

/// A sweep that also has the moves `against` its direction.
pub(crate) struct TwoWay<'a, M> {
    pub(crate) sweep: &'a mut Sweep,
    pub(crate) against: &'a Executor<M>,
}

impl<S: Ranked<R::Target>, R: Deref, M: Moves<State = S, Rules = R>> Layered<S, R>
    for TwoWay<'_, M>
{
    const ROUND_TRIP: Option<RoundTrip<S, R>> = <Sweep as Layered<S, R>>::ROUND_TRIP;

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        _: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        self.sweep.add_start(form, rules, &mut Aim::Nothing, meter)
    }

    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        _: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        let scanners = self.against.workers(|moves| moves as &dyn Scan);
        self.sweep
            .advance(&executor.workers(|moves| moves as _), Some(&scanners), meter)
            .map(Step::Whole)
    }

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        self.sweep.sample(sample, rules, visit)
    }

    fn clear(&mut self) {
        *self.sweep = Sweep::default();
    }
}
