//! A byte for each word of the page that is being expanded.
//!
//! Where words are dense, nearly every neighbour lands here, and costs two stores and no load.

use super::group::Group;
use crate::state::Word;
use crate::store::sorted::blocks::Bits;

#[derive(Debug)]
pub(crate) struct Window {
    words: [[u8; 64]; 64],
    groups: [u8; 64],
}

impl Window {
    pub(crate) const EMPTY: Self = Self { words: [[0; 64]; 64], groups: [0; 64] };

    /// Marks `word`, or returns false if it lies outside `page`.
    #[inline(always)]
    pub(crate) fn mark<W: Word>(&mut self, page: W, word: W) -> bool {
        let offset = W::narrow(word.into() ^ page.into() << 12).into();
        let is_inside = offset < 4096;
        if is_inside {
            self.words.as_flattened_mut()[offset as usize] = 1;
            self.groups[offset as usize / 64] = 1;
        }
        is_inside
    }

    /// Unmarks every word, and shows `visit` their groups.
    #[inline]
    pub(crate) fn drain<W: Word>(&mut self, page: W, mut visit: impl FnMut(Group<W>)) {
        for place in Bits(take_bits(&mut self.groups)) {
            visit(Group::at(page, place, take_bits(&mut self.words[place])));
        }
    }
}

/// Clears 64 bytes of 0 or 1, and returns them as bits.
#[inline]
fn take_bits(bytes: &mut [u8; 64]) -> u64 {
    // The product has the low bits of eight bytes in its top byte.
    let eight =
        |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let bits = bytes.as_chunks().0.iter().rev().fold(0, |bits, chunk| bits << 8 | eight(chunk));
    *bytes = [0; 64];
    bits
}
