//! Adding from many threads at once.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::{Bucket, Cause, Index, Key, Meter, SLOTS, after, home, raw};
use crate::store::parallel::Pool;

impl Index {
    /// As [`lay_out`](Self::lay_out). Touching new pages is slow, so the threads share it.
    pub(in crate::store) fn lay_out_shared(
        &mut self,
        capacity: usize,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        let count = self.reserve(capacity, meter)?;
        pool.run(|| self.buckets.par_extend(rayon::iter::repeat_n(Bucket::EMPTY, count)))
    }

    pub(in crate::store) fn shared(&mut self) -> SharedBuckets<'_> {
        SharedBuckets(raw::share(&mut self.buckets))
    }
}

/// Nothing is looked up while this is borrowed, so a slot need not appear all at once.
#[derive(Clone, Copy)]
pub(in crate::store) struct SharedBuckets<'a>(&'a [raw::SharedLine]);

impl SharedBuckets<'_> {
    /// Adds positions from `first` on, which are known not to be there.
    #[inline]
    pub(in crate::store) fn add_all(self, keys: impl Iterator<Item = Key>, first: usize) {
        super::add_ahead(
            keys,
            first,
            self,
            |it, key| raw::prefetch(it.0, home(it.0, key)),
            |it, key, position| it.add(key, position),
        );
    }

    #[inline]
    fn add(self, key: Key, position: u32) {
        let take_slot = |used: u8| (usize::from(used) < SLOTS).then_some(used + 1);
        let mut at = home(self.0, key);
        loop {
            let bucket = &self.0[at];
            if let Ok(slot) = bucket.head[SLOTS].fetch_update(Relaxed, Relaxed, take_slot) {
                bucket.head[usize::from(slot)].store(key.tag, Relaxed);
                bucket.words[usize::from(slot)].store(position, Relaxed);
                return;
            }
            at = after(self.0, at);
        }
    }
}
