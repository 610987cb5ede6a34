//! One worker's unsorted groups: a bucket for each shard, and the spills of those that filled up.

use std::sync::Arc;

use super::merge::merge;
use super::sieve::{Known, Sieve};
use crate::error::Stop;
use crate::meter::{Meter, bytes_of};
use crate::state::Word;
use crate::store::disk::folder::{Folder, Name};
use crate::store::disk::group::Group;
use crate::store::disk::plan::Plan;
use crate::store::disk::reader::Reader;
use crate::store::disk::run::Segment;
use crate::store::disk::shards::{SHARDS, Shards};
use crate::store::disk::writer::{Outlet, Writer};

#[derive(Debug)]
pub(super) struct Buckets<W> {
    plan: Plan,
    buckets: [Vec<Group<W>>; SHARDS],
    /// For each shard, with the number of merges that each has been through. The oldest are first.
    spills: [Vec<(u8, Segment<W>)>; SHARDS],
    outlet: Outlet,
    pub(super) used: Shards,
    /// The groups that have been added, repeats included.
    pub(super) added: u64,
    pub(super) bytes: usize,
}

impl<W: Word> Buckets<W> {
    pub(super) fn new(folder: &Arc<Folder>, plan: Plan) -> Self {
        Self {
            plan,
            buckets: [const { Vec::new() }; SHARDS],
            spills: [const { Vec::new() }; SHARDS],
            outlet: Outlet::new(folder, Name::Scratch, &plan),
            used: Shards::default(),
            added: 0,
            bytes: 0,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, group: Group<W>, meter: &Meter<'_>) -> Result<(), Stop> {
        let shard = group.shard();
        let at = usize::from(shard);
        if self.buckets[at].len() == self.buckets[at].capacity() {
            self.make_room(at, meter)?;
        }
        self.buckets[at].push(group);
        self.used.insert(shard);
        self.added += 1;
        Ok(())
    }

    /// Sorts every bucket by page, and makes the spills readable.
    pub(super) fn close(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        for shard in self.used {
            meter.poll()?;
            self.buckets[usize::from(shard)].sort_unstable_by_key(|group| group.page());
        }
        self.outlet.flush()
    }

    pub(super) fn bucket(&self, shard: u8) -> &[Group<W>] {
        &self.buckets[usize::from(shard)]
    }

    pub(super) fn spills(&self, shard: u8) -> impl Iterator<Item = &Segment<W>> {
        self.spills[usize::from(shard)].iter().map(|(_, segment)| segment)
    }

    pub(super) fn clear(&mut self) {
        (self.outlet.sink, self.added) = (None, 0);
        for shard in std::mem::take(&mut self.used) {
            self.buckets[usize::from(shard)].clear();
            self.spills[usize::from(shard)].clear();
        }
    }

    #[cold]
    fn make_room(&mut self, at: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        let (bucket, limit) = (&mut self.buckets[at], self.plan.bucket);
        if bucket.len() < limit {
            // Few, long steps leave few holes in the heap.
            let wanted = Some(4 * bucket.len() + 4).filter(|&it| it < limit / 2).unwrap_or(limit);
            let before = bytes_of(bucket);
            bucket.try_reserve_exact(wanted - bucket.len())?;
            self.bytes += bytes_of(bucket) - before;
            return Ok(());
        }
        sort(bucket);
        if bucket.len() <= limit / 2 {
            return Ok(());
        }
        let mut writer = Writer::new(&mut self.outlet, 0);
        bucket.drain(..).try_for_each(|group| writer.push(group))?;
        let spilled = writer.finish()?;
        self.spills[at].try_reserve_exact(1)?;
        self.spills[at].extend(spilled.map(|segment| (0, segment)));
        self.merge_spills(at, meter)
    }

    /// Merges spills of like size, and the newest whatever their size if there are too many.
    fn merge_spills(&mut self, at: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        let spills = &mut self.spills[at];
        while let Some(first) = spills.len().checked_sub(self.plan.fan) {
            let level = spills[first].0;
            if level != spills[spills.len() - 1].0 && spills.len() < self.plan.spills() {
                break;
            }
            let parts = spills[first..].iter().map(|(_, segment)| segment);
            let merged = merge_segments(parts, &mut self.outlet, &self.plan, meter)?;
            spills.truncate(first);
            spills.extend(merged.map(|segment| (level.saturating_add(1), segment)));
        }
        Ok(())
    }
}

/// Merges scratch segments into one, at the end of `outlet`. They may lie in `outlet` too.
pub(super) fn merge_segments<'a, W: Word>(
    parts: impl Iterator<Item = &'a Segment<W>>,
    outlet: &mut Outlet,
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<Option<Segment<W>>, Stop> {
    outlet.flush()?;
    let mut readers: Vec<_> = parts.map(|segment| Reader::new(segment, plan)).collect();
    let mut writer = Writer::new(outlet, 0);
    merge(&mut readers, &mut Sieve::new(Known::of(&[]), 0, plan), &mut writer, meter)?;
    writer.finish()
}

/// Leaves one group for each key, in order.
fn sort<W: Word>(groups: &mut Vec<Group<W>>) {
    groups.sort_unstable_by_key(|group| group.key);
    groups.dedup_by(|later, kept| {
        let is_repeat = later.key == kept.key;
        kept.members |= if is_repeat { later.members } else { 0 };
        is_repeat
    });
}
