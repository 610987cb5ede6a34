//! Orderings of distinct items.

use super::PartialPermutations;

pub(super) const MAX_ITEMS: usize = 20;

const FACTORIALS: [u64; MAX_ITEMS + 1] = {
    let mut table = [1; MAX_ITEMS + 1];
    let mut n = 1;
    while n <= MAX_ITEMS {
        table[n] = table[n - 1] * n as u64;
        n += 1;
    }
    table
};

/// The orderings of the items `0..n`, numbered in dictionary order. Both ways take O(n) time.
///
/// ```
/// let orders = statewave::rank::Permutations::new(3).unwrap();
/// assert_eq!(orders.count(), 6);
/// assert_eq!(orders.rank([1, 2, 0]), Some(3));
/// assert!(orders.unrank(3).unwrap().eq([1, 2, 0]));
/// assert_eq!(orders.rank([1, 1, 0]), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permutations {
    items: usize,
}

impl Permutations {
    /// `None` for more than 20 items, whose orderings a `u64` cannot count.
    #[must_use]
    pub const fn new(items: usize) -> Option<Self> {
        if items <= MAX_ITEMS { Some(Self { items }) } else { None }
    }

    /// The number of orderings.
    #[must_use]
    pub const fn count(self) -> u64 {
        FACTORIALS[self.items]
    }

    /// `None` unless `order` holds each item exactly once.
    #[inline]
    #[must_use]
    pub fn rank(self, order: impl IntoIterator<Item = u8>) -> Option<u64> {
        PartialPermutations { items: self.items, length: self.items, count: self.count() }
            .rank(order)
    }

    /// The items in order. `None` unless `rank` is below [`count`](Self::count).
    #[inline]
    #[must_use]
    pub fn unrank(self, mut rank: u64) -> Option<impl ExactSizeIterator<Item = u8> + use<>> {
        /// The items in rising order, five bits each.
        const ALL: u128 = {
            let (mut all, mut item) = (0, 0);
            while item < MAX_ITEMS {
                all |= (item as u128) << (5 * item);
                item += 1;
            }
            all
        };
        if rank >= self.count() {
            return None;
        }
        let mut unused = ALL;
        Some(FACTORIALS[..self.items].iter().rev().map(move |&weight| {
            let shift = 5 * (rank / weight) as u32;
            rank %= weight;
            let (item, below) = ((unused >> shift) as u8 & 0x1f, (1 << shift) - 1);
            unused = unused & below | unused >> 5 & !below;
            item
        }))
    }
}
