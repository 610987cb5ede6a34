//! Breadth-first heuristic search (Zhou and Hansen, 2006): passes of plain search, each of which drops
//! the states whose depth and lower bound add up to more than its bound.
//!
//! Any pass that meets a goal has found a shortest path. That goal is within the bound, so no state of
//! a shortest path was dropped. The choice of bounds therefore decides only the cost.

use std::borrow::BorrowMut;
use std::cell::RefCell;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::audit::{Aim, Claim};
use super::forward::forward_by;
use super::wave::Wave;
use super::{Dispatch, Ends, Query};
use crate::answer::Outcome;
use crate::error::Stop;
use crate::meter::{Call, Meter, Silent};
use crate::space::{Canonicaliser, Direction, Emit, Moves};
use crate::store::{Layer, Test, Trace, Visitor};

/// The lower bound of a dead end.
const DEAD: usize = usize::MAX;

/// What one layer of a pass keeps.
pub(crate) struct Cutoff<'a> {
    depth: usize,
    /// The least lower bound that is dropped.
    too_high: usize,
    /// The least sum that the pass has dropped, or `DEAD`.
    dropped: &'a AtomicUsize,
    /// Whether the pass has seen a move to a state that is no dead end.
    has_moves: &'a AtomicBool,
    /// A store polls only for what it is given.
    meter: &'a Silent,
}

/// A space `Sp`, or a reference to one, that gives only the neighbours within a cutoff.
pub(crate) struct Pruned<'a, Sp, L, H> {
    pub(crate) space: L,
    pub(crate) lower_bound: H,
    pub(crate) cutoff: &'a Cutoff<'a>,
    pub(crate) kind: PhantomData<fn(Sp)>,
}

#[cfg(feature = "parallel")]
impl<'a, Sp, H> Pruned<'a, Sp, Sp, H> {
    pub(crate) fn owning(space: Sp, lower_bound: H, cutoff: &'a Cutoff<'a>) -> Self {
        Self { space, lower_bound, cutoff, kind: PhantomData }
    }
}

impl<Sp, L: Clone, H: Clone> Clone for Pruned<'_, Sp, L, H> {
    fn clone(&self) -> Self {
        Self { space: self.space.clone(), lower_bound: self.lower_bound.clone(), ..*self }
    }
}

pub(crate) enum Guided {}

impl<S, Sp: Moves<S>, L: BorrowMut<Sp>, H: FnMut(&S) -> usize> Direction<S, Pruned<'_, Sp, L, H>>
    for Guided
{
    #[inline(always)]
    fn expand(
        pruned: &mut Pruned<'_, Sp, L, H>,
        state: &S,
        mut emit: impl Emit<S>,
    ) -> Result<(), Stop> {
        let &Cutoff { depth, too_high, dropped, has_moves, meter } = pruned.cutoff;
        let (mut least, mut count, mut stop, mut has_kept) = (DEAD, 0_u32, None, false);
        let moved = pruned.space.borrow_mut().neighbours(
            state,
            #[inline(always)]
            |next| {
                if stop.is_some() {
                    return Break(());
                }
                let left = (pruned.lower_bound)(&next);
                if left < too_high {
                    has_kept = true;
                    return emit(next);
                }
                (least, count) = (least.min(left), count.wrapping_add(1));
                if count.is_multiple_of(512) {
                    stop = Meter::poll(meter).err().map(Box::new);
                }
                Continue(())
            },
        );
        let sum = depth.saturating_add(least).min(DEAD - 1);
        if least != DEAD && sum < dropped.load(Relaxed) {
            dropped.fetch_min(sum, Relaxed);
        }
        if !has_moves.load(Relaxed) && (has_kept || least != DEAD) {
            has_moves.store(true, Relaxed);
        }
        stop.map_or(moved, |stop| Err(*stop))
    }
}

/// Gives the lower bound of a start, and expands within a cutoff.
pub(crate) trait Guide<S, Sp: Moves<S>, V> {
    fn lower_bound(&mut self, state: &S) -> usize;

    fn expand(
        &mut self,
        store: &mut V,
        space: (&mut Sp, &Sp::Canonicaliser),
        cutoff: &Cutoff<'_>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>;
}

pub(crate) fn guided<S: Clone + Eq + Hash, Sp: Moves<S>, V: Trace<S, Sp::Canonicaliser>>(
    store: &mut V,
    mut query: Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    guide: &mut dyn Guide<S, Sp, V>,
) -> Result<Outcome<S>, Stop> {
    let (mut starts, inherited) = (Vec::new(), query.meter.held());
    for start in given {
        query.meter.poll_before(Call::Expansion)?;
        if let left @ ..DEAD = guide.lower_bound(&start) {
            query.meter.claim(query.rules.heap_size(&start))?;
            query.meter.push(&mut starts, (start, left))?;
        }
    }
    let (own, watch) = (query.meter.held() - inherited, query.meter.fork());
    let max_depth = query.meter.limits.max_depth;
    let mut schedule = Schedule::from(starts.iter().map(|&(_, left)| left).min().unwrap_or(DEAD));
    let (guide, mut had_moves) = (RefCell::new(guide), false);
    while schedule.least < DEAD {
        if schedule.least > max_depth {
            return Ok(Outcome::BeyondDepth);
        }
        let (bound, budget) = schedule.next(max_depth);
        let late = starts.iter().map(|&(_, left)| left).filter(|&left| left > bound);
        let dropped = &AtomicUsize::new(late.min().unwrap_or(DEAD));
        let mut ends =
            starts.iter().filter(|&&(_, left)| left <= bound).map(|(start, _)| start.clone());
        query.meter.begin_pass(own + store.bytes(), budget);
        // The highest bound of all drops only dead ends, or there would be none to follow it.
        let too_high =
            |depth| if bound == DEAD - 1 { DEAD } else { (bound + 1).saturating_sub(depth) };
        let keeps = &|state: &S, depth| guide.borrow_mut().lower_bound(state) < too_high(depth);
        let (mut wave, has_moves) = (Wave::new(false), &AtomicBool::new(false));
        let outcome = forward_by(
            (store, &mut wave),
            &mut query,
            &mut ends,
            first_goal,
            Some(keeps),
            |store, space, rules, it| {
                let depth = it.tally.layers;
                let cutoff =
                    Cutoff { depth, too_high: too_high(depth), dropped, has_moves, meter: &watch };
                guide.borrow_mut().expand(store, (space, rules), &cutoff, it)
            },
        );
        // No goal is nearer than the least sum that a whole pass has dropped.
        query.meter.complete_depth = query.meter.complete_depth.max(schedule.least.checked_sub(1));
        let aim = Aim { keeps, ..Aim::at(first_goal) };
        match outcome {
            Ok(Outcome::Unreachable) => {
                // A higher bound keeps all that a lower one did, unless the moves have changed.
                let visited = query.meter.statistics.visited;
                if visited < schedule.last || had_moves && !has_moves.load(Relaxed) {
                    return Err(Stop::PassShrank);
                }
                had_moves = has_moves.load(Relaxed);
                schedule.note_whole(dropped.load(Relaxed), visited);
                if schedule.least == DEAD {
                    query.audit_answer(&wave, store, aim, Claim::Proof)?;
                }
            }
            Err(Stop::StateLimit(_) | Stop::MemoryLimit(_)) if bound > schedule.least => {
                schedule.note_too_costly(bound)
            }
            outcome => {
                let outcome = outcome?;
                let backwards = outcome.path().into_iter().flat_map(|path| path.iter().rev());
                if backwards.enumerate().any(|(left, it)| guide.borrow_mut().lower_bound(it) > left)
                {
                    return Err(Stop::BoundTooHigh);
                }
                return query
                    .audit_answer(&wave, store, aim, Claim::of(&outcome))
                    .map(|()| outcome);
            }
        }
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
        (
            bound,
            if bound > self.least {
                self.base.saturating_add(8).saturating_mul(8)
            } else {
                u64::MAX
            },
        )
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
