//! The list of layers: one file that only grows, with a block for each.

use std::ops::Range;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::folder::{Blocks, DataFile, Folder, HEADER_BYTES, Name, Seal, Sink};
use super::manifest::Manifest;
use super::run::Run;
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

const BUFFER_BYTES: usize = 4 << 10;

#[derive(Debug)]
pub(super) struct Journal {
    folder: Arc<Folder>,
    /// The file as an earlier query left it, with its length and checksum.
    found: Option<(Arc<DataFile>, u64, XxHash64)>,
    /// Opened by the first layer that is added, so that a query which only reads changes nothing.
    sink: Option<Sink>,
    record: Vec<u8>,
}

impl Journal {
    /// Verifies the journal that `seal` describes, if there is one.
    pub(super) fn open(
        folder: &Arc<Folder>,
        seal: Seal,
        buffer: &mut [u8],
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut found = None;
        if seal.bytes > 0 {
            let file = DataFile::new(folder, Name::Journal, true);
            let checksum = file.verify(seal, buffer, meter)?;
            found = Some((file, seal.bytes, checksum));
        }
        Ok(Self { folder: Arc::clone(folder), found, sink: None, record: Vec::new() })
    }

    pub(super) fn add<W: Word>(&mut self, layer: &Run<W>) -> Result<(), Stop> {
        let sink = match (&mut self.sink, &self.found) {
            (Some(sink), _) => sink,
            (none, None) => none.insert(Sink::create(&self.folder, Name::Journal, BUFFER_BYTES)?),
            (none, Some((file, bytes, checksum))) => {
                none.insert(Sink::resume(file, *bytes, checksum.clone(), BUFFER_BYTES)?)
            }
        };
        self.record.clear();
        layer.put(&mut self.record);
        sink.put(&self.record)
    }

    /// Readies what was added for a commit. Returns `None` if nothing ever was.
    pub(super) fn sync(&mut self) -> Result<Option<Seal>, Stop> {
        let Some(sink) = &mut self.sink else { return Ok(None) };
        let seal = sink.sync()?;
        sink.file().set_kept(true);
        Ok(Some(seal))
    }

    /// The committed layers, from the starts on.
    pub(super) fn records<W>(&self, manifest: &Manifest<W>) -> Records {
        self.records_in(HEADER_BYTES..manifest.journal.bytes)
    }

    /// The committed layers between two of [`Records::offset`].
    pub(super) fn records_in(&self, range: Range<u64>) -> Records {
        let file = DataFile::new(&self.folder, Name::Journal, true);
        Records(Blocks::new(&file, range, BUFFER_BYTES))
    }
}

#[derive(Debug)]
pub(super) struct Records(Blocks);

impl Records {
    /// Where the next layer's record begins.
    pub(super) fn offset(&self) -> u64 {
        self.0.offset()
    }

    /// The next layer, which the manifest has promised.
    pub(super) fn next<W: Word>(&mut self, manifest: &Manifest<W>) -> Result<Run<W>, Stop> {
        self.0.advance()?;
        self.0.parse(|bytes| Run::take(bytes, |number| manifest.file(number)))
    }
}
