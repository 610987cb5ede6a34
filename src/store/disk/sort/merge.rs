//! Merges sorted streams of groups into one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;
use crate::store::disk::group::Group;
use crate::store::disk::reader::Reader;

/// Groups between two checks of the limits.
const POLL_EVERY: u32 = 1 << 14;

/// Shows `visit` each key of `readers` once, in order, with the members that any of them gives it.
#[inline]
pub(super) fn merge<W: Word>(
    readers: &mut [Reader<'_, W>],
    meter: &Meter<'_>,
    mut visit: impl FnMut(Group<W>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut heads = BinaryHeap::with_capacity(readers.len());
    for (at, reader) in readers.iter_mut().enumerate() {
        heads.extend(reader.peek()?.map(|group| Reverse((group.key, at))));
    }
    let (mut merged, mut count) = (Group::empty(), 0_u32);
    while let Some(mut head) = heads.peek_mut() {
        if count.is_multiple_of(POLL_EVERY) {
            meter.poll()?;
        }
        count = count.wrapping_add(1);
        let Reverse((key, at)) = *head;
        if key != merged.key {
            if merged.members != 0 {
                visit(merged)?;
            }
            merged = Group { key, members: 0 };
        }
        merged.members |= readers[at].next()?.map_or(0, |group| group.members);
        match readers[at].peek()? {
            Some(group) => *head = Reverse((group.key, at)),
            None => drop(PeekMut::pop(head)),
        }
    }
    if merged.members == 0 { Ok(()) } else { visit(merged) }
}
