//! `max_memory` and failed allocations, under an allocator that counts.
//!
//! Every test here begins with [`alone`] or [`beside_others`].

#[cfg(feature = "parallel")]
mod all_threads;
#[path = "../support/allocator.rs"]
mod allocator;
#[cfg(all(feature = "disk", feature = "encoded", feature = "parallel"))]
mod encoded;
#[cfg(feature = "disk")]
mod on_disk;
mod one_thread;
#[path = "../support/mod.rs"]
mod support;
mod trees;
#[cfg(feature = "parallel")]
mod unreported;

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use statewave::Search;

use crate::trees::{Node, WIDE};

#[global_allocator]
static ALLOCATOR: allocator::Counting = allocator::Counting;

static TURN: RwLock<()> = RwLock::new(());

/// For a test that measures all threads, or resident memory.
#[cfg(feature = "parallel")]
fn alone() -> std::sync::RwLockWriteGuard<'static, ()> {
    TURN.write().unwrap_or_else(PoisonError::into_inner)
}

/// For a test that measures only its own thread.
fn beside_others() -> RwLockReadGuard<'static, ()> {
    let turn = TURN.read().unwrap_or_else(PoisonError::into_inner);
    // Windows with MinGW allocates a thread's locals at their first use, so that comes before any measurement.
    let mut first = Search::new(&WIDE).max_depth(0).max_memory(1 << 20);
    first.layer_sizes([Node(3, Vec::new())]).unwrap();
    turn
}
