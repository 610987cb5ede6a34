//! Tasks that workers take as they come free.

use std::sync::Mutex;

use crate::raw::lock;

/// One worker's tasks. Dropping it closes the queue for all, so a worker that fails, panics or has
/// found what is sought spares the others the rest.
pub(crate) struct Queue<'a, I: Iterator> {
    pub(super) first: Option<I::Item>,
    pub(super) rest: &'a Mutex<Option<I>>,
}

impl<I: Iterator> Iterator for Queue<'_, I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.first.take().or_else(|| lock(self.rest).as_mut()?.next())
    }
}

impl<I: Iterator> Drop for Queue<'_, I> {
    fn drop(&mut self) {
        *lock(self.rest) = None;
    }
}
