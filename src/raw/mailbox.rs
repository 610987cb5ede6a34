//! Passes one value at a time from one thread to another, without allocating.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::{hint, thread};

use super::lock::lock;

/// The steps of a round are microseconds apart, and waking a thread takes longer than that. So a
/// reader first spins, then yields to any thread that needs its core, and only then sleeps.
const SPINS: u32 = 100;
const YIELDS: u32 = 500;

/// Aligned so that two mailboxes never share a cache line.
#[repr(align(128))]
pub(super) struct Mailbox<T> {
    /// Only a hint. The lock orders everything.
    is_full: AtomicBool,
    slot: Mutex<Slot<T>>,
    filled: Condvar,
}

struct Slot<T> {
    value: Option<T>,
    has_sleeper: bool,
}

impl<T> Default for Mailbox<T> {
    fn default() -> Self {
        let slot = Mutex::new(Slot { value: None, has_sleeper: false });
        Self { is_full: AtomicBool::new(false), slot, filled: Condvar::new() }
    }
}

impl<T> Mailbox<T> {
    pub(super) fn put(&self, value: T) {
        let mut slot = lock(&self.slot);
        slot.value = Some(value);
        self.is_full.store(true, Relaxed);
        if std::mem::take(&mut slot.has_sleeper) {
            drop(slot);
            self.filled.notify_one();
        }
    }

    pub(super) fn take(&self) -> T {
        for turn in (0..SPINS + YIELDS).take_while(|_| !self.is_full.load(Relaxed)) {
            if turn < SPINS { hint::spin_loop() } else { thread::yield_now() }
        }
        let mut slot = lock(&self.slot);
        loop {
            if let Some(value) = slot.value.take() {
                self.is_full.store(false, Relaxed);
                return value;
            }
            slot.has_sleeper = true;
            slot = self.filled.wait(slot).unwrap_or_else(PoisonError::into_inner);
        }
    }
}
