//! Neighbours that wait to be looked up together, so that their waits for memory overlap.

use std::{mem, vec};

use super::way::Way;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw;

/// The most bytes that a batch's candidates take, and the most that they own. Both should stay in the first cache.
const MOST_BYTES: usize = 32 << 10;

/// A way to a state, which may or may not be the cheapest so far.
#[derive(Clone)]
pub(crate) struct Candidate<S, W> {
    pub(crate) form: S,
    pub(crate) way: Way<W>,
    /// It is 0 until the batch is sifted.
    pub(crate) key: u64,
}

pub(crate) struct Batch<S, W> {
    /// It never grows.
    pub(super) candidates: Vec<Candidate<S, W>>,
    /// The number of moves that it may yet be offered.
    left: usize,
    /// What the candidates own, and the most that they have owned.
    heap: usize,
    most_heap: usize,
    claim: Claim,
}

impl<S, W> Batch<S, W> {
    pub(super) const CAPACITY: usize = {
        let fitting = MOST_BYTES.div_ceil(size_of::<Candidate<S, W>>());
        if fitting < Self::MOST { fitting } else { Self::MOST }
    };
    pub(super) const MOST: usize = 256;

    #[inline]
    pub(crate) fn new(meter: &Meter<'_>) -> Result<Self, Stop> {
        let (mut candidates, mut claim) = (Vec::new(), meter.ledger.empty());
        claim.reserve(&mut candidates, Self::CAPACITY)?;
        Ok(Self { candidates, left: Self::CAPACITY, heap: 0, most_heap: 0, claim })
    }

    /// Whether another expansion might not fit.
    #[inline(always)]
    pub(crate) fn is_half_full(&self) -> bool {
        2 * self.left <= Self::CAPACITY || mem::needs_drop::<S>() && 2 * self.heap >= MOST_BYTES
    }

    /// Whether it may be offered no more.
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.left == 0
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.left = 0;
    }

    /// Adds a `candidate` that owns `heap` bytes, if it `is_wanted`. It takes no branch on that, and the move
    /// counts either way, or an endless run of unwanted ones would never fill the batch.
    #[inline(always)]
    pub(crate) fn offer(&mut self, candidate: Candidate<S, W>, heap: usize, is_wanted: bool) {
        self.left -= 1;
        raw::push_if(&mut self.candidates, candidate, is_wanted);
        if mem::needs_drop::<S>() {
            self.heap = self.heap.saturating_add(heap);
            self.left = if self.heap < MOST_BYTES { self.left } else { 0 };
        }
    }

    /// Takes out the candidates, once their heap is claimed.
    #[inline(always)]
    pub(crate) fn drain(&mut self) -> Result<vec::Drain<'_, Candidate<S, W>>, Stop> {
        if mem::needs_drop::<S>() {
            self.claim.add(self.heap.saturating_sub(self.most_heap))?;
            self.most_heap = self.most_heap.max(mem::take(&mut self.heap));
        }
        self.left = Self::CAPACITY;
        Ok(self.candidates.drain(..))
    }
}
