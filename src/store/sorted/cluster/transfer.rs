//! Carries each share to its owner, as the blocks that it was written in.

use std::mem;
use std::sync::Arc;

use super::guard::MESSAGE_BYTES;
use super::link::Link;
use super::split::Share;
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::blocks::{BlockReader, BlockWriter, SHARDS};
use crate::store::sorted::pipeline::Sorter;
use crate::store::sorted::runs::{RecordFormat, Segment};

/// More than a block takes in a message, where it follows its shard and its length.
const MAX_BLOCK_BYTES: usize = 2 << 10;

impl<F: RecordFormat> Sorter<F> {
    /// Takes a share for each process, and returns all that the processes had for this one.
    pub(super) fn transfer(
        &self,
        mut shares: Vec<Share<F>>,
        link: &Link,
        meter: &Meter<'_>,
    ) -> Result<Share<F>, Stop> {
        let mut own = mem::take(&mut shares[link.index()]);
        let mut outboxes =
            Vec::from_iter(shares.into_iter().map(|rest| Outbox { rest, open: None }));
        let arrivals = |_| Arrivals {
            share: Share::new(),
            output: Arc::clone(&self.scratch).writer(self.plan.buffer),
        };
        let mut arrivals = Vec::from_iter((0..link.count()).map(arrivals));
        let (mut has_more, most) = (true, meter.thresholds.message.min(MESSAGE_BYTES));
        while mem::take(&mut has_more) {
            meter.poll()?;
            let messages = outboxes.iter_mut().map(|it| it.take_message(most, self.plan.buffer));
            let mut messages: Vec<_> = messages.collect::<Result<_, _>>()?;
            // Every message ends by saying whether its sender has more for anyone.
            let more = u8::from(!outboxes.iter().all(Outbox::is_empty));
            messages.iter_mut().for_each(|message| message.push(more));
            for (peer, reply) in link.all_to_all(messages)?.into_iter().enumerate() {
                let malformed = || link.out_of_step(peer);
                let (&more, mut blocks) = reply.split_last().ok_or_else(malformed)?;
                has_more |= more == 1;
                while !blocks.is_empty() {
                    let (shard, block) = take_block(&mut blocks).ok_or_else(malformed)?;
                    arrivals[peer].add(shard, block)?;
                }
            }
        }
        for Arrivals { share, mut output } in arrivals {
            output.flush()?;
            own.extend(share);
        }
        Ok(own)
    }
}

/// What is left to send to one process.
struct Outbox<F: RecordFormat> {
    rest: Share<F>,
    open: Option<(usize, Box<dyn BlockReader>)>,
}

impl<F: RecordFormat> Outbox<F> {
    fn is_empty(&self) -> bool {
        self.rest.is_empty() && self.open.is_none()
    }

    fn take_message(&mut self, most: usize, buffer_bytes: usize) -> Result<Vec<u8>, Stop> {
        let mut message = Vec::new();
        while message.len() + MAX_BLOCK_BYTES <= most {
            if let Some((shard, blocks)) = &mut self.open {
                if blocks.advance()? {
                    put_block(*shard, blocks.block(), &mut message);
                } else {
                    self.open = None;
                }
                continue;
            }
            match self.rest.pop() {
                Some((shard, Segment::Stored { volume, range, .. })) => {
                    self.open = Some((shard, volume.reader(range, buffer_bytes)));
                }
                Some((shard, Segment::Inline(items))) => {
                    put_block(shard, &F::inline_block(&items), &mut message)
                }
                None => break,
            }
        }
        Ok(message)
    }
}

fn put_block(shard: usize, block: &[u8], message: &mut Vec<u8>) {
    // Powers of two, so that it never grows past the size of a message.
    message.reserve_exact((message.len() + block.len() + 8).next_power_of_two() - message.len());
    message.push(shard as u8);
    message.extend((block.len() as u16).to_le_bytes());
    message.extend(block);
}

/// Undoes [`put_block`].
fn take_block<'a>(bytes: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let &[shard, low, high] = bytes.split_off(..3)? else { return None };
    let block = bytes.split_off(..usize::from(u16::from_le_bytes([low, high])))?;
    Some((shard.into(), block)).filter(|&(shard, _)| shard < SHARDS)
}

/// What one process has sent. A segment's blocks come in order, and lie together in `output`.
struct Arrivals<F: RecordFormat> {
    share: Share<F>,
    output: Box<dyn BlockWriter>,
}

impl<F: RecordFormat> Arrivals<F> {
    fn add(&mut self, shard: usize, block: &[u8]) -> Result<(), Stop> {
        match self.share.last_mut() {
            Some((last, Segment::Stored { range, .. })) if *last == shard => {
                range.end = self.output.put(block)?;
            }
            _ => {
                let (volume, start) = self.output.position()?;
                let range = start..self.output.put(block)?;
                self.share.push((shard, Segment::Stored { volume, range, index: None }));
            }
        }
        Ok(())
    }
}
