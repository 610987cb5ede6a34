//! One thread's share of a round: some parents, and their neighbours that may be new.

use std::ops::Range;

use super::Hand;
use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::space::Forms;
use crate::store::parents::BLOCK;

/// Keeps a round's count of candidates far within a `u32`.
const MAX_CANDIDATES: usize = 1 << 22;

#[derive(Debug)]
pub(in crate::store) struct Piece<S> {
    pub(in crate::store) parents: Range<usize>,
    pub(in crate::store) forms: Vec<S>,
    pub(in crate::store) hand: Hand,
    /// The low byte of each form's parent's position.
    pub(in crate::store) low_bytes: Vec<u8>,
    /// For each block of parents that begins here, the number of forms before it.
    pub(in crate::store) block_starts: Vec<usize>,
    /// What `forms` own on the heap.
    pub(in crate::store) heap: usize,
    /// For each candidate, the number of new states before it, and then their total.
    pub(in crate::store) new_before: Vec<u32>,
}

impl<S> Piece<S> {
    pub(super) const BYTES_PER_CANDIDATE: usize = size_of::<S>() + Hand::BYTES_PER_KEY + 5;

    pub(super) fn new() -> Self {
        Self {
            parents: 0..0,
            forms: Vec::new(),
            hand: Hand::default(),
            low_bytes: Vec::new(),
            block_starts: Vec::new(),
            heap: 0,
            new_before: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = bytes_of(&self.forms) + bytes_of(&self.low_bytes) + bytes_of(&self.new_before);
        lists + bytes_of(&self.block_starts) + self.hand.bytes()
    }

    pub(super) fn begin(&mut self, parents: Range<usize>) {
        (self.parents, self.heap) = (parents, 0);
        self.hand.keys.clear();
        self.low_bytes.clear();
        self.block_starts.clear();
    }

    /// Makes room for `more` children of a batch of parents that begins at `first_parent`.
    #[inline]
    pub(in crate::store) fn begin_batch(
        &mut self,
        first_parent: usize,
        more: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        if first_parent > 0 && first_parent.is_multiple_of(BLOCK) {
            meter.push(&mut self.block_starts, self.forms.len())?;
        }
        let needed = self.forms.len() + more;
        if needed > MAX_CANDIDATES {
            return Err(Cause::OutOfMemory);
        }
        if needed > self.low_bytes.capacity() {
            let capacity = needed + needed / 2;
            meter.reserve(&mut self.forms, capacity)?;
            meter.reserve(&mut self.low_bytes, capacity)?;
            meter.reserve(&mut self.hand.keys, capacity)?;
        }
        Ok(())
    }

    pub(super) fn deal(
        &mut self,
        shards: usize,
        spread: impl Fn(u64) -> u32,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        self.hand.reserve(self.hand.keys.capacity(), shards, meter)?;
        meter.reserve(&mut self.new_before, self.hand.keys.capacity() + 1)?;
        self.hand.deal(shards, spread);
        Ok(())
    }

    /// Drops the forms whose tickets were struck out, and returns the heap bytes that they owned.
    pub(super) fn close_up(&mut self, forms: impl Forms<S>) -> usize {
        let count = self.forms.len();
        self.new_before.resize(count + 1, 0);
        let (notes, states) = (&mut self.new_before[..], &mut self.forms[..count]);
        let low_bytes = &mut self.low_bytes[..count];
        for ticket in &self.hand.tickets {
            notes[ticket.offset as usize] = ticket.place().is_some().into();
        }
        let mut kept = 0;
        for (at, note) in notes[..count].iter_mut().enumerate() {
            states.swap(kept, at);
            low_bytes[kept] = low_bytes[at];
            kept += std::mem::replace(note, kept as u32) as usize;
        }
        notes[count] = kept as u32;
        self.block_starts.iter_mut().for_each(|start| *start = notes[*start] as usize);
        self.low_bytes.truncate(kept);
        let dropped = forms.drop_all(self.forms.drain(kept..)).min(self.heap);
        self.heap -= dropped;
        dropped
    }
}
