//! A file of blocks, which deletes itself unless it is kept.

use std::fs::File;
use std::hash::Hasher;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use twox_hash::XxHash64;

use super::{Act, Folder, Name, damaged};
use crate::error::Stop;
use crate::meter::Meter;

pub(super) const ALTERED: &str = "is altered: its checksum does not match";

/// It is opened for each read, so that a merge of many segments holds one descriptor.
#[derive(Debug)]
pub(crate) struct DataFile {
    pub(super) folder: Arc<Folder>,
    pub(super) name: Name,
    is_kept: AtomicBool,
}

/// What a manifest records of a file.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Seal {
    pub(crate) bytes: u64,
    pub(crate) checksum: u64,
}

impl DataFile {
    pub(crate) fn new(folder: &Arc<Folder>, name: Name, is_kept: bool) -> Arc<Self> {
        Arc::new(Self { folder: Arc::clone(folder), name, is_kept: is_kept.into() })
    }

    /// The number in the name, or 0 for the journal.
    pub(crate) fn number(&self) -> u64 {
        match self.name {
            Name::States(number) | Name::Scratch(number) => number,
            _ => 0,
        }
    }

    pub(crate) fn set_kept(&self, is_kept: bool) {
        self.is_kept.store(is_kept, Relaxed);
    }

    /// The error for contents that have the right checksum and make no sense.
    pub(crate) fn malformed(&self) -> Stop {
        self.damaged("is malformed")
    }

    pub(super) fn damaged(&self, how: &str) -> Stop {
        damaged(&self.folder.path_of(self.name), how)
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Stop> {
        self.folder.attempt(Act::Read, self.name, |path| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(buffer)
        })
    }

    /// Reads the whole file against its seal, and returns the checksum in a form that can go on.
    pub(crate) fn verify(
        &self,
        seal: Seal,
        buffer: &mut [u8],
        meter: &Meter<'_>,
    ) -> Result<XxHash64, Stop> {
        let bytes = self.folder.attempt(Act::Read, self.name, |path| path.metadata())?.len();
        // Only the journal grows after a commit.
        if bytes > seal.bytes && self.name != Name::Journal {
            return Err(self.damaged("is altered: it has grown"));
        }
        let (mut checksum, step) = (XxHash64::default(), buffer.len());
        for offset in (0..seal.bytes).step_by(step) {
            meter.poll()?;
            let part = &mut buffer[..(seal.bytes - offset).min(step as u64) as usize];
            self.read_at(offset, part)?;
            checksum.write(part);
        }
        if checksum.finish() == seal.checksum { Ok(checksum) } else { Err(self.damaged(ALTERED)) }
    }
}

impl Drop for DataFile {
    fn drop(&mut self) {
        if !*self.is_kept.get_mut() {
            // If this fails, the next query finds a leftover and tries again.
            let _ = self.folder.delete(self.name);
        }
    }
}
