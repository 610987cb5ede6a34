//! The one account of memory. Whatever grows with a search is claimed before it is allocated.
//!
//! What a query must claim never depends on `max_memory`. That is why a query that fits a limit
//! fits every larger one. Only the buffers that just add speed are done without.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::raw::Segmented;

/// Shared by all the threads and stores of a query.
#[derive(Debug)]
pub struct Ledger {
    held: AtomicUsize,
    /// The most that was held before any release.
    peak: AtomicUsize,
    ceiling: AtomicUsize,
}

impl Ledger {
    #[inline]
    pub(super) fn within(ceiling: usize) -> Arc<Self> {
        Arc::new(Self { held: 0.into(), peak: 0.into(), ceiling: ceiling.into() })
    }

    /// A ledger with the same peak, and no claims.
    pub(super) fn successor(&self) -> Arc<Self> {
        Arc::new(Self { held: 0.into(), peak: self.peak().into(), ceiling: self.ceiling().into() })
    }

    /// Starts a query, which inherits the claims of the buffers that earlier ones have left.
    #[inline]
    pub(super) fn begin(&self, ceiling: usize) {
        self.peak.store(0, Relaxed);
        self.ceiling.store(ceiling, Relaxed);
    }

    /// For a store that divides `max_memory` itself. From now on, claims are only counted.
    pub(crate) fn lift_ceiling(&self) {
        self.ceiling.store(usize::MAX, Relaxed);
    }

    #[inline]
    pub(super) fn ceiling(&self) -> usize {
        self.ceiling.load(Relaxed)
    }

    #[inline]
    pub(crate) fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    pub(super) fn peak(&self) -> usize {
        self.peak.load(Relaxed).max(self.held())
    }

    /// The bytes that can still be claimed.
    pub(crate) fn room(&self) -> usize {
        self.ceiling().saturating_sub(self.held())
    }

    /// The error for more bytes than there is room for.
    #[cold]
    pub(crate) fn refusal(&self) -> Stop {
        match self.ceiling() {
            usize::MAX => Stop::OutOfMemory,
            limit => Stop::MemoryLimit(limit),
        }
    }

    #[inline]
    pub(crate) fn empty(self: &Arc<Self>) -> Claim {
        Claim { ledger: Arc::clone(self), bytes: 0 }
    }

    pub(crate) fn claim(self: &Arc<Self>, bytes: usize) -> Result<Claim, Stop> {
        let mut claim = self.empty();
        claim.set(bytes).map(|()| claim)
    }
}

/// Bytes of a ledger, which go back to it when this is dropped.
#[derive(Debug)]
pub struct Claim {
    ledger: Arc<Ledger>,
    bytes: usize,
}

impl Claim {
    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn add(&mut self, bytes: usize) -> Result<(), Stop> {
        if bytes > 0 {
            let Self { ledger, .. } = self;
            let add = |held: usize| held.checked_add(bytes).filter(|&it| it <= ledger.ceiling());
            ledger.held.fetch_update(Relaxed, Relaxed, add).map_err(|_| ledger.refusal())?;
            self.bytes += bytes;
        }
        Ok(())
    }

    /// Gives back `bytes`, or all if it has fewer: a user's `heap_size` need not repeat itself.
    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        if let bytes @ 1.. = bytes.min(self.bytes) {
            let held = self.ledger.held.fetch_sub(bytes, Relaxed);
            if held > self.ledger.peak.load(Relaxed) {
                self.ledger.peak.fetch_max(held, Relaxed);
            }
            self.bytes -= bytes;
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, bytes: usize) -> Result<(), Stop> {
        self.release(self.bytes.saturating_sub(bytes));
        self.add(bytes - self.bytes)
    }

    /// Gives `list`, which this claim covers, room for `capacity` items in all. The allocator may have
    /// to copy, so the old and the new block both count towards the peak.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, list: &mut Vec<T>, capacity: usize) -> Result<(), Stop> {
        if capacity > list.capacity() {
            let [old, new] =
                [list.capacity(), capacity].map(|it| it.saturating_mul(size_of::<T>()));
            self.add(new)?;
            let reserved = list.try_reserve_exact(capacity - list.len());
            self.release(if reserved.is_ok() { old } else { new });
            reserved?;
        }
        Ok(())
    }

    /// Doubles the room of `list`, which this claim covers.
    #[cold]
    pub(crate) fn grow<T>(&mut self, list: &mut Vec<T>) -> Result<(), Stop> {
        let first = (256 / size_of::<T>().max(1)).clamp(1, 16);
        self.reserve(list, list.capacity().saturating_mul(2).max(first))
    }

    #[inline(always)]
    pub(crate) fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<(), Stop> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    /// As [`reserve`](Self::reserve).
    #[inline]
    pub(crate) fn extend<T>(
        &mut self,
        list: &mut Segmented<T>,
        capacity: usize,
    ) -> Result<(), Stop> {
        while list.capacity() < capacity {
            let freed = list.grow(capacity, |bytes| self.add(bytes))?;
            self.release(freed.ok_or(Stop::OutOfMemory)?);
        }
        Ok(())
    }

    pub(crate) fn free<T>(&mut self, list: &mut Vec<T>) {
        self.release(mem::take(list).capacity() * size_of::<T>());
    }

    /// Takes all the bytes.
    pub(crate) fn split_off(&mut self) -> Self {
        Self { ledger: Arc::clone(&self.ledger), bytes: mem::take(&mut self.bytes) }
    }
}

/// A clone is an empty claim on the same ledger. No query answers for the copy of a `Table`.
impl Clone for Claim {
    fn clone(&self) -> Self {
        self.ledger.empty()
    }
}

impl Drop for Claim {
    #[inline]
    fn drop(&mut self) {
        self.release(self.bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_inclusive_and_a_claim_releases_itself() {
        let ledger = Ledger::within(100);
        let kept = ledger.claim(60).unwrap();
        assert_eq!(ledger.claim(41).err(), Some(Stop::MemoryLimit(100)));
        drop(ledger.claim(40).unwrap());
        assert_eq!((ledger.room(), ledger.peak()), (40, 100));
        ledger.begin(80);
        assert_eq!((ledger.room(), ledger.peak()), (20, kept.bytes()));
    }
}
