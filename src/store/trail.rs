//! All that a depth-first search keeps: its path, and the states beside it that it has yet to enter.
//!
//! The path is also a chained hash set. States leave it in the reverse of their order, so the one that
//! leaves is always first in its chain.

use std::hash::Hash;

use super::directory::Numbering;
use crate::error::Stop;
use crate::limits::{Claim, Meter};

/// The end of a chain.
const NONE: usize = usize::MAX;

/// With this number of chains for each state of the path, most of them are empty.
const CHAINS_A_STATE: usize = 16;

struct Entry<S> {
    form: S,
    hash: u64,
    /// While it waits, its depth. On the path, the next of its chain.
    link: usize,
    /// What the form owns.
    heap: usize,
}

pub(crate) struct Path<S> {
    entries: Vec<Entry<S>>,
    /// None, or a power of two.
    chains: Vec<usize>,
}

impl<S: Eq> Path<S> {
    pub(crate) fn forms(&self) -> impl DoubleEndedIterator<Item = &S> + ExactSizeIterator {
        self.entries.iter().map(|entry| &entry.form)
    }

    #[inline(always)]
    pub(crate) fn contains(&self, form: &S, hash: u64) -> bool {
        let mut at = self.chains[self.chain_of(hash)];
        while let Some(entry) = self.entries.get(at) {
            if entry.hash == hash && entry.form == *form {
                return true;
            }
            at = entry.link;
        }
        false
    }

    #[inline(always)]
    fn chain_of(&self, hash: u64) -> usize {
        (hash >> 32) as usize & (self.chains.len() - 1)
    }

    #[inline(always)]
    fn link(&mut self, at: usize) {
        let chain = self.chain_of(self.entries[at].hash);
        self.entries[at].link = std::mem::replace(&mut self.chains[chain], at);
    }

    #[cold]
    fn grow(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        claim.grow(&mut self.entries)?;
        let count =
            (CHAINS_A_STATE * self.entries.capacity()).min(self.entries.capacity().max(1 << 12));
        claim.reserve(&mut self.chains, count.next_power_of_two())?;
        self.chains.clear();
        self.chains.resize(count.next_power_of_two(), NONE);
        (0..self.entries.len()).for_each(|at| self.link(at));
        Ok(())
    }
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
    pub(crate) fn push(
        &mut self,
        form: S,
        hash: u64,
        depth: usize,
        heap: usize,
    ) -> Result<(), Stop> {
        self.claim.add(heap)?;
        self.claim.push(&mut self.entries, Entry { form, hash, link: depth, heap })
    }

    /// Drops each state from `first` on that equals an earlier one of those.
    #[cold]
    pub(crate) fn drop_repeats_from(&mut self, first: usize, meter: &Meter<'_>) -> Result<(), Stop>
    where
        S: Eq + Hash,
    {
        let (mut numbering, mut kept) = (Numbering::default(), 0);
        let entries = &mut self.entries[first..];
        for at in 0..entries.len() {
            numbering.catch_up::<S, _>(kept, |at| &entries[at].form, meter)?;
            if numbering.find(&entries[at].form, |at| &entries[at].form).is_none() {
                entries.swap(kept, at);
                kept += 1;
            }
        }
        self.entries.drain(first + kept..).for_each(|entry| self.claim.release(entry.heap));
        Ok(())
    }

    /// Has those from `first` on entered in the order in which they were pushed.
    #[inline(always)]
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
            path: Path { entries: Vec::new(), chains: Vec::new() },
            waiting: Waiting { entries: Vec::new(), claim },
        }
    }

    /// Backs up to the parent of the newest state that waits, and steps to that state. Returns its depth.
    #[inline(always)]
    pub(crate) fn enter_next(&mut self) -> Result<Option<usize>, Stop> {
        let Self { path, waiting: Waiting { entries, claim } } = self;
        let Some(entry) = entries.pop() else { return Ok(None) };
        let depth = entry.link;
        while path.entries.len() > depth
            && let Some(Entry { hash, link, heap, .. }) = path.entries.pop()
        {
            let chain = path.chain_of(hash);
            path.chains[chain] = link;
            claim.release(heap);
        }
        if depth == path.entries.capacity() {
            path.grow(claim)?;
        }
        path.entries.push(entry);
        path.link(depth);
        Ok(Some(depth))
    }
}
