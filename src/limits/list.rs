//! A `Vec` that claims its own memory.

use std::ops::{Deref, DerefMut};

use super::ledger::Claim;
use super::meter::Meter;
use crate::error::Stop;

/// A caller must not make it grow through `DerefMut`, since that memory would not be claimed.
#[derive(Clone, Debug)]
pub struct List<T> {
    items: Vec<T>,
    /// Made when it first has memory, since most small queries leave most of their lists empty.
    claim: Option<Claim>,
}

impl<T> Default for List<T> {
    #[inline]
    fn default() -> Self {
        Self { items: Vec::new(), claim: None }
    }
}

impl<T> List<T> {
    #[inline]
    pub(crate) fn with_capacity(capacity: usize, meter: &Meter<'_>) -> Result<Self, Stop> {
        let mut list = Self::default();
        list.reserve(capacity, meter).map(|()| list)
    }

    /// Makes room for `capacity` items in all.
    #[inline]
    pub(crate) fn reserve(&mut self, capacity: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        self.claim.get_or_insert_with(|| meter.ledger.empty()).reserve(&mut self.items, capacity)
    }

    /// Doubles its room.
    #[cold]
    pub(crate) fn grow(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        self.claim.get_or_insert_with(|| meter.ledger.empty()).grow(&mut self.items)
    }

    #[inline]
    pub(crate) fn add(&mut self, item: T, meter: &Meter<'_>) -> Result<(), Stop> {
        if self.items.len() == self.items.capacity() {
            self.grow(meter)?;
        }
        self.items.push(item);
        Ok(())
    }

    /// Adds an item that owns `heap` bytes, which stay claimed as long as the list lasts.
    #[inline]
    pub(crate) fn add_owner(
        &mut self,
        heap: usize,
        item: T,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if heap > 0 {
            self.claim.get_or_insert_with(|| meter.ledger.empty()).add(heap)?;
        }
        self.add(item, meter)
    }

    /// Drops the last item, which was added with `heap` bytes.
    pub(crate) fn remove_owner(&mut self, heap: usize) {
        self.items.pop();
        self.claim.iter_mut().for_each(|claim| claim.release(heap));
    }

    /// For an answer, whose memory is no longer the query's.
    pub(crate) fn disown(&mut self) {
        self.claim = None;
    }

    #[inline]
    pub(crate) fn into_vec(self) -> Vec<T> {
        self.items
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;

    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}
