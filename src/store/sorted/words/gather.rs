//! The first step: one worker takes in the neighbours of the states that it expands.
//!
//! A frontier is expanded in order. So where words are dense, many neighbours fall into a group that
//! has just had one. A window and a small cache combine those, and only what leaves them has to be
//! sorted. Where words are sparse that would be wasted, and each goes straight to its partition.

use std::borrow::{Borrow, BorrowMut};
use std::mem;

use super::group::Group;
use super::window::Window;
use crate::error::Stop;
use crate::limits::Claim;
use crate::state::Word;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::runs::{Context, Partitions, RecordFormat};

/// Words are dense where a page has this many states of the frontier.
const DENSE: usize = 4;

pub(crate) fn are_dense<W: Word>(groups: &[Group<W>]) -> bool {
    let pages = 1 + groups.windows(2).filter(|pair| pair[0].page() != pair[1].page()).count();
    let shared = groups.iter().filter(|group| !group.members.is_power_of_two()).count();
    DENSE * pages <= groups.len() + 2 * shared
}

#[derive(Debug)]
pub struct Gatherer<W: Word> {
    window: Window,
    /// The page that the window lies over.
    page: W,
    /// Made when the window is first used, with `slots` groups.
    cache: Vec<Group<W>>,
    slots: usize,
    partitions: Partitions<W>,
    /// `emit` cannot fail, so a failure waits here.
    failure: Option<Stop>,
    claim: Claim,
}

impl<W: Word> RecordFormat for W {
    type Gatherer = Gatherer<W>;
    /// The audit tests that words come back as their states.
    type Witness = ();

    fn witness(_: &Plan) {}

    fn add(
        partitions: &mut Partitions<W>,
        groups: &[Group<W>],
        context: &Context<'_, '_, W>,
    ) -> Result<(), Stop> {
        groups.iter().try_for_each(|&group| partitions.add(group, context))
    }

    fn close(gatherer: &mut Gatherer<W>, context: &Context<'_, '_, W>) -> Result<(), Stop> {
        gatherer.close(context)
    }
}

impl<W: Word> From<Partitions<W>> for Gatherer<W> {
    fn from(partitions: Partitions<W>) -> Self {
        // The clone of a claim has no bytes.
        let (window, page, claim) =
            (Window::EMPTY, W::narrow(0), partitions.buffers[0].claim.clone());
        Self { window, page, cache: Vec::new(), slots: 0, partitions, failure: None, claim }
    }
}

impl<W: Word> Borrow<Partitions<W>> for Gatherer<W> {
    fn borrow(&self) -> &Partitions<W> {
        &self.partitions
    }
}

impl<W: Word> BorrowMut<Partitions<W>> for Gatherer<W> {
    fn borrow_mut(&mut self) -> &mut Partitions<W> {
        &mut self.partitions
    }
}

impl<W: Word> Gatherer<W> {
    /// Allows a cache that suits a frontier with this number of `states`. A thin layer must not pay for emptying
    /// a large one.
    pub(crate) fn open(&mut self, states: u64) {
        self.slots =
            (states.clamp(2, self.partitions.plan.cache as u64) as usize).next_power_of_two();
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
    fn close(&mut self, context: &Context<'_, '_, W>) -> Result<(), Stop> {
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
