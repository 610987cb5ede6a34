//! Orderings of some of the items.

use super::permutations::MAX_ITEMS;

/// The sequences of `length` distinct items out of `0..items`, numbered in dictionary order. They are the
/// states of a pattern database: the cell of each tile that it follows.
///
/// ```
/// let places = statewave::rank::PartialPermutations::new(16, 3).unwrap();
/// assert_eq!(places.count(), 16 * 15 * 14);
/// assert_eq!(places.rank([1, 0, 3]), Some(211));
/// assert!(places.unrank(211).unwrap().eq([1, 0, 3]));
/// assert_eq!(places.rank([1, 0, 1]), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartialPermutations {
    pub(super) items: usize,
    pub(super) length: usize,
    pub(super) count: u64,
}

impl PartialPermutations {
    /// `None` for more than 64 items, for a `length` above their number, or if a `u64` cannot count the
    /// sequences.
    #[must_use]
    pub const fn new(items: usize, length: usize) -> Option<Self> {
        if items > 64 || length > items {
            return None;
        }
        let (mut count, mut choices) = (1_u64, items);
        while choices > items - length {
            let Some(more) = count.checked_mul(choices as u64) else { return None };
            (count, choices) = (more, choices - 1);
        }
        Some(Self { items, length, count })
    }

    /// The number of sequences.
    #[must_use]
    pub const fn count(self) -> u64 {
        self.count
    }

    /// `None` unless `sequence` holds `length` distinct items.
    #[inline]
    #[must_use]
    pub fn rank(self, sequence: impl IntoIterator<Item = u8>) -> Option<u64> {
        // Nibble `i` counts the unused items below `i`. This spares a population count, which is
        // slow unless the build names a processor.
        let mut unused_below = 0xfedc_ba98_7654_3210_u64;
        let (mut rank, mut used) = (0_u64, 0_u64);
        let mut sequence = sequence.into_iter();
        for taken in 0..self.length {
            let item = sequence.next().filter(|&item| usize::from(item) < self.items)?;
            let digit = if self.items <= 16 {
                let digit = unused_below >> (4 * item) & 0xf;
                unused_below = unused_below.wrapping_sub(0x1111_1111_1111_1110 << (4 * item));
                digit
            } else {
                (!used & ((1 << item) - 1)).count_ones().into()
            };
            rank = rank.wrapping_mul((self.items - taken) as u64).wrapping_add(digit);
            used |= 1 << item;
        }
        let is_distinct = match self.length == self.items {
            true => used == (1 << self.items) - 1,
            false => used.count_ones() as usize == self.length,
        };
        (is_distinct && sequence.next().is_none()).then_some(rank)
    }

    /// The items in order. `None` unless `rank` is below [`count`](Self::count).
    #[inline]
    #[must_use]
    pub fn unrank(self, mut rank: u64) -> Option<impl ExactSizeIterator<Item = u8> + use<>> {
        // No longer sequence can be counted.
        let mut sequence = [0; MAX_ITEMS];
        for at in (0..self.length).rev() {
            let choices = (self.items - at) as u64;
            let item = (rank % choices) as u8;
            (sequence[at], rank) = (item, rank / choices);
            sequence[at + 1..self.length].iter_mut().for_each(|it| *it += u8::from(*it >= item));
        }
        (rank == 0).then(|| sequence.into_iter().take(self.length))
    }
}
