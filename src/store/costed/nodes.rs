//! Each state that a best-first search has reached, with the cheapest way there so far.
//!
//! A state takes its own size, the key `W` of its cost, 4 bytes for its parent, its part of the directory,
//! and while it is open 16 to 24 bytes in the queue.

use std::borrow::Cow;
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
use crate::store::directory::Directory;
use crate::store::ordered::{is_cheap, retain};
use crate::store::traits::Reusable;
use crate::store::tree::{Position, Tree};

/// Fewer candidates are not worth sifting.
const LEAST_SIFTED: usize = 8;

/// The most nodes that a query expects because the one before it had them.
const MOST_EXPECTED: usize = 1 << 14;

struct Node<S, W> {
    form: S,
    cost: W,
    parent: u32,
}

pub(crate) struct Nodes<S, W, D> {
    list: Segmented<Node<S, W>>,
    /// A bit for each node that has yet to be expanded at its present cost.
    open: Vec<u64>,
    directory: D,
    queue: Queue,
    pub(crate) batch: Batch<S, W>,
    /// The number of nodes that there is room for.
    capacity: usize,
    /// For the lists, and for what the states own.
    claim: Claim,
    heap: Claim,
}

/// Nodes of either width, as a `Search` keeps them between queries.
pub(crate) type KeptNodes<S, D> = AnyWidth<NodesOf<S, D>>;

pub(crate) struct NodesOf<S, D>(PhantomData<(S, D)>);

impl<S, D> ForWidth for NodesOf<S, D> {
    type Of<W: Width> = Nodes<S, W, D>;
}

impl<S: Clone + Eq, W: Width, D: Directory<S>> Nodes<S, W, D> {
    #[inline]
    pub(crate) fn new(directory: D, ledger: &Arc<Ledger>) -> Self {
        Self {
            list: Segmented::default(),
            open: Vec::new(),
            directory,
            queue: Queue::new(ledger.empty()),
            batch: Batch::new(ledger.empty()),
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
        self.directory.is_in_cache(size_of::<Node<S, W>>())
    }

    #[inline(always)]
    pub(crate) fn key(&self, form: &S) -> Result<u64, Stop> {
        Ok(self.directory.key(form)?)
    }

    #[inline(always)]
    pub(crate) fn find(&self, form: &S, key: u64) -> Option<Position> {
        self.directory
            .find(key, form, |at| self.list.get(at).map(|node| &node.form))
            .map(Position::at)
    }

    /// Adds an open node for a `form` that has none, and that owns `heap` bytes.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        form: S,
        key: u64,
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
        self.directory.add_new(key, &form, |at| self.list.get(at).map(|node| &node.form))?;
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
        let capacity = self.directory.make_room(len + 1, meter)?;
        self.directory.catch_up(len, |at| &self.list[at].form, meter)?;
        self.capacity = self.list.capacity().min(capacity);
        self.claim.reserve(&mut self.open, self.capacity.div_ceil(64))?;
        self.open.resize(self.capacity.div_ceil(64), 0);
        Ok(())
    }

    /// Gives the `candidates` their keys, and drops most that are no cheaper than their nodes. Which those are is
    /// as good as random, so it takes no branch on that.
    #[inline(always)]
    pub(crate) fn sift(&self, candidates: &mut Vec<Candidate<S, W>>) -> Result<(), Stop> {
        for candidate in candidates.iter_mut() {
            candidate.key = self.key(&candidate.form)?;
            self.directory.prefetch(candidate.key);
        }
        if candidates.len() < LEAST_SIFTED {
            return Ok(());
        }
        let node_at = self.list.nearest();
        candidates.iter_mut().for_each(|it| it.guess = self.directory.guess(it.key));
        candidates.iter().for_each(|it| raw::prefetch_at(node_at(it.guess as usize)));
        if is_cheap::<S>() {
            retain(candidates, 0, |_, Candidate { form, way, guess, .. }| {
                let node = node_at(*guess as usize);
                (node.form != *form) | (way.cost < node.cost)
            });
        }
        candidates.iter().for_each(|it| self.directory.prefetch_overflow(it.key));
        Ok(())
    }

    /// The estimate of the nodes that are being expanded.
    #[inline(always)]
    pub(crate) fn layer(&self) -> W {
        W::narrow(self.queue.layer())
    }

    /// Goes on once [`close_next`](Self::close_next) has no more. Returns false if no node is open.
    #[inline(always)]
    pub(crate) fn advance(&mut self) -> Result<bool, Stop> {
        self.queue.advance()
    }

    /// The number of nodes that are known to come next in the layer.
    #[inline(always)]
    pub(crate) fn upcoming(&self) -> usize {
        self.queue.upcoming().len()
    }

    /// Prefetches the first `count` of those.
    #[inline(always)]
    pub(crate) fn prefetch_upcoming(&self, count: usize) {
        let node_at = self.list.nearest();
        let upcoming = self.queue.upcoming().iter().rev().take(count);
        upcoming.for_each(|&at| raw::prefetch_at(node_at(at as usize)));
    }

    /// Has the costliest nodes of a new layer come first.
    pub(crate) fn sort_layer(&mut self) -> Result<(), Stop> {
        let node_at = self.list.nearest();
        self.queue.sort_layer(|at| node_at(at as usize).cost.into())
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

impl<S: Clone + Eq, R, W: Width, D: Directory<S>> Tree<S, R> for Nodes<S, W, D> {
    fn position(&self, form: &S, _: &R) -> Option<Position> {
        self.find(form, self.key(form).ok()?)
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

impl<S: Clone + Eq, W: Width, D: Directory<S>> Reusable for Nodes<S, W, D> {
    fn clear(&mut self) {
        self.directory.clear(self.list.len().min(MOST_EXPECTED));
        self.list.truncate(0);
        self.open.clear();
        self.queue.clear();
        self.batch.clear();
        self.heap.release(usize::MAX);
        self.capacity = 0;
    }

    fn trim(&mut self) {
        self.directory.trim();
        self.queue = Queue::new(self.claim.clone());
        self.batch = Batch::new(self.claim.clone());
        self.list = Segmented::default();
        self.open = Vec::new();
        self.claim.release(usize::MAX);
    }
}
