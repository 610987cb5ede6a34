//! Every state of the layers so far, in a form that a new layer is cheap to compare with.
//!
//! Reading each earlier layer for each new one would be quadratic in the depth. So thin layers
//! collect in memory, and the rest are merged into a few runs, each several times the next in
//! size. All this is scratch, and a search that resumes makes it again from the layers.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use super::crew::Crew;
use super::group::Group;
use super::reader::for_each_group;
use super::run::Run;
use super::sort::{Known, Sorter};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

/// A run is merged with those above it once it is no more than this many times their size.
const RATIO: u64 = 4;

#[derive(Debug)]
pub(super) struct Seen<W> {
    /// The largest first.
    runs: Vec<Arc<Run<W>>>,
    recent: HashMap<W, u64>,
}

impl<W: Word> Seen<W> {
    pub(super) fn new() -> Self {
        Self { runs: Vec::new(), recent: HashMap::new() }
    }

    pub(super) fn known(&self) -> Known<'_, W> {
        Known { runs: &self.runs, recent: Some(&self.recent) }
    }

    pub(super) fn bytes(&self) -> usize {
        self.recent.capacity() / 7 * 8 * (size_of::<(W, u64)>() + 1)
    }

    pub(super) fn add(
        &mut self,
        layer: &Arc<Run<W>>,
        sorter: &mut Sorter<W>,
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let plan = sorter.plan;
        let is_thin = layer.states <= plan.thin();
        let fits = is_thin && self.recent.len() + layer.states as usize <= plan.recent;
        if !fits && !self.recent.is_empty() {
            let mut recent = mem::take(&mut self.recent).into_iter();
            recent.try_for_each(|(key, members)| sorter.add(Group { key, members }, meter))?;
            self.push(sorter.settle_to_scratch(&[], crew, meter)?, sorter, crew, meter)?;
        }
        if !is_thin {
            return self.push(Arc::clone(layer), sorter, crew, meter);
        }
        self.recent.try_reserve(layer.states as usize)?;
        for_each_group(layer, &plan, meter, |group| {
            *self.recent.entry(group.key).or_default() |= group.members;
            Ok(())
        })
    }

    pub(super) fn push(
        &mut self,
        run: Arc<Run<W>>,
        sorter: &mut Sorter<W>,
        crew: &mut impl Crew,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (mut first, mut bytes) = (self.runs.len(), run.bytes());
        while let Some(below) = self.runs[..first].last().map(|run| run.bytes())
            && (first >= sorter.plan.runs || below <= RATIO * bytes)
        {
            (first, bytes) = (first - 1, bytes + below);
        }
        self.runs.push(run);
        if first + 1 < self.runs.len() {
            let merged = sorter.settle_to_scratch(&self.runs[first..], crew, meter)?;
            self.runs.truncate(first);
            self.runs.push(merged);
        }
        Ok(())
    }
}
