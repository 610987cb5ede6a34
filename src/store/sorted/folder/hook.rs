//! Lets this crate's tests fail any access to a folder. It is no part of the API.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

pub use super::errors::Act;

/// Is called in place of an access, and is given that.
pub type Intercept =
    dyn Fn(Act, &Path, &mut dyn FnMut() -> io::Result<()>) -> io::Result<()> + Send + Sync;

thread_local! {
    /// What the folders get that this thread opens.
    pub static INTERCEPT: RefCell<Option<Arc<Intercept>>> = const { RefCell::new(None) };
}

pub(super) struct Hook(Option<Arc<Intercept>>);

impl Hook {
    pub(super) fn around<T>(
        &self,
        act: Act,
        path: &Path,
        work: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let Some(intercept) = &self.0 else { return work() };
        let (mut work, mut output) = (Some(work), None);
        intercept(act, path, &mut || {
            work.take().map(|work| work()).transpose().map(|it| output = it)
        })?;
        Ok(output.expect("an access that succeeds has been made"))
    }
}

impl Default for Hook {
    fn default() -> Self {
        Self(INTERCEPT.with_borrow(Clone::clone))
    }
}

impl fmt::Debug for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Hook")
    }
}
