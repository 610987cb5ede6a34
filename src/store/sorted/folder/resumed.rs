//! Tests the layers of earlier queries against the moves, which may have changed since.
//!
//! The first layers are made again in memory, and compared as they are loaded. In a small search that
//! is all of them. Of each later layer a sample is expanded, and its neighbours are looked up.

use std::slice;
use std::sync::Arc;

use crate::error::Stop;
use crate::limits::{Meter, Silent, if_it_fits};
use crate::store::hasher::scatter;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::pipeline::{Alone, Inbox, Order, Pipeline};
use crate::store::sorted::runs::{Form, Input, Known, Run, Workers, for_each_sampled};
use crate::store::traits::Sample;

/// So many states are made again, unless the folder has more bytes than they could take.
const SMALL_STATES: u64 = 1 << 17;
const SMALL_BYTES: u64 = 4 << 20;

/// In a larger folder one state is made again for so many bytes, and one is sampled for so many.
/// Checksumming those bytes, which every query does, takes several times as long.
const BYTES_PER_REMADE: u64 = 32 << 10;
const BYTES_PER_SAMPLED: u64 = 64 << 20;

/// The most neighbours of a sampled state that are looked up.
const LOOKUPS: usize = 2;

#[derive(Debug)]
pub(crate) struct Resumed<F: Form> {
    /// A search in memory that has reached the same layer, and a meter that no one else reads.
    remake: Option<(Box<Pipeline<F>>, Silent)>,
    /// The states that it may reach.
    most_remade: u64,
    /// Searching every earlier layer is quadratic in the depth, so it is not done before this layer.
    next_deep_search: u64,
}

impl<F: Form> Resumed<F> {
    /// Reaches the next layer of `pipeline` if an earlier query has stored it, and returns its size.
    /// `resumed` is `Some` from the first such layer until a new one is due.
    pub(crate) fn load_layer(
        resumed: &mut Option<Self>,
        pipeline: &mut Pipeline<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        if !pipeline.home.has_next_layer() {
            let verified = resumed.take().map(|it| it.verify_last(pipeline, workers, meter));
            return verified.transpose().map(|_| None);
        }
        meter.poll()?;
        match resumed {
            Some(resumed) => resumed.load_and_verify(pipeline, workers, meter)?,
            none => {
                let starts = pipeline.sort_starts(meter)?;
                *none = Some(Self::new(&starts, pipeline, workers, meter)?);
                pipeline.sorter.recycle(starts);
                pipeline.home.load_layer()?;
            }
        }
        Ok(Some(pipeline.count_layer()))
    }

    fn new(
        starts: &[Inbox<'_, F>],
        pipeline: &Pipeline<F>,
        workers: &Workers<'_, F>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let Pipeline { home, sorter, is_frontier_only, .. } = pipeline;
        let bytes = home.stored_bytes();
        let most_remade =
            if bytes <= SMALL_BYTES { SMALL_STATES } else { (bytes / BYTES_PER_REMADE).max(1024) };
        let mut own = meter.fork_within(sorter.plan.spare().saturating_sub(sorter.bytes(starts)));
        let mut remake =
            Box::new(Pipeline::in_memory(false, *is_frontier_only, &(Arc::new(Alone) as _), &own));
        let add = &mut |batch: &[F::Item]| remake.add_starts(batch, &own);
        let mut copy =
            |it: &Inbox<'_, F>| it.merge(Known::NONE, &sorter.plan, meter, add).map(drop);
        let fits = starts.iter().map(Inbox::records).sum::<u64>() <= most_remade
            && if_it_fits(starts.iter().try_for_each(&mut copy))?
            && if_it_fits(remake.next_layer(workers, &mut own).map(drop))?;
        Ok(Self { remake: fits.then_some((remake, own)), most_remade, next_deep_search: 0 })
    }

    /// Makes the layer that is to be compared with `stored`, unless that would take too much.
    fn remake(
        &mut self,
        stored: &Run<F>,
        workers: &Workers<'_, F>,
    ) -> Result<Option<&Arc<Run<F>>>, Stop> {
        if let Some((remake, meter)) = &mut self.remake
            && (remake.states + stored.states > self.most_remade
                || !if_it_fits(remake.next_layer(workers, meter).map(drop))?)
        {
            self.remake = None;
        }
        Ok(self.remake.as_ref().map(|(remake, _)| remake.newest()))
    }

    /// Moves on to a stored layer, and fails unless it follows from the one before.
    fn load_and_verify(
        &mut self,
        pipeline: &mut Pipeline<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let before = Arc::clone(&pipeline.home.last_layers()[0]);
        pipeline.home.load_layer()?;
        let ([parents, layer], plan) =
            (pipeline.home.last_layers().clone(), pipeline.sorter.plan.for_lookups());
        if let Some(remade) = self.remake(&layer, workers)? {
            // One process has only a part of a layer, and `frontier_only` may have kept none of it.
            let is_same = remade.states == layer.states && is_within(&layer, remade, &plan, meter)?;
            return verdict(is_same, pipeline);
        } else if pipeline.is_frontier_only {
            return Ok(());
        }

        // A small search is sampled only if there was no memory to make it again.
        let is_small = pipeline.states <= self.most_remade;
        let by_bytes = 1 + parents.bytes() / BYTES_PER_SAMPLED;
        let count = if is_small { 16 + parents.states / 64 } else { by_bytes };
        let (sample, mut missing) = (Sample { count, turn: pipeline.layers }, Vec::new());
        for_each_sampled(&parents, sample, &plan, &mut |parent| {
            for next in some_neighbours(parent, pipeline, workers, meter)? {
                let is_in = |layer| holds(layer, F::code(&next), &plan);
                if missing.len() < LOOKUPS
                    && !(is_in(&layer)? || is_in(&before)? || is_in(&parents)?)
                {
                    missing.push(next);
                }
            }
            Ok(())
        })?;
        // In a directed space a move may lead back to any earlier layer.
        if missing.is_empty() || pipeline.layers < self.next_deep_search {
            return Ok(());
        }
        self.next_deep_search = pipeline.layers + pipeline.layers / 4;
        pipeline.home.earlier_layers(Order::OldestFirst, meter, &mut |earlier, _| {
            for at in (0..missing.len()).rev() {
                if holds(earlier, F::code(&missing[at]), &plan)? {
                    missing.swap_remove(at);
                }
            }
            Ok(())
        })?;
        verdict(missing.is_empty(), pipeline)
    }

    /// Under `frontier_only` only the last two layers are left. In an undirected space each state of
    /// the last must have a move to the one before.
    fn verify_last(
        self,
        pipeline: &Pipeline<F>,
        workers: &Workers<'_, F>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if self.remake.is_some() || !pipeline.is_frontier_only || pipeline.layers < 2 {
            return Ok(());
        }
        let ([before, last], plan) =
            (pipeline.home.last_layers(), pipeline.sorter.plan.for_lookups());
        // The layer is about to be expanded, beside which a larger sample costs nothing.
        let sample = Sample { count: 4 + last.states.isqrt() / 16, turn: pipeline.layers };
        for_each_sampled(last, sample, &plan, &mut |code| {
            let mut has_parent = Ok(false);
            workers.own.neighbours(code, None, meter, &mut |next| {
                if has_parent == Ok(false) {
                    has_parent = if pipeline.peers.owns(next) {
                        holds(before, next, &plan)
                    } else {
                        Ok(true)
                    };
                }
            })?;
            verdict(has_parent?, pipeline)
        })
    }
}

fn verdict<F: Form>(agrees: bool, pipeline: &Pipeline<F>) -> Result<(), Stop> {
    if agrees { Ok(()) } else { Err(pipeline.home.made_by_other_rules()) }
}

/// A few of the neighbours that this process would keep, chosen evenly.
fn some_neighbours<F: Form>(
    code: &F::Code,
    pipeline: &Pipeline<F>,
    workers: &Workers<'_, F>,
    meter: &Meter<'_>,
) -> Result<Vec<F::Key>, Stop> {
    let (mut chosen, mut count) = (Vec::new(), 0);
    workers.own.neighbours(code, None, meter, &mut |next| {
        if pipeline.peers.owns(next) {
            count += 1;
            if chosen.len() < LOOKUPS {
                chosen.push(next.to_owned());
            } else if let Some(replaced) =
                chosen.get_mut(scatter(pipeline.layers * count, count) as usize)
            {
                *replaced = next.to_owned();
            }
        }
    })?;
    Ok(chosen)
}

/// Whether `whole` has every state of `part`.
fn is_within<F: Form>(
    part: &Run<F>,
    whole: &Arc<Run<F>>,
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<bool, Stop> {
    let known = Known::of(slice::from_ref(whole));
    for (shard, segment) in part.iter() {
        let input = &mut [Input::Segment(segment)].into_iter();
        if F::merge(input, (known, shard), plan, meter, &mut |_| Ok(()))? > 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

fn holds<F: Form>(layer: &Run<F>, code: &F::Code, plan: &Plan) -> Result<bool, Stop> {
    layer.segment(F::shard(code)).map_or(Ok(false), |segment| F::holds(segment, code, plan))
}
