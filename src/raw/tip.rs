//! Appends to two lists in step from a hot loop, with one count for both.

use std::marker::PhantomData;
use std::{ptr, slice};

use super::segmented::{Bases, Segmented};

/// The end of a list of items and that of a list of tags, as far as their present segments reach. Each item is
/// pushed with a tag, and both join their lists when this is dropped.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub struct Tip<'a, T> {
    items: End<'a, T>,
    tags: End<'a, u8>,
    /// The items from `first` up to `len` have been pushed. Both segments have room for those up to `end`.
    first: usize,
    len: usize,
    end: usize,
}

struct End<'a, T> {
    bases: Bases,
    /// The place for what is pushed at a length of `len` is this address plus `len`.
    origin: *mut T,
    /// The list's own length, which leaves out what has been pushed.
    list_len: &'a mut usize,
    list: PhantomData<&'a mut T>,
}

impl<T> Segmented<T> {
    /// The number of items that the present segment has room for.
    #[inline(always)]
    fn room_in_segment(&self) -> usize {
        let (len, capacity) = (self.len, self.capacity());
        let end = if capacity <= Self::HEAD { capacity } else { capacity.min(Self::span(len).end) };
        end - len
    }

    /// The list's end, for a tip that begins at a length of `first`.
    #[inline(always)]
    fn end(&mut self, first: usize) -> End<'_, T> {
        let next = match self.len < self.capacity() {
            // SAFETY: the capacity is above that position.
            true => unsafe { Self::address(self.bases, self.len) },
            false => ptr::dangling_mut(),
        };
        End {
            bases: self.bases,
            origin: next.wrapping_sub(first),
            list_len: &mut self.len,
            list: PhantomData,
        }
    }
}

impl<'a, T> Tip<'a, T> {
    /// It has room for `most` items, or for as many as the segments take.
    #[inline(always)]
    pub(crate) fn of(
        items: &'a mut Segmented<T>,
        tags: &'a mut Segmented<u8>,
        most: usize,
    ) -> Self {
        assert!(items.len <= tags.len, "the list of tags is no shorter");
        let (first, room) =
            (items.len, most.min(items.room_in_segment()).min(tags.room_in_segment()));
        Self {
            items: items.end(first),
            tags: tags.end(first),
            first,
            len: first,
            end: first + room,
        }
    }

    /// The length of the list of items.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The length of the list of tags.
    #[inline(always)]
    pub(crate) fn tag_count(&self) -> usize {
        *self.tags.list_len + (self.len - self.first)
    }

    /// The items from `position` on, all of which this tip must have pushed.
    #[inline(always)]
    pub(crate) fn pushed_from(&self, position: usize) -> &[T] {
        assert!(self.first <= position && position <= self.len, "the tip has pushed them");
        // SAFETY: these positions lie in the last segment, and hold items. A tip without one has a dangling
        // address for its first position.
        unsafe {
            slice::from_raw_parts(self.items.origin.wrapping_add(position), self.len - position)
        }
    }

    /// The number of items that may yet be pushed.
    #[inline(always)]
    pub(crate) fn room(&self) -> usize {
        self.end - self.len
    }

    #[inline(always)]
    pub(crate) fn has_room(&self) -> bool {
        self.len < self.end
    }

    /// Gives up the room for one item. There must be room.
    #[inline(always)]
    pub(crate) fn forgo_one(&mut self) {
        assert!(self.has_room(), "the tip has room");
        self.end -= 1;
    }

    #[inline(always)]
    pub(crate) fn forgo_all(&mut self) {
        self.end = self.len;
    }

    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> Option<&T> {
        // SAFETY: a position below the length holds an item.
        (position < self.len).then(|| unsafe { &*Segmented::address(self.items.bases, position) })
    }

    /// `None` from the length of the list of items on.
    #[inline(always)]
    pub(crate) fn tag(&self, position: usize) -> Option<u8> {
        // SAFETY: there are at least as many tags as items.
        (position < self.len).then(|| unsafe { *Segmented::address(self.tags.bases, position) })
    }

    /// There must be room.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T, tag: u8) {
        assert!(self.has_room(), "the tip has room");
        // SAFETY: each place is in the last segment of its list, and holds nothing.
        unsafe {
            self.items.origin.wrapping_add(self.len).write(item);
            self.tags.origin.wrapping_add(self.len).write(tag);
        }
        self.len += 1;
    }
}

impl<T> Drop for Tip<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        (*self.items.list_len, *self.tags.list_len) = (self.len, self.tag_count());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make_room<T>(list: &mut Segmented<T>) {
        if list.capacity() < list.len() + 50 {
            list.grow(list.len() + 50, |_| Ok::<_, ()>(())).unwrap().unwrap();
        }
    }

    #[test]
    fn tips_fill_two_lists_across_the_ends_of_their_segments() {
        const END: usize = 90_000;
        /// The tags that come before the first item's.
        const AHEAD: usize = 7;
        let (mut items, mut tags) = (Segmented::default(), Segmented::default());
        assert_eq!(Tip::of(&mut items, &mut tags, 30).room(), 0);
        make_room(&mut tags);
        (0..AHEAD).for_each(|at| tags.push(at as u8));
        while items.len() < END {
            make_room(&mut items);
            make_room(&mut tags);
            let first = items.len();
            let mut tip = Tip::of(&mut items, &mut tags, 30.min(END - first));
            for item in first..first + tip.room() {
                tip.push(item, (AHEAD + item) as u8);
                assert!(tip.pushed_from(first).iter().copied().eq(first..=item));
                assert_eq!((tip.get(item / 2), tip.get(item + 1)), (Some(&(item / 2)), None));
                assert_eq!((tip.tag(item), tip.tag(item + 1)), (Some(item as u8), None));
            }
            assert_eq!((tip.room(), tip.tag_count()), (0, AHEAD + tip.len()));
        }
        assert!(items.runs(0..END).flatten().copied().eq(0..END));
        assert!(
            tags.runs(0..tags.len()).flatten().copied().eq((0..AHEAD + END).map(|it| it as u8))
        );
    }
}
