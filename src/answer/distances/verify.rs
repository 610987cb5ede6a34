//! Tests a table that was loaded against the moves, which may have changed since it was saved.

use std::collections::HashSet;
use std::ops::Range;

use super::Distances;
use crate::answer::Origin;
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Ranked;
use crate::store::scatter;

/// A table of up to this many states is tested whole.
const WHOLE: u64 = 1 << 17;

/// A larger one has a sample for so many of its bytes, which take longer to read than that to test.
const BYTES_PER_SAMPLE: u64 = 32 << 10;

/// The ranks that are looked at for each sample, as most may have no distance.
const RANKS_PER_SAMPLE: u64 = 256;

impl<S> Distances<S> {
    pub(super) fn agrees_with<Rules: ?Sized>(
        &self,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop>
    where
        S: Ranked<Rules>,
    {
        let (sizes, total) = (self.layers.sizes(), self.layers.total());
        if total <= WHOLE {
            let mut children = HashSet::new();
            children.try_reserve(total as usize)?;
            let mut ranks = self.cells.ranks_outside(0..0);
            let all_agree =
                ranks.all(|it| self.agrees_at(it, rules, |child| _ = children.insert(child)));
            // A state that no move leads to any more has too small a distance.
            let orphans = || sizes.iter().skip(1).sum::<u64>() != children.len() as u64;
            return Ok(all_agree && !(matches!(self.origin, Origin::Starts) && orphans()));
        }

        let mut is_sampled = Vec::new();
        meter.reserve(&mut is_sampled, sizes.len())?;
        is_sampled.resize(sizes.len(), false);
        let sample = |(rank, distance), is_sampled: &mut [bool]| {
            let agrees = self.agrees_at((rank, distance), rules, drop);
            agrees.then(|| is_sampled[distance] = true).is_some()
        };
        let samples = (self.cells.bytes().len() as u64 / BYTES_PER_SAMPLE).max(64);
        for first in (0..samples).map(|turn| scatter(turn, self.size)) {
            let found = (first..first + RANKS_PER_SAMPLE).find_map(|it| Some((it, self.at(it)?)));
            if found.is_some_and(|found| !sample(found, &mut is_sampled)) {
                return Ok(false);
            }
        }
        // One quick pass finds a state of each layer that is too thin to have been met.
        let mut rare = self.cells.ranks_outside(longest_run(&is_sampled));
        Ok(rare
            .all(|found| is_sampled.get(found.1) == Some(&true) || sample(found, &mut is_sampled)))
    }

    /// Whether the moves of the state with this rank fit its distance. In a table from starts, it
    /// shows `note_child` the rank of each neighbour in the next layer.
    fn agrees_at<Rules: ?Sized>(
        &self,
        (rank, distance): (u64, usize),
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
                    Some(its) if its == distance + 1 => note_child(child),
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

/// The longest range in which all of `flags` are set.
fn longest_run(flags: &[bool]) -> Range<usize> {
    let mut end = 0;
    let runs = flags.split(|&flag| !flag).map(|run| {
        end += run.len() + 1;
        end - 1 - run.len()..end - 1
    });
    runs.max_by_key(Range::len).unwrap_or_default()
}
