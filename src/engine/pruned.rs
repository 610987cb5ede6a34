//! The moves of a space, without those that a lower bound shows to lead too far from a goal.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::roots::DEAD_END;
use crate::error::Stop;
use crate::limits::WorkerMeter;
use crate::space::{Drawn, Moves, Quota};

/// A lower bound may be slow, so within one expansion the limits are polled after this many calls of it.
const BOUNDS_PER_POLL: u32 = 16;

/// Threads share it, so what changes between layers and what they report are atomics.
#[derive(Debug)]
pub struct Pruned<M, B> {
    pub(super) all_moves: M,
    pub(super) lower_bound: B,
    /// The depth of the layer that is being filled, or 0 while nothing is dropped.
    depth: AtomicUsize,
    /// The least lower bound that is dropped from that layer.
    too_high: AtomicUsize,
    /// The least sum of depth and lower bound that has been dropped, or `DEAD_END`.
    pub(super) least_dropped: AtomicUsize,
    /// Whether there has been a move to a state that is no dead end.
    pub(super) has_moves: AtomicBool,
    /// The store never sees dropped moves, so this polls the limits for them.
    meter: WorkerMeter,
}

impl<M, B> Pruned<M, B> {
    pub(crate) fn new(all_moves: M, lower_bound: B, meter: WorkerMeter) -> Self {
        Self {
            all_moves,
            lower_bound,
            depth: AtomicUsize::new(0),
            too_high: AtomicUsize::new(DEAD_END),
            least_dropped: AtomicUsize::new(DEAD_END),
            has_moves: AtomicBool::new(false),
            meter,
        }
    }

    /// From now on the moves lead to the layer at `depth`, which drops the states whose lower bound is
    /// `too_high` or more.
    pub(super) fn enter_layer(&self, depth: usize, too_high: usize) {
        self.depth.store(depth, Relaxed);
        self.too_high.store(too_high, Relaxed);
    }
}

impl<M: Moves, B: Fn(&M::State) -> usize> Moves for Pruned<M, B> {
    type State = M::State;
    type Rules = M::Rules;
    type Cost = M::Cost;
    type Rest = M::Rest;

    const IS_CLOSURE: bool = M::IS_CLOSURE;

    #[inline(always)]
    fn rules(&self) -> &M::Rules {
        self.all_moves.rules()
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &M::State,
        rest: &mut Option<M::Rest>,
        quota: Quota,
        mut emit: impl FnMut(M::State, M::Cost) -> ControlFlow<()>,
    ) -> Result<Drawn, Stop> {
        let (depth, too_high) = (self.depth.load(Relaxed), self.too_high.load(Relaxed));
        let mut least_left = DEAD_END;
        let mut has_kept = false;
        let mut bounds = 0_u32;
        let mut stop = None;
        let drawn = self.all_moves.draw(
            state,
            rest,
            quota,
            #[inline(always)]
            |next, cost| {
                if stop.is_some() {
                    return Break(());
                }
                let left = if depth == 0 { 0 } else { (self.lower_bound)(&next) };
                bounds = bounds.wrapping_add(1);
                if bounds.is_multiple_of(BOUNDS_PER_POLL) {
                    stop = self.meter.poll().err().map(Box::new);
                }
                if left < too_high {
                    has_kept = true;
                    return emit(next, cost);
                }
                least_left = least_left.min(left);
                Continue(())
            },
        );
        let sum = depth.saturating_add(least_left).min(DEAD_END - 1);
        if least_left != DEAD_END && sum < self.least_dropped.load(Relaxed) {
            self.least_dropped.fetch_min(sum, Relaxed);
        }
        if !self.has_moves.load(Relaxed) && (has_kept || least_left != DEAD_END) {
            self.has_moves.store(true, Relaxed);
        }
        stop.map_or(drawn, |stop| Err(*stop))
    }
}
