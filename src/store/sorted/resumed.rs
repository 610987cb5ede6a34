//! Tests the layers of earlier queries against the moves, which may have changed since.
//!
//! The first layers are made again in memory, and compared as they are loaded. In a small search that
//! is all of them. Of each later layer a sample is expanded, and its neighbours are looked up.

use std::slice;
use std::sync::Arc;

use smallvec::SmallVec;

use super::exchange::Inbox;
use super::home::{Home, Order};
use super::subtract::subtract;
use super::{
    Group, Known, Peers, Pipeline, Plan, Reader, Run, Segment, Sorter, Workers, for_each_sampled,
};
use crate::error::Stop;
use crate::meter::{Meter, Silent};
use crate::state::Word;
use crate::store::{Sample, scatter};

/// So many states are made again, unless the folder has more bytes than they could take.
const SMALL_STATES: u64 = 1 << 17;
const SMALL_BYTES: u64 = 4 << 20;

/// In a larger folder one state is made again for so many bytes, and one is sampled for so many.
/// Checksumming those bytes, which every query does, takes several times as long.
const BYTES_PER_REMADE: u64 = 32 << 10;
const BYTES_PER_SAMPLED: u64 = 64 << 20;

/// The most neighbours of a sampled state that are looked up.
const LOOKUPS: usize = 2;

type Words<W> = SmallVec<[W; LOOKUPS]>;

#[derive(Debug)]
pub(super) struct Resumed<W> {
    /// A search in memory that has reached the same layer, and a meter that no one else reads.
    remake: Option<(Box<Pipeline<W>>, Silent)>,
    /// The states that it may reach.
    most_remade: u64,
    /// Searching every earlier layer is quadratic in the depth, so it is not done before this layer.
    next_deep_search: u64,
}

impl<W: Word> Resumed<W> {
    pub(super) fn new(
        (starts, sorter): (&[Inbox<'_, W>], &Sorter<W>),
        home: &dyn Home<W>,
        is_frontier_only: bool,
        workers: &Workers<'_, W>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let bytes = home.stored_bytes();
        let most_remade =
            if bytes <= SMALL_BYTES { SMALL_STATES } else { (bytes / BYTES_PER_REMADE).max(1024) };
        let mut own = meter.fork_within(sorter.plan.spare().saturating_sub(sorter.account.held()));
        let mut remake =
            Box::new(Pipeline::in_memory(false, is_frontier_only, &Peers::default(), meter));
        let add = &mut |groups: &[Group<W>]| {
            groups.iter().copied().flatten().try_for_each(|word| remake.add_start(word, &mut own))
        };
        let fits = starts.iter().map(Inbox::groups).sum::<u64>() <= most_remade
            && if_it_fits(
                starts
                    .iter()
                    .try_for_each(|it| it.merge(Known::NONE, &sorter.plan, meter, add).map(drop)),
            )?
            && if_it_fits(remake.next_layer(workers, &mut own).map(drop))?;
        Ok(Self { remake: fits.then_some((remake, own)), most_remade, next_deep_search: 0 })
    }

    /// Makes the layer that is to be compared with `stored`, unless that would take too much.
    fn remake(
        &mut self,
        stored: &Run<W>,
        workers: &Workers<'_, W>,
    ) -> Result<Option<&Run<W>>, Stop> {
        if let Some((remake, meter)) = &mut self.remake
            && (remake.states + stored.states > self.most_remade
                || !if_it_fits(remake.next_layer(workers, meter).map(drop))?)
        {
            self.remake = None;
        }
        Ok(self.remake.as_ref().map(|(remake, _)| &**remake.newest()))
    }
}

/// False if `work` ran out of memory.
fn if_it_fits(work: Result<(), Stop>) -> Result<bool, Stop> {
    match work {
        Err(Stop::MemoryLimit(_) | Stop::OutOfMemory) => Ok(false),
        work => work.map(|()| true),
    }
}

impl<W: Word> Pipeline<W> {
    /// Moves on to a stored layer, and fails unless it follows from the one before.
    pub(super) fn load_and_verify(
        &mut self,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let before = Arc::clone(&self.home.last_layers()[0]);
        self.home.load_layer()?;
        let ([parents, layer], plan) =
            (self.home.last_layers().clone(), self.sorter.plan.for_lookups());
        let Some(resumed) = &mut self.resumed else { return Ok(()) };
        if let Some(remade) = resumed.remake(&layer, workers)? {
            // One process has only a part of a layer, and `frontier_only` may have kept none of it.
            let agrees = remade.states == layer.states && is_within(&layer, remade, &plan)?;
            return self.verdict_on(agrees);
        } else if self.is_frontier_only {
            return Ok(());
        }

        let mut missing = Words::new();
        for_each_sampled(&parents, self.sample_of(&parents), &plan, &mut |parent| {
            for next in self.some_neighbours(parent, workers, meter)? {
                if !(holds(&layer, next, &plan)?
                    || holds(&before, next, &plan)?
                    || holds(&parents, next, &plan)?)
                    && missing.len() < LOOKUPS
                {
                    missing.push(next);
                }
            }
            Ok(())
        })?;
        // In a directed space a move may lead back to any earlier layer.
        let Some(resumed) = self
            .resumed
            .as_mut()
            .filter(|it| it.next_deep_search <= self.layers && !missing.is_empty())
        else {
            return Ok(());
        };
        resumed.next_deep_search = self.layers + self.layers / 4;
        self.home.earlier_layers(Order::OldestFirst, meter, &mut |earlier, _| {
            for at in (0..missing.len()).rev() {
                if holds(earlier, missing[at], &plan)? {
                    missing.swap_remove(at);
                }
            }
            Ok(())
        })?;
        self.verdict_on(missing.is_empty())
    }

    /// Under `frontier_only` only the last two layers are left. In an undirected space each state of
    /// the last must have a move to the one before.
    pub(super) fn end_resuming(
        &mut self,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let is_unverified = self.resumed.take().is_some_and(|it| it.remake.is_none());
        if !(is_unverified && self.is_frontier_only && self.layers > 1) {
            return Ok(());
        }
        let ([before, last], plan) = (self.home.last_layers(), self.sorter.plan.for_lookups());
        // The layer is about to be expanded, beside which a larger sample costs nothing.
        let sample = Sample { count: 4 + last.states.isqrt() / 16, turn: self.layers };
        for_each_sampled(last, sample, &plan, &mut |word| {
            let mut has_parent = Ok(false);
            workers.kernel().neighbours(word, meter, &mut |next| {
                if has_parent == Ok(false) {
                    has_parent =
                        if self.peers.owns(next) { holds(before, next, &plan) } else { Ok(true) };
                }
            })?;
            self.verdict_on(has_parent?)
        })
    }

    fn verdict_on(&self, agrees: bool) -> Result<(), Stop> {
        if agrees { Ok(()) } else { Err(self.home.made_by_other_rules()) }
    }

    fn sample_of(&self, layer: &Run<W>) -> Sample {
        // A small search is sampled only if there was no memory to make it again.
        let is_small = self.resumed.as_ref().is_some_and(|it| self.states <= it.most_remade);
        let count =
            if is_small { 16 + layer.states / 64 } else { 1 + layer.bytes() / BYTES_PER_SAMPLED };
        Sample { count, turn: self.layers }
    }

    /// A few of the neighbours that this process would keep, chosen evenly.
    fn some_neighbours(
        &self,
        word: W,
        workers: &Workers<'_, W>,
        meter: &Meter<'_>,
    ) -> Result<Words<W>, Stop> {
        let (mut chosen, mut count) = (Words::new(), 0);
        workers.kernel().neighbours(word, meter, &mut |next| {
            if self.peers.owns(next) {
                count += 1;
                match chosen.len() < LOOKUPS {
                    true => chosen.push(next),
                    false => {
                        _ = chosen
                            .get_mut(scatter(self.layers * count, count) as usize)
                            .map(|it| *it = next)
                    }
                }
            }
        })?;
        Ok(chosen)
    }
}

/// Whether `whole` has every state of `part`.
fn is_within<W: Word>(part: &Run<W>, whole: &Run<W>, plan: &Plan) -> Result<bool, Stop> {
    let mut batch = SmallVec::<[Group<W>; 64]>::new();
    for (shard, segment) in part.iter() {
        let Some(other) = whole.segment(shard) else { return Ok(false) };
        let (mut own, mut other) = (Reader::new(segment, plan), Reader::new(other, plan));
        while let groups @ [_, ..] = own.take(plan.batch)? {
            batch.clear();
            batch.extend_from_slice(groups);
            subtract(&mut batch, slice::from_mut(&mut other))?;
            if batch.iter().any(|group| group.members != 0) {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Looks a word up in a stored layer. That has no index, so this bisects the bytes of its segment.
fn holds<W: Word>(layer: &Run<W>, word: W, plan: &Plan) -> Result<bool, Stop> {
    let wanted = Group::of(word);
    let narrowed;
    let segment = match layer.segment(wanted.shard()) {
        None => return Ok(false),
        Some(inline @ Segment::Inline(_)) => inline,
        Some(Segment::Stored { volume, range, .. }) => {
            let (mut blocks, mut low, mut high) =
                (Arc::clone(volume).reader(range.clone(), plan.buffer), range.start, range.end);
            while high.saturating_sub(low) > 8 << 10 {
                let (middle, mut previous) = (low.midpoint(high), W::narrow(0));
                let block = blocks.advance_near(middle)?;
                match block.zip(Group::take(&mut previous, &mut blocks.block())) {
                    Some((offset, first)) if first.key <= wanted.key => low = offset,
                    _ => high = middle,
                }
            }
            narrowed =
                Segment::Stored { volume: Arc::clone(volume), range: low..range.end, index: None };
            &narrowed
        }
    };
    let mut reader = Reader::new(segment, plan);
    while let groups @ [_, ..] = reader.take(plan.batch)? {
        if let Some(group) = groups.iter().find(|group| group.key >= wanted.key) {
            return Ok(group.key == wanted.key && group.members & wanted.members != 0);
        }
    }
    Ok(false)
}
