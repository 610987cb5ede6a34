//! Blocks that lie in memory. Each segment is a volume of its own, so it is freed on its own.

use std::mem;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::volume::{BlockReader, BlockWriter, Scratch, Volume};
use crate::error::Stop;
use crate::limits::{Claim, Ledger};

/// Each block follows its length.
const PREFIX: usize = size_of::<u16>();

impl Scratch for Ledger {
    fn writer(self: Arc<Self>, _: usize) -> Box<dyn BlockWriter> {
        Box::new(Appender::new(&self))
    }
}

/// The blocks of one segment, once they are all written.
#[derive(Debug, Default)]
struct Blocks(OnceLock<(Vec<u8>, Claim)>);

impl Volume for Blocks {
    fn number(&self) -> u64 {
        0
    }

    fn reader(self: Arc<Self>, range: Range<u64>, _: usize) -> Box<dyn BlockReader> {
        Box::new(Cursor { blocks: self, block: 0..range.start as usize, end: range.end as usize })
    }
}

#[derive(Debug)]
struct Appender {
    ledger: Arc<Ledger>,
    open: Option<Arc<Blocks>>,
    bytes: Vec<u8>,
    claim: Claim,
}

impl Appender {
    fn new(ledger: &Arc<Ledger>) -> Self {
        Self { ledger: Arc::clone(ledger), open: None, bytes: Vec::new(), claim: ledger.empty() }
    }
}

impl BlockWriter for Appender {
    fn position(&mut self) -> Result<(Arc<dyn Volume>, u64), Stop> {
        self.flush()?;
        Ok((Arc::clone(self.open.insert(Arc::default())) as _, 0))
    }

    fn put(&mut self, block: &[u8]) -> Result<u64, Stop> {
        let end = self.bytes.len() + PREFIX + block.len();
        if end > self.bytes.capacity() {
            let capacity = end.max(2 * self.bytes.len());
            self.claim.reserve(&mut self.bytes, capacity)?;
        }
        self.bytes.extend((block.len() as u16).to_ne_bytes());
        self.bytes.extend(block);
        Ok(end as u64)
    }

    fn flush(&mut self) -> Result<(), Stop> {
        let Some(open) = self.open.take() else { return Ok(()) };
        let (mut bytes, mut claim) = (Vec::new(), self.ledger.claim(size_of::<Blocks>() + 16)?);
        claim.reserve(&mut bytes, self.bytes.len())?;
        bytes.append(&mut mem::take(&mut self.bytes));
        _ = open.0.set((bytes, claim));
        self.claim.set(0)
    }
}

#[derive(Debug)]
struct Cursor {
    blocks: Arc<Blocks>,
    block: Range<usize>,
    end: usize,
}

impl Cursor {
    fn bytes(&self) -> &[u8] {
        self.blocks.0.get().map_or(&[], |(bytes, _)| bytes)
    }
}

impl BlockReader for Cursor {
    fn offset(&self) -> u64 {
        self.block.end as u64
    }

    fn seek(&mut self, offset: u64) {
        self.block = 0..offset as usize;
    }

    fn advance(&mut self) -> Result<bool, Stop> {
        let at = self.block.end;
        let Some(&length) = self.bytes()[at..self.end].first_chunk() else { return Ok(false) };
        self.block = at + PREFIX..at + PREFIX + usize::from(u16::from_ne_bytes(length));
        Ok(true)
    }

    fn block(&self) -> &[u8] {
        &self.bytes()[self.block.clone()]
    }

    fn malformed(&self) -> Stop {
        Stop::STATE_LOST
    }
}
