//! Counts what a query uses, holds it to its limits, and reports its progress.

mod limits;
mod memory;
mod resident;
mod timer;

use std::sync::atomic::Ordering::Relaxed;
#[cfg(feature = "cluster")]
use std::sync::{Arc, OnceLock};

pub(crate) use self::limits::Limits;
use self::memory::Heap;
pub(crate) use self::memory::bytes_of;
pub(crate) use self::timer::Call;
use self::timer::Timer;
use crate::answer::Statistics;
use crate::error::{Error, Stop};

/// Expansions between two reports of progress within a layer.
const REPORT_EVERY: u64 = 1 << 16;

/// Holds an error once another process of the cluster has stopped.
#[cfg(feature = "cluster")]
type Alarm = Option<Arc<OnceLock<Stop>>>;
#[cfg(not(feature = "cluster"))]
type Alarm = Option<std::convert::Infallible>;

/// A [`Meter`] as a `Search` owns it, with the type of its progress callback.
#[derive(Clone, Debug)]
pub struct Metered<Progress: ?Sized> {
    pub(crate) limits: Limits,
    pub(crate) statistics: Statistics,
    /// The depth within which the query has ruled out a goal, for its errors.
    pub(crate) complete_depth: Option<usize>,
    /// Bytes held now, and the most that may be: `max_memory`, unless the store plans its own.
    held: usize,
    ceiling: usize,
    heap: Heap,
    /// The most states that may be visited: `max_states`, or less for one pass of a query.
    budget: u64,
    timer: Option<Timer>,
    alarm: Alarm,
    /// The expansions that are left before the next report; `None` without a callback.
    until_report: Option<u64>,
    progress: Progress,
}

/// What engines and stores are handed.
pub type Meter<'a> = Metered<dyn FnMut(&Statistics) + 'a>;

/// A meter without a callback, which can go to another thread.
pub(crate) type Silent = Metered<fn(&Statistics)>;

impl Silent {
    #[inline]
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            ceiling: limits.max_memory,
            budget: limits.max_states,
            limits,
            statistics: Statistics::default(),
            complete_depth: None,
            held: 0,
            heap: Heap::Unseen,
            timer: None,
            alarm: None,
            until_report: None,
            progress: |_| {},
        }
    }
}

/// Runs work that is outside any query, such as rebuilding an answer's path.
pub(crate) fn unlimited<T>(
    work: impl FnOnce(&mut Meter<'_>) -> Result<T, Stop>,
) -> Result<T, Error> {
    work(&mut Silent::new(Limits::NONE)).map_err(|stop| Error::new(stop, None))
}

impl<Progress> Metered<Progress> {
    pub(crate) fn reporting_to<P>(self, progress: P) -> Metered<P> {
        let Self {
            limits,
            statistics,
            complete_depth,
            held,
            ceiling,
            heap,
            budget,
            timer,
            alarm,
            ..
        } = self;
        let until_report = Some(REPORT_EVERY);
        Metered {
            limits,
            statistics,
            complete_depth,
            held,
            ceiling,
            heap,
            budget,
            timer,
            alarm,
            until_report,
            progress,
        }
    }
}

impl Meter<'_> {
    /// Starts a query that inherits `held` bytes of buffers.
    #[inline]
    pub(crate) fn begin(&mut self, held: usize) {
        self.statistics = Statistics { bytes: held, ..Statistics::default() };
        (self.complete_depth, self.alarm) = (None, None);
        (self.held, self.heap) = (held, Heap::Unseen);
        (self.ceiling, self.budget) = (self.limits.max_memory, self.limits.max_states);
        self.timer = self.limits.timeout.map(Timer::start);
        self.until_report = self.until_report.and(Some(REPORT_EVERY));
    }

    /// Begins the count of states anew, in a query that now holds `held` bytes.
    pub(crate) fn begin_pass(&mut self, held: usize, budget: u64) {
        (self.held, self.budget) = (held, budget.min(self.limits.max_states));
        (self.statistics.visited, self.statistics.depth) = (0, 0);
    }

    /// A meter with the same limits, time and memory, which has counted no states.
    pub(crate) fn fork(&self) -> Silent {
        let Self { held, ceiling, ref timer, ref alarm, .. } = *self;
        let (timer, alarm, heap) = (timer.clone(), Alarm::clone(alarm), self.heap.clone());
        Metered { held, ceiling, heap, timer, alarm, ..Silent::new(self.limits.clone()) }
    }

    /// A [`fork`](Self::fork) for work that is done only as far as so many more `bytes` allow.
    #[inline]
    pub(crate) fn fork_within(&self, bytes: usize) -> Silent {
        Metered { held: 0, ceiling: bytes, heap: Heap::Reported, ..self.fork() }
    }

    #[cfg(feature = "cluster")]
    pub(crate) fn listen_for(&mut self, alarm: Arc<OnceLock<Stop>>) {
        self.alarm = Some(alarm);
    }

    pub(crate) fn error(&self, stop: Stop) -> Error {
        Error::new(stop, self.complete_depth)
    }

    /// `usual`, or `low` in a test that has asked for low thresholds.
    #[inline]
    pub(crate) fn threshold<T>(&self, usual: T, low: T) -> T {
        if self.limits.low_thresholds { low } else { usual }
    }

    /// Whether polling can fail, so that a hot loop can ask once.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.timer.is_some()
            || self.limits.cancel_flag.is_some()
            || self.alarm.is_some()
            || matches!(self.heap, Heap::Gauged(_))
    }

    /// Checks the timeout, the cancel flag, a heap that is not reported, and whether another process has stopped.
    #[inline]
    pub(crate) fn poll(&self) -> Result<(), Stop> {
        self.poll_flag()?;
        self.timer.as_ref().map_or(Ok(()), |timer| timer.read().map(drop))?;
        self.heap.note(32)?;
        self.poll_alarm()
    }

    /// As [`poll`](Self::poll), in a loop of such calls, where the clock need not be read each time.
    #[inline(always)]
    pub(crate) fn poll_before(&mut self, call: Call) -> Result<(), Stop> {
        self.poll_flag()?;
        self.timer.as_mut().map_or(Ok(()), |timer| timer.before(call))?;
        self.heap.note(1)?;
        self.poll_alarm()
    }

    #[inline]
    fn poll_alarm(&self) -> Result<(), Stop> {
        #[cfg(feature = "cluster")]
        if let Some(stop) = self.alarm.as_ref().and_then(|alarm| alarm.get()) {
            return raise(stop);
        }
        Ok(())
    }

    #[inline]
    fn poll_flag(&self) -> Result<(), Stop> {
        match &self.limits.cancel_flag {
            Some(flag) if flag.load(Relaxed) => Err(Stop::Cancelled),
            _ => Ok(()),
        }
    }

    /// The states that may yet be visited.
    #[inline]
    pub(crate) fn states_left(&self) -> u64 {
        self.budget - self.statistics.visited
    }

    /// Counts as many of `states` as the limit allows, and fails if that is not all.
    #[inline]
    pub(crate) fn count_visited(&mut self, states: u64) -> Result<(), Stop> {
        let left = self.states_left();
        self.statistics.visited += states.min(left);
        if states <= left { Ok(()) } else { Err(Stop::StateLimit(self.limits.max_states)) }
    }

    #[inline]
    pub(crate) fn count_expanded(&mut self, states: u64) {
        self.statistics.expanded += states;
        self.note_expanded(states);
    }

    /// Reports progress when it is due, for expansions that the statistics leave out.
    #[inline]
    pub(crate) fn note_expanded(&mut self, states: u64) {
        if let Some(left) = &mut self.until_report {
            *left = left.saturating_sub(states);
            if *left == 0 {
                self.report();
            }
        }
    }

    /// Records that the layers are whole through `depth`.
    #[inline]
    pub(crate) fn complete(&mut self, depth: usize) {
        (self.complete_depth, self.statistics.depth) = (Some(depth), depth);
        if self.until_report.is_some() {
            self.report();
        }
    }

    pub(crate) fn report(&mut self) {
        self.until_report = self.until_report.and(Some(REPORT_EVERY));
        (self.progress)(&self.statistics);
    }
}

#[cfg(feature = "cluster")]
#[cold]
fn raise(stop: &Stop) -> Result<(), Stop> {
    Err(stop.clone())
}
