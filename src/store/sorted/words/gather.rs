//! The first step: one worker takes in the neighbours of the states that it expands.
//!
//! A frontier is expanded in order. So where words are dense, many neighbours fall into a group that
//! has just had one. A window and a small cache combine those, and only what leaves them has to be
//! sorted. Where words are sparse that would be wasted, and each goes straight to its partition.

use std::mem;
use std::sync::Arc;

use super::group::Group;
use super::partitions::{Context, Partitions};
use super::window::Window;
use crate::error::Stop;
use crate::limits::{Claim, Ledger};
use crate::state::Word;
use crate::store::sorted::blocks::{Plan, Scratch};

/// Words are dense where a page has this many states of the frontier.
const DENSE: usize = 4;

pub(crate) fn are_dense<W: Word>(groups: &[Group<W>]) -> bool {
    let pages = 1 + groups.windows(2).filter(|pair| pair[0].page() != pair[1].page()).count();
    let shared = groups.iter().filter(|group| !group.members.is_power_of_two()).count();
    DENSE * pages <= groups.len() + 2 * shared
}

/// Aligned so that two workers never write to one cache line.
#[derive(Debug)]
#[repr(align(128))]
pub(crate) struct Gatherer<W> {
    window: Window,
    /// The page that the window lies over.
    page: W,
    /// Made when the window is first used, with `slots` groups.
    cache: Vec<Group<W>>,
    slots: usize,
    pub(crate) partitions: Partitions<W>,
    /// `emit` cannot fail, so a failure waits here.
    failure: Option<Stop>,
    claim: Claim,
}

impl<W: Word> Gatherer<W> {
    pub(crate) fn new(scratch: &Arc<dyn Scratch>, ledger: &Arc<Ledger>, plan: Plan) -> Self {
        let (partitions, claim) = (Partitions::new(scratch, ledger, plan), ledger.empty());
        let (window, page) = (Window::EMPTY, W::narrow(0));
        Self { window, page, cache: Vec::new(), slots: 0, partitions, failure: None, claim }
    }

    /// Allows a cache of `slots` groups: a power of two, and at least 2.
    pub(crate) fn open(&mut self, slots: usize) {
        self.slots = slots;
    }

    /// Adds a neighbour of a state among sparse words.
    #[inline(always)]
    pub(crate) fn add_sparse(&mut self, word: W, context: &Context<'_, '_, W>) {
        if !self.partitions.try_add_word(word) {
            self.add_to_full(word, context);
        }
    }

    /// Adds a neighbour of a state of `page`, which the window has been [moved to](Self::move_to).
    #[inline(always)]
    pub(crate) fn add_dense(&mut self, page: W, word: W, context: &Context<'_, '_, W>) {
        if !self.window.mark(page, word) {
            self.add_far(word, context);
        }
    }

    #[inline(never)]
    pub(crate) fn move_to(&mut self, page: W, context: &Context<'_, '_, W>) -> Result<(), Stop> {
        if self.cache.is_empty() {
            if self.cache.capacity() < self.slots {
                self.claim.reserve(&mut self.cache, self.slots)?;
            }
            self.cache.resize(self.slots, Group::empty());
        }
        if page != self.page {
            self.drain_window(context);
            self.page = page;
        }
        Ok(())
    }

    /// Fails if an addition has.
    pub(crate) fn check(&mut self) -> Result<(), Stop> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Empties the window and the cache, and sorts the partition buffers.
    pub(crate) fn close(&mut self, context: &Context<'_, '_, W>) -> Result<(), Stop> {
        if !self.cache.is_empty() {
            self.drain_window(context);
            self.cache
                .drain(..)
                .for_each(|it| keep(it, &mut self.partitions, &mut self.failure, context));
        }
        self.check()?;
        self.partitions.close(context.meter)
    }

    #[inline]
    fn drain_window(&mut self, context: &Context<'_, '_, W>) {
        self.window
            .drain(self.page, |it| keep(it, &mut self.partitions, &mut self.failure, context));
    }

    #[cold]
    #[inline(never)]
    fn add_to_full(&mut self, word: W, context: &Context<'_, '_, W>) {
        if self.failure.is_none() {
            self.failure = self.partitions.make_room_for_word(word, context).err();
            self.partitions.try_add_word(word);
        }
    }

    #[inline(never)]
    fn add_far(&mut self, word: W, context: &Context<'_, '_, W>) {
        let (group, bits) = (Group::of(word), self.cache.len().trailing_zeros());
        let slot = &mut self.cache[(group.hash() >> (64 - bits)) as usize];
        if slot.key == group.key {
            slot.members |= group.members;
        } else {
            keep(mem::replace(slot, group), &mut self.partitions, &mut self.failure, context);
        }
    }
}

/// Adds `group` to `partitions`, unless it is empty or there has been a failure.
#[inline]
fn keep<W: Word>(
    group: Group<W>,
    partitions: &mut Partitions<W>,
    failure: &mut Option<Stop>,
    context: &Context<'_, '_, W>,
) {
    if group.members != 0
        && failure.is_none()
        && let Err(stop) = partitions.add(group, context)
    {
        *failure = Some(stop);
    }
}
