//! Runs the three steps on the workers. Together they are an external sort in bounded memory.

use std::mem;
use std::sync::{Arc, Mutex};

use super::exchange::{Inbox, exchange, partitions, recycle};
use super::home::Home;
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw::lock;
use crate::store::sorted::blocks::{BlockWriter, Plan, SHARDS, Scratch, Sizes};
use crate::store::sorted::runs::{
    Context, Fence, Gathering, Known, Layout, Partitions, RecordFormat, Run, Segment, Spill,
    Workers,
};

#[derive(Debug)]
pub(crate) struct Sorter<F: RecordFormat> {
    pub(crate) scratch: Arc<dyn Scratch>,
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) plan: Plan,
    pub(crate) witness: F::Witness,
    /// For the gatherers themselves, and each worker's readers and writers.
    claim: Claim,
    /// One for each worker that has been needed so far.
    gatherers: Vec<F::Gatherer>,
    /// Whether the first holds records from [`add`](Self::add), which are not sorted yet.
    has_unsorted: bool,
}

impl<F: RecordFormat> Sorter<F> {
    /// What a merge lists for each shard.
    const SHARD_BYTES: usize = size_of::<(Inbox<'_, F>, usize, u64, Option<Segment<F>>)>();

    pub(crate) const SIZES: Sizes = Sizes {
        are_varied: F::WORD_BYTES == 0,
        record: F::RECORD_BYTES,
        // A key that varies in length has about as much on the heap.
        fence: size_of::<Fence<F::Key>>() * if F::WORD_BYTES == 0 { 2 } else { 1 },
        spill: size_of::<Spill<F>>(),
        reader: F::READER_BYTES,
    };

    pub(crate) fn new(scratch: Arc<dyn Scratch>, ledger: Arc<Ledger>, plan: Plan) -> Self {
        let (claim, witness) = (ledger.empty(), F::witness(&plan));
        Self { scratch, ledger, plan, witness, claim, gatherers: Vec::new(), has_unsorted: false }
    }

    /// Divides the memory anew, if the number of threads or the bytes of the runs call for that. The
    /// sorter must be empty.
    pub(crate) fn replan(&mut self, workers: &Workers<'_, F>, run_bytes: u64) {
        if let Some(plan) = self.plan.revise(workers.threads(), run_bytes) {
            (self.plan, self.gatherers, self.claim) = (plan, Vec::new(), self.ledger.empty());
        }
    }

    /// Has all later spills go to `scratch`.
    pub(crate) fn spill_to(&mut self, scratch: Arc<dyn Scratch>) {
        for gatherer in &mut self.gatherers {
            partitions::<F>(gatherer).scratch = Arc::clone(&scratch);
        }
        self.scratch = scratch;
    }

    /// Gathers a batch, on the calling thread.
    pub(crate) fn add(&mut self, batch: &[F::Item], meter: &Meter<'_>) -> Result<(), Stop> {
        self.add_gatherers(1)?;
        self.has_unsorted = true;
        F::add(
            partitions::<F>(&mut self.gatherers[0]),
            batch,
            &Context { known: &Known::NONE, meter },
        )
    }

    /// Gathers the neighbours of `frontier`. `visited` counts the states up to that layer. Some that are
    /// `known` may be left out.
    pub(crate) fn gather(
        &mut self,
        frontier: &Run<F>,
        visited: u64,
        known: Known<'_, F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let count = self.plan.workers_for(frontier.states, workers, meter);
        self.add_gatherers(count)?;
        let Self { plan, witness, gatherers, .. } = self;
        let gathering = &Gathering { known, plan, witness, frontier: frontier.states, visited };
        workers.share(
            &mut gatherers[..count],
            frontier.iter(),
            meter,
            |gatherer, queue, moves, meter| {
                for (_, segment) in queue {
                    moves.gather(segment, gatherer, gathering, meter)?;
                }
                F::close(gatherer, &Context { known: &known, meter })
            },
        )
    }

    /// Gives `write` bytes that stand for the `starts`, and returns their number.
    pub(crate) fn digest(
        &self,
        starts: &[Inbox<'_, F>],
        meter: &Meter<'_>,
        write: &mut dyn FnMut(&[u8]),
    ) -> Result<u64, Stop> {
        F::shape(&self.witness).into_iter().for_each(|shape| write(&shape.to_le_bytes()));
        let digest = &mut |batch: &[F::Item]| {
            F::digest(batch, write);
            Ok(())
        };
        starts.iter().map(|inbox| inbox.merge(Known::NONE, &self.plan, meter, digest)).sum()
    }

    /// Takes all that was gathered, and the segments of `runs`, into an inbox for each shard.
    pub(crate) fn exchange<'a>(
        &mut self,
        runs: &'a [Arc<Run<F>>],
        meter: &Meter<'_>,
    ) -> Result<Vec<Inbox<'a, F>>, Stop> {
        if mem::take(&mut self.has_unsorted) {
            partitions::<F>(&mut self.gatherers[0]).close(meter)?;
        }
        exchange(&mut self.gatherers, runs)
    }

    /// Gives the inboxes' buffers back to the gatherers.
    pub(crate) fn recycle(&mut self, mut inboxes: Vec<Inbox<'_, F>>) {
        inboxes.iter_mut().for_each(|inbox| inbox.clear(&self.plan));
        recycle(inboxes, &mut self.gatherers);
    }

    /// Merges `inboxes`, less what is `known`, into a run that `home` can take as its next layer.
    pub(crate) fn merge_layer(
        &mut self,
        inboxes: Vec<Inbox<'_, F>>,
        known: Known<'_, F>,
        home: &mut dyn Home<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Run<F>, Stop> {
        let count = self.plan.workers_for(inboxes.iter().map(Inbox::records).sum(), workers, meter);
        let outputs = home.writers(count, self.plan.buffer);
        self.merge(inboxes, known, outputs, Layout::Layer, workers, meter)
    }

    /// Merges all that was gathered, and `runs`, into a searchable run that owns its volumes.
    pub(crate) fn merge_to_scratch(
        &mut self,
        runs: &[Arc<Run<F>>],
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<F>>, Stop> {
        let inboxes = self.exchange(runs, meter)?;
        let count = self.plan.workers_for(inboxes.iter().map(Inbox::records).sum(), workers, meter);
        let mut outputs: Vec<_> =
            (0..count).map(|_| Arc::clone(&self.scratch).writer(self.plan.buffer)).collect();
        let outputs = outputs.iter_mut().map(|output| &mut **output as _).collect();
        let run = self.merge(inboxes, Known::NONE, outputs, Layout::Searchable, workers, meter)?;
        Ok(Arc::new(run))
    }

    /// Each worker appends to one of `outputs`.
    fn merge(
        &mut self,
        mut inboxes: Vec<Inbox<'_, F>>,
        known: Known<'_, F>,
        mut outputs: Vec<&mut dyn BlockWriter>,
        layout: Layout,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Run<F>, Stop> {
        self.make_room(outputs.len())?;
        let Self { scratch, plan, ledger, .. } = &*self;
        let claim = Mutex::new(ledger.claim(size_of::<Run<F>>() + 16)?);
        let mut merged: Vec<_> = inboxes.iter().map(|inbox| (inbox.shard, 0, None)).collect();
        let tasks = inboxes.iter_mut().zip(&mut merged);
        workers.share(&mut outputs, tasks, meter, |output, queue, _, meter| {
            for (inbox, (_, states, segment)) in queue {
                inbox.reduce_spills(scratch, plan, meter)?;
                let mut writer = F::writer(*output, layout, plan);
                *states = inbox.merge(known, plan, meter, &mut |it| F::write(&mut writer, it))?;
                *segment = F::finish(writer)?;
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

    /// Claims what this number of `workers` hold at most, apart from their partition buffers and caches.
    pub(crate) fn make_room(&mut self, workers: usize) -> Result<(), Stop> {
        let each = size_of::<F::Gatherer>() + self.plan.stream_bytes();
        self.claim.set(self.claim.bytes().max(workers * each + SHARDS * Self::SHARD_BYTES))
    }

    fn add_gatherers(&mut self, count: usize) -> Result<(), Stop> {
        if self.gatherers.len() < count {
            self.make_room(count + self.gatherers.len())?;
            self.gatherers.try_reserve_exact(count - self.gatherers.len())?;
            let new = || Partitions::new(&self.scratch, &self.ledger, self.plan.clone()).into();
            self.gatherers.resize_with(count, new);
        }
        Ok(())
    }
}
