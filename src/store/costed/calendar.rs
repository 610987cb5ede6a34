//! The open nodes that lie beyond the present layer, by their estimates.
//!
//! It is a calendar queue (Brown, 1988): a ring of buckets, each a linked list of the entries in one range of
//! estimates. While a bucket is one unit wide that is Dial's queue (1969). An entry is filed once, and then read
//! once when its bucket's turn comes.
//!
//! Two binary heaps take what the ring cannot: the entries beyond its end, and those of the present bucket that
//! come after the present layer. So no costs make it much slower than a heap. If the heaps have much to do, the
//! ring is laid out again, with buckets about as wide as the gaps between layers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;

use crate::error::Stop;
use crate::limits::Claim;

/// The bounds on the number of buckets, which is a power of two. The fewest take about as long to make as one
/// expansion, and the most still fit the second cache.
const FEWEST_BUCKETS: usize = 1 << 10;
const MOST_BUCKETS: usize = 1 << 16;

/// With this many buckets for each entry, the ring reaches several times as far as the usual entry lies ahead.
const BUCKETS_PER_ENTRY: usize = 4;

/// The fewest entries that pass through the heaps before the ring is laid out again.
const LEAST_PATIENCE: usize = 8;

/// The end of a list.
const END: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Entry {
    estimate: u64,
    position: u32,
    next: u32,
}

/// The least estimate comes first, and among equals the newest node.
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

/// How well the ring has suited the estimates since it was last judged.
#[derive(Debug, Default)]
struct Strain {
    /// The entries that have shared a bucket with a lower estimate, and those that have come in from beyond
    /// the ring.
    crowded: usize,
    overflowed: usize,
    layers: usize,
    /// The sum of the logarithms of the gaps between those layers. One huge gap hardly sways it.
    log_gaps: usize,
}

#[derive(Debug)]
pub(super) struct Calendar {
    /// The estimate of the present layer, which never falls.
    pub(super) layer: u64,
    /// A bucket is 2^`shift` wide. An estimate's *day* is the number of such widths below it.
    shift: u32,
    /// For each of the days after the present layer's, its newest entry. Empty until the first is filed.
    heads: Vec<u32>,
    /// A bit for each bucket that has entries.
    occupied: Vec<u64>,
    entries: Vec<Entry>,
    /// The list of the entries that are not in use.
    free: u32,
    /// The later entries of the present layer's day.
    today: Heap,
    /// The entries whose days lay past the ring when they came.
    beyond: Heap,
    strain: Strain,
    /// The strain at which the ring is next judged.
    patience: usize,
}

impl Calendar {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            layer: 0,
            shift: 0,
            heads: Vec::new(),
            occupied: Vec::new(),
            entries: Vec::new(),
            free: END,
            today: Heap::new(),
            beyond: Heap::new(),
            strain: Strain::default(),
            patience: LEAST_PATIENCE,
        }
    }

    /// Adds a node whose `estimate` is above the present layer's.
    #[inline(always)]
    pub(super) fn push(
        &mut self,
        position: u32,
        estimate: u64,
        claim: &mut Claim,
    ) -> Result<(), Stop> {
        let day = estimate >> self.shift;
        let days_between = (day - (self.layer >> self.shift)).wrapping_sub(1);
        if days_between >= self.heads.len() as u64 {
            return self.push_off_ring(position, estimate, claim);
        }
        let bucket = day as usize & (self.heads.len() - 1);
        let entry = Entry { estimate, position, next: self.heads[bucket] };
        self.heads[bucket] = match self.entries.get_mut(self.free as usize) {
            Some(unused) => mem::replace(&mut self.free, mem::replace(unused, entry).next),
            None => self.add_entry(entry, claim)?,
        };
        self.occupied[bucket / 64] |= 1 << (bucket % 64);
        Ok(())
    }

    #[inline(always)]
    fn add_entry(&mut self, entry: Entry, claim: &mut Claim) -> Result<u32, Stop> {
        if self.entries.len() == self.entries.capacity() {
            self.grow_entries(claim)?;
        }
        self.entries.push(entry);
        Ok(self.entries.len() as u32 - 1)
    }

    #[cold]
    fn grow_entries(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        let len = self.entries.len();
        match (len + len / 2).max(128).min(END as usize) {
            capacity if capacity > len => claim.reserve(&mut self.entries, capacity),
            _ => Err(Stop::StoreFull),
        }
    }

    #[inline(never)]
    fn push_off_ring(
        &mut self,
        position: u32,
        estimate: u64,
        claim: &mut Claim,
    ) -> Result<(), Stop> {
        if self.heads.is_empty() {
            self.make_buckets(FEWEST_BUCKETS, claim)?;
            self.push(position, estimate, claim)
        } else if estimate >> self.shift == self.layer >> self.shift {
            self.strain.crowded += 1;
            push_to(&mut self.today, estimate, position, claim)
        } else {
            push_to(&mut self.beyond, estimate, position, claim)
        }
    }

    /// The ring must be empty.
    fn make_buckets(&mut self, count: usize, claim: &mut Claim) -> Result<(), Stop> {
        claim.reserve(&mut self.heads, count)?;
        claim.reserve(&mut self.occupied, count / 64)?;
        self.heads.resize(count, END);
        self.occupied.resize(count / 64, 0);
        Ok(())
    }

    /// Goes on to the next layer, and puts its nodes in the empty list `present`, the newest last. Returns false
    /// if there is none.
    #[inline(always)]
    pub(super) fn advance(
        &mut self,
        present: &mut Vec<u32>,
        claim: &mut Claim,
    ) -> Result<bool, Stop> {
        let before = self.layer;
        let day = if self.today.is_empty() { self.next_day() } else { None };
        let is_before_heap =
            |&day: &u64| self.beyond.peek().is_none_or(|it| day < it.0.0 >> self.shift);
        if let Some(day) = day.filter(is_before_heap) {
            self.open_day(day, present, claim)?;
        } else if !self.advance_in_heaps(day, present, claim)? {
            return Ok(false);
        }
        self.strain.layers += 1;
        self.strain.log_gaps += ((self.layer - before) | 1).ilog2() as usize;
        if self.strain.crowded + self.strain.overflowed >= self.patience {
            self.judge(claim)?;
        }
        Ok(true)
    }

    /// The first day that has entries in the ring.
    #[inline(always)]
    fn next_day(&self) -> Option<u64> {
        let mut day = (self.layer >> self.shift).wrapping_add(1);
        let last_word = self.occupied.len().checked_sub(1)?;
        // The first word comes round again, for its lower bits.
        for _ in 0..=self.occupied.len() {
            let later = self.occupied[(day / 64) as usize & last_word] >> (day % 64);
            if later != 0 {
                return Some(day + u64::from(later.trailing_zeros()));
            }
            day = (day | 63).wrapping_add(1);
        }
        None
    }

    /// Takes the list out of the bucket of `day`.
    #[inline(always)]
    fn take_list(&mut self, day: u64) -> u32 {
        let bucket = day as usize & (self.heads.len() - 1);
        self.occupied[bucket / 64] &= !(1 << (bucket % 64));
        mem::replace(&mut self.heads[bucket], END)
    }

    /// Takes the first entry of a `list`, and frees it.
    #[inline(always)]
    fn take_entry(&mut self, list: &mut u32) -> Option<Entry> {
        let entry = self.entries.get_mut(*list as usize)?;
        let taken = *entry;
        entry.next = mem::replace(&mut self.free, mem::replace(list, taken.next));
        Some(taken)
    }

    /// Makes the least estimate of `day` the present layer.
    #[inline(always)]
    fn open_day(
        &mut self,
        day: u64,
        present: &mut Vec<u32>,
        claim: &mut Claim,
    ) -> Result<(), Stop> {
        let mut list = self.take_list(day);
        let mut least = self.entries[list as usize];
        self.layer = least.estimate;
        while self.shift > 0
            && let Some(&next) = self.entries.get(least.next as usize)
        {
            (self.layer, least) = (self.layer.min(next.estimate), next);
        }
        while let Some(Entry { estimate, position, .. }) = self.take_entry(&mut list) {
            if estimate == self.layer {
                claim.push(present, position)?;
            } else {
                self.strain.crowded += 1;
                push_to(&mut self.today, estimate, position, claim)?;
            }
        }
        present.reverse();
        Ok(())
    }

    /// As [`advance`](Self::advance), where the next layer has entries in a heap. `ring_day` is the first day
    /// that has any in the ring.
    #[inline(never)]
    fn advance_in_heaps(
        &mut self,
        ring_day: Option<u64>,
        present: &mut Vec<u32>,
        claim: &mut Claim,
    ) -> Result<bool, Stop> {
        if self.today.is_empty() {
            let Some(&(Reverse(least), _)) = self.beyond.peek() else { return Ok(false) };
            let day = least >> self.shift;
            let mut list = if ring_day == Some(day) { self.take_list(day) } else { END };
            while let Some(Entry { estimate, position, .. }) = self.take_entry(&mut list) {
                push_to(&mut self.today, estimate, position, claim)?;
            }
            while let Some(&(Reverse(estimate), position)) = self.beyond.peek()
                && estimate >> self.shift == day
            {
                self.beyond.pop();
                self.strain.overflowed += 1;
                push_to(&mut self.today, estimate, position, claim)?;
            }
        }
        self.layer = self.today.peek().map_or(self.layer, |first| first.0.0);
        while let Some(&(Reverse(estimate), position)) = self.today.peek()
            && estimate == self.layer
        {
            self.today.pop();
            claim.push(present, position)?;
        }
        present.reverse();
        Ok(true)
    }

    /// Lays the ring out again if the heaps have had much of the work. That takes time in proportion to the
    /// entries, so it waits until as many have been through the heaps.
    #[cold]
    fn judge(&mut self, claim: &mut Claim) -> Result<(), Stop> {
        let Strain { crowded, overflowed, layers, log_gaps } = mem::take(&mut self.strain);
        let entries = self.entries.len() + self.today.len() + self.beyond.len();
        self.patience = (self.patience + self.patience / 2).max(2 * entries);
        if 4 * (crowded + overflowed) < layers {
            return Ok(());
        }
        let buckets =
            (BUCKETS_PER_ENTRY * entries).next_power_of_two().clamp(self.heads.len(), MOST_BUCKETS);
        let usual_gap = (log_gaps / layers) as u32;
        let shift = match overflowed > crowded {
            true => usual_gap.max(self.shift + u32::from(buckets == self.heads.len())),
            false => usual_gap.min(self.shift).saturating_sub(1),
        };
        self.lay_out(shift.min(u64::BITS - 1), buckets, claim)
    }

    fn lay_out(&mut self, shift: u32, buckets: usize, claim: &mut Claim) -> Result<(), Stop> {
        let mut all = mem::take(&mut self.beyond).into_vec();
        for item in self.today.drain() {
            claim.push(&mut all, item)?;
        }
        while let Some(day) = self.next_day() {
            let mut list = self.take_list(day);
            while let Some(entry) = self.take_entry(&mut list) {
                claim.push(&mut all, (Reverse(entry.estimate), entry.position))?;
            }
        }
        self.shift = shift;
        self.make_buckets(buckets, claim)?;
        // The oldest of each bucket is filed first, as it was before.
        for &(Reverse(estimate), position) in all.iter().rev() {
            self.push(position, estimate, claim)?;
        }
        claim.free(&mut all);
        self.strain = Strain::default();
        Ok(())
    }

    /// Keeps the memory.
    pub(super) fn clear(&mut self) {
        self.heads.clear();
        self.occupied.clear();
        self.entries.clear();
        self.today.clear();
        self.beyond.clear();
        (self.layer, self.shift, self.free) = (0, 0, END);
        (self.strain, self.patience) = (Strain::default(), LEAST_PATIENCE);
    }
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
            let in_heaps = calendar.today.len() + calendar.beyond.len();
            if !calendar.advance(&mut present, claim).unwrap() {
                break;
            }
            from_heaps += in_heaps.saturating_sub(calendar.today.len() + calendar.beyond.len());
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
    fn estimates_may_be_of_every_size_at_once_up_to_the_greatest() {
        assert_layers_rise(1, |random| (random.u64(..) >> random.u32(..64)).max(1));
        assert_layers_rise(u64::MAX - 2000, |random| random.u64(1..=100));
    }
}
