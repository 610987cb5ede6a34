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
use super::index::Key;
use super::parents::BLOCK;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::hasher::Hashing;
use crate::store::raw;

/// A batch ends with the expansion that takes it past any of these.
const MAX_PARENTS: usize = 128;
const MAX_CANDIDATES: usize = 256;
const MAX_BYTES: usize = 32 << 10;

/// A store up to this size is taken to be in cache.
const CACHE_BYTES: usize = 1 << 20;

/// A neighbour that may or may not be new. Its key is taken apart so that it packs tightly.
#[derive(Debug)]
pub(super) struct Candidate<S> {
    form: S,
    high: u32,
    tag: u8,
    /// The low byte of the parent's position.
    parent: u8,
}

impl<S> Candidate<S> {
    #[inline]
    fn new(form: S, key: Key, parent: usize) -> Self {
        Self { form, high: key.high, tag: key.tag, parent: parent as u8 }
    }

    #[inline]
    fn key(&self) -> Key {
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
        // A small search takes small batches, so that little work is done past its goal.
        let first = self.unexpanded.start;
        let end = (first + (first / 4 + 1).min(MAX_PARENTS)).min((first / BLOCK + 1) * BLOCK);
        let parents = first..end.min(self.unexpanded.end);
        self.parents.begin(first);

        let in_cache = self.capacity <= CACHE_BYTES / (size_of::<S>() + 8);
        let expanded = if in_cache && !mem::needs_drop::<S>() {
            self.look_up_at_once(parents, moves, meter)
        } else {
            self.gather(parents, moves, meter)
        };
        meter.count_expanded((self.unexpanded.start - first) as u64);
        self.heap_bytes += expanded?;
        if !self.batch.is_empty() {
            self.sift(moves.forms(), meter);
            self.make_room(self.batch.len(), meter)?;
            self.admit(moves.forms(), meter);
        }
        Ok(())
    }

    /// Adds each new neighbour as it comes, and leaves in the batch those that find the store full.
    /// It copies each parent, which is cheap for a state that owns nothing.
    ///
    /// Returns the heap bytes of all that it kept.
    #[inline]
    fn look_up_at_once<M: Moves<S>>(
        &mut self,
        parents: Range<usize>,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let (forms, watched, capacity) = (moves.forms(), meter.is_watched(), self.capacity);
        let mut buckets = self.index.buckets();
        let (mut heap, mut outcome) = (0_usize, Ok(()));
        for parent in parents {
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
            self.unexpanded.start = parent + 1;
            if self.states.len() == capacity {
                break;
            }
        }
        outcome.map(|()| heap)
    }

    /// Fills the batch with neighbours, and returns the heap bytes that they own.
    #[inline(never)]
    fn gather<M: Moves<S>>(
        &mut self,
        parents: Range<usize>,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let enough = (MAX_BYTES / size_of::<Candidate<S>>()).clamp(1, MAX_CANDIDATES);
        let (forms, watched) = (moves.forms(), meter.is_watched());
        let buckets = self.index.buckets();
        // As a local, the batch's length can stay in a register.
        let mut batch = mem::take(&mut self.batch);
        let (mut heap, mut outcome) = (0_usize, Ok(()));
        for parent in parents {
            if watched {
                meter.poll_expansion()?;
            }
            moves.neighbours(
                &self.states[parent],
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
            self.unexpanded.start = parent + 1;
            if batch.len() >= enough || heap >= MAX_BYTES {
                break;
            }
        }
        self.batch = batch;
        outcome.map(|()| heap)
    }

    /// Drops most of the candidates that are not new. Whether one is new is as good as random, so
    /// these loops do not branch on it.
    #[inline(never)]
    fn sift(&mut self, forms: impl Forms<S>, meter: &mut Meter<'_>) {
        const CHUNK: usize = 2 * MAX_CANDIDATES;
        let (batch, states) = (&mut self.batch[..], &self.states[..]);
        let buckets = self.index.buckets();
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
        let dropped = self.batch.drain(end..).map(|known| forms.heap_size(&known.form));
        let heap = dropped.fold(0, usize::saturating_add);
        self.release_heap(heap, meter);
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

/// Claims a neighbour's heap bytes and adds them to `total`, or returns false.
///
/// This and [`push`] run inside `emit`, which cannot fail, so they leave a failure in `outcome`.
#[inline(always)]
fn claim(
    bytes: usize,
    total: &mut usize,
    meter: &mut Meter<'_>,
    outcome: &mut Result<(), Cause>,
) -> bool {
    if bytes == 0 {
        return true;
    }
    *outcome = outcome.and_then(|()| meter.claim(bytes));
    *total = total.saturating_add(bytes);
    outcome.is_ok()
}

#[inline(always)]
fn push<T>(list: &mut Vec<T>, item: T, meter: &mut Meter<'_>, outcome: &mut Result<(), Cause>) {
    /// Takes the list by value, so that the caller's copy never needs an address.
    #[cold]
    #[inline(never)]
    fn grow<T>(
        mut list: Vec<T>,
        item: T,
        meter: &mut Meter<'_>,
        outcome: &mut Result<(), Cause>,
    ) -> Vec<T> {
        *outcome = outcome.and_then(|()| meter.push(&mut list, item));
        list
    }

    if list.len() < list.capacity() {
        list.push(item);
    } else {
        *list = grow(mem::take(list), item, meter, outcome);
    }
}
