//! Keeps other queries out of a folder.

use std::fs::{File, TryLockError};
use std::path::Path;

use same_file::Handle;

use super::errors::{Act, file_error};
use crate::error::{ErrorKind, Stop};

#[derive(Debug)]
pub(super) struct Lock(File);

impl Lock {
    /// Has `try_lock` lock `file`, which was opened at `path`.
    pub(super) fn take(
        file: File,
        path: &Path,
        try_lock: fn(&File) -> Result<(), TryLockError>,
    ) -> Result<Self, Stop> {
        let problem =
            "another search is using this folder; wait for it, since a lock is never stale";
        match try_lock(&file).map(|()| Self(file)) {
            Ok(lock) if lock.is_held(path) => Ok(lock),
            Err(TryLockError::Error(error)) => Err(Act::Lock.failed(path, &error)),
            _ => Err(file_error(ErrorKind::FolderInUse, path, problem)),
        }
    }

    /// Once the lock's file is deleted, another search can take the folder, and its names.
    pub(super) fn is_held(&self, path: &Path) -> bool {
        is_same_file(path, &self.0)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough: a child that another thread is starting holds a copy of the file.
        let _ = self.0.unlock();
    }
}

pub(super) fn is_same_file(path: &Path, open: &File) -> bool {
    let named = Handle::from_path(path).ok();
    named.is_some() && named == open.try_clone().and_then(Handle::from_file).ok()
}

/// Stable Rust can count hard links only on Unix.
pub(super) fn has_other_names(path: &Path) -> bool {
    #[cfg(unix)]
    if path.metadata().is_ok_and(|named| std::os::unix::fs::MetadataExt::nlink(&named) > 1) {
        return true;
    }
    path.is_symlink()
}
