//! The visited states in order of discovery, and a batch's way into them: gather, screen, insert, test.

use std::borrow::{Borrow, Cow};
use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::batch::{Batch, Candidate, PARENT, is_cheap};
use super::index::{Index, IndexFor};
use super::parents::Parents;
use crate::error::Stop;
use crate::limits::{Call, Claim, Meter};
use crate::raw::{self, Segmented};
use crate::space::{HeapSize, Moves, Quota, Sizer, Symmetry};
use crate::store::directory::KeyFault;
use crate::store::traits::{OtherSide, StopAt};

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
    pub(super) sizer: Sizer<S>,
}

/// What lies at the end of the candidates that were screened.
pub(super) enum Screened {
    All,
    /// The last is held by the other side. Any after it were dropped.
    UpToMeeting,
    /// The next had no key. It was dropped, with any after it.
    UpTo(KeyFault),
}

impl<S, I> Visited<S, I> {
    #[inline]
    pub(super) fn new(index: I, sizer: Sizer<S>, claim: Claim) -> Self {
        Self {
            states: Segmented::default(),
            parents: Parents::default(),
            index,
            tested: 0,
            capacity: 0,
            claim,
            heap: 0,
            sizer,
        }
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
        claim.extend(&mut self.states, listed.max(self.index.first_room()))?;
        let capacity = self.parents.make_room(len.max(self.index.first_room()), claim)?;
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

    /// Keeps the memory, and makes ready for about `expected` states.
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
        self.states = Segmented::default();
        self.parents = Parents::default();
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
        self.index.state(position, || &self.states[position], rules)
    }
}

/// Where gathering has come to.
pub(super) struct Cursor {
    /// The states that are yet to be expanded.
    pub(super) parents: Range<usize>,
    /// The parent of the last state that was expanded. Parents are in order too, so the next one is found
    /// from here. If this falls behind, it still names a state that has been visited.
    pub(super) grandparent: usize,
}

/// Where comparing is cheap, a parent and its own likely parent. A move to either needs no lookup.
struct Known<S>(Option<[S; 2]>);

impl<S: Eq> Known<S> {
    #[inline(always)]
    fn has(&self, form: &S) -> bool {
        self.0
            .as_ref()
            .is_some_and(|[parent, grandparent]| (form == parent) | (form == grandparent))
    }
}

impl<S: Clone + Eq, I: Index<S>> Visited<S, I> {
    /// The states that are known without a lookup while the `state` at `position` is expanded. This moves a
    /// cursor's `grandparent` on.
    #[inline(always)]
    fn known(&self, position: usize, state: &S, grandparent: &mut usize) -> Known<S> {
        if !I::KEEPS_STATES || I::IS_ARRAY || !is_cheap::<S>() {
            return Known(None);
        }
        *grandparent = self.parents.likely(position, *grandparent);
        Known(Some([state.clone(), self.states.nearest()(*grandparent).clone()]))
    }

    /// Expands parents until `batch` has `enough` candidates, or most of the heap that it may own.
    ///
    /// If the batch [is full](Batch::is_full) afterwards, the cursor is at the parent that did not fit, and
    /// `rest` has what is left of that one's iterator. After an error the cursor is at the one that failed.
    #[inline(never)]
    pub(super) fn gather<M: Moves<State = S>>(
        &self,
        moves: &M,
        cursor: &mut Cursor,
        rest: &mut Option<M::Rest>,
        batch: &mut Batch<S>,
        enough: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let rules = moves.rules();
        let is_watched = meter.is_watched();
        // As locals, the fields of the batch and the cursor can stay in registers.
        let mut list = mem::take(&mut batch.candidates);
        let Batch { mut heap, heap_room, .. } = *batch;
        let Range { start: mut position, end } = cursor.parents;
        let mut grandparent = cursor.grandparent;
        let mut moved = Ok(());
        while position < end && list.len() < enough && heap <= heap_room - heap_room / 4 {
            if is_watched && let Err(stop) = meter.poll_before(Call::Expansion) {
                moved = Err(stop);
                break;
            }
            let state = &*self.state(position, rules);
            let known = self.known(position, state, &mut grandparent);
            let (key, mut drawn, mut undrawn) = (position as u64 & PARENT, 0, None);
            let expanded = moves.draw(
                state,
                &mut undrawn,
                Quota::ALL,
                #[inline(always)]
                |next, _| {
                    let form = rules.canonical(next);
                    let mut is_known = known.has(&form);
                    if M::IS_CLOSURE {
                        // An endless run of known states must fill the batch, or no limit would end it.
                        (is_known, drawn) = (is_known & (drawn < 64), drawn + 1);
                    }
                    let owned = self.sizer.heap_in_transit(&form, rules);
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
                *rest = undrawn;
                break;
            }
            position += 1;
        }
        (batch.candidates, batch.heap) = (list, heap);
        *cursor = Cursor { parents: position..end, grandparent };
        moved
    }

    /// Gives keys to the candidates from `first` on. If they are to be looked up on this thread, it drops
    /// most of those that need not be added.
    #[inline(always)]
    pub(super) fn screen<R>(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        is_looked_up: bool,
        rules: &R,
        other: Option<&OtherSide<'_, Self>>,
        is_layer_empty: bool,
    ) -> Screened
    where
        I: IndexFor<S, R>,
    {
        let is_short = batch.candidates.len() - first < Batch::<S>::LEAST_SIFTED;
        let keyed = match is_short
            || !is_looked_up
            || self.index.is_in_cache()
            || other.is_some_and(|other| other.is_last_layer)
        {
            true => self.index.add_keys(&mut batch.candidates, first, is_looked_up, rules),
            false => self.index.sift(batch, first, &self.states, rules),
        };
        if other.is_some_and(|other| self.meet(&mut batch.candidates, first, other, is_layer_empty))
        {
            return Screened::UpToMeeting;
        }
        keyed.map_or_else(Screened::UpTo, |()| Screened::All)
    }

    /// Ends the candidates with the first that the `other` side holds, if any. That is new to this side, or the
    /// sides would have met before.
    #[inline(never)]
    fn meet(
        &self,
        candidates: &mut Vec<Candidate<S>>,
        first: usize,
        other: &OtherSide<'_, Self>,
        is_layer_empty: bool,
    ) -> bool {
        if !other.store.index.is_in_cache() {
            candidates[first..].iter().for_each(|it| other.store.index.prefetch(it.key));
        }
        let meeting = candidates[first..].iter().position(|it| other.store.contains(it));
        candidates.truncate(meeting.map_or(usize::MAX, |at| first + at + 1));
        if other.is_last_layer {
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

    /// Adds the new states of `batch` to the layer that begins at the position `layer_start`. Returns the
    /// state to stop at, if that is among them.
    #[inline(never)]
    pub(super) fn take_in<R: HeapSize<S>>(
        &mut self,
        batch: &mut Batch<S>,
        layer_start: usize,
        rules: &R,
        stop_at: &mut StopAt<'_, S, impl Borrow<Self>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, R>,
    {
        let screened = self.screen(
            batch,
            0,
            true,
            rules,
            other_side(stop_at).as_ref(),
            self.len() == layer_start,
        );
        if self.room() < batch.candidates.len() {
            self.grow(batch.candidates.len(), meter)?;
        }
        let before = self.states.len();
        let inserted =
            insert(&mut self.index, &mut self.states, &mut self.parents, &mut batch.candidates);
        if batch.heap > 0 {
            self.claim_heap(batch, before, rules)?;
        }
        let screened = inserted.map_or_else(Screened::UpTo, |()| screened);
        let met =
            self.test_new(matches!(screened, Screened::UpToMeeting), rules, stop_at, meter)?;
        match (met, screened) {
            (None, Screened::UpTo(fault)) => Err(fault.into()),
            (met, _) => Ok(met),
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn grow(&mut self, count: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        self.make_room(count, meter)?;
        self.index.catch_up(&self.states, meter)
    }

    /// Claims what the listed states from `first` on own, and more room for the next batch.
    #[inline(never)]
    fn claim_heap(
        &mut self,
        batch: &mut Batch<S>,
        first: usize,
        rules: &impl HeapSize<S>,
    ) -> Result<(), Stop> {
        let gathered = mem::take(&mut batch.heap);
        batch
            .reserve_heap(gathered.saturating_mul(2).min(Batch::<S>::MOST_HEAP), &mut self.claim)?;
        let first = if I::KEEPS_STATES { first } else { self.states.len() };
        let kept =
            self.sizer.heap_of_all(self.states.runs(first..self.states.len()).flatten(), rules);
        self.add_heap(kept)
    }

    /// Counts the states that have not been tested, up to the one to stop at, and returns that. If the sides
    /// have met, that is the last of them.
    #[inline(always)]
    pub(super) fn test_new<V>(
        &mut self,
        has_met: bool,
        rules: &impl HeapSize<S>,
        stop_at: &mut StopAt<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop> {
        let first = self.tested;
        if I::KEEPS_STATES && !mem::needs_drop::<S>() {
            // Such states are not sized in transit.
            let new = (first..self.states.len()).filter_map(|at| self.states.get(at));
            self.add_heap(self.sizer.heap_of_all(new, rules))?;
        }
        let states = &mut self.states;
        let mut end = states.len() - usize::from(has_met);
        if let StopAt::Rule { rule, .. } = stop_at {
            let mut passed = first;
            for run in states.runs(first..end) {
                if let Some(at) = rule.first_stop(run, meter)? {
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

/// Adds the candidates that are new. There must be room for all. This is a function of its own, with a
/// parameter for each part of the store, so that the loop keeps their fields in registers.
#[inline(never)]
fn insert<S>(
    index: &mut impl Index<S>,
    states: &mut Segmented<S>,
    parents: &mut Parents,
    candidates: &mut Vec<Candidate<S>>,
) -> Result<(), KeyFault> {
    for candidate in candidates.drain(..) {
        if index.insert(candidate.key, &candidate.form, states)? {
            parents.push(candidate.key as u16);
            states.push(candidate.form);
        }
    }
    Ok(())
}

#[inline(always)]
pub(super) fn other_side<'a, S, I>(
    stop_at: &'a StopAt<'_, S, impl Borrow<Visited<S, I>>>,
) -> Option<OtherSide<'a, Visited<S, I>>> {
    let &StopAt::Meeting(OtherSide { store, is_last_layer }) = stop_at else { return None };
    Some(OtherSide { store: store.borrow(), is_last_layer })
}
