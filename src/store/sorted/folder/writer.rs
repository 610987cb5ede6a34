//! Appends blocks to a file. A query writes only to files that it has created.

use std::fs::File;
use std::hash::Hasher;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::directory::Folder;
use super::errors::Act;
use super::file::{DataFile, Digest, FRAME_BYTES, HEADER_BYTES, header};
use super::lock::is_same_file;
use super::name::Name;
use crate::error::Stop;
use crate::raw::sync_file;
use crate::store::sorted::blocks::{BlockWriter, Scratch, Volume};

/// After a file's error it may hold part of a write, and is of no more use.
#[derive(Debug)]
pub(super) struct FileWriter {
    // Closed before `file` deletes it.
    handle: File,
    pub(super) file: Arc<DataFile>,
    buffer: Vec<u8>,
    /// The bytes that have left the buffer, and their checksum.
    written: u64,
    checksum: XxHash64,
    /// The same two at the last [`mark`](Self::mark).
    marked_bytes: u64,
    marked_checksum: XxHash64,
}

impl FileWriter {
    pub(super) fn create(
        folder: &Arc<Folder>,
        name: Name,
        buffer_bytes: usize,
    ) -> Result<Self, Stop> {
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(buffer_bytes + HEADER_BYTES)?;
        buffer.extend(header());
        let handle = folder.attempt(Act::Create, name, |path| File::create_new(path))?;
        let file = DataFile::new(folder, name, false);
        Ok(Self {
            handle,
            file,
            buffer,
            written: 0,
            checksum: XxHash64::default(),
            marked_bytes: 0,
            marked_checksum: XxHash64::default(),
        })
    }

    /// Replaces `file` with a copy of the part that `digest` covers, and goes on from there. The
    /// original is never changed, since a link in another folder may name it too.
    pub(super) fn replace(
        file: &Arc<DataFile>,
        digest: Digest,
        buffer_bytes: usize,
    ) -> Result<Self, Stop> {
        let name = Name::Scratch(file.folder.new_number());
        let mut copy = Self::create(&file.folder, name, buffer_bytes)?;
        copy.buffer.clear();
        file.verify(digest, buffer_bytes as u64, |part| {
            copy.buffer.extend(part);
            copy.flush()
        })?;
        copy.sync()?;
        file.folder.rename(name, file.name)?;
        copy.file.set_kept(true);
        Ok(Self { file: Arc::clone(file), ..copy })
    }

    /// Where the next block will begin.
    pub(super) fn end(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    pub(super) fn put(&mut self, payload: &[u8]) -> Result<u64, Stop> {
        let bytes = payload.len() + FRAME_BYTES;
        if self.buffer.len() + bytes > self.buffer.capacity() {
            self.flush()?;
            self.buffer.try_reserve_exact(bytes)?;
        }
        let checksum = self.file.block_checksum(self.end(), payload);
        self.buffer.extend((payload.len() as u16).to_le_bytes());
        self.buffer.extend(payload);
        self.buffer.extend(checksum);
        Ok(self.end())
    }

    fn flush(&mut self) -> Result<(), Stop> {
        if !self.buffer.is_empty() {
            let DataFile { folder, name, .. } = &*self.file;
            folder.attempt(Act::Write, *name, |_| self.handle.write_all(&self.buffer))?;
            self.checksum.write(&self.buffer);
            self.written = self.end();
            self.buffer.clear();
        }
        Ok(())
    }

    /// Notes that all that has been flushed belongs to whole layers.
    pub(super) fn mark(&mut self) {
        self.marked_bytes = self.written;
        self.marked_checksum = self.checksum.clone();
    }

    /// Drops all that came after the last mark, and returns whether anything is left. The file gets
    /// no more blocks.
    pub(super) fn truncate_to_mark(&mut self) -> Result<bool, Stop> {
        self.buffer = Vec::new();
        if self.written > self.marked_bytes {
            self.written = self.marked_bytes;
            self.checksum = self.marked_checksum.clone();
            let DataFile { folder, name, .. } = &*self.file;
            folder.attempt(Act::Write, *name, |_| self.handle.set_len(self.written))?;
        }
        Ok(self.written > 0)
    }

    /// Makes every block survive a loss of power.
    pub(super) fn sync(&mut self) -> Result<Digest, Stop> {
        self.flush()?;
        self.file
            .folder
            .attempt(Act::Sync, self.file.name, |_| sync_file(&self.handle, File::sync_data))?;
        // A file that someone has deleted still takes writes, but no manifest may list it.
        let named = self.file.folder.attempt(Act::Read, self.file.name, Path::metadata)?;
        let path = self.file.folder.path_of(self.file.name);
        if named.len() != self.written || !is_same_file(&path, &self.handle) {
            return Err(self.file.damaged("was altered while it was being written"));
        }
        Ok(Digest { bytes: self.written, checksum: self.checksum.finish() })
    }
}

/// A file that is created for the first segment that needs it.
#[derive(Debug)]
pub(super) struct LazyFile {
    folder: Arc<Folder>,
    name: fn(u64) -> Name,
    buffer_bytes: usize,
    pub(super) writer: Option<FileWriter>,
}

impl LazyFile {
    pub(super) fn new(folder: Arc<Folder>, name: fn(u64) -> Name, buffer_bytes: usize) -> Self {
        Self { folder, name, buffer_bytes, writer: None }
    }

    fn created(&mut self) -> Result<&mut FileWriter, Stop> {
        match &mut self.writer {
            Some(writer) => Ok(writer),
            none => {
                let name = (self.name)(self.folder.new_number());
                Ok(none.insert(FileWriter::create(&self.folder, name, self.buffer_bytes)?))
            }
        }
    }
}

impl BlockWriter for LazyFile {
    fn position(&mut self) -> Result<(Arc<dyn Volume>, u64), Stop> {
        self.created().map(|writer| (Arc::clone(&writer.file) as _, writer.end()))
    }

    fn put(&mut self, block: &[u8]) -> Result<u64, Stop> {
        self.created()?.put(block)
    }

    fn flush(&mut self) -> Result<(), Stop> {
        self.writer.as_mut().map_or(Ok(()), FileWriter::flush)
    }
}

impl Scratch for Folder {
    fn writer(self: Arc<Self>, buffer_bytes: usize) -> Box<dyn BlockWriter> {
        Box::new(LazyFile::new(self, Name::Scratch, buffer_bytes))
    }
}
