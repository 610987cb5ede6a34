//! The open nodes that lie beyond the present layer, by their estimates.
//!
//! It is a calendar queue (Brown, 1988): a ring of buckets, each a linked list of the entries in one range of
//! estimates. While a bucket is one unit wide that is Dial's queue (1969). An entry is filed once, and then read
//! once when its bucket's turn comes.
//!
//! A binary heap takes what the ring cannot: the entries beyond its end, and those of the present bucket that
//! come after the present layer. So no costs make it much slower than a heap. If the heap has much to do, the
//! ring is laid out again, with buckets narrower than the gaps between the next few layers.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};
use std::num::NonZero;
use std::{iter, mem};

use crate::error::Stop;
use crate::limits::Claim;

/// The bounds on the number of buckets, which is a power of two. The fewest take about as long to make as one
/// expansion, and the most still fit the second cache.
const FEWEST_BUCKETS: usize = 1 << 10;
const MOST_BUCKETS: usize = 1 << 16;

/// With this many buckets for each layer that waits, the ring reaches a few times as far as those usually do.
const BUCKETS_PER_LAYER: usize = 64;

/// A bucket is as wide as the median gap between layers, halved this many times. Few then hold two layers, which
/// takes the heap, and most gaps still lie within the 64 buckets that are searched at once.
const NARROWING: u32 = 3;

/// The gaps between this many of the next layers decide a bucket's width.
const SAMPLED_GAPS: usize = 32;

/// The fewest entries that pass through the heap before the ring is laid out again.
const LEAST_PATIENCE: usize = 8;

/// A ring is good enough if the heap takes fewer than one entry for this many layers.
const LAYERS_PER_MISS: usize = 4;

/// The end of a list.
const END: u32 = u32::MAX;

/// The position of an entry that is not in use. No node has it.
const FREE: u32 = u32::MAX;

/// After a layer of at least `LEAST_SWEPT` nodes, and one for every `SWEPT_ONE_IN` entries, the free entries are
/// listed anew. A smaller layer stays in cache, or would not pay for that.
const LEAST_SWEPT: usize = 1 << 12;
const SWEPT_ONE_IN: usize = 16;

#[derive(Clone, Copy, Debug)]
struct Entry {
    estimate: u64,
    position: u32,
    next: u32,
}

/// The least key comes first, and among equals the newest node.
pub(super) type Heap = BinaryHeap<(Reverse<u64>, u32)>;

/// Adds to a `heap` that `claim` covers.
#[inline]
pub(super) fn push_to(
    heap: &mut Heap,
    key: u64,
    position: u32,
    claim: &mut Claim,
) -> Result<(), Stop> {
    if heap.len() == heap.capacity() {
        let mut items = mem::take(heap).into_vec();
        let grown = claim.grow(&mut items);
        *heap = items.into();
        grown?;
    }
    heap.push((Reverse(key), position));
    Ok(())
}

#[derive(Debug)]
pub(super) struct Calendar {
    /// The estimate of the present layer, which never falls.
    pub(super) layer: u64,
    /// A bucket is 2^`shift` wide. An estimate's *day* is the number of such widths below it.
    shift: u32,
    /// The day after the present layer's.
    tomorrow: u64,
    /// For each day from `tomorrow` on, its newest entry. Empty until the first is filed.
    heads: Vec<u32>,
    /// A bit for each bucket that has entries.
    occupied: Vec<u64>,
    entries: Vec<Entry>,
    /// The list of the entries that are not in use.
    free: u32,
    /// The list of the present layer's entries, if they have been left in place.
    today: u32,
    missed: Heap,
    /// The day of the heap's first entry, or `u64::MAX`.
    first_missed_day: u64,
    /// The entries that the heap has given, and the layers that have come, since the ring was last judged.
    misses: usize,
    layers: usize,
    /// The number of misses at which it is next judged.
    patience: usize,
}

impl Calendar {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            layer: 0,
            shift: 0,
            tomorrow: 1,
            heads: Vec::new(),
            occupied: Vec::new(),
            entries: Vec::new(),
            free: END,
            today: END,
            missed: Heap::new(),
            first_missed_day: u64::MAX,
            misses: 0,
            layers: 0,
            patience: LEAST_PATIENCE,
        }
    }

    /// Adds a node whose `estimate` is above the present layer's, if the ring has a bucket and an entry for it.
    #[inline(always)]
    pub(super) fn try_push(&mut self, position: u32, estimate: u64) -> bool {
        let day = estimate >> self.shift;
        let bucket = self.bucket_of(day);
        if day.wrapping_sub(self.tomorrow) < self.heads.len() as u64
            && let Some(head) = self.heads.get_mut(bucket)
            && let Some(unused) = self.entries.get_mut(self.free as usize)
        {
            let next = mem::replace(head, self.free);
            self.free = mem::replace(unused, Entry { estimate, position, next }).next;
            self.occupied[bucket / 64] |= 1 << (bucket % 64);
            return true;
        }
        false
    }

    /// The same for any such node.
    pub(super) fn push(
        &mut self,
        position: u32,
        estimate: u64,
        claim: &mut Claim,
    ) -> Result<(), Stop> {
        if self.heads.is_empty() {
            self.make_buckets(FEWEST_BUCKETS, claim)?;
        }
        if self.free == END {
            self.add_entries(claim)?;
        }
        if self.try_push(position, estimate) {
            Ok(())
        } else {
            self.miss(position, estimate, claim)
        }
    }

    /// Lists some more entries as free.
    fn add_entries(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        /// Entries that are listed together should still be in cache when they are used.
        const AT_ONCE: usize = 64;

        let first = self.entries.len();
        let end = u32::try_from(first + AT_ONCE).map_err(|_| Stop::StoreFull)?;
        if first + AT_ONCE > self.entries.capacity() {
            claim.reserve(&mut self.entries, first + (first / 2).max(4 * AT_ONCE))?;
        }
        let nexts = (first as u32 + 1..end).chain([END]);
        self.entries.extend(nexts.map(|next| Entry { estimate: 0, position: FREE, next }));
        self.free = first as u32;
        Ok(())
    }

    #[inline]
    fn miss(&mut self, position: u32, estimate: u64, claim: &mut Claim) -> Result<(), Stop> {
        self.first_missed_day = self.first_missed_day.min(estimate >> self.shift);
        push_to(&mut self.missed, estimate, position, claim)
    }

    /// The ring must be empty.
    fn make_buckets(&mut self, count: usize, claim: &mut Claim) -> Result<(), Stop> {
        claim.reserve(&mut self.heads, count)?;
        claim.reserve(&mut self.occupied, count / 64)?;
        self.heads.resize(count, END);
        self.occupied.resize(count / 64, 0);
        Ok(())
    }

    /// The next node of a layer that [`pop_from_next_layer`](Self::pop_from_next_layer) has begun.
    #[inline(always)]
    pub(super) fn pop_in_place(&mut self) -> Option<u32> {
        let entry = self.take_entry(self.today)?;
        self.today = entry.next;
        Some(entry.position)
    }

    /// Goes on to the next layer if that is quick to find, takes its first node, and leaves the others in their
    /// list. For a layer of several it asks `may_stay_listed`, with a number that they do not exceed.
    #[inline(always)]
    pub(super) fn pop_from_next_layer(
        &mut self,
        may_stay_listed: impl FnOnce(usize) -> bool,
    ) -> Option<u32> {
        let day =
            self.first_of_64_days(self.tomorrow).filter(|&day| day < self.first_missed_day)?;
        let head = *self.heads.get(self.bucket_of(day))?;
        let Entry { estimate, position, next } = *self.entries.get(head as usize)?;
        let is_layer = next == END || self.shift == 0 && may_stay_listed(self.entries.len());
        // A new layout changes the order of ties, so it must come at the same layer as it would in `advance`.
        if !is_layer || self.is_due_for_judging() {
            return None;
        }
        self.take_entry(head);
        self.take_list(day);
        (self.layer, self.today, self.tomorrow) = (estimate, next, day + 1);
        self.layers += 1;
        Some(position)
    }

    #[inline(always)]
    fn bucket_of(&self, day: u64) -> usize {
        day as usize & self.heads.len().wrapping_sub(1)
    }

    /// The first day that has entries in the ring, among the 64 from `first` on. Their bits come from two words,
    /// since a branch at the end of each would be mispredicted.
    #[inline(always)]
    fn first_of_64_days(&self, first: u64) -> Option<u64> {
        let last_word = self.occupied.len().checked_sub(1)?;
        let word = |at: u64| u128::from(self.occupied[at as usize & last_word]);
        let days = ((word(first / 64 + 1) << 64 | word(first / 64)) >> (first % 64)) as u64;
        Some(first + u64::from(NonZero::new(days)?.trailing_zeros()))
    }

    /// Goes on to the next layer, and puts its nodes in the empty list `present`, the newest last. Returns false
    /// if there is none.
    #[inline(never)]
    pub(super) fn advance(
        &mut self,
        present: &mut Vec<u32>,
        claim: &mut Claim,
    ) -> Result<bool, Stop> {
        if self.is_due_for_judging() {
            self.judge(claim)?;
        }
        let is_heap_first = self.first_missed_day < self.tomorrow;
        let day = if is_heap_first { None } else { self.next_day() };
        let mut list =
            day.filter(|&day| day <= self.first_missed_day).map_or(END, |day| self.take_list(day));
        let first_missed = self.missed.peek().map(|&(Reverse(estimate), _)| estimate);
        let least = match (self.least_in(list), first_missed) {
            (Some(listed), Some(missed)) => listed.min(missed),
            (Some(least), None) | (None, Some(least)) => least,
            (None, None) => return Ok(false),
        };
        // After the greatest estimate, nothing more is pushed.
        (self.layer, self.tomorrow) = (least, (least >> self.shift).saturating_add(1));
        self.layers += 1;
        if self.shift == 0 {
            self.take_positions(list, present, claim)?;
        }
        while self.shift > 0
            && let Some(Entry { estimate, position, next }) = self.take_entry(list)
        {
            list = next;
            match estimate == least {
                true => claim.push(present, position)?,
                false => self.miss(position, estimate, claim)?,
            }
        }
        if first_missed == Some(least) {
            while let Some(first) = self.missed.peek_mut().filter(|first| first.0.0 == least) {
                claim.push(present, PeekMut::pop(first).1)?;
                self.misses += 1;
            }
            self.first_missed_day = self.missed.peek().map_or(u64::MAX, |it| it.0.0 >> self.shift);
        }
        present.reverse();
        Ok(true)
    }

    /// The first day that has entries in the ring.
    #[inline(always)]
    fn next_day(&self) -> Option<u64> {
        (0..self.occupied.len() as u64)
            .find_map(|word| self.first_of_64_days(self.tomorrow.wrapping_add(64 * word)))
    }

    /// Takes the list out of the bucket of `day`.
    #[inline(always)]
    fn take_list(&mut self, day: u64) -> u32 {
        let bucket = self.bucket_of(day);
        self.occupied[bucket / 64] &= !(1 << (bucket % 64));
        mem::replace(&mut self.heads[bucket], END)
    }

    /// The least estimate in a bucket's `list`.
    #[inline(always)]
    fn least_in(&self, list: u32) -> Option<u64> {
        let entry_at = |at: u32| self.entries.get(at as usize);
        let next = |entry: &&Entry| entry_at(entry.next).filter(|_| self.shift > 0);
        iter::successors(entry_at(list), next).map(|entry| entry.estimate).min()
    }

    /// Takes the first entry of a `list`, and frees it. Its `next` is the rest of the list.
    #[inline(always)]
    fn take_entry(&mut self, list: u32) -> Option<Entry> {
        let entry = self.entries.get_mut(list as usize)?;
        let taken = *entry;
        (entry.position, entry.next) = (FREE, mem::replace(&mut self.free, list));
        Some(taken)
    }

    /// Adds the positions of a whole `list` to `present`, and frees it at once.
    #[inline(always)]
    fn take_positions(
        &mut self,
        list: u32,
        present: &mut Vec<u32>,
        claim: &mut Claim,
    ) -> Result<(), Stop> {
        let (entries, mut last, mut next) = (&mut self.entries[..], END, list);
        while let Some(entry) = entries.get_mut(next as usize) {
            claim.push(present, mem::replace(&mut entry.position, FREE))?;
            last = mem::replace(&mut next, entry.next);
        }
        if present.len() >= LEAST_SWEPT.max(entries.len() / SWEPT_ONE_IN) {
            // Free entries are used again in the order of their addresses, or each would miss the cache, and
            // then again when its list is read.
            self.free = END;
            for (at, entry) in entries.iter_mut().enumerate().rev() {
                if entry.position == FREE {
                    entry.next = mem::replace(&mut self.free, at as u32);
                }
            }
        } else if let Some(last) = entries.get_mut(last as usize) {
            last.next = mem::replace(&mut self.free, list);
        }
        Ok(())
    }

    #[inline(always)]
    fn is_due_for_judging(&self) -> bool {
        self.misses >= self.patience
    }

    /// Lays the ring out again if the heap has had much of the work. That takes time in proportion to the
    /// entries, so it waits until as many have been through the heap.
    #[cold]
    fn judge(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        let is_strained =
            LAYERS_PER_MISS * mem::take(&mut self.misses) > mem::take(&mut self.layers);
        self.patience += self.patience / 2;
        if !is_strained {
            return Ok(());
        }
        let mut all = mem::take(&mut self.missed).into_vec();
        while let Some(day) = self.next_day() {
            let mut list = self.take_list(day);
            while let Some(entry) = self.take_entry(list) {
                list = entry.next;
                claim.push(&mut all, (Reverse(entry.estimate), entry.position))?;
            }
        }
        // The least estimate comes first, and among equals the oldest node, which is filed first.
        all.sort_unstable_by_key(|&(Reverse(estimate), position)| (estimate, position));
        let (shift, buckets) = layout_for(self.layer, all.iter().map(|it| it.0.0));
        self.make_buckets(buckets.max(self.heads.len()), claim)?;
        (self.shift, self.tomorrow) = (shift, (self.layer >> shift).saturating_add(1));
        self.first_missed_day = u64::MAX;
        self.patience = self.patience.max(2 * all.len());
        all.iter().try_for_each(|&(Reverse(estimate), at)| self.push(at, estimate, claim))?;
        claim.free(&mut all);
        Ok(())
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.heads.clear();
        self.occupied.clear();
        self.entries.clear();
        self.missed.clear();
        *self = Self {
            heads: mem::take(&mut self.heads),
            occupied: mem::take(&mut self.occupied),
            entries: mem::take(&mut self.entries),
            missed: mem::take(&mut self.missed),
            ..Self::new()
        };
    }
}

/// The shift and the number of buckets for some sorted `estimates` that lie above `layer`. They go by the median
/// gap, which a few huge costs do not sway.
fn layout_for(mut layer: u64, estimates: impl Iterator<Item = u64>) -> (u32, usize) {
    let (mut gaps, mut layers) = ([0; SAMPLED_GAPS], 0);
    for gap in estimates.map(|it| it - mem::replace(&mut layer, it)).filter(|&gap| gap > 0) {
        if let Some(sampled) = gaps.get_mut(layers) {
            *sampled = gap.ilog2();
        }
        layers += 1;
    }
    let gaps = &mut gaps[..layers.clamp(1, SAMPLED_GAPS)];
    gaps.sort_unstable();
    let wanted = (BUCKETS_PER_LAYER * layers).next_power_of_two();
    // Where there cannot be so many buckets, they are wider.
    let widening = wanted.div_ceil(MOST_BUCKETS).ilog2();
    let shift = (gaps[(gaps.len() - 1) / 2] + widening).saturating_sub(NARROWING);
    (shift.min(u64::BITS - 1), wanted.min(MOST_BUCKETS))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::WorkerMeter;

    /// Each node that is taken adds one or two more, as far ahead as `step` says. Returns the share of the nodes
    /// that a heap has given.
    fn assert_layers_rise(first: u64, mut step: impl FnMut(&mut fastrand::Rng) -> u64) -> f64 {
        let claim = &mut WorkerMeter::unlimited().ledger.empty();
        let (mut calendar, mut random) = (Calendar::new(), fastrand::Rng::with_seed(1));
        let mut estimates = vec![first];
        calendar.push(0, first, claim).unwrap();
        let (mut present, mut taken, mut from_heaps, mut last) = (Vec::new(), 0, 0, 0);
        loop {
            let missed = calendar.missed.len();
            present.extend(calendar.pop_from_next_layer(|_| taken % 2 == 0));
            present.extend(iter::from_fn(|| calendar.pop_in_place()));
            if present.is_empty() && !calendar.advance(&mut present, claim).unwrap() {
                break;
            }
            from_heaps += missed.saturating_sub(calendar.missed.len());
            assert!(mem::replace(&mut last, calendar.layer) < calendar.layer);
            for position in present.drain(..) {
                assert_eq!(mem::take(&mut estimates[position as usize]), calendar.layer);
                taken += 1;
                let children =
                    if estimates.len() > 20_000 { 0 } else { 1 + usize::from(taken < 300) };
                for estimate in (0..children).filter_map(|_| last.checked_add(step(&mut random))) {
                    calendar.push(estimates.len() as u32, estimate, claim).unwrap();
                    estimates.push(estimate);
                }
            }
        }
        assert_eq!(taken, estimates.len());
        from_heaps as f64 / taken as f64
    }

    #[test]
    fn the_ring_adapts_to_steps_of_any_size() {
        for most in [9, 1000, 30_000, 1 << 40] {
            let share = assert_layers_rise(1, |random| random.u64(1..=most));
            assert!(share < 0.4, "{most}: {share}");
        }
        let share = assert_layers_rise(1, |random| if random.u8(..200) == 0 { 1 << 50 } else { 1 });
        assert!(share < 0.1, "{share}");
    }

    #[test]
    fn wide_layers_give_each_node_once() {
        let claim = &mut WorkerMeter::unlimited().ledger.empty();
        let (mut calendar, mut present, mut count) = (Calendar::new(), Vec::new(), 0);
        let mut expected = vec![Vec::new(); 9];
        for layer in 0..6 {
            for ahead in [1, 2, 1, 3].into_iter().cycle().take(3 * LEAST_SWEPT) {
                calendar.push(count, (layer + ahead) as u64, claim).unwrap();
                expected[layer + ahead].push(count);
                count += 1;
            }
            assert!(calendar.advance(&mut present, claim).unwrap());
            assert_eq!(mem::take(&mut present), expected[layer + 1]);
        }
        assert!(calendar.entries.len() < 6 * LEAST_SWEPT);
    }

    #[test]
    fn estimates_may_be_of_every_size_at_once_up_to_the_greatest() {
        assert_layers_rise(1, |random| (random.u64(..) >> random.u32(..64)).max(1));
        assert_layers_rise(u64::MAX - 2000, |random| random.u64(1..=100));
    }
}
