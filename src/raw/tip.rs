//! Appends to a list from a hot loop, with all that it needs in registers.

use std::marker::PhantomData;
use std::{ptr, slice};

use super::segmented::{Bases, Segmented};

/// The end of a list, as far as its present segment reaches. What is pushed joins the list when this is dropped.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub struct Tip<'a, T> {
    bases: Bases,
    /// The base of the segment that has the positions from `first` up to `end`.
    last_base: *mut T,
    first: usize,
    len: usize,
    end: usize,
    list_len: &'a mut usize,
    items: PhantomData<&'a mut T>,
}

impl<T> Segmented<T> {
    #[inline(always)]
    pub(crate) fn tip(&mut self) -> Tip<'_, T> {
        let (len, capacity) = (self.len, self.capacity());
        let end = if capacity <= Self::HEAD { capacity } else { capacity.min(Self::span(len).end) };
        let last_base = match len < capacity {
            // SAFETY: the capacity is above that position.
            true => unsafe { Self::address(self.bases, len) }.wrapping_sub(len),
            false => ptr::dangling_mut::<T>().wrapping_sub(len),
        };
        Tip {
            bases: self.bases,
            last_base,
            first: len,
            len,
            end,
            list_len: &mut self.len,
            items: PhantomData,
        }
    }
}

impl<T> Tip<'_, T> {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The items from `position` on, all of which this tip must have pushed.
    #[inline(always)]
    pub(crate) fn pushed_from(&self, position: usize) -> &[T] {
        assert!(self.first <= position && position <= self.len, "the tip has pushed them");
        // SAFETY: these positions lie in the last segment, and hold items. A tip without one has a dangling
        // address for its first position.
        unsafe { slice::from_raw_parts(self.last_base.wrapping_add(position), self.len - position) }
    }

    /// The number of items that may yet be pushed.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.end - self.len
    }

    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> Option<&T> {
        // SAFETY: a position below the length holds an item.
        (position < self.len).then(|| unsafe { &*Segmented::address(self.bases, position) })
    }

    /// There must be room.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        assert!(self.len < self.end, "the segment has room");
        // SAFETY: this position is in the last segment, and holds nothing.
        unsafe { self.last_base.wrapping_add(self.len).write(item) };
        self.len += 1;
    }
}

impl<T> Drop for Tip<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.list_len = self.len;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tips_fill_a_list_across_the_ends_of_its_segments() {
        const END: usize = 90_000;
        let mut list = Segmented::default();
        assert_eq!(list.tip().room(), 0);
        while list.len() < END {
            if list.capacity() < list.len() + 50 {
                list.grow(list.len() + 50, |_| Ok::<_, ()>(())).unwrap().unwrap();
            }
            let first = list.len();
            let mut tip = list.tip();
            for item in first..END.min(first + tip.room().min(30)) {
                tip.push(item);
                assert!(tip.pushed_from(first).iter().copied().eq(first..=item));
                assert_eq!((tip.get(item / 2), tip.get(item + 1)), (Some(&(item / 2)), None));
            }
        }
        assert!(list.runs(0..END).flatten().copied().eq(0..END));
    }
}
