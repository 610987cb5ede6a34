//! Reads a stretch of a file, block by block, and only forwards.

use std::ops::Range;
use std::sync::Arc;

use twox_hash::XxHash64;

use super::DataFile;
use super::file::ALTERED;
use crate::error::Stop;

/// A block is two bytes of length, the payload, and four bytes of checksum.
pub(super) const FRAME_BYTES: usize = 6;

/// The first read after a skip, which may be for one block only.
const SHORT_READ: usize = 2048;

/// Seeded by the file and the offset, so that a block in the wrong place is caught too.
pub(super) fn block_checksum(file: &DataFile, offset: u64, payload: &[u8]) -> [u8; 4] {
    (XxHash64::oneshot(file.number() << 40 ^ offset, payload) as u32).to_le_bytes()
}

#[derive(Debug)]
pub(crate) struct Blocks {
    file: Arc<DataFile>,
    /// The stretch from the next block on.
    unread: Range<u64>,
    buffer: Vec<u8>,
    /// The part of the buffer that holds what is left of the current payload.
    payload: Range<usize>,
    /// Where in the buffer the next block begins.
    next: usize,
    read_bytes: usize,
    max_read_bytes: usize,
}

impl Blocks {
    pub(crate) fn new(file: &Arc<DataFile>, range: Range<u64>, buffer_bytes: usize) -> Self {
        Self {
            file: Arc::clone(file),
            unread: range,
            buffer: Vec::new(),
            payload: 0..0,
            next: 0,
            read_bytes: buffer_bytes,
            max_read_bytes: buffer_bytes,
        }
    }

    /// Whether the current payload is used up.
    pub(crate) fn is_between_blocks(&self) -> bool {
        self.payload.is_empty()
    }

    /// Lets `take` use up some of the current payload.
    #[inline]
    pub(crate) fn parse<T>(
        &mut self,
        take: impl FnOnce(&mut &[u8]) -> Option<T>,
    ) -> Result<T, Stop> {
        let mut rest = &self.buffer[self.payload.clone()];
        let taken = take(&mut rest).ok_or_else(|| self.file.malformed())?;
        self.payload.start = self.payload.end - rest.len();
        Ok(taken)
    }

    /// The offset of the next block.
    pub(crate) fn offset(&self) -> u64 {
        self.unread.start
    }

    /// Moves on to the next block, or returns false at the end.
    pub(crate) fn advance(&mut self) -> Result<bool, Stop> {
        if self.unread.is_empty() {
            return Ok(false);
        }
        let frame = self.fill(FRAME_BYTES)?;
        let length = usize::from(u16::from_le_bytes([frame[0], frame[1]]));
        self.fill(length + FRAME_BYTES)?;
        let (payload, checksum) = self.buffer[self.next + 2..].split_at(length);
        if checksum[..4] != block_checksum(&self.file, self.unread.start, payload) {
            return Err(self.file.damaged(ALTERED));
        }
        self.payload = self.next + 2..self.next + 2 + length;
        self.next += length + FRAME_BYTES;
        self.unread.start += (length + FRAME_BYTES) as u64;
        Ok(true)
    }

    /// Drops the current payload and every block before `offset`, which is not before the next.
    pub(crate) fn skip_to(&mut self, offset: u64) {
        let (skipped, buffered) = (offset - self.unread.start, self.buffer.len() - self.next);
        if skipped > buffered as u64 {
            self.read_bytes = SHORT_READ.min(self.max_read_bytes);
        }
        self.next += skipped.min(buffered as u64) as usize;
        (self.unread.start, self.payload) = (offset, 0..0);
    }

    /// The first `bytes` bytes from the next block on.
    fn fill(&mut self, bytes: usize) -> Result<&[u8], Stop> {
        let buffered = self.buffer.len() - self.next;
        if buffered < bytes {
            let left = usize::try_from(self.unread.end - self.unread.start).unwrap_or(usize::MAX);
            if left < bytes {
                return Err(self.file.damaged(ALTERED));
            }
            let wanted = self.read_bytes.clamp(bytes, left);
            self.buffer.copy_within(self.next.., 0);
            self.buffer.try_reserve_exact(wanted.saturating_sub(self.buffer.len()))?;
            self.buffer.resize(wanted, 0);
            (self.next, self.payload) = (0, 0..0);
            self.file.read_at(self.unread.start + buffered as u64, &mut self.buffer[buffered..])?;
            self.read_bytes = (2 * self.read_bytes).min(self.max_read_bytes);
        }
        Ok(&self.buffer[self.next..self.next + bytes])
    }
}
