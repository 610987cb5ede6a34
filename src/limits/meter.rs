//! Counts what a query uses, polls its limits, and reports its progress.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::ledger::Ledger;
use super::thresholds::Thresholds;
use super::timer::{Call, Timer};
use crate::counts::Statistics;
use crate::error::{Error, Measure, Stop};

/// Expansions between two reports of progress within a layer.
const REPORT_EVERY: u64 = 1 << 16;

/// The bounds that a user sets. One that is not set is at its type's maximum, which no search reaches.
#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) max_depth: usize,
    /// `max_depth` as `max_cost` was given it, with its fraction.
    pub(crate) max_cost: Option<CostLimit>,
    pub(crate) allows_overestimates: bool,
    pub(crate) max_states: u64,
    pub(crate) max_memory: usize,
    pub(crate) max_process_memory: usize,
    pub(crate) timeout: Option<Duration>,
    pub(crate) cancel_flag: Option<Arc<AtomicBool>>,
}

/// A limit on a cost of any type.
#[derive(Clone, Copy, Debug)]
pub enum CostLimit {
    Whole(u64),
    Real(f64),
}

impl Limits {
    /// The most that a path may cost. Fails if that is negative or NaN.
    #[inline]
    pub(crate) fn cost_limit(&self) -> Result<Option<CostLimit>, Stop> {
        match self.max_cost {
            Some(CostLimit::Real(limit)) if limit < 0.0 || limit.is_nan() => {
                Err(Stop::BAD_MAX_COST)
            }
            Some(limit) => Ok(Some(limit)),
            None => {
                Ok((self.max_depth < usize::MAX).then_some(CostLimit::Whole(self.max_depth as u64)))
            }
        }
    }
}

/// All that can stop a query between two states.
#[derive(Clone, Debug)]
struct Watch {
    timer: Option<Timer>,
    /// Holds an error once another process of the cluster has stopped.
    alarm: Option<Arc<OnceLock<Stop>>>,
}

/// A [`Meter`] as a `Search` owns it, with the type of its progress callback.
#[derive(Clone, Debug)]
pub struct Metered<Progress: ?Sized> {
    pub(crate) limits: Limits,
    pub(crate) thresholds: &'static Thresholds,
    pub(crate) ledger: Arc<Ledger>,
    /// The statistics, but for `bytes`, which the ledger knows.
    pub(crate) counts: Statistics,
    /// The depth within which the query has ruled out a goal, for its errors.
    pub(crate) complete_depth: Option<usize>,
    /// What the query's depths measure.
    pub(crate) measure: Measure,
    /// The most states that may be visited: `max_states`, or less for one pass of a query.
    budget: u64,
    watch: Watch,
    /// The expansions that are left before the next report; `None` without a callback.
    until_report: Option<u64>,
    progress: Progress,
}

/// What engines and stores are handed.
pub type Meter<'a> = Metered<dyn FnMut(&Statistics) + 'a>;

/// A meter without a callback, which can go to another thread.
pub type WorkerMeter = Metered<fn(&Statistics)>;

impl Watch {
    const NONE: Self = Self { timer: None, alarm: None };
}

impl WorkerMeter {
    #[inline]
    pub(crate) fn unlimited() -> Self {
        let limits = Limits {
            max_depth: usize::MAX,
            max_cost: None,
            allows_overestimates: false,
            max_states: u64::MAX,
            max_memory: usize::MAX,
            max_process_memory: usize::MAX,
            timeout: None,
            cancel_flag: None,
        };
        Self::new(limits, &Thresholds::USUAL, Ledger::within(usize::MAX))
    }

    #[inline]
    fn new(limits: Limits, thresholds: &'static Thresholds, ledger: Arc<Ledger>) -> Self {
        Self {
            budget: limits.max_states,
            limits,
            thresholds,
            ledger,
            counts: Statistics::default(),
            complete_depth: None,
            measure: Measure::Moves,
            watch: Watch::NONE,
            until_report: None,
            progress: |_| {},
        }
    }
}

/// Runs work that is outside any query, such as rebuilding an answer's path.
pub(crate) fn unlimited<T>(
    work: impl FnOnce(&mut Meter<'_>) -> Result<T, Stop>,
) -> Result<T, Error> {
    work(&mut WorkerMeter::unlimited()).map_err(|stop| Error::new(stop, None))
}

impl<Progress> Metered<Progress> {
    pub(crate) fn reporting_to<P>(self, progress: P) -> Metered<P> {
        Metered {
            limits: self.limits,
            thresholds: self.thresholds,
            ledger: self.ledger,
            counts: self.counts,
            complete_depth: self.complete_depth,
            measure: self.measure,
            budget: self.budget,
            watch: self.watch,
            until_report: Some(REPORT_EVERY),
            progress,
        }
    }
}

impl<Progress: ?Sized> Metered<Progress> {
    pub(crate) fn statistics(&self) -> Statistics {
        Statistics { bytes: self.ledger.peak(), ..self.counts }
    }

    /// Leaves the claims so far to an answer, which has taken their memory.
    pub(crate) fn open_new_ledger(&mut self) {
        self.ledger = self.ledger.successor();
    }

    #[inline]
    pub(crate) fn begin(&mut self) {
        self.ledger.begin(self.limits.max_memory);
        (self.counts, self.complete_depth) = (Statistics::default(), None);
        self.measure = Measure::Moves;
        self.budget = self.limits.max_states;
        self.watch = Watch {
            timer: Timer::start(self.limits.timeout, self.limits.max_process_memory),
            alarm: None,
        };
        self.until_report = self.until_report.and(Some(REPORT_EVERY));
    }

    /// Begins the count of states anew, for a pass that may visit `budget` of them.
    pub(crate) fn begin_pass(&mut self, budget: u64) {
        self.budget = budget.min(self.limits.max_states);
        (self.counts.visited, self.counts.depth) = (0, 0);
    }

    /// A meter with the same limits, clock and ledger, which has counted no states.
    pub(crate) fn fork(&self) -> WorkerMeter {
        let fork = WorkerMeter::new(self.limits.clone(), self.thresholds, Arc::clone(&self.ledger));
        Metered { watch: self.watch.clone(), ..fork }
    }

    /// A [`fork`](Self::fork) with a ledger of its own, for work that is done only as far as it fits in
    /// `bytes`.
    pub(crate) fn fork_within(&self, bytes: usize) -> WorkerMeter {
        let fork = WorkerMeter::new(self.limits.clone(), self.thresholds, Ledger::within(bytes));
        Metered { watch: self.watch.clone(), ..fork }
    }

    pub(crate) fn listen_for(&mut self, alarm: Arc<OnceLock<Stop>>) {
        self.watch.alarm = Some(alarm);
    }

    pub(crate) fn error(&self, stop: Stop) -> Error {
        Error::new(stop, self.complete_depth).measured_in(self.measure)
    }

    pub(crate) fn has_callback(&self) -> bool {
        self.until_report.is_some()
    }

    /// Whether polling can fail, so that a hot loop can ask once.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.watch.timer.is_some()
            || self.watch.alarm.is_some()
            || self.limits.cancel_flag.is_some()
    }

    /// Checks the cancel flag, the timeout, the memory of the process, and the other processes.
    #[inline]
    pub(crate) fn poll(&self) -> Result<(), Stop> {
        self.poll_flag()?;
        self.watch.timer.as_ref().map_or(Ok(()), |timer| timer.read().map(drop))?;
        self.poll_alarm()
    }

    /// As [`poll`](Self::poll), in a loop of such calls, where the clock need not be read each time.
    #[inline(always)]
    pub(crate) fn poll_before(&mut self, call: Call) -> Result<(), Stop> {
        self.poll_flag()?;
        self.watch.timer.as_mut().map_or(Ok(()), |timer| timer.before(call))?;
        self.poll_alarm()
    }

    #[inline]
    fn poll_flag(&self) -> Result<(), Stop> {
        match &self.limits.cancel_flag {
            Some(flag) if flag.load(Relaxed) => Err(Stop::Cancelled),
            _ => Ok(()),
        }
    }

    #[inline]
    fn poll_alarm(&self) -> Result<(), Stop> {
        #[cold]
        fn raise(stop: &Stop) -> Result<(), Stop> {
            Err(stop.clone())
        }
        self.watch.alarm.as_ref().and_then(|alarm| alarm.get()).map_or(Ok(()), raise)
    }

    /// The states that may yet be visited.
    #[inline]
    pub(crate) fn states_left(&self) -> u64 {
        self.budget - self.counts.visited
    }

    pub(crate) fn state_limit(&self) -> Stop {
        Stop::StateLimit(self.limits.max_states)
    }

    /// Counts as many of `states` as the limit allows, and fails if that is not all.
    #[inline]
    pub(crate) fn count_visited(&mut self, states: u64) -> Result<(), Stop> {
        let left = self.states_left();
        self.counts.visited += states.min(left);
        if states <= left { Ok(()) } else { Err(self.state_limit()) }
    }
}

impl Meter<'_> {
    #[inline]
    pub(crate) fn count_expanded(&mut self, states: u64) {
        self.counts.expanded += states;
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
        (self.complete_depth, self.counts.depth) = (Some(depth), depth);
        if self.until_report.is_some() {
            self.report();
        }
    }

    pub(crate) fn report(&mut self) {
        self.until_report = self.until_report.and(Some(REPORT_EVERY));
        let statistics = self.statistics();
        (self.progress)(&statistics);
    }
}
