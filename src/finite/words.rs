//! The bits of a `Set` or a `Map`.

use std::hash::{Hash, Hasher};

use super::layout::{low_bits, refuse};
use super::shape::mix;

/// Bit 0 is the lowest of the first word. Bits that are not in use are 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Words<const N: usize>(pub(super) [u64; N]);

impl<const N: usize> Words<N> {
    pub(super) const ZERO: Self = Self([0; N]);

    /// Stops the compiler unless this number of `bits` fit.
    pub(super) const fn must_hold(bits: u128) {
        if bits > u32::MAX as u128 {
            panic!(
                "this container's type has far too many values for it; a `List` holds a few values of a large type"
            );
        } else if bits > 64 * N as u128 {
            let words = bits.div_ceil(64) as u64;
            refuse(
                "this container needs ",
                words,
                " words; give it that number as its last parameter, `WORDS`",
            );
        }
    }

    #[inline(always)]
    pub(super) fn of_number(number: u128) -> Self {
        Self(std::array::from_fn(|at| if at < 2 { (number >> (64 * at)) as u64 } else { 0 }))
    }

    /// The word that has the bit `at`. With only one, the compiler need test no index.
    #[inline(always)]
    fn index(at: usize) -> usize {
        if N == 1 { 0 } else { at / 64 }
    }

    /// The number in the `width` bits from `at` on, which are at most 128.
    #[inline(always)]
    pub(super) fn read(&self, at: usize, width: u64) -> u128 {
        if width > 64 {
            return u128::from(self.read_word(at, 64))
                | u128::from(self.read_word(at + 64, width - 64)) << 64;
        }
        self.read_word(at, width).into()
    }

    #[inline(always)]
    fn read_word(&self, at: usize, width: u64) -> u64 {
        if width == 0 {
            return 0;
        }
        let (index, shift) = (Self::index(at), at % 64);
        let high =
            if Self::straddles(shift, width) { self.0[index + 1] << (64 - shift) } else { 0 };
        (self.0[index] >> shift | high) & low_bits(width) as u64
    }

    /// Flips the bits there that are 1 in `number`. Where all were 0, that writes it.
    #[inline(always)]
    pub(super) fn flip(&mut self, at: usize, width: u64, number: u128) {
        self.flip_word(at, width.min(64), number as u64);
        if width > 64 {
            self.flip_word(at + 64, width - 64, (number >> 64) as u64);
        }
    }

    #[inline(always)]
    fn flip_word(&mut self, at: usize, width: u64, number: u64) {
        if width == 0 {
            return;
        }
        let (index, shift) = (Self::index(at), at % 64);
        self.0[index] ^= number << shift;
        if Self::straddles(shift, width) {
            self.0[index + 1] ^= number >> (64 - shift);
        }
    }

    /// The word that has the bit `at`, and a mask of that bit.
    #[inline(always)]
    pub(super) fn bit(&mut self, at: usize) -> (&mut u64, u64) {
        (&mut self.0[Self::index(at)], 1 << (at % 64))
    }

    #[inline(always)]
    fn straddles(shift: usize, width: u64) -> bool {
        N > 1 && width > 1 && shift + width as usize > 64
    }

    /// The places of the bits that are 1, from the lowest.
    #[inline(always)]
    pub(super) fn ones(self) -> Ones<N> {
        Ones { words: self.0, index: 0 }
    }

    /// A hash that no release changes, for a container that holds no id.
    #[inline]
    pub(super) fn outline(&self) -> u64 {
        self.0.iter().fold(0, |outline, &word| mix(outline, word))
    }
}

/// The iterator of [`Words::ones`]. It clears each bit that it gives.
#[derive(Clone, Debug)]
pub(super) struct Ones<const N: usize> {
    words: [u64; N],
    /// The words before this one are 0.
    index: usize,
}

impl<const N: usize> Iterator for Ones<N> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while *self.words.get(self.index)? == 0 {
            self.index += 1;
        }
        let word = &mut self.words[self.index];
        let bit = word.trailing_zeros() as usize;
        *word &= *word - 1;
        Some(64 * self.index + bit)
    }
}

/// An array would also hash its length, and go through bytes.
impl<const N: usize> Hash for Words<N> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.iter().for_each(|&word| hasher.write_u64(word));
    }
}

/// Implements `Copy`, `Eq`, `Ord` and `Hash` by one field, with no bounds on a type's parameters. A derive would
/// ask those traits of parameters that are only markers.
macro_rules! like_its_field {
    ([$($generics:tt)*] $type:ty, $field:ident, |$one:ident, $other:ident| $order:expr) => {
        impl<$($generics)*> Clone for $type {
            #[inline(always)]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> Copy for $type {}

        impl<$($generics)*> PartialEq for $type {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.$field == other.$field
            }
        }

        impl<$($generics)*> Eq for $type {}

        impl<$($generics)*> PartialOrd for $type {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl<$($generics)*> Ord for $type {
            #[inline]
            fn cmp(&self, $other: &Self) -> std::cmp::Ordering {
                let $one = self;
                $order
            }
        }

        impl<$($generics)*> std::hash::Hash for $type {
            #[inline(always)]
            fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
                std::hash::Hash::hash(&self.$field, hasher);
            }
        }
    };
}

pub(super) use like_its_field;
