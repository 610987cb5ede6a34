//! Locking without poison.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A worker's panic reaches the caller and ends the query, so poison says nothing new.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
