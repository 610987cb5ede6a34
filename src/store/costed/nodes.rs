//! Each state that a best-first search has reached, with the cheapest way there so far.
//!
//! A state takes its own size, its cost, 4 bytes for its parent, 7 to 14 bytes of hash table, and 4 to 8 in
//! the queue. Neighbours wait as candidates until a batch is whole, so that their lookups overlap.

use std::hash::Hash;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::{iter, mem};

use super::queue::Queue;
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw::{self, Segmented};
use crate::space::{Canonicaliser, CostedMoves};
use crate::store::hasher::Hashing;
use crate::store::ordered::{HashTable, is_cheap, retain};

/// The parent of a start.
const NONE: u32 = u32::MAX;

/// The candidates at which a batch is whole.
const BATCH: usize = 128;

/// Fewer candidates are not worth sifting, and fewer nodes not worth sorting.
const LEAST_SIFTED: usize = 8;
const LEAST_SORTED: u64 = 16;

/// Nodes up to this size in all are taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

/// What a cost is kept in. A `u32` holds any number of moves, since it can number the states.
pub(crate) trait Cost: Copy + Ord + Into<u64> + TryFrom<u64> {}

impl Cost for u32 {}
impl Cost for u64 {}

struct Node<S, C> {
    form: S,
    cost: C,
    parent: u32,
}

/// A way to a state, which may or may not be the cheapest so far.
#[derive(Clone)]
struct Candidate<S> {
    form: S,
    hash: u64,
    cost: u64,
    parent: u32,
    /// Where its node most likely is, if it has one.
    guess: u32,
}

struct Candidates<S> {
    list: Vec<Candidate<S>>,
    /// What candidates and nodes own, which changes hands without a new claim.
    heap: Claim,
    claim: Claim,
}

impl<S> Candidates<S> {
    /// Takes no branch on whether the way `is_wanted`.
    #[inline(always)]
    fn add(
        &mut self,
        (form, cost, parent): (S, u64, u32),
        is_wanted: bool,
        rules: &impl Canonicaliser<S>,
    ) -> Result<(), Stop> {
        self.heap.add(rules.heap_size(&form) * usize::from(is_wanted))?;
        if self.list.len() == self.list.capacity() {
            self.claim.grow(&mut self.list)?;
        }
        raw::push_if(
            &mut self.list,
            Candidate { form, hash: 0, cost, parent, guess: 0 },
            is_wanted,
        );
        Ok(())
    }
}

pub(crate) struct Nodes<S, C> {
    list: Segmented<Node<S, C>>,
    /// A bit for each node that has yet to be expanded at its present cost.
    open: Vec<u64>,
    table: HashTable,
    queue: Queue,
    candidates: Candidates<S>,
    /// Room to sort a layer.
    sorted: Vec<(C, u32)>,
    /// The nodes that there is room for.
    capacity: usize,
    /// Whether a move was dropped because its path costs more than a `u64` holds.
    pub(crate) has_overflowed: bool,
    claim: Claim,
}

impl<S: Clone + Eq + Hash, C: Cost> Nodes<S, C> {
    pub(crate) fn new(ledger: &Arc<Ledger>) -> Self {
        let (list, open, table, sorted, capacity, has_overflowed) = Default::default();
        let candidates =
            Candidates { list: Vec::new(), heap: ledger.empty(), claim: ledger.empty() };
        let (queue, claim) = (Queue::new(ledger.empty()), ledger.empty());
        Self { list, open, table, queue, candidates, sorted, capacity, has_overflowed, claim }
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    /// The estimate of the nodes that are being expanded.
    #[inline(always)]
    pub(crate) fn layer(&self) -> u64 {
        self.queue.layer
    }

    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> (&S, u64) {
        let node = &self.list[position];
        (&node.form, node.cost.into())
    }

    pub(crate) fn is_open(&self, position: usize) -> bool {
        self.open[position / 64] >> (position % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn position(&self, form: &S, hash: u64) -> Option<usize> {
        self.table.find(hash, |at| self.list.get(at).is_some_and(|node| node.form == *form))
    }

    /// The positions from this one back to a start.
    pub(crate) fn ancestry(&self, position: usize) -> impl Iterator<Item = usize> {
        let parent = |&at: &usize| Some(self.list[at].parent).filter(|&it| it != NONE);
        iter::successors(Some(position), move |at| parent(at).map(|it| it as usize))
    }

    pub(crate) fn add_start(&mut self, form: S, rules: &impl Canonicaliser<S>) -> Result<(), Stop> {
        self.candidates.add((form, 0, NONE), true, rules)
    }

    /// Goes on to the next layer if the present one is empty. Returns false if none is left.
    #[inline(always)]
    pub(crate) fn find_layer(&mut self) -> Result<bool, Stop> {
        Ok(!self.queue.is_layer_empty() || self.queue.advance()?)
    }

    /// Has the costliest nodes of a new layer come first, since they are nearest to a goal by the bound.
    /// That is worth a sort only if the layer has more nodes than have been `expanded`.
    #[inline]
    pub(crate) fn order_layer(&mut self, expanded: u64) -> Result<(), Stop> {
        let layer = self.queue.present_mut();
        if layer.len() as u64 > expanded.max(LEAST_SORTED) {
            let sorted = &mut self.sorted;
            self.claim.reserve(sorted, layer.len())?;
            sorted.extend(layer.iter().map(|&at| (self.list[at as usize].cost, at)));
            sorted.sort_unstable();
            layer.iter_mut().zip(sorted.drain(..)).for_each(|(slot, (_, at))| *slot = at);
        }
        Ok(())
    }

    /// How many nodes to expand before their neighbours are looked up, which is no more than `most`.
    #[inline(always)]
    pub(crate) fn begin_batch(&self, most: u64) -> usize {
        if most < 2 || self.queue.has_late() {
            return 1;
        }
        let upcoming = self.queue.upcoming(most.min(BATCH as u64 / 4) as usize);
        let node_at = self.list.nearest();
        upcoming.iter().rev().for_each(|&at| raw::prefetch_at(node_at(at as usize)));
        upcoming.len()
    }

    #[inline(always)]
    fn is_in_cache(&self) -> bool {
        self.list.len() <= CACHE_BYTES / (size_of::<Node<S, C>>() + 10)
    }

    #[inline(always)]
    pub(crate) fn is_batch_whole(&self) -> bool {
        self.candidates.list.len() >= BATCH || self.queue.has_late()
    }

    /// Closes the next open node of the layer, if it has one.
    #[inline(always)]
    pub(crate) fn close_next(&mut self) -> Option<usize> {
        loop {
            let position = self.queue.pop()? as usize;
            let (word, bit) = (&mut self.open[position / 64], 1 << (position % 64));
            if mem::replace(word, *word & !bit) & bit != 0 {
                return Some(position);
            }
        }
    }

    /// Makes candidates of a node's neighbours. It leaves the `rest` of a closure's very long iterator.
    #[inline(always)]
    pub(crate) fn expand<M: CostedMoves<State = S>>(
        &mut self,
        position: usize,
        (moves, rest): (&mut M, &mut Option<M::Rest>),
        rules: &M::Rules,
    ) -> Result<(), Stop> {
        let Self { list, candidates, has_overflowed, .. } = self;
        let (node @ Node { form, cost, parent }, mut added) = (&list[position], Ok(()));
        let (cost, back): (u64, _) =
            ((*cost).into(), &list.get(*parent as usize).unwrap_or(node).form);
        let moved = moves.draw(
            form,
            rest,
            #[inline(always)]
            |next, step| -> ControlFlow<()> {
                let Some(cost) = cost.checked_add(step) else {
                    *has_overflowed = true;
                    return Break(());
                };
                let form = rules.canonical(next);
                // A move back to the parent is never a cheaper way there.
                let is_wanted = !is_cheap::<S>() || form != *back;
                if let Err(stop) = candidates.add((form, cost, position as u32), is_wanted, rules) {
                    added = Err(stop);
                    return Break(());
                }
                if candidates.list.len() < 2 * BATCH { Continue(()) } else { Break(()) }
            },
        );
        added.and(moved)
    }

    /// Opens each candidate that is new or cheaper than its node, if `estimate` gives it a layer.
    #[inline(never)]
    pub(crate) fn relax(
        &mut self,
        mut estimate: impl FnMut(&S, u64) -> Option<u64>,
        (rules, hashing): (&impl Canonicaliser<S>, &impl Hashing),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let mut candidates = mem::take(&mut self.candidates.list);
        for candidate in &mut candidates {
            candidate.hash = hashing.hash(&candidate.form);
            self.table.prefetch(candidate.hash);
        }
        if candidates.len() >= LEAST_SIFTED {
            self.sift(&mut candidates);
        }
        let mut dropped_heap = 0_usize;
        let relaxed = candidates.drain(..).try_for_each(
            #[inline(always)]
            |Candidate { form, hash, cost, parent, .. }| {
                let (known, heap) = (self.position(&form, hash), rules.heap_size(&form));
                let is_cheaper = known.is_none_or(|at| cost < self.list[at].cost.into());
                let Some(estimate) = is_cheaper.then(|| estimate(&form, cost)).flatten() else {
                    dropped_heap = dropped_heap.saturating_add(heap);
                    return Ok(());
                };
                let kept_cost = C::try_from(cost).map_err(|_| Stop::StoreFull)?;
                let position = known.unwrap_or(self.list.len());
                if known.is_some() {
                    dropped_heap = dropped_heap.saturating_add(heap);
                    let node = &mut self.list[position];
                    (node.cost, node.parent) = (kept_cost, parent);
                } else {
                    meter.count_visited(1)?;
                    meter.note_kept::<S>(heap)?;
                    if position == self.capacity {
                        self.grow(hashing, meter)?;
                    }
                    self.table.add(hash, |_| false);
                    self.list.push(Node { form, cost: kept_cost, parent });
                }
                self.open[position / 64] |= 1 << (position % 64);
                self.queue.push(position as u32, cost, estimate)
            },
        );
        self.candidates.heap.release(dropped_heap);
        self.candidates.list = candidates;
        relaxed
    }

    /// Drops most candidates that are no cheaper than their nodes. Which those are is as good as random, so
    /// it takes no branch on that.
    #[inline(always)]
    fn sift(&self, candidates: &mut Vec<Candidate<S>>) {
        if self.list.len() == 0 {
            return;
        }
        let node_at = self.list.nearest();
        candidates.iter_mut().for_each(|it| it.guess = self.table.guess(it.hash));
        if !self.is_in_cache() {
            candidates.iter().for_each(|it| raw::prefetch_at(node_at(it.guess as usize)));
        }
        if is_cheap::<S>() {
            retain(candidates, 0, |_, Candidate { form, cost, guess, .. }| {
                let node = node_at(*guess as usize);
                (node.form != *form) | (*cost < node.cost.into())
            });
        }
        if !self.is_in_cache() {
            candidates.iter().for_each(|it| self.table.prefetch_overflow(it.hash));
        }
    }

    #[cold]
    fn grow(&mut self, hashing: &impl Hashing, meter: &Meter<'_>) -> Result<(), Stop> {
        let len = self.list.len();
        self.claim.extend(&mut self.list, len + 1)?;
        self.table.reserve(len + 1, meter)?;
        self.table.catch_up(len, |at| hashing.hash(&self.list[at].form), meter)?;
        self.capacity = self.list.capacity().min(self.table.capacity());
        self.claim.reserve(&mut self.open, self.capacity.div_ceil(64))?;
        self.open.resize(self.capacity.div_ceil(64), 0);
        Ok(())
    }

    /// Drops every state, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.table.clear(self.list.len().min(CACHE_BYTES / 64));
        self.list.truncate(0);
        self.open.clear();
        self.queue.clear();
        self.candidates.list.clear();
        self.candidates.heap.release(usize::MAX);
        (self.capacity, self.has_overflowed) = (0, false);
    }
}
