//! The second step: each shard's partitions leave their gatherers for an inbox, which one worker
//! will merge. No record is copied.

use std::borrow::{Borrow, BorrowMut};
use std::cmp::Reverse;
use std::mem;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::blocks::{Bits, Plan, Scratch};
use crate::store::sorted::runs::{
    Buffer, Input, Known, Output, Partitions, RecordFormat, Run, Segment, spill,
};

/// All that is to be merged in one shard.
pub(crate) struct Inbox<'a, F: RecordFormat> {
    pub(crate) shard: usize,
    /// Sorted partition buffers, each with the index of the gatherer that lent it.
    pub(crate) buffers: SmallVec<[(usize, Buffer<F>); 1]>,
    pub(crate) spills: Vec<Segment<F>>,
    pub(crate) runs: &'a [Arc<Run<F>>],
}

impl<F: RecordFormat> Inbox<'_, F> {
    pub(crate) fn segments(&self) -> impl Iterator<Item = &Segment<F>> {
        self.spills.iter().chain(self.runs.iter().filter_map(|run| run.segment(self.shard)))
    }

    /// Frees what has been merged.
    pub(crate) fn clear(&mut self, plan: &Plan) {
        self.spills = Vec::new();
        self.buffers.iter_mut().for_each(|(_, buffer)| buffer.clear(plan));
    }

    /// Merges the smallest spills until the rest can be read at once.
    pub(crate) fn reduce_spills(
        &mut self,
        scratch: &Arc<dyn Scratch>,
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        while self.spills.len() > plan.fan_in {
            self.spills.sort_unstable_by_key(|spill| Reverse(spill.bytes()));
            // No more than can be read at once, nor more than it takes.
            let first = (self.spills.len() - plan.fan_in).max(plan.fan_in - 1);
            let mut output = Arc::clone(scratch).writer(plan.buffer);
            let inputs = self.spills[first..].iter().map(Input::Segment);
            let merged = spill(inputs, Known::NONE, self.shard, &mut *output, plan, meter)?;
            output.flush()?;
            self.spills.truncate(first);
            self.spills.extend(merged);
        }
        Ok(())
    }

    /// Gives `output` each state once, in order, unless it is `known`. Returns how many it gave.
    pub(crate) fn merge(
        &self,
        known: Known<'_, F>,
        plan: &Plan,
        meter: &Meter<'_>,
        output: &mut Output<'_, F>,
    ) -> Result<u64, Stop> {
        let buffers = self.buffers.iter().map(|(_, buffer)| Input::Buffer(&buffer.records));
        let inputs = &mut self.segments().map(Input::Segment).chain(buffers);
        F::merge(inputs, known, self.shard, plan, meter, output)
    }

    /// About how many records there are.
    pub(crate) fn records(&self) -> u64 {
        let buffered = self.buffers.iter().map(|(_, buffer)| buffer.len() as u64);
        buffered.chain(self.segments().map(|segment| segment.bytes() / 4)).sum()
    }
}

/// An inbox for each shard that a gatherer or one of `runs` has records in, in order of shard.
pub(crate) fn exchange<'a, F: RecordFormat>(
    gatherers: &mut [F::Gatherer],
    runs: &'a [Arc<Run<F>>],
) -> Result<Vec<Inbox<'a, F>>, Stop> {
    let used = |it: &F::Gatherer| Borrow::<Partitions<F>>::borrow(it).used;
    let sets = gatherers.iter().map(used).chain(runs.iter().map(|it| it.shards));
    let shards = Bits(sets.fold(0, |all, set| all | set.0));
    let mut inboxes = Vec::new();
    inboxes.try_reserve_exact(shards.count())?;
    for shard in shards {
        inboxes.push(Inbox { shard, buffers: SmallVec::new(), spills: Vec::new(), runs });
    }
    for (lender, partitions) in gatherers.iter_mut().map(partitions::<F>).enumerate() {
        for shard in mem::take(&mut partitions.used) {
            let inbox = &mut inboxes[shards.count_below(shard)];
            inbox.buffers.push((lender, partitions.buffers[shard].lend()));
            if !partitions.spills[shard].is_empty() {
                let spills = mem::take(&mut partitions.spills[shard]);
                inbox.spills.try_reserve_exact(spills.len())?;
                inbox.spills.extend(spills.into_iter().map(|spill| spill.segment));
            }
        }
    }
    Ok(inboxes)
}

/// An inbox for each shard that has any of `spills`, in order of shard.
pub(crate) fn of_spills<'a, F: RecordFormat>(
    spills: Vec<(usize, Segment<F>)>,
) -> Vec<Inbox<'a, F>> {
    let shards = Bits(spills.iter().fold(0, |all, (shard, _)| all | 1 << shard));
    let empty = |shard| Inbox { shard, buffers: SmallVec::new(), spills: Vec::new(), runs: &[] };
    let mut inboxes = Vec::from_iter(shards.map(empty));
    for (shard, spill) in spills {
        inboxes[shards.count_below(shard)].spills.push(spill);
    }
    inboxes
}

/// Gives each buffer back, once it is cleared, for the next layer.
pub(crate) fn recycle<F: RecordFormat>(inboxes: Vec<Inbox<'_, F>>, gatherers: &mut [F::Gatherer]) {
    for inbox in inboxes {
        for (lender, buffer) in inbox.buffers {
            partitions::<F>(&mut gatherers[lender]).buffers[inbox.shard] = buffer;
        }
    }
}

pub(super) fn partitions<F: RecordFormat>(gatherer: &mut F::Gatherer) -> &mut Partitions<F> {
    gatherer.borrow_mut()
}
