//! Errors that name a file.

use std::io;
use std::path::Path;

use crate::error::{ErrorKind, Stop};

/// What was being done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "only tests can name it")]
pub enum Act {
    Create,
    Lock,
    Read,
    Write,
    Sync,
    Rename,
    Delete,
}

impl Act {
    /// A failed change is always a file's error, since only that stops all further commits.
    #[cold]
    pub(super) fn failed(self, file: &Path, error: &io::Error) -> Stop {
        let verb = format!("{self:?}").to_lowercase();
        match error.kind() {
            io::ErrorKind::NotFound if self == Self::Read => damaged(file, "is missing"),
            io::ErrorKind::OutOfMemory if self == Self::Read => Stop::OutOfMemory,
            io::ErrorKind::UnexpectedEof => damaged(file, "is truncated"),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => file_error(
                ErrorKind::DiskFull,
                file,
                format!("cannot {verb} it, as the disk is full; make room and search again"),
            ),
            _ => file_error(ErrorKind::Io, file, format!("cannot {verb} it: {error}")),
        }
    }
}

pub(super) fn is_write_refused(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}

#[cold]
pub(super) fn file_error(kind: ErrorKind, file: &Path, problem: impl Into<String>) -> Stop {
    Stop::failed(kind, Some(file), problem.into())
}

#[cold]
pub(super) fn damaged(file: &Path, how: &str) -> Stop {
    let problem = format!("the file {how}; restore it, or search again in an empty folder");
    file_error(ErrorKind::FolderDamaged, file, problem)
}

pub(super) fn not_ours(file: &Path) -> Stop {
    let problem = "no search wrote this file; move it, or give the search an empty folder";
    file_error(ErrorKind::FolderMismatch, file, problem)
}
