//! The hashed store.
//!
//! Each state is kept once, in order of discovery, so the list of states is also the queue and a
//! layer is a range of it. A state of capacity takes `size_of::<S>()`, 7.1 bytes of index and one
//! byte for its parent. Capacity grows by 1.7 times, with the index freed first, so a `u64` takes
//! 16.1 to 27.4 bytes at the peak.

mod batch;
mod growth;
mod index;
mod parents;
mod set;

use std::hash::Hash;
use std::ops::Range;

use self::batch::Candidate;
use self::growth::{Growth, MAX_CAPACITY};
use self::index::{Index, Key};
use self::parents::Parents;
pub(crate) use self::set::StateSet;
use super::hasher::Hashing;
use super::{Buffers, Visited, raw};
use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::space::{Direction, Forms, Moves};

/// The most capacity that a query takes over from the one before it.
const MAX_INHERITED: usize = 1 << 16;

#[derive(Debug)]
pub struct HashedStore<S, H> {
    hashing: H,
    states: Vec<S>,
    index: Index,
    parents: Parents,
    /// The number of states that the three above have room for. The index is laid out only while
    /// this is above 0.
    capacity: usize,
    /// The capacity to begin with, judged from earlier queries.
    expected: usize,
    /// What the states own on the heap.
    heap_bytes: usize,
    start_count: usize,
    frontier_start: usize,
    /// The part of the frontier that is yet to be expanded.
    unexpanded: Range<usize>,
    /// Where the states that the last batch found begin.
    found_start: usize,
    batch: Vec<Candidate<S>>,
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
        }
    }
}

impl<S: Eq + Hash, H: Hashing> HashedStore<S, H> {
    #[inline]
    fn key(&self, form: &S) -> Key {
        Key::new(self.hashing.hash(form))
    }

    #[inline]
    fn position(&self, form: &S) -> Option<usize> {
        if self.capacity == 0 {
            return None;
        }
        let found = self.index.find(self.key(form), |at| self.states[at as usize] == *form);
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
        if needed > MAX_CAPACITY {
            return Err(Cause::StoreFull);
        }
        let growth = Growth {
            states: self.states.len(),
            capacity: self.capacity,
            state_bytes: size_of::<S>(),
            heap_bytes: self.heap_bytes.checked_div(self.states.len()).unwrap_or(0),
            held: self.bytes() - bytes_of(&self.batch),
            room: meter.room(),
        };
        let capacity = growth.next_capacity(needed).ok_or_else(|| meter.out_of_room())?;
        let capacity = capacity.max(self.expected);

        self.capacity = 0;
        self.index.vacate(capacity, meter);
        meter.reserve(&mut self.states, capacity)?;
        raw::advise_huge_pages(&self.states);
        self.parents.reserve(capacity, meter)?;
        self.rebuild_index(capacity, meter)
    }

    fn rebuild_index(&mut self, capacity: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        /// How far the prefetches run ahead of the writes.
        const AHEAD: usize = 64;
        self.index.lay_out(capacity, meter)?;
        let mut buckets = self.index.buckets();
        let mut keys = [Key::new(0); AHEAD];
        for (chunk, first) in self.states.chunks(AHEAD).zip((0..).step_by(AHEAD)) {
            meter.poll()?;
            for (state, key) in chunk.iter().zip(&mut keys) {
                *key = Key::new(self.hashing.hash(state));
                buckets.prefetch(*key);
            }
            for (offset, &key) in keys[..chunk.len()].iter().enumerate() {
                buckets.add_new(key, (first + offset) as u32);
            }
        }
        self.capacity = capacity;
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
        self.heap_bytes = 0;
        self.start_count = 0;
        self.frontier_start = 0;
        self.unexpanded = 0..0;
        self.found_start = 0;
        self.parents.clear();
        self.states.clear();
        self.batch.clear();
    }

    #[inline]
    fn bytes(&self) -> usize {
        bytes_of(&self.states) + self.index.bytes() + self.parents.bytes() + bytes_of(&self.batch)
    }
}

impl<S: Clone + Eq + Hash, H: Hashing, F: Forms<S>> Visited<S, F> for HashedStore<S, H> {
    #[inline]
    fn add_start(&mut self, form: &S, forms: F, meter: &mut Meter<'_>) -> Result<bool, Cause> {
        if self.position(form).is_some() {
            return Ok(false);
        }
        self.make_room(1, meter)?;
        meter.push_copy(&mut self.states, form, forms)?;
        let key = self.key(form);
        self.index.buckets().add_new(key, self.start_count as u32);
        self.parents.push(0);
        self.heap_bytes += forms.heap_size(form);
        self.start_count += 1;
        Ok(true)
    }

    #[inline]
    fn next_layer(&mut self) {
        self.unexpanded = self.unexpanded.end..self.states.len();
        self.frontier_start = self.unexpanded.start;
    }

    #[inline]
    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<bool, Cause>
    where
        M: Moves<S, Forms = F>,
    {
        if self.unexpanded.is_empty() {
            return Ok(false);
        }
        self.found_start = self.states.len();
        self.expand_batch(moves, meter).map(|()| true)
    }

    #[inline]
    fn found(&self) -> &[S] {
        &self.states[self.found_start..]
    }

    fn forget_old_layers(&mut self, forms: F, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let old = std::mem::take(&mut self.frontier_start);
        if old == 0 {
            return Ok(());
        }
        let heap = self.states.drain(..old).map(|form| forms.heap_size(&form));
        let heap = heap.fold(0, usize::saturating_add);
        self.release_heap(heap, meter);
        self.parents.forget(self.states.len());
        self.unexpanded = self.unexpanded.end - old..self.unexpanded.end - old;
        // The index shrinks with the layers, or a long thin tail would pay for the widest one.
        let capacity = std::mem::take(&mut self.capacity).min(4 * self.states.len());
        self.index.vacate(capacity, meter);
        self.rebuild_index(capacity, meter)
    }

    #[inline]
    fn contains(&self, form: &S, _: F) -> bool {
        self.position(form).is_some()
    }

    #[inline]
    fn depth_of(&self, form: &S, bounds: &[u64], _: F) -> Option<usize> {
        let position = self.position(form)? as u64;
        Some(bounds.partition_point(|&bound| bound <= position) - 1)
    }

    fn states(&self, positions: Range<u64>, _: F) -> impl ExactSizeIterator<Item = S> {
        self.states[positions.start as usize..positions.end as usize].iter().cloned()
    }

    fn trace(
        &self,
        form: &S,
        _: Direction,
        forms: F,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let mut at = self.position(form).ok_or(Cause::StateLost)?;
        loop {
            meter.push_copy(chain, &self.states[at], forms)?;
            if at < self.start_count {
                return Ok(at);
            }
            at = self.parents.of(at);
        }
    }
}
