//! Takes in one worker's neighbours.
//!
//! A frontier is expanded in order, so many neighbours fall into a group that has just had one. A
//! window and a small cache combine those, and only what leaves them has to be sorted.

use std::mem;
use std::sync::Arc;

use super::buckets::Buckets;
use super::window::Window;
use crate::error::Stop;
use crate::meter::{Meter, bytes_of};
use crate::state::Word;
use crate::store::disk::folder::Folder;
use crate::store::disk::group::Group;
use crate::store::disk::plan::Plan;

/// Aligned so that two workers never write to one cache line.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Gatherer<W> {
    window: Window,
    cache: Vec<Group<W>>,
    pub(super) buckets: Buckets<W>,
    /// `emit` cannot fail, so a failure waits here.
    failure: Option<Stop>,
}

impl<W: Word> Gatherer<W> {
    pub(super) fn new(folder: &Arc<Folder>, plan: Plan) -> Self {
        let buckets = Buckets::new(folder, plan);
        Self { window: Window::EMPTY, cache: Vec::new(), buckets, failure: None }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + bytes_of(&self.cache) + self.buckets.bytes
    }

    /// Readies a cache of `slots` groups: a power of two, and at least 2.
    pub(super) fn open(&mut self, slots: usize) -> Result<(), Stop> {
        self.cache.try_reserve_exact(slots)?;
        self.cache.resize(slots, Group::empty());
        Ok(())
    }

    /// Adds a neighbour of a state of `page`, which stays the same until [`end_page`](Self::end_page).
    #[inline(always)]
    pub(crate) fn add(&mut self, page: W, word: W, meter: &Meter<'_>) {
        if !self.window.mark(page, word) {
            self.add_far(word, meter);
        }
    }

    /// Empties the window. Fails if an `add` has.
    #[inline(never)]
    pub(crate) fn end_page(&mut self, page: W, meter: &Meter<'_>) -> Result<(), Stop> {
        self.window.drain(page, |group| keep(group, &mut self.buckets, &mut self.failure, meter));
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Empties the cache, and sorts the buckets.
    pub(super) fn close(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        let mut cached = self.cache.drain(..).filter(|group| group.members != 0);
        cached.try_for_each(|group| self.buckets.add(group, meter))?;
        self.buckets.close(meter)
    }

    #[inline(never)]
    fn add_far(&mut self, word: W, meter: &Meter<'_>) {
        let (group, bits) = (Group::of(word), self.cache.len().trailing_zeros());
        let slot = &mut self.cache[(group.hash() >> (64 - bits)) as usize];
        if slot.key == group.key {
            slot.members |= group.members;
        } else {
            keep(mem::replace(slot, group), &mut self.buckets, &mut self.failure, meter);
        }
    }
}

#[inline]
fn keep<W: Word>(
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
