//! A list of ranks, in four bytes each where they fit.

use std::ops::Range;

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};

#[derive(Debug, Default)]
pub(super) struct RankList {
    pub(super) low: Vec<u32>,
    /// The upper halves, in a space of more than 2^32 ranks.
    pub(super) high: Option<Vec<u32>>,
}

impl RankList {
    pub(super) fn for_size(size: u64) -> Self {
        Self { low: Vec::new(), high: (size > 1 << 32).then(Vec::new) }
    }

    pub(super) fn halves(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        [&mut self.low].into_iter().chain(&mut self.high)
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.low.len()
    }

    pub(super) fn bytes(&self) -> usize {
        bytes_of(&self.low) + self.high.as_ref().map_or(0, bytes_of)
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> u64 {
        u64::from(self.low[at]) | self.high.as_ref().map_or(0, |high| u64::from(high[at]) << 32)
    }

    pub(super) fn range(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = u64> {
        range.map(|at| self.get(at))
    }

    pub(super) fn reserve(&mut self, capacity: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.halves().try_for_each(|half| meter.reserve(half, capacity))
    }

    /// There must be room for them.
    #[inline]
    pub(super) fn extend(&mut self, ranks: &[u64]) {
        self.low.extend(ranks.iter().map(|&rank| rank as u32));
        if let Some(high) = &mut self.high {
            high.extend(ranks.iter().map(|&rank| (rank >> 32) as u32));
        }
    }

    pub(super) fn remove(&mut self, range: Range<usize>) {
        self.halves().for_each(|half| drop(half.drain(range.clone())));
    }
}
