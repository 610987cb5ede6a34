//! Puzzles whose states are plain arrays, as most people write them.

use std::array;

use statewave::rank::Permutations;
use statewave::{Ranked, State, Undirected};

use super::spaces::cube::{Corners, FACES, turns};

/// The Rubik's cube's corners, turned piece by piece and ranked after each turn.
pub struct CornerArrays;

impl CornerArrays {
    const ORDERS: Permutations = Permutations::new(8).unwrap();
    const TWISTS: u64 = 3_u64.pow(7);
}

impl State<CornerArrays> for Corners {
    #[inline]
    fn neighbours(&self, _: &CornerArrays, emit: impl FnMut(Self)) {
        turns(*self, &FACES, true, emit);
    }
}

impl Undirected<CornerArrays> for Corners {}

impl Ranked<CornerArrays> for Corners {
    fn size(_: &CornerArrays) -> u64 {
        CornerArrays::ORDERS.count() * CornerArrays::TWISTS
    }

    #[inline]
    fn rank(&self, _: &CornerArrays) -> u64 {
        let order = CornerArrays::ORDERS.rank(self.map(|corner| corner / 4)).unwrap();
        self[..7].iter().fold(order, |rank, corner| 3 * rank + u64::from(corner % 4))
    }

    #[inline]
    fn unrank(mut rank: u64, _: &CornerArrays) -> Self {
        let mut twists = [0; 8];
        for twist in twists[..7].iter_mut().rev() {
            (*twist, rank) = ((rank % 3) as u8, rank / 3);
        }
        twists[7] = (21 - twists.iter().sum::<u8>()) % 3;
        let mut pieces = CornerArrays::ORDERS.unrank(rank).unwrap();
        array::from_fn(|at| 4 * pieces.next().unwrap() + twists[at])
    }
}

/// A stack of pancakes, top first.
pub struct TallStack;

impl TallStack {
    pub const HEIGHT: usize = 24;

    /// A flip closes at most one gap between neighbours, of which the plate is the last (Helmert, 2010).
    #[inline]
    pub fn gaps(stack: &[u8; Self::HEIGHT]) -> usize {
        let within = stack.windows(2).filter(|pair| pair[0].abs_diff(pair[1]) > 1).count();
        within + usize::from(usize::from(stack[Self::HEIGHT - 1]) != Self::HEIGHT - 1)
    }
}

impl State<TallStack> for [u8; TallStack::HEIGHT] {
    #[inline]
    fn neighbours(&self, _: &TallStack, mut emit: impl FnMut(Self)) {
        for count in 2..=TallStack::HEIGHT {
            let mut next = *self;
            next[..count].reverse();
            emit(next);
        }
    }
}
