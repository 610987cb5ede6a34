//! One thread's share of a round, and the removal of repeats between shares.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::space::Forms;

/// A candidate is named by its piece and its offset, in 31 bits.
pub(super) const MAX_PIECES: usize = 1 << 8;
const MAX_CANDIDATES: usize = 1 << 23;

/// Slots in a shard's table for each candidate, at most.
const SLOTS_PER_CANDIDATE: usize = 6;

#[derive(Clone, Copy, Debug)]
pub(in crate::store) struct Note {
    /// Equal for equal states.
    pub(in crate::store) key: u64,
    /// The parent's offset in the piece's parents. `STRUCK` marks a repeat.
    parent: u32,
}

const STRUCK: u32 = u32::MAX;

/// A candidate as its shard's owner sees it.
#[derive(Debug, Default)]
struct Ticket {
    hash: u32,
    offset: u32,
    is_repeat: AtomicBool,
}

/// Aligned so that two threads' pieces never share a cache line.
#[derive(Debug)]
#[repr(align(128))]
pub(in crate::store) struct Piece<S> {
    pub(in crate::store) parents: Range<usize>,
    pub(in crate::store) forms: Vec<S>,
    pub(in crate::store) notes: Vec<Note>,
    /// The low byte of each form's parent's position, once the repeats are gone.
    pub(in crate::store) low_bytes: Vec<u8>,
    /// What `forms` own on the heap.
    pub(in crate::store) heap: usize,
    /// In order of shard, and where each shard's end.
    tickets: Vec<Ticket>,
    shard_ends: Vec<u32>,
}

/// The hash by which a key is dealt. Its top bits choose the shard, and its bottom bits a slot.
#[inline]
fn spread(key: u64) -> u32 {
    ((key ^ key >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl<S> Piece<S> {
    pub(super) fn new() -> Self {
        Self {
            parents: 0..0,
            forms: Vec::new(),
            notes: Vec::new(),
            low_bytes: Vec::new(),
            heap: 0,
            tickets: Vec::new(),
            shard_ends: Vec::new(),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = bytes_of(&self.forms) + bytes_of(&self.notes) + bytes_of(&self.low_bytes);
        lists + bytes_of(&self.tickets) + bytes_of(&self.shard_ends)
    }

    /// The bytes that this round's candidates took.
    pub(super) fn bytes_used(&self) -> usize {
        self.tickets.len() * (size_of::<S>() + size_of::<Note>() + size_of::<Ticket>()) + self.heap
    }

    /// Makes room to [`push`](Self::push) this many more.
    #[inline]
    pub(in crate::store) fn reserve(
        &mut self,
        more: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        let needed = self.forms.len() + more;
        if needed > MAX_CANDIDATES {
            return Err(Cause::OutOfMemory);
        }
        if needed > self.notes.capacity() {
            meter.reserve(&mut self.forms, needed + needed / 2)?;
            meter.reserve(&mut self.notes, needed + needed / 2)?;
        }
        Ok(())
    }

    /// `parent` is the low byte of a position in the same block as `first_parent`.
    #[inline]
    pub(in crate::store) fn push(&mut self, form: S, key: u64, first_parent: usize, parent: u8) {
        let parent = first_parent & !0xff | usize::from(parent);
        self.forms.push(form);
        self.notes.push(Note { key, parent: (parent - self.parents.start) as u32 });
    }

    /// The number of forms whose parent comes before this position.
    pub(in crate::store) fn children_before(&self, position: usize) -> usize {
        self.notes.partition_point(|note| self.parents.start + (note.parent as usize) < position)
    }

    /// A counting sort, which keeps the order within each shard.
    pub(super) fn deal(&mut self, shards: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let shard_of = |hash: u32| ((u64::from(hash) * shards as u64) >> 32) as usize;
        meter.reserve(&mut self.tickets, self.notes.capacity())?;
        meter.reserve(&mut self.low_bytes, self.notes.capacity())?;
        meter.reserve(&mut self.shard_ends, shards)?;
        self.shard_ends.clear();
        self.shard_ends.resize(shards, 0);
        let ends = &mut self.shard_ends[..];
        self.notes.iter().for_each(|note| ends[shard_of(spread(note.key))] += 1);
        ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.tickets.resize_with(self.notes.len(), Ticket::default);
        for (offset, note) in (0..).zip(&self.notes) {
            let hash = spread(note.key);
            let end = &mut ends[shard_of(hash)];
            self.tickets[*end as usize] =
                Ticket { hash, offset, is_repeat: AtomicBool::new(false) };
            *end += 1;
        }
        // The shards' tables are held for a moment, on top of everything else.
        let tables = (self.forms.len() * SLOTS_PER_CANDIDATE + 1) * size_of::<u64>();
        meter.claim(tables).map(|()| meter.release(tables))
    }

    fn tickets(&self, shard: usize) -> &[Ticket] {
        let start = shard.checked_sub(1).map_or(0, |before| self.shard_ends[before]);
        &self.tickets[start as usize..self.shard_ends[shard] as usize]
    }

    pub(super) fn close_up(&mut self, forms: impl Forms<S>, meter: &mut Meter<'_>) {
        for ticket in &mut self.tickets {
            let struck = u32::from(*ticket.is_repeat.get_mut()) * STRUCK;
            self.notes[ticket.offset as usize].parent |= struck;
        }
        let mut kept = 0;
        for at in 0..self.notes.len() {
            let note = self.notes[at];
            self.notes[kept] = note;
            self.forms.swap(kept, at);
            kept += usize::from(note.parent != STRUCK);
        }
        self.notes.truncate(kept);
        let dropped = self.forms.drain(kept..).map(|form| forms.heap_size(&form));
        let dropped = dropped.fold(0, usize::saturating_add).min(self.heap);
        self.heap -= dropped;
        meter.release(dropped);
        let first = self.parents.start;
        self.low_bytes.extend(self.notes.iter().map(|note| (first + note.parent as usize) as u8));
    }
}

/// Marks every copy of a state but the first, within one shard.
pub(super) fn strike_repeats<S: Eq>(pieces: &[Piece<S>], shard: usize) -> Result<(), Cause> {
    let count: usize = pieces.iter().map(|piece| piece.tickets(shard).len()).sum();
    let size = (count * SLOTS_PER_CANDIDATE / 2).next_power_of_two();
    // Each slot holds a hash, a piece and an offset, and a top bit that shows it is in use.
    let mut table: Vec<(u32, u32)> = Vec::new();
    table.try_reserve_exact(size)?;
    table.resize(size, (0, 0));
    for (number, piece) in (0..).zip(pieces) {
        for ticket in piece.tickets(shard) {
            let mut at = ticket.hash as usize;
            loop {
                let (hash, place) = &mut table[at & (size - 1)];
                if *place == 0 {
                    (*hash, *place) = (ticket.hash, 1 << 31 | number << 23 | ticket.offset);
                    break;
                }
                let earlier = || {
                    &pieces[(*place >> 23 & 0xff) as usize].forms[*place as usize % MAX_CANDIDATES]
                };
                if *hash == ticket.hash && *earlier() == piece.forms[ticket.offset as usize] {
                    ticket.is_repeat.store(true, Relaxed);
                    break;
                }
                at += 1;
            }
        }
    }
    Ok(())
}
