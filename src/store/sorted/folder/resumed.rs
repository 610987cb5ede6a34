//! Tests the layers of earlier queries against the moves, which may have changed since.
//!
//! The first layers are made again in temporary files, and compared as they are loaded. Up to some four
//! million states that is all of them. Of each later layer a sample is expanded, and its neighbours are
//! looked up. A folder that takes no new file has its layers made again in memory, for as long as they fit.

use std::slice;
use std::sync::Arc;

use crate::error::{Error, ErrorKind, Stop};
use crate::limits::Meter;
use crate::store::hasher::scatter;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::pipeline::{Order, Pipeline};
use crate::store::sorted::runs::{Input, Known, RecordFormat, Run, Workers, for_each_sampled};
use crate::store::traits::Sample;

/// A layer that is not made again has one more state sampled for each `BYTES_PER_SAMPLED` that it takes.
/// Checksumming those bytes, which every query does, takes several times as long.
const BYTES_PER_SAMPLED: u64 = 64 << 20;

/// The most neighbours of a sampled state that are looked up.
const LOOKUPS: usize = 2;

#[derive(Debug)]
pub(crate) struct Resumed<F: RecordFormat> {
    /// A pipeline that has made all the layers so far again, unless they have too many states.
    remake: Option<Box<Pipeline<F>>>,
    /// The bytes that its layers may still take.
    bytes_left: u64,
    /// Searching every earlier layer is quadratic in the depth, so it is not done before this layer.
    next_deep_search: u64,
}

impl<F: RecordFormat> Resumed<F> {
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
                let (scratch, bytes_left) = match takes_new_files(pipeline)? {
                    true => (pipeline.home.scratch(), u64::MAX),
                    // The last layer may pass this many times over, and still fit in the idle buffers' share.
                    false => {
                        (Arc::clone(&meter.ledger) as _, pipeline.sorter.plan.batch_bytes as u64)
                    }
                };
                // The statistics leave this work out, so it is counted on a fork of the meter.
                let remake = pipeline.twin(starts, scratch, workers, &mut meter.fork())?;
                *none =
                    Some(Self { remake: Some(Box::new(remake)), bytes_left, next_deep_search: 0 });
                pipeline.home.load_layer()?;
            }
        }
        Ok(Some(pipeline.count_layer()))
    }

    /// Makes the layer that is to be compared with the newest of `pipeline`, unless that has too many states.
    fn remake(
        &mut self,
        pipeline: &mut Pipeline<F>,
        workers: &Workers<'_, F>,
        meter: &Meter<'_>,
    ) -> Result<Option<&Arc<Run<F>>>, Stop> {
        let states = pipeline.states + pipeline.newest().states;
        self.remake.take_if(|_| states > meter.thresholds.verified_states || self.bytes_left == 0);
        let Some(remake) = &mut self.remake else { return Ok(None) };
        pipeline.lend_sorter(remake, |remake| remake.next_layer(workers, &mut meter.fork()))?;
        self.bytes_left = self.bytes_left.saturating_sub(remake.newest().bytes());
        Ok(Some(remake.newest()))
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
        if let Some(remade) = self.remake(pipeline, workers, meter)? {
            // One process has only a part of a layer, and `frontier_only` may have kept none of it.
            let is_same = remade.states == layer.states && is_within(&layer, remade, &plan, meter)?;
            return verdict(is_same, pipeline);
        } else if pipeline.is_frontier_only {
            return Ok(());
        }

        let count = 1 + parents.bytes() / BYTES_PER_SAMPLED;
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

/// Only trying can tell, since a folder may be protected while its files are not.
fn takes_new_files<F: RecordFormat>(pipeline: &Pipeline<F>) -> Result<bool, Stop> {
    match pipeline.home.scratch().writer(0).position() {
        Ok(_) => Ok(true),
        Err(stop) if Error::new(stop.clone(), None).kind() == ErrorKind::Io => Ok(false),
        Err(stop) => Err(stop),
    }
}

fn verdict<F: RecordFormat>(agrees: bool, pipeline: &Pipeline<F>) -> Result<(), Stop> {
    if agrees { Ok(()) } else { Err(pipeline.home.made_by_other_rules()) }
}

/// A few of the neighbours that this process would keep, chosen evenly.
fn some_neighbours<F: RecordFormat>(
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
fn is_within<F: RecordFormat>(
    part: &Run<F>,
    whole: &Arc<Run<F>>,
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<bool, Stop> {
    let known = Known::of(slice::from_ref(whole));
    for (shard, segment) in part.iter() {
        let input = &mut [Input::Segment(segment)].into_iter();
        if F::merge(input, known, shard, plan, meter, &mut |_| Ok(()))? > 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

fn holds<F: RecordFormat>(layer: &Run<F>, code: &F::Code, plan: &Plan) -> Result<bool, Stop> {
    layer.segment(F::shard(code)).map_or(Ok(false), |segment| F::holds(segment, code, plan))
}
