//! Sets of the 64 shards.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(super) const SHARDS: usize = 64;

/// A bit for each shard, so that a thin layer pays only for those it uses. It iterates upwards.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shards(u64);

impl Shards {
    #[inline]
    pub(super) fn insert(&mut self, shard: u8) {
        self.0 |= 1 << shard;
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The number of members below `shard`, if it is one.
    pub(super) fn index_of(self, shard: u8) -> Option<usize> {
        (self.0 >> shard & 1 == 1).then(|| (self.0 & ((1 << shard) - 1)).count_ones() as usize)
    }
}

impl Iterator for Shards {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        let shard = self.0.trailing_zeros() as u8;
        self.0 &= self.0.checked_sub(1)?;
        Some(shard)
    }
}

/// Shards that workers take one at a time, lowest first.
pub(super) struct Queue(AtomicU64);

impl Queue {
    pub(super) fn of(shards: Shards) -> Self {
        Self(AtomicU64::new(shards.0))
    }

    pub(super) fn pop(&self) -> Option<u8> {
        let before =
            self.0.fetch_update(Relaxed, Relaxed, |bits| Some(bits & bits.checked_sub(1)?));
        Shards(before.ok()?).next()
    }

    /// Drops the shards that no worker has taken.
    pub(super) fn close(&self) {
        self.0.store(0, Relaxed);
    }
}
