//! One task of a round: some parents, and those of their neighbours that the store does not have.

use std::ops::Range;

use super::batch::{Batch, Candidate, MOST_PARENTS, PARENT, retain};
use super::index::{Index, IndexFor};
use super::parents::BLOCK;
use super::visited::{Cursor, Screened, Visited};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::Spare;
use crate::space::Moves;
use crate::store::hasher::ODD;
use crate::store::traits::OtherSide;

/// The slots of a chunk's cache of its own candidates.
const RECENT: usize = 1 << 13;

/// Drops the candidates from `first` on that the store has, and most that repeat an earlier one. Most
/// repeats are near each other, and cost far less to find here than in their shards.
#[inline(never)]
fn keep_unknown<S: Clone + Eq>(
    candidates: &mut Vec<Candidate<S>>,
    first: usize,
    recent: &mut [u16; RECENT],
    visited: &Visited<S, impl Index<S>>,
) {
    let (list, mut kept) = (&mut candidates[..], first);
    for at in first..list.len() {
        let (candidate, hash) = (&list[at], (list[at].key & !PARENT).wrapping_mul(ODD));
        let slot = &mut recent[(hash >> (64 - RECENT.ilog2())) as usize];
        let is_same = |earlier: &Candidate<S>| {
            earlier.key ^ candidate.key <= PARENT && earlier.form == candidate.form
        };
        if !list[..kept].get(usize::from(*slot)).is_some_and(is_same)
            && !visited.contains(candidate)
        {
            *slot = kept as u16;
            list.swap(kept, at);
            kept += 1;
        }
    }
    candidates.truncate(kept);
}

/// A chunk's lists never grow, so a worker claims nothing. Chunks are aligned so that no two share a cache
/// line.
#[derive(Debug)]
#[repr(align(128))]
pub(super) struct Chunk<S> {
    /// The parents that the chunk was given, and after gathering those that it has expanded.
    pub(super) parents: Range<usize>,
    /// Whether the last candidate is held by the other side.
    pub(super) has_met: bool,
    /// Whether the chunk drops the states that the store has, or leaves that to their shards.
    pub(super) looks_up: bool,
    /// The number of candidates that the chunk has had, before any was dropped.
    pub(super) drawn: usize,
    /// The worker that has gathered the chunk. Its cache holds the candidates, so it also frees the repeats.
    pub(super) maker: usize,
    pub(super) batch: Batch<S>,
    /// For each block of parents that begins here, the position of the next state to be found.
    pub(super) block_starts: Vec<usize>,
}

impl<S: Clone + Eq> Chunk<S> {
    pub(super) fn new(candidates: usize, heap: usize, claim: &mut Claim) -> Result<Self, Stop> {
        let (mut batch, mut block_starts) = (Batch::EMPTY, Vec::new());
        batch.reserve(candidates, claim)?;
        batch.reserve_heap(heap, claim)?;
        claim.reserve(&mut block_starts, MOST_PARENTS / BLOCK)?;
        Ok(Self {
            parents: 0..0,
            has_met: false,
            looks_up: false,
            drawn: 0,
            maker: 0,
            batch,
            block_starts,
        })
    }

    /// Gathers and screens a batch at a time, as one thread does. It stops when it is full, and before
    /// a batch that does not fit or that fails. The calling thread then expands that, and reports on it.
    #[inline(never)]
    pub(super) fn gather<M: Moves<State = S>, I: IndexFor<S, M::Rules>>(
        &mut self,
        moves: &M,
        visited: &Visited<S, I>,
        other: Option<&OtherSide<'_, Visited<S, I>>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let rules = moves.rules();
        let batch = &mut self.batch;
        let capacity = batch.candidates.capacity();
        let mut cursor = Cursor {
            parents: self.parents.clone(),
            grandparent: visited.parents.of(self.parents.start),
        };
        self.parents.end = self.parents.start;
        self.has_met = false;
        batch.heap = 0;
        let mut recent = [0; RECENT];
        while !cursor.parents.is_empty() && !self.has_met {
            let (first, heap) = (batch.candidates.len(), batch.heap);
            let enough = first + Batch::<S>::MOST.min(capacity - first) * 3 / 4;
            let moved = visited.gather(moves, &mut cursor, &mut None, batch, enough, meter);
            let fits = moved.is_ok() && !batch.is_full() && cursor.parents.start > self.parents.end;
            self.drawn += batch.candidates.len() - first;
            let screened =
                fits.then(|| visited.screen(batch, first, self.looks_up, rules, other, false));
            let Some(screened @ (Screened::All | Screened::UpToMeeting)) = screened else {
                batch.candidates.truncate(first);
                batch.heap = heap;
                break;
            };
            if self.looks_up {
                keep_unknown(&mut batch.candidates, first, &mut recent, visited);
            }
            if batch.heap > heap {
                let kept = batch.candidates[first..].iter().map(|it| &it.form);
                batch.heap = heap.saturating_add(visited.sizer.heap_of_all(kept, rules));
            }
            self.parents.end = cursor.parents.start;
            self.has_met = matches!(screened, Screened::UpToMeeting);
        }
        meter.poll()
    }

    /// How much of its room the chunk has taken, from 0 to about 1.
    pub(super) fn fullness(&self) -> f64 {
        let Batch { candidates, heap, heap_room, .. } = &self.batch;
        let by_heap = *heap as f64 / (heap_room + 1) as f64;
        by_heap.max(candidates.len() as f64 / candidates.capacity() as f64)
    }

    /// Drops the candidates that an earlier one of the round equals.
    pub(super) fn keep_new(
        &mut self,
        is_new: impl Fn(usize) -> bool,
        heap_size: &dyn Fn(&S) -> usize,
    ) {
        retain(&mut self.batch.candidates, 0, |number, _| is_new(number));
        if self.batch.heap > 0 {
            let sizes = self.batch.candidates.iter().map(|it| heap_size(&it.form));
            self.batch.heap = sizes.fold(0, usize::saturating_add);
        }
    }

    /// Writes the parents of its states, which begin at the position `first`.
    pub(super) fn write_parents(&mut self, first: usize, low_bytes: &mut Spare<'_, u8>) {
        let (candidates, origin) = (&self.batch.candidates, self.parents.start);
        low_bytes.fill(candidates.iter().map(|it| it.key as u8));
        self.block_starts.clear();
        for block in (origin.max(1).next_multiple_of(BLOCK)..self.parents.end).step_by(BLOCK) {
            let offset_of = |key: u64| usize::from((key as u16).wrapping_sub(origin as u16));
            let before = candidates.partition_point(|it| offset_of(it.key) < block - origin);
            self.block_starts.push(first + before);
        }
    }
}
