//! Well-known spaces, written once for the examples, the tests and the benchmarks.

#![allow(dead_code, unused_imports, reason = "each program uses a part")]

mod hanoi;
mod pancakes;
mod pocket_cube;
mod sliding;

pub use hanoi::{Hanoi, HanoiUpToSymmetry};
pub use pancakes::Pancakes;
pub use pocket_cube::PocketCube;
pub use sliding::Sliding;

/// Nibble `i` holds `i`, for the first `count` nibbles.
fn nibbles_in_order(count: u32) -> u64 {
    0xfedc_ba98_7654_3210 & low_bits(4 * count)
}

/// A mask of 1 to 64 bits.
#[inline]
fn low_bits(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}
