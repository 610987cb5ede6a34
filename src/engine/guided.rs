//! Breadth-first heuristic search (Zhou and Hansen, 2006): passes of plain search, each of which drops
//! the states whose depth and lower bound add up to more than its bound.
//!
//! Any pass that meets a goal has found a shortest path. That goal is within the bound, so no state of
//! a shortest path was dropped. The choice of bounds therefore decides only the cost.

use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

use super::audit::Extent;
use super::examiner::Scope;
use super::forward::seek;
use super::pruned::{DEAD, Pruned};
use super::wave::{Ends, History, Wave};
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::{Test, Trace};
use crate::threads::Executor;

pub(crate) fn guided<S: Clone + Eq + Hash, M: Moves<State = S>>(
    store: &mut impl Trace<S, M::Rules>,
    executor: &Executor<Pruned<M, impl Fn(&S) -> usize>>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let (pruned, lower_bound, mut starts) =
        (&executor.moves, &executor.moves.lower_bound, List::default());
    for start in given {
        meter.poll_before(Call::Expansion)?;
        if let left @ ..DEAD = lower_bound(&start) {
            starts.add_owner(pruned.rules().heap_size(&start), (start, left), meter)?;
        }
    }
    let mut schedule = Schedule::from(starts.iter().map(|&(_, left)| left).min().unwrap_or(DEAD));
    let mut had_moves = false;
    while schedule.least < DEAD {
        if schedule.least > meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        let (bound, budget) = schedule.next(meter.limits.max_depth);
        let late = starts.iter().map(|&(_, left)| left).filter(|&left| left > bound);
        let early =
            &mut starts.iter().filter(|&&(_, left)| left <= bound).map(|(start, _)| start.clone());
        pruned.dropped.store(late.min().unwrap_or(DEAD), Relaxed);
        pruned.has_moves.store(false, Relaxed);
        meter.begin_pass(budget);
        // The highest bound of all drops only dead ends, or there would be none to follow it.
        let too_high =
            |depth| if bound == DEAD - 1 { DEAD } else { (bound + 1).saturating_sub(depth) };
        let keeps = &|state: &S, depth| lower_bound(state) < too_high(depth);
        let enter =
            |depth: Option<usize>| pruned.enter(depth.unwrap_or(0), depth.map_or(DEAD, too_high));

        let history = &mut History::new();
        let wave = &mut Wave::new(store, executor, history);
        let outcome = seek(wave, early, first_goal, Some((keeps, &enter)), meter);
        // No goal is nearer than the least sum that a whole pass has dropped.
        meter.complete_depth = meter.complete_depth.max(schedule.least.checked_sub(1));
        let scope = Scope { keeps, first_goal: Some(first_goal) };
        match outcome {
            Ok(Outcome::Unreachable) => {
                // A higher bound keeps all that a lower one did, unless the moves have changed.
                let (visited, has_moves) = (meter.counts.visited, pruned.has_moves.load(Relaxed));
                if visited < schedule.last || had_moves && !has_moves {
                    return Err(Stop::PASS_SHRANK);
                }
                had_moves = has_moves;
                schedule.note_whole(pruned.dropped.load(Relaxed), visited);
                if schedule.least == DEAD {
                    wave.audit_answer(Extent::Proof, scope, meter)?;
                }
            }
            Err(Stop::StateLimit(_) | Stop::MemoryLimit(_)) if bound > schedule.least => {
                schedule.note_too_costly(bound)
            }
            outcome => {
                let outcome = outcome?;
                let backwards = outcome.path().into_iter().flat_map(|path| path.iter().rev());
                if backwards.enumerate().any(|(left, state)| lower_bound(state) > left) {
                    return Err(Stop::BOUND_TOO_HIGH);
                }
                return wave.audit_answer(Extent::of(&outcome), scope, meter).map(|()| outcome);
            }
        }
        // What a pass that was too costly has taken must not decide whether the next one fits.
        store.clear();
        store.trim();
    }
    Ok(Outcome::Unreachable)
}

/// Chooses the bounds, so that each pass costs about twice the one before.
///
/// The least bound that can succeed is always safe, but may add only one state. So while passes grow
/// too slowly the bound reaches farther. Such a pass could cost anything, so it has a budget, and if it
/// exceeds that, the bounds between are bisected.
struct Schedule {
    /// No path is shorter.
    least: usize,
    /// How far beyond that the next bound reaches.
    reach: usize,
    /// A bound that has exceeded the present budget.
    too_high: Option<usize>,
    /// The states of the last whole pass, and of the one that the budget is reckoned from.
    last: u64,
    base: u64,
}

impl From<usize> for Schedule {
    fn from(least: usize) -> Self {
        Self { least, reach: 0, too_high: None, last: 0, base: 0 }
    }
}

impl Schedule {
    /// The bound of the next pass, and the most states that it may visit.
    fn next(&self, max_depth: usize) -> (usize, u64) {
        let reach = self.too_high.map_or(self.reach, |high| high.saturating_sub(self.least) / 2);
        let bound = self.least.saturating_add(reach).min(max_depth).min(DEAD - 1);
        let budget = self.base.saturating_add(8).saturating_mul(8);
        (bound, if bound > self.least { budget } else { u64::MAX })
    }

    fn note_whole(&mut self, dropped: usize, states: u64) {
        self.reach = match states / self.last.max(1) {
            ..2 => self.reach.saturating_mul(2) | 1,
            2..4 => self.reach,
            4.. => self.reach / 2,
        };
        (self.least, self.last) = (dropped, states);
        if self.too_high.is_none_or(|high| high < dropped) || states >= 2 * self.base {
            (self.too_high, self.base) = (None, states);
        }
    }

    fn note_too_costly(&mut self, bound: usize) {
        (self.too_high, self.reach) = (Some(bound), 0);
    }
}
