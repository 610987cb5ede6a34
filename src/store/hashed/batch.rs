//! Expands states a batch at a time, so that the waits for memory overlap.
//!
//! Looking up one neighbour takes two reads that miss the cache: its bucket, and then the state
//! that the bucket points to. Each pass over the batch prefetches what the next pass reads.

use std::hash::Hash;

use super::HashedStore;
use super::index::Key;
use super::parents::BLOCK;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::hasher::Hashing;
use crate::store::raw;

/// A batch ends with the expansion that takes it past either of these.
const MAX_CANDIDATES: usize = 256;
const MAX_BYTES: usize = 32 << 10;

/// A neighbour that may or may not be new.
#[derive(Debug)]
pub(super) struct Candidate<S> {
    form: S,
    high: u32,
    tag: u8,
    /// The low byte of the parent's position.
    parent: u8,
    /// The position at which a copy is most likely to be.
    guess: u32,
}

impl<S> Candidate<S> {
    #[inline]
    fn key(&self) -> Key {
        Key { high: self.high, tag: self.tag }
    }
}

impl<S: Eq + Hash, H: Hashing> HashedStore<S, H> {
    #[inline]
    pub(super) fn expand_batch<M: Moves<S>>(
        &mut self,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        self.parents.begin(self.unexpanded.start);
        let batch_heap = self.gather(moves, meter)?;
        meter.claim(batch_heap)?;
        self.sift();
        self.make_room(self.batch.len(), meter)?;
        let kept_heap = self.admit(moves.forms());
        self.heap_bytes += kept_heap;
        meter.release(batch_heap.saturating_sub(kept_heap));
        Ok(())
    }

    /// Fills the batch with neighbours, and returns the heap bytes that they own.
    #[inline]
    fn gather<M: Moves<S>>(
        &mut self,
        moves: &mut M,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Cause> {
        let first = self.unexpanded.start;
        let end = self.unexpanded.end.min((first / BLOCK + 1) * BLOCK);
        // A small search takes small batches, so that little work is done past its goal.
        let enough = (self.states.len() / 2)
            .clamp(1, (MAX_BYTES / size_of::<Candidate<S>>()).clamp(1, MAX_CANDIDATES));
        let (forms, watched) = (moves.forms(), meter.is_watched());
        let mut heap = 0_usize;
        let mut result = Ok(());
        let mut next = first;
        while next < end && self.batch.len() < enough && heap < MAX_BYTES && result.is_ok() {
            if watched {
                result = meter.poll();
                if result.is_err() {
                    break;
                }
            }
            moves.neighbours(&self.states[next], |neighbour| {
                let form = forms.canonical(neighbour);
                let key = Key::new(self.hashing.hash(&form));
                self.index.prefetch(key);
                heap = heap.saturating_add(forms.heap_size(&form));
                let candidate =
                    Candidate { form, high: key.high, tag: key.tag, parent: next as u8, guess: 0 };
                if let Err(cause) = meter.push(&mut self.batch, candidate) {
                    result = Err(cause);
                }
            });
            next += 1;
        }
        self.unexpanded.start = next;
        meter.count_expanded((next - first) as u64);
        result.map(|()| heap)
    }

    /// Drops most of the candidates that are not new. Whether one is new is as good as random, so
    /// these loops do not branch on it.
    #[inline]
    fn sift(&mut self) {
        let (batch, states) = (&mut self.batch[..], &self.states[..]);
        for candidate in batch.iter_mut() {
            candidate.guess = self.index.guess(candidate.key());
            raw::prefetch(states, candidate.guess as usize);
        }
        let mut kept = 0;
        for at in 0..batch.len() {
            let is_known = states[batch[at].guess as usize] == batch[at].form;
            batch.swap(kept, at);
            kept += usize::from(!is_known);
        }
        self.batch.truncate(kept);
    }

    /// Adds the candidates that are new, in order, and returns the heap bytes that they own.
    #[inline]
    fn admit(&mut self, forms: impl Forms<S>) -> usize {
        let mut heap = 0_usize;
        for candidate in self.batch.drain(..) {
            let is_it = |at: u32| self.states[at as usize] == candidate.form;
            if self.index.add(candidate.key(), self.states.len() as u32, is_it) {
                heap = heap.saturating_add(forms.heap_size(&candidate.form));
                self.states.push(candidate.form);
                self.parents.push(candidate.parent);
            }
        }
        heap
    }
}
