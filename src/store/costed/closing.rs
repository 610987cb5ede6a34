//! Takes the open nodes from their queue, a layer at a time.

use std::mem;

use super::nodes::{CLOSED, Nodes};
use crate::error::Stop;
use crate::raw;
use crate::space::Width;
use crate::store::ordered::is_cheap;
use crate::store::tree::Position;

/// The queue's entries outgrow the second cache beyond this many. A layer is then quicker to read all at once than
/// to follow from node to node.
const MOST_IN_PLACE: usize = 1 << 15;

impl<S, W: Width, D> Nodes<S, W, D> {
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

    /// Prefetches the first `count` of those, which an earlier call has most likely done, and as many after them.
    /// For the first it also prefetches what expanding them in a batch reads.
    #[inline(always)]
    pub(crate) fn prefetch_upcoming(&self, count: usize, is_batched: bool) {
        let node_at = self.list.nearest();
        let upcoming = || self.queue.upcoming().iter().rev().map(|&at| at as usize);
        for at in upcoming().take(2 * count) {
            raw::prefetch_at(node_at(at));
            raw::prefetch(&self.marks, at);
        }
        if is_batched && is_cheap::<S>() {
            upcoming()
                .take(count)
                .for_each(|at| raw::prefetch_at(node_at(node_at(at).parent as usize)));
        }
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
            let position = Position::at(self.queue.pop()? as usize);
            if self.close(position) {
                return Some(position);
            }
        }
    }

    /// The same, and [goes on to later layers](super::queue::Queue::pop_onward) where that is quick. Only with a
    /// bound does it ask `may_stay_listed`, since the order within a layer may then matter.
    #[inline(always)]
    pub(crate) fn close_onward(
        &mut self,
        may_stay_listed: impl Fn(usize) -> bool,
    ) -> Option<Position> {
        loop {
            let next = self.queue.pop_onward(|most| match self.has_bound {
                true => may_stay_listed(most),
                false => most <= MOST_IN_PLACE,
            })?;
            let position = Position::at(next as usize);
            if self.close(position) {
                return Some(position);
            }
        }
    }

    /// Returns false if the node is closed already, as when the queue has held it at a higher cost too.
    #[inline(always)]
    fn close(&mut self, position: Position) -> bool {
        let mark = &mut self.marks[position.index()];
        mem::replace(mark, *mark | CLOSED) & CLOSED == 0
    }
}
