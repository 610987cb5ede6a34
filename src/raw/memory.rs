//! Zeroed cache lines, atomic views of plain memory, and huge pages.

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicUsize;
use std::{ptr, slice};

pub(crate) type Line = [u8; 64];
const LINE: usize = size_of::<Line>();

pub(super) const HUGE_PAGE: usize = 2 << 20;

/// Cache lines that begin as zeros.
///
/// The block is aligned by hand, because for an aligned block the standard allocator writes every
/// zero itself, where for a plain one it can hand out pages that are zero already.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    block: Vec<u8>,
    /// The lines in use. They fit in `block` after its first aligned address.
    len: usize,
    first: usize,
}

impl Lines {
    /// The size of the block for `count` lines.
    #[inline]
    pub(crate) fn bytes_for(count: usize) -> usize {
        count.saturating_add(1).saturating_mul(LINE)
    }

    /// `None` if the allocator refuses.
    #[inline]
    pub(crate) fn zeroed(count: usize) -> Option<Self> {
        let bytes = Self::bytes_for(count);
        let layout = Layout::array::<u8>(bytes).ok()?;
        // SAFETY: the layout's size is not zero.
        let start = ptr::NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?.as_ptr();
        // SAFETY: these are `bytes` initialised bytes from the global allocator, aligned to 1.
        let block = unsafe { Vec::from_raw_parts(start, bytes, bytes) };
        advise_huge_pages(&block);
        Some(Self { block, len: count, first: start.addr().wrapping_neg() % LINE })
    }

    /// Becomes `count` lines of zeros, or returns false if the block is too small for that.
    #[inline]
    pub(crate) fn reset(&mut self, count: usize) -> bool {
        let fits = Self::bytes_for(count) <= self.block.len();
        self.len = if fits { count } else { 0 };
        self.fill([0; LINE]);
        fits
    }
}

/// A copy of the block would be aligned differently, so the lines are copied.
impl Clone for Lines {
    fn clone(&self) -> Self {
        let refused = || alloc::handle_alloc_error(Layout::for_value(&**self));
        let mut copy = Self::zeroed(self.len).unwrap_or_else(refused);
        copy.copy_from_slice(self);
        copy
    }
}

impl Deref for Lines {
    type Target = [Line];

    #[inline(always)]
    fn deref(&self) -> &[Line] {
        // SAFETY: `len` lines fit in the block from `first` on, and are initialised.
        unsafe { slice::from_raw_parts(self.block.as_ptr().add(self.first).cast(), self.len) }
    }
}

impl DerefMut for Lines {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Line] {
        // SAFETY: as in `deref`.
        unsafe {
            slice::from_raw_parts_mut(self.block.as_mut_ptr().add(self.first).cast(), self.len)
        }
    }
}

/// Appends `item` if it `is_wanted` and there is room. For an item that needs no dropping, being wanted
/// takes no branch.
#[inline(always)]
pub(crate) fn push_if<T>(list: &mut Vec<T>, item: T, is_wanted: bool) {
    let len = list.len();
    if len != list.capacity() && (is_wanted || !std::mem::needs_drop::<T>()) {
        // SAFETY: there is room for the item, which is written before the length covers it.
        unsafe {
            list.as_mut_ptr().add(len).write(item);
            list.set_len(len + usize::from(is_wanted));
        }
    }
}

/// Whether the system would give the process this number of further `bytes`, which are neither touched nor kept.
pub(crate) fn has_room_for(bytes: usize) -> bool {
    Layout::from_size_align(bytes.max(1), 1).is_ok_and(|layout| {
        // SAFETY: the layout's size is not zero.
        let block = std::ptr::NonNull::new(std::hint::black_box(unsafe { System.alloc(layout) }));
        // SAFETY: `System` has just given this block for this layout.
        block.inspect(|block| unsafe { System.dealloc(block.as_ptr(), layout) }).is_some()
    })
}

/// Lets several threads, or several loops of one, write to `words`.
#[inline]
pub(crate) fn atomic_words(words: &mut [usize]) -> &[AtomicUsize] {
    const { assert!(align_of::<AtomicUsize>() == align_of::<usize>()) };
    // SAFETY: the two types have one size, alignment and set of values, and the exclusive borrow
    // rules out any other kind of access meanwhile.
    unsafe { slice::from_raw_parts(words.as_mut_ptr().cast_const().cast(), words.len()) }
}

/// Asks the kernel to back a large list with huge pages, which spares most misses of the TLB.
#[inline]
pub(crate) fn advise_huge_pages<T>(list: &Vec<T>) {
    advise(list.as_ptr().cast(), list.capacity() * size_of::<T>());
}

#[cfg(all(target_os = "linux", not(miri)))]
#[inline]
pub(super) fn advise(start: *const u8, bytes: usize) {
    if bytes < HUGE_PAGE {
        return;
    }
    // SAFETY: `sysconf` has no preconditions.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) }.max(1) as usize;
    let before = start.addr() % page;
    let start = start.wrapping_sub(before);
    // SAFETY: this advice changes neither the contents nor the protection of any page. If it is
    // refused, the block keeps small pages.
    unsafe { libc::madvise(start.cast_mut().cast(), before + bytes, libc::MADV_HUGEPAGE) };
}

#[cfg(not(all(target_os = "linux", not(miri))))]
pub(super) fn advise(_start: *const u8, _bytes: usize) {}
