//! What a search takes in memory and in reads, on spaces of awkward shapes.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use statewave::{ErrorKind, Packed, Search, State};

use crate::allocator::{Counting, peak_of};
use crate::cube::Cube;
use crate::temporary::temporary;

const LEAST: usize = 256 << 10;

thread_local! {
    /// The large allocations that this thread may make before one is refused.
    static ALLOWED: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

// SAFETY: every call is passed to `Counting` unchanged, or fails as an allocator may.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= 8 << 10 && ALLOWED.replace(ALLOWED.get().wrapping_sub(1)) == 0 {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promises are `Counting`'s.
        unsafe { Counting.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { Counting.dealloc(block, layout) }
    }
}

/// Rows of 10 places, with moves in four directions. Each row has a move back to a far earlier one.
/// With `fan`, place 0 also has moves to so many places past the last row, which have none.
struct Strip {
    rows: u64,
    fan: u64,
    /// Turns a place into its word, and back.
    scatter: [fn(u64) -> u64; 2],
    on_canonical: Box<dyn Fn() + Sync>,
}

const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
const INVERSE: u64 = 0xf1de_83e1_9937_733d;
const EVENLY: [fn(u64) -> u64; 2] = [|it| it.wrapping_mul(ODD), |it| it.wrapping_mul(INVERSE)];
/// Interpolation is of no use on these: a few words are far above all the rest.
#[cfg(target_os = "linux")]
const UNEVENLY: [fn(u64) -> u64; 2] = [
    |it| u64::from((it as u32).wrapping_mul(ODD as u32)) << 8 | u64::from(it % 64 == 0) << 63,
    |it| ((it >> 8) as u32).wrapping_mul(INVERSE as u32).into(),
];

fn strip(rows: u64, fan: u64) -> Strip {
    Strip { rows, fan, scatter: EVENLY, on_canonical: Box::new(|| {}) }
}

impl State<Strip> for u64 {
    fn neighbours(&self, strip: &Strip, mut emit: impl FnMut(Self)) {
        let (at, end) = (*self, 10 * strip.rows);
        if at == 0 {
            (end..end + strip.fan).for_each(&mut emit);
        }
        let sideways = [at - u64::from(at % 10 > 0), at + u64::from(at % 10 < 9)];
        let back = at.is_multiple_of(10).then_some(at / 3);
        let moves = sideways.into_iter().chain([at.saturating_sub(10), at + 10]).chain(back);
        moves.filter(|&next| at.max(next) < end).for_each(emit);
    }

    fn canonical(self, strip: &Strip) -> Self {
        (strip.on_canonical)();
        self
    }
}

impl Packed<Strip> for u64 {
    type Word = u64;

    fn pack(&self, strip: &Strip) -> u64 {
        strip.scatter[0](*self)
    }

    fn unpack(word: u64, strip: &Strip) -> Self {
        strip.scatter[1](word)
    }
}

/// The bytes that a count of `strip` reads for each place of its rows, in the least memory.
#[cfg(target_os = "linux")]
fn bytes_read_a_state(strip: &Strip) -> u64 {
    let read = || {
        let counts = std::fs::read_to_string("/proc/thread-self/io").unwrap();
        counts.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
    };
    let (folder, before, states) = (temporary(), read(), 10 * strip.rows + strip.fan);
    let layers = Search::new(strip).on_disk(&folder, "strip").max_memory(LEAST).layer_sizes([0]);
    assert_eq!(layers.unwrap().total(), states);
    (read() - before) / (10 * strip.rows)
}

/// A block is 1 KiB. The states before may be many thin layers, or one wide one.
#[test]
#[cfg(target_os = "linux")]
fn a_thin_layer_reads_a_few_blocks_however_many_states_came_before() {
    for scatter in [EVENLY, UNEVENLY] {
        let of = |rows, fan| bytes_read_a_state(&Strip { scatter, ..strip(rows, fan) });
        let (long, after_wide) = (of(8_000, 0), of(2_000, 1 << 18));
        assert!(long < 3_000 && after_wide < 4_500, "{long} {after_wide}");
    }
}

#[test]
fn one_state_with_millions_of_neighbours_stays_within_max_memory() {
    for (fan, scatter) in [(200_000, EVENLY), (20_000_000, [|it| it, |it| it])] {
        let (strip, folder) = (Strip { scatter, ..strip(1, fan) }, temporary());
        let search = Search::new(&strip).on_disk(&folder, "fan").max_memory(LEAST);
        let (peak, layers) = peak_of(|| search.max_depth(1).layer_sizes([0]));
        assert_eq!(layers.unwrap().sizes(), [1, fan + 1]);
        assert!(peak <= LEAST, "{peak}");
    }
}

#[test]
fn neighbours_are_dropped_within_a_batch_of_cancelling() {
    // The first call is for the start. The path is traced after 100,000 more.
    for cancel_at in [10_000, 110_000] {
        let (flag, calls) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicU64::new(0)));
        let (raised, counted) = (Arc::clone(&flag), Arc::clone(&calls));
        let on_canonical =
            Box::new(move || raised.store(counted.fetch_add(1, Relaxed) >= cancel_at, Relaxed));
        let (strip, folder) = (Strip { on_canonical, ..strip(1, 100_000) }, temporary());
        let mut search = Search::new(&strip).on_disk(&folder, "fan").cancel_flag(flag);
        assert_eq!(search.bfs([0], |&at| at == 1).unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(calls.load(Relaxed) <= cancel_at + 4096);
    }
}

#[test]
fn a_query_succeeds_under_its_own_bytes_and_every_larger_limit() {
    for cube in [Cube::of(0), Cube::of(13)] {
        let bytes_under = |limit: Option<usize>| {
            let folder = temporary();
            let search = Search::new(&cube).on_disk(&folder, "cube");
            #[cfg(feature = "parallel")]
            let search = search.threads(5);
            let mut search = search;
            search.set_max_memory(limit);
            let outcome = search.bfs([0], |&corner| corner.count_ones() == 13).unwrap();
            assert_eq!(outcome.distance(), (cube.axes == 13).then_some(13));
            search.statistics().bytes
        };
        let larger = std::iter::successors(Some(LEAST), |&it| it.checked_add(it / 2));
        for limit in larger.chain([bytes_under(None), usize::MAX - 1]) {
            bytes_under(Some(limit));
        }
    }
}

#[test]
fn any_large_allocation_may_fail_and_the_search_resumes() {
    let strip = strip(40, 30_000);
    // Every one of the first few dozen, and then ever fewer.
    for allowed in std::iter::successors(Some(0), |&it| Some(it + 1 + it / 24)) {
        let folder = temporary();
        let mut search = Search::new(&strip).on_disk(&folder, "strip").max_memory(1 << 20);
        ALLOWED.set(allowed);
        search.set_max_depth(3);
        let first = search.layer_sizes([0]).map(drop);
        search.set_max_depth(None);
        let second = search.bfs([0], |&at| at == 399).map(drop);
        if ALLOWED.replace(usize::MAX) <= allowed {
            break;
        }
        // The audit does without a list that it cannot have.
        assert!(first.and(second).err().is_none_or(|it| it.kind() == ErrorKind::OutOfMemory));
        assert_eq!(search.layer_sizes([0]).unwrap().total(), 30_400);
    }
}
