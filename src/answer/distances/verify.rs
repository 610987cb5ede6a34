//! Tests a table that was loaded against the moves, which may have changed since it was saved.

use std::ops::Range;

use super::Distances;
use crate::answer::starts::Origin;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::state::Ranked;
use crate::store::{Cells, scatter};

/// A table that is too large to test whole has a sample for each `BYTES_PER_SAMPLE` of it. Those bytes take
/// longer to read than the sample takes to test.
const BYTES_PER_SAMPLE: u64 = 32 << 10;

/// The ranks that are looked at for each sample, as most may have no distance.
const RANKS_PER_SAMPLE: u64 = 256;

/// In a deeper table, the later layers have only their share of the sample.
const SOUGHT_LAYERS: usize = 1024;

/// A rank from each layer, found while the table is read, when each part of it is still in cache.
pub(super) struct Firsts {
    ranks: Vec<Option<u64>>,
    layers: usize,
}

impl Firsts {
    pub(super) fn of(layers: usize) -> Self {
        Self { ranks: vec![None; layers.min(SOUGHT_LAYERS)], layers }
    }

    pub(super) fn look_in(&mut self, cells: &Cells, bytes: Range<usize>) {
        // Most cells are in the longest run of layers that have a rank already.
        let mut end = 0;
        let runs = self.ranks.split(Option::is_none).map(|run| {
            end += run.len() + 1;
            end - 1 - run.len()..if end > self.ranks.len() { self.layers } else { end - 1 }
        });
        let found = runs.max_by_key(Range::len).unwrap_or_default();
        if found.len() < self.layers {
            for (rank, distance) in cells.ranks_outside(found, bytes) {
                self.ranks.get_mut(distance).map(|first| first.get_or_insert(rank));
            }
        }
    }
}

impl<S> Distances<S> {
    pub(super) fn agrees_with<Rules: ?Sized>(
        &self,
        rules: &Rules,
        firsts: &Firsts,
        meter: &Meter<'_>,
    ) -> Result<bool, Stop>
    where
        S: Ranked<Rules>,
    {
        let (sizes, total) = (self.layers.sizes(), self.layers.total());
        if total <= meter.thresholds.verified_states {
            // A bit for each rank that a state of the layer before it has a move to.
            let words = self.size.div_ceil(64) as usize;
            let mut children = List::<u64>::with_capacity(words, meter)?;
            children.resize(words, 0);
            let mut note_child = |rank: u64| children[(rank / 64) as usize] |= 1 << (rank % 64);
            let mut ranks = self.cells.ranks_outside(0..0, 0..self.cells.bytes().len());
            let all_agree = ranks
                .all(|(rank, distance)| self.agrees_at(rank, distance, rules, &mut note_child));
            // A state that no move leads to any more has too small a distance.
            let reached = children.iter().map(|word| u64::from(word.count_ones()));
            let orphans = || sizes.iter().skip(1).sum::<u64>() != reached.sum::<u64>();
            return Ok(all_agree && !(matches!(self.origin, Origin::Starts) && orphans()));
        }

        let with_distance = |rank| Some((rank, self.at(rank)?));
        let scattered = (0..(self.cells.bytes().len() as u64 / BYTES_PER_SAMPLE).max(64))
            .map(|turn| scatter(turn, self.size))
            .filter_map(|first| (first..first + RANKS_PER_SAMPLE).find_map(with_distance));
        let firsts = firsts.ranks.iter().filter_map(|&rank| with_distance(rank?));
        Ok(scattered
            .chain(firsts)
            .all(|(rank, distance)| self.agrees_at(rank, distance, rules, drop)))
    }

    /// Whether the moves of the state with this rank fit its distance. In a table from starts, it
    /// shows `note_child` the rank of each neighbour in the next layer.
    fn agrees_at<Rules: ?Sized>(
        &self,
        rank: u64,
        distance: usize,
        rules: &Rules,
        mut note_child: impl FnMut(u64),
    ) -> bool
    where
        S: Ranked<Rules>,
    {
        let layers = self.layers.sizes().len();
        let was_expanded = |distance| distance + 1 < layers || self.layers.is_complete();
        let rank_of = |state: S| state.canonical(rules).rank(rules);
        if rank >= self.size || distance >= layers {
            return false;
        }
        let state = S::unrank(rank, rules);
        let mut agrees = rank_of(state.clone()) == rank;
        match self.origin {
            Origin::Starts if was_expanded(distance) => state.neighbours(rules, |next| {
                let child = rank_of(next);
                match self.at(child) {
                    Some(its) if its == distance + 1 && child < self.size => note_child(child),
                    its => agrees &= its.is_some_and(|its| its <= distance),
                }
            }),
            Origin::Starts => {}
            Origin::Goals => {
                let (mut nearest, mut outside) = (usize::MAX, Vec::new());
                state.neighbours(rules, |next| match self.get(&next, rules) {
                    Some(its) => nearest = nearest.min(its),
                    None if outside.len() < 64 => outside.push(next),
                    None => {}
                });
                agrees &= distance == 0 || nearest == distance - 1;
                // A state with a move into the table belongs in it.
                for state in outside.iter().filter(|_| was_expanded(distance)) {
                    state.neighbours(rules, |next| {
                        agrees &= !self.get(&next, rules).is_some_and(was_expanded)
                    });
                }
            }
        }
        agrees
    }
}
