//! Well-known spaces, written once for the examples, the tests and the benchmarks.

#![allow(dead_code, unused_imports, reason = "each program uses a part")]

pub mod cube;
mod english;
mod hanoi;
mod pancakes;
pub mod patterns;
mod sliding;

use statewave::Packed;
use statewave::rank::Permutations;

pub use cube::{Cube, PocketCube};
pub use english::English;
pub use hanoi::{Hanoi, HanoiUpToSymmetry};
pub use pancakes::Pancakes;
pub use sliding::Sliding;

/// Every state here is a `u64`, and so its own word.
macro_rules! packed_as_they_are {
    ($($rules:ty),*) => {$(
        impl Packed<$rules> for u64 {
            type Word = u64;

            #[inline]
            fn pack(&self, _: &$rules) -> u64 {
                *self
            }

            #[inline]
            fn unpack(word: u64, _: &$rules) -> Self {
                word
            }
        }
    )*};
}

packed_as_they_are!(Cube, English, Hanoi, HanoiUpToSymmetry, Pancakes, PocketCube, Sliding);

/// The orderings of up to 16 items, a nibble each.
struct Nibbles {
    count: u32,
    orders: Permutations,
}

impl Nibbles {
    fn new(count: u32) -> Option<Self> {
        let orders = Permutations::new(count as usize)?;
        (1..=16).contains(&count).then_some(Self { count, orders })
    }

    /// Nibble `i` holds `i`.
    fn in_order(&self) -> u64 {
        0xfedc_ba98_7654_3210 & low_bits(4 * self.count)
    }

    /// The highest nibble weighs most.
    #[inline]
    fn rank(&self, nibbles: u64) -> u64 {
        let items = (0..self.count).rev().map(|at| (nibbles >> (4 * at)) as u8 & 0xf);
        self.orders.rank(items).expect("a move keeps a permutation")
    }

    #[inline]
    fn unrank(&self, rank: u64) -> u64 {
        let items = self.orders.unrank(rank).expect("the rank is below the size");
        items.fold(0, |nibbles, item| nibbles << 4 | u64::from(item))
    }
}

/// A mask of 1 to 64 bits.
#[inline]
fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}
