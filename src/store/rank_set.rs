//! A set of ranks that costs in proportion to what it holds.
//!
//! Its bitmap is reserved at once, so that a space which cannot fit is refused at once. But zeroing
//! it, or having the kernel do so a huge page at a time, would dwarf a short query. So the first
//! ranks go into a hash set, until they are enough to pay for the zeros.

use std::collections::HashSet;

use super::directory::KeyFault;
use super::hasher::DefaultHashing;
use crate::error::Stop;
use crate::limits::{Claim, List, Meter};
use crate::raw;

pub(super) const WORD_BITS: u64 = usize::BITS as u64;

/// A bitmap's length is a whole number of lines, of this many words.
pub(super) const LINE: usize = 8;

/// A rank pays for zeroing this many bits, which takes about as long as visiting it.
const BITS_PER_RANK: u64 = 4096;

/// A bitmap of more would take 32 TiB, so a rank has two bytes to spare.
const MAX_SIZE: u64 = 1 << 48;

/// The word that holds a rank's bit, and the bit.
#[inline(always)]
pub(super) fn locate(rank: u64) -> (usize, usize) {
    (usize::try_from(rank / WORD_BITS).unwrap_or(usize::MAX), 1 << (rank % WORD_BITS))
}

/// Fills `bitmap` up to `len` words, from `source` or with zeros, with an eye on the limits.
pub(super) fn fill(
    bitmap: &mut List<usize>,
    len: usize,
    source: Option<&[usize]>,
    meter: &Meter<'_>,
) -> Result<(), Stop> {
    bitmap.reserve(len, meter)?;
    raw::advise_huge_pages(bitmap);
    while bitmap.len() < len {
        let (start, end) = (bitmap.len(), len.min(bitmap.len() + (1 << 18)));
        match source {
            Some(words) => bitmap.extend_from_slice(&words[start..end]),
            None => bitmap.resize(end, 0),
        }
        meter.poll().inspect_err(|_| bitmap.clear())?;
    }
    Ok(())
}

#[derive(Clone, Debug, Default)]
pub(super) struct RankSet {
    pub(super) size: u64,
    /// Empty while the ranks are in `sparse`.
    pub(super) bitmap: List<usize>,
    sparse: HashSet<u64, DefaultHashing>,
    sparse_claim: Option<Claim>,
    /// The ranks that earlier queries have paid with.
    credit: usize,
}

impl RankSet {
    /// Readies an empty set for ranks below `size`.
    pub(super) fn fit_to(&mut self, size: u64, meter: &Meter<'_>) -> Result<(), Stop> {
        if size != self.size {
            *self = Self::default();
            let words = Self::words_for(size).ok_or_else(|| meter.ledger.refusal())?;
            self.bitmap.reserve(words, meter)?;
            self.size = size;
        }
        Ok(())
    }

    fn words_for(size: u64) -> Option<usize> {
        let words = (size <= MAX_SIZE).then(|| size.div_ceil(WORD_BITS))?;
        words.next_multiple_of(LINE as u64).try_into().ok()
    }

    #[inline(always)]
    pub(super) fn check(&self, rank: u64) -> Result<u64, KeyFault> {
        if rank < self.size {
            Ok(rank)
        } else {
            Err(KeyFault::RankOutOfRange { rank, size: self.size })
        }
    }

    /// How many more ranks may be inserted before [`make_room`](Self::make_room).
    #[inline]
    pub(super) fn room(&self) -> usize {
        if self.bitmap.is_empty() { self.sparse.capacity() - self.sparse.len() } else { usize::MAX }
    }

    /// Makes room for `count` more ranks.
    #[inline]
    pub(super) fn make_room(&mut self, count: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        if self.room() >= count { Ok(()) } else { self.grow(self.sparse.len() + count, meter) }
    }

    fn grow(&mut self, ranks: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        // The standard hash set fills seven eighths of a power of two, with a control byte a slot.
        let slots = ranks.div_ceil(7).max(8).next_power_of_two() * 8;
        if (self.credit + slots / 8 * 7) as u64 > self.size / BITS_PER_RANK {
            return self.make_dense(meter);
        }
        let claim = meter.ledger.claim(slots * 9 + 32)?;
        self.sparse.try_reserve(slots / 8 * 7 - self.sparse.len())?;
        self.sparse_claim = Some(claim);
        Ok(())
    }

    pub(super) fn make_dense(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        fill(&mut self.bitmap, Self::words_for(self.size).unwrap_or(0), None, meter)?;
        self.take_sparse().into_iter().for_each(|rank| _ = self.insert(rank));
        Ok(())
    }

    fn take_sparse(&mut self) -> HashSet<u64, DefaultHashing> {
        self.sparse_claim = None;
        std::mem::take(&mut self.sparse)
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, rank: u64) {
        if !self.bitmap.is_empty() {
            raw::prefetch(&self.bitmap, locate(rank).0);
        }
    }

    #[inline(always)]
    pub(super) fn contains(&self, rank: u64) -> bool {
        let (word, bit) = locate(rank);
        self.bitmap.get(word).map_or_else(|| self.sparse_contains(rank), |word| word & bit != 0)
    }

    /// Returns whether the rank is new. There must be room for it.
    #[inline(always)]
    pub(super) fn insert(&mut self, rank: u64) -> bool {
        let (word, bit) = locate(rank);
        match self.bitmap.get_mut(word) {
            Some(word) => std::mem::replace(word, *word | bit) & bit == 0,
            None => self.sparse_insert(rank),
        }
    }

    fn sparse_contains(&self, rank: u64) -> bool {
        self.sparse.contains(&rank)
    }

    fn sparse_insert(&mut self, rank: u64) -> bool {
        self.sparse.insert(rank)
    }

    /// Removes every rank, all of which `ranks` lists.
    pub(super) fn clear(&mut self, ranks: impl ExactSizeIterator<Item = u64>) {
        if self.bitmap.is_empty() {
            self.credit += self.take_sparse().len();
        } else if ranks.len() >= self.bitmap.len() / LINE {
            self.bitmap.fill(0);
        } else {
            ranks.for_each(|rank| self.bitmap[locate(rank).0] = 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::WorkerMeter;

    #[test]
    fn the_bitmap_is_touched_only_once_the_ranks_pay_for_it() {
        const SIZE: u64 = 1 << 27;
        let (meter, mut set): (&mut Meter<'_>, _) =
            (&mut WorkerMeter::unlimited(), RankSet::default());
        set.fit_to(SIZE, meter).unwrap();
        let ranks = (0..40_000).map(|count| count * 0x9e37_79b9 % SIZE);
        for (count, rank) in ranks.clone().enumerate() {
            set.make_room(1, meter).unwrap();
            assert!(!set.contains(rank) && set.insert(rank));
            assert!(set.bitmap.len() * size_of::<usize>() <= 1024 * count);
        }
        assert!(!set.bitmap.is_empty() && ranks.into_iter().all(|rank| set.contains(rank)));
        assert_eq!(meter.ledger.held() as u64, SIZE / 8);
    }
}
