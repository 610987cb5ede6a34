//! A lasting thread that runs borrowed closures.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::{io, mem};

use super::mailbox::Mailbox;

type Task<'a> = &'a mut (dyn FnMut() + Send + 'a);

#[derive(Default)]
struct Post {
    /// `None` ends the thread.
    task: Mailbox<Option<Task<'static>>>,
    outcome: Mailbox<thread::Result<()>>,
}

pub(crate) struct Helper {
    post: Arc<Post>,
    thread: Option<JoinHandle<()>>,
}

impl Helper {
    pub(crate) fn start() -> io::Result<Self> {
        let post = Arc::<Post>::default();
        let theirs = Arc::clone(&post);
        let thread = thread::Builder::new().name("statewave".to_owned()).spawn(move || {
            while let Some(task) = theirs.task.take() {
                theirs.outcome.put(catch_unwind(AssertUnwindSafe(task)));
            }
        })?;
        Ok(Self { post, thread: Some(thread) })
    }

    /// Runs `there` on this helper and `here` on the calling thread, and waits for both. A panic in
    /// either goes on from here.
    pub(crate) fn join(&mut self, there: Task<'_>, here: &mut dyn FnMut()) {
        // SAFETY: the helper is done with a task before it posts the outcome. This function neither
        // returns nor unwinds before it has taken that outcome, and `&mut self` keeps any other
        // caller from taking it instead.
        let there = unsafe { mem::transmute::<Task<'_>, Task<'static>>(there) };
        self.post.task.put(Some(there));
        let ours = catch_unwind(AssertUnwindSafe(here));
        let theirs = self.post.outcome.take();
        if let Err(panic) = ours.and(theirs) {
            resume_unwind(panic);
        }
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.post.task.put(None);
        // The thread catches every panic of its tasks, so it has no failure to report.
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
