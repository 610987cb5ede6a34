//! Divides what was gathered among the processes that own it.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::pipeline::{Inbox, Sorter, of_spills};
use crate::store::sorted::runs::{Known, Layout, RecordFormat, Segment, Workers};

/// Sorted records for one process, by shard.
pub(super) type Share<F> = Vec<(usize, Segment<F>)>;

impl<F: RecordFormat> Sorter<F> {
    /// Merges `inboxes`, which hold only records of `owners` out of `count` processes, and returns the
    /// share of each. The plan allows a worker few writers. With many owners it therefore takes several passes.
    pub(super) fn split(
        &mut self,
        inboxes: Vec<Inbox<'_, F>>,
        owners: Range<usize>,
        count: usize,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Share<F>>, Stop> {
        let width = owners.len().div_ceil(self.plan.runs);
        let way_of = Vec::from_iter((0..count).map(|it| it.saturating_sub(owners.start) / width));
        let ways = way_of[owners.end - 1] + 1;
        let divided = self.divide(inboxes, ways, &way_of, workers, meter)?;
        let mut shares = Vec::new();
        for (share, first) in divided.into_iter().zip(owners.clone().step_by(width)) {
            match first..owners.end.min(first + width) {
                one if one.len() == 1 => shares.push(share),
                several => {
                    let inboxes = of_spills(share);
                    shares.extend(self.split(inboxes, several, count, workers, meter)?);
                }
            }
        }
        Ok(shares)
    }

    /// One pass, in which each record goes the way of its owner.
    fn divide(
        &mut self,
        mut inboxes: Vec<Inbox<'_, F>>,
        ways: usize,
        way_of: &[usize],
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Share<F>>, Stop> {
        let count = self.plan.workers_for(inboxes.iter().map(Inbox::records).sum(), workers, meter);
        self.make_room(count)?;
        let Self { scratch, plan, ledger, .. } = &*self;
        let _blocks = ledger.claim(count * ways * 2 * plan.block)?;
        let mut written = Vec::from_iter((0..count).map(|_| Vec::new()));
        workers.share(&mut written, inboxes.iter_mut(), meter, |written, queue, _, meter| {
            let output = |_| Arc::clone(scratch).writer(plan.buffer);
            let mut outputs = Vec::from_iter((0..ways).map(output));
            for inbox in queue {
                inbox.reduce_spills(scratch, plan, meter)?;
                let writers =
                    outputs.iter_mut().map(|it| F::writer(&mut **it, Layout::Spill, plan));
                let mut writers = Vec::from_iter(writers);
                inbox.merge(Known::NONE, plan, meter, &mut |it| {
                    F::write_by_owner(&mut writers, way_of, it)
                })?;
                inbox.clear(plan);
                for (way, writer) in writers.into_iter().enumerate() {
                    written.extend(F::finish(writer)?.map(|segment| (way, inbox.shard, segment)));
                }
            }
            outputs.iter_mut().try_for_each(|output| output.flush())
        })?;
        self.recycle(inboxes);

        let mut shares = Vec::from_iter((0..ways).map(|_| Share::new()));
        for (way, shard, segment) in written.into_iter().flatten() {
            shares[way].push((shard, segment));
        }
        Ok(shares)
    }
}
