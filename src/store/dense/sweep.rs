//! The dense store, as the engines see it.

use std::mem;
use std::ops::Deref;

use super::bitmap;
use super::bottom_up::{Scan, Scanners};
use super::cells::{Cells, Stamp};
use super::frontier::Frontier;
use super::kernel::{RankMoves, Workers};
use crate::check::laws;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::Moves;
use crate::state::{Ranked, Reversible};
use crate::store::traits::{Layered, Reusable, RoundTrip, Sample, Sampled, Start, Step, StopAt};
use crate::threads::Executor;

/// The words of the frontier's bitmap that a worker stamps at a time.
const PART: usize = 1 << 12;

#[derive(Debug, Default)]
pub struct Sweep {
    frontier: Frontier,
    /// The layers that are whole.
    layers: u64,
    /// Where it notes the depth of each rank, if that is wanted.
    pub(crate) cells: Option<Cells>,
}

impl Sweep {
    pub(crate) fn keep_depths(&mut self, size: u64, meter: &Meter<'_>) -> Result<(), Stop> {
        Cells::new(size, Cells::bits_for(0), meter).map(|cells| self.cells = Some(cells))
    }

    /// Makes the next layer, and returns its size.
    pub(super) fn advance(
        &mut self,
        workers: &Workers<'_>,
        scanners: Option<&Scanners<'_>>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        let made = self.frontier.advance(workers, scanners, meter);
        meter.count_visited(mem::take(&mut self.frontier.seen.uncounted)).and(made)?;
        self.layers += 1;
        self.stamp(workers, meter).map(|()| self.frontier.len)
    }

    /// Notes the frontier's depth in the cells, if there are any.
    fn stamp(&mut self, workers: &Workers<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let (Some(cells), Frontier { seen, list, bitmap, len, .. }) =
            (&mut self.cells, &self.frontier)
        else {
            return Ok(());
        };
        if *len > 0 && Cells::bits_for(self.layers) > cells.bits() {
            cells.widen(seen.set.size, meter)?;
        }
        let (stamp, cells) =
            (Stamp { bits: cells.bits(), depth: self.layers - 1 }, cells.bytes_mut());
        list.iter().for_each(|&rank| stamp.rank(cells, rank as usize));
        let parts = cells
            .chunks_mut(PART * size_of::<usize>() * stamp.bits as usize)
            .zip(bitmap.chunks(PART));
        let count = workers.count_for(*len, meter).min(parts.len().max(1));
        workers.share(&mut vec![(); count], parts, meter, |(), mut parts, _, meter| {
            parts.try_for_each(|(cells, words)| meter.poll().map(|()| stamp.bitmap(cells, words)))
        })
    }
}

/// A sweep only counts, so it never stops within a layer.
impl<S: Ranked<R::Target>, R: Deref> Layered<S, R> for Sweep {
    const ROUND_TRIP: Option<RoundTrip<S, R>> =
        Some(|form, rules| Ok(laws::rank_round_trips(form, &**rules)?));

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        _: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        let seen = &mut self.frontier.seen;
        seen.set.fit_to(S::size(rules), meter)?;
        seen.insert(&[form.rank(rules)], meter)?;
        meter.count_visited(mem::take(&mut seen.uncounted)).map(|()| Start::Added)
    }

    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        _: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        self.advance(&executor.workers(|moves| moves as &dyn RankMoves), None, meter)
            .map(|states| Step::Whole { states })
    }

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let Frontier { list, bitmap, len, .. } = &self.frontier;
        let mut ranks = sample
            .places(list.len())
            .map(|at| list[at])
            .chain(bitmap::sample(bitmap, *len, sample));
        ranks.try_for_each(|rank| visit(&S::unrank(rank, rules)))
    }
}

impl Reusable for Sweep {
    fn clear(&mut self) {
        *self = Self::default();
    }
}

impl crate::store::traits::SyncStore for Sweep {}

/// A sweep that may make a layer from the bottom up.
pub(crate) struct TwoWay<'a>(pub(crate) &'a mut Sweep);

impl<S: Ranked<R::Target> + Reversible<R::Target>, R: Deref> Layered<S, R> for TwoWay<'_> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = <Sweep as Layered<S, R>>::ROUND_TRIP;

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        _: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        self.0.add_start(form, rules, &mut StopAt::Nothing, meter)
    }

    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        _: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        let scanners = executor.workers(|moves| moves as &dyn Scan);
        self.0
            .advance(&executor.workers(|moves| moves as _), Some(&scanners), meter)
            .map(|states| Step::Whole { states })
    }

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        self.0.sample(sample, rules, visit)
    }
}

impl Reusable for TwoWay<'_> {
    fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::WorkerMeter;
    use crate::space::neighbours_under;
    use crate::state::State;

    const FAN: u64 = 1000;

    /// From the start to each of `FAN` states, and from the last of those on for ever.
    struct Broom;

    impl State<Broom> for u64 {
        fn neighbours(&self, _: &Broom, emit: impl FnMut(Self)) {
            (self + 1..=if *self == 0 { FAN } else { self + 1 }).for_each(emit);
        }
    }

    impl Ranked<Broom> for u64 {
        fn size(_: &Broom) -> u64 {
            100 * FAN
        }

        fn rank(&self, _: &Broom) -> u64 {
            *self
        }

        fn unrank(rank: u64, _: &Broom) -> Self {
            rank
        }
    }

    #[test]
    fn thin_layers_after_a_wide_one_make_no_pass_over_the_bitmaps() {
        let (meter, mut sweep): (&mut Meter<'_>, _) =
            (&mut WorkerMeter::unlimited(), Sweep::default());
        let executor = Executor::on_caller(neighbours_under::<u64, _>(&Broom));
        sweep.add_start(0, &&Broom, &mut StopAt::Nothing, meter).unwrap();
        let layers = (0..5000).map(|_| {
            sweep.expand(&executor, &mut StopAt::Nothing, meter).unwrap();
            let Frontier { seen, bitmap, len, .. } = &sweep.frontier;
            (*len, bitmap.len() + seen.before.len())
        });
        let passed: Vec<_> = layers.filter(|&(_, words)| words > 0).map(|(len, _)| len).collect();
        assert_eq!(passed, [FAN]);
    }
}
