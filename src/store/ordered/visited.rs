//! The visited states in order of discovery, and a batch's way into them: gather, screen, insert, test.

use std::borrow::{Borrow, Cow};
use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::batch::{Batch, Candidate, PARENT, is_cheap};
use super::index::{Index, IndexFor};
use super::parents::Parents;
use crate::error::Stop;
use crate::limits::{Call, Claim, List, Meter};
use crate::raw::{self, Segmented};
use crate::space::{Canonicaliser, Moves, Quota};
use crate::store::rank_set::OutOfRange;
use crate::store::traits::{Aim, Far};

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
        self.index.contains(candidate.key, &candidate.form, &self.states)
    }

    #[inline(always)]
    pub(super) fn state<R>(&self, position: usize, rules: &R) -> Cow<'_, S>
    where
        I: IndexFor<S, R>,
    {
        self.index.state(position, &self.states, rules)
    }

    /// Adds the state at `position` to `chain`, then its parent, and so on to one of the first `starts`.
    pub(super) fn follow_parents<R: Canonicaliser<S>>(
        &self,
        (mut position, starts): (usize, usize),
        rules: &R,
        chain: &mut List<S>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop>
    where
        I: IndexFor<S, R>,
    {
        loop {
            rules.keep(self.state(position, rules).into_owned(), chain, meter)?;
            if position < starts {
                return Ok(position as u64);
            }
            position = self.parents.of(position);
        }
    }
}

/// Where gathering has come to.
pub(super) struct Cursor {
    /// Those that are yet to be expanded.
    pub(super) parents: Range<usize>,
    /// Follows their own parents, which are in order too. If it falls behind, it still names a state that
    /// has been visited.
    pub(super) back: usize,
}

/// Where comparing is cheap, a parent and its own likely parent. A move to either needs no lookup.
pub(super) struct Known<S>(Option<[S; 2]>);

impl<S: Eq> Known<S> {
    #[inline(always)]
    pub(super) fn has(&self, form: &S) -> bool {
        self.0.as_ref().is_some_and(|[parent, back]| (form == parent) | (form == back))
    }
}

impl<S: Clone + Eq, I: Index<S>> Visited<S, I> {
    /// For the `state` at `position`. It moves a cursor's `back` on.
    #[inline(always)]
    pub(super) fn known(&self, position: usize, state: &S, back: &mut usize) -> Known<S> {
        if !(I::KEEPS_STATES && is_cheap::<S>()) {
            return Known(None);
        }
        *back = self.parents.likely(position, *back);
        Known(Some([state.clone(), self.states.nearest()(*back).clone()]))
    }

    /// Expands parents until `batch` has `enough` candidates, or most of the heap that it may own.
    ///
    /// If it [is full](Batch::is_full) afterwards, the cursor is at the parent that did not fit, and
    /// `rest` has what is left of that one's iterator. After an error it is at the one that failed.
    #[inline(never)]
    pub(super) fn gather<M: Moves<State = S>>(
        &self,
        moves: &M,
        (cursor, rest): (&mut Cursor, &mut Option<M::Rest>),
        (batch, enough): (&mut Batch<S>, usize),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (rules, is_watched, heap_room) = (moves.rules(), meter.is_watched(), batch.heap_room);
        // As locals, these can stay in registers.
        let (mut list, mut heap, mut back) =
            (mem::take(&mut batch.candidates), batch.heap, cursor.back);
        let (Range { start: mut position, end }, mut moved) = (cursor.parents.clone(), Ok(()));
        while position < end && list.len() < enough && heap <= heap_room - heap_room / 4 {
            if is_watched && let Err(stop) = meter.poll_before(Call::Expansion) {
                moved = Err(stop);
                break;
            }
            let state = &*self.state(position, rules);
            let known = self.known(position, state, &mut back);
            let (key, mut drawn) = (position as u64 & PARENT, 0);
            let expanded = moves.draw(
                state,
                rest,
                Quota::ALL,
                #[inline(always)]
                |next| {
                    let form = rules.canonical(next);
                    let mut is_known = known.has(&form);
                    if M::MAY_BE_ENDLESS {
                        // An endless run of known states must fill the batch, or no limit would end it.
                        (is_known, drawn) = (is_known & (drawn < 64), drawn + 1);
                    }
                    let owned = rules.heap_size(&form);
                    if heap <= heap_room {
                        heap = heap.saturating_add(owned);
                        raw::push_if(&mut list, Candidate { form, key }, !is_known);
                    }
                    if list.len() == list.capacity() || heap > heap_room {
                        Break(())
                    } else {
                        Continue(())
                    }
                },
            );
            if let Err(stop) = expanded {
                moved = Err(stop);
                break;
            } else if list.len() == list.capacity() || heap > heap_room {
                break;
            }
            position += 1;
        }
        (batch.candidates, batch.heap, cursor.parents.start, cursor.back) =
            (list, heap, position, back);
        moved
    }

    /// Gives keys to the candidates from `first` on. If they are to be looked up on this thread, it drops
    /// most of those that need not be added.
    #[inline(always)]
    pub(super) fn screen<R>(
        &self,
        (batch, first, is_looked_up): (&mut Batch<S>, usize, bool),
        rules: &R,
        far: Option<&Far<'_, Self>>,
        is_layer_empty: bool,
    ) -> Screened
    where
        I: IndexFor<S, R>,
    {
        let is_short = batch.candidates.len() - first < Batch::<S>::LEAST_SIFTED;
        let keyed = match is_short
            || !is_looked_up
            || self.index.is_in_cache()
            || far.is_some_and(|far| far.is_last_layer)
        {
            true => self.index.add_keys(&mut batch.candidates, (first, is_looked_up), rules),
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
        if !far.store.index.is_in_cache() {
            candidates[first..].iter().for_each(|it| far.store.index.prefetch(it.key));
        }
        let meeting = candidates[first..].iter().position(|it| far.store.contains(it));
        candidates.truncate(meeting.map_or(usize::MAX, |at| first + at + 1));
        if far.is_last_layer {
            let first_new = || candidates[first..].iter().position(|it| !self.contains(it));
            let witness = is_layer_empty.then(first_new).flatten();
            let mut kept = first;
            for at in witness.filter(|_| witness != meeting).into_iter().chain(meeting) {
                candidates.swap(kept, first + at);
                kept += 1;
            }
            candidates.truncate(kept);
        }
        meeting.is_some()
    }

    /// Adds the new states of `batch` to the layer that begins at `layer`, and returns any that was
    /// aimed at.
    #[inline(never)]
    pub(super) fn take_in<R: Canonicaliser<S>>(
        &mut self,
        (batch, layer): (&mut Batch<S>, usize),
        rules: &R,
        aim: &mut Aim<'_, S, impl Borrow<Self>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, R>,
    {
        let screened =
            self.screen((batch, 0, true), rules, far_of(aim).as_ref(), self.len() == layer);
        if self.room() < batch.candidates.len() {
            self.grow(batch.candidates.len(), meter)?;
        }
        let before = self.states.len();
        insert(&mut self.index, &mut self.states, &mut self.parents, &mut batch.candidates);
        if I::KEEPS_STATES {
            meter.note_kept::<S>(batch.heap)?;
        }
        if batch.heap > 0 {
            self.claim_heap(batch, before, rules)?;
        }
        match (self.test_new(matches!(screened, Screened::UpToMeeting), aim, meter)?, screened) {
            (None, Screened::UpTo(rank)) => Err(rank.into()),
            (met, _) => Ok(met),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, count: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        self.make_room(count, meter)?;
        self.index.catch_up(&self.states, meter)
    }

    /// Claims what the listed states from `first` on own, and more room for the next batch.
    #[inline(never)]
    fn claim_heap(
        &mut self,
        batch: &mut Batch<S>,
        first: usize,
        rules: &impl Canonicaliser<S>,
    ) -> Result<(), Stop> {
        let gathered = mem::take(&mut batch.heap);
        batch
            .reserve_heap(gathered.saturating_mul(2).min(Batch::<S>::MOST_HEAP), &mut self.claim)?;
        let first = if I::KEEPS_STATES { first } else { self.states.len() };
        let kept = rules.heap_of(self.states.runs(first..self.states.len()).flatten());
        self.add_heap(kept)
    }

    /// Counts the states that have not been tested, up to any that was aimed at, and returns that. If the
    /// sides have met, it is the last.
    #[inline(always)]
    pub(super) fn test_new<V>(
        &mut self,
        has_met: bool,
        aim: &mut Aim<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop> {
        let (states, first) = (&mut self.states, self.tested);
        let mut end = states.len() - usize::from(has_met);
        if let Aim::Picked(test, _) = aim {
            let mut passed = first;
            for run in states.runs(first..end) {
                if let Some(at) = test(run, meter)? {
                    end = passed + at;
                    break;
                }
                passed += run.len();
            }
        }
        meter.count_visited((end - first) as u64)?;
        let met = states.get(end).cloned();
        if !I::KEEPS_STATES {
            states.truncate(0);
        }
        self.tested = states.len();
        Ok(met)
    }
}

/// Adds the candidates that are new. There must be room for all. On its own, and with each part apart,
/// the loop keeps their fields in registers.
#[inline(never)]
fn insert<S>(
    index: &mut impl Index<S>,
    states: &mut Segmented<S>,
    parents: &mut Parents,
    candidates: &mut Vec<Candidate<S>>,
) {
    for candidate in candidates.drain(..) {
        if index.insert(&candidate, states) {
            parents.push(candidate.key as u16);
            states.push(candidate.form);
        }
    }
}

#[inline(always)]
pub(super) fn far_of<'a, S, I>(
    aim: &'a Aim<'_, S, impl Borrow<Visited<S, I>>>,
) -> Option<Far<'a, Visited<S, I>>> {
    let &Aim::HeldBy(Far { store, is_last_layer }) = aim else { return None };
    Some(Far { store: store.borrow(), is_last_layer })
}
