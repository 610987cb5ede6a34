//! Reads a range of a file, block by block.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use super::file::{ALTERED, DataFile, FRAME_BYTES};
use crate::error::Stop;
use crate::store::sorted::blocks::{BlockReader, Volume};

/// The first read after a skip, which may be for one block only.
const SHORT_READ: usize = 2048;

/// The lengths that all blocks of a segment but the last are written with.
const FULL_BLOCK: RangeInclusive<u16> = 992..=1020;

#[derive(Debug)]
pub(super) struct FileReader {
    file: Arc<DataFile>,
    /// The range from the next block on.
    unread: Range<u64>,
    /// The file's bytes from `buffer_offset` on.
    buffer: Vec<u8>,
    buffer_offset: u64,
    /// Where the current block's payload is in the buffer.
    payload: Range<usize>,
    read_bytes: usize,
    max_read_bytes: usize,
}

impl FileReader {
    pub(super) fn new(file: Arc<DataFile>, range: Range<u64>, buffer_bytes: usize) -> Self {
        Self {
            file,
            buffer: Vec::new(),
            buffer_offset: range.start,
            unread: range,
            payload: 0..0,
            read_bytes: buffer_bytes,
            max_read_bytes: buffer_bytes,
        }
    }

    /// Buffers the first `bytes` unread bytes, and returns where in the buffer they begin.
    fn fill(&mut self, bytes: usize) -> Result<usize, Stop> {
        let at = self.unread.start.wrapping_sub(self.buffer_offset);
        if at > self.buffer.len() as u64 {
            self.read_bytes = SHORT_READ.min(self.max_read_bytes);
        }
        let at = at.min(self.buffer.len() as u64) as usize;
        let buffered = self.buffer.len() - at;
        if buffered >= bytes {
            return Ok(at);
        }
        let left = usize::try_from(self.unread.end - self.unread.start).unwrap_or(usize::MAX);
        if left < bytes {
            return Err(self.file.damaged(ALTERED));
        }
        let wanted = self.read_bytes.clamp(bytes, left);
        self.buffer.copy_within(at.., 0);
        self.buffer.try_reserve_exact(wanted.saturating_sub(self.buffer.len()))?;
        self.buffer.resize(wanted, 0);
        self.buffer_offset = self.unread.start;
        self.file.read_at(self.unread.start + buffered as u64, &mut self.buffer[buffered..])?;
        self.read_bytes = (2 * self.read_bytes).min(self.max_read_bytes);
        Ok(0)
    }
}

impl BlockReader for FileReader {
    fn offset(&self) -> u64 {
        self.unread.start
    }

    fn seek(&mut self, offset: u64) {
        self.unread.start = offset;
    }

    fn advance(&mut self) -> Result<bool, Stop> {
        self.payload = 0..0;
        if self.unread.is_empty() {
            return Ok(false);
        }
        let at = self.fill(FRAME_BYTES)?;
        let length = usize::from(u16::from_le_bytes([self.buffer[at], self.buffer[at + 1]]));
        let start = self.fill(length + FRAME_BYTES)? + 2;
        let (payload, checksum) = self.buffer[start..].split_at(length);
        if checksum[..4] != self.file.block_checksum(self.unread.start, payload) {
            return Err(self.file.damaged(ALTERED));
        }
        self.payload = start..start + length;
        self.unread.start += (length + FRAME_BYTES) as u64;
        Ok(true)
    }

    /// Nothing marks the start of a block, but its checksum is right nowhere else.
    fn advance_near(&mut self, offset: u64) -> Result<Option<u64>, Stop> {
        let longest = u64::from(*FULL_BLOCK.end()) + FRAME_BYTES as u64;
        for start in offset..(offset + longest).min(self.unread.end.saturating_sub(longest)) {
            self.seek(start);
            let at = self.fill(FRAME_BYTES)?;
            let length = u16::from_le_bytes([self.buffer[at], self.buffer[at + 1]]);
            if FULL_BLOCK.contains(&length) && self.advance().is_ok() {
                return Ok(Some(start));
            }
        }
        Ok(None)
    }

    fn block(&self) -> &[u8] {
        &self.buffer[self.payload.clone()]
    }

    fn malformed(&self) -> Stop {
        self.file.damaged("is malformed")
    }
}

impl Volume for DataFile {
    fn number(&self) -> u64 {
        self.name.number()
    }

    fn reader(self: Arc<Self>, range: Range<u64>, buffer_bytes: usize) -> Box<dyn BlockReader> {
        Box::new(FileReader::new(self, range, buffer_bytes))
    }
}
