//! An allocator that measures the peak of live bytes, and can be made to run out.

#![allow(dead_code, reason = "each program uses a part")]
#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Install it with `#[global_allocator]`. It counts only on a thread that is inside one of the
/// functions below, so tests may run side by side and timings are not disturbed.
pub struct Counting;

#[derive(Clone, Copy)]
struct Tally {
    live: isize,
    peak: isize,
    ration: isize,
    /// The large allocations so far, and which of them is refused.
    large: usize,
    refused: usize,
}

impl Tally {
    const UNLIMITED: Self =
        Self { live: 0, peak: 0, ration: isize::MAX, large: 0, refused: usize::MAX };

    fn over<T>(self, work: impl FnOnce() -> T) -> (Self, T) {
        replace_tally(Some(self));
        let result = work();
        (replace_tally(None).expect("measurements do not nest"), result)
    }
}

const LARGE: isize = 8 << 10;

/// For Windows with MinGW, Rust 1.89 takes a thread's locals from this allocator. Counting the slot itself would
/// recurse without end, so it has an alignment of its own, by which [`admit`] knows it.
#[repr(align(256))]
struct Slot(Cell<Option<Tally>>);

thread_local! {
    static TALLY: Slot = const { Slot(Cell::new(None)) };
}

fn replace_tally(tally: Option<Tally>) -> Option<Tally> {
    TALLY.with(|slot| slot.0.replace(tally))
}

/// The most bytes that `work` held at once, and its result.
pub fn peak_of<T>(work: impl FnOnce() -> T) -> (usize, T) {
    rationed(isize::MAX as usize, work)
}

/// As [`peak_of`], but an allocation that would pass `bytes` fails.
pub fn rationed<T>(bytes: usize, work: impl FnOnce() -> T) -> (usize, T) {
    let (tally, result) = Tally { ration: bytes as isize, ..Tally::UNLIMITED }.over(work);
    (tally.peak as usize, result)
}

/// Refuses one allocation of 8 KiB or more, after sparing this number of them. Returns whether it came to that.
pub fn refusing_after<T>(allowed: usize, work: impl FnOnce() -> T) -> (bool, T) {
    let (tally, result) = Tally { refused: allowed, ..Tally::UNLIMITED }.over(work);
    (tally.large > allowed, result)
}

static COUNTS_ALL: AtomicBool = AtomicBool::new(false);
/// The live bytes of every thread, and their peak.
static ALL: Mutex<(isize, isize)> = Mutex::new((0, 0));

/// As [`peak_of`], over every thread. Nothing else may run meanwhile.
pub fn peak_of_all_threads<T>(work: impl FnOnce() -> T) -> (usize, T) {
    *ALL.lock().unwrap() = (0, 0);
    COUNTS_ALL.store(true, Relaxed);
    let result = work();
    COUNTS_ALL.store(false, Relaxed);
    (ALL.lock().unwrap().1 as usize, result)
}

/// Records a change in the live bytes of a block with this `layout`, or returns false if it is refused.
fn admit(layout: Layout, change: isize) -> bool {
    if layout.align() == align_of::<Slot>() {
        return true;
    }
    if COUNTS_ALL.load(Relaxed)
        && let Ok(mut all) = ALL.lock()
    {
        *all = (all.0 + change, all.1.max(all.0 + change));
    }
    let Some(mut tally) = TALLY.with(|slot| slot.0.get()) else { return true };
    let is_refused = change >= LARGE && tally.large == tally.refused;
    tally.large += usize::from(change >= LARGE);
    let allowed = !is_refused && tally.live + change <= tally.ration;
    if allowed {
        tally.live += change;
        tally.peak = tally.peak.max(tally.live);
    }
    replace_tally(Some(tally));
    allowed
}

// SAFETY: every call is passed to `System` unchanged, or fails as an allocator may.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !admit(layout, layout.size() as isize) {
            return ptr::null_mut();
        }
        // SAFETY: the caller's promises are `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if !admit(layout, layout.size() as isize) {
            return ptr::null_mut();
        }
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        admit(layout, -(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    /// Counted as growth in place, which is how the system allocator grows a large block.
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if !admit(layout, size as isize - layout.size() as isize) {
            return ptr::null_mut();
        }
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }
}
