//! A large best-first search closes several nodes of a layer as one *round*, before it expands any of them. Their
//! neighbours can then be looked up together.
//!
//! A round follows many ties at once, where one of them may lead straight to a goal. So its size is a small part
//! of the work so far. It goes by counts alone, so that every store expands the nodes in the same order.
//!
//! Without a lower bound a round changes nothing in that order. It is then *optional*, and only batches have one.

use crate::store::Position;

/// Rounds end once the search has expanded this many times as many nodes as the earlier layers did.
const ROUND_GROWTH: u64 = 8;

/// The neighbours of more nodes would seldom fit a batch, and those of fewer hide too few waits.
const MOST_IN_ROUND: usize = 32;
const LEAST_IN_ROUND: usize = 4;

/// A smaller search stays in cache, where there are no waits to hide.
const LEAST_EXPANDED: u64 = 1 << 16;

/// Whether a layer may have rounds, once earlier ones have `expanded` this many nodes.
#[inline(always)]
pub(super) fn may_begin(expanded: u64) -> bool {
    expanded >= LEAST_EXPANDED
}

/// A node, and the key of the cost at which it was closed.
#[derive(Clone, Copy)]
pub(crate) struct Closed<W> {
    pub(crate) position: Position,
    pub(crate) cost: W,
}

pub(super) struct Rounds<W> {
    /// The nodes of the present round that have yet to be expanded. Once it is sealed, the next is the last.
    nodes: Vec<Closed<W>>,
    /// The number of expansions at which the rounds of the present layer end.
    end: u64,
}

impl<W> Rounds<W> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { nodes: Vec::new(), end: 0 }
    }

    /// Plans for a layer that begins with `size` nodes, when earlier ones have `expanded` this many.
    #[inline(always)]
    pub(super) fn begin_layer(&mut self, size: usize, expanded: u64) {
        if size >= LEAST_IN_ROUND && may_begin(expanded) {
            self.end = ROUND_GROWTH * expanded;
        }
    }

    /// The number of expansions from which no round is due.
    #[inline(always)]
    pub(super) fn end(&self) -> u64 {
        self.end
    }

    /// Whether a node should begin a round, in a search that has `expanded` this many.
    #[inline(always)]
    pub(super) fn are_due(&self, expanded: u64) -> bool {
        expanded < self.end
    }

    /// Begins a round, and returns how many of the `upcoming` nodes may follow its first.
    #[inline(always)]
    pub(super) fn begin(&mut self, upcoming: usize) -> usize {
        self.nodes.reserve(MOST_IN_ROUND);
        upcoming.min(MOST_IN_ROUND - 1)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, node: Closed<W>) {
        self.nodes.push(node);
    }

    /// Ends the adding.
    #[inline(always)]
    pub(super) fn seal(&mut self) {
        self.nodes.reverse();
    }

    #[inline(always)]
    pub(super) fn is_over(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline(always)]
    pub(super) fn next_in_round(&mut self) -> Option<Closed<W>> {
        self.nodes.pop()
    }
}
