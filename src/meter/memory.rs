//! The account of memory. Whatever grows with a search in memory is claimed before it is allocated.
//!
//! What a query must claim never depends on `max_memory`. That is why a query that fits a limit
//! fits every larger one.

use std::mem;
use std::sync::Arc;

use super::resident::Gauge;
use super::{Meter, Silent};
use crate::error::Stop;
use crate::raw::Segmented;
use crate::space::Canonicaliser;

/// How the heap of a query's states is held to `max_memory`.
#[derive(Clone, Debug)]
pub(super) enum Heap {
    /// There is no limit, or no state that needs dropping has been kept.
    Unseen,
    /// Some state has had a `heap_size`, so all are taken at their word.
    Reported,
    Gauged(Arc<Gauge>),
}

impl Heap {
    #[inline]
    pub(super) fn note(&self, expansions: isize) -> Result<(), Stop> {
        if let Self::Gauged(gauge) = self { gauge.note(expansions) } else { Ok(()) }
    }
}

impl Meter<'_> {
    /// Notes that the query keeps a state of type `S`, which reports so many `bytes` of heap.
    #[inline]
    pub(crate) fn note_heap<S>(&mut self, bytes: usize) {
        if mem::needs_drop::<S>() && self.ceiling < usize::MAX {
            if bytes > 0 {
                self.heap = Heap::Reported;
            } else if let Heap::Unseen = self.heap {
                self.heap = Heap::Gauged(Arc::new(Gauge::start(self.ceiling, self.room())));
            }
        }
    }

    /// Hands `max_memory`, if it is set, to a store that plans its own memory. For the rest of the
    /// query, claims are only counted.
    #[cfg(feature = "disk")]
    pub(crate) fn hand_over_memory(&mut self) -> Option<usize> {
        self.ceiling = usize::MAX;
        Some(self.limits.max_memory).filter(|&bytes| bytes < usize::MAX)
    }

    /// Takes over the account of a fork, beside which this meter has claimed nothing.
    pub(crate) fn take_memory_from(&mut self, fork: &Silent) {
        self.held = fork.held;
        self.statistics.bytes = self.statistics.bytes.max(fork.statistics.bytes);
    }

    pub(crate) fn held(&self) -> usize {
        self.held
    }

    /// Bytes that can still be claimed.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.ceiling.saturating_sub(self.held)
    }

    pub(crate) fn out_of_room(&self) -> Stop {
        match self.ceiling {
            usize::MAX => Stop::OutOfMemory,
            limit => Stop::MemoryLimit(limit),
        }
    }

    #[inline]
    pub(crate) fn claim(&mut self, bytes: usize) -> Result<(), Stop> {
        if bytes > self.room() {
            return Err(self.out_of_room());
        }
        self.held += bytes;
        self.statistics.bytes = self.statistics.bytes.max(self.held);
        Ok(())
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        // A user's `heap_size` need not give the same answer twice.
        self.held = self.held.saturating_sub(bytes);
    }

    /// Gives `list` room for `capacity` items in all. The allocator may have to copy, so the old
    /// and the new block both count towards the peak.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, list: &mut Vec<T>, capacity: usize) -> Result<(), Stop> {
        if capacity > list.capacity() {
            let (old, new) = (bytes_of(list), capacity.saturating_mul(size_of::<T>()));
            self.claim(new)?;
            let reserved = list.try_reserve_exact(capacity - list.len());
            self.release(if reserved.is_ok() { old } else { new });
            reserved?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<(), Stop> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    /// Makes room for one more item at least, and returns the capacity.
    #[inline]
    pub(crate) fn make_room<T>(&mut self, list: &mut Segmented<T>) -> Result<usize, Stop> {
        if list.len() == list.capacity() {
            let freed = list.grow(|bytes| self.claim(bytes))?;
            self.release(freed.ok_or(Stop::OutOfMemory)?);
        }
        Ok(list.capacity())
    }

    /// Pushes `state`, and claims what it owns.
    #[inline]
    pub(crate) fn push_state<S>(
        &mut self,
        list: &mut Vec<S>,
        state: S,
        rules: &impl Canonicaliser<S>,
    ) -> Result<(), Stop> {
        let bytes = rules.heap_size(&state);
        self.note_heap::<S>(bytes);
        self.heap.note(1)?;
        self.claim(bytes)?;
        self.push(list, state)
    }

    /// Doubles the room of a list.
    #[cold]
    pub(crate) fn grow<T>(&mut self, list: &mut Vec<T>) -> Result<(), Stop> {
        let first = (256 / size_of::<T>().max(1)).clamp(1, 16);
        self.reserve(list, list.capacity().saturating_mul(2).max(first))
    }

    pub(crate) fn free<T>(&mut self, list: &mut Vec<T>) {
        self.release(bytes_of(list));
        *list = Vec::new();
    }
}

/// The size of a list's own block.
#[inline]
pub(crate) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::meter::Limits;

    fn limited_to(max_memory: usize) -> Silent {
        Silent::new(Limits { max_memory, ..Limits::NONE })
    }

    #[test]
    fn kept_buffers_count_and_the_limit_is_inclusive() {
        let meter: &mut Meter<'_> = &mut limited_to(100);
        meter.begin(60);
        assert_eq!(meter.statistics.bytes, 60);
        assert_eq!(meter.claim(41), Err(Stop::MemoryLimit(100)));
        let mut list = Vec::<u8>::new();
        for _ in 0..2 {
            assert_eq!(meter.reserve(&mut list, 40), Ok(()));
        }
        assert_eq!((meter.room(), meter.statistics.bytes), (0, 100));
    }

    #[test]
    fn a_list_of_large_items_begins_with_one() {
        let (meter, mut list): (&mut Meter<'_>, _) = (&mut limited_to(1000), Vec::new());
        assert_eq!(meter.push(&mut list, [0_u8; 1000]), Ok(()));
    }

    #[test]
    #[cfg(feature = "disk")]
    fn only_a_limit_that_is_set_is_handed_over() {
        let handed = [100, usize::MAX].map(|limit| Meter::hand_over_memory(&mut limited_to(limit)));
        assert_eq!(handed, [Some(100), None]);
    }

    #[test]
    fn a_fork_keeps_to_the_limits_and_hands_back_its_account() {
        let meter: &mut Meter<'_> = &mut limited_to(1000);
        meter.limits.timeout = Some(std::time::Duration::ZERO);
        meter.begin(100);
        let mut owned = meter.fork();
        let fork: &mut Meter<'_> = &mut owned;
        fork.claim(80).unwrap();
        fork.release(60);
        assert_eq!((fork.room(), fork.poll()), (880, meter.poll()));
        meter.take_memory_from(&owned);
        assert_eq!((meter.statistics.bytes, meter.room()), (180, 880));
    }
}
