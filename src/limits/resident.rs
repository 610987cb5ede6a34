//! Holds the resident memory of the whole process to `max_process_memory`.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crate::error::{ErrorKind, Stop};

/// The time between two readings. One takes a few microseconds, and in this time a thread can touch no more
/// than a megabyte or two of new memory.
const INTERVAL_MICROS: u64 = 200;

/// Shared by all the threads of a query.
#[derive(Debug)]
pub(super) struct Gauge {
    limit: usize,
    /// When the next reading is due, in microseconds since the query began.
    due: AtomicU64,
}

impl Gauge {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, due: AtomicU64::new(0) }
    }

    /// Takes a reading if one is due, now that the query has run for the `elapsed` time.
    pub(super) fn check(&self, elapsed: Duration) -> Result<(), Stop> {
        let now = elapsed.as_micros() as u64;
        if now >= self.due.load(Relaxed) {
            self.judge(memory_stats::memory_stats().map(|stats| stats.physical_mem))?;
            self.due.store(now + INTERVAL_MICROS, Relaxed);
        }
        Ok(())
    }

    fn judge(&self, resident: Option<usize>) -> Result<(), Stop> {
        let problem = "max_process_memory cannot be held, because the system does not tell how much \
                       memory the process has; use `max_memory` or `max_states`";
        match resident {
            // A running process has some memory, so 0 is a reading that has failed.
            None | Some(0) => Err(Stop::failed(ErrorKind::MemoryLimit, None, problem)),
            Some(bytes) if bytes >= self.limit => Err(Stop::ProcessMemoryLimit(self.limit)),
            Some(_) => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_that_fails_is_an_error() {
        let gauge = Gauge::new(1 << 30);
        assert_eq!(gauge.judge(Some(1 << 20)), Ok(()));
        for failed in [None, Some(0)] {
            assert!(gauge.judge(failed).unwrap_err().to_string().contains("does not tell"));
        }
    }
}
