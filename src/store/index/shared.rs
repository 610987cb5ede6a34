//! The index, cut into stretches that each have one owner.

use std::mem;

use rayon::prelude::*;

use super::{Bucket, Index, Key, SLOTS, raw};
use crate::error::Cause;
use crate::meter::Meter;
use crate::store::parallel::{Pool, Ticket};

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

    /// Stretch `s` is for the keys whose high half is in the `s`th equal part of its range.
    pub(in crate::store) fn stretches(&mut self, count: usize) -> Vec<Stretch<'_>> {
        let (total, mut rest, mut first) = (self.buckets.len(), &mut self.buckets[..], 0);
        let cut = |number: usize| {
            let end = (total as u64 * number as u64 / count as u64) as usize;
            let buckets;
            (buckets, rest) = mem::take(&mut rest).split_at_mut(end - first);
            Stretch { buckets, first: mem::replace(&mut first, end), total }
        };
        (1..=count).map(cut).collect()
    }

    /// One stretch of everything, in which no probe runs out.
    pub(in crate::store) fn whole(&mut self) -> Stretch<'_> {
        Stretch { total: self.buckets.len(), first: 0, buckets: &mut self.buckets }
    }
}

pub(in crate::store) struct Stretch<'a> {
    buckets: &'a mut [Bucket],
    first: usize,
    total: usize,
}

/// A probe reached the end of its stretch. It has to be made again in the whole index, as has every
/// later one for the same key, since the buckets that it passed are full.
pub(in crate::store) struct RanOut;

impl Stretch<'_> {
    /// The bucket `steps` past the key's own. It is out of range if it is another stretch's.
    #[inline]
    fn locate(&self, key: Key, steps: usize) -> usize {
        let at = key.home(self.total) + steps;
        (if at < self.total { at } else { at - self.total }).wrapping_sub(self.first)
    }

    #[inline]
    pub(in crate::store) fn prefetch(&self, key: Key) {
        raw::prefetch(self.buckets, key.home(self.total).wrapping_sub(self.first));
    }

    /// The position that `add` would compare with first, or else 0. Takes no branch on that.
    #[inline]
    pub(in crate::store) fn guess(&self, key: Key) -> u32 {
        let at = key.home(self.total).wrapping_sub(self.first);
        self.buckets.get(at).map_or(0, |bucket| {
            raw::prefetch(self.buckets, at + usize::from(bucket.len() == SLOTS));
            bucket.guess(key.tag)
        })
    }

    /// Adds a position that is known not to be there.
    #[inline(always)]
    pub(in crate::store) fn add_new(&mut self, key: Key, position: u32) -> Result<(), RanOut> {
        let mut steps = 0;
        while !self
            .buckets
            .get_mut(self.locate(key, steps))
            .ok_or(RanOut)?
            .try_push(key.tag, position)
        {
            steps += 1;
        }
        Ok(())
    }

    /// Adds `position` and says where, unless `is_it` accepts one that is there.
    #[inline(always)]
    pub(in crate::store) fn add(
        &mut self,
        key: Key,
        position: u32,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> Result<Option<u32>, RanOut> {
        let mut steps = 0;
        loop {
            let bucket = self.buckets.get_mut(self.locate(key, steps)).ok_or(RanOut)?;
            let slot = bucket.len();
            if bucket.find(key.tag, &mut is_it).is_some() {
                return Ok(None);
            }
            if bucket.try_push(key.tag, position) {
                return Ok(Some((steps * SLOTS + slot) as u32));
            }
            steps += 1;
        }
    }

    /// Changes the position that `add` put at `place`.
    #[inline]
    pub(in crate::store) fn replace(
        &mut self,
        key: Key,
        place: u32,
        position: u32,
    ) -> Result<(), RanOut> {
        let at = self.locate(key, place as usize / SLOTS);
        self.buckets.get_mut(at).ok_or(RanOut)?.positions[place as usize % SLOTS] = position;
        Ok(())
    }
}

impl Key {
    #[inline]
    pub(in crate::store) fn of(ticket: &Ticket) -> Self {
        Self { high: (ticket.key >> 32) as u32, tag: ticket.key as u8 }
    }

    /// The key of a ticket for this. Its high half chooses the shard, and so the stretch.
    #[inline]
    pub(in crate::store) fn packed(self) -> u64 {
        u64::from(self.high) << 32 | u64::from(self.tag)
    }
}
