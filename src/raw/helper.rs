//! A lasting thread that runs borrowed closures.
//!
//! A task is only offered to the helper. On busy cores the helper may not run for milliseconds, so a
//! caller that has finished its own share takes back a task that the helper has not begun.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle, Thread};
use std::{env, hint, io, mem};

use super::lock::lock;

/// What a main thread gets on Linux and macOS, so that moves which run there also run on a helper.
const LEAST_STACK_BYTES: usize = 8 << 20;

/// The steps of a round are microseconds apart, and waking a thread takes longer than that. So a
/// waiting thread spins this many times before it sleeps. It never yields, since on a busy core each
/// yield would give away a whole time slice.
const SPINS: u32 = 4000;

/// The phases of a [`Handover`].
const IDLE: u8 = 0;
const OFFERED: u8 = 1;
const TAKEN: u8 = 2;
const CLOSED: u8 = 3;

type Task<'a> = &'a mut (dyn FnMut() + Send + 'a);

struct Offer {
    task: Task<'static>,
    /// The thread to wake when the task is done.
    caller: Thread,
}

/// What a helper shares with its caller.
#[derive(Default)]
struct Handover {
    phase: AtomicU8,
    /// It belongs to the thread that moves `phase` on from `OFFERED`.
    offer: Mutex<Option<Offer>>,
    outcome: Mutex<Option<thread::Result<()>>>,
}

impl Handover {
    /// Takes the offer and enters the phase `next`, unless the other thread has taken it first.
    fn take_offer(&self, next: u8) -> Option<Offer> {
        self.phase.compare_exchange(OFFERED, next, Acquire, Acquire).ok()?;
        lock(&self.offer).take()
    }

    /// Waits until the phase is not `current`, and returns the new one.
    fn wait_past(&self, current: u8) -> u8 {
        let mut spins = 0;
        loop {
            match self.phase.load(Acquire) {
                phase if phase != current => return phase,
                _ if spins < SPINS => {
                    spins += 1;
                    hint::spin_loop();
                }
                _ => thread::park(),
            }
        }
    }

    /// The life of the helper's thread.
    fn serve(&self) {
        while self.wait_past(IDLE) != CLOSED {
            if let Some(Offer { task, caller }) = self.take_offer(TAKEN) {
                let outcome = catch_unwind(AssertUnwindSafe(task));
                *lock(&self.outcome) = Some(outcome);
                self.phase.store(IDLE, Release);
                caller.unpark();
            }
        }
    }
}

pub(crate) struct Helper {
    handover: Arc<Handover>,
    /// `None` only while the helper is dropped.
    thread: Option<JoinHandle<()>>,
}

impl Helper {
    pub(crate) fn start() -> io::Result<Self> {
        let asked = env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
        let handover = Arc::<Handover>::default();
        let shared = Arc::clone(&handover);
        let thread = thread::Builder::new()
            .name("statewave".to_owned())
            .stack_size(asked.unwrap_or(0).max(LEAST_STACK_BYTES))
            .spawn(move || shared.serve())?;
        Ok(Self { handover, thread: Some(thread) })
    }

    fn enter(&self, phase: u8) {
        self.handover.phase.store(phase, Release);
        if let Some(handle) = &self.thread {
            handle.thread().unpark();
        }
    }

    /// Runs `here` on the calling thread. `there` runs on this helper, or after `here` if the helper has
    /// not begun it by then. A panic in either goes on from this call, once neither is running.
    pub(crate) fn join(&mut self, there: Task<'_>, here: &mut dyn FnMut()) {
        // SAFETY: this function neither returns nor unwinds before it has taken the task back, or the
        // helper has finished it and left `TAKEN`. `&mut self` keeps any other caller from interfering.
        let task = unsafe { mem::transmute::<Task<'_>, Task<'static>>(there) };
        *lock(&self.handover.offer) = Some(Offer { task, caller: thread::current() });
        self.enter(OFFERED);
        let ours = catch_unwind(AssertUnwindSafe(here));
        let outcome = match self.handover.take_offer(IDLE) {
            Some(Offer { task, .. }) => ours.map(|()| task()),
            None => {
                self.handover.wait_past(TAKEN);
                ours.and(lock(&self.handover.outcome).take().unwrap_or(Ok(())))
            }
        };
        if let Err(panic) = outcome {
            resume_unwind(panic);
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.enter(CLOSED);
        // The thread catches every panic of its tasks, so it has no failure to report.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_that_the_helper_has_not_begun_runs_on_the_caller() {
        // Without a thread it stands for a helper that never gets a core.
        let mut helper = Helper { handover: Arc::default(), thread: None };
        let mut ran_on = None;
        helper.join(&mut || ran_on = Some(thread::current().id()), &mut || {});
        assert_eq!(ran_on, Some(thread::current().id()));
    }
}
