//! Errors that name a file.

use std::io;
use std::path::Path;

use crate::error::{ErrorKind, Fault, Stop};

/// What was being done to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Act {
    Create,
    Lock,
    Read,
    Write,
    Sync,
    Rename,
    Delete,
}

impl Act {
    /// Always a fault, whatever the system's reason, since only a fault stops all further commits.
    #[cold]
    pub(super) fn failed(self, file: &Path, error: &io::Error) -> Stop {
        let verb = format!("{self:?}").to_lowercase();
        match error.kind() {
            io::ErrorKind::NotFound if self == Self::Read => damaged(file, "is missing"),
            io::ErrorKind::UnexpectedEof => damaged(file, "is truncated"),
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => fault(
                ErrorKind::DiskFull,
                file,
                format!("cannot {verb} it, as the disk is full; make room and search again"),
            ),
            _ => fault(ErrorKind::Io, file, format!("cannot {verb} it: {error}")),
        }
    }
}

#[cold]
pub(crate) fn fault(kind: ErrorKind, file: &Path, problem: impl Into<String>) -> Stop {
    Stop::Fault(Box::new(Fault { kind, file: file.into(), problem: problem.into() }))
}

#[cold]
pub(crate) fn damaged(file: &Path, how: &str) -> Stop {
    let problem = format!("the file {how}; restore it, or search again in an empty folder");
    fault(ErrorKind::FolderDamaged, file, problem)
}
