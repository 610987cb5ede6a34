//! The open nodes, in layers of equal estimate: cost so far plus lower bound.
//!
//! It is a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990) with 64 buckets to a level. A node's level
//! is the highest digit in which its estimate differs from the present layer's. So small costs go straight
//! to their layer's bucket, and a large one moves down once for each of its digits.
//!
//! An inconsistent bound can give an estimate below the present layer's. Such a node is late. Late nodes
//! come first, cheapest first, or one could be expanded exponentially often (Martelli, 1977).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use crate::error::Stop;
use crate::limits::Claim;

const DIGIT: u32 = 6;
const RADIX: usize = 1 << DIGIT;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT) as usize;

/// It holds positions. One may stand in it several times, if its cost has fallen.
#[derive(Debug)]
pub(super) struct Queue {
    /// The estimate of the present layer, which never falls.
    pub(super) layer: u64,
    /// Level 0: a stack for each layer. The present one's is in `present`.
    near: Vec<Vec<u32>>,
    present: Vec<u32>,
    /// The nodes of the present layer that free moves have reached. They wait until `present` is empty, since
    /// free moves can go on for ever.
    deferred: Vec<u32>,
    /// The other levels, one after another, with each node's estimate.
    far: Vec<Vec<(u64, u32)>>,
    /// For each level, a bit for each bucket that is not empty.
    occupied: [u64; LEVELS],
    /// By cost.
    late: BinaryHeap<Reverse<(u64, u32)>>,
    claim: Claim,
}

impl Queue {
    pub(super) fn new(claim: Claim) -> Self {
        Self {
            layer: 0,
            near: Vec::new(),
            present: Vec::new(),
            deferred: Vec::new(),
            far: Vec::new(),
            occupied: [0; LEVELS],
            late: BinaryHeap::new(),
            claim,
        }
    }

    #[inline(always)]
    pub(super) fn push(
        &mut self,
        position: u32,
        cost: u64,
        estimate: u64,
        is_free: bool,
    ) -> Result<(), Stop> {
        if is_free && estimate <= self.layer {
            self.claim.push(&mut self.deferred, position)
        } else if estimate == self.layer {
            self.claim.push(&mut self.present, position)
        } else if estimate > self.layer {
            self.file(position, estimate)
        } else {
            self.push_late(position, cost)
        }
    }

    /// Puts a node in its bucket.
    #[inline(always)]
    fn file(&mut self, position: u32, estimate: u64) -> Result<(), Stop> {
        let level = ((estimate ^ self.layer) | 1).ilog2() / DIGIT;
        let digit = (estimate >> (level * DIGIT)) as usize % RADIX;
        self.occupied[level as usize] |= 1 << digit;
        match level as usize {
            0 => push_to(&mut self.near, digit, position, &mut self.claim),
            level => {
                let bucket = (level - 1) * RADIX + digit;
                push_to(&mut self.far, bucket, (estimate, position), &mut self.claim)
            }
        }
    }

    #[inline(never)]
    fn push_late(&mut self, position: u32, cost: u64) -> Result<(), Stop> {
        if self.late.len() == self.late.capacity() {
            let mut late = mem::take(&mut self.late).into_vec();
            let grown = self.claim.grow(&mut late);
            self.late = late.into();
            grown?;
        }
        self.late.push(Reverse((cost, position)));
        Ok(())
    }

    /// The present layer, whose last comes first.
    pub(super) fn present_mut(&mut self) -> &mut [u32] {
        &mut self.present
    }

    pub(super) fn has_late(&self) -> bool {
        !self.late.is_empty()
    }

    /// The next of the present layer. Newest first is what sends an exact bound straight to its goal.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<u32> {
        match self.has_late() {
            true => self.late.pop().map(|Reverse((_, position))| position),
            false => self.present.pop(),
        }
    }

    /// Up to `count` of the nodes that [`pop`](Self::pop) will give next, unless some are late.
    #[inline(always)]
    pub(super) fn upcoming(&self, count: usize) -> &[u32] {
        &self.present[self.present.len().saturating_sub(count)..]
    }

    #[inline(always)]
    pub(super) fn is_layer_empty(&self) -> bool {
        self.present.is_empty() && !self.has_late()
    }

    /// Goes on from an empty layer to the next that has a node. Returns false if there is none.
    #[inline]
    pub(super) fn advance(&mut self) -> Result<bool, Stop> {
        if !self.deferred.is_empty() {
            mem::swap(&mut self.present, &mut self.deferred);
            return Ok(true);
        }
        self.swap_present();
        if self.occupied[0] == 0 {
            let Some(level) = self.occupied.iter().position(|&buckets| buckets != 0) else {
                self.swap_present();
                return Ok(false);
            };
            let at = (level - 1) * RADIX + self.take_lowest(level);
            let mut bucket = mem::take(&mut self.far[at]);
            self.layer = bucket.iter().fold(u64::MAX, |least, &(estimate, _)| least.min(estimate));
            let filed = bucket.drain(..).try_for_each(|(estimate, it)| self.file(it, estimate));
            self.far[at] = bucket;
            filed?;
        }
        let digit = self.take_lowest(0);
        self.layer = self.layer & !(RADIX as u64 - 1) | digit as u64;
        self.swap_present();
        Ok(true)
    }

    /// Takes the present layer's bucket, or puts it back, so that each keeps its room for the next query.
    #[inline(always)]
    fn swap_present(&mut self) {
        if let Some(bucket) = self.near.get_mut(self.layer as usize % RADIX) {
            mem::swap(&mut self.present, bucket);
        }
    }

    #[inline(always)]
    fn take_lowest(&mut self, level: usize) -> usize {
        let buckets = self.occupied[level];
        self.occupied[level] &= buckets - 1;
        buckets.trailing_zeros() as usize
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.swap_present();
        self.near.iter_mut().chain([&mut self.present, &mut self.deferred]).for_each(Vec::clear);
        self.far.iter_mut().for_each(Vec::clear);
        self.late.clear();
        (self.layer, self.occupied) = Default::default();
        self.swap_present();
    }
}

/// Buckets are made when they are first needed, as most searches use few.
#[inline(always)]
fn push_to<T>(
    buckets: &mut Vec<Vec<T>>,
    at: usize,
    item: T,
    claim: &mut Claim,
) -> Result<(), Stop> {
    if at >= buckets.len() {
        claim.reserve(buckets, (at + 1).next_multiple_of(RADIX))?;
        buckets.resize_with(buckets.capacity(), Vec::new);
    }
    claim.push(&mut buckets[at], item)
}
