//! Appends blocks to a file.

use std::fs::File;
use std::hash::Hasher;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::blocks::{FRAME_BYTES, block_checksum};
use super::{Act, DataFile, Folder, HEADER_BYTES, Name, Seal, header, is_same_file};
use crate::error::Stop;

/// A file that is being written. After a fault it may hold part of a write, and is of no more use.
#[derive(Debug)]
pub(crate) struct Sink {
    // Closed before `file` deletes it.
    handle: File,
    file: Arc<DataFile>,
    buffer: Vec<u8>,
    /// The bytes that have left the buffer, and their checksum.
    written: u64,
    checksum: XxHash64,
    /// The same two at the last [`mark`](Self::mark).
    marked: (u64, XxHash64),
}

impl Sink {
    pub(crate) fn create(
        folder: &Arc<Folder>,
        name: Name,
        buffer_bytes: usize,
    ) -> Result<Self, Stop> {
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(buffer_bytes + HEADER_BYTES as usize)?;
        buffer.extend(header());
        let handle = folder.attempt(Act::Create, name, |path| File::create_new(path))?;
        let file = DataFile::new(folder, name, false);
        let (checksum, marked) = Default::default();
        Ok(Self { handle, file, buffer, written: 0, checksum, marked })
    }

    /// Goes on after the first `written` bytes of a file, and drops any that follow them.
    pub(crate) fn resume(
        file: &Arc<DataFile>,
        written: u64,
        checksum: XxHash64,
        buffer_bytes: usize,
    ) -> Result<Self, Stop> {
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(buffer_bytes)?;
        let handle = file.folder.attempt(Act::Write, file.name, |path| {
            let mut handle = File::options().write(true).open(path)?;
            handle.set_len(written)?;
            handle.seek(SeekFrom::Start(written))?;
            Ok(handle)
        })?;
        let marked = (written, checksum.clone());
        Ok(Self { handle, file: Arc::clone(file), buffer, written, checksum, marked })
    }

    pub(crate) fn file(&self) -> &Arc<DataFile> {
        &self.file
    }

    /// Where the next block will begin.
    pub(crate) fn end(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    /// Appends a block, of less than 64 KiB.
    pub(crate) fn put(&mut self, payload: &[u8]) -> Result<(), Stop> {
        let bytes = payload.len() + FRAME_BYTES;
        if self.buffer.len() + bytes > self.buffer.capacity() {
            self.flush()?;
            self.buffer.try_reserve_exact(bytes)?;
        }
        let checksum = block_checksum(&self.file, self.end(), payload);
        self.buffer.extend((payload.len() as u16).to_le_bytes());
        self.buffer.extend(payload);
        self.buffer.extend(checksum);
        Ok(())
    }

    /// Makes every block readable.
    pub(crate) fn flush(&mut self) -> Result<(), Stop> {
        if !self.buffer.is_empty() {
            let DataFile { folder, name, .. } = &*self.file;
            folder.attempt(Act::Write, *name, |_| self.handle.write_all(&self.buffer))?;
            self.checksum.write(&self.buffer);
            self.written = self.end();
            self.buffer.clear();
        }
        Ok(())
    }

    /// Notes that all that has been flushed is wanted.
    pub(crate) fn mark(&mut self) {
        self.marked = (self.written, self.checksum.clone());
    }

    /// Drops all that came after the last mark, and returns whether anything is left. The file gets
    /// no more blocks.
    pub(crate) fn retire(&mut self) -> Result<bool, Stop> {
        self.buffer = Vec::new();
        if self.written > self.marked.0 {
            (self.written, self.checksum) = self.marked.clone();
            let DataFile { folder, name, .. } = &*self.file;
            folder.attempt(Act::Write, *name, |_| self.handle.set_len(self.written))?;
        }
        Ok(self.written > 0)
    }

    /// Makes every block survive a loss of power.
    pub(crate) fn sync(&mut self) -> Result<Seal, Stop> {
        self.flush()?;
        self.file.folder.attempt(Act::Sync, self.file.name, |_| self.handle.sync_data())?;
        // A file that someone has deleted still takes writes, but no manifest may list it.
        let named = self.file.folder.attempt(Act::Read, self.file.name, Path::metadata)?;
        if named.len() != self.written || !is_same_file(&named, &self.handle) {
            return Err(self.file.damaged("was altered while it was being written"));
        }
        Ok(Seal { bytes: self.written, checksum: self.checksum.finish() })
    }
}
