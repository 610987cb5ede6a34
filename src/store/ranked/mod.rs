//! The ranked store.
//!
//! A bit for each rank says whether it has been seen. A query for paths also lists the ranks in
//! order of discovery, with their parents: 5 bytes a state (9 past 2^32 ranks), and up to half as
//! much again just after the list has grown. A query that only counts is a sweep, and takes little
//! over 3 bits a rank.

mod batch;
mod bitmap;
mod blind;
mod list;
#[cfg(feature = "parallel")]
mod parallel;
mod positions;
mod sweep;

use std::ops::Range;

use self::batch::{Batch, MAX_SIZE};
use self::bitmap::Bitmap;
use self::list::RankList;
use self::positions::Positions;
use self::sweep::Sweep;
use super::batch::next_parents;
use super::parents::Parents;
use super::{Buffers, Indexed, Start, Visited};
use crate::error::Cause;
use crate::meter::{Meter, bytes_of};
use crate::space::Moves;
use crate::state::Ranked;

#[derive(Debug)]
pub struct RankedStore<S> {
    size: u64,
    seen: Bitmap,
    /// Whether `seen` may hold ranks that `list` does not.
    has_unlisted: bool,
    list: RankList,
    /// The number of states that `list` has room for, and `parents` if it is in use.
    capacity: usize,
    parents: Parents,
    positions: Positions,
    start_count: usize,
    /// The part of the listed frontier that is yet to be expanded.
    unexpanded: Range<usize>,
    batch: Batch<S>,
    /// Set in a query that only counts.
    sweep: Option<Sweep>,
    #[cfg(feature = "parallel")]
    round: super::parallel::Round<S>,
}

impl<S> RankedStore<S> {
    pub(super) fn new() -> Self {
        Self {
            size: 0,
            seen: Bitmap::default(),
            has_unlisted: false,
            list: RankList::default(),
            capacity: 0,
            parents: Parents::default(),
            positions: Positions::Unindexed,
            start_count: 0,
            unexpanded: 0..0,
            batch: Batch::new(),
            sweep: None,
            #[cfg(feature = "parallel")]
            round: Default::default(),
        }
    }

    fn fit_to(&mut self, size: u64, meter: &mut Meter<'_>) -> Result<(), Cause> {
        if size != self.size {
            meter.release(self.seen.bytes() + self.list.bytes());
            (self.size, self.seen, self.list) = (0, Bitmap::default(), RankList::for_size(size));
            if size > MAX_SIZE {
                return Err(meter.out_of_room());
            }
            self.seen = Bitmap::new(size, meter)?;
            self.size = size;
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, more: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        let needed = self.list.len() + more;
        if needed > self.capacity { self.grow(needed, meter) } else { Ok(()) }
    }

    fn grow(&mut self, needed: usize, meter: &mut Meter<'_>) -> Result<(), Cause> {
        // Moving a list takes its new size on top of what is held, and an eighth is left over.
        let entry_bytes = if self.list.high.is_some() { 9 } else { 5 };
        let affordable = meter.room() / 8 * 7 / entry_bytes;
        let wanted = (needed + needed / 2).max(256);
        let capacity = if wanted.saturating_mul(2) > affordable { affordable } else { wanted };
        let capacity = capacity.max(needed + needed / 16).max(self.list.low.capacity());
        self.list.reserve(capacity, meter)?;
        if self.sweep.is_none() {
            self.parents.reserve(capacity, meter)?;
        }
        self.capacity = capacity;
        Ok(())
    }

    /// The rank of a state that has been seen.
    #[inline]
    fn seen_rank<Rules: ?Sized>(&self, form: &S, rules: &Rules) -> Option<u64>
    where
        S: Ranked<Rules>,
    {
        Some(form.rank(rules)).filter(|&rank| rank < self.size && self.seen.contains(rank))
    }

    /// Expands one batch of the listed frontier.
    #[inline]
    fn expand_listed<'r, Rules: ?Sized + 'r>(
        &mut self,
        moves: &mut impl Moves<S, Forms = &'r Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause>
    where
        S: Ranked<Rules>,
    {
        let mut parents = next_parents(&self.unexpanded);
        if self.sweep.is_none() {
            self.parents.begin(parents.start);
        }
        let gathered =
            self.batch.gather(&mut parents, (&self.list, &self.seen, self.size), moves, meter);
        meter.count_expanded((parents.start - self.unexpanded.start) as u64);
        self.unexpanded.start = parents.start;
        gathered?;
        // No bit may be set until its rank is sure of a place in the list, which `clear` goes by.
        self.make_room(self.batch.forms.len(), meter)?;
        let kept = self.batch.sift(|rank| self.seen.insert(rank));
        let notes = &mut self.batch.notes[..kept];
        if self.sweep.is_none() {
            self.parents.extend(notes.iter().map(|&note| note as u8));
        }
        notes.iter_mut().for_each(|note| *note >>= 8);
        self.list.extend(notes);
        self.batch.truncate(kept, moves.forms(), meter);
        Ok(())
    }
}

impl<S> Buffers for RankedStore<S> {
    fn clear(&mut self) {
        self.sweep = None;
        if std::mem::take(&mut self.has_unlisted) {
            // Enough was visited to pay for this.
            self.seen.clear();
        } else {
            self.list.range(0..self.list.len()).for_each(|rank| self.seen.clear_around(rank));
        }
        self.list.remove(0..self.list.len());
        self.capacity = 0;
        self.parents.clear();
        self.positions = Positions::Unindexed;
        self.start_count = 0;
        self.unexpanded = 0..0;
        self.batch.heap = 0;
        self.batch.notes.clear();
        self.batch.forms.clear();
        #[cfg(feature = "parallel")]
        self.round.clear();
    }

    fn trim(&mut self) {
        let (size, seen) = (self.size, std::mem::take(&mut self.seen));
        *self = Self { size, seen, list: RankList::for_size(size), ..Self::new() };
    }

    fn bytes(&self) -> usize {
        let batch = bytes_of(&self.batch.forms) + bytes_of(&self.batch.notes);
        self.seen.bytes() + self.list.bytes() + self.parents.bytes() + batch
    }
}

impl<'r, Rules: ?Sized, S: Ranked<Rules>> Visited<S, &'r Rules> for RankedStore<S> {
    /// A sweep forgets old layers either way.
    fn count_only(&mut self, _: bool) {
        self.sweep = Some(Sweep::default());
    }

    fn add_start(
        &mut self,
        form: &S,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Start, Cause> {
        if self.start_count == 0 {
            self.fit_to(S::size(rules), meter)?;
        }
        let (rank, size) = (form.rank(rules), self.size);
        if rank >= size {
            return Err(Cause::RankOutOfRange { rank, size });
        }
        if self.seen.contains(rank) {
            return Ok(Start::Passed);
        }
        self.make_room(1, meter)?;
        if self.sweep.is_none() {
            self.parents.push(0);
        }
        self.list.extend(&[rank]);
        self.seen.insert(rank);
        self.start_count += 1;
        Ok(Start::New)
    }

    #[inline]
    fn next_layer(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.unexpanded = self.unexpanded.end..self.list.len();
        if self.sweep.is_some() { self.next_swept_layer(meter) } else { Ok(()) }
    }

    #[inline]
    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<Option<u64>, Cause>
    where
        M: Moves<S, Forms = &'r Rules>,
    {
        self.batch.clear(meter);
        if self.is_sweeping_blind() {
            return self.sweep_blind(moves, meter).map(Some);
        }
        if !self.has_listed_frontier(meter)? {
            return Ok(None);
        }
        self.expand_listed(moves, meter)?;
        Ok(Some(self.batch.forms.len() as u64))
    }

    #[inline]
    fn found(&self) -> &[S] {
        &self.batch.forms
    }

    #[inline]
    fn trace(
        &mut self,
        form: &S,
        rules: &'r Rules,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.follow_parents(form, rules, chain, meter)
    }
}

impl<'r, Rules: ?Sized, S: Ranked<Rules>> Indexed<S, &'r Rules> for RankedStore<S> {
    fn seal(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.positions = Positions::of(&self.list, self.size, meter)?;
        Ok(())
    }

    #[inline]
    fn may_contain(&self, form: &S, rules: &Rules) -> bool {
        let rank = form.rank(rules);
        rank >= self.size || self.seen.contains(rank)
    }

    #[inline]
    fn position(&self, form: &S, rules: &Rules) -> Option<u64> {
        self.positions.find(self.seen_rank(form, rules)?, &self.list).map(|at| at as u64)
    }

    fn states(&self, positions: Range<u64>, rules: &'r Rules) -> impl ExactSizeIterator<Item = S> {
        let ranks = self.list.range(positions.start as usize..positions.end as usize);
        ranks.map(move |rank| S::unrank(rank, rules))
    }

    #[inline]
    fn parent(&self, position: u64) -> Option<u64> {
        let at = position as usize;
        (at >= self.start_count).then(|| self.parents.of(at) as u64)
    }
}
