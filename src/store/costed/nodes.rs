//! Each state that a best-first search has reached, with the cheapest way there so far.
//!
//! A state takes its own size, the key `W` of its cost, 4 bytes for its parent, a byte of marks, its part of the directory,
//! and while it is open 16 to 24 bytes in the queue.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem;
use std::ops::Deref;
use std::sync::Arc;

use super::batch::{Batch, Candidate};
use super::queue::Queue;
use super::way::{NO_PARENT, Way};
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw::{self, Segmented};
use crate::space::{Amount, AnyWidth, ForWidth, Width};
use crate::store::directory::{Directory, Found, KeyFault, Vacancy};
use crate::store::ordered::{is_cheap, retain};
use crate::store::traits::Reusable;
use crate::store::tree::{Position, Tree};

/// Fewer candidates are not worth sifting.
const LEAST_SIFTED: usize = 8;

/// The most nodes that a query expects because the one before it had them.
const MOST_EXPECTED: usize = 1 << 14;

/// A best-first search looks up fewer states at a time than a layered one, so batches pay only from this size on.
const LEAST_LARGE: usize = 1 << 17;

/// The first room for marks, which spares a small search several allocations.
const LEAST_MARKS: usize = 1 << 10;

pub(super) struct Node<S, W> {
    form: S,
    pub(super) cost: W,
    pub(super) parent: u32,
}

/// The bits of a node's mark. A new node has neither. It is closed once it has been taken from the queue at its
/// present cost, and contested once it has been given a cheaper way, or has two moves from its parent.
pub(super) const CLOSED: u8 = 1;
const CONTESTED: u8 = 2;

pub(crate) struct Nodes<S, W, D> {
    pub(super) list: Segmented<Node<S, W>>,
    pub(super) marks: Vec<u8>,
    directory: D,
    pub(super) queue: Queue,
    /// Further ways that were as cheap as their nodes' own when they were found.
    ties: Vec<(u32, Way<W>)>,
    /// The states to which a way has overflowed, when they had no node.
    overflowed: Vec<S>,
    /// Whether any way has.
    has_overflowed: bool,
    /// The number of starts.
    starts: usize,
    pub(super) has_bound: bool,
    /// The number of nodes that there is room for, and that `max_states` allows.
    capacity: usize,
    /// For the lists, and for the `heap` that the states own.
    claim: Claim,
    heap: usize,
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
            marks: Vec::new(),
            directory,
            queue: Queue::new(ledger.empty()),
            ties: Vec::new(),
            overflowed: Vec::new(),
            has_overflowed: false,
            starts: 0,
            has_bound: false,
            capacity: 0,
            claim: ledger.empty(),
            heap: 0,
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

    #[inline(always)]
    pub(crate) fn cost_as<C: Amount<Key = W>>(&self, position: Position) -> C {
        C::from_key(self.cost(position))
    }

    /// Whether a node has yet to be expanded at its present cost.
    #[inline]
    pub(crate) fn is_open(&self, position: Position) -> bool {
        self.marks[position.index()] & CLOSED == 0
    }

    /// False only if one move leads to a node from its parent, among those that were looked up.
    #[inline]
    pub(crate) fn is_contested(&self, position: Position) -> bool {
        self.marks[position.index()] & CONTESTED != 0
    }

    /// `None` for a start.
    #[inline(always)]
    pub(crate) fn parent_of(&self, position: Position) -> Option<Position> {
        let parent = self.list[position.index()].parent;
        (parent != NO_PARENT).then(|| Position::at(parent as usize))
    }

    /// Whether states can be [found quickly](Self::find_quickly) and seldom with a wait for memory, and own none.
    #[inline(always)]
    pub(crate) fn is_small(&self) -> bool {
        self.heap == 0
            && self.directory.is_quick()
            && (self.len() < LEAST_LARGE || self.directory.is_in_cache(size_of::<Node<S, W>>()))
    }

    #[inline(always)]
    pub(crate) fn key(&self, form: &S) -> Result<u64, KeyFault> {
        self.directory.key(form)
    }

    /// Gives the candidates their keys, drops most that are no cheaper than their nodes, and prefetches what the
    /// others need. Which those are is as good as random, so it takes no branch on that.
    #[inline(never)]
    pub(crate) fn sift<const KEEPS_TIES: bool>(
        &self,
        Batch { candidates, .. }: &mut Batch<S, W>,
    ) -> Result<(), KeyFault> {
        for candidate in candidates.iter_mut() {
            candidate.key = self.key(&candidate.form)?;
            self.directory.prefetch(candidate.key);
        }
        if candidates.len() < LEAST_SIFTED {
            return Ok(());
        }
        let node_at = self.list.nearest();
        let mut guesses = [0; Batch::<(), ()>::MOST];
        for (guess, candidate) in guesses.iter_mut().zip(&*candidates) {
            *guess = self.directory.guess(candidate.key);
        }
        guesses[..candidates.len()].iter().for_each(|&at| raw::prefetch_at(node_at(at as usize)));
        if is_cheap::<S>() {
            retain(candidates, 0, |at, Candidate { form, way, .. }| {
                let node = node_at(guesses[at] as usize);
                (node.form != *form)
                    | (way.cost < node.cost)
                    | (KEEPS_TIES && way.cost == node.cost)
            });
        }
        candidates.iter().for_each(|it| self.directory.prefetch_overflow(it.key));
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn find(&self, form: &S, key: u64) -> Result<Found, KeyFault> {
        self.directory.find(key, form, |at| self.list.get(at).map(|node| &node.form))
    }

    /// See [`Directory::number_of`].
    #[inline(always)]
    pub(crate) fn number_of(&self) -> impl Deref<Target = D::NumberOf> + use<S, W, D> {
        self.directory.number_of()
    }

    #[inline(always)]
    pub(crate) fn find_quickly(&self, form: &S, number_of: &D::NumberOf) -> Option<Found> {
        self.directory.find_quickly(form, number_of, |at| self.list.get(at).map(|node| &node.form))
    }

    /// It answers also after an error, which may have left the directory half built.
    pub(crate) fn position_of(&self, form: &S) -> Option<Position> {
        let index = match self.directory.len() == self.len() {
            true => self.find(form, self.key(form).ok()?).ok()?.position(),
            false => (0..self.len()).find(|&at| self.list[at].form == *form),
        };
        index.map(Position::at)
    }

    /// Notes that the nodes so far are the starts.
    #[inline]
    pub(crate) fn end_starts(&mut self) {
        self.starts = self.len();
    }

    pub(crate) fn is_start(&self, position: Position) -> bool {
        position.index() < self.starts
    }

    /// Whether the lower bound has added to the cost of any node. Until it has, the nodes of a layer cost the same,
    /// and no move can put a node ahead of them.
    #[inline(always)]
    pub(crate) fn has_bound(&self) -> bool {
        self.has_bound
    }

    /// Chooses the order of the nodes whose estimate is below the present layer's, which is otherwise by cost.
    #[inline]
    pub(crate) fn order_late_by_estimate(&mut self, is_by_estimate: bool) {
        self.queue.is_late_by_estimate = is_by_estimate;
    }

    /// Frees the queue, for an answer that keeps the nodes.
    pub(crate) fn finish(&mut self) {
        self.queue = Queue::new(self.claim.clone());
    }

    /// Whether there is room for another node, and `max_states` allows it.
    #[inline(always)]
    pub(crate) fn has_room(&self) -> bool {
        self.list.len() < self.capacity
    }

    /// Adds an open node for the `form` that this `vacancy` was found for. There must be room.
    #[inline(always)]
    pub(crate) fn add_in_room(&mut self, form: S, vacancy: Vacancy, way: Way<W>, estimate: W) {
        let position = self.list.len() as u32;
        self.directory.fill(vacancy, self.list.len());
        self.list.push(Node { form, cost: way.cost, parent: way.parent });
        self.enqueue(position, way, estimate);
    }

    /// Puts a node that has been reached by this `way` in the queue.
    #[inline(always)]
    fn enqueue(&mut self, position: u32, way: Way<W>, estimate: W) {
        self.queue.push(position, way, estimate);
        if estimate != way.cost {
            self.has_bound = true;
        }
    }

    /// The same for a `form` that owns `heap` bytes, whether or not there is room.
    #[inline(always)]
    pub(crate) fn add(
        &mut self,
        form: S,
        heap: usize,
        mut vacancy: Vacancy,
        way: Way<W>,
        estimate: W,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if !self.has_room() {
            vacancy = self.grow_for(&form, meter)?;
        }
        self.claim.add(heap)?;
        self.heap += heap;
        self.add_in_room(form, vacancy, way, estimate);
        Ok(())
    }

    /// Whether `way` is cheaper than a node's own, or is a second move from that node's parent.
    #[inline(always)]
    pub(crate) fn is_rival(&self, position: Position, way: Way<W>) -> bool {
        let node = &self.list[position.index()];
        way.cost < node.cost || way.parent == node.parent
    }

    /// Notes that a node has a [rival](Self::is_rival) `way`. Returns whether that is cheaper.
    #[inline(always)]
    pub(crate) fn contest(&mut self, position: Position, way: Way<W>) -> bool {
        self.marks[position.index()] |= CONTESTED;
        way.cost < self.cost(position)
    }

    /// Gives a node a cheaper `way`, and opens it.
    #[inline(always)]
    pub(crate) fn improve(&mut self, position: Position, way: Way<W>, estimate: W) {
        let node = &mut self.list[position.index()];
        (node.cost, node.parent) = (way.cost, way.parent);
        self.marks[position.index()] &= !CLOSED;
        self.enqueue(position.index() as u32, way, estimate);
    }

    /// Notes a further `way` that is as cheap as a node's own.
    #[inline(always)]
    pub(crate) fn note_tie(&mut self, position: Position, way: Way<W>) {
        if let Err(stop) = self.claim.push(&mut self.ties, (position.index() as u32, way)) {
            self.fail(stop);
        }
    }

    /// Each node and parent between which a [tie](Self::note_tie) is still as cheap as any way.
    pub(crate) fn ties(&self) -> impl Iterator<Item = (Position, Position)> {
        let ties = self.ties.iter().map(|&(at, way)| (Position::at(at as usize), way));
        let holding =
            ties.filter(|&(at, way)| way.parent != NO_PARENT && way.cost == self.cost(at));
        holding.map(|(at, way)| (at, Position::at(way.parent as usize)))
    }

    /// Notes that a way to `form`, which owns `heap` bytes, has overflowed.
    #[cold]
    pub(crate) fn note_overflow(&mut self, form: &S, heap: usize) {
        self.has_overflowed = true;
        if self.position_of(form).is_none() && self.overflowed.last() != Some(form) {
            let claimed = self.claim.add(heap).map(|()| self.heap += heap);
            if let Err(stop) =
                claimed.and_then(|()| self.claim.push(&mut self.overflowed, form.clone()))
            {
                self.fail(stop);
            }
        }
    }

    #[inline]
    pub(crate) fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Whether such a state has been reached in no other way.
    #[inline]
    pub(crate) fn has_lost_state_to_overflow(&self) -> bool {
        self.overflowed.iter().any(|form| self.position_of(form).is_none())
    }

    /// Ends the search with this error at the next node. A hot loop is quicker if it has no error to pass on.
    #[cold]
    pub(crate) fn fail(&mut self, stop: Stop) {
        self.queue.fail(stop);
    }

    /// Fails if the search has [failed](Self::fail). Until this has passed, the nodes prove nothing.
    #[inline]
    pub(crate) fn confirm_whole(&self) -> Result<(), Stop> {
        self.queue.confirm_whole()
    }

    /// Makes room for a new `form`, and returns its vacancy.
    #[cold]
    #[inline(never)]
    fn grow_for(&mut self, form: &S, meter: &Meter<'_>) -> Result<Vacancy, Stop> {
        let len = self.list.len();
        let allowed = usize::try_from(meter.limits.max_states).unwrap_or(usize::MAX);
        if len == allowed {
            return Err(meter.state_limit());
        }
        let capacity = self.directory.make_room(len + 1, meter)?;
        self.claim.extend(
            &mut self.list,
            (len + 1).max(self.directory.first_room(size_of::<Node<S, W>>())),
        )?;
        self.directory.catch_up(len, |at| &self.list[at].form, meter)?;
        self.capacity = self.list.capacity().min(capacity).min(allowed);
        if self.capacity > self.marks.capacity() {
            self.claim.reserve(&mut self.marks, self.list.capacity().max(LEAST_MARKS))?;
        }
        self.marks.resize(self.capacity, 0);
        match self.find(form, self.key(form)?)? {
            Found::Vacant(vacancy) => Ok(vacancy),
            Found::At(_) => Err(Stop::STATE_LOST),
        }
    }
}

impl<S: Clone + Eq, R, W: Width, D: Directory<S>> Tree<S, R> for Nodes<S, W, D> {
    fn position(&self, form: &S, _: &R) -> Option<Position> {
        self.position_of(form)
    }

    #[inline]
    fn state(&self, position: Position, _: &R) -> Cow<'_, S> {
        Cow::Borrowed(self.form(position))
    }

    #[inline]
    fn parent(&self, position: Position) -> Option<Position> {
        self.parent_of(position)
    }
}

impl<S: Clone + Eq, W: Width, D: Directory<S>> Reusable for Nodes<S, W, D> {
    fn clear(&mut self) {
        self.directory.clear(self.list.len().min(MOST_EXPECTED));
        self.list.truncate(0);
        self.marks.clear();
        self.queue.clear();
        self.ties.clear();
        self.overflowed.clear();
        (self.has_overflowed, self.has_bound) = (false, false);
        self.claim.release(mem::take(&mut self.heap));
        self.capacity = 0;
    }

    fn trim(&mut self) {
        self.directory.trim();
        self.queue = Queue::new(self.claim.clone());
        self.list = Segmented::default();
        (self.marks, self.ties, self.overflowed) = (Vec::new(), Vec::new(), Vec::new());
        self.claim.release(usize::MAX);
    }
}
