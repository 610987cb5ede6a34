//! Lets several threads append to one list.

use std::hint::black_box;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::memory::HUGE_PAGE;
use super::segmented::{Bases, Segmented};

/// Allocated positions past the end of a list, which no other `Spare` has.
pub(crate) struct Spare<'a, T> {
    bases: Bases,
    positions: Range<usize>,
    /// The positions that all of a list's `Spare`s have written.
    written: &'a AtomicUsize,
    items: PhantomData<&'a mut T>,
}

impl<T> Spare<'_, T> {
    /// Takes the first `count` positions.
    pub(crate) fn split_off(&mut self, count: usize) -> Self {
        assert!(count <= self.positions.len());
        self.positions.start += count;
        Self { positions: self.positions.start - count..self.positions.start, ..*self }
    }

    /// Writes an item to each position, as far as both last.
    #[inline]
    pub(crate) fn fill(&mut self, items: impl Iterator<Item = T>) {
        let (positions, mut count) = (std::mem::take(&mut self.positions), 0);
        for (position, item) in positions.zip(items) {
            // SAFETY: the position is allocated, holds nothing, and has been given up by its one owner.
            unsafe { Segmented::<T>::address(self.bases, position).write(item) };
            count += 1;
        }
        self.written.fetch_add(count, Ordering::Release);
    }
}

impl<T> Segmented<T> {
    /// Lends `fill` the next `count` positions, for which there must be room. They join the list if all
    /// are written, and otherwise what was written is leaked.
    pub(crate) fn extend_in_parts<Output>(
        &mut self,
        count: usize,
        fill: impl FnOnce(Spare<'_, T>) -> Output,
    ) -> Output {
        assert!(count <= self.capacity() - self.len);
        let (written, positions) = (&AtomicUsize::new(0), self.len..self.len + count);
        let output = fill(Spare { bases: self.bases, positions, written, items: PhantomData });
        // No position is written twice, so `count` writes have filled them all.
        if written.load(Ordering::Acquire) == count {
            self.len += count;
        }
        output
    }
}

/// A place in a huge page that its list has not used yet.
pub(crate) struct FreshPage<'a>(&'a mut MaybeUninit<u8>);

impl FreshPage<'_> {
    /// Has the system provide the page now.
    pub(crate) fn touch(self) {
        black_box(self.0.write(0));
    }
}

impl<T> Segmented<T> {
    /// The huge pages of the room that lies past `capacity`, which the list once had.
    pub(crate) fn pages_past(
        &mut self,
        capacity: usize,
    ) -> impl ExactSizeIterator<Item = FreshPage<'_>> {
        let end = if size_of::<T>() == 0 { 0 } else { self.capacity() };
        let (positions, bases) = (capacity.max(self.len)..end, self.bases);
        positions.step_by(HUGE_PAGE.div_ceil(size_of::<T>().max(1))).map(move |position| {
            // SAFETY: the position is allocated, has a byte at least, holds nothing, and comes only once.
            FreshPage(unsafe { &mut *Self::address(bases, position).cast() })
        })
    }
}
