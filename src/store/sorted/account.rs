//! The pipeline's account of memory. Unlike a meter, every worker can claim from it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::meter::Meter;

#[derive(Debug, Default)]
pub(crate) struct Account {
    held: AtomicUsize,
    peak: AtomicUsize,
    /// The most that may be held, and the `max_memory` that this follows from.
    ceiling: AtomicUsize,
    limit: AtomicUsize,
    /// What the meter has been told of.
    reported: AtomicUsize,
}

impl Account {
    /// Runs `work` in the room that `meter` has left, and then reports what it took.
    pub(super) fn within<T>(
        &self,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut Meter<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let before = self.reported.load(Relaxed);
        self.ceiling.store(meter.room().saturating_add(before), Relaxed);
        self.limit.store(meter.limits.max_memory, Relaxed);
        let outcome = work(meter);
        let held = self.held.load(Relaxed);
        let peak = self.peak.swap(held, Relaxed).max(held);
        meter.release(self.reported.swap(held, Relaxed));
        let claimed = meter.claim(peak).map(|()| meter.release(peak - held));
        outcome.and_then(|output| claimed.map(|()| output))
    }

    pub(super) fn claim(self: &Arc<Self>, bytes: usize) -> Result<Claim, Stop> {
        let mut claim = self.empty();
        claim.set(bytes).map(|()| claim)
    }

    #[cfg(feature = "disk")]
    pub(super) fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    pub(super) fn empty(self: &Arc<Self>) -> Claim {
        Claim { account: Arc::clone(self), bytes: 0 }
    }
}

/// Bytes of an account, which go back when this is dropped.
#[derive(Debug)]
pub(super) struct Claim {
    account: Arc<Account>,
    bytes: usize,
}

impl Claim {
    pub(super) fn set(&mut self, bytes: usize) -> Result<(), Stop> {
        let Account { held, peak, ceiling, limit, .. } = &*self.account;
        if let Some(more @ 1..) = bytes.checked_sub(self.bytes) {
            let add =
                |held: usize| held.checked_add(more).filter(|&it| it <= ceiling.load(Relaxed));
            let before = held.fetch_update(Relaxed, Relaxed, add);
            peak.fetch_max(
                before.map_err(|_| Stop::MemoryLimit(limit.load(Relaxed)))? + more,
                Relaxed,
            );
        } else if bytes < self.bytes {
            held.fetch_sub(self.bytes - bytes, Relaxed);
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Gives `list`, which this claim covers, room for `capacity` items. It may be held twice meanwhile.
    pub(super) fn reserve<T>(&mut self, list: &mut Vec<T>, capacity: usize) -> Result<(), Stop> {
        let (old, new) =
            (list.capacity() * size_of::<T>(), capacity.saturating_mul(size_of::<T>()));
        self.set(self.bytes.saturating_add(new))?;
        list.try_reserve_exact(capacity - list.len())?;
        self.set(self.bytes - old)
    }

    pub(super) fn free<T>(&mut self, list: &mut Vec<T>) {
        _ = self.set(self.bytes - std::mem::take(list).capacity() * size_of::<T>());
    }

    /// Takes all the bytes.
    pub(super) fn split_off(&mut self) -> Self {
        Self { account: Arc::clone(&self.account), bytes: std::mem::take(&mut self.bytes) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = self.set(0);
    }
}
