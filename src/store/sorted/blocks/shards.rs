//! Every run is divided into the same shards, so that threads can merge them apart.

pub(crate) const SHARDS: usize = 64;

/// A set of numbers below 64, such as shards or places. It iterates upwards.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits(pub(crate) u64);

impl Bits {
    #[inline(always)]
    pub(crate) fn insert(&mut self, number: usize) {
        self.0 |= 1 << number;
    }

    #[inline]
    pub(crate) fn contains(self, number: usize) -> bool {
        self.0 >> number & 1 == 1
    }

    #[inline]
    pub(crate) fn count_below(self, number: usize) -> usize {
        (self.0 & ((1 << number) - 1)).count_ones() as usize
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = self.0.trailing_zeros() as usize % 64;
        self.0 &= self.0.checked_sub(1)?;
        Some(lowest)
    }
}
