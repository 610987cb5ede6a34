//! A lasting thread that runs borrowed closures.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::{hint, io, mem};

/// The steps of a round are microseconds apart, and waking a thread takes longer than that. So a
/// reader first spins, then yields to any thread that needs its core, and only then sleeps.
fn receive<T>(channel: &Receiver<T>) -> Option<T> {
    let try_once = |turn| {
        if turn < 100 {
            hint::spin_loop()
        } else {
            thread::yield_now()
        }
        channel.try_recv().ok()
    };
    (0..600).find_map(try_once).or_else(|| channel.recv().ok())
}

type Task<'a> = &'a mut (dyn FnMut() + Send + 'a);

pub(crate) struct Helper {
    /// `None` ends the thread.
    tasks: SyncSender<Option<Task<'static>>>,
    outcomes: Receiver<thread::Result<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Helper {
    pub(crate) fn start() -> io::Result<Self> {
        let ((tasks, given), (done, outcomes)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        let thread = thread::Builder::new().name("statewave".to_owned()).spawn(move || {
            while let Some(task) = receive::<Option<Task<'_>>>(&given).flatten() {
                _ = done.send(catch_unwind(AssertUnwindSafe(task)));
            }
        })?;
        Ok(Self { tasks, outcomes, thread: Some(thread) })
    }

    /// Runs `there` on this helper and `here` on the calling thread, and waits for both. A panic in
    /// either goes on from here.
    pub(crate) fn join(&mut self, there: Task<'_>, here: &mut dyn FnMut()) {
        // SAFETY: the helper is done with a task before it posts the outcome. This function neither
        // returns nor unwinds before it has taken that outcome, and `&mut self` keeps any other
        // caller from taking it instead.
        let there = unsafe { mem::transmute::<Task<'_>, Task<'static>>(there) };
        _ = self.tasks.send(Some(there));
        let ours = catch_unwind(AssertUnwindSafe(here));
        let theirs = receive(&self.outcomes).expect("the thread catches every panic");
        if let Err(panic) = ours.and(theirs) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        _ = self.tasks.send(None);
        // The thread catches every panic of its tasks, so it has no failure to report.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
