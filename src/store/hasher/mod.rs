//! Turns states into hashes whose every bit depends on the whole state.

#[cfg(test)]
mod tests;

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

/// A source of well-spread hashes.
pub trait Hashing: Clone {
    fn hash<S: Hash>(&self, state: &S) -> u64;
}

/// A user's hasher. Its output is mixed, since many leave the high or the low bits poor.
impl<H: BuildHasher> Hashing for Arc<H> {
    #[inline]
    fn hash<S: Hash>(&self, state: &S) -> u64 {
        mix(self.hash_one(state)).wrapping_mul(ODD)
    }
}

/// The default: Fx, with each word mixed on its way in.
///
/// Bare Fx carries a word's bits only upwards, so words that differ in their top bits cancel
/// against the bottom bits of the next, and no mixing of the output can part them again.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultHashing;

impl Hashing for DefaultHashing {
    #[inline]
    fn hash<S: Hash>(&self, state: &S) -> u64 {
        let mut hasher = WordMixer::default();
        state.hash(&mut hasher);
        hasher.finish()
    }
}

impl BuildHasher for DefaultHashing {
    type Hasher = WordMixer;

    #[inline]
    fn build_hasher(&self) -> WordMixer {
        WordMixer::default()
    }
}

/// 2^64 divided by the golden ratio, and the first fractional bits of π.
pub(super) const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
const SEED: u64 = 0x243f_6a88_85a3_08d3;

/// Folds the two halves of a wide product together, so that bits travel down as well as up.
#[inline]
fn fold(left: u64, right: u64) -> u64 {
    let product = u128::from(left ^ SEED) * u128::from(right ^ ODD);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
fn mix(word: u64) -> u64 {
    fold(word, 0)
}

#[cfg(feature = "fxhash")]
use fxhash::FxHasher64 as Combiner;

/// Chains mixed words when the crate is built without `fxhash`.
#[cfg(not(feature = "fxhash"))]
#[derive(Clone, Debug, Default)]
struct Combiner(u64);

#[cfg(not(feature = "fxhash"))]
impl Combiner {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.rotate_left(23).wrapping_add(word).wrapping_mul(SEED);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0 ^ self.0 >> 32
    }
}

/// Narrow fields share a word, so a struct of them costs one multiplication or two.
#[derive(Debug, Default)]
pub struct WordMixer {
    combiner: Combiner,
    narrow: u64,
    narrow_bits: u32,
    /// What each `isize` had above its low byte.
    upper: u64,
}

impl WordMixer {
    #[inline(always)]
    fn write_narrow(&mut self, field: u64, bits: u32) {
        if self.narrow_bits + bits > 64 {
            self.write_u64(self.narrow);
            (self.narrow, self.narrow_bits) = (0, 0);
        }
        self.narrow |= field << self.narrow_bits;
        self.narrow_bits += bits;
    }
}

impl Hasher for WordMixer {
    #[inline]
    fn finish(&self) -> u64 {
        let mut combiner = self.combiner.clone();
        if self.narrow_bits > 0 {
            combiner.write_u64(mix(self.narrow ^ self.upper));
        }
        combiner.finish()
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let length = bytes.len() as u64;
        let mut rest = bytes;
        while let Some((pair, tail)) = rest.split_first_chunk()
            && !tail.is_empty()
        {
            let pair = u128::from_le_bytes(*pair);
            self.combiner.write_u64(fold(pair as u64, (pair >> 64) as u64));
            rest = tail;
        }
        if let Some((word, tail @ [_, ..])) = rest.split_first_chunk() {
            self.write_u64(u64::from_le_bytes(*word));
            rest = tail;
        }
        // The last word is read in pieces that may overlap, which is quicker than a copy of
        // unknown length. The length then tells "aaaa" from "aaaaa".
        let last = match (rest.first_chunk(), rest.last_chunk(), rest) {
            (Some(&low), Some(&high), _) => {
                u64::from(u32::from_le_bytes(low)) | u64::from(u32::from_le_bytes(high)) << 32
            }
            (_, _, []) => 0,
            _ => {
                let (middle, end) = (rest.len() / 2, rest.len() - 1);
                u64::from(u32::from_le_bytes([rest[0], rest[middle], rest[end], 0]))
            }
        };
        self.combiner.write_u64(mix(last).wrapping_add(length));
    }

    #[inline]
    fn write_u8(&mut self, word: u8) {
        self.write_narrow(word.into(), 8);
    }

    #[inline]
    fn write_u16(&mut self, word: u16) {
        self.write_narrow(word.into(), 16);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_narrow(word.into(), 32);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.combiner.write_u64(mix(word));
    }

    #[inline]
    fn write_u128(&mut self, word: u128) {
        self.write_u64(word as u64);
        self.write_u64((word >> 64) as u64);
    }

    /// A derived `Hash` writes an enum's variant as an `isize`. The compiler knows that it is small,
    /// so `upper` is a constant, and the variant costs no more than a byte does.
    #[inline]
    fn write_isize(&mut self, word: isize) {
        self.upper = mix(self.upper ^ word as u64 >> 8);
        self.write_u8(word as u8);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }
}

/// A number below `end`, or 0 if there is none. Those of successive turns are spread evenly and share
/// no pattern of digits, so they make a sample that is the same on every run.
#[inline]
pub(crate) fn scatter(turn: u64, end: u64) -> u64 {
    ((u128::from(turn.wrapping_add(1).wrapping_mul(ODD)) * u128::from(end)) >> 64) as u64
}
