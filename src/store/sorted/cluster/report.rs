//! An error as one process tells it to the others.

use serde::{Deserialize, Serialize};

use super::members::Members;
use crate::error::{Error, ErrorKind, Stop};

const MAX_TEXT_CHARS: usize = 1000;

/// The kinds that a search across processes can end with, by their numbers in the protocol.
const KINDS: [ErrorKind; 17] = [
    ErrorKind::PeerLost,
    ErrorKind::PeerMismatch,
    ErrorKind::StateLimit,
    ErrorKind::MemoryLimit,
    ErrorKind::Timeout,
    ErrorKind::Cancelled,
    ErrorKind::OutOfMemory,
    ErrorKind::NoThreads,
    ErrorKind::Inconsistent,
    ErrorKind::Io,
    ErrorKind::DiskFull,
    ErrorKind::FolderDamaged,
    ErrorKind::FolderMismatch,
    ErrorKind::FolderTooNew,
    ErrorKind::FolderInUse,
    ErrorKind::MoveFailed,
    ErrorKind::StoreFull,
];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Report {
    kind: usize,
    process: usize,
    text: String,
}

impl Report {
    /// An error that names no process is this one's own.
    pub(super) fn new(stop: &Stop, members: &Members) -> Self {
        let mut error = Error::new(stop.clone(), None);
        if error.peer().is_none() {
            let what = format_args!("has stopped: {stop}");
            error = Error::new(members.blame(members.index, error.kind(), what), None);
        }
        Self {
            kind: KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0),
            process: error.peer().unwrap_or(members.index),
            text: error.to_string().chars().take(MAX_TEXT_CHARS).collect(),
        }
    }

    pub(super) fn into_stop(self) -> Stop {
        Stop::of_peer(*KINDS.get(self.kind).unwrap_or(&KINDS[0]), self.process, self.text)
    }
}
