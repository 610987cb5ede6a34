//! The hashed store for a query that only counts, where old layers may be dropped.
//!
//! In an undirected space no move leads farther back than the layer before the frontier.

use std::hash::Hash;
use std::mem;

use super::index::Index;
use super::{HashIndex, Ordered, Rebuild};
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Canonicaliser, Moves};
use crate::store::hasher::Hashing;
use crate::store::{Buffers, Layer, Layered, RoundTrip, Sample, Sampled, Visitor};

#[derive(Debug)]
pub struct Counter<S, H> {
    pub(super) store: Ordered<S, HashIndex<S, H>>,
    is_frontier_only: bool,
    /// Where the frontier began at the last expansion.
    last_frontier: usize,
}

impl<S, H> Counter<S, H> {
    pub(in crate::store) fn new(
        store: Ordered<S, HashIndex<S, H>>,
        is_frontier_only: bool,
    ) -> Self {
        Self { store, is_frontier_only, last_frontier: 0 }
    }

    /// At the start of a layer, drops what lies before the last frontier.
    pub(super) fn forget(
        &mut self,
        rules: &impl Canonicaliser<S>,
        rebuild: &Rebuild<'_, HashIndex<S, H>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let store = &mut self.store;
        if !self.is_frontier_only || store.frontier.start == self.last_frontier {
            return Ok(());
        }
        let old = mem::replace(&mut self.last_frontier, store.frontier.start);
        if old == 0 {
            return Ok(());
        }
        meter.release(rules.heap_of((0..old).map(|at| &store.index.states[at])));
        let capacity = store.index.remove_first(old, meter)?;
        store.frontier = store.frontier.start - old..store.frontier.end - old;
        (store.next_parent, self.last_frontier) = (store.frontier.start, store.frontier.start);
        store.parents.forget(store.frontier.end);
        store.capacity = capacity.min(store.parents.low_bytes.capacity());
        rebuild(&mut store.index, meter)
    }
}

impl<S, H> Buffers for Counter<S, H> {
    fn clear(&mut self) {
        self.last_frontier = 0;
        self.store.clear();
    }

    fn trim(&mut self) {
        self.store.trim();
    }

    fn bytes(&self) -> usize {
        self.store.bytes()
    }
}

impl<S: Clone + Eq + Hash, R: Canonicaliser<S>, H: Hashing> Layered<S, R> for Counter<S, H> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = None;

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        self.store.sample(sample, rules, visit)
    }

    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop> {
        self.store.add_start(form, rules, visitor)
    }

    #[inline]
    fn expand(
        &mut self,
        space: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.forget(rules, &Index::<S, R>::rebuild, visitor.meter)?;
        self.store.expand(space, rules, visitor)
    }
}
