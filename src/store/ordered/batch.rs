//! Neighbours on their way into the store.

use std::mem;

use crate::error::Stop;
use crate::limits::Claim;

pub(super) use crate::store::directory::PARENT;

/// The most parents in a batch or a chunk, so that the [`PARENT`] bits of a key tell them apart.
pub(super) const MOST_PARENTS: usize = 1 << 13;

/// Whether a state is so small that copying or comparing it is quicker than a branch.
pub(crate) const fn is_cheap<S>() -> bool {
    !mem::needs_drop::<S>() && size_of::<S>() <= 32
}

/// A neighbour that may or may not be new.
#[derive(Clone, Debug)]
pub struct Candidate<S> {
    pub(super) form: S,
    /// Above the [`PARENT`] bits it has zeros, and later the form's hash or rank.
    pub(super) key: u64,
}

/// A batch's lists never grow while it is filled.
#[derive(Debug)]
pub struct Batch<S> {
    pub(super) candidates: Vec<Candidate<S>>,
    /// A number for each candidate, for the index's use while it sifts.
    pub(super) scratch: Vec<u32>,
    /// What the candidates own on the heap.
    pub(super) heap: usize,
    /// What they may own before the last is added.
    pub(super) heap_room: usize,
}

impl<S> Batch<S> {
    pub(super) const EMPTY: Self =
        Self { candidates: Vec::new(), scratch: Vec::new(), heap: 0, heap_room: 0 };

    /// A shorter batch has too few waits to hide for what sifting costs to begin.
    pub(super) const LEAST_SIFTED: usize = 16;

    /// The candidates that are looked up together, and the most heap that they own. Both should stay
    /// in the first cache. States that own memory are fewer, so that the allocator reuses it soon.
    pub(super) const MOST_HEAP: usize = 32 << 10;
    pub(super) const MOST: usize = {
        let most = if mem::needs_drop::<S>() { 128 } else { 1024 };
        let fitting = Self::MOST_HEAP.div_ceil(size_of::<Candidate<S>>());
        if fitting < most { fitting } else { most }
    };

    #[inline]
    pub(super) fn reserve(&mut self, candidates: usize, claim: &mut Claim) -> Result<(), Stop> {
        claim.reserve(&mut self.candidates, candidates)?;
        if candidates >= Self::LEAST_SIFTED.max(self.scratch.len()) {
            claim.reserve(&mut self.scratch, candidates)?;
            self.scratch.resize(candidates, 0);
        }
        Ok(())
    }

    /// Whether the batch is so full that it may have dropped a candidate.
    #[inline(always)]
    pub(super) fn is_full(&self) -> bool {
        self.candidates.len() == self.candidates.capacity() || self.heap > self.heap_room
    }

    pub(super) fn reserve_heap(&mut self, bytes: usize, claim: &mut Claim) -> Result<(), Stop> {
        claim.add(bytes.saturating_sub(self.heap_room))?;
        self.heap_room = self.heap_room.max(bytes);
        Ok(())
    }
}

/// Of the candidates from `first` on, keeps those that `is_kept` accepts, in their order. `is_kept` is given
/// each one's offset from `first`. Its verdicts are as good as random, so nothing branches on one.
#[inline(always)]
pub(crate) fn retain<T: Clone>(
    candidates: &mut Vec<T>,
    first: usize,
    mut is_kept: impl FnMut(usize, &T) -> bool,
) {
    let (list, mut kept) = (&mut candidates[first..], 0);
    for start in (0..list.len()).step_by(64) {
        let mut verdicts = 0_u64;
        for (at, candidate) in list[start..].iter().take(64).enumerate() {
            verdicts |= u64::from(is_kept(start + at, candidate)) << at;
        }
        while verdicts != 0 {
            let at = start + verdicts.trailing_zeros() as usize;
            if !mem::needs_drop::<T>() && size_of::<T>() <= 64 {
                list[kept] = list[at].clone();
            } else if kept < at {
                list.swap(kept, at);
            }
            (kept, verdicts) = (kept + 1, verdicts & (verdicts - 1));
        }
    }
    candidates.truncate(first + kept);
}
