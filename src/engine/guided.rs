//! Breadth-first heuristic search (Zhou and Hansen, 2006): passes of plain search, each of which drops
//! the states whose depth and lower bound add up to more than its bound.
//!
//! Any pass that meets a goal has found a shortest path. That goal is within the bound, so no state of
//! a shortest path was dropped. The choice of bounds therefore decides only the cost.

use std::hash::Hash;
use std::sync::atomic::Ordering::Relaxed;

use super::audit::Extent;
use super::forward::{Pruning, search_layers};
use super::frame::{Frame, Overestimates, Query};
use super::goal::Goal;
use super::pruned::Pruned;
use super::roots::{DEAD_END, Root, least_moves_left, take_roots};
use super::wave::Wave;
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Moves, Retrace};
use crate::store::{Start, StopAt, Trace};
use crate::threads::Executor;

pub(crate) fn guided<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>>(
    query: Query<'_, S>,
    goal: &mut dyn Goal<S>,
    store: &mut impl Trace<S, M::Rules>,
    executor: &Executor<Pruned<M, impl Fn(&S) -> usize>>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let pruned = &executor.moves;
    let lower_bound = &pruned.lower_bound;
    let frame: &mut Frame<'_, _, _> =
        &mut Frame::new(&pruned.all_moves, goal as _, query.sizer).for_store(store);
    let roots = take_roots(frame, query.starts, lower_bound, meter)?;
    // Each pass has only some of the roots, so a position in the store does not tell which start it is.
    frame.starts.iter_mut().for_each(|starts| starts.forget_positions());

    let mut schedule = Schedule::from(least_moves_left(roots.iter()));
    let mut had_moves = false;
    while schedule.least < DEAD_END {
        if schedule.least > meter.limits.max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        let Pass { bound, max_states } = schedule.next(meter.limits.max_depth);
        let left_out = roots.iter().filter(|root| root.moves_left > bound);
        pruned.least_dropped.store(least_moves_left(left_out), Relaxed);
        pruned.has_moves.store(false, Relaxed);
        meter.begin_pass(max_states);
        frame.audit.begin_pass();
        // The highest bound of all drops only dead ends, or there would be none to follow it.
        let too_high = |depth| match bound + 1 {
            DEAD_END => DEAD_END,
            above => above.saturating_sub(depth),
        };
        let pruning = &Pruning {
            keeps: &|state, depth| lower_bound(state) < too_high(depth),
            enter_layer: &|depth| {
                pruned.enter_layer(depth.unwrap_or(0), depth.map_or(DEAD_END, too_high))
            },
        };

        let wave = &mut Wave::new(store, executor);
        let outcome = add_roots(wave, frame, &roots, bound, meter).and_then(|start_at_goal| {
            search_layers(wave, frame, start_at_goal, Some(pruning), meter)
        });
        // No goal is nearer than the least sum that a whole pass has dropped.
        meter.complete_depth = meter.complete_depth.max(schedule.least.checked_sub(1));
        match outcome {
            Ok(Outcome::Unreachable) => {
                // A higher bound keeps all that a lower one did, unless the moves have changed.
                let (visited, has_moves) = (meter.counts.visited, pruned.has_moves.load(Relaxed));
                if visited < schedule.last_states || had_moves && !has_moves {
                    return Err(Stop::PASS_SHRANK);
                }
                had_moves = has_moves;
                schedule.note_whole(pruned.least_dropped.load(Relaxed), visited);
                if schedule.least == DEAD_END {
                    frame.audit_answer(Extent::PROOF, wave.work(), Some(pruning.keeps), meter)?;
                }
            }
            Err(Stop::StateLimit(_) | Stop::MemoryLimit(_)) if bound > schedule.least => {
                schedule.note_too_costly(bound);
            }
            outcome => {
                let outcome = outcome?;
                if let Some(path) = outcome.path() {
                    for (moves_left, state) in path.iter().rev().enumerate() {
                        meter.poll()?;
                        Overestimates::NeverAllowed.judge(
                            lower_bound(state),
                            moves_left,
                            moves_left,
                        )?;
                    }
                }
                frame.audit_answer(
                    Extent::of(&outcome),
                    wave.work(),
                    Some(pruning.keeps),
                    meter,
                )?;
                return Ok(outcome);
            }
        }
        // What a pass that was too costly has taken must not decide whether the next one fits.
        store.clear();
        store.trim();
    }
    Ok(Outcome::Unreachable)
}

/// Gives a `wave` the `roots` that are within `bound`, up to the first that is a goal, and returns that.
fn add_roots<S: Clone + Eq + Hash, M: Moves<State = S>>(
    wave: &mut Wave<'_, impl Trace<S, M::Rules>, M>,
    frame: &mut Frame<'_, S, M::Rules>,
    roots: &[Root<S>],
    bound: usize,
    meter: &mut Meter<'_>,
) -> Result<Option<S>, Stop> {
    for root in roots.iter().filter(|root| root.moves_left <= bound) {
        meter.poll()?;
        if let Start::Met(goal) =
            wave.add_start(root.form.clone(), &mut StopAt::rule(frame.goal), meter)?
        {
            return Ok(Some(goal));
        }
    }
    Ok(None)
}

struct Pass {
    bound: usize,
    max_states: u64,
}

/// Chooses the bounds, so that each pass costs about twice the one before.
///
/// The least bound that can succeed is always safe, but may add only one state. So while passes grow
/// too slowly the bound reaches farther. Such a pass could cost anything, so it has a budget, and if it
/// exceeds that, the bounds between are bisected.
struct Schedule {
    /// No path is shorter than this.
    least: usize,
    /// How far beyond `least` the next bound reaches.
    reach: usize,
    /// A bound that has exceeded the present budget.
    too_high: Option<usize>,
    /// The states of the last whole pass.
    last_states: u64,
    /// The states of the pass that the budget is reckoned from.
    base_states: u64,
}

impl From<usize> for Schedule {
    fn from(least: usize) -> Self {
        Self { least, reach: 0, too_high: None, last_states: 0, base_states: 0 }
    }
}

impl Schedule {
    fn next(&self, max_depth: usize) -> Pass {
        let reach = self.too_high.map_or(self.reach, |high| high.saturating_sub(self.least) / 2);
        let bound = self.least.saturating_add(reach).min(max_depth).min(DEAD_END - 1);
        let budget = self.base_states.saturating_add(8).saturating_mul(8);
        Pass { bound, max_states: if bound > self.least { budget } else { u64::MAX } }
    }

    fn note_whole(&mut self, least_dropped: usize, states: u64) {
        self.reach = match states / self.last_states.max(1) {
            ..2 => self.reach.saturating_mul(2) | 1,
            2..4 => self.reach,
            4.. => self.reach / 2,
        };
        (self.least, self.last_states) = (least_dropped, states);
        if self.too_high.is_none_or(|high| high < least_dropped) || states >= 2 * self.base_states {
            (self.too_high, self.base_states) = (None, states);
        }
    }

    fn note_too_costly(&mut self, bound: usize) {
        (self.too_high, self.reach) = (Some(bound), 0);
    }
}
