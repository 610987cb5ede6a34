//! The threads of one `Search`.
//!
//! They are not rayon's, because a rayon worker that waits for another pool runs its own pool's
//! jobs meanwhile, and a query must never run its caller's. Item `i` of every step also goes to the
//! same thread, so what one step leaves in a core's cache is there for the next.

use std::cell::Cell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fmt, mem, thread};

use super::queue::Queue;
use crate::counts::Statistics;
use crate::error::Stop;
use crate::limits::Meter;
use crate::raw::{Helper, lock};

/// More threads than this would only use up the system's, and find nothing to do.
const MAX_THREADS: usize = 256;

type Job<'a> = dyn Fn(usize, &mut Meter<'_>) -> Result<(), Stop> + Sync + 'a;
type RangeTest<'a> =
    dyn Fn(Range<usize>, &mut Meter<'_>) -> Result<Option<usize>, Stop> + Sync + 'a;

/// The calling thread is the first worker. The others start when a step first needs them.
pub struct Pool {
    threads: usize,
    helpers: Mutex<Vec<Helper>>,
}

impl Pool {
    /// 0 means every core.
    pub(crate) fn new(threads: usize) -> Self {
        let threads = NonZero::new(threads).or_else(|| thread::available_parallelism().ok());
        let threads = threads.map_or(1, NonZero::get).min(MAX_THREADS);
        Self { threads, helpers: Mutex::default() }
    }

    #[inline]
    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `job` on each item, side by side. There are no more items than threads.
    pub(crate) fn each<T: Send>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
        meter: &mut Meter<'_>,
        job: impl Fn(T, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let items = collect(items.map(|item| Mutex::new(Some(item))))?;
        self.run(items.len(), meter, &|worker, meter| {
            lock(&items[worker]).take().map_or(Ok(()), |item| job(item, meter))
        })
    }

    /// As [`each`](Self::each). Each worker has one of `tasks` to begin with, and then all take the
    /// rest in order, as they come free.
    pub(crate) fn share<T: Send, I: Iterator<Item: Send> + Send>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
        tasks: I,
        meter: &mut Meter<'_>,
        job: impl Fn(T, Queue<'_, I>, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let rest = &Mutex::new(Some(tasks));
        let items = items.map(|item| (item, lock(rest).as_mut().and_then(Iterator::next)));
        self.each(items, meter, |(item, first), meter| job(item, Queue { first, rest }, meter))
    }

    /// Calls `job` with each of `tasks` and the item of the worker that takes it.
    ///
    /// The tasks are dealt round the workers, so that each finds in its cache what the same task of the
    /// last step has left there. A worker that has finished its own takes the others' last ones.
    pub(crate) fn deal<T: Send, Task: Send>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
        tasks: impl ExactSizeIterator<Item = Task>,
        meter: &mut Meter<'_>,
        job: impl Fn(&mut T, Task, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        let (workers, tasks) =
            (items.len().min(tasks.len()), collect(tasks.map(|it| Mutex::new(Some(it))))?);
        let hand = |worker| tasks[worker..].iter().step_by(workers);
        self.each(items.take(workers).enumerate(), meter, |(worker, mut item), meter| {
            // A task that is gone has been reached by its own worker, or another is helping there.
            let take = |task: &Mutex<Option<Task>>| lock(task).take();
            let others = (worker + 1..workers).chain(0..worker);
            let spare = others.flat_map(|other| hand(other).skip(1).rev().map_while(take));
            hand(worker)
                .filter_map(take)
                .chain(spare)
                .try_for_each(|task| job(&mut item, task, meter))
        })
    }

    /// The index of the first of `states` that passes a test. `first_in` gives that for a part of them. This
    /// is no layer, so it starts no thread.
    pub(crate) fn position<S: Sync>(
        &self,
        states: &[S],
        meter: &mut Meter<'_>,
        first_in: impl Fn(&[S], &mut Meter<'_>) -> Result<Option<usize>, Stop> + Sync,
    ) -> Result<Option<usize>, Stop> {
        self.least_index(states.len(), meter, &|range, meter| {
            Ok(first_in(&states[range.clone()], meter)?.map(|at| range.start + at))
        })
    }

    /// The work of [`position`](Self::position), which is compiled once for all types of state.
    fn least_index(
        &self,
        count: usize,
        meter: &mut Meter<'_>,
        first_in: &RangeTest<'_>,
    ) -> Result<Option<usize>, Stop> {
        let step = meter.thresholds.shared_task;
        let workers =
            if count < 2 * step { 1 } else { (lock(&self.helpers).len() + 1).min(count / step) };
        if workers < 2 {
            return first_in(0..count, meter);
        }
        let (least, share) = (AtomicUsize::new(count), count.div_ceil(workers));
        self.run(workers, meter, &|worker, meter| {
            let end = count.min((worker + 1) * share);
            for first in
                (worker * share..end).step_by(step).take_while(|&at| at < least.load(Relaxed))
            {
                if let Some(found) = first_in(first..end.min(first + step), meter)? {
                    least.fetch_min(found, Relaxed);
                }
            }
            Ok(())
        })?;
        Ok(Some(least.into_inner()).filter(|&least| least < count))
    }

    /// Calls `job` with each number below `workers`, and a fork of `meter`. The expansions that the
    /// forks count reach `meter` as the step goes on.
    fn run(&self, workers: usize, meter: &mut Meter<'_>, job: &Job<'_>) -> Result<(), Stop> {
        let helpers = &mut *lock(&self.helpers);
        while helpers.len() + 1 < workers {
            helpers.try_reserve(1)?;
            helpers.push(Helper::start().map_err(|_| Stop::NoThreads)?);
        }
        let (original, uncounted) = (meter.fork(), Mutex::new(0));
        let work = |worker, report: &mut dyn FnMut()| {
            let sent = Cell::new(0);
            let send = |expanded| *lock(&uncounted) += expanded - sent.replace(expanded);
            let mut fork = original.clone().reporting_to(|so_far: &Statistics| {
                send(so_far.expanded);
                report();
            });
            let outcome = job(worker, &mut fork);
            if fork.counts.expanded > 0 {
                send(fork.counts.expanded);
            }
            outcome
        };
        let mut report = || {
            meter.counts.expanded += mem::take(&mut *lock(&uncounted));
            meter.report();
        };
        let first = &mut |worker| work(worker, &mut report);
        let outcome = fork(helpers, 0..workers, first, &|worker| work(worker, &mut || {}));
        meter.count_expanded(mem::take(&mut *lock(&uncounted)));
        outcome
    }
}

/// Each worker hands half of its numbers to another, so waking and awaiting `n` takes `log n` turns.
/// `helpers[i]` is worker `workers.start + i + 1`.
fn fork(
    helpers: &mut [Helper],
    mut workers: Range<usize>,
    first: &mut dyn FnMut(usize) -> Result<(), Stop>,
    others: &(dyn Fn(usize) -> Result<(), Stop> + Sync),
) -> Result<(), Stop> {
    if workers.len() < 2 {
        return workers.try_for_each(first);
    }
    let middle = workers.start.midpoint(workers.end);
    let (near, rest) = helpers.split_at_mut(middle - workers.start - 1);
    let (helper, far) = rest.split_first_mut().expect("a helper for each further worker");
    let (mut here, mut there) = (Ok(()), Ok(()));
    let far_half = &mut || there = fork(far, middle..workers.end, &mut |it| others(it), others);
    helper.join(far_half, &mut || here = fork(near, workers.start..middle, first, others));
    // A file's failure must not hide behind a limit, after which the files would be trusted.
    if matches!(there, Err(Stop::Failed(_))) { there } else { here.and(there) }
}

/// Lists the items of a step, without aborting when memory has run out.
pub(crate) fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Stop> {
    let mut list = Vec::new();
    list.try_reserve_exact(items.len())?;
    list.extend(items);
    Ok(list)
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.threads.fmt(f)
    }
}
