//! Expands the frontier a batch of states at a time.
//!
//! In a large store, looking up one neighbour takes two reads that miss the cache: its bucket, and
//! then the state that the bucket points to. So a batch is worked in passes, each of which
//! prefetches what the next one reads, and the waits overlap. A store that fits in cache has no
//! waits to hide, and looks each neighbour up at once.

use std::hash::Hash;
use std::mem;
use std::ops::Range;

use super::HashedStore;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::batch::{
    MAX_BYTES, MAX_CANDIDATES, claim, enough_candidates, next_parents, push,
};
use crate::store::hasher::Hashing;
use crate::store::index::{Key, View};
use crate::store::raw;

/// A store up to this size is taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

/// A neighbour that may or may not be new. Its key is taken apart so that it packs tightly.
#[derive(Debug)]
pub(super) struct Candidate<S> {
    pub(super) form: S,
    high: u32,
    tag: u8,
    /// The low byte of the parent's position.
    pub(super) parent: u8,
}

impl<S> Candidate<S> {
    #[inline]
    fn new(form: S, key: Key, parent: usize) -> Self {
        Self { form, high: key.high, tag: key.tag, parent: parent as u8 }
    }

    #[inline]
    pub(super) fn key(&self) -> Key {
        Key { high: self.high, tag: self.tag }
    }
}

impl<S: Clone + Eq + Hash, H: Hashing> HashedStore<S, H> {
    #[inline]
    pub(super) fn expand_batch<M: Moves<S>>(
        &mut self,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        let mut parents = next_parents(&self.unexpanded);
        self.parents.begin(parents.start);
        let in_cache = self.capacity <= CACHE_BYTES / (size_of::<S>() + 8);
        let expanded = if in_cache && !mem::needs_drop::<S>() {
            self.look_up_at_once(&mut parents, moves, meter)
        } else {
            let (lookup, batch) = self.lookup_and_batch();
            lookup.gather(&mut parents, batch, moves, meter)
        };
        meter.count_expanded((parents.start - self.unexpanded.start) as u64);
        self.unexpanded.start = parents.start;
        self.heap_bytes += expanded?;
        if !self.batch.is_empty() {
            let (lookup, batch) = self.lookup_and_batch();
            let dropped = lookup.sift(batch, moves.forms());
            self.release_heap(dropped, meter);
            self.make_room(self.batch.len(), meter)?;
            self.admit(moves.forms(), meter);
        }
        Ok(())
    }

    #[inline]
    fn lookup_and_batch(&mut self) -> (Lookup<'_, S, H>, &mut Vec<Candidate<S>>) {
        let Self { hashing, states, index, batch, .. } = self;
        (Lookup { hashing, states, index: index.view() }, batch)
    }

    /// Adds each new neighbour as it comes, and leaves in the batch those that find the store full.
    /// It copies each parent, which is cheap for a state that owns nothing.
    ///
    /// Returns the heap bytes of all that it kept.
    #[inline]
    fn look_up_at_once<M: Moves<S>>(
        &mut self,
        parents: &mut Range<usize>,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let (forms, watched, capacity) = (moves.forms(), meter.is_watched(), self.capacity);
        let mut buckets = self.index.buckets();
        let (mut heap, mut outcome) = (0_usize, Ok(()));
        for parent in parents.by_ref() {
            if watched {
                meter.poll_expansion()?;
            }
            let state = self.states[parent].clone();
            moves.neighbours(
                &state,
                #[inline(always)]
                |neighbour| {
                    let form = forms.canonical(neighbour);
                    let key = Key::new(self.hashing.hash(&form));
                    let count = self.states.len();
                    if count == capacity {
                        if claim(forms.heap_size(&form), &mut heap, meter, &mut outcome) {
                            let candidate = Candidate::new(form, key, parent);
                            push(&mut self.batch, candidate, meter, &mut outcome);
                        }
                    } else if buckets.add(key, count as u32, |at| self.states[at as usize] == form)
                    {
                        claim(forms.heap_size(&form), &mut heap, meter, &mut outcome);
                        self.states.push(form);
                        self.parents.push(parent as u8);
                    }
                },
            );
            if self.states.len() == capacity {
                break;
            }
        }
        outcome.map(|()| heap)
    }

    /// Adds the candidates that are new, in order.
    #[inline(never)]
    fn admit(&mut self, forms: impl Forms<S>, meter: &mut Meter<'_>) {
        let mut buckets = self.index.buckets();
        let mut dropped = 0_usize;
        for candidate in self.batch.drain(..) {
            let is_it = |at: u32| self.states[at as usize] == candidate.form;
            if buckets.add(candidate.key(), self.states.len() as u32, is_it) {
                self.states.push(candidate.form);
                self.parents.push(candidate.parent);
            } else {
                dropped = dropped.saturating_add(forms.heap_size(&candidate.form));
            }
        }
        self.release_heap(dropped, meter);
    }
}

/// The passes that only read the store, which several threads can run at once.
pub(super) struct Lookup<'a, S, H> {
    pub(super) hashing: &'a H,
    pub(super) states: &'a [S],
    pub(super) index: View<'a>,
}

impl<S: Eq + Hash, H: Hashing> Lookup<'_, S, H> {
    /// Fills `into` with the neighbours of some of `parents`, and takes those off the range.
    /// Returns the heap bytes that the neighbours own.
    #[inline(never)]
    pub(super) fn gather<M: Moves<S>>(
        &self,
        parents: &mut Range<usize>,
        into: &mut Vec<Candidate<S>>,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let enough = enough_candidates::<S>();
        let (forms, watched) = (moves.forms(), meter.is_watched());
        let (states, buckets) = (self.states, self.index);
        // As a local, the batch's length can stay in a register.
        let mut batch = mem::take(into);
        let (mut heap, mut outcome) = (0_usize, Ok(()));
        for parent in parents.by_ref() {
            if watched {
                meter.poll_expansion()?;
            }
            moves.neighbours(
                &states[parent],
                #[inline(always)]
                |neighbour| {
                    let form = forms.canonical(neighbour);
                    let key = Key::new(self.hashing.hash(&form));
                    buckets.prefetch(key);
                    if claim(forms.heap_size(&form), &mut heap, meter, &mut outcome) {
                        push(&mut batch, Candidate::new(form, key, parent), meter, &mut outcome);
                    }
                },
            );
            if batch.len() >= enough || heap >= MAX_BYTES {
                break;
            }
        }
        *into = batch;
        outcome.map(|()| heap)
    }

    /// Drops most of the candidates that are not new. Whether one is new is as good as random, so
    /// these loops do not branch on it. Returns the heap bytes that they owned.
    #[inline(never)]
    pub(super) fn sift(&self, batch: &mut Vec<Candidate<S>>, forms: impl Forms<S>) -> usize {
        const CHUNK: usize = 2 * MAX_CANDIDATES;
        let (states, buckets) = (self.states, self.index);
        // First a guess at each candidate's position, then the offsets of those that are kept.
        let mut notes = [0_u32; CHUNK];
        let mut end = 0;
        for first in (0..batch.len()).step_by(CHUNK) {
            let chunk = &batch[first..batch.len().min(first + CHUNK)];
            for (candidate, guess) in chunk.iter().zip(&mut notes) {
                *guess = buckets.guess(candidate.key());
                raw::prefetch(states, *guess as usize);
            }
            let mut kept = 0;
            for (offset, candidate) in chunk.iter().enumerate() {
                let is_known = states[notes[offset % CHUNK] as usize] == candidate.form;
                notes[kept % CHUNK] = offset as u32;
                kept += usize::from(!is_known);
            }
            for &offset in &notes[..kept] {
                buckets.prefetch_overflow(batch[first + offset as usize].key());
                batch.swap(end, first + offset as usize);
                end += 1;
            }
        }
        forms.drop_all(batch.drain(end..).map(|known| known.form))
    }
}
