//! Merges streams of groups into one, a page at a time.
//!
//! Within a page a group has a fixed place, so where words are dense, few keys are ever compared.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::sieve::Sieve;
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;
use crate::store::disk::group::{Group, places_in};
use crate::store::disk::reader::Reader;
use crate::store::disk::writer::Writer;

/// Pages between two checks of the limits.
const POLL_EVERY: u32 = 1 << 10;

/// Writes each state of `readers` once, unless `sieve` holds it, and returns how many it wrote.
/// Each reader's groups are in order of page.
pub(super) fn merge<W: Word>(
    readers: &mut [Reader<'_, W>],
    sieve: &mut Sieve<'_, W>,
    writer: &mut Writer<'_, W>,
    meter: &Meter<'_>,
) -> Result<u64, Stop> {
    let mut heads = BinaryHeap::with_capacity(readers.len());
    for (at, reader) in readers.iter_mut().enumerate() {
        heads.extend(reader.peek()?.map(|group| Reverse((group.page(), at))));
    }
    let (mut members, mut pages, mut states) = ([0; 64], 0_u32, 0);
    while let Some(&Reverse((page, _))) = heads.peek() {
        if pages.is_multiple_of(POLL_EVERY) {
            meter.poll()?;
        }
        pages = pages.wrapping_add(1);
        let mut places = 0_u64;
        while let Some(mut head) = heads.peek_mut().filter(|head| head.0.0 == page) {
            let reader = &mut readers[head.0.1];
            reader.read_through(page, |group| {
                members[group.place()] |= group.members;
                places |= 1 << group.place();
            })?;
            match reader.peek()? {
                Some(group) => head.0.0 = group.page(),
                None => drop(PeekMut::pop(head)),
            }
        }
        sieve.sift(page, places, &mut members)?;
        for place in places_in(places) {
            let group = Group::at(page, place, std::mem::take(&mut members[place]));
            if group.members != 0 {
                states += group.states();
                writer.push(group)?;
            }
        }
    }
    Ok(states)
}
