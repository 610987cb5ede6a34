//! The closed set: every state of the layers so far, in a form that is cheap to compare with.
//!
//! Reading each earlier layer for each new one would be quadratic in the depth. So, as in a
//! log-structured merge tree, thin layers collect in memory, and the rest are merged into a few
//! runs, each several times the next in size. Wide layers of sparse words stay as they are while
//! there are few enough runs. It is all scratch, which a resumed search makes again.

use std::cmp::Reverse;
use std::sync::Arc;
use std::{mem, slice};

use super::sorter::Sorter;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::state::Word;
use crate::store::sorted::words::{Group, Known, Recent, Run, Workers, for_each_batch};

/// The least factor between the sizes of two runs that stay apart.
const MIN_RATIO: u64 = 4;

/// A wide layer joins the runs as it is, and cannot be searched between its fences. So that a long
/// tail of thin layers does not read it again and again, it is copied within this many layers.
pub(crate) const COPY_EVERY: u64 = 32;

/// A layer that has one byte in so many of the closed set leaves hardly a block of it unread.
const READS_ALL: u64 = 64;

#[derive(Debug)]
pub(crate) struct Closed<W> {
    /// The largest first.
    runs: Vec<Arc<Run<W>>>,
    recent: Recent<W>,
    claim: Claim,
    added_layers: u64,
    /// The processes that divide each layer's states.
    parts: u64,
}

impl<W: Word> Closed<W> {
    pub(crate) fn of(run: Arc<Run<W>>, parts: u64, claim: Claim) -> Self {
        let runs = Some(run).into_iter().filter(|run| run.states > 0).collect();
        Self { runs, recent: Recent::default(), claim, added_layers: 0, parts }
    }

    pub(crate) fn known(&self) -> Known<'_, W> {
        Known { runs: &self.runs, recent: Some(&self.recent).filter(|it| !it.is_empty()) }
    }

    pub(crate) fn run_bytes(&self) -> u64 {
        self.runs.iter().map(|run| run.bytes()).sum()
    }

    /// The standard hash table fills seven eighths of a power of two.
    fn recent_bytes(capacity: usize) -> usize {
        (capacity + capacity / 7).next_power_of_two() * (size_of::<(W, u64)>() + 1) + 128
    }

    pub(crate) fn add(
        &mut self,
        layer: &Arc<Run<W>>,
        sorter: &mut Sorter<W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.added_layers += 1;
        if self.added_layers.is_multiple_of(COPY_EVERY) {
            // A run that is not much larger than this layer will soon be merged anyway.
            let is_worth_it = |run: &Run<W>| run.bytes() > COPY_EVERY * layer.bytes();
            for run in self.runs.iter_mut().filter(|run| is_worth_it(run) && !run.is_searchable()) {
                *run = sorter.merge_to_scratch(slice::from_ref(run), workers, meter)?;
            }
        }
        let plan = sorter.plan;
        let is_thin = layer.states <= plan.thin_layer();
        let fits = is_thin && self.recent.len() + layer.states as usize <= plan.recent;
        if !fits && !self.recent.is_empty() {
            let mut recent = mem::take(&mut self.recent).into_iter();
            recent.try_for_each(|(key, members)| sorter.add(&[Group { key, members }], meter))?;
            drop(recent);
            self.claim.set(0)?;
            self.push(sorter.merge_to_scratch(&[], workers, meter)?, sorter, workers, meter)?;
        }
        if !is_thin {
            return self.push(Arc::clone(layer), sorter, workers, meter);
        }
        let wanted = self.recent.len() + layer.states as usize;
        if wanted > self.recent.capacity() {
            self.claim.set(self.claim.bytes() + Self::recent_bytes(wanted))?;
            self.recent.try_reserve(layer.states as usize)?;
            self.claim.set(Self::recent_bytes(wanted))?;
        }
        for_each_batch(layer, &plan, |groups| {
            groups.iter().for_each(|it| *self.recent.entry(it.key).or_default() |= it.members);
            Ok(())
        })
    }

    /// Adds `run`, merged with those that are not much larger.
    fn push(
        &mut self,
        run: Arc<Run<W>>,
        sorter: &mut Sorter<W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (most, total) = (sorter.plan.runs, self.run_bytes());
        // A layer of this size has every run read whole, and sparse words take hardly fewer bytes
        // for being merged. So merging would gain nothing, and cost a copy.
        let is_lazy =
            run.bytes() * self.parts >= 2 * run.states && run.bytes() * READS_ALL >= total;
        // The number of runs is bounded, so their ratio must grow to span all the sizes.
        let span = self.runs.first().map_or(0, |largest| largest.bytes() / run.bytes().max(1));
        let ratio =
            if is_lazy { 0 } else { MIN_RATIO.max((span as f64).powf(1.0 / most as f64) as u64) };
        let at = self.runs.partition_point(|other| other.bytes() > run.bytes());
        self.runs.insert(at, run);
        let mut first = if is_lazy { self.runs.len() - 1 } else { at };
        let mut bytes: u64 = self.runs[first..].iter().map(|run| run.bytes()).sum();
        while let Some(larger) = self.runs[..first].last().map(|run| run.bytes())
            && (first >= most || larger <= ratio.saturating_mul(bytes))
        {
            (first, bytes) = (first - 1, bytes + larger);
        }
        if first + 1 < self.runs.len() {
            let merged = sorter.merge_to_scratch(&self.runs[first..], workers, meter)?;
            self.runs.truncate(first);
            self.runs.push(merged);
            self.runs.sort_by_key(|run| Reverse(run.bytes()));
        }
        Ok(())
    }
}
