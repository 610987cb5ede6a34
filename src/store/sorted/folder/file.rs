//! A file of blocks, which deletes itself unless it is kept.

use std::fs::File;
use std::hash::Hasher;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use twox_hash::XxHash64;

use super::directory::{Folder, MAGIC};
use super::errors::{Act, damaged, file_error};
use super::name::Name;
use crate::error::{ErrorKind, Stop};

const VERSION: u32 = 1;
pub(super) const HEADER_BYTES: usize = 16;

/// A block is two bytes of length, the payload, and four bytes of checksum.
pub(super) const FRAME_BYTES: usize = 6;

pub(super) const ALTERED: &str = "is altered: its checksum does not match";

pub(super) fn header() -> impl Iterator<Item = u8> {
    MAGIC.iter().copied().chain(VERSION.to_le_bytes())
}

/// What follows the header in `bytes`, if they have one. It is an error if they are of a later format.
pub(super) fn strip_header<'a>(bytes: &'a [u8], file: &Path) -> Result<Option<&'a [u8]>, Stop> {
    let parts = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk);
    match parts.map(|(&version, _)| u32::from_le_bytes(version)) {
        Some(version) if version > VERSION => {
            let problem = format!(
                "the folder has format {version}, and this statewave reads up to {VERSION}; upgrade it"
            );
            Err(file_error(ErrorKind::FolderTooNew, file, problem))
        }
        _ => Ok(parts.map(|(_, rest)| rest)),
    }
}

/// It is opened for each read, so that a merge of many segments holds one descriptor.
#[derive(Debug)]
pub(super) struct DataFile {
    pub(super) folder: Arc<Folder>,
    pub(super) name: Name,
    is_kept: AtomicBool,
}

/// What a manifest records of a file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Digest {
    pub(super) bytes: u64,
    pub(super) checksum: u64,
}

impl DataFile {
    pub(super) fn new(folder: &Arc<Folder>, name: Name, is_kept: bool) -> Arc<Self> {
        Arc::new(Self { folder: Arc::clone(folder), name, is_kept: is_kept.into() })
    }

    pub(super) fn set_kept(&self, is_kept: bool) {
        self.is_kept.store(is_kept, Relaxed);
    }

    pub(super) fn damaged(&self, how: &str) -> Stop {
        damaged(&self.folder.path_of(self.name), how)
    }

    /// Seeded by the file and the offset, so that a block in the wrong place is caught too.
    pub(super) fn block_checksum(&self, offset: u64, payload: &[u8]) -> [u8; 4] {
        (XxHash64::oneshot(self.name.number() << 40 ^ offset, payload) as u32).to_le_bytes()
    }

    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Stop> {
        self.folder.attempt(Act::Read, self.name, |path| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(buffer)
        })
    }

    /// Reads the file against its digest, and shows `visit` each part of `buffer_bytes`.
    pub(super) fn verify(
        &self,
        digest: Digest,
        buffer_bytes: u64,
        mut visit: impl FnMut(&[u8]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let bytes = self.folder.attempt(Act::Read, self.name, Path::metadata)?.len();
        // Only the journal grows after a commit.
        if bytes > digest.bytes && self.name != Name::Journal {
            return Err(self.damaged("is altered: it has grown"));
        }
        let (mut checksum, mut part) = (XxHash64::default(), Vec::new());
        part.try_reserve_exact(digest.bytes.min(buffer_bytes) as usize)?;
        for offset in (0..digest.bytes).step_by(buffer_bytes as usize) {
            part.resize((digest.bytes - offset).min(buffer_bytes) as usize, 0);
            self.read_at(offset, &mut part)?;
            checksum.write(&part);
            visit(&part)?;
        }
        if checksum.finish() == digest.checksum { Ok(()) } else { Err(self.damaged(ALTERED)) }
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
