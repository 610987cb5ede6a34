//! Runs the three steps on the workers. Together they are an external sort in bounded memory.

use std::mem;
use std::sync::{Arc, Mutex};

use super::exchange::{Inbox, exchange, recycle};
use super::home::Home;
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw::lock;
use crate::state::Word;
use crate::store::sorted::blocks::{BlockWriter, Plan, SHARDS, Scratch, Sizes};
use crate::store::sorted::words::{
    Context, Fence, Gatherer, Group, Known, Layout, Reader, Run, Segment, Spill, Workers, Writer,
};

#[derive(Debug)]
pub(crate) struct Sorter<W> {
    pub(crate) scratch: Arc<dyn Scratch>,
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) plan: Plan,
    /// For the gatherers themselves, and each worker's readers and writers.
    claim: Claim,
    /// One for each worker that has been needed so far.
    gatherers: Vec<Gatherer<W>>,
    /// Whether the first holds groups from [`add`](Self::add), which are not sorted yet.
    has_unsorted: bool,
}

impl<W: Word> Sorter<W> {
    /// What a merge lists for each shard.
    const SHARD_BYTES: usize = size_of::<(Inbox<'_, W>, usize, u64, Option<Segment<W>>)>();

    pub(crate) const SIZES: Sizes = Sizes {
        record: size_of::<Group<W>>(),
        fence: size_of::<Fence<W>>(),
        spill: size_of::<Spill<W>>(),
        reader: size_of::<Reader<'_, W>>(),
    };

    pub(crate) fn new(scratch: Arc<dyn Scratch>, ledger: Arc<Ledger>, plan: Plan) -> Self {
        let claim = ledger.empty();
        Self { scratch, ledger, plan, claim, gatherers: Vec::new(), has_unsorted: false }
    }

    /// What it holds while it has only gathered the starts.
    pub(crate) fn bytes(&self, starts: &[Inbox<'_, W>]) -> usize {
        let buffers =
            starts.iter().flat_map(|inbox| &inbox.buffers).map(|(_, buffer)| buffer.claim.bytes());
        self.claim.bytes() + self.plan.spill_bytes() + buffers.sum::<usize>()
    }

    /// Divides the memory anew, if the number of threads or the bytes of the runs call for that. The
    /// sorter must be empty.
    pub(crate) fn replan(&mut self, workers: &Workers<'_, W>, run_bytes: u64) {
        if let Some(plan) = self.plan.revise(workers.threads(), run_bytes) {
            (self.plan, self.gatherers, self.claim) = (plan, Vec::new(), self.ledger.empty());
        }
    }

    /// Gathers some groups, on the calling thread.
    pub(crate) fn add(&mut self, groups: &[Group<W>], meter: &Meter<'_>) -> Result<(), Stop> {
        self.has_unsorted = true;
        let (partitions, known) = (&mut self.gatherers(1)?[0].partitions, &Known::NONE);
        groups.iter().try_for_each(|&group| partitions.add(group, &Context { known, meter }))
    }

    /// Gathers the neighbours of `frontier`. Some that are `known` may be left out.
    pub(crate) fn gather(
        &mut self,
        frontier: &Run<W>,
        known: &Known<'_, W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let plan = self.plan;
        // A thin layer must not pay for emptying a large cache.
        let slots = (frontier.states.clamp(2, plan.cache as u64) as usize).next_power_of_two();
        let gatherers = self.gatherers(plan.workers_for(frontier.states, workers, meter))?;
        workers.share(gatherers, frontier.iter(), meter, |gatherer, queue, moves, meter| {
            gatherer.open(slots);
            for (_, segment) in queue {
                moves.gather(Reader::new(segment, &plan), gatherer, known, meter)?;
            }
            gatherer.close(&Context { known, meter })
        })
    }

    /// Takes all that was gathered, and the segments of `runs`, into an inbox for each shard.
    pub(crate) fn exchange<'a>(
        &mut self,
        runs: &'a [Arc<Run<W>>],
        meter: &Meter<'_>,
    ) -> Result<Vec<Inbox<'a, W>>, Stop> {
        if mem::take(&mut self.has_unsorted) {
            self.gatherers[0].partitions.close(meter)?;
        }
        exchange(&mut self.gatherers, runs)
    }

    /// Gives the inboxes' buffers back to the gatherers.
    pub(crate) fn recycle(&mut self, mut inboxes: Vec<Inbox<'_, W>>) {
        inboxes.iter_mut().for_each(|inbox| inbox.clear(&self.plan));
        recycle(inboxes, &mut self.gatherers);
    }

    /// Merges `inboxes`, less what is `known`, into a run that `home` can take as its next layer.
    pub(crate) fn merge_layer(
        &mut self,
        inboxes: Vec<Inbox<'_, W>>,
        known: Known<'_, W>,
        home: &mut dyn Home<W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Run<W>, Stop> {
        let count = self.plan.workers_for(inboxes.iter().map(Inbox::groups).sum(), workers, meter);
        let outputs = home.writers(count, self.plan.buffer);
        self.merge(inboxes, known, (outputs, Layout::Layer), workers, meter)
    }

    /// Merges all that was gathered, and `runs`, into a searchable run that owns its volumes.
    pub(crate) fn merge_to_scratch(
        &mut self,
        runs: &[Arc<Run<W>>],
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<W>>, Stop> {
        let inboxes = self.exchange(runs, meter)?;
        let count = self.plan.workers_for(inboxes.iter().map(Inbox::groups).sum(), workers, meter);
        let mut outputs: Vec<_> =
            (0..count).map(|_| Arc::clone(&self.scratch).writer(self.plan.buffer)).collect();
        let outputs = outputs.iter_mut().map(|output| &mut **output as _).collect();
        let run =
            self.merge(inboxes, Known::NONE, (outputs, Layout::Searchable), workers, meter)?;
        Ok(Arc::new(run))
    }

    /// Each worker appends to one of `outputs`.
    fn merge(
        &mut self,
        mut inboxes: Vec<Inbox<'_, W>>,
        known: Known<'_, W>,
        (mut outputs, layout): (Vec<&mut dyn BlockWriter>, Layout),
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Run<W>, Stop> {
        self.make_room(outputs.len())?;
        let Self { scratch, plan, ledger, .. } = &*self;
        let claim = Mutex::new(ledger.claim(size_of::<Run<W>>() + 16)?);
        let mut merged: Vec<_> = inboxes.iter().map(|inbox| (inbox.shard, 0, None)).collect();
        let tasks = inboxes.iter_mut().zip(&mut merged);
        workers.share(&mut outputs, tasks, meter, |output, queue, _, meter| {
            for (inbox, (_, states, segment)) in queue {
                inbox.reduce_spills(scratch, plan, meter)?;
                let mut writer = Writer::new(*output, layout, plan);
                *states = inbox.merge(known, plan, meter, &mut |groups| writer.push(groups))?;
                *segment = writer.finish()?;
                inbox.clear(plan);
                lock(&claim).add(segment.as_ref().map_or(0, Segment::own_bytes))?;
            }
            output.flush()
        })?;
        self.recycle(inboxes);

        let mut run = Run::of_size(merged.iter().map(|&(_, states, _)| states).sum());
        run.claim = Some(lock(&claim).split_off());
        run.segments.try_reserve_exact(merged.iter().filter(|(.., it)| it.is_some()).count())?;
        for (shard, _, segment) in merged {
            segment.into_iter().for_each(|segment| run.push(shard, segment));
        }
        Ok(run)
    }

    /// Claims what so many workers hold at most, apart from their partition buffers and caches.
    pub(crate) fn make_room(&mut self, workers: usize) -> Result<(), Stop> {
        let each = size_of::<Gatherer<W>>() + self.plan.stream_bytes();
        self.claim.set(self.claim.bytes().max(workers * each + SHARDS * Self::SHARD_BYTES))
    }

    fn gatherers(&mut self, count: usize) -> Result<&mut [Gatherer<W>], Stop> {
        if self.gatherers.len() < count {
            self.make_room(count + self.gatherers.len())?;
            self.gatherers.try_reserve_exact(count - self.gatherers.len())?;
            self.gatherers
                .resize_with(count, || Gatherer::new(&self.scratch, &self.ledger, self.plan));
        }
        Ok(&mut self.gatherers[..count])
    }
}
