//! Choices of identical pieces among cells.

/// `BINOMIALS[k][n]` is n choose k.
static BINOMIALS: [[u64; 65]; 65] = {
    let mut table = [[0; 65]; 65];
    table[0] = [1; 65];
    let mut k = 1;
    while k <= 64 {
        let mut n = 1;
        while n <= 64 {
            table[k][n] = table[k][n - 1] + table[k - 1][n - 1];
            n += 1;
        }
        k += 1;
    }
    table
};

/// The ways to choose `k` of `n` cells, as bitmasks, numbered in order of their value.
///
/// Ranking takes O(k) time, and unranking O(k log n).
///
/// ```
/// let pairs = statewave::rank::Combinations::new(5, 2).unwrap();
/// assert_eq!(pairs.count(), 10);
/// assert_eq!(pairs.rank(0b00110), Some(2));
/// assert_eq!(pairs.unrank(9), Some(0b11000));
/// assert_eq!(pairs.rank(0b00111), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Combinations {
    cells: usize,
    chosen: usize,
}

impl Combinations {
    /// `None` unless `chosen <= cells <= 64`.
    #[must_use]
    pub const fn new(cells: usize, chosen: usize) -> Option<Self> {
        if chosen <= cells && cells <= 64 { Some(Self { cells, chosen }) } else { None }
    }

    /// The number of choices.
    #[must_use]
    pub const fn count(self) -> u64 {
        BINOMIALS[self.chosen][self.cells]
    }

    /// `None` unless `mask` has exactly `k` bits set, all among its lowest `n`.
    #[inline]
    #[must_use]
    pub fn rank(self, mut mask: u64) -> Option<u64> {
        let mut rank = 0;
        for binomials in &BINOMIALS[1..=self.chosen] {
            rank += binomials[..self.cells].get(mask.trailing_zeros() as usize)?;
            mask &= mask - 1;
        }
        (mask == 0).then_some(rank)
    }

    /// `None` unless `rank` is below [`count`](Self::count).
    #[inline]
    #[must_use]
    pub fn unrank(self, mut rank: u64) -> Option<u64> {
        if rank >= self.count() {
            return None;
        }
        let mut mask = 0;
        for binomials in BINOMIALS[1..=self.chosen].iter().rev() {
            let cell = binomials[..self.cells].partition_point(|&below| below <= rank) - 1;
            rank -= binomials[cell];
            mask |= 1 << cell;
        }
        Some(mask)
    }
}
