//! Expands a few states of the frontier on one thread.
//!
//! A large store waits for memory, so neighbours are gathered into a batch and prefetched, then
//! sifted, and only then inserted. A store that fits in cache has no waits to hide, and inserts each
//! at once. Either way no more than a batch is drawn before the visitor and the limits have their
//! say, even within one expansion.

use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::index::{Candidate, Index, RUN};
use super::parents::BLOCK;
use super::{Ordered, Rebuild};
use crate::error::Stop;
use crate::meter::Call;
use crate::raw::Segmented;
use crate::space::{Canonicaliser, Direction};
use crate::store::rank_set::OutOfRange;
use crate::store::{Far, Layer, Lookup, Visitor};

/// The most states that one call expands.
const MAX_PARENTS: usize = 128;

/// A shorter batch has too few waits to hide for what sifting costs to begin.
const MIN_SIFTED: usize = 16;

pub(super) struct Expansion<'a, 'v, 'm, S, R, I> {
    store: &'a mut Ordered<S, I>,
    rules: &'a R,
    far: Option<Far<'a, Ordered<S, I>>>,
    rebuild: &'a Rebuild<'a, I>,
    visitor: &'a mut Visitor<'v, 'm, S>,
    /// The number of states that the visitor has been shown.
    shown: usize,
    /// `emit` cannot fail, so a reason to stop waits here, and all later neighbours are dropped.
    outcome: Result<(), Stop>,
}

impl<'a, 'v, 'm, S: Clone, R: Canonicaliser<S>, I: Index<S, R>> Expansion<'a, 'v, 'm, S, R, I> {
    #[inline(always)]
    pub(super) fn new(
        store: &'a mut Ordered<S, I>,
        rules: &'a R,
        far: Option<Far<'a, Ordered<S, I>>>,
        rebuild: &'a Rebuild<'a, I>,
        visitor: &'a mut Visitor<'v, 'm, S>,
    ) -> Self {
        Self { shown: store.index.len(), store, rules, far, rebuild, visitor, outcome: Ok(()) }
    }

    /// What comes earlier in the order of discovery decides: a goal before a move that fails, or
    /// before a limit, is still met.
    #[inline(always)]
    pub(super) fn run<D: Direction<S, Sp>, Sp>(&mut self, space: &mut Sp) -> Result<Layer, Stop> {
        let is_plain = self.store.budget.heap == 0 && self.filter().is_none();
        if is_plain && self.store.index.suits_at_once(self.store.frontier.len()) {
            // The store may go on through thin layers until it has to look at its size again.
            let mut unchecked = self.unchecked();
            while let Some(parents) = self.next_parents() {
                let first = parents.start;
                let moved = self.insert_at_once::<D, Sp>(space, parents, &mut unchecked);
                self.finish(first, moved)?;
                let is_whole = self.store.next_parent == self.store.frontier.end;
                if !(is_whole && unchecked > 0 && self.visitor.goes_on()) {
                    break;
                }
                self.store.turn(self.store.index.len());
            }
        } else if let Some(parents) = self.next_parents() {
            let first = parents.start;
            let moved = self.insert_batch::<D, Sp>(space, parents);
            self.finish(first, moved)?;
        }
        Ok(self.store.turn(self.store.index.len()))
    }

    /// A small search takes few parents, so that little work is done past its goal.
    #[inline(always)]
    fn next_parents(&mut self) -> Option<Range<usize>> {
        let (first, mut end) = (self.store.next_parent, self.store.frontier.end);
        if first == end {
            return None;
        } else if end - first > 1 {
            end = end.min(first + (first / 4 + 1).min(MAX_PARENTS).min(BLOCK - first % BLOCK));
        }
        self.store.parents.begin(first);
        Some(first..end)
    }

    /// Reports on the parents from `first` on, whose moves ended with `moved`.
    #[inline(always)]
    fn finish(&mut self, first: usize, moved: Result<(), Stop>) -> Result<(), Stop> {
        self.visitor.meter.count_expanded((self.store.next_parent - first) as u64);
        if self.outcome.is_err() {
            return mem::replace(&mut self.outcome, Ok(()));
        }
        self.show()?;
        moved
    }

    #[inline(always)]
    fn insert_at_once<D: Direction<S, Sp>, Sp>(
        &mut self,
        space: &mut Sp,
        parents: Range<usize>,
        unchecked: &mut usize,
    ) -> Result<(), Stop> {
        let (rules, is_watched) = (self.rules, self.visitor.meter.is_watched());
        for parent in parents {
            if is_watched {
                self.visitor.meter.poll_before(Call::Expansion)?;
            }
            let state = self.store.index.state(parent, rules).into_owned();
            D::expand(
                space,
                &state,
                #[inline(always)]
                |next| {
                    let form = rules.canonical(next);
                    if I::is_self_loop(&form, &state) {
                        return Continue(());
                    }
                    match self.store.index.key(&form, rules) {
                        Ok(key) if *unchecked > 0 && rules.heap_size(&form) == 0 => {
                            *unchecked -= 1;
                            if self.store.index.insert(key, form) {
                                self.store.parents.low_bytes.push(parent as u8);
                            }
                            Continue(())
                        }
                        key => {
                            *unchecked =
                                self.checkpoint(key.map(|key| key | parent as u64 & 0xff), form);
                            if self.outcome.is_ok() { Continue(()) } else { Break(()) }
                        }
                    }
                },
            )?;
            self.store.next_parent = parent + 1;
            if *unchecked == 0 {
                break;
            }
        }
        Ok(())
    }

    /// The neighbours that may be inserted before the next checkpoint. They all have room.
    #[inline(always)]
    fn unchecked(&self) -> usize {
        (self.store.capacity - self.store.index.len()).min(RUN)
    }

    #[cold]
    #[inline(never)]
    fn checkpoint(&mut self, key: Result<u64, OutOfRange>, form: S) -> usize {
        if self.outcome.is_ok() {
            self.outcome = match key {
                Ok(key) => {
                    self.add_one(Candidate { form, key }).and_then(|()| self.visitor.meter.poll())
                }
                Err(rank) => self.show().and(Err(rank.into())),
            };
        }
        if self.outcome.is_ok() { self.unchecked() } else { 0 }
    }

    #[inline(never)]
    fn insert_batch<D: Direction<S, Sp>, Sp>(
        &mut self,
        space: &mut Sp,
        parents: Range<usize>,
    ) -> Result<(), Stop> {
        let (rules, is_watched) = (self.rules, self.visitor.meter.is_watched());
        let budget = self.store.budget;
        // As a local that calls take by value, the batch's length can stay in a register.
        let mut batch = self.take_batch()?;
        let (mut heap, mut stand_in, mut moved) = (0_usize, None, Ok(()));
        for parent in parents {
            if is_watched && let Err(stop) = self.visitor.meter.poll_before(Call::Expansion) {
                moved = Err(stop);
                break;
            }
            let state = self.store.index.lend(parent, &mut stand_in, rules);
            let expanded = D::expand(
                space,
                &state,
                #[inline(always)]
                |next| {
                    let form = rules.canonical(next);
                    if I::is_self_loop(&form, &state) {
                        return Continue(());
                    }
                    let key = match self.store.index.key(&form, rules) {
                        Ok(key) => key,
                        Err(stop) => {
                            batch = self.flush_within(
                                mem::take(&mut batch),
                                parent,
                                &state,
                                Err(stop.into()),
                            );
                            return Break(());
                        }
                    };
                    self.store.index.prefetch(key);
                    if batch.len() == batch.capacity() || heap > budget.heap {
                        batch = self.flush_within(mem::take(&mut batch), parent, &state, Ok(()));
                        heap = 0;
                        if batch.len() == batch.capacity() {
                            return Break(());
                        }
                    }
                    heap = heap.saturating_add(rules.heap_size(&form));
                    batch.push(Candidate { form, key: key | parent as u64 & 0xff });
                    Continue(())
                },
            );
            stand_in = self.store.index.restore(parent, || state);
            if expanded.is_err() {
                moved = expanded;
                break;
            }
            self.store.next_parent = parent + 1;
            if 4 * batch.len() >= 3 * budget.candidates.min(batch.capacity())
                || 2 * heap > budget.heap
            {
                break;
            }
        }
        if self.outcome.is_ok() {
            self.store.batch = batch;
            self.outcome = self.flush();
        }
        moved
    }

    #[inline]
    fn take_batch(&mut self) -> Result<Vec<Candidate<S>>, Stop> {
        let Ordered { batch, budget, .. } = &mut *self.store;
        if batch.capacity() < budget.candidates {
            *batch = Vec::new();
            batch.try_reserve_exact(budget.candidates)?;
        }
        Ok(mem::take(batch))
    }

    /// Empties the batch in the middle of an expansion, which goes on if `then` is `Ok`. If it does
    /// not, this returns a batch with no room.
    #[cold]
    #[inline(never)]
    fn flush_within(
        &mut self,
        batch: Vec<Candidate<S>>,
        parent: usize,
        state: &S,
        then: Result<(), Stop>,
    ) -> Vec<Candidate<S>> {
        if self.outcome.is_ok() {
            self.store.batch = batch;
            self.store.index.restore(parent, || state.clone());
            let flushed = self.flush().and(then).and_then(|()| self.visitor.meter.poll());
            match flushed.and_then(|()| self.take_batch()) {
                Ok(batch) => return batch,
                Err(stop) => self.outcome = Err(stop),
            }
        }
        Vec::new()
    }

    /// Inserts the new states of the batch, and shows them.
    #[inline(never)]
    fn flush(&mut self) -> Result<(), Stop> {
        let mut batch = mem::take(&mut self.store.batch);
        let inserted = match self.filter() {
            None => {
                let Ordered { index, parents, capacity, .. } = &mut *self.store;
                if batch.len() >= MIN_SIFTED {
                    index.sift(&mut batch, 0);
                }
                let heap = self.rules.heap_of(batch.iter().map(|candidate| &candidate.form));
                if batch.len() <= *capacity - index.len() && heap == 0 {
                    insert_all(index, &mut parents.low_bytes, &mut batch);
                }
                batch.drain(..).try_for_each(|candidate| self.insert(candidate))
            }
            Some(far) => batch.drain(..).try_for_each(|candidate| {
                let is_empty = self.store.index.len() == self.store.frontier.end;
                let is_wanted = is_empty || far.contains(candidate.key, &candidate.form);
                if is_wanted { self.add_one(candidate) } else { Ok(()) }
            }),
        };
        self.store.batch = batch;
        self.show().and(inserted)
    }

    /// The index that a state must be in to be kept, once the layer has one state.
    #[inline(always)]
    fn filter(&self) -> Option<&'a I> {
        self.far.as_ref().filter(|far| far.is_last_layer).map(|far| &far.store.index)
    }

    /// Inserts a state if it is new, and shows it.
    #[inline(never)]
    pub(super) fn add_one(&mut self, candidate: Candidate<S>) -> Result<(), Stop> {
        let inserted = self.insert(candidate);
        self.show().and(inserted)
    }

    #[inline]
    fn insert(&mut self, Candidate { form, key }: Candidate<S>) -> Result<(), Stop> {
        if self.store.index.len() == self.store.capacity && !self.grow_for(key, &form)? {
            return Ok(());
        }
        let heap = if I::KEEPS_STATES { self.rules.heap_size(&form) } else { 0 };
        if self.store.index.insert(key, form) {
            self.store.parents.low_bytes.push(key as u8);
            if heap > 0 {
                self.visitor.meter.note_heap::<S>(heap);
                self.visitor.meter.claim(heap)?;
            }
        }
        Ok(())
    }

    /// Grows a full store, unless `form` is in it. A goal among its states is met first, so that
    /// nothing past the goal takes memory.
    #[cold]
    #[inline(never)]
    fn grow_for(&mut self, key: u64, form: &S) -> Result<bool, Stop> {
        if self.store.index.contains(key, form) {
            return Ok(false);
        }
        self.show()?;
        self.store.grow(form, self.rules, self.rebuild, self.visitor.meter).map(|()| true)
    }

    #[inline(always)]
    fn show(&mut self) -> Result<(), Stop> {
        let len = self.store.index.len();
        if len <= self.shown {
            return Ok(());
        }
        let count = len - mem::replace(&mut self.shown, len);
        let newest = self.store.index.newest();
        let states = &newest[newest.len() - count..];
        let picked = match &self.far {
            Some(far) => first_in(far.store, states, self.rules),
            None => self.visitor.pick(states)?,
        };
        self.store.visit(count, picked, self.rules, self.visitor)
    }
}

#[inline(never)]
pub(super) fn first_in<S, R>(far: &impl Lookup<S, R>, states: &[S], rules: &R) -> Option<usize> {
    states.iter().position(|form| far.contains(form, rules))
}

/// Inserts a batch that needs no memory. On its own, the loop keeps the store's fields in registers.
#[inline(never)]
fn insert_all<S: Clone, R>(
    index: &mut impl Index<S, R>,
    parents: &mut Segmented<u8>,
    batch: &mut Vec<Candidate<S>>,
) {
    for Candidate { form, key } in batch.drain(..) {
        if index.insert(key, form) {
            parents.push(key as u8);
        }
    }
}
