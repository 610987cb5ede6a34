//! The closed set: every state of the layers so far, in a form that is cheap to compare with.
//!
//! Reading each earlier layer for each new one would be quadratic in the depth. So, as in a
//! log-structured merge tree, thin layers collect in memory, and the rest are merged into a few
//! runs, each several times the next in size. Wide layers of sparse words stay as they are while
//! there are few enough runs. It is all scratch, which a resumed search makes again.
//!
//! A narrow layer would still search each run for each of its states, most of which are in none. So
//! once such layers have cost more than a filter would, the runs get one.

use std::cmp::Reverse;
use std::slice;
use std::sync::Arc;

use super::sorter::Sorter;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::store::sorted::blocks::{Filter, Plan};
use crate::store::sorted::runs::{Known, RecordFormat, Run, Workers, for_each_batch};

/// The least factor between the sizes of two runs that stay apart.
const MIN_RATIO: u64 = 4;

/// A wide layer joins the runs as it is, and cannot be searched between its fences. So that a long
/// tail of thin layers does not read it again and again, it is copied within this many layers.
pub(crate) const COPY_EVERY: u64 = 32;

/// A layer that has one byte for every `READS_ALL` of the closed set leaves hardly a block of that unread.
const READS_ALL: u64 = 64;

/// Costs, as bytes that are read: for each byte of a narrow layer in each run that is searched for it,
/// and for each byte of the runs when a filter is made of them.
const SEARCH_COST: u64 = 128;
const FILTER_COST: u64 = 16;

#[derive(Debug)]
pub(crate) struct Closed<F: RecordFormat> {
    /// The largest first.
    runs: Vec<Arc<Run<F>>>,
    recent: Option<F::Recent>,
    claim: Claim,
    filter: Option<Filter>,
    /// What the present series of narrow layers has cost.
    searched: u64,
    added_layers: u64,
    /// The processes that divide each layer's states.
    parts: u64,
}

impl<F: RecordFormat> Closed<F> {
    pub(crate) fn of(run: Arc<Run<F>>, parts: u64, claim: Claim) -> Self {
        let runs = Some(run).into_iter().filter(|run| run.states > 0).collect();
        Self { runs, recent: None, claim, filter: None, searched: 0, added_layers: 0, parts }
    }

    pub(crate) fn known(&self) -> Known<'_, F> {
        Known { runs: &self.runs, filter: self.filter.as_ref(), recent: self.recent.as_ref() }
    }

    pub(crate) fn run_bytes(&self) -> u64 {
        self.runs.iter().map(|run| run.bytes()).sum()
    }

    pub(crate) fn add(
        &mut self,
        layer: &Arc<Run<F>>,
        sorter: &mut Sorter<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.added_layers += 1;
        if self.added_layers.is_multiple_of(COPY_EVERY) {
            // A run that is not much larger than this layer will soon be merged anyway.
            let is_worth_it = |run: &Run<F>| run.bytes() > COPY_EVERY * layer.bytes();
            for run in self.runs.iter_mut().filter(|run| is_worth_it(run) && !run.is_searchable()) {
                *run = sorter.merge_to_scratch(slice::from_ref(run), workers, meter)?;
            }
        }
        let is_thin = layer.states <= sorter.plan.thin_layer();
        self.revise_filter(layer, &sorter.plan, meter)?;
        if is_thin && self.remember(layer, &sorter.plan)? {
            return Ok(());
        }
        if let Some(recent) = self.recent.take() {
            F::recall(recent, &mut |batch| sorter.add(batch, meter))?;
            self.claim.set(0)?;
            self.push(sorter.merge_to_scratch(&[], workers, meter)?, sorter, workers, meter)?;
        }
        match is_thin && self.remember(layer, &sorter.plan)? {
            true => Ok(()),
            false => self.push(Arc::clone(layer), sorter, workers, meter),
        }
    }

    fn remember(&mut self, layer: &Run<F>, plan: &Plan) -> Result<bool, Stop> {
        F::remember(self.recent.get_or_insert_default(), layer, &mut self.claim, plan)
    }

    /// Makes, enlarges or drops the filter, as suits the layers that follow `layer`.
    fn revise_filter(
        &mut self,
        layer: &Run<F>,
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let (bytes, total) = (layer.bytes(), self.run_bytes());
        if bytes * READS_ALL >= total {
            (self.filter, self.searched) = (None, 0);
            return Ok(());
        }
        let is_due = match &self.filter {
            Some(filter) => filter.is_crowded(),
            None => {
                self.searched += total.min(bytes * SEARCH_COST * self.runs.len() as u64);
                self.searched >= total * FILTER_COST && plan.filter > 0
            }
        };
        if is_due {
            let mut keys = 0;
            self.filter = None;
            self.runs.iter().try_for_each(|run| for_each_hash(run, plan, meter, |_| keys += 1))?;
            let mut filter = Filter::new(keys, plan.filter, meter)?;
            for run in &self.runs {
                for_each_hash(run, plan, meter, |hash| filter.insert(hash))?;
            }
            self.filter = Some(filter);
        }
        Ok(())
    }

    /// Adds `run`, merged with those that are not much larger.
    fn push(
        &mut self,
        run: Arc<Run<F>>,
        sorter: &mut Sorter<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if let Some(filter) = &mut self.filter {
            for_each_hash(&run, &sorter.plan, meter, |hash| filter.insert(hash))?;
        }
        let (most, total) = (sorter.plan.runs, self.run_bytes());
        // A wide layer has every run read whole, and sparse records take hardly fewer bytes for being
        // merged. So merging would gain nothing, and cost a copy. Nor does it pay for the few narrow
        // layers that end most searches.
        let is_brief = self.filter.is_none() && self.searched < total * FILTER_COST;
        let is_lazy = run.bytes() * self.parts >= 2 * run.states
            && (is_brief || run.bytes() * READS_ALL >= total);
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

fn for_each_hash<F: RecordFormat>(
    run: &Run<F>,
    plan: &Plan,
    meter: &Meter<'_>,
    mut visit: impl FnMut(u64),
) -> Result<(), Stop> {
    for_each_batch(run, plan, |batch| {
        F::hashes(batch).for_each(&mut visit);
        meter.poll()
    })
}
