//! Sorting a stack of pancakes by turning over the top of it.

use statewave::{Ranked, State, Undirected};

use super::{Nibbles, low_bits};

/// A state is a nibble a pancake, with the top of the stack lowest.
pub struct Pancakes(Nibbles);

impl Pancakes {
    /// From 1 to 16 pancakes.
    pub fn new(count: u32) -> Option<Self> {
        Nibbles::new(count).map(Self)
    }

    pub fn sorted(&self) -> u64 {
        self.0.in_order()
    }
}

impl State<Pancakes> for u64 {
    #[inline]
    fn neighbours(&self, pancakes: &Pancakes, mut emit: impl FnMut(Self)) {
        const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let bytes = self.swap_bytes();
        let reversed = (bytes & LOW_NIBBLES) << 4 | (bytes >> 4) & LOW_NIBBLES;
        for flipped in 2..pancakes.0.count + 1 {
            emit(self & !low_bits(4 * flipped) | reversed >> (64 - 4 * flipped));
        }
    }
}

impl Undirected<Pancakes> for u64 {}

impl Ranked<Pancakes> for u64 {
    fn size(pancakes: &Pancakes) -> u64 {
        pancakes.0.orders.count()
    }

    #[inline]
    fn rank(&self, pancakes: &Pancakes) -> u64 {
        pancakes.0.rank(*self)
    }

    #[inline]
    fn unrank(rank: u64, pancakes: &Pancakes) -> Self {
        pancakes.0.unrank(rank)
    }
}
