//! A list that grows without moving.
//!
//! A `Vec` that grows may be held twice for a moment, so under a memory limit it either wastes half
//! the room or has to guess how to spend the last of it. Here only the first segment moves, until it
//! has 64 KiB. Segments then double until one fills a huge page, and in the end each doubling of the
//! length takes four of them, so a long list wastes a quarter at most.
//!
//! A list of `Vec`s would be safe code, but a lookup in it takes twice the instructions.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::{fmt, iter, mem, ptr, slice};

use super::memory::{HUGE_PAGE, advise};

/// Where a segment's position 0 would lie. Only the positions that it covers may be used.
#[derive(Clone, Copy)]
struct Base(*mut u8);

/// Where a list's bases are: in its directory, or while that is empty, after the items of its only segment.
/// Either way a lookup takes the same few instructions, and no branch.
#[derive(Clone, Copy)]
pub(super) struct Bases(*const Base);

// SAFETY: these are only addresses. What holds one takes its auto traits from the items.
unsafe impl Send for Base {}
// SAFETY: likewise.
unsafe impl Sync for Base {}
// SAFETY: likewise.
unsafe impl Send for Bases {}
// SAFETY: likewise.
unsafe impl Sync for Bases {}

pub struct Segmented<T> {
    /// The positions below `len` hold items, and those below `capacity` are allocated.
    pub(super) len: usize,
    capacity: usize,
    /// A base for each `HEAD` positions.
    pub(super) bases: Bases,
    /// Empty while the first segment is the only one, and otherwise that has its full length.
    directory: Vec<Base>,
    items: PhantomData<T>,
}

impl<T> Default for Segmented<T> {
    #[inline]
    fn default() -> Self {
        let bases = Bases(ptr::dangling());
        Self { len: 0, capacity: 0, bases, directory: Vec::new(), items: PhantomData }
    }
}

impl<T> Segmented<T> {
    /// The full length of the first segment, and the room that it begins with.
    pub(super) const HEAD: usize = Self::items_in(64 << 10, 2, 1 << 14);
    const FIRST: usize = Self::items_in(1 << 10, 1, 1 << 6);

    /// The shortest segment that fills a huge page. Lookups at random are much slower without those.
    const HUGE: usize = Self::items_in(2 * HUGE_PAGE - 1, Self::HEAD, HUGE_PAGE);

    const fn items_in(bytes: usize, least: usize, most: usize) -> usize {
        match bytes.checked_div(size_of::<T>()) {
            Some(items) if items < least => least,
            Some(items) if items < most => 1 << items.ilog2(),
            _ => most,
        }
    }

    /// The positions of the segment that holds `position`.
    #[inline]
    pub(super) fn span(position: usize) -> Range<usize> {
        let length = 1 << (position / 4).max(position.clamp(Self::HEAD, Self::HUGE)).ilog2();
        let start = position & !(length - 1);
        start..start.saturating_add(length)
    }

    /// The block of the segment that has these `positions`.
    #[inline]
    fn layout(positions: &Range<usize>) -> Option<Layout> {
        let mut layout = Layout::array::<T>(positions.len()).ok()?;
        if positions.start == 0 {
            layout = layout.extend(Layout::new::<Base>()).ok()?.0;
        }
        let align = if layout.size() < HUGE_PAGE { 1 } else { HUGE_PAGE };
        Layout::from_size_align(layout.size().max(1), layout.align().max(align)).ok()
    }

    /// The size of a first segment that has room for `capacity` items, and then for its base.
    #[inline]
    fn head_bytes(capacity: usize) -> usize {
        Self::layout(&(0..capacity)).map_or(usize::MAX, |layout| layout.size())
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// # Safety
    ///
    /// `bases` must be the present ones of a list whose capacity is above `position`.
    #[inline(always)]
    pub(super) unsafe fn address(bases: Bases, position: usize) -> *mut T {
        // SAFETY: every allocated position has a base.
        let base = unsafe { *bases.0.wrapping_add(position / Self::HEAD) };
        let address = (base.0 as *mut T).wrapping_add(position);
        // Knowing this spares a test for each `Option` of an item. A debug build would only lose time by it.
        #[cfg(not(debug_assertions))]
        // SAFETY: it lies in a block.
        unsafe {
            std::hint::assert_unchecked(!address.is_null());
        }
        address
    }

    /// Takes one step towards room for `wanted` items. `claim` is asked first for the bytes that are to
    /// be allocated. Returns those that were freed, or `None` if the allocator refuses.
    #[inline]
    pub(crate) fn grow<E>(
        &mut self,
        wanted: usize,
        claim: impl FnOnce(usize) -> Result<(), E>,
    ) -> Result<Option<usize>, E> {
        if self.capacity < Self::HEAD {
            let capacity = wanted.max(4 * self.capacity).clamp(Self::FIRST, Self::HEAD);
            claim(Self::head_bytes(capacity))?;
            return Ok(self.move_head(capacity));
        }
        let span = Self::span(self.capacity);
        claim(
            span.len().saturating_mul(size_of::<T>()) + span.end / Self::HEAD * size_of::<Base>(),
        )?;
        Ok(self.add_segment(span))
    }

    /// Returns the bytes of the old head.
    #[inline]
    fn move_head(&mut self, capacity: usize) -> Option<usize> {
        let start = Self::allocate(&(0..capacity))?;
        let freed = if self.capacity == 0 { 0 } else { Self::head_bytes(self.capacity) };
        if self.capacity > 0 {
            // SAFETY: the old block holds `len` items, was allocated for its capacity, and is not used again.
            unsafe {
                let old = Self::address(self.bases, 0);
                start.copy_from_nonoverlapping(old, self.len);
                alloc::dealloc(old.cast(), Self::layout(&(0..self.capacity)).unwrap_unchecked());
            }
        }
        let base =
            start.wrapping_byte_add(Self::head_bytes(capacity) - size_of::<Base>()).cast::<Base>();
        // SAFETY: the layout of a first segment ends with room for a base.
        unsafe { base.write(Base(start.cast())) };
        (self.bases, self.capacity) = (Bases(base), capacity);
        Some(freed)
    }

    /// Returns the bytes of the old directory.
    #[cold]
    fn add_segment(&mut self, span: Range<usize>) -> Option<usize> {
        let mut directory = Vec::new();
        directory.try_reserve_exact(span.end / Self::HEAD).ok()?;
        directory.extend_from_slice(&self.directory);
        if directory.is_empty() {
            // SAFETY: the first segment is there.
            directory.push(unsafe { *self.bases.0 });
        }
        let base = Base(Self::allocate(&span)?.wrapping_sub(span.start).cast());
        directory.resize(span.end / Self::HEAD, base);
        let old = mem::replace(&mut self.directory, directory);
        (self.bases, self.capacity) = (Bases(self.directory.as_ptr()), span.end);
        Some(old.len() * size_of::<Base>())
    }

    #[inline]
    fn allocate(positions: &Range<usize>) -> Option<*mut T> {
        let layout = Self::layout(positions)?;
        // SAFETY: the layout's size is not zero.
        let start = ptr::NonNull::new(unsafe { alloc::alloc(layout) })?.as_ptr();
        advise(start, layout.size());
        Some(start.cast())
    }

    /// Keeps the memory.
    #[inline]
    pub(crate) fn truncate(&mut self, len: usize) {
        while mem::needs_drop::<T>() && len < self.len {
            let first = len.max(Self::span(self.len - 1).start);
            let count = mem::replace(&mut self.len, first) - first;
            // SAFETY: these items lie in one segment, and have just left the list.
            unsafe {
                ptr::slice_from_raw_parts_mut(Self::address(self.bases, first), count)
                    .drop_in_place();
            }
        }
        self.len = self.len.min(len);
    }

    /// There must be room.
    #[inline(always)]
    pub(crate) fn push(&mut self, item: T) {
        let len = self.len;
        assert!(len < self.capacity, "the list has room");
        // SAFETY: this position is allocated, and holds nothing.
        unsafe { Self::address(self.bases, len).write(item) };
        self.len = len + 1;
    }

    #[inline(always)]
    pub(crate) fn get(&self, position: usize) -> Option<&T> {
        // SAFETY: a position below the length holds an item.
        (position < self.len).then(|| unsafe { &*Self::address(self.bases, position) })
    }

    /// A lookup without a branch, which gives the last item for a position past it. There must be one.
    #[inline(always)]
    pub(crate) fn nearest<'a>(&'a self) -> impl Fn(usize) -> &'a T + Copy {
        let (bases, last) = (self.bases, self.len.checked_sub(1).expect("the list has an item"));
        // SAFETY: a position below the length holds an item.
        move |position| unsafe { &*Self::address(bases, position.min(last)) }
    }

    /// The items at `positions`, in slices of those that lie together.
    #[inline]
    pub(crate) fn runs(&self, mut positions: Range<usize>) -> impl Iterator<Item = &[T]> {
        assert!(positions.end <= self.len);
        iter::from_fn(move || {
            let first = Some(positions.start).filter(|&it| it < positions.end)?;
            let is_short = first / Self::HEAD == positions.end / Self::HEAD;
            positions.start = if is_short { positions.end } else { Self::span(first).end };
            let count = positions.start.min(positions.end) - first;
            // SAFETY: these positions lie in one segment, and hold items.
            Some(unsafe { slice::from_raw_parts(Self::address(self.bases, first), count) })
        })
    }

    /// Drops the first `count` items, and moves the others up.
    pub(crate) fn remove_first(&mut self, count: usize) {
        let (kept, bases) =
            (self.len.checked_sub(count).expect("the list has that many items"), self.bases);
        for to in 0..kept {
            // SAFETY: both positions hold items.
            unsafe { ptr::swap(Self::address(bases, to), Self::address(bases, to + count)) }
        }
        self.truncate(kept);
    }
}

impl<T> Drop for Segmented<T> {
    #[inline]
    fn drop(&mut self) {
        self.truncate(0);
        let mut span = 0..self.capacity.min(Self::HEAD);
        while span.start < self.capacity {
            // SAFETY: `allocate` gave this block for the items of `span`, which have been dropped.
            unsafe {
                let start = Self::address(self.bases, span.start).cast();
                alloc::dealloc(start, Self::layout(&span).unwrap_unchecked());
            }
            span = if span.end < self.capacity { Self::span(span.end) } else { span.end..span.end };
        }
    }
}

impl<T: Clone> Clone for Segmented<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        while copy.capacity < self.len {
            if !matches!(copy.grow(self.len, |_| Ok::<_, ()>(())), Ok(Some(_))) {
                alloc::handle_alloc_error(
                    Self::layout(&(0..self.len)).unwrap_or(Layout::new::<T>()),
                );
            }
        }
        self.runs(0..self.len).flatten().for_each(|item| copy.push(item.clone()));
        copy
    }
}

impl<T> Index<usize> for Segmented<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, position: usize) -> &T {
        self.get(position).expect("the position is in the list")
    }
}

impl<T> IndexMut<usize> for Segmented<T> {
    #[inline(always)]
    fn index_mut(&mut self, position: usize) -> &mut T {
        assert!(position < self.len, "the position is in the list");
        // SAFETY: a position below the length holds an item, and the list is borrowed exclusively.
        unsafe { &mut *Self::address(self.bases, position) }
    }
}

impl<T> fmt::Debug for Segmented<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Segmented").field("len", &self.len()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    fn push<T>(list: &mut Segmented<T>, item: T) {
        if list.len() == list.capacity() {
            list.grow(list.len() + 1, |_| Ok::<_, ()>(())).unwrap().unwrap();
        }
        list.push(item);
    }

    #[test]
    fn the_list_behaves_as_a_vec_and_wastes_a_quarter_at_most() {
        // So large an item makes the segments short.
        type Item = ([usize; 2047], Rc<()>);
        let (mut list, mut model, owners) = (Segmented::<Item>::default(), Vec::new(), Rc::new(()));
        let (mut next, mut longest) = (0.., 0);
        for (pushes, removed) in [(3, 1), (200, 0), (0, 1), (50, 97), (9, 150), (700, 713), (20, 7)]
        {
            for item in next.by_ref().take(pushes) {
                push(&mut list, ([item; _], Rc::clone(&owners)));
                model.push(item);
                longest = list.len().max(longest);
                assert!(list.capacity() <= longest + longest / 4 + Segmented::<Item>::HUGE);
            }
            list.remove_first(removed);
            model.drain(..removed);
            let items = (0..).map_while(|at| list.get(at).map(|item| item.0[0]));
            assert_eq!(Vec::from_iter(items), model);
            for at in 0..list.len() {
                let end = list.len().min(at + 9);
                assert!(list.runs(at..end).flatten().map(|item| &item.0[0]).eq(&model[at..end]));
            }
            assert_eq!(Rc::strong_count(&owners), 1 + model.len());
        }
        drop(list);
        assert_eq!(Rc::strong_count(&owners), 1);
    }

    #[test]
    fn items_may_have_no_size() {
        let mut list = Segmented::default();
        (0..100_000).for_each(|_| push(&mut list, ()));
        list.truncate(7);
        (0..100_000).for_each(|_| push(&mut list, ()));
        assert_eq!((list.get(100_006), list.get(100_007)), (Some(&()), None));
    }
}
