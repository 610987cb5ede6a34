//! The Towers of Hanoi with four pegs.

use statewave::{Ranked, State, Undirected};

use super::low_bits;

/// A state is two bits a disc, naming its peg, with the smallest disc lowest.
pub struct Hanoi {
    /// The low bit of each disc.
    discs: u64,
}

impl Hanoi {
    /// All discs on one peg.
    pub const START: u64 = 0;

    /// From 1 to 31 discs.
    pub fn new(discs: u32) -> Option<Self> {
        (1..=31).contains(&discs).then(|| Self { discs: low_bits(2 * discs) / 3 })
    }

    /// For each peg, the low bit of each disc on it.
    #[inline]
    fn pegs(&self, state: u64) -> [u64; 4] {
        let (low, high) = (state, state >> 1);
        [!low & !high, low & !high, !low & high, low & high].map(|on_peg| on_peg & self.discs)
    }
}

impl State<Hanoi> for u64 {
    /// Between two pegs there is one move: the smallest disc on either goes to the other.
    #[inline]
    fn neighbours(&self, hanoi: &Hanoi, mut emit: impl FnMut(Self)) {
        let pegs = hanoi.pegs(*self);
        for (a, b) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            let on_either = pegs[a] | pegs[b];
            if on_either != 0 {
                let smallest = on_either & on_either.wrapping_neg();
                emit(self ^ (smallest * (a ^ b) as u64));
            }
        }
    }
}

impl Undirected<Hanoi> for u64 {}

/// A state is its own rank.
impl Ranked<Hanoi> for u64 {
    fn size(hanoi: &Hanoi) -> u64 {
        3 * hanoi.discs + 1
    }

    #[inline]
    fn rank(&self, _: &Hanoi) -> u64 {
        *self
    }

    #[inline]
    fn unrank(rank: u64, _: &Hanoi) -> Self {
        rank
    }
}

/// The same puzzle, where the three pegs that start empty are interchangeable.
pub struct HanoiUpToSymmetry(pub Hanoi);

impl State<HanoiUpToSymmetry> for u64 {
    #[inline]
    fn neighbours(&self, rules: &HanoiUpToSymmetry, emit: impl FnMut(Self)) {
        self.neighbours(&rules.0, emit);
    }

    /// Numbers the three pegs in order of their largest discs.
    #[inline]
    fn canonical(self, rules: &HanoiUpToSymmetry) -> Self {
        let [_, mut others @ ..] = rules.0.pegs(self);
        others.sort_unstable();
        others[2] + 2 * others[1] + 3 * others[0]
    }
}

impl Undirected<HanoiUpToSymmetry> for u64 {}

impl Ranked<HanoiUpToSymmetry> for u64 {
    fn size(rules: &HanoiUpToSymmetry) -> u64 {
        Self::size(&rules.0)
    }

    #[inline]
    fn rank(&self, _: &HanoiUpToSymmetry) -> u64 {
        *self
    }

    #[inline]
    fn unrank(rank: u64, _: &HanoiUpToSymmetry) -> Self {
        rank
    }
}
