//! Takes the states that are known already out of a sorted stream.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::Stop;
use crate::state::Word;
use crate::store::disk::group::Group;
use crate::store::disk::plan::Plan;
use crate::store::disk::reader::Reader;
use crate::store::disk::run::{Fence, Run, Segment};

/// States that a new run must leave out.
#[derive(Clone, Copy)]
pub(in crate::store::disk) struct Known<'a, W> {
    pub(in crate::store::disk) runs: &'a [Arc<Run<W>>],
    /// The members of each key.
    pub(in crate::store::disk) recent: Option<&'a HashMap<W, u64>>,
}

impl<'a, W> Known<'a, W> {
    pub(in crate::store::disk) fn of(runs: &'a [Arc<Run<W>>]) -> Self {
        Self { runs, recent: None }
    }
}

/// One shard of what is known.
pub(super) struct Sieve<'a, W: Word> {
    cursors: Vec<Cursor<'a, W>>,
    recent: Option<&'a HashMap<W, u64>>,
}

impl<'a, W: Word> Sieve<'a, W> {
    pub(super) fn new(known: Known<'a, W>, shard: u8, plan: &Plan) -> Self {
        let segments = known.runs.iter().filter_map(|run| run.segment(shard));
        let cursors = segments.map(|segment| Cursor::new(segment, plan)).collect();
        Self { cursors, recent: known.recent.filter(|recent| !recent.is_empty()) }
    }

    /// What is new in `group`. Keys must rise from one call to the next.
    #[inline]
    pub(super) fn sift(&mut self, mut group: Group<W>) -> Result<Group<W>, Stop> {
        if let Some(members) = self.recent.and_then(|recent| recent.get(&group.key)) {
            group.members &= !members;
        }
        for cursor in &mut self.cursors {
            group.members &= !cursor.members_of(group.key)?;
        }
        Ok(group)
    }
}

struct Cursor<'a, W: Word> {
    reader: Reader<'a, W>,
    /// Those that are still ahead.
    fences: &'a [Fence<W>],
}

impl<'a, W: Word> Cursor<'a, W> {
    fn new(segment: &'a Segment<W>, plan: &Plan) -> Self {
        let fences = match segment {
            Segment::Inline(_) => &[][..],
            Segment::Stored { fences, .. } => fences,
        };
        Self { reader: Reader::new(segment, plan), fences }
    }

    #[inline]
    fn members_of(&mut self, key: W) -> Result<u64, Stop> {
        if self.fences.first().is_some_and(|fence| fence.key <= key) {
            let passed = self.fences.partition_point(|fence| fence.key <= key);
            self.reader.skip_to(self.fences[passed - 1].offset);
            self.fences = &self.fences[passed..];
        }
        while let Some(group) = self.reader.peek()? {
            if group.key >= key {
                return Ok(if group.key == key { group.members } else { 0 });
            }
            self.reader.next()?;
        }
        Ok(0)
    }
}
