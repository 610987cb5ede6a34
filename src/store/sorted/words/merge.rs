//! The third step: merges a shard's streams of groups into one, and eliminates duplicates.

use std::slice;

use super::group::Group;
use super::reader::Reader;
use super::subtract::subtract;
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Word;
use crate::store::sorted::blocks::{Filter, MAX_BATCH, Plan};
use crate::store::sorted::runs::{Known, Output};

pub(crate) fn merge<W: Word>(
    mut input: Reader<'_, W>,
    known: Known<'_, W>,
    shard: usize,
    plan: &Plan,
    meter: &Meter<'_>,
    output: &mut Output<'_, W>,
) -> Result<u64, Stop> {
    let (mut earlier, mut fresh, mut states) = (None, Vec::<Group<W>>::new(), 0);
    while let groups @ [_, ..] = input.take(plan.batch.min(MAX_BATCH))? {
        meter.poll()?;
        fresh.clear();
        fresh.try_reserve_exact(groups.len())?;
        fresh.extend(groups);
        // In a thin layer most duplicates are recent, and then the runs need not be searched.
        if let Some(recent) = known.recent {
            fresh.iter_mut().for_each(|it| it.members &= !recent.get(&it.key).unwrap_or(&0));
            drop_empty(&mut fresh);
        }
        if !fresh.is_empty() && !known.runs.is_empty() {
            let open = || Vec::from_iter(known.segments(shard).map(|it| Reader::new(it, plan)));
            match known.filter {
                None => subtract(&mut fresh, earlier.get_or_insert_with(open))?,
                Some(filter) => look_up(&mut fresh, filter, || earlier.get_or_insert_with(open))?,
            }
            drop_empty(&mut fresh);
        }
        states += fresh.iter().map(|group| u64::from(group.members.count_ones())).sum::<u64>();
        output(&fresh)?;
    }
    Ok(states)
}

/// As [`subtract`], but the runs are searched only for groups that pass their `filter`, and only until
/// those are found. The newest and smallest runs are likeliest to have them.
fn look_up<'a, 'r: 'a, W: Word>(
    batch: &mut [Group<W>],
    filter: &Filter,
    readers: impl FnOnce() -> &'a mut Vec<Reader<'r, W>>,
) -> Result<(), Stop> {
    let mut unsure = Vec::new();
    for group in batch.iter_mut().filter(|it| filter.may_have(it.hash())) {
        unsure.try_reserve(1)?;
        unsure.push(*group);
        group.members = 0;
    }
    if unsure.is_empty() {
        return Ok(());
    }
    for reader in readers().iter_mut().rev() {
        subtract(&mut unsure, slice::from_mut(reader))?;
        drop_empty(&mut unsure);
        if unsure.is_empty() {
            break;
        }
    }
    for group in unsure {
        batch[batch.partition_point(|it| it.key < group.key)] = group;
    }
    Ok(())
}

/// As `retain`, without a branch.
fn drop_empty<W: Word>(groups: &mut Vec<Group<W>>) {
    let mut kept = 0;
    for at in 0..groups.len() {
        let group = groups[at];
        groups[kept] = group;
        kept += usize::from(group.members != 0);
    }
    groups.truncate(kept);
}
