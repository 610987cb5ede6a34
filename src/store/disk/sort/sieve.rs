//! Takes the states that are known already out of a sorted stream.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::Stop;
use crate::state::Word;
use crate::store::disk::group::{Group, places_in};
use crate::store::disk::plan::Plan;
use crate::store::disk::reader::Reader;
use crate::store::disk::run::{Fence, Run, Segment};

/// States that a new run must leave out.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a, W> {
    pub(crate) runs: &'a [Arc<Run<W>>],
    /// The members of each key.
    pub(crate) recent: Option<&'a HashMap<W, u64>>,
}

impl<'a, W> Known<'a, W> {
    pub(crate) fn of(runs: &'a [Arc<Run<W>>]) -> Self {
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

    /// Clears what is known from the `members` at the `places` of a page. Pages must rise from one
    /// call to the next.
    #[inline]
    pub(super) fn sift(
        &mut self,
        page: W,
        places: u64,
        members: &mut [u64; 64],
    ) -> Result<(), Stop> {
        let first = Group::at(page, places.trailing_zeros() as usize, 0).key;
        for cursor in &mut self.cursors {
            cursor.skip_towards(first);
            cursor.reader.read_through(page, |group| members[group.place()] &= !group.members)?;
        }
        if let Some(recent) = self.recent {
            for place in places_in(places) {
                members[place] &= !recent.get(&Group::at(page, place, 0).key).unwrap_or(&0);
            }
        }
        Ok(())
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
    fn skip_towards(&mut self, key: W) {
        if self.fences.first().is_some_and(|fence| fence.key <= key) {
            let passed = self.fences.partition_point(|fence| fence.key <= key);
            self.reader.skip_to(self.fences[passed - 1].offset);
            self.fences = &self.fences[passed..];
        }
    }
}
