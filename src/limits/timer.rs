//! The limits that go by the clock: the timeout, and the readings of the process's memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::resident::Gauge;
use crate::error::Stop;

/// The kinds of call into the user's code. One may be quick where another is slow.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Expansion,
    GoalTest,
    LowerBound,
}

#[derive(Clone, Debug)]
pub(super) struct Timer {
    timeout: Option<Duration>,
    gauge: Option<Arc<Gauge>>,
    /// `None` on a system that has no clock.
    started: Option<Instant>,
    strides: [Stride; 3],
}

impl Timer {
    /// `None` if neither limit is set. The clock is then never read.
    #[inline]
    pub(super) fn start(timeout: Option<Duration>, max_process_memory: usize) -> Option<Self> {
        let gauge =
            (max_process_memory < usize::MAX).then(|| Arc::new(Gauge::new(max_process_memory)));
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        (timeout.is_some() || gauge.is_some()).then(|| Self {
            timeout,
            gauge,
            started: has_clock.then(Instant::now),
            strides: [Stride::FIRST; _],
        })
    }

    /// The time so far, if the query is within both limits.
    pub(super) fn read(&self) -> Result<Duration, Stop> {
        let elapsed = self.started.map(|started| started.elapsed());
        if let Some(timeout) = self.timeout
            && elapsed.ok_or(Stop::NoClock)? >= timeout
        {
            return Err(Stop::Timeout(timeout));
        }
        let elapsed = elapsed.unwrap_or_default();
        self.gauge.as_ref().map_or(Ok(()), |gauge| gauge.check(elapsed)).map(|()| elapsed)
    }

    #[inline]
    pub(super) fn before(&mut self, call: Call) -> Result<(), Stop> {
        match &mut self.strides[call as usize].countdown {
            1 => self.read().map(|elapsed| self.strides[call as usize].restart(elapsed)),
            countdown => {
                *countdown -= 1;
                Ok(())
            }
        }
    }
}

/// Reading the clock costs about as much as a cheap call, so it is read less often while calls are
/// quick, and before each once they are slow.
#[derive(Clone, Copy, Debug)]
struct Stride {
    last_reading: Option<Duration>,
    length: u32,
    countdown: u32,
}

impl Stride {
    const FIRST: Self = Self { last_reading: None, length: 1, countdown: 1 };
    const QUICK: Duration = Duration::from_micros(100);
    const LONGEST: u32 = 16;

    fn restart(&mut self, elapsed: Duration) {
        let is_quick = self.last_reading.is_some_and(|last| elapsed < last + Self::QUICK);
        let length = if is_quick { (self.length * 2).min(Self::LONGEST) } else { 1 };
        *self = Self { last_reading: Some(elapsed), length, countdown: length };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Error, ErrorKind};

    fn timer(timeout: Duration) -> Timer {
        Timer::start(Some(timeout), usize::MAX).unwrap()
    }

    #[test]
    fn the_clock_is_read_less_often_only_while_calls_are_quick() {
        let mut stride = Stride::FIRST;
        let lengths = [0, 1, 2, 3, 4, 5, 105, 106, 500].map(|micros| {
            stride.restart(Duration::from_micros(micros));
            stride.countdown
        });
        assert_eq!(lengths, [1, 2, 4, 8, 16, 16, 1, 2, 1]);
        assert_eq!(timer(Duration::ZERO).read(), Err(Stop::Timeout(Duration::ZERO)));
    }

    #[test]
    fn a_timeout_without_a_clock_is_an_error() {
        let mut timer = Timer { started: None, ..timer(Duration::MAX) };
        let stop = timer.before(Call::Expansion).unwrap_err();
        assert_eq!(Error::new(stop, None).kind(), ErrorKind::NoClock);
    }
}
