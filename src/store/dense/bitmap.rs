//! Passes over the words of a bitmap. Each skips a line of zeros at once.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{iter, mem};

use crate::store::hasher::scatter;
use crate::store::rank_set::{LINE, WORD_BITS};
use crate::store::traits::Sample;

#[inline(always)]
fn is_blank(line: &[usize; LINE]) -> bool {
    line.iter().fold(0, |any, word| any | word) == 0
}

/// Words with a bit set that one [`Drain::take`] gathers at most.
const DRAIN_WORDS: usize = 32;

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

    /// Reads from word `cursor` on, and moves it. Bit 0 of `words` is the rank `first`. Returns no
    /// ranks only at the end.
    ///
    /// A loop over each word's bits would end at a point that no processor can predict. So this
    /// takes one bit from every word, and then goes round the words that have more.
    #[inline(never)]
    pub(super) fn take(&mut self, words: &mut [usize], cursor: &mut usize, first: u64) -> &[u64] {
        let (mut busy, mut at) = (0, *cursor);
        for line in words[at..].as_chunks_mut::<LINE>().0 {
            if busy + LINE > DRAIN_WORDS {
                break;
            }
            if !is_blank(line) {
                for (offset, word) in line.iter_mut().enumerate() {
                    let bits = mem::take(word);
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

/// Writes to `layer`, which is all zeros, what `seen` has gained over `before`. Brings `before` up to
/// date, and returns the number of states.
pub(super) fn subtract(seen: &[usize], before: &mut [usize], layer: &mut [usize]) -> u64 {
    let lines = seen.as_chunks::<LINE>().0.iter().zip(before.as_chunks_mut::<LINE>().0);
    let mut count = 0;
    for ((seen, before), layer) in lines.zip(layer.as_chunks_mut::<LINE>().0) {
        let gained = std::array::from_fn(|at| seen[at] ^ before[at]);
        if !is_blank(&gained) {
            (*layer, *before) = (gained, *seen);
            count += u64::from(gained.iter().map(|word| word.count_ones()).sum::<u32>());
        }
    }
    count
}

/// Moves the bits of `marks` into `seen`, which other threads write too.
pub(super) fn publish(marks: &[AtomicUsize], seen: &[AtomicUsize]) {
    for (marks, seen) in marks.chunks(LINE).zip(seen.chunks(LINE)) {
        if marks.iter().fold(0, |any, word| any | word.load(Relaxed)) != 0 {
            for (marks, seen) in marks.iter().zip(seen) {
                let bits = marks.load(Relaxed);
                marks.store(0, Relaxed);
                if bits & !seen.load(Relaxed) != 0 {
                    seen.fetch_or(bits, Relaxed);
                }
            }
        }
    }
}

/// Some of the `len` ranks in `words`: those of a few scattered words, or else the first.
pub(super) fn sample(words: &[usize], len: u64, sample: Sample) -> impl Iterator<Item = u64> {
    let ranks_of = |at: usize| {
        let rests = iter::successors(Some(words[at]), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| at as u64 * WORD_BITS + u64::from(rest.trailing_zeros()))
    };
    // Twice as many words as hold the sample on average, and never more than there are.
    let size = words.len() as u64;
    let tries = size.saturating_mul(2 * sample.count).div_ceil(len.max(1)).min(size);
    let scattered = (0..tries).map(move |it| scatter((sample.turn << 32) + it, size) as usize);
    let mut ranks = scattered.flat_map(ranks_of).take(sample.count as usize).peekable();
    let first = ranks.peek().is_none().then(|| words.iter().position(|&word| word != 0)).flatten();
    ranks.chain(first.and_then(|at| ranks_of(at).next()))
}
