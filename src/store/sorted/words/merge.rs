//! The third step: merges a shard's streams of groups into one, and eliminates duplicates.

use std::collections::HashMap;
use std::sync::Arc;

use super::group::Group;
use super::reader::Reader;
use super::run::{Run, Segment};
use super::subtract::subtract;
use super::writer::{Layout, Writer};
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Word;
use crate::store::hasher::DefaultHashing;
use crate::store::sorted::blocks::{BlockWriter, MAX_BATCH, Plan};

/// The members of each key.
pub(crate) type Recent<W> = HashMap<W, u64, DefaultHashing>;

/// Takes the groups that a merge makes.
pub(crate) type Output<'a, W> = dyn FnMut(&[Group<W>]) -> Result<(), Stop> + 'a;

/// States that a merge must leave out.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a, W> {
    pub(crate) runs: &'a [Arc<Run<W>>],
    pub(crate) recent: Option<&'a Recent<W>>,
}

impl<'a, W: Word> Known<'a, W> {
    pub(crate) const NONE: Self = Self { runs: &[], recent: None };

    pub(crate) fn segments(self, shard: usize) -> impl Iterator<Item = &'a Segment<W>> {
        self.runs.iter().filter_map(move |run| run.segment(shard))
    }
}

/// Merges `inputs`, less what is known of their shard, into a spill at the end of `output`.
pub(crate) fn spill<'a, W: Word>(
    inputs: impl Iterator<Item = Reader<'a, W>>,
    known: (Known<'_, W>, usize),
    output: &mut dyn BlockWriter,
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<Option<Segment<W>>, Stop> {
    let mut writer = Writer::new(output, Layout::Spill, plan);
    merge(Reader::union(inputs, plan), known, plan, meter, &mut |groups| writer.push(groups))?;
    writer.finish()
}

pub(crate) fn merge<W: Word>(
    mut input: Reader<'_, W>,
    (known, shard): (Known<'_, W>, usize),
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
            subtract(&mut fresh, earlier.get_or_insert_with(open))?;
            drop_empty(&mut fresh);
        }
        states += fresh.iter().map(|group| u64::from(group.members.count_ones())).sum::<u64>();
        output(&fresh)?;
    }
    Ok(states)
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
