//! The states that lie on a shortest path, and the moves between them.

use std::ops::Range;

use crate::error::Stop;
use crate::limits::{List, Meter};

/// Nodes are numbered from the goals back to the starts, so every edge leads to a lower number.
#[derive(Debug)]
pub(crate) struct PathGraph<S> {
    pub(crate) forms: List<S>,
    /// The nodes of each layer, from the goals' to the starts'. Empty if there is no path.
    pub(crate) layers: List<Range<usize>>,
    /// The real state behind each node of the starts' layer.
    pub(crate) starts: List<S>,
    pub(crate) edges: List<u32>,
    /// Where each node's edges end.
    pub(crate) edge_ends: List<usize>,
    /// Whether the search ran out of states.
    pub(super) is_exhausted: bool,
}

impl<S> PathGraph<S> {
    pub(crate) fn empty(is_exhausted: bool) -> Self {
        let (forms, layers, starts, edges, edge_ends) = Default::default();
        Self { forms, layers, starts, edges, edge_ends, is_exhausted }
    }

    pub(super) fn disown(&mut self) {
        self.forms.disown();
        self.layers.disown();
        self.starts.disown();
        self.edges.disown();
        self.edge_ends.disown();
    }

    pub(super) fn successors(&self, node: usize) -> &[u32] {
        let first = node.checked_sub(1).map_or(0, |before| self.edge_ends[before]);
        &self.edges[first..self.edge_ends[node]]
    }

    pub(super) fn start_nodes(&self) -> Range<usize> {
        self.layers.last().cloned().unwrap_or_default()
    }

    /// `None` if it overflows.
    pub(super) fn count_paths(&self, meter: &Meter<'_>) -> Result<Option<u128>, Stop> {
        // Every node has a path, so 0 can stand for too many.
        fn sum(mut counts: impl Iterator<Item = u128>) -> Option<u128> {
            counts.try_fold(0_u128, |sum, count| sum.checked_add(count).filter(|_| count > 0))
        }
        let mut counts = List::with_capacity(self.edge_ends.len(), meter)?;
        for node in 0..self.edge_ends.len() {
            let count = match self.successors(node) {
                [] => 1,
                nodes => sum(nodes.iter().map(|&next| counts[next as usize])).unwrap_or(0),
            };
            counts.push(count);
        }
        Ok(sum(counts[self.start_nodes()].iter().copied()))
    }
}
