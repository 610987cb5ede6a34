//! A sweep that notes the depth of each layer in a table.

use std::marker::PhantomData;

use super::cells::{Cells, Stamp};
use super::kernel::Kernel;
use super::{Executor, Sweep};
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Direction, Moves, Ranker};
use crate::store::{Buffers, Layer, Layered, RoundTrip, Sample, Sampled, Visitor};
#[cfg(feature = "parallel")]
use crate::{store::Shared, threads::Pool};

/// The words of the frontier's bitmap that a worker stamps at a time.
const PART: usize = 1 << 12;

/// It follows moves in the direction `D`.
#[derive(Debug)]
pub struct Tabulator<D> {
    sweep: Sweep,
    pub(crate) cells: Cells,
    direction: PhantomData<D>,
}

impl<D> Tabulator<D> {
    pub(crate) fn new(size: u64, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        let cells = Cells::new(size, Cells::bits_for(0), meter)?;
        Ok(Self { sweep: Sweep::default(), cells, direction: PhantomData })
    }

    fn expand_by<S>(
        &mut self,
        executor: &Executor<'_>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.sweep.expand(executor, visitor)?;
        self.stamp(visitor.tally.layers as u64, executor, visitor.meter).map(|()| Layer::Whole)
    }

    fn stamp(
        &mut self,
        depth: u64,
        executor: &Executor<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Sweep { seen, list, bitmap, frontier_len, .. } = &self.sweep;
        if *frontier_len > 0 && Cells::bits_for(depth + 1) > self.cells.bits() {
            self.cells.widen(seen.set.size, meter)?;
        }
        let (stamp, cells) = (Stamp { bits: self.cells.bits(), depth }, self.cells.bytes_mut());
        list.iter().for_each(|&rank| stamp.rank(cells, rank as usize));
        let parts = cells
            .chunks_mut(PART * size_of::<usize>() * stamp.bits as usize)
            .zip(bitmap.chunks(PART));
        let workers = executor
            .workers_for(*frontier_len, meter.limits.low_thresholds)
            .min(parts.len().max(1));
        executor.share(&mut vec![(); workers], parts, meter, |(), mut parts, _, meter| {
            parts.try_for_each(|(cells, words)| meter.poll().map(|()| stamp.bitmap(cells, words)))
        })
    }
}

impl<D> Buffers for Tabulator<D> {
    fn clear(&mut self) {
        self.sweep.clear();
    }
}

impl<S: Clone + Eq, R: Ranker<S>, D: Direction<S, R>> Layered<S, R> for Tabulator<D> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = <Sweep as Layered<S, R>>::ROUND_TRIP;

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        self.sweep.sample(sample, rules, visit)
    }

    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop> {
        Layered::add_start(&mut self.sweep, form, rules, visitor)
    }

    fn expand(
        &mut self,
        _: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_by(&Executor::Caller(&Kernel::<S, R, D>::of(rules)), visitor)
    }
}

#[cfg(feature = "parallel")]
impl<S: Clone + Eq, R: Ranker<S> + Sync, D: Direction<S, R>> Shared<S, R> for Tabulator<D> {
    fn expand_shared(
        &mut self,
        _: &mut (impl Moves<S> + Clone + Sync),
        rules: &R,
        pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_by(&Executor::Pool(pool, &Kernel::<S, R, D>::of(rules)), visitor)
    }
}
