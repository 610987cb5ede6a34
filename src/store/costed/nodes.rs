//! Each state that a best-first search has reached, with the cheapest way there so far.
//!
//! A state takes its own size, the key `W` of its cost, 4 bytes for its parent, 7 to 14 bytes of hash table,
//! and 4 to 8 in the queue.

use std::borrow::Cow;
use std::hash::Hash;
use std::marker::PhantomData;
use std::mem;
use std::sync::Arc;

use super::batch::{Batch, Candidate};
use super::queue::Queue;
use super::way::{NO_PARENT, Way};
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw::{self, Segmented};
use crate::space::{AnyWidth, ForWidth, Width};
use crate::store::hasher::Hashing;
use crate::store::ordered::{HashTable, is_cheap, retain};
use crate::store::traits::Reusable;
use crate::store::tree::{Position, Tree};

/// Fewer candidates are not worth sifting, and fewer nodes are not worth sorting.
const LEAST_SIFTED: usize = 8;
const LEAST_SORTED: u64 = 16;

/// Nodes up to this size in all are taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

struct Node<S, W> {
    form: S,
    cost: W,
    parent: u32,
}

pub(crate) struct Nodes<S, W, H> {
    list: Segmented<Node<S, W>>,
    /// A bit for each node that has yet to be expanded at its present cost.
    open: Vec<u64>,
    hashing: H,
    table: HashTable,
    queue: Queue,
    pub(crate) batch: Batch<S, W>,
    /// Room to sort a layer.
    sorted: Vec<(W, u32)>,
    /// The number of nodes that there is room for.
    capacity: usize,
    /// For the lists, and for what the states own.
    claim: Claim,
    heap: Claim,
}

/// Nodes of either width, as a `Search` keeps them between queries.
pub(crate) type KeptNodes<S, H> = AnyWidth<NodesOf<S, H>>;

pub(crate) struct NodesOf<S, H>(PhantomData<(S, H)>);

impl<S, H> ForWidth for NodesOf<S, H> {
    type Of<W: Width> = Nodes<S, W, H>;
}

impl<S: Clone + Eq + Hash, W: Width, H: Hashing> Nodes<S, W, H> {
    #[inline]
    pub(crate) fn new(hashing: H, ledger: &Arc<Ledger>) -> Self {
        Self {
            list: Segmented::default(),
            open: Vec::new(),
            hashing,
            table: HashTable::default(),
            queue: Queue::new(ledger.empty()),
            batch: Batch::new(ledger.empty()),
            sorted: Vec::new(),
            capacity: 0,
            claim: ledger.empty(),
            heap: ledger.empty(),
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    #[inline(always)]
    pub(crate) fn form(&self, position: Position) -> &S {
        &self.list[position.index()].form
    }

    #[inline(always)]
    pub(crate) fn cost(&self, position: Position) -> W {
        self.list[position.index()].cost
    }

    pub(crate) fn is_open(&self, position: Position) -> bool {
        self.open[position.index() / 64] >> (position.index() % 64) & 1 == 1
    }

    /// The form at `position`, the form of its parent or else its own, and the batch for its neighbours.
    #[inline(always)]
    pub(crate) fn for_gathering(&mut self, position: Position) -> (&S, &S, &mut Batch<S, W>) {
        let node = &self.list[position.index()];
        let parent = self.list.get(node.parent as usize).unwrap_or(node);
        (&node.form, &parent.form, &mut self.batch)
    }

    /// Whether a lookup seldom waits for memory, so that a batch would not pay.
    #[inline(always)]
    pub(crate) fn is_in_cache(&self) -> bool {
        self.list.len() <= CACHE_BYTES / (size_of::<Node<S, W>>() + 10)
    }

    #[inline(always)]
    pub(crate) fn hash(&self, form: &S) -> u64 {
        self.hashing.hash(form)
    }

    #[inline(always)]
    pub(crate) fn find(&self, form: &S, hash: u64) -> Option<Position> {
        let is_it = |at| self.list.get(at).is_some_and(|node| node.form == *form);
        self.table.find(hash, is_it).map(Position::at)
    }

    /// Adds an open node for a `form` that has none, and that owns `heap` bytes.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        form: S,
        hash: u64,
        heap: usize,
        way: Way<W>,
        estimate: W,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let position = Position::at(self.list.len());
        if position.index() == self.capacity {
            self.grow(meter)?;
        }
        self.heap.add(heap)?;
        self.table.add(hash, |_| false);
        self.list.push(Node { form, cost: way.cost, parent: way.parent });
        self.open(position, way, estimate)
    }

    /// Gives a node a cheaper `way`, and opens it.
    #[inline(always)]
    pub(crate) fn improve(
        &mut self,
        position: Position,
        way: Way<W>,
        estimate: W,
    ) -> Result<(), Stop> {
        let node = &mut self.list[position.index()];
        (node.cost, node.parent) = (way.cost, way.parent);
        self.open(position, way, estimate)
    }

    #[inline(always)]
    fn open(&mut self, position: Position, way: Way<W>, estimate: W) -> Result<(), Stop> {
        self.open[position.index() / 64] |= 1 << (position.index() % 64);
        self.queue.push(position.index() as u32, way.cost.into(), estimate.into(), way.is_free)
    }

    #[cold]
    fn grow(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        let len = self.list.len();
        self.claim.extend(&mut self.list, len + 1)?;
        self.table.reserve(len + 1, meter)?;
        self.table.catch_up(len, |at| self.hashing.hash(&self.list[at].form), meter)?;
        self.capacity = self.list.capacity().min(self.table.capacity());
        self.claim.reserve(&mut self.open, self.capacity.div_ceil(64))?;
        self.open.resize(self.capacity.div_ceil(64), 0);
        Ok(())
    }

    /// Hashes the `candidates`, and drops most that are no cheaper than their nodes. Which those are is as good
    /// as random, so it takes no branch on that.
    #[inline(always)]
    pub(crate) fn sift(&self, candidates: &mut Vec<Candidate<S, W>>) {
        for candidate in candidates.iter_mut() {
            candidate.hash = self.hash(&candidate.form);
            self.table.prefetch(candidate.hash);
        }
        if candidates.len() < LEAST_SIFTED || self.is_in_cache() {
            return;
        }
        let node_at = self.list.nearest();
        candidates.iter_mut().for_each(|it| it.guess = self.table.guess(it.hash));
        candidates.iter().for_each(|it| raw::prefetch_at(node_at(it.guess as usize)));
        if is_cheap::<S>() {
            retain(candidates, 0, |_, Candidate { form, way, guess, .. }| {
                let node = node_at(*guess as usize);
                (node.form != *form) | (way.cost < node.cost)
            });
        }
        candidates.iter().for_each(|it| self.table.prefetch_overflow(it.hash));
    }

    /// The estimate of the nodes that are being expanded.
    #[inline(always)]
    pub(crate) fn layer(&self) -> W {
        W::narrow(self.queue.layer)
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

    /// The number of nodes to expand before their neighbours are looked up, which is no more than `most`.
    #[inline(always)]
    pub(crate) fn begin_batch(&self, most: usize) -> usize {
        if most < 2 || self.queue.has_late() {
            return 1;
        }
        let upcoming = self.queue.upcoming(most);
        let node_at = self.list.nearest();
        upcoming.iter().rev().for_each(|&at| raw::prefetch_at(node_at(at as usize)));
        upcoming.len()
    }

    /// Closes the next open node of the layer, if it has one.
    #[inline(always)]
    pub(crate) fn close_next(&mut self) -> Option<Position> {
        loop {
            let index = self.queue.pop()? as usize;
            let (word, bit) = (&mut self.open[index / 64], 1 << (index % 64));
            if mem::replace(word, *word & !bit) & bit != 0 {
                return Some(Position::at(index));
            }
        }
    }
}

impl<S: Clone + Eq + Hash, R, W: Width, H: Hashing> Tree<S, R> for Nodes<S, W, H> {
    fn position(&self, form: &S, _: &R) -> Option<Position> {
        self.find(form, self.hash(form))
    }

    #[inline]
    fn state(&self, position: Position, _: &R) -> Cow<'_, S> {
        Cow::Borrowed(self.form(position))
    }

    #[inline]
    fn parent(&self, position: Position) -> Option<Position> {
        let parent = self.list[position.index()].parent;
        (parent != NO_PARENT).then(|| Position::at(parent as usize))
    }
}

impl<S: Clone + Eq + Hash, W: Width, H: Hashing> Reusable for Nodes<S, W, H> {
    fn clear(&mut self) {
        self.table.clear(self.list.len().min(CACHE_BYTES / 64));
        self.list.truncate(0);
        self.open.clear();
        self.queue.clear();
        self.batch.clear();
        self.heap.release(usize::MAX);
        self.capacity = 0;
    }

    fn trim(&mut self) {
        *self = Self::new(self.hashing.clone(), self.claim.ledger());
    }
}
