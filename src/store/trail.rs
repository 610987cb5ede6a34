//! All that a depth-first search keeps: its path, and the states beside it that it has yet to enter.
//!
//! The path is also a chained hash set. A chain runs from its shallowest state down, and a link counts only if it
//! leads to a state of the same chain. So a state leaves the set just by leaving the path.

use std::hash::Hash;
use std::mem;

use super::directory::Numbering;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw;

/// With this number of chains for each state of the path, nearly all of them are empty.
const CHAINS_A_STATE: usize = 64;

/// More chains than this would crowd the first cache, so beyond it there is one for each state.
const MOST_SPARE_CHAINS: usize = 1 << 12;

/// Up to this many states are compared with each other sooner than a hash table is made for them.
const MOST_COMPARED: usize = 16;

struct Step<S> {
    form: S,
    /// The top of its hash, which names its chain.
    hash: u32,
    /// The depth of the next state of that chain.
    next: u32,
}

pub(crate) struct Path<S> {
    steps: Vec<Step<S>>,
    /// The depth of each chain's first state. There are none, or a power of two.
    chains: Vec<u32>,
}

/// What a path has in the chain of some state.
enum Chain {
    Empty,
    /// Other states, of which the last is at this depth.
    EndsAt(usize),
    HasState,
}

impl<S: Eq> Path<S> {
    pub(crate) fn forms(&self) -> impl DoubleEndedIterator<Item = &S> + ExactSizeIterator {
        self.steps.iter().map(|step| &step.form)
    }

    /// The last state and its parent. A start stands for its own parent.
    #[inline(always)]
    pub(crate) fn end(&self) -> (&S, &S) {
        let depth = self.steps.len() - 1;
        (&self.steps[depth].form, &self.steps[depth.saturating_sub(1)].form)
    }

    pub(crate) fn contains(&self, form: &S, hash: u64) -> bool {
        matches!(self.look_up(form, (hash >> 32) as u32), Chain::HasState)
    }

    #[inline(always)]
    fn chain_of(&self, hash: u32) -> usize {
        hash as usize & (self.chains.len() - 1)
    }

    #[inline(always)]
    fn look_up(&self, form: &S, hash: u32) -> Chain {
        let Some(last) = self.steps.len().checked_sub(1) else { return Chain::Empty };
        let chain = self.chain_of(hash);
        // Whether a stale link is within the path is as good as random, so nothing branches on that.
        let mut depth = last.min(self.chains[chain] as usize);
        if self.chain_of(self.steps[depth].hash) != chain {
            return Chain::Empty;
        }
        raw::seldom();
        while self.steps[depth].hash != hash || self.steps[depth].form != *form {
            let next = self.steps[depth].next as usize;
            if next <= depth
                || self.steps.get(next).is_none_or(|it| self.chain_of(it.hash) != chain)
            {
                return Chain::EndsAt(depth);
            }
            depth = next;
        }
        Chain::HasState
    }

    /// Steps to `form`, or gives it back if it is on the path. There must be room.
    #[inline(always)]
    fn push(&mut self, form: S, hash: u32) -> Result<(), S> {
        let (depth, chain) = (self.steps.len() as u32, self.chain_of(hash));
        match self.look_up(&form, hash) {
            Chain::Empty => self.chains[chain] = depth,
            Chain::EndsAt(last) => self.steps[last].next = depth,
            Chain::HasState => return Err(form),
        }
        raw::push_if(&mut self.steps, Step { form, hash, next: 0 }, true);
        Ok(())
    }

    #[cold]
    fn grow(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        let capacity = (2 * self.steps.capacity()).max(16);
        u32::try_from(capacity).map_err(|_| Stop::StoreFull)?;
        let count = (CHAINS_A_STATE * capacity).min(capacity.max(MOST_SPARE_CHAINS));
        let mut steps = Vec::new();
        claim.reserve(&mut steps, capacity)?;
        claim.reserve(&mut self.chains, count)?;
        self.chains.resize(count, 0);
        mem::swap(&mut steps, &mut self.steps);
        steps.drain(..).for_each(|step| _ = self.push(step.form, step.hash));
        claim.free(&mut steps);
        Ok(())
    }
}

pub(crate) struct Entry<S> {
    pub(crate) form: S,
    pub(crate) depth: usize,
}

/// A stack.
pub(crate) struct Waiting<S> {
    entries: Vec<Entry<S>>,
    /// For the path too.
    claim: Claim,
}

impl<S> Waiting<S> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Entry<S>> {
        self.entries.pop()
    }

    /// Adds a state that owns `heap` bytes.
    #[inline(always)]
    pub(crate) fn push(&mut self, heap: usize, form: S, depth: usize) -> Result<(), Stop> {
        self.claim.add(heap)?;
        self.claim.push(&mut self.entries, Entry { form, depth })
    }

    /// Drops each state from `first` on that equals an earlier one of those.
    pub(crate) fn drop_repeats_from(
        &mut self,
        first: usize,
        heap_of: impl Fn(&S) -> usize,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: Eq + Hash,
    {
        let (mut numbering, mut kept) = (Numbering::default(), 0);
        let entries = &mut self.entries[first..];
        for at in 0..entries.len() {
            let is_new = if entries.len() <= MOST_COMPARED {
                entries[..kept].iter().all(|it| it.form != entries[at].form)
            } else {
                numbering.catch_up::<S, _>(kept, |at| &entries[at].form, meter)?;
                numbering.find(&entries[at].form, |at| &entries[at].form).is_none()
            };
            if is_new {
                entries.swap(kept, at);
                kept += 1;
            }
        }
        self.entries.drain(first + kept..).for_each(|it| self.claim.release(heap_of(&it.form)));
        Ok(())
    }

    /// Has those from `first` on entered in the order in which they were pushed.
    pub(crate) fn keep_order_from(&mut self, first: usize) {
        self.entries[first..].reverse();
    }
}

pub(crate) struct Trail<S> {
    pub(crate) path: Path<S>,
    pub(crate) waiting: Waiting<S>,
}

impl<S: Eq> Trail<S> {
    pub(crate) fn new(claim: Claim) -> Self {
        Self {
            path: Path { steps: Vec::new(), chains: Vec::new() },
            waiting: Waiting { entries: Vec::new(), claim },
        }
    }

    /// Backs up to the parent of a `form` at `depth`, and steps to that form. Returns false if that would close a
    /// cycle.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        form: S,
        depth: usize,
        hash: u64,
        heap_of: impl Fn(&S) -> usize,
    ) -> Result<bool, Stop> {
        let Self { path, waiting: Waiting { claim, .. } } = self;
        if mem::needs_drop::<S>() {
            path.steps[depth..].iter().for_each(|step| claim.release(heap_of(&step.form)));
        }
        path.steps.truncate(depth);
        if path.steps.len() == path.steps.capacity() {
            path.grow(claim)?;
        }
        let Err(form) = path.push(form, (hash >> 32) as u32) else { return Ok(true) };
        claim.release(heap_of(&form));
        Ok(false)
    }
}
