//! The visited states in order of discovery, with their parents and their index.

use std::borrow::Cow;

use super::batch::{Batch, Candidate, retain};
use super::index::{Index, IndexFor};
use super::parents::Parents;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::Segmented;
use crate::store::rank_set::OutOfRange;
use crate::store::traits::Far;

#[derive(Clone, Debug)]
pub struct Visited<S, I> {
    /// Unless the index [`KEEPS_STATES`](Index::KEEPS_STATES), only those that are yet to be tested.
    pub(super) states: Segmented<S>,
    pub(super) parents: Parents,
    pub(super) index: I,
    /// The number of `states` that have been counted and tested.
    pub(super) tested: usize,
    /// The number of states that there is room for.
    capacity: usize,
    /// For the lists, and for the `heap` that the states own.
    pub(super) claim: Claim,
    heap: usize,
}

/// What lies at the end of the candidates that were screened.
pub(super) enum Screened {
    All,
    /// The last is held by the other side. Any after it were dropped.
    UpToMeeting,
    /// The next had no key. It was dropped, with any after it.
    UpTo(OutOfRange),
}

impl<S, I> Visited<S, I> {
    #[inline]
    pub(super) fn new(index: I, claim: Claim) -> Self {
        let (states, parents) = Default::default();
        Self { states, parents, index, tested: 0, capacity: 0, claim, heap: 0 }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.parents.low_bytes.len()
    }

    #[inline]
    pub(super) fn add_heap(&mut self, bytes: usize) -> Result<(), Stop> {
        self.claim.add(bytes).map(|()| self.heap += bytes)
    }
}

impl<S: Clone, I: Index<S>> Visited<S, I> {
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        let room = self.capacity - self.len();
        if I::KEEPS_STATES { room } else { room.min(self.states.capacity() - self.states.len()) }
    }

    /// Makes room for `count` more states. The index may then have to catch up.
    #[inline]
    pub(super) fn make_room(&mut self, count: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        let (len, listed, claim) = (self.len() + count, self.states.len() + count, &mut self.claim);
        claim.extend(&mut self.states, listed)?;
        let capacity = self.parents.make_room(len, claim)?;
        let capacity = capacity.min(self.index.make_room(len, claim, meter)?);
        self.capacity =
            if I::KEEPS_STATES { capacity.min(self.states.capacity()) } else { capacity };
        Ok(())
    }

    /// Drops the first `count` states, which own `heap`. The index has to catch up with the others. It
    /// shrinks with them, or a long thin tail would pay for the widest layer.
    pub(super) fn remove_first(
        &mut self,
        count: usize,
        heap: usize,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let heap = heap.min(self.heap);
        self.states.remove_first(count);
        self.parents.forget(self.states.len());
        self.claim.release(heap);
        (self.heap, self.tested) = (self.heap - heap, self.states.len());
        self.index.clear(self.capacity.min(2 * self.len()));
        self.make_room(0, meter)
    }

    /// Keeps the memory, and makes ready for about so many states.
    #[inline]
    pub(super) fn clear(&mut self, expected: usize) {
        self.index.clear(expected);
        self.parents.forget(0);
        self.claim.release(self.heap);
        (self.tested, self.capacity, self.heap) = (0, 0, 0);
        self.states.truncate(0);
    }

    /// Frees what its claim covers, once it is cleared.
    pub(super) fn trim(&mut self) {
        (self.states, self.parents) = Default::default();
        self.index.trim();
        self.claim.release(usize::MAX);
    }

    #[inline(always)]
    pub(super) fn contains(&self, candidate: &Candidate<S>) -> bool {
        self.index.contains(candidate, &self.states)
    }

    #[inline(always)]
    pub(super) fn state<R>(&self, position: usize, rules: &R) -> Cow<'_, S>
    where
        I: IndexFor<S, R>,
    {
        self.index.state(position, &self.states, rules)
    }

    /// Gives keys to the candidates from `first` on, and drops most of those that need not be added.
    #[inline(always)]
    pub(super) fn screen<R>(
        &self,
        (batch, first): (&mut Batch<S>, usize),
        rules: &R,
        far: Option<&Far<'_, Self>>,
        is_layer_empty: bool,
    ) -> Screened
    where
        I: IndexFor<S, R>,
    {
        let is_short = batch.candidates.len() - first < Batch::<S>::LEAST_SIFTED;
        let keyed = match is_short || far.is_some_and(|far| far.is_last_layer) {
            true => self.index.add_keys(&mut batch.candidates, first, rules),
            false => self.index.sift(batch, first, &self.states, rules),
        };
        if far.is_some_and(|far| self.meet((&mut batch.candidates, first), far, is_layer_empty)) {
            return Screened::UpToMeeting;
        }
        keyed.map_or_else(Screened::UpTo, |()| Screened::All)
    }

    /// Ends the candidates with the first that `far` holds, if any. That is new to this side, or the
    /// sides would have met before.
    #[inline(never)]
    fn meet(
        &self,
        (candidates, first): (&mut Vec<Candidate<S>>, usize),
        far: &Far<'_, Self>,
        is_layer_empty: bool,
    ) -> bool {
        candidates[first..].iter().for_each(|it| far.store.index.prefetch(it.key));
        let meeting = candidates[first..].iter().position(|it| far.store.contains(it));
        candidates.truncate(meeting.map_or(usize::MAX, |at| first + at + 1));
        if far.is_last_layer {
            let first_new = || candidates[first..].iter().position(|it| !self.contains(it));
            let witness = is_layer_empty.then(first_new).flatten();
            retain(candidates, first, |at, _| [witness, meeting].contains(&Some(at)));
        }
        meeting.is_some()
    }
}
