//! A bit for each rank.

use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::store::raw;

/// Atomic so that threads can share a bitmap. Through `&mut` it costs what a plain word does.
pub(super) type Word = AtomicUsize;
pub(super) const WORD_BITS: u64 = usize::BITS as u64;

/// Words that are skipped together when all are zero.
pub(super) const LINE: usize = 8;

#[inline]
pub(super) fn locate(rank: u64) -> (usize, usize) {
    ((rank / WORD_BITS) as usize, 1 << (rank % WORD_BITS))
}

#[inline]
pub(super) fn is_blank(line: &mut [Word; LINE]) -> bool {
    line.iter_mut().fold(0, |any, word| any | *word.get_mut()) == 0
}

/// Its length is a whole number of lines.
#[derive(Debug, Default)]
pub(super) struct Bitmap(pub(super) Vec<Word>);

impl Bitmap {
    /// The kernel hands out a large block as untouched zero pages, so only the parts that are used
    /// cost time or resident memory.
    pub(super) fn new(ranks: u64, meter: &mut Meter<'_>) -> Result<Self, Cause> {
        let words = ranks.div_ceil(WORD_BITS).next_multiple_of(LINE as u64);
        let words = usize::try_from(words).map_err(|_| meter.out_of_room())?;
        meter.claim(words.saturating_mul(size_of::<Word>()))?;
        raw::zeroed_words(words).map(Self).ok_or(Cause::OutOfMemory)
    }

    /// For a bitmap that will be used all over.
    pub(super) fn dense(ranks: u64, meter: &mut Meter<'_>) -> Result<Self, Cause> {
        Self::new(ranks, meter).inspect(|bitmap| raw::advise_huge_pages(&bitmap.0))
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.0)
    }

    #[inline]
    pub(super) fn prefetch(&self, rank: u64) {
        raw::prefetch(&self.0, locate(rank).0);
    }

    #[inline]
    pub(super) fn contains(&self, rank: u64) -> bool {
        let (word, bit) = locate(rank);
        self.0[word].load(Ordering::Relaxed) & bit != 0
    }

    /// Returns whether the rank is new.
    #[inline]
    pub(super) fn insert(&mut self, rank: u64) -> bool {
        let (word, bit) = locate(rank);
        let word = self.0[word].get_mut();
        mem::replace(word, *word | bit) & bit == 0
    }

    #[cfg(feature = "parallel")]
    #[inline]
    pub(super) fn insert_shared(&self, rank: u64) {
        let (word, bit) = locate(rank);
        self.0[word].fetch_or(bit, Ordering::Relaxed);
    }

    /// Clears the whole word that holds `rank`.
    #[inline]
    pub(super) fn clear_around(&mut self, rank: u64) {
        *self.0[locate(rank).0].get_mut() = 0;
    }

    pub(super) fn clear(&mut self) {
        self.0.fill_with(Word::default);
    }
}

/// The ranks that [`Drain::take`] returns at most: it stops once it has half of this.
const DRAIN_BUFFER: usize = 2 * LINE * WORD_BITS as usize;

/// Takes the set bits out of a run of lines, a few hundred at a time.
pub(super) struct Drain {
    ranks: [u64; DRAIN_BUFFER],
}

impl Drain {
    pub(super) fn new() -> Self {
        Self { ranks: [0; DRAIN_BUFFER] }
    }

    /// Reads from word `cursor` on, and moves it. Bit 0 of `words` is the rank `first`.
    #[inline]
    pub(super) fn take(&mut self, words: &mut [Word], cursor: &mut usize, first: u64) -> &[u64] {
        let (mut count, mut at) = (0, *cursor);
        for line in words[at..].as_chunks_mut::<LINE>().0 {
            if count >= DRAIN_BUFFER / 2 {
                break;
            }
            if !is_blank(line) {
                let mut busy = 0_u32;
                for (offset, word) in line.iter_mut().enumerate() {
                    busy |= u32::from(*word.get_mut() != 0) << offset;
                }
                // One loop for the whole line: it moves to the next word without a branch.
                while busy != 0 {
                    let offset = busy.trailing_zeros() as usize % LINE;
                    let bits = line[offset].get_mut();
                    let bit = u64::from(bits.trailing_zeros());
                    self.ranks[count % DRAIN_BUFFER] =
                        first + (at + offset) as u64 * WORD_BITS + bit;
                    count += 1;
                    *bits &= bits.wrapping_sub(1);
                    busy &= busy - u32::from(*bits == 0);
                }
            }
            at += LINE;
        }
        *cursor = at;
        &self.ranks[..count]
    }
}

/// Removes from `next` what is in `seen`, adds the rest to `seen`, and counts it.
#[inline]
pub(super) fn settle(next: &mut [Word], seen: &mut [Word]) -> u64 {
    let mut count = 0;
    for (next, seen) in
        next.as_chunks_mut::<LINE>().0.iter_mut().zip(seen.as_chunks_mut::<LINE>().0)
    {
        if !is_blank(next) {
            for (next, seen) in next.iter_mut().zip(seen) {
                let (next, seen) = (next.get_mut(), seen.get_mut());
                *next &= !*seen;
                *seen |= *next;
                count += u64::from(next.count_ones());
            }
        }
    }
    count
}
