//! Takes what some runs hold out of a batch of groups.
//!
//! Merging the batch with each run in turn would pass over it once for each, in steps that wait for
//! one another. So the batch goes into a small hash table, and each group of a run looks itself up.

use std::hint::select_unpredictable;
use std::mem;

use super::group::Group;
use super::reader::Reader;
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Word;
use crate::store::sorted::blocks::{MAX_BATCH, Plan};
use crate::store::sorted::runs::Segment;

const SLOT_BITS: u32 = 13;

/// `batch` is in order and not empty, and no reader has passed a key of it.
pub(crate) fn subtract<W: Word>(
    batch: &mut [Group<W>],
    readers: &mut [Reader<'_, W>],
) -> Result<(), Stop> {
    let last = batch[batch.len() - 1].key;
    let slot = |group: &Group<W>| (group.hash() >> (64 - SLOT_BITS)) as usize;
    // Chains of the groups in each slot, counted from 1.
    let (mut heads, mut links) = ([0; 1 << SLOT_BITS], [0; MAX_BATCH + 1]);
    for (group, number) in batch.iter().zip(1..=u8::MAX) {
        links[usize::from(number)] = mem::replace(&mut heads[slot(group)], number);
    }
    let mut hits = [[0; 2]; MAX_BATCH + 1];
    for reader in readers {
        let (mut sought, mut steps) = (0, 0);
        while let Some(wanted) = batch.get(sought) {
            let known = reader.peek_from(wanted.key, &mut steps)?;
            let Some(end) = known.get(MAX_BATCH - 1).or(known.last()).map(|it| it.key) else {
                break;
            };
            let count = if end > last {
                known.partition_point(|it| it.key <= last)
            } else {
                known.len().min(MAX_BATCH)
            };
            // Most slots are empty, so those that are not are first listed without a branch.
            let mut found = 0_u8;
            for (at, group) in known[..count].iter().enumerate() {
                let head = heads[slot(group)];
                hits[usize::from(found)] = [at as u8, head];
                found = found.wrapping_add(u8::from(head != 0));
            }
            for &[at, mut number] in &hits[..found.into()] {
                let group = known[usize::from(at)];
                while let Some(own) = batch.get_mut(usize::from(number).wrapping_sub(1)) {
                    own.members &= !select_unpredictable(own.key == group.key, group.members, 0);
                    number = links[usize::from(number)];
                }
            }
            reader.pass(count);
            let passed = batch[sought..].partition_point(|it| it.key <= end);
            (sought, steps) = (sought + passed, if passed == 0 { steps } else { 0 });
        }
    }
    Ok(())
}

/// The least word that two segments share. Only `near` is read whole.
pub(crate) fn first_common<W: Word>(
    [near, far]: [&Segment<W>; 2],
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<Option<W>, Stop> {
    let (mut near, far, mut rest) =
        (Reader::new(near, plan), &mut [Reader::new(far, plan)], Vec::new());
    while let groups @ [_, ..] = near.take(plan.batch.min(MAX_BATCH))? {
        meter.poll()?;
        rest.clear();
        rest.try_reserve_exact(groups.len())?;
        rest.extend(groups);
        subtract(&mut rest, far)?;
        if let Some((all, rest)) = groups.iter().zip(&rest).find(|(all, rest)| all != rest) {
            return Ok(Group { members: all.members ^ rest.members, ..*all }.next());
        }
    }
    Ok(None)
}
