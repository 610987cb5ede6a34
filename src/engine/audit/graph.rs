//! The part of a space that an examination has seen. It remembers what the user's code has said, so that
//! each state is canonicalised once, and expanded once in each direction.

use std::hash::{Hash, Hasher};
use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::budget::{Budget, Calls, Halt};
use super::laws::Laws;
use crate::check::laws::NOT_IDEMPOTENT;
use crate::limits::{Call, List, Meter, WorkerMeter};
use crate::space::{HeapSize, Sizer, Symmetry};
use crate::store::Numbering;

/// The most memory that an examination takes, where no limit is set.
const MOST_BYTES: usize = 256 << 20;

/// The most memory that one sampled state leaves for the next. In a large space two of them share few neighbours.
const MOST_LEFT_BYTES: usize = 128 << 10;

/// The bounds on the number of one state's moves that are listed.
const LEAST_LISTED: u64 = 1 << 8;
const MOST_LISTED: u64 = 1 << 14;

/// A state of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(u32);

/// With the side of the search that is examined, or against it.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Along,
    Against,
}

/// The edges of one node are in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edge {
    /// The canonical form of `to`.
    pub(super) form: NodeId,
    /// The key of the move's cost.
    pub(super) cost: u64,
    pub(super) to: NodeId,
}

pub(super) struct Node<S> {
    pub(super) state: S,
    pub(super) form: NodeId,
    /// Where its edges in each [`Direction`] lie, once they are listed.
    edges: [Option<Range<u32>>; 2],
    pub(super) marks: Marks,
}

/// What an examiner has done with a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Marks {
    /// Whether the query would keep the state, once that has been asked.
    pub(super) is_kept: Option<bool>,
    pub(super) has_come_back: bool,
    /// The number of the last walk that has queued it.
    pub(super) last_walk: u8,
}

pub(super) struct Graph<'a, S, R> {
    pub(super) laws: &'a Laws<'a, S, R>,
    pub(super) budget: &'a mut Budget,
    /// It has the query's limits, and a ledger of its own for the memory that the query has left free.
    pub(super) meter: WorkerMeter,
    has_symmetry: bool,
    /// A list of moves is cut short at this length. A closure's may have no end.
    most_listed: usize,
    nodes: List<Node<S>>,
    numbering: Numbering,
    edges: List<Edge>,
    /// The moves of the state that is being expanded. They are listed before they are examined, since
    /// `neighbours` may hold a borrow of the rules that a call within it would need too.
    emitted: List<(S, u64)>,
}

impl<'a, S: Clone + Eq + Hash, R: Symmetry<S> + HeapSize<S>> Graph<'a, S, R> {
    /// For a search that may have seen this number of `moves` of one state.
    pub(super) fn new(
        laws: &'a Laws<'a, S, R>,
        has_symmetry: bool,
        moves: u64,
        budget: &'a mut Budget,
        meter: &Meter<'_>,
    ) -> Self {
        let free_bytes = meter.limits.max_memory.saturating_sub(meter.ledger.held());
        Self {
            laws,
            budget,
            meter: meter.fork_within(free_bytes.min(MOST_BYTES)),
            has_symmetry,
            most_listed: moves.clamp(LEAST_LISTED, MOST_LISTED) as usize,
            nodes: List::default(),
            numbering: Numbering::default(),
            edges: List::default(),
            emitted: List::default(),
        }
    }

    /// Forgets every node, if they have come to take much memory. No [`NodeId`] may be used after that.
    pub(super) fn forget_if_large(&mut self) {
        if self.meter.ledger.held() > MOST_LEFT_BYTES {
            self.nodes = List::default();
            self.numbering = Numbering::default();
            self.edges = List::default();
        }
    }

    pub(super) fn node(&self, id: NodeId) -> &Node<S> {
        &self.nodes[id.0 as usize]
    }

    pub(super) fn has_aliases(&self) -> bool {
        (0..).zip(self.nodes.iter()).any(|(id, node)| node.form != NodeId(id))
    }

    pub(super) fn marks(&mut self, id: NodeId) -> &mut Marks {
        &mut self.nodes[id.0 as usize].marks
    }

    pub(super) fn edge(&self, at: usize) -> Edge {
        self.edges[at]
    }

    /// Comes before a number of `calls` about one state.
    pub(super) fn pay_for(&mut self, calls: u64) -> Result<(), Halt> {
        self.budget.spend_calls(calls)?;
        Ok(self.meter.poll_before(Call::GoalTest)?)
    }

    /// The node of `state`, which is added with its canonical form if it is new.
    pub(super) fn add(&mut self, state: S) -> Result<NodeId, Halt> {
        if let Some(known) = self.find(&state) {
            return Ok(known);
        }
        let Some(form) = self.other_form(&state)? else { return self.push(state, None) };
        let form = match self.find(&form) {
            Some(known) if self.node(known).form == known => known,
            None if self.other_form(&form)?.is_none() => self.push(form, None)?,
            _ => return Err((&NOT_IDEMPOTENT).into()),
        };
        self.push(state, Some(form))
    }

    fn find(&self, state: &S) -> Option<NodeId> {
        self.numbering.find(state, |at| &self.nodes[at].state).map(|at| NodeId(at as u32))
    }

    /// The canonical form of `state`, unless that is the state itself.
    fn other_form(&mut self, state: &S) -> Result<Option<S>, Halt> {
        if !self.has_symmetry {
            return Ok(None);
        }
        self.pay_for(1)?;
        Ok(Some(self.laws.rules.canonical(state.clone())).filter(|form| form != state))
    }

    /// Adds a state whose canonical form is `form`, or else itself.
    fn push(&mut self, state: S, form: Option<NodeId>) -> Result<NodeId, Halt> {
        let id = NodeId(self.nodes.len() as u32);
        let heap = likely_heap(&state, self.laws.sizer, self.laws.rules);
        let node =
            Node { state, form: form.unwrap_or(id), edges: [None, None], marks: Marks::default() };
        self.nodes.add_owner(heap, node, &self.meter)?;
        self.numbering.catch_up::<S, _>(
            self.nodes.len(),
            |at| &self.nodes[at].state,
            &self.meter,
        )?;
        Ok(id)
    }

    /// Where the edges that leave `from` lie.
    pub(super) fn edges_of(
        &mut self,
        from: NodeId,
        direction: Direction,
    ) -> Result<Range<usize>, Halt> {
        let direction = self.laws.reversal.opposite().map_or(Direction::Along, |_| direction);
        if let Some(known) = self.listed_edges(from, direction) {
            return Ok(known);
        }
        self.emit(Source::Node(from), direction)?;
        self.add_emitted_to(from, direction)
    }

    /// Lists the edges of a `form` that the query has expanded, and earns the calls that the query made for
    /// them. That comes before the moves are paid for, so that a state with very many is still examined.
    pub(super) fn earn_by_moves_of(&mut self, form: NodeId) -> Result<(), Halt> {
        if let Some(known) = self.listed_edges(form, Direction::Along) {
            self.earn_by_moves(known.len());
            return Ok(());
        }
        self.emit(Source::Node(form), Direction::Along)?;
        self.earn_by_moves(self.emitted.len());
        self.add_emitted_to(form, Direction::Along).map(drop)
    }

    /// A query calls `canonical` for each move, and then makes a rank, a word or bytes of it.
    fn earn_by_moves(&mut self, moves: usize) {
        let each = u64::from(self.has_symmetry) + u64::from(self.laws.round_trip.is_some());
        self.budget.earn(Calls { expansions: 0, others: moves as u64 * each });
    }

    fn listed_edges(&self, from: NodeId, direction: Direction) -> Option<Range<usize>> {
        let edges = self.node(from).edges[direction as usize].as_ref()?;
        Some(edges.start as usize..edges.end as usize)
    }

    fn add_emitted_to(&mut self, from: NodeId, direction: Direction) -> Result<Range<usize>, Halt> {
        let edges = self.add_emitted()?;
        self.nodes[from.0 as usize].edges[direction as usize] =
            Some(edges.start as u32..edges.end as u32);
        Ok(edges)
    }

    /// Where the edges of a `copy` of a node's state lie. It is equal to that state, and may still move otherwise.
    pub(super) fn edges_of_copy(&mut self, copy: &S) -> Result<Range<usize>, Halt> {
        self.emit(Source::Copy(copy), Direction::Along)?;
        self.add_emitted()
    }

    fn emit(&mut self, source: Source<'_, S>, direction: Direction) -> Result<(), Halt> {
        self.budget.spend_expansion()?;
        self.meter.poll_before(Call::Expansion)?;
        let Self { laws, nodes, emitted, meter, most_listed, .. } = self;
        let state = match source {
            Source::Node(id) => &nodes[id.0 as usize].state,
            Source::Copy(copy) => copy,
        };
        let moves = match direction {
            Direction::Along => laws.moves,
            Direction::Against => laws.reversal.opposite().unwrap_or(laws.moves),
        };
        let mut heap = meter.ledger.empty();
        let mut listed = Ok(());
        let replayed = moves.replay(state, &mut |next, cost| {
            if listed.is_err() || emitted.len() == *most_listed {
                return Break(());
            }
            listed = heap
                .add(likely_heap(&next, laws.sizer, laws.rules))
                .and_then(|()| emitted.add((next, cost), meter));
            Continue(())
        });
        if self.emitted.len() == self.most_listed {
            self.budget.spend_all_expansions();
        }
        listed?;
        replayed.map_err(|_| Halt::Enough)
    }

    /// Turns the emitted moves into edges.
    fn add_emitted(&mut self) -> Result<Range<usize>, Halt> {
        let first = self.edges.len();
        let mut emitted = mem::take(&mut self.emitted);
        for (next, cost) in emitted.drain(..) {
            let to = self.add(next)?;
            self.edges.add(Edge { form: self.node(to).form, cost, to }, &self.meter)?;
        }
        self.emitted = emitted;
        self.edges[first..].sort_unstable();
        Ok(first..self.edges.len())
    }

    /// Whether one of these `edges` leads to the class of `form`. A list that was cut short may have one.
    pub(super) fn may_lead_to(&self, edges: Range<usize>, form: NodeId) -> bool {
        edges.len() == self.most_listed
            || self.edges[edges].binary_search_by_key(&form, |edge| edge.form).is_ok()
    }

    /// How two lists of edges differ, if both are whole.
    pub(super) fn difference(
        &self,
        these: Range<usize>,
        those: Range<usize>,
    ) -> Option<Difference> {
        if these.len().max(those.len()) == self.most_listed {
            return None;
        }
        let cheapest = |edges: &Range<usize>| {
            let classes = self.edges[edges.clone()].chunk_by(|one, other| one.form == other.form);
            classes.map(|class| class[0])
        };
        if !cheapest(&these).map(|it| it.form).eq(cheapest(&those).map(|it| it.form)) {
            Some(Difference::Neighbours)
        } else if cheapest(&these)
            .zip(cheapest(&those))
            .any(|(one, other)| self.laws.moves.do_costs_differ(one.cost, other.cost))
        {
            Some(Difference::Costs)
        } else {
            None
        }
    }
}

enum Source<'s, S> {
    Node(NodeId),
    Copy(&'s S),
}

pub(super) enum Difference {
    Neighbours,
    Costs,
}

/// What `state` owns. The audit keeps whole states also for a store that does not, whose user need report
/// no heap. It then goes by the bytes that the state hashes.
pub(super) fn likely_heap<S: Hash>(state: &S, sizer: Sizer<S>, rules: &impl HeapSize<S>) -> usize {
    /// Collections have spare room and pointers, and each allocation has an overhead.
    const HEAP_PER_HASHED_BYTE: usize = 8;

    struct ByteCount(usize);

    impl Hasher for ByteCount {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }

    if !sizer.is_blind_to(state, rules) {
        return sizer.heap_of(state, rules);
    }
    let mut count = ByteCount(0);
    state.hash(&mut count);
    count.0.saturating_mul(HEAP_PER_HASHED_BYTE)
}
