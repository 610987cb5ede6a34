//! The list of layers: one file that only grows, with a record for each.

use std::sync::Arc;

use super::directory::Folder;
use super::file::{DataFile, Digest, HEADER_BYTES};
use super::manifest::{Manifest, put_layer, take_layer};
use super::name::Name;
use super::reader::FileReader;
use super::writer::FileWriter;
use crate::error::Stop;
use crate::store::sorted::blocks::BlockReader;
use crate::store::sorted::runs::{RecordFormat, Run};

const BUFFER_BYTES: usize = 4 << 10;

#[derive(Debug)]
pub(super) struct Journal {
    pub(super) file: Arc<DataFile>,
    /// Made for the first layer that is added, so that a query which only reads changes nothing.
    writer: Option<FileWriter>,
    record: Vec<u8>,
}

impl Journal {
    pub(super) fn new(folder: &Arc<Folder>) -> Self {
        Self { file: DataFile::new(folder, Name::Journal, true), writer: None, record: Vec::new() }
    }

    /// The first layer that is added follows the `committed` part of the file.
    pub(super) fn add<F: RecordFormat>(
        &mut self,
        layer: &Run<F>,
        committed: Digest,
    ) -> Result<(), Stop> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            none => none.insert(match committed.bytes {
                0 => FileWriter::create(&self.file.folder, Name::Journal, BUFFER_BYTES)?,
                _ => FileWriter::replace(&self.file, committed, BUFFER_BYTES)?,
            }),
        };
        self.record.clear();
        put_layer(layer, &mut self.record);
        writer.put(&self.record).map(drop)
    }

    /// Readies what was added for a commit. Returns `None` if nothing ever was.
    pub(super) fn sync(&mut self) -> Result<Option<Digest>, Stop> {
        let Some(writer) = &mut self.writer else { return Ok(None) };
        let digest = writer.sync()?;
        writer.file.set_kept(true);
        Ok(Some(digest))
    }

    /// The records of the `committed` part, from the starts on.
    pub(super) fn records(&self, committed: Digest) -> FileReader {
        FileReader::new(Arc::clone(&self.file), HEADER_BYTES as u64..committed.bytes, BUFFER_BYTES)
    }
}

/// Reads the next of `records`, which the manifest has promised.
pub(super) fn read_layer<F: RecordFormat>(
    records: &mut FileReader,
    manifest: &Manifest<F>,
) -> Result<Run<F>, Stop> {
    records.advance()?;
    take_layer(&mut records.block(), manifest).ok_or_else(|| records.malformed())
}
