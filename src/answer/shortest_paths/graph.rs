//! The states that lie on a shortest or a cheapest path, and the moves between them.

use std::iter::Rev;
use std::ops::Range;

use crate::answer::outcome::Outcome;
use crate::answer::path::Path;
use crate::error::Stop;
use crate::limits::{List, Meter};

/// Nodes are added from the goals back to the starts, so every edge leads to a lower number, unless it is
/// on a cycle of free moves.
#[derive(Debug)]
pub(crate) struct PathGraph<S> {
    forms: List<S>,
    is_goal: List<bool>,
    /// Each start's node, in ascending order, and the real state behind it.
    starts: List<(usize, S)>,
    edges: List<u32>,
    /// Where each node's edges end.
    edge_ends: List<usize>,
    pub(super) has_cycle: bool,
    /// Whether the search ran out of states.
    is_exhausted: bool,
}

impl<S> PathGraph<S> {
    pub(crate) fn empty(is_exhausted: bool) -> Self {
        Self {
            forms: List::default(),
            is_goal: List::default(),
            starts: List::default(),
            edges: List::default(),
            edge_ends: List::default(),
            has_cycle: false,
            is_exhausted,
        }
    }

    /// Adds a `form` that owns `heap` bytes. Its `successors` are in ascending order.
    pub(crate) fn add_node(
        &mut self,
        heap: usize,
        form: S,
        is_goal: bool,
        successors: &[u32],
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        u32::try_from(self.forms.len()).map_err(|_| Stop::StoreFull)?;
        self.has_cycle |= successors.last().is_some_and(|&last| last as usize >= self.forms.len());
        self.forms.add_owner(heap, form, meter)?;
        self.is_goal.add(is_goal, meter)?;
        successors.iter().rev().try_for_each(|&node| self.edges.add(node, meter))?;
        self.edge_ends.add(self.edges.len(), meter)
    }

    /// Notes the real `start` behind the next node.
    pub(crate) fn add_start(
        &mut self,
        heap: usize,
        start: S,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        self.starts.add_owner(heap, (self.forms.len(), start), meter)
    }

    pub(super) fn disown(&mut self) {
        self.forms.disown();
        self.is_goal.disown();
        self.starts.disown();
        self.edges.disown();
        self.edge_ends.disown();
    }

    pub(crate) fn forms(&self) -> &[S] {
        &self.forms
    }

    /// The `first` path, or the reason why there is none.
    pub(super) fn outcome(&self, first: Option<Path<S>>) -> Outcome<S> {
        first.map_or(
            if self.is_exhausted { Outcome::Unreachable } else { Outcome::BeyondDepth },
            Outcome::Found,
        )
    }

    pub(super) fn is_goal(&self, node: usize) -> bool {
        self.is_goal[node]
    }

    /// From the starts to the goals, as the search has reached them.
    pub(super) fn nodes(&self) -> Rev<Range<usize>> {
        (0..self.forms.len()).rev()
    }

    /// In the order of [`nodes`](Self::nodes).
    pub(super) fn start_nodes(&self) -> impl Iterator<Item = usize> {
        self.starts.iter().rev().map(|start| start.0)
    }

    pub(super) fn real_start(&self, node: usize) -> &S {
        &self.starts[self.starts.partition_point(|start| start.0 < node)].1
    }

    /// In the order of [`nodes`](Self::nodes).
    pub(super) fn successors(&self, node: usize) -> &[u32] {
        let first = node.checked_sub(1).map_or(0, |before| self.edge_ends[before]);
        &self.edges[first..self.edge_ends[node]]
    }

    /// `None` if the number overflows, or a cycle leaves it without end.
    pub(super) fn count_paths(&self, meter: &Meter<'_>) -> Result<Option<u128>, Stop> {
        // Every node has a path, so 0 can stand for too many.
        fn sum(first: u128, mut counts: impl Iterator<Item = u128>) -> Option<u128> {
            counts.try_fold(first, |sum, count| sum.checked_add(count).filter(|_| count > 0))
        }
        if self.has_cycle {
            return Ok(None);
        }
        let mut counts = List::with_capacity(self.forms.len(), meter)?;
        for node in 0..self.forms.len() {
            let onward = self.successors(node).iter().map(|&next| counts[next as usize]);
            let count = sum(self.is_goal(node).into(), onward).unwrap_or(0);
            counts.push(count);
        }
        Ok(sum(0, self.start_nodes().map(|node| counts[node])))
    }
}
