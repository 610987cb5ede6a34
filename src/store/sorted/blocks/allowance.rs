//! Memory for buffers whose size follows the records in them, which no plan can know.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::limits::{Claim, Ledger};

/// On disk it is a share of `max_memory`. In memory only the ledger bounds it.
#[derive(Debug)]
pub(crate) struct Allowance {
    ledger: Arc<Ledger>,
    pub(crate) bytes: usize,
    lent: AtomicUsize,
}

impl Allowance {
    pub(super) fn of(bytes: usize, ledger: &Arc<Ledger>) -> Arc<Self> {
        Arc::new(Self { ledger: Arc::clone(ledger), bytes, lent: 0.into() })
    }

    pub(crate) fn lend(self: &Arc<Self>, bytes: usize) -> Result<Loan, Stop> {
        let mut loan = self.empty();
        loan.set(bytes).map(|()| loan)
    }

    pub(crate) fn empty(self: &Arc<Self>) -> Loan {
        Loan { allowance: Arc::clone(self), claim: self.ledger.empty(), bytes: 0 }
    }

    pub(crate) fn list<T>(self: &Arc<Self>) -> Lent<T> {
        Lent { items: Vec::new(), loan: self.empty() }
    }
}

/// Bytes of an allowance, which go back to it when this is dropped.
#[derive(Debug)]
pub(crate) struct Loan {
    allowance: Arc<Allowance>,
    claim: Claim,
    pub(crate) bytes: usize,
}

impl Loan {
    pub(crate) fn set(&mut self, bytes: usize) -> Result<(), Stop> {
        let more = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        match self.allowance.lent.fetch_add(more, Relaxed).wrapping_add(more) {
            lent if lent > self.allowance.bytes => Err(Stop::StatesOutgrowMemory),
            _ => self.claim.set(bytes),
        }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.allowance.lent.fetch_sub(self.bytes, Relaxed);
    }
}

/// A list in lent memory. Through `DerefMut`, it must not be made to grow.
#[derive(Debug)]
pub(crate) struct Lent<T> {
    items: Vec<T>,
    loan: Loan,
}

impl<T> Lent<T> {
    /// Makes room for `capacity` items in all.
    #[inline(always)]
    pub(crate) fn fit(&mut self, capacity: usize) -> Result<(), Stop> {
        if capacity <= self.items.capacity() { Ok(()) } else { self.grow(capacity) }
    }

    #[cold]
    fn grow(&mut self, wanted: usize) -> Result<(), Stop> {
        let (old, new) = (self.items.capacity(), wanted + wanted / 8 + 32);
        self.loan.set((old + new) * size_of::<T>())?;
        self.items.try_reserve_exact(new - self.items.len())?;
        self.loan.set(new * size_of::<T>())
    }
}

impl<T> Deref for Lent<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Lent<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
