//! Sorting a stack of pancakes by turning over the top of it.

use statewave::{State, Undirected};

use super::{low_bits, nibbles_in_order};

/// A state is a nibble a pancake, with the top of the stack lowest.
pub struct Pancakes {
    count: u32,
}

impl Pancakes {
    /// From 1 to 16 pancakes.
    pub fn new(count: u32) -> Option<Self> {
        (1..=16).contains(&count).then_some(Self { count })
    }

    pub fn sorted(&self) -> u64 {
        nibbles_in_order(self.count)
    }
}

impl State<Pancakes> for u64 {
    #[inline]
    fn neighbours(&self, pancakes: &Pancakes, mut emit: impl FnMut(Self)) {
        const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let bytes = self.swap_bytes();
        let reversed = (bytes & LOW_NIBBLES) << 4 | (bytes >> 4) & LOW_NIBBLES;
        for flipped in 2..pancakes.count + 1 {
            emit(self & !low_bits(4 * flipped) | reversed >> (64 - 4 * flipped));
        }
    }
}

impl Undirected<Pancakes> for u64 {}
