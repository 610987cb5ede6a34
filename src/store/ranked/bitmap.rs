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

    /// As [`insert`](Self::insert), where no other thread writes the rank's word.
    #[inline]
    pub(super) fn insert_as_owner(&self, rank: u64) -> bool {
        let (word, bit) = locate(rank);
        let before = self.0[word].load(Ordering::Relaxed);
        self.0[word].store(before | bit, Ordering::Relaxed);
        before & bit == 0
    }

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

/// Words with a bit set that one [`Drain::take`] gathers at most.
const DRAIN_WORDS: usize = 64;

/// Takes the set bits out of a run of lines, a few hundred at a time and in no useful order.
pub(super) struct Drain {
    /// Each word that has bits left, and the rank of its bit 0.
    words: [(usize, u64); DRAIN_WORDS],
    ranks: [u64; DRAIN_WORDS * WORD_BITS as usize],
}

impl Drain {
    pub(super) fn new() -> Self {
        Self { words: [(0, 0); _], ranks: [0; _] }
    }

    /// Reads from word `cursor` on, and moves it. Bit 0 of `words` is the rank `first`.
    ///
    /// A loop over each word's bits would end at a point that no processor can predict. So this
    /// takes one bit from every word, and then goes round the words that have more.
    #[inline(never)]
    pub(super) fn take(&mut self, words: &mut [Word], cursor: &mut usize, first: u64) -> &[u64] {
        let (mut busy, mut at) = (0, *cursor);
        for line in words[at..].as_chunks_mut::<LINE>().0 {
            if busy + LINE > DRAIN_WORDS {
                break;
            }
            if !is_blank(line) {
                for (offset, word) in line.iter_mut().enumerate() {
                    let bits = mem::take(word.get_mut());
                    self.words[busy % DRAIN_WORDS] =
                        (bits, first + (at + offset) as u64 * WORD_BITS);
                    busy += usize::from(bits != 0);
                }
            }
            at += LINE;
        }
        *cursor = at;

        let mut count = 0;
        while busy > 0 {
            let round = mem::take(&mut busy);
            for (at, rank) in self.ranks[count..count + round].iter_mut().enumerate() {
                let (bits, base) = self.words[at % DRAIN_WORDS];
                *rank = base + u64::from(bits.trailing_zeros());
                let rest = bits & bits.wrapping_sub(1);
                self.words[busy % DRAIN_WORDS] = (rest, base);
                busy += usize::from(rest != 0);
            }
            count += round;
        }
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
