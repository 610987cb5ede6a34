//! The open nodes, in layers of equal estimate: cost so far plus lower bound.
//!
//! The present layer is a stack. Newest first is what sends an exact bound straight to its goal.
//!
//! An inconsistent bound can give an estimate below the present layer's. Such a node is late. Late nodes
//! come first, cheapest first, or one could be expanded exponentially often (Martelli, 1977). Under a bound
//! that is too high on purpose nearly all are late, and that order would ignore the bound, so they go by estimate.

use std::mem;

use super::calendar::{Calendar, Heap, push_to};
use super::way::Way;
use crate::error::Stop;
use crate::limits::Claim;
use crate::space::Width;

/// A layer is sorted into this many classes of cost. The order of ties need not be exact.
const CLASSES: usize = 256;

/// A queue holds positions. One may stand in it several times, if its cost has fallen.
#[derive(Debug)]
pub(super) struct Queue {
    present: Vec<u32>,
    /// The nodes of the present layer that free moves have reached. They wait until `present` is empty, since
    /// free moves can go on for ever.
    deferred: Vec<u32>,
    late: Heap,
    pub(super) is_late_by_estimate: bool,
    later: Calendar,
    /// Why the search cannot go on.
    failure: Option<Stop>,
    /// Whether no node is deferred or late, and nothing has failed.
    is_plain: bool,
    claim: Claim,
}

impl Queue {
    #[inline]
    pub(super) fn new(claim: Claim) -> Self {
        Self {
            present: Vec::new(),
            deferred: Vec::new(),
            late: Heap::new(),
            is_late_by_estimate: false,
            later: Calendar::new(),
            failure: None,
            is_plain: true,
            claim,
        }
    }

    /// The estimate of the present layer, which never falls.
    #[inline(always)]
    pub(super) fn layer(&self) -> u64 {
        self.later.layer
    }

    /// Adds a node that has been reached by this `way`. If there is no memory for it, the queue notes that, and
    /// then has no next layer.
    #[inline(always)]
    pub(super) fn push<W: Width>(&mut self, position: u32, way: Way<W>, estimate: W) {
        let estimate = estimate.into();
        if estimate > self.layer() {
            if self.later.try_push(position, estimate) {
                return;
            }
        } else if estimate == self.layer()
            && !way.is_free
            && self.present.len() < self.present.capacity()
        {
            return self.present.push(position);
        }
        self.push_slowly(position, way.cost.into(), estimate, way.is_free);
    }

    #[cold]
    #[inline(never)]
    fn push_slowly(&mut self, position: u32, cost: u64, estimate: u64, is_free: bool) {
        let pushed = if estimate > self.layer() {
            self.later.push(position, estimate, &mut self.claim)
        } else if is_free {
            self.claim.push(&mut self.deferred, position)
        } else if estimate == self.layer() {
            self.claim.push(&mut self.present, position)
        } else {
            let key = if self.is_late_by_estimate { estimate } else { cost };
            push_to(&mut self.late, key, position, &mut self.claim)
        };
        if let Err(stop) = pushed {
            self.fail(stop);
        }
        self.is_plain = self.late.is_empty() && self.deferred.is_empty() && self.failure.is_none();
    }

    /// From now on the queue has no next node.
    pub(super) fn fail(&mut self, stop: Stop) {
        self.failure.get_or_insert(stop);
        self.is_plain = false;
    }

    /// Fails if the queue has, as when a node was lost for want of memory.
    #[inline]
    pub(super) fn confirm_whole(&self) -> Result<(), Stop> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The next node of the present layer.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<u32> {
        if !self.is_plain {
            return self.pop_slowly();
        }
        self.present.pop().or_else(|| self.later.pop_in_place())
    }

    /// As [`pop`](Self::pop), and goes on to [the next layer](Calendar::pop_from_next_layer) if that can be done in
    /// place. That layer then has no [`upcoming`](Self::upcoming) nodes, and cannot be sorted.
    #[inline(always)]
    pub(super) fn pop_onward(
        &mut self,
        may_stay_listed: impl FnOnce(usize) -> bool,
    ) -> Option<u32> {
        if !self.is_plain {
            return self.pop_slowly();
        }
        self.pop().or_else(|| self.later.pop_from_next_layer(may_stay_listed))
    }

    #[inline(never)]
    fn pop_slowly(&mut self) -> Option<u32> {
        self.confirm_whole().ok()?;
        let next = self
            .late
            .pop()
            .map(|(_, position)| position)
            .or_else(|| self.present.pop())
            .or_else(|| self.later.pop_in_place());
        self.is_plain = self.late.is_empty() && self.deferred.is_empty();
        next
    }

    /// The nodes that [`pop`](Self::pop) will give, the last first. There are none while some are late.
    #[inline(always)]
    pub(super) fn upcoming(&self) -> &[u32] {
        if self.late.is_empty() { &self.present } else { &[] }
    }

    /// Goes on once `pop` has no more: to the deferred nodes, or else to the next layer. Returns false if
    /// there is neither.
    #[inline(always)]
    pub(super) fn advance(&mut self) -> Result<bool, Stop> {
        if self.is_plain {
            return self.later.advance(&mut self.present, &mut self.claim);
        }
        self.confirm_whole()?;
        mem::swap(&mut self.present, &mut self.deferred);
        self.is_plain = true;
        Ok(true)
    }

    /// Has the costliest nodes of a new layer come first, since by the bound they are nearest to a goal. It is a
    /// counting sort, so nodes of one cost keep their order.
    #[inline(never)]
    pub(super) fn sort_layer(&mut self, cost_of: impl Fn(u32) -> u64) -> Result<(), Stop> {
        let Self { present, deferred: sorted, claim, .. } = self;
        let costs = || present.iter().map(|&position| cost_of(position));
        let (least, most) =
            costs().fold((u64::MAX, 0), |(least, most), it| (it.min(least), it.max(most)));
        if least >= most {
            return Ok(());
        }
        let shift = ((most - least).ilog2() + 1).saturating_sub(CLASSES.ilog2());
        let class_of = |cost: u64| ((cost - least) >> shift) as usize % CLASSES;
        let mut starts = [0; CLASSES];
        costs().for_each(|cost| starts[class_of(cost)] += 1);
        let mut total = 0;
        for start in &mut starts[..=class_of(most)] {
            total += mem::replace(start, total);
        }
        claim.reserve(sorted, present.len())?;
        sorted.resize(present.len(), 0);
        for position in present.drain(..) {
            let place = &mut starts[class_of(cost_of(position))];
            sorted[*place] = position;
            *place += 1;
        }
        mem::swap(present, sorted);
        Ok(())
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.present.clear();
        self.deferred.clear();
        self.late.clear();
        self.later.clear();
        (self.failure, self.is_plain) = (None, true);
    }
}
