//! The hashed store.
//!
//! Each state is kept once, in order of discovery, so the list of states is also the queue and a
//! layer is a range of it. A state of capacity takes `size_of::<S>()`, 7.1 bytes of index and one
//! byte for its parent. Capacity grows by 1.7 times, with the index freed first, so a `u64` takes
//! 16.1 to 27.4 bytes at the peak.

mod batch;
mod growth;
#[cfg(feature = "parallel")]
mod parallel;
mod set;

use std::hash::Hash;
use std::ops::Range;

use self::batch::Candidate;
use self::growth::{Growth, MAX_CAPACITY};
pub(crate) use self::set::StateSet;
use super::hasher::Hashing;
use super::index::{Index, Key};
use super::parents::Parents;
use super::{Buffers, Indexed, Start, Visited, raw};
use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::space::{Forms, Moves};

/// The most capacity that a query takes over from the one before it.
const MAX_INHERITED: usize = 1 << 16;

/// States that are indexed again between two checks of the limits.
const REBUILD_CHUNK: usize = 1 << 12;

#[derive(Debug)]
pub struct HashedStore<S, H> {
    hashing: H,
    states: Vec<S>,
    index: Index,
    parents: Parents,
    /// The number of states that the three above have room for.
    capacity: usize,
    /// The capacity to begin with, judged from earlier queries.
    expected: usize,
    /// What the states, and the batch, own on the heap.
    heap_bytes: usize,
    start_count: usize,
    frontier_start: usize,
    /// The part of the frontier that is yet to be expanded.
    unexpanded: Range<usize>,
    /// Where the states that the last batch found begin.
    found_start: usize,
    batch: Vec<Candidate<S>>,
    #[cfg(feature = "parallel")]
    round: super::parallel::Round<S>,
}

impl<S, H> HashedStore<S, H> {
    #[inline]
    pub(super) fn new(hashing: H) -> Self {
        Self {
            hashing,
            states: Vec::new(),
            index: Index::default(),
            parents: Parents::default(),
            capacity: 0,
            expected: 0,
            heap_bytes: 0,
            start_count: 0,
            frontier_start: 0,
            unexpanded: 0..0,
            found_start: 0,
            batch: Vec::new(),
            #[cfg(feature = "parallel")]
            round: Default::default(),
        }
    }
}

impl<S: Eq + Hash, H: Hashing> HashedStore<S, H> {
    #[inline]
    fn key(&self, form: &S) -> Key {
        Key::new(self.hashing.hash(form))
    }

    #[inline]
    fn find(&self, form: &S) -> Option<usize> {
        if self.index.is_vacant() {
            return None;
        }
        let found = self.index.view().find(self.key(form), |at| self.states[at as usize] == *form);
        found.map(|at| at as usize)
    }

    #[inline]
    fn make_room(&mut self, more: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let needed = self.states.len() + more;
        if needed > self.capacity { self.grow(needed, meter) } else { Ok(()) }
    }

    #[inline]
    fn release_heap(&mut self, bytes: usize, meter: &mut Meter<'_>) {
        self.heap_bytes = self.heap_bytes.saturating_sub(bytes);
        meter.release(bytes);
    }

    fn grow(&mut self, needed: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.reserve(needed, meter)?;
        self.rebuild_index(meter)
    }

    /// Makes room for at least `needed` states, and leaves the index to be rebuilt.
    fn reserve(&mut self, needed: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        if needed > MAX_CAPACITY {
            return Err(Cause::StoreFull);
        }
        let growth = Growth {
            needed,
            capacity: self.capacity,
            state_bytes: size_of::<S>(),
            heap_bytes: self.heap_bytes / needed,
            held: self.bytes() - bytes_of(&self.batch),
            room: meter.room(),
        };
        let capacity = growth.next_capacity().ok_or_else(|| meter.out_of_room())?;
        let capacity = capacity.max(self.expected);

        self.index.vacate(capacity, meter);
        meter.reserve(&mut self.states, capacity)?;
        raw::advise_huge_pages(&self.states);
        self.parents.reserve(capacity, meter)?;
        self.capacity = capacity;
        Ok(())
    }

    fn rebuild_index(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.index.lay_out(self.capacity, meter)?;
        for (chunk, first) in self.states.chunks(REBUILD_CHUNK).zip((0..).step_by(REBUILD_CHUNK)) {
            meter.poll()?;
            let keys = chunk.iter().map(|state| Key::new(self.hashing.hash(state)));
            self.index.buckets().add_all(keys, first);
        }
        Ok(())
    }
}

impl<S, H> Buffers for HashedStore<S, H> {
    #[inline]
    fn clear(&mut self) {
        // Laying out the index costs in proportion to its size. Halving lets the query that made
        // it large pay for that.
        if !self.states.is_empty() {
            self.expected = self.capacity.min(MAX_INHERITED);
            if self.states.len() < self.expected / 4 {
                self.expected /= 2;
            }
        }
        self.capacity = 0;
        self.index.clear();
        self.heap_bytes = 0;
        self.start_count = 0;
        self.frontier_start = 0;
        self.unexpanded = 0..0;
        self.found_start = 0;
        self.parents.clear();
        self.states.clear();
        self.batch.clear();
        #[cfg(feature = "parallel")]
        self.round.clear();
    }

    fn trim(&mut self) {
        (self.states, self.batch, self.expected) = (Vec::new(), Vec::new(), 0);
        (self.index, self.parents) = Default::default();
    }

    #[inline]
    fn bytes(&self) -> usize {
        bytes_of(&self.states) + self.index.bytes() + self.parents.bytes() + bytes_of(&self.batch)
    }
}

impl<S: Clone + Eq + Hash, H: Hashing, F: Forms<S>> Visited<S, F> for HashedStore<S, H> {
    #[inline]
    fn add_start(&mut self, form: &S, forms: F, meter: &mut Meter<'_>) -> Result<Start, Cause> {
        if self.find(form).is_some() {
            return Ok(Start::Passed);
        }
        self.make_room(1, meter)?;
        meter.push_copy(&mut self.states, form, forms)?;
        let key = self.key(form);
        self.index.buckets().add_new(key, self.start_count as u32);
        self.parents.push(0);
        self.heap_bytes += forms.heap_size(form);
        self.start_count += 1;
        Ok(Start::New)
    }

    #[inline]
    fn next_layer(&mut self, _: &mut Meter<'_>) -> Result<(), Cause> {
        self.unexpanded = self.unexpanded.end..self.states.len();
        self.frontier_start = self.unexpanded.start;
        Ok(())
    }

    #[inline]
    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<Option<u64>, Cause>
    where
        M: Moves<S, Forms = F>,
    {
        if self.unexpanded.is_empty() {
            return Ok(None);
        }
        if self.index.is_vacant() {
            self.rebuild_index(meter)?;
        }
        self.found_start = self.states.len();
        self.expand_batch(moves, meter)?;
        Ok(Some((self.states.len() - self.found_start) as u64))
    }

    #[inline]
    fn found(&self) -> &[S] {
        &self.states[self.found_start..]
    }

    fn forget_old_layers(&mut self, forms: F, meter: &mut Meter<'_>) {
        let old = std::mem::take(&mut self.frontier_start);
        let heap = forms.drop_all(self.states.drain(..old));
        self.release_heap(heap, meter);
        self.parents.forget(self.states.len());
        self.unexpanded = self.unexpanded.end - old..self.unexpanded.end - old;
        // The index shrinks with the layers, or a long thin tail would pay for the widest one.
        self.capacity = self.capacity.min(4 * self.states.len());
        self.index.vacate(self.capacity, meter);
    }

    #[inline]
    fn trace(
        &mut self,
        form: &S,
        forms: F,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.follow_parents(form, forms, chain, meter)
    }
}

impl<S: Clone + Eq + Hash, H: Hashing, F: Forms<S>> Indexed<S, F> for HashedStore<S, H> {
    #[inline]
    fn may_contain(&self, form: &S, _: F) -> bool {
        self.find(form).is_some()
    }

    #[inline]
    fn position(&self, form: &S, _: F) -> Option<u64> {
        self.find(form).map(|at| at as u64)
    }

    fn states(&self, positions: Range<u64>, _: F) -> impl ExactSizeIterator<Item = S> {
        self.states[positions.start as usize..positions.end as usize].iter().cloned()
    }

    #[inline]
    fn parent(&self, position: u64) -> Option<u64> {
        let at = position as usize;
        (at >= self.start_count).then(|| self.parents.of(at) as u64)
    }
}
