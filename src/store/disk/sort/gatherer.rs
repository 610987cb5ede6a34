//! Takes in one worker's neighbours.
//!
//! A frontier is expanded in order, so most neighbours fall into a group that has just had one. A
//! small cache combines those, and only what it evicts has to be sorted.

use std::mem;
use std::sync::Arc;

use super::buckets::Buckets;
use crate::error::Stop;
use crate::meter::{Meter, bytes_of};
use crate::state::Word;
use crate::store::disk::folder::Folder;
use crate::store::disk::group::Group;
use crate::store::disk::plan::Plan;

/// Aligned so that two workers never write to one cache line.
#[derive(Debug)]
#[repr(align(128))]
pub(in crate::store::disk) struct Gatherer<W> {
    cache: Vec<Group<W>>,
    pub(super) buckets: Buckets<W>,
    /// `emit` cannot fail, so a failure waits here.
    failure: Option<Stop>,
}

impl<W: Word> Gatherer<W> {
    pub(super) fn new(folder: &Arc<Folder>, plan: Plan) -> Self {
        Self { cache: Vec::new(), buckets: Buckets::new(folder, plan), failure: None }
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.cache) + self.buckets.bytes
    }

    /// Readies a cache of `slots` groups: a power of two, and at least 2.
    pub(super) fn open(&mut self, slots: usize) -> Result<(), Stop> {
        self.cache.try_reserve_exact(slots)?;
        self.cache.resize(slots, Group::empty());
        Ok(())
    }

    #[inline(always)]
    pub(in crate::store::disk) fn intake(&mut self) -> Intake<'_, W> {
        let shift = 64 - self.cache.len().trailing_zeros();
        let Self { cache, buckets, failure } = self;
        Intake { cache, shift, buckets, failure }
    }

    /// Empties the cache, and sorts the buckets.
    pub(super) fn close(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        let mut cached = self.cache.drain(..).filter(|group| group.members != 0);
        cached.try_for_each(|group| self.buckets.add(group, meter))?;
        self.buckets.close(meter)
    }
}

/// An open gatherer, in parts that a hot loop can hold in registers.
pub(in crate::store::disk) struct Intake<'a, W> {
    cache: &'a mut [Group<W>],
    shift: u32,
    buckets: &'a mut Buckets<W>,
    failure: &'a mut Option<Stop>,
}

impl<W: Word> Intake<'_, W> {
    #[inline(always)]
    pub(in crate::store::disk) fn add(&mut self, word: W, meter: &Meter<'_>) {
        let group = Group::of(word);
        let slot = &mut self.cache[(group.hash() >> self.shift) as usize];
        if slot.key == group.key {
            slot.members |= group.members;
        } else {
            evict(mem::replace(slot, group), self.buckets, self.failure, meter);
        }
    }

    /// Fails if an `add` has.
    #[inline]
    pub(in crate::store::disk) fn check(&mut self) -> Result<(), Stop> {
        if self.failure.is_none() { Ok(()) } else { self.failure.take().map_or(Ok(()), Err) }
    }
}

#[inline(never)]
fn evict<W: Word>(
    group: Group<W>,
    buckets: &mut Buckets<W>,
    failure: &mut Option<Stop>,
    meter: &Meter<'_>,
) {
    if group.members != 0
        && failure.is_none()
        && let Err(stop) = buckets.add(group, meter)
    {
        *failure = Some(stop);
    }
}
