//! One query's walk through the layers: gather the frontier's neighbours, settle them, archive them.

use std::hash::Hasher;
use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::archive::Archive;
use super::crew::Crew;
use super::group::Group;
use super::manifest::Identity;
use super::moves;
use super::plan::{DEFAULT_MEMORY, MIN_MEMORY, Plan};
use super::reader::{Reader, for_each_group};
use super::run::Run;
use super::seen::Seen;
use super::sort::{Known, Sorter};
use crate::error::{Cause, Stop};
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::{Packed, Word};

#[derive(Debug)]
pub(super) struct Query<W> {
    archive: Archive<W>,
    sorter: Sorter<W>,
    /// Made when the first new layer needs it, and never under `frontier_only`.
    seen: Option<Seen<W>>,
    memory: usize,
    threads: usize,
    /// The bytes that the meter has been told of.
    claimed: usize,
}

impl<W: Word> Query<W> {
    pub(super) fn open(
        folder: &Path,
        identity: Identity,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let memory = meter.hand_over_memory().unwrap_or(DEFAULT_MEMORY);
        if memory < MIN_MEMORY {
            return Err(Cause::TooLittleMemory { given: memory, least: MIN_MEMORY }.into());
        }
        let archive = Archive::open(folder, identity, meter)?;
        let sorter = Sorter::new(&archive.folder, Plan::new::<W>(memory, 1));
        Ok(Self { archive, sorter, seen: None, memory, threads: 1, claimed: 0 })
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.sorter.plan
    }

    /// The layer that was reached last.
    pub(super) fn newest(&self) -> &Arc<Run<W>> {
        &self.archive.last[1]
    }

    pub(super) fn add_start(&mut self, word: W, meter: &Meter<'_>) -> Result<(), Stop> {
        self.sorter.add(Group::of(word), meter)
    }

    /// Reaches layer 0.
    pub(super) fn settle_starts(
        &mut self,
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Self { archive, sorter, .. } = self;
        let starts = sorter.settle_to_scratch(&[], crew, meter)?;
        let mut digest = XxHash64::default();
        for_each_group(&starts, &sorter.plan, meter, |group| {
            digest.write(&group.key.into().to_le_bytes());
            digest.write(&group.members.to_le_bytes());
            Ok(())
        })?;
        archive.claim(digest.finish())?;
        if !archive.replay()? {
            let layer =
                sorter.settle(&[starts], Known::of(&[]), &mut archive.outlets, crew, meter)?;
            archive.append(layer)?;
        }
        self.account(meter)
    }

    /// Reaches the next layer.
    pub(super) fn advance<'r, Rules: ?Sized + 'r, S: Packed<Rules, Word = W>>(
        &mut self,
        crew: &mut impl Crew<Moves: Moves<S, Forms = &'r Rules>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if self.archive.replay()? {
            return Ok(());
        }
        self.fit_to(crew);
        if !self.archive.identity.is_frontier_only {
            self.remember_frontier(crew, meter)?;
        }
        let Self { archive, sorter, seen, .. } = self;
        sorter.gather(&archive.last[1], crew, meter, moves::gather)?;
        // In an undirected space, no move leads farther back than the layer before the frontier.
        let known = seen.as_ref().map_or(Known::of(&archive.last), Seen::known);
        let layer = sorter.settle(&[], known, &mut archive.outlets, crew, meter)?;
        archive.append(layer)?;
        self.account(meter)
    }

    /// Shows `visit` the parent of `word`, which is in the newest layer, and so on back to a start.
    /// No parents are stored, so each is the first state of its layer that has the right move.
    pub(super) fn trace<'r, Rules: ?Sized + 'r, S: Packed<Rules, Word = W>>(
        &mut self,
        mut word: W,
        crew: &mut impl Crew<Moves: Moves<S, Forms = &'r Rules>>,
        meter: &mut Meter<'_>,
        mut visit: impl FnMut(W, &mut Meter<'_>) -> Result<(), Cause>,
    ) -> Result<(), Stop> {
        self.fit_to(crew);
        self.archive.commit()?;
        let Archive { journal, manifest, layers, .. } = &self.archive;
        let (mut records, mut offsets) = (journal.records(manifest), Vec::new());
        for _ in 0..*layers {
            meter.push(&mut offsets, records.offset())?;
            records.next(manifest)?;
        }
        for record in offsets.windows(2).rev() {
            let layer = journal.records_in(record[0]..record[1]).next(manifest)?;
            let (mut parents, plan) =
                (vec![None; self.sorter.workers_for(layer.states, crew)], self.plan());
            crew.run(layer.shards(), &mut parents, meter, |parent, queue, moves, meter| {
                while let Some((shard, segment)) = layer.next_in(queue) {
                    if let Some(found) =
                        moves::find_parent(moves, Reader::new(segment, plan), word, meter)?
                    {
                        // Every lower shard has been taken, so the first parent is still found.
                        queue.close();
                        *parent = Some((shard, found));
                    }
                }
                Ok(())
            })?;
            (_, word) = parents.into_iter().flatten().min().ok_or(Cause::NoParent)?;
            visit(word, meter)?;
        }
        Ok(())
    }

    pub(super) fn commit(&mut self) -> Result<(), Stop> {
        self.archive.commit()
    }

    /// Divides the memory anew, if it was divided for another number of threads.
    fn fit_to(&mut self, crew: &impl Crew) {
        let threads = crew.size_for(u64::MAX);
        if std::mem::replace(&mut self.threads, threads) != threads {
            self.sorter = Sorter::new(&self.archive.folder, Plan::new::<W>(self.memory, threads));
        }
    }

    /// Brings `seen` up to the newest layer.
    fn remember_frontier(
        &mut self,
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Self { archive, sorter, seen, .. } = self;
        // Without `seen`, an uncommitted layer can only be the starts, and there is none before it.
        if seen.is_some() || !archive.is_all_committed() {
            return seen.get_or_insert_with(Seen::new).add(&archive.last[1], sorter, crew, meter);
        }
        let (mut records, plan) = (archive.journal.records(&archive.manifest), sorter.plan);
        for _ in 0..archive.layers {
            let layer = records.next(&archive.manifest)?;
            for_each_group(&layer, &plan, meter, |group| sorter.add(group, meter))?;
        }
        let all = sorter.settle_to_scratch(&[], crew, meter)?;
        seen.insert(Seen::new()).push(all, sorter, crew, meter)
    }

    fn account(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        meter.release(self.claimed);
        self.claimed = self.sorter.bytes() + self.seen.as_ref().map_or(0, Seen::bytes);
        Ok(meter.claim(self.claimed)?)
    }
}
