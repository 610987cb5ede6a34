//! Neighbours that wait to be looked up together, so that their waits for memory overlap.

use std::mem;

use super::way::Way;
use crate::error::Stop;
use crate::limits::Claim;
use crate::raw;

/// The most bytes that a batch's candidates take, and the most that they own. Both should stay in the first cache.
const MOST_BYTES: usize = 32 << 10;

/// A way to a state, which may or may not be the cheapest so far.
#[derive(Clone)]
pub(crate) struct Candidate<S, W> {
    pub(crate) form: S,
    pub(crate) way: Way<W>,
    pub(crate) key: u64,
    /// Where the state's node most likely is, if it has one.
    pub(super) guess: u32,
}

pub(crate) struct Batch<S, W> {
    /// It never grows while it is filled.
    pub(super) candidates: Vec<Candidate<S, W>>,
    /// The number of moves that it has been offered, and what the candidates own.
    offered: usize,
    heap: usize,
    /// For the list, and for the most heap that its candidates have owned in this query.
    claim: Claim,
    heap_claim: Claim,
}

impl<S, W> Batch<S, W> {
    const CAPACITY: usize = {
        let fitting = MOST_BYTES.div_ceil(size_of::<Candidate<S, W>>());
        if fitting < 256 { fitting } else { 256 }
    };

    pub(super) fn new(claim: Claim) -> Self {
        Self { candidates: Vec::new(), offered: 0, heap: 0, heap_claim: claim.clone(), claim }
    }

    #[inline]
    pub(crate) fn reserve(&mut self) -> Result<(), Stop> {
        self.claim.reserve(&mut self.candidates, Self::CAPACITY)
    }

    /// Whether another expansion might not fit.
    #[inline(always)]
    pub(crate) fn is_half_full(&self) -> bool {
        2 * self.offered >= Self::CAPACITY || 2 * self.heap >= MOST_BYTES
    }

    /// Whether a further move would be dropped.
    #[inline(always)]
    pub(crate) fn is_full(&self) -> bool {
        self.offered >= Self::CAPACITY || self.heap >= MOST_BYTES
    }

    /// Adds a `form` that owns `heap` bytes, if it `is_wanted`. It takes no branch on that, and the move counts
    /// either way, or an endless run of unwanted ones would never fill the batch.
    #[inline(always)]
    pub(crate) fn offer(&mut self, form: S, way: Way<W>, heap: usize, is_wanted: bool) {
        self.offered += 1;
        self.heap = self.heap.saturating_add(heap);
        raw::push_if(&mut self.candidates, Candidate { form, way, key: 0, guess: 0 }, is_wanted);
    }

    /// Lends out the candidates, once their heap is claimed.
    #[inline]
    pub(crate) fn take(&mut self) -> Result<Vec<Candidate<S, W>>, Stop> {
        self.heap_claim.set(self.heap_claim.bytes().max(self.heap))?;
        (self.offered, self.heap) = (0, 0);
        Ok(mem::take(&mut self.candidates))
    }

    /// Takes back the list, which has been emptied.
    #[inline]
    pub(crate) fn give_back(&mut self, candidates: Vec<Candidate<S, W>>) {
        self.candidates = candidates;
    }

    pub(super) fn clear(&mut self) {
        self.candidates.clear();
        (self.offered, self.heap) = (0, 0);
        self.heap_claim.release(usize::MAX);
    }
}
