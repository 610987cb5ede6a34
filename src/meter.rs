//! Counts what a query uses, and holds it to its limits.

use crate::error::{Cause, Error, Stop};
use crate::limits::{Limits, Timer};
use crate::space::Forms;
use crate::statistics::Statistics;

/// Expansions between two reports of progress within a layer.
const REPORT_EVERY: u64 = 1 << 16;

/// A [`Meter`] as a `Search` owns it, with the type of its progress callback.
#[derive(Debug)]
pub struct Metered<Progress: ?Sized> {
    pub(crate) limits: Limits,
    pub(crate) statistics: Statistics,
    complete_depth: Option<usize>,
    /// Bytes held now. Whatever grows with the search is claimed here before it is allocated.
    held: usize,
    /// The most that may be held: `max_memory`, unless the store has taken that over.
    ceiling: usize,
    timer: Option<Timer>,
    /// The count of expansions at which to report next; `None` without a callback.
    next_report: Option<u64>,
    progress: Progress,
}

/// What engines and stores are handed.
pub type Meter<'a> = Metered<dyn FnMut(&Statistics) + 'a>;

/// The meter of one thread's piece of work.
#[cfg(feature = "parallel")]
pub(crate) type Fork = Metered<fn(&Statistics)>;

impl Metered<fn(&Statistics)> {
    #[inline]
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            ceiling: limits.max_memory,
            limits,
            statistics: Statistics::default(),
            complete_depth: None,
            held: 0,
            timer: None,
            next_report: None,
            progress: |_| {},
        }
    }
}

impl<Progress> Metered<Progress> {
    pub(crate) fn reporting_to<P>(self, progress: P) -> Metered<P> {
        let Self { limits, statistics, complete_depth, held, ceiling, timer, .. } = self;
        let next_report = Some(REPORT_EVERY);
        Metered { limits, statistics, complete_depth, held, ceiling, timer, next_report, progress }
    }
}

impl Meter<'_> {
    /// Starts a query that inherits `held` bytes of buffers.
    #[inline]
    pub(crate) fn begin(&mut self, held: usize) {
        self.statistics = Statistics { bytes: held, ..Statistics::default() };
        self.complete_depth = None;
        self.held = held;
        self.ceiling = self.limits.max_memory;
        self.timer = self.limits.timeout.map(Timer::start);
        self.next_report = self.next_report.and(Some(REPORT_EVERY));
    }

    /// Hands `max_memory`, if it is set, to a store that plans its own memory. For the rest of the
    /// query, claims are only counted.
    #[cfg(feature = "disk")]
    pub(crate) fn hand_over_memory(&mut self) -> Option<usize> {
        Some(std::mem::replace(&mut self.ceiling, usize::MAX)).filter(|&bytes| bytes < usize::MAX)
    }

    /// A meter for another thread, with this one's timeout and cancel flag, and `room` bytes.
    #[cfg(feature = "parallel")]
    pub(crate) fn fork(&self, room: usize) -> Fork {
        let limits = Limits { max_memory: self.held.saturating_add(room), ..self.limits.clone() };
        let statistics = Statistics { bytes: self.held, ..Statistics::default() };
        Metered { held: self.held, timer: self.timer.clone(), statistics, ..Metered::new(limits) }
    }

    /// Records the peak of forks that ran side by side, while this meter claimed nothing.
    #[cfg(feature = "parallel")]
    pub(crate) fn note_peak_of(&mut self, forks: &[Fork]) {
        let extra = forks.iter().map(|fork| fork.statistics.bytes - self.held);
        let peak = extra.fold(self.held, usize::saturating_add);
        self.statistics.bytes = self.statistics.bytes.max(peak);
    }

    /// Takes over what such forks still hold.
    #[cfg(feature = "parallel")]
    pub(crate) fn take_over(&mut self, forks: &[Fork]) {
        let extra = forks.iter().map(|fork| fork.held.saturating_sub(self.held));
        self.held = extra.fold(self.held, usize::saturating_add);
    }

    pub(crate) fn error(&self, stop: impl Into<Stop>) -> Error {
        Error::new(stop, self.complete_depth)
    }

    /// Whether [`poll`](Self::poll) can fail, so that a hot loop can ask once.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.timer.is_some() || self.limits.cancel_flag.is_some()
    }

    /// Checks the timeout and the cancel flag.
    #[inline]
    pub(crate) fn poll(&self) -> Result<(), Cause> {
        self.limits.check_cancelled()?;
        self.timer.as_ref().map_or(Ok(()), Timer::check)
    }

    /// As [`poll`](Self::poll), before an expansion, where the clock need not be read each time.
    #[inline]
    pub(crate) fn poll_expansion(&mut self) -> Result<(), Cause> {
        self.limits.check_cancelled()?;
        self.timer.as_mut().map_or(Ok(()), Timer::check_expansion)
    }

    #[inline]
    pub(crate) fn count_visited(&mut self, states: u64) -> Result<(), Cause> {
        let limit = self.limits.max_states;
        let visited = self.statistics.visited + states;
        self.statistics.visited = visited.min(limit);
        if visited <= limit { Ok(()) } else { Err(Cause::StateLimit(limit)) }
    }

    #[inline]
    pub(crate) fn count_expanded(&mut self, states: u64) {
        self.statistics.expanded += states;
        if self.next_report.is_some_and(|due| due <= self.statistics.expanded) {
            self.report();
        }
    }

    /// Records that one more layer is whole. The starts are the first.
    #[inline]
    pub(crate) fn complete_layer(&mut self) {
        let depth = self.complete_depth.map_or(0, |depth| depth + 1);
        self.complete_depth = Some(depth);
        self.statistics.depth = depth;
        if self.next_report.is_some() {
            self.report();
        }
    }

    /// Records that the last whole layer holds a goal, so no later error can claim that it has none.
    pub(crate) fn reopen_layer(&mut self) {
        self.complete_depth = self.statistics.depth.checked_sub(1);
    }

    pub(crate) fn report(&mut self) {
        self.next_report = Some(self.statistics.expanded + REPORT_EVERY);
        (self.progress)(&self.statistics);
    }

    /// Bytes that can still be claimed.
    #[inline]
    pub(crate) fn room(&self) -> usize {
        self.ceiling.saturating_sub(self.held)
    }

    pub(crate) fn out_of_room(&self) -> Cause {
        match self.ceiling {
            usize::MAX => Cause::OutOfMemory,
            limit => Cause::MemoryLimit(limit),
        }
    }

    #[inline]
    pub(crate) fn claim(&mut self, bytes: usize) -> Result<(), Cause> {
        if bytes > self.room() {
            return Err(self.out_of_room());
        }
        self.held += bytes;
        self.statistics.bytes = self.statistics.bytes.max(self.held);
        Ok(())
    }

    #[inline]
    pub(crate) fn release(&mut self, bytes: usize) {
        // A user's `heap_size` need not give the same answer twice.
        self.held = self.held.saturating_sub(bytes);
    }

    /// Gives `list` room for `capacity` items in all. The allocator may have to copy, so the old
    /// and the new block both count towards the peak.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, list: &mut Vec<T>, capacity: usize) -> Result<(), Cause> {
        if capacity > list.capacity() {
            let old = bytes_of(list);
            self.claim(capacity.saturating_mul(size_of::<T>()))?;
            list.try_reserve_exact(capacity - list.len())?;
            self.release(old);
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn push<T>(&mut self, list: &mut Vec<T>, item: T) -> Result<(), Cause> {
        if list.len() == list.capacity() {
            self.grow(list)?;
        }
        list.push(item);
        Ok(())
    }

    /// Pushes a copy of `state`, and claims what the copy owns.
    #[inline]
    pub(crate) fn push_copy<S: Clone>(
        &mut self,
        list: &mut Vec<S>,
        state: &S,
        forms: impl Forms<S>,
    ) -> Result<(), Cause> {
        self.claim(forms.heap_size(state))?;
        self.push(list, state.clone())
    }

    /// Doubles the room of a full list.
    #[cold]
    pub(crate) fn grow<T>(&mut self, list: &mut Vec<T>) -> Result<(), Cause> {
        let first = (256 / size_of::<T>().max(1)).clamp(1, 16);
        self.reserve(list, list.len().saturating_mul(2).max(first))
    }

    pub(crate) fn free<T>(&mut self, list: &mut Vec<T>) {
        self.release(bytes_of(list));
        *list = Vec::new();
    }
}

/// The size of a list's own block.
#[inline]
pub(crate) fn bytes_of<T>(list: &Vec<T>) -> usize {
    list.capacity() * size_of::<T>()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limited_to(max_memory: usize) -> Metered<fn(&Statistics)> {
        Metered::new(Limits { max_memory, ..Limits::NONE })
    }

    #[test]
    fn kept_buffers_count_and_the_limit_is_inclusive() {
        let meter: &mut Meter<'_> = &mut limited_to(100);
        meter.begin(60);
        assert_eq!(meter.statistics.bytes, 60);
        assert_eq!(meter.claim(41), Err(Cause::MemoryLimit(100)));
        let mut list = Vec::<u8>::new();
        for _ in 0..2 {
            assert_eq!(meter.reserve(&mut list, 40), Ok(()));
        }
        assert_eq!((meter.room(), meter.statistics.bytes), (0, 100));
    }

    #[test]
    fn a_list_of_large_items_begins_with_one() {
        let (meter, mut list): (&mut Meter<'_>, _) = (&mut limited_to(1000), Vec::new());
        assert_eq!(meter.push(&mut list, [0_u8; 1000]), Ok(()));
    }

    #[test]
    #[cfg(feature = "disk")]
    fn only_a_limit_that_is_set_is_handed_over() {
        let handed = [100, usize::MAX].map(|limit| Meter::hand_over_memory(&mut limited_to(limit)));
        assert_eq!(handed, [Some(100), None]);
    }

    #[test]
    #[cfg(feature = "parallel")]
    fn forks_keep_to_their_room_and_the_timeout_and_add_up() {
        let meter: &mut Meter<'_> = &mut limited_to(1000);
        meter.limits.timeout = Some(std::time::Duration::ZERO);
        meter.begin(100);
        let [first, second] = [(30, 10), (50, 50)].map(|(claimed, released)| {
            let mut owned = meter.fork(50);
            let fork: &mut Meter<'_> = &mut owned;
            fork.claim(claimed).unwrap();
            fork.release(released);
            assert_eq!((fork.room(), fork.poll()), (50 - claimed + released, meter.poll()));
            owned
        });
        let forks = [first, second, meter.fork(50)];
        meter.note_peak_of(&forks);
        meter.take_over(&forks);
        assert_eq!((meter.statistics.bytes, meter.room()), (180, 880));
    }
}
