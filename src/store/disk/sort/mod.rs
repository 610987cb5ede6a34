//! An external sort in bounded memory. Groups are gathered in any order, and then settled into a
//! run, a shard at a time, without repeats and without the states that are known already.

mod buckets;
mod gatherer;
mod merge;
mod sieve;
mod window;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::Arc;

use self::buckets::merge_segments;
pub(super) use self::gatherer::Gatherer;
use self::merge::merge;
pub(super) use self::sieve::Known;
use self::sieve::Sieve;
use super::crew::Crew;
use super::folder::{Folder, Name};
use super::group::Group;
use super::plan::Plan;
use super::reader::Reader;
use super::run::{Run, Segment};
use super::shards::Shards;
use super::writer::{Outlet, Writer};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

#[derive(Debug)]
pub(super) struct Sorter<W> {
    folder: Arc<Folder>,
    pub(super) plan: Plan,
    /// One for each worker that has been needed so far.
    gatherers: Vec<Gatherer<W>>,
    /// Whether the first holds groups from [`add`](Self::add), which are not sorted yet.
    has_loose: bool,
}

impl<W: Word> Sorter<W> {
    pub(super) fn new(folder: &Arc<Folder>, plan: Plan) -> Self {
        let gatherers = vec![Gatherer::new(folder, plan)];
        Self { folder: Arc::clone(folder), plan, gatherers, has_loose: false }
    }

    /// What the workers hold, with their file buffers at their largest.
    pub(super) fn bytes(&self) -> usize {
        self.gatherers.iter().map(|it| it.bytes() + self.plan.file_bytes()).sum()
    }

    /// The number of workers for so many states or groups.
    pub(super) fn workers_for(&self, work: u64, crew: &impl Crew) -> usize {
        crew.size_for(work).min(self.plan.workers)
    }

    pub(super) fn add(&mut self, group: Group<W>, meter: &Meter<'_>) -> Result<(), Stop> {
        self.has_loose = true;
        self.gatherers[0].buckets.add(group, meter)
    }

    /// Has `expand` put the neighbours of each segment of `frontier` into a gatherer.
    pub(super) fn gather<C: Crew>(
        &mut self,
        frontier: &Run<W>,
        crew: &mut C,
        meter: &mut Meter<'_>,
        expand: impl Fn(
            &mut C::Moves,
            Reader<'_, W>,
            &mut Gatherer<W>,
            &mut Meter<'_>,
        ) -> Result<(), Stop>
        + Sync,
    ) -> Result<(), Stop> {
        let (workers, plan) = (self.workers_for(frontier.states, crew), self.plan);
        while self.gatherers.len() < workers {
            self.gatherers.push(Gatherer::new(&self.folder, plan));
        }
        // A thin layer must not pay for emptying a large cache.
        let slots = (frontier.states.clamp(2, plan.cache as u64) as usize).next_power_of_two();
        let hands = &mut self.gatherers[..workers];
        crew.run(frontier.shards(), hands, meter, |gatherer, queue, moves, meter| {
            gatherer.open(slots)?;
            while let Some((_, segment)) = frontier.next_in(queue) {
                expand(moves, Reader::new(segment, &plan), gatherer, meter)?;
            }
            gatherer.close(meter)
        })
    }

    /// Writes what was gathered and the runs `with`, less what is `known`, to files of states.
    /// Each worker appends to one of `outlets`.
    pub(super) fn settle(
        &mut self,
        with: &[Arc<Run<W>>],
        known: Known<'_, W>,
        outlets: &mut Vec<Outlet>,
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<W>>, Stop> {
        self.settle_to(Name::States, outlets, (with, known), crew, meter)
    }

    /// Writes what was gathered and the runs `with` to scratch files, which the run owns.
    pub(super) fn settle_to_scratch(
        &mut self,
        with: &[Arc<Run<W>>],
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<W>>, Stop> {
        self.settle_to(Name::Scratch, &mut Vec::new(), (with, Known::of(&[])), crew, meter)
    }

    fn settle_to(
        &mut self,
        name: fn(u64) -> Name,
        outlets: &mut Vec<Outlet>,
        (with, known): (&[Arc<Run<W>>], Known<'_, W>),
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<W>>, Stop> {
        if std::mem::take(&mut self.has_loose) {
            self.gatherers[0].close(meter)?;
        }
        let (mut shards, mut work) = (Shards::default(), 0);
        for Gatherer { buckets, .. } in &self.gatherers {
            (shards, work) = (shards.union(buckets.used), work + buckets.added);
        }
        for run in with {
            (shards, work) = (shards.union(run.shards()), work + run.bytes() / 4);
        }
        let workers = self.workers_for(work, crew);
        while outlets.len() < workers {
            outlets.push(Outlet::new(&self.folder, name, &self.plan));
        }
        let mut hands: Vec<_> = outlets[..workers].iter_mut().map(|it| (it, Vec::new())).collect();
        crew.run(shards, &mut hands, meter, |(outlet, settled), queue, _, meter| {
            while let Some(shard) = queue.pop() {
                let (states, segment) = self.settle_shard(shard, with, known, outlet, meter)?;
                settled.extend(segment.map(|segment| (shard, states, segment)));
            }
            outlet.flush()
        })?;
        self.gatherers.iter_mut().for_each(|gatherer| gatherer.buckets.clear());

        let mut settled: Vec<_> = hands.into_iter().flat_map(|(_, settled)| settled).collect();
        settled.sort_unstable_by_key(|&(shard, ..)| shard);
        let mut run = Run::of_size(settled.iter().map(|&(_, states, _)| states).sum());
        settled.into_iter().for_each(|(shard, _, segment)| run.push(shard, segment));
        Ok(Arc::new(run))
    }

    /// Returns the number of states that it wrote, and where they lie.
    fn settle_shard(
        &self,
        shard: u8,
        with: &[Arc<Run<W>>],
        known: Known<'_, W>,
        outlet: &mut Outlet,
        meter: &Meter<'_>,
    ) -> Result<(u64, Option<Segment<W>>), Stop> {
        let (plan, spills) = (&self.plan, self.few_spills(shard, meter)?);
        let segments =
            spills.iter().map(|it| &**it).chain(with.iter().filter_map(|it| it.segment(shard)));
        let buckets = self.gatherers.iter().map(|it| Reader::of(it.buckets.bucket(shard)));
        let mut readers: Vec<_> = segments.map(|it| Reader::new(it, plan)).chain(buckets).collect();

        let mut writer = Writer::new(outlet, plan.fences);
        let states = merge(&mut readers, &mut Sieve::new(known, shard, plan), &mut writer, meter)?;
        Ok((states, writer.finish()?))
    }

    /// Every worker's spills of a shard, merged until they are few enough to be read at once.
    fn few_spills(&self, shard: u8, meter: &Meter<'_>) -> Result<Vec<Cow<'_, Segment<W>>>, Stop> {
        let all = self.gatherers.iter().flat_map(|it| it.buckets.spills(shard));
        let mut spills: Vec<_> = all.map(Cow::Borrowed).collect();
        if spills.len() > self.plan.fan {
            let mut outlet = Outlet::new(&self.folder, Name::Scratch, &self.plan);
            while spills.len() > self.plan.fan {
                spills.sort_unstable_by_key(|spill| Reverse(spill.bytes()));
                // The smallest: no more than can be read at once, nor more than it takes.
                let first = (spills.len() - self.plan.fan).max(self.plan.fan - 1);
                let smallest = spills[first..].iter().map(|spill| &**spill);
                let merged = merge_segments(smallest, &mut outlet, &self.plan, meter)?;
                spills.truncate(first);
                spills.extend(merged.map(Cow::Owned));
            }
            outlet.flush()?;
        }
        Ok(spills)
    }
}
