//! IDA* (Korf, 1985): passes of depth-first search, each of which drops the states whose depth and lower
//! bound add up to more than its bound. The next pass's bound is the least sum that was dropped.
//!
//! No bound passes the length of a shortest path, so the first goal that is met is a nearest one.

use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use super::audit::{Extent, SAMPLED_ONE_IN, Work};
use super::frame::{Ends, Frame};
use super::goal::GoalTest;
use super::roots::{DEAD_END, Root, least_moves_left, take_roots};
use crate::answer::{Chain, Outcome};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Moves, Retrace, Sizer, Symmetry};
use crate::store::{Hashing, Trail};

/// Once this many neighbours of one state wait, those that repeat each other are dropped.
const LEAST_SIFTED: usize = 256;

/// What a pass, or a part of one, has found out.
pub(crate) struct Findings<S> {
    /// The canonical forms on the way to a goal.
    pub(super) path: Option<List<S>>,
    /// The least sum of depth and lower bound that the pass has dropped.
    pub(super) least_dropped: usize,
    /// Whether the pass has left a state unexpanded, because that state's depth is the bound.
    pub(super) has_leaf: bool,
}

impl<S> Findings<S> {
    pub(super) const NONE: Self = Self { path: None, least_dropped: DEAD_END, has_leaf: false };
}

/// `pass` is [`Deepening::pass`], or does the same on threads.
pub(crate) fn idastar<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>>(
    starts: Ends<'_, S>,
    search: &Deepening<'_, M, impl Hashing, impl Fn(&S) -> bool, impl Fn(&S) -> usize>,
    mut pass: impl FnMut(&[Root<S>], usize, &mut Meter<'_>) -> Result<Findings<S>, Stop>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let goal = &mut GoalTest(search.is_goal);
    let frame = &mut Frame::new(search.moves, goal, search.sizer);
    let roots = take_roots(frame, starts, search.lower_bound, meter)?;
    let mut bound = least_moves_left(roots.iter());
    let mut least_visited = 0;
    let outcome = loop {
        if bound == DEAD_END {
            break Outcome::Unreachable;
        } else if bound > meter.limits.max_depth {
            break Outcome::BeyondDepth;
        }
        meter.begin_pass(u64::MAX);
        let Findings { path, least_dropped, has_leaf } = pass(&roots, bound, meter)?;
        if let Some(forms) = path {
            meter.counts.depth = forms.len() - 1;
            frame.confirm_bound(bound as u64, meter.counts.depth as u64)?;
            let step = |from: &S, form: &S| search.moves.rules().retrace(from, form, meter);
            break Outcome::Found(frame.path_to_goal(Chain::from_start(forms), step, meter)?);
        } else if meter.counts.visited < least_visited {
            return Err(Stop::PASS_SHRANK);
        }
        meter.complete(bound);
        bound = if has_leaf { bound + 1 } else { least_dropped };
        least_visited = meter.counts.visited + u64::from(bound == least_dropped);
    };

    let last_bound = bound.min(meter.limits.max_depth).min(DEAD_END - 1);
    let keeps = &|state: &S, depth| (search.lower_bound)(state).saturating_add(depth) <= last_bound;
    let work = Work { visited: meter.counts.visited, expanded: meter.counts.expanded };
    let expanded = outcome.path().map_or(&[][..], |path| &path.states()[..path.distance()]);
    let sample = expanded.iter().take((work.expanded / SAMPLED_ONE_IN) as usize);
    frame.audit_forms(sample, work, keeps, meter)?;
    frame.audit_answer(Extent::of(&outcome), work, Some(keeps), meter).map(|()| outcome)
}

/// What every thread of a search needs.
pub(crate) struct Deepening<'a, M: Moves, H, G, B> {
    pub(crate) moves: &'a M,
    pub(crate) hashing: &'a H,
    pub(crate) is_goal: &'a G,
    pub(crate) lower_bound: &'a B,
    pub(crate) sizer: Sizer<M::State>,
}

impl<S: Clone + Eq + Hash, M: Moves<State = S>, H: Hashing, G, B> Deepening<'_, M, H, G, B>
where
    G: Fn(&S) -> bool,
    B: Fn(&S) -> usize,
{
    pub(crate) fn pass(
        &self,
        roots: &[Root<S>],
        bound: usize,
        meter: &mut Meter<'_>,
    ) -> Result<Findings<S>, Stop> {
        let (mut trail, mut findings) = self.begin(roots, bound, meter)?;
        self.descend(&mut trail, bound, &mut findings, |_| false, meter).map(|_| findings)
    }

    /// A trail on which the `roots` within `bound` wait.
    pub(super) fn begin(
        &self,
        roots: &[Root<S>],
        bound: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(Trail<S>, Findings<S>), Stop> {
        let (mut trail, mut findings) = (Trail::new(meter.ledger.empty()), Findings::NONE);
        for root in roots.iter().rev() {
            if root.moves_left <= bound {
                meter.count_visited(1)?;
                self.put(root.form.clone(), 0, &mut trail)?;
            } else {
                findings.least_dropped = findings.least_dropped.min(root.moves_left);
            }
        }
        Ok((trail, findings))
    }

    pub(super) fn put(&self, form: S, depth: usize, trail: &mut Trail<S>) -> Result<(), Stop> {
        let (hash, heap) =
            (self.hashing.hash(&form), self.sizer.heap_of(&form, self.moves.rules()));
        trail.waiting.push(form, hash, depth, heap)
    }

    /// A copy of the forms on the trail's path.
    pub(super) fn copy_path(&self, trail: &Trail<S>, meter: &Meter<'_>) -> Result<List<S>, Stop> {
        let mut forms = List::with_capacity(trail.path.forms().len(), meter)?;
        for form in trail.path.forms() {
            self.sizer.keep(form.clone(), &mut forms, self.moves.rules(), meter)?;
        }
        Ok(forms)
    }

    /// Searches below the states that wait, until it meets a goal. It returns true, and leaves the path's
    /// last state untested and unexpanded, if `pauses_at` accepts that state's depth.
    #[inline(always)]
    pub(super) fn descend(
        &self,
        trail: &mut Trail<S>,
        bound: usize,
        findings: &mut Findings<S>,
        pauses_at: impl Fn(usize) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        while let Some(depth) = trail.enter_next()? {
            if meter.is_watched() {
                meter.poll_before(Call::Expansion)?;
            }
            if pauses_at(depth) {
                return Ok(true);
            } else if trail.path.forms().next_back().is_some_and(self.is_goal) {
                findings.path = Some(self.copy_path(trail, meter)?);
                break;
            } else if depth == bound {
                findings.has_leaf = true;
            } else {
                self.expand(trail, depth + 1, bound, &mut findings.least_dropped, meter)?;
            }
        }
        Ok(false)
    }

    /// Has the neighbours of the path's last state wait at `depth`, if they are new to the path and within
    /// the `bound`.
    #[inline(always)]
    fn expand(
        &self,
        Trail { path, waiting }: &mut Trail<S>,
        depth: usize,
        bound: usize,
        least_dropped: &mut usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (rules, mut forms) = (self.moves.rules(), path.forms());
        let (Some(state), parent) = (forms.next_back(), forms.next_back()) else { return Ok(()) };
        let first = waiting.len();
        let mut sifted_at = first + LEAST_SIFTED;
        let is_watched = meter.is_watched();
        let mut stop = None;
        meter.count_expanded(1);
        let moved = self.moves.each(
            state,
            #[inline(always)]
            |next| {
                if stop.is_some() {
                    return Break(());
                }
                let form = rules.canonical(next);
                let consider = || {
                    if is_watched {
                        meter.poll_before(Call::LowerBound)?;
                    }
                    if Some(&form) == parent {
                        return Ok(());
                    }
                    let sum = (self.lower_bound)(&form).saturating_add(depth);
                    if sum >= *least_dropped {
                        return Ok(());
                    }
                    let hash = self.hashing.hash(&form);
                    if path.contains(&form, hash) {
                        return Ok(());
                    } else if sum > bound {
                        *least_dropped = sum;
                        return Ok(());
                    }
                    let heap = self.sizer.heap_of(&form, rules);
                    meter.count_visited(1)?;
                    if waiting.len() == sifted_at {
                        waiting.drop_repeats_from(first, meter)?;
                        sifted_at = waiting.len() + (waiting.len() - first).max(LEAST_SIFTED);
                    }
                    waiting.push(form, hash, depth, heap)
                };
                match consider() {
                    Ok(()) => Continue(()),
                    Err(error) => {
                        stop = Some(error);
                        Break(())
                    }
                }
            },
        );
        waiting.keep_order_from(first);
        stop.map_or(moved, Err)
    }
}
