//! The bounds that a user sets on a query.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::Cause;

/// A limit that is not set is at its type's maximum, which no search reaches.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) max_depth: usize,
    pub(crate) max_states: u64,
    pub(crate) max_memory: usize,
    pub(crate) timeout: Option<Duration>,
    pub(crate) cancel_flag: Option<Arc<AtomicBool>>,
}

impl Limits {
    pub(crate) const NONE: Self = Self {
        max_depth: usize::MAX,
        max_states: u64::MAX,
        max_memory: usize::MAX,
        timeout: None,
        cancel_flag: None,
    };

    #[inline]
    pub(crate) fn check_cancelled(&self) -> Result<(), Cause> {
        match &self.cancel_flag {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(Cause::Cancelled),
            _ => Ok(()),
        }
    }
}

/// A running timeout. Reading the clock costs about as much as a cheap expansion, so it is read
/// less often while expansions are quick, and before each once they are slow.
#[derive(Clone, Debug)]
pub(crate) struct Timer {
    timeout: Duration,
    started: Instant,
    last_reading: Option<Duration>,
    stride: u32,
    countdown: u32,
}

impl Timer {
    const QUICK: Duration = Duration::from_micros(100);
    const MAX_STRIDE: u32 = 16;

    pub(crate) fn start(timeout: Duration) -> Self {
        let started = Instant::now();
        Self { timeout, started, last_reading: None, stride: 1, countdown: 1 }
    }

    pub(crate) fn check(&self) -> Result<(), Cause> {
        self.judge(self.started.elapsed())
    }

    #[inline]
    pub(crate) fn check_expansion(&mut self) -> Result<(), Cause> {
        self.countdown -= 1;
        if self.countdown == 0 { self.read() } else { Ok(()) }
    }

    fn read(&mut self) -> Result<(), Cause> {
        self.note(self.started.elapsed())
    }

    fn note(&mut self, elapsed: Duration) -> Result<(), Cause> {
        // The first reading has no expansion behind it to judge by.
        let quick = self.last_reading.is_some_and(|last| elapsed < last + Self::QUICK);
        self.stride = if quick { (self.stride * 2).min(Self::MAX_STRIDE) } else { 1 };
        self.countdown = self.stride;
        self.last_reading = Some(elapsed);
        self.judge(elapsed)
    }

    fn judge(&self, elapsed: Duration) -> Result<(), Cause> {
        if elapsed < self.timeout { Ok(()) } else { Err(Cause::Timeout(self.timeout)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_clock_is_read_less_often_only_while_expansions_are_quick() {
        let mut timer = Timer::start(Duration::from_secs(1));
        let strides = [0, 1, 2, 3, 4, 5, 105, 106, 500].map(|micros| {
            timer.note(Duration::from_micros(micros)).unwrap();
            timer.countdown
        });
        assert_eq!(strides, [1, 2, 4, 8, 16, 16, 1, 2, 1]);
        assert_eq!(timer.note(timer.timeout), Err(Cause::Timeout(timer.timeout)));
    }
}
