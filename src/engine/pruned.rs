//! The moves of a space, without those that a lower bound shows to lead too far from a goal.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::error::Stop;
use crate::limits::Silent;
use crate::space::{Moves, Quota};

/// The lower bound of a dead end.
pub(super) const DEAD: usize = usize::MAX;

/// Threads share it, so what changes between layers and what they report are atomics.
#[derive(Debug)]
pub struct Pruned<M, H> {
    moves: M,
    pub(super) lower_bound: H,
    /// The depth of the layer that is being filled, or 0 while nothing is dropped.
    depth: AtomicUsize,
    /// The least lower bound that is dropped from that layer.
    too_high: AtomicUsize,
    /// The least sum of depth and lower bound that has been dropped, or `DEAD`.
    pub(super) dropped: AtomicUsize,
    /// Whether there has been a move to a state that is no dead end.
    pub(super) has_moves: AtomicBool,
    /// A store polls only for what it is given.
    meter: Silent,
}

impl<M, H> Pruned<M, H> {
    pub(crate) fn new(moves: M, lower_bound: H, meter: Silent) -> Self {
        let (depth, too_high, dropped, has_moves) = Default::default();
        Self { moves, lower_bound, depth, too_high, dropped, has_moves, meter }
    }

    pub(super) fn enter(&self, depth: usize, too_high: usize) {
        self.depth.store(depth, Relaxed);
        self.too_high.store(too_high, Relaxed);
    }
}

impl<M: Moves, H: Fn(&M::State) -> usize> Moves for Pruned<M, H> {
    type State = M::State;
    type Rules = M::Rules;
    type Rest = M::Rest;

    const MAY_BE_ENDLESS: bool = M::MAY_BE_ENDLESS;

    #[inline(always)]
    fn rules(&self) -> &M::Rules {
        self.moves.rules()
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &M::State,
        rest: &mut Option<M::Rest>,
        quota: Quota,
        mut emit: impl FnMut(M::State) -> ControlFlow<()>,
    ) -> Result<bool, Stop> {
        let (depth, too_high) = (self.depth.load(Relaxed), self.too_high.load(Relaxed));
        let (mut least, mut count, mut stop, mut has_kept) = (DEAD, 0_u32, None, false);
        let moved = self.moves.draw(
            state,
            rest,
            quota,
            #[inline(always)]
            |next| {
                if stop.is_some() {
                    return Break(());
                }
                let left = if depth == 0 { 0 } else { (self.lower_bound)(&next) };
                if left < too_high {
                    has_kept = true;
                    return emit(next);
                }
                (least, count) = (least.min(left), count.wrapping_add(1));
                if count.is_multiple_of(512) {
                    stop = self.meter.poll().err().map(Box::new);
                }
                Continue(())
            },
        );
        let sum = depth.saturating_add(least).min(DEAD - 1);
        if least != DEAD && sum < self.dropped.load(Relaxed) {
            self.dropped.fetch_min(sum, Relaxed);
        }
        if !self.has_moves.load(Relaxed) && (has_kept || least != DEAD) {
            self.has_moves.store(true, Relaxed);
        }
        stop.map_or(moved, |stop| Err(*stop))
    }
}
