//! IDA* (Korf, 1985): passes of depth-first search, each of which drops the states whose depth and lower
//! bound add up to more than its bound. The next pass's bound is the least sum that was dropped.
//!
//! No bound passes the length of a shortest path, so the first goal that is met is a nearest one.

use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use super::audit::SAMPLED_ONE_IN;
use super::query::{DEAD_END, Query, Target};
use super::wave::Ends;
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::{Hashing, Trail};

/// The canonical forms of the starts, with their lower bounds.
pub(crate) type Roots<S> = [(S, u64)];

/// What a pass, or a part of one, has found out.
pub(crate) struct Findings<S> {
    /// The canonical forms on the way to a goal.
    pub(super) path: Option<List<S>>,
    /// The least sum that it has dropped.
    pub(super) dropped: u64,
    /// Whether it has left a state unexpanded, because that state's depth is the bound.
    pub(super) has_leaf: bool,
}

impl<S> Findings<S> {
    pub(super) const NONE: Self = Self { path: None, dropped: DEAD_END, has_leaf: false };
}

/// `pass` is [`Deepening::pass`], or does the same on threads.
pub(crate) fn idastar<S: Clone + Eq + Hash, M: Moves<State = S>, H, G, B>(
    search: &Deepening<'_, M, H, G, B>,
    starts: Ends<'_, S>,
    mut pass: impl FnMut(&Roots<S>, u64, &mut Meter<'_>) -> Result<Findings<S>, Stop>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop>
where
    G: Fn(&S) -> bool,
    B: Fn(&S) -> u64,
{
    let (rules, Target { is_goal, lower_bound }) = (search.moves.rules(), search.target);
    let (mut query, mut roots) = (Query::new(rules), List::default());
    for start in starts {
        let form = query.add_start(start, is_goal, meter)?;
        let left = lower_bound(&form);
        if left != DEAD_END {
            roots.add_owner(rules.heap_size(&form), (form, left), meter)?;
        }
    }
    let (mut bound, mut least_visited) = (roots.iter().map(|it| it.1).min().unwrap_or(DEAD_END), 0);
    let outcome = loop {
        if bound == DEAD_END {
            break Outcome::Unreachable;
        } else if meter.limits.max_depth < usize::MAX && bound > meter.limits.max_depth as u64 {
            break Outcome::BeyondDepth;
        }
        meter.begin_pass(u64::MAX);
        let Findings { path, dropped, has_leaf } = pass(&roots, bound, meter)?;
        if let Some(forms) = path {
            meter.counts.depth = forms.len() - 1;
            if meter.counts.depth as u64 != bound {
                return Err(Stop::BOUND_TOO_HIGH);
            }
            let step = |from: &S, form: &S, meter: &Meter<'_>| rules.concretise(from, form, meter);
            break Outcome::Found(query.path(forms, step, is_goal, meter)?);
        } else if meter.counts.visited < least_visited {
            return Err(Stop::PASS_SHRANK);
        }
        meter.complete(bound.try_into().unwrap_or(usize::MAX));
        bound = if has_leaf { bound + 1 } else { dropped };
        least_visited = meter.counts.visited + u64::from(bound == dropped);
    };

    let most = bound.min(meter.limits.max_depth as u64).min(DEAD_END - 1);
    let keeps = &|state: &S, depth| lower_bound(state).saturating_add(depth as u64) <= most;
    let expanded = outcome.path().map_or(&[][..], |path| &path.states()[..path.distance()]);
    let sample = expanded.iter().take((meter.counts.expanded / SAMPLED_ONE_IN) as usize);
    query.audit(&outcome, (keeps, is_goal), sample, meter).map(|()| outcome)
}

/// What every thread of a search needs.
pub(crate) struct Deepening<'a, M, H, G, B> {
    pub(crate) moves: &'a M,
    pub(crate) hashing: &'a H,
    pub(crate) target: &'a Target<G, B>,
}

impl<S: Clone + Eq + Hash, M: Moves<State = S>, H: Hashing, G, B> Deepening<'_, M, H, G, B>
where
    G: Fn(&S) -> bool,
    B: Fn(&S) -> u64,
{
    pub(crate) fn pass(
        &self,
        roots: &Roots<S>,
        bound: u64,
        meter: &mut Meter<'_>,
    ) -> Result<Findings<S>, Stop> {
        let (mut trail, mut findings) = self.begin(roots, bound, meter)?;
        self.descend(&mut trail, bound, &mut findings, |_| false, meter).map(|_| findings)
    }

    pub(super) fn begin(
        &self,
        roots: &Roots<S>,
        bound: u64,
        meter: &mut Meter<'_>,
    ) -> Result<(Trail<S>, Findings<S>), Stop> {
        let (mut trail, mut findings) = (Trail::new(meter.ledger.empty()), Findings::NONE);
        for (form, left) in roots.iter().rev() {
            if *left <= bound {
                meter.count_visited(1)?;
                self.put(form.clone(), 0, &mut trail)?;
            } else {
                findings.dropped = findings.dropped.min(*left);
            }
        }
        Ok((trail, findings))
    }

    pub(super) fn put(&self, form: S, depth: usize, trail: &mut Trail<S>) -> Result<(), Stop> {
        let (hash, heap) = (self.hashing.hash(&form), self.moves.rules().heap_size(&form));
        trail.waiting.push((form, hash), depth, heap)
    }

    /// Searches below the states that wait, until it meets a goal. It returns true, and leaves the path's
    /// last state untested and unexpanded, if `pauses_at` accepts that state's depth.
    #[inline(always)]
    pub(super) fn descend(
        &self,
        trail: &mut Trail<S>,
        bound: u64,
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
            } else if trail.path.forms().next_back().is_some_and(&self.target.is_goal) {
                let (path, rules) = (findings.path.insert(List::default()), self.moves.rules());
                trail.path.forms().try_for_each(|form| rules.keep(form.clone(), path, meter))?;
                break;
            } else if depth as u64 == bound {
                findings.has_leaf = true;
            } else {
                self.expand(trail, (depth + 1, bound), &mut findings.dropped, meter)?;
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
        (depth, bound): (usize, u64),
        dropped: &mut u64,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (rules, mut forms) = (self.moves.rules(), path.forms());
        let (Some(state), parent) = (forms.next_back(), forms.next_back()) else { return Ok(()) };
        let (first, mut drawn, mut stop) = (waiting.len(), 0_u8, None);
        meter.count_expanded(1);
        let moved = self.moves.each(
            state,
            #[inline(always)]
            |next| {
                let form = rules.canonical(next);
                let consider = || {
                    drawn = drawn.wrapping_add(1);
                    if M::MAY_BE_ENDLESS && drawn == 0 {
                        meter.poll()?;
                    }
                    if Some(&form) == parent {
                        return Ok(());
                    }
                    let sum = (self.target.lower_bound)(&form).saturating_add(depth as u64);
                    if sum >= *dropped {
                        return Ok(());
                    }
                    let hash = self.hashing.hash(&form);
                    if path.contains(&form, hash) {
                        return Ok(());
                    } else if sum > bound {
                        *dropped = sum;
                        return Ok(());
                    }
                    let heap = rules.heap_size(&form);
                    meter.count_visited(1)?;
                    meter.note_kept::<S>(heap)?;
                    waiting.push((form, hash), depth, heap)
                };
                match consider() {
                    Ok(()) => Continue(()),
                    Err(error) => Break(_ = stop.get_or_insert(error)),
                }
            },
        );
        waiting.keep_order_from(first);
        stop.map_or(moved, Err)
    }
}
