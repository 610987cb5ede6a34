//! Holds states that do not report their heap to `max_memory`, by the growth of the process.

use std::sync::Mutex;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use crate::error::{ErrorKind, Stop};
use crate::raw::{self, lock};

/// Less growth than this cannot be told from the system's rounding, or from code being paged in.
const LEAST_GROWTH: usize = 1 << 20;

/// A reading takes a few microseconds, so up to this many expansions pass between two.
const LONGEST_STRIDE: usize = 256;

/// Shared by all the threads of a query.
#[derive(Debug)]
pub(super) struct Gauge {
    max_memory: usize,
    /// The growth that is allowed.
    room: usize,
    /// The expansions that are left before the next reading.
    countdown: AtomicIsize,
    readings: Mutex<Readings>,
}

#[derive(Debug)]
struct Readings {
    /// The resident bytes when the gauge began. `None` if the system cannot tell.
    baseline: Option<usize>,
    growth: usize,
    stride: usize,
    /// The expansions so far.
    total: usize,
}

fn resident() -> Option<usize> {
    memory_stats::memory_stats().map(|stats| stats.physical_mem)
}

impl Gauge {
    pub(super) fn start(max_memory: usize, room: usize) -> Self {
        let readings =
            Mutex::new(Readings { baseline: resident(), growth: 0, stride: 1, total: 0 });
        Self { max_memory, room: room.max(LEAST_GROWTH), countdown: AtomicIsize::new(1), readings }
    }

    /// Notes work that may have allocated as much as so many expansions do.
    #[inline]
    pub(super) fn note(&self, expansions: isize) -> Result<(), Stop> {
        if self.countdown.fetch_sub(expansions, Relaxed) > expansions {
            Ok(())
        } else {
            self.read()
        }
    }

    #[cold]
    fn read(&self) -> Result<(), Stop> {
        let Readings { baseline, growth, stride, total } = &mut *lock(&self.readings);
        let was_short = *total < LONGEST_STRIDE;
        *total = total.saturating_add(*stride);
        let Some(baseline) = baseline else {
            // The first states may be empty ones of a type that does report its heap.
            return if was_short { Ok(()) } else { Err(cannot_tell()) };
        };
        let mut now = resident().unwrap_or(*baseline);
        if was_short && *total >= LONGEST_STRIDE {
            // States that reuse what was freed before the query would not show as growth.
            let before = std::mem::replace(&mut now, trimmed(*baseline));
            *baseline = baseline.saturating_sub(before.saturating_sub(now));
        } else if now.saturating_sub(*baseline) > self.room {
            // What an earlier pass has freed must not count against this one.
            now = trimmed(now);
        }
        let last = std::mem::replace(growth, now.saturating_sub(*baseline));
        // The next reading is due when the process has grown by a sixteenth of its room.
        let each = growth.saturating_sub(last) / *stride + 1;
        *stride = (self.room / 16 / each).clamp(1, LONGEST_STRIDE.min(2 * *stride));
        self.countdown.store(*stride as isize, Relaxed);
        if *growth > self.room { Err(Stop::MemoryLimit(self.max_memory)) } else { Ok(()) }
    }
}

/// The resident bytes once the allocator has given back what is free.
fn trimmed(otherwise: usize) -> usize {
    raw::return_free_memory();
    resident().unwrap_or(otherwise)
}

fn cannot_tell() -> Stop {
    let problem = "max_memory cannot be held: the states report no heap, and this system cannot tell \
                   how much memory is in use; implement `State::heap_size`, or use `max_states`";
    Stop::failed(ErrorKind::MemoryLimit, None, problem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_that_cannot_tell_refuses_the_limit() {
        let gauge = Gauge::start(1 << 30, 1 << 30);
        lock(&gauge.readings).baseline = None;
        let refusal = (0..1000).find_map(|_| gauge.note(1).err());
        assert_eq!(refusal, Some(cannot_tell()));
    }
}
