//! IDA* (Korf, 1985): passes of depth-first search, each of which drops the states whose depth and lower
//! bound add up to more than its bound. The next pass's bound is the least sum that was dropped.
//!
//! No bound passes the length of a shortest path, so the first goal that is met is a nearest one.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};

use super::audit::{Extent, SAMPLED_ONE_IN, Work};
use super::frame::{Ends, Frame, Overestimates};
use super::goal::GoalTest;
use super::roots::{DEAD_END, Root, least_moves_left, take_roots};
use crate::answer::{self, Chain, Outcome};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Moves, Retrace, Sizer, Symmetry};
use crate::store::{Entry, Hashing, Path, Trail, Waiting};

/// Once this many neighbours of one state wait, those that repeat each other are dropped.
const LEAST_SIFTED: usize = 256;

/// What a pass, or a part of one, has found out.
pub(crate) struct Findings<S> {
    /// The canonical forms on the way to a goal.
    pub(super) path: Option<List<S>>,
    /// The least sum of depth and lower bound that the pass has dropped.
    pub(super) least_dropped: usize,
    /// Whether the pass has left a state unexpanded, because that state's depth is the bound or `max_depth`.
    pub(super) has_leaf: bool,
}

impl<S> Findings<S> {
    pub(super) const NONE: Self = Self { path: None, least_dropped: DEAD_END, has_leaf: false };
}

/// Is given each shortest path, until it asks for no more.
pub(crate) type EachPath<'a, S> = dyn FnMut(answer::Path<S>) -> ControlFlow<()> + 'a;

/// `pass` is [`Deepening::pass`], or does the same on threads. If there is an `each_path`, the passes run on this
/// thread instead, and the last goes on past its first goal.
pub(crate) fn idastar<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>>(
    starts: Ends<'_, S>,
    search: &Deepening<'_, M, impl Hashing, impl Fn(&S) -> bool, impl Fn(&S) -> usize>,
    mut pass: impl FnMut(&[Root<S>], usize, &mut Meter<'_>) -> Result<Findings<S>, Stop>,
    mut each_path: Option<&mut EachPath<'_, S>>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop> {
    let goal = &mut GoalTest(search.is_goal);
    let frame = &mut Frame::new(search.moves, goal, search.sizer);
    let roots = take_roots(frame, starts, search.lower_bound, meter)?;
    let overestimates = if each_path.is_some() {
        Overestimates::NeverAllowed
    } else {
        Overestimates::as_chosen(meter)
    };
    let mut real_path = |forms: List<S>, bound: usize, meter: &mut Meter<'_>| {
        meter.counts.depth = forms.len() - 1;
        overestimates.judge(bound, meter.counts.depth, bound)?;
        let step = |from: &S, form: &S| search.moves.rules().retrace(from, form, meter);
        frame.path_to_goal(Chain::from_start(forms), step, meter)
    };

    let (max_depth, is_trusted) = (meter.limits.max_depth, overestimates != Overestimates::Allowed);
    let (mut bound, mut least_visited, mut is_cut_short) =
        (least_moves_left(roots.iter()), 0, false);
    let outcome = loop {
        if bound == DEAD_END && !is_cut_short {
            break Outcome::Unreachable;
        } else if bound == DEAD_END || bound > max_depth && is_trusted {
            break Outcome::BeyondDepth;
        }
        meter.begin_pass(u64::MAX);
        let findings = match &mut each_path {
            None => pass(&roots, bound, meter)?,
            Some(each_path) => search.pass_through_all(&roots, bound, meter, |forms, meter| {
                real_path(forms, bound, meter).map(&mut *each_path)
            })?,
        };
        if let Some(forms) = findings.path {
            break Outcome::Found(real_path(forms, bound, meter)?);
        } else if meter.counts.visited < least_visited {
            return Err(Stop::PASS_SHRANK);
        }
        meter.complete(bound);
        meter.complete_depth.take_if(|_| !is_trusted);
        is_cut_short |= findings.has_leaf && bound >= max_depth;
        bound =
            if findings.has_leaf && bound < max_depth { bound + 1 } else { findings.least_dropped };
        least_visited = meter.counts.visited + u64::from(bound == findings.least_dropped);
    };

    let last_bound = bound.min(if is_trusted { max_depth } else { bound }).min(DEAD_END - 1);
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
        self.descend::<false>(&mut trail, bound, &mut findings, |_| false, meter).map(|_| findings)
    }

    /// As [`pass`](Self::pass), but it shows `visit` each way to a goal once, until that asks for no more. The
    /// findings have the first.
    fn pass_through_all(
        &self,
        roots: &[Root<S>],
        bound: usize,
        meter: &mut Meter<'_>,
        mut visit: impl FnMut(List<S>, &mut Meter<'_>) -> Result<ControlFlow<()>, Stop>,
    ) -> Result<Findings<S>, Stop> {
        let ((mut trail, mut findings), mut first) = (self.begin(roots, bound, meter)?, None);
        loop {
            self.descend::<true>(&mut trail, bound, &mut findings, |_| false, meter)?;
            let Some(forms) = findings.path.take() else { break };
            if first.is_none() {
                first = Some(self.copy_path(&trail, meter)?);
            }
            if visit(forms, meter)?.is_break() {
                break;
            }
        }
        Ok(Findings { path: first, ..findings })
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
        trail.waiting.push(self.heap_of(&form), form, depth)
    }

    #[inline(always)]
    fn heap_of(&self, form: &S) -> usize {
        self.sizer.heap_in_transit(form, self.moves.rules())
    }

    /// Puts `form` at the end of the trail's path, which does not have it.
    pub(super) fn extend_path(&self, form: S, trail: &mut Trail<S>) -> Result<(), Stop> {
        let depth = trail.path.forms().len();
        self.put(form, depth, trail)?;
        let Some(Entry { form, .. }) = trail.waiting.pop() else { return Ok(()) };
        let hash = self.hashing.hash(&form);
        trail.enter(form, depth, hash, |form| self.heap_of(form)).map(drop)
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
    ///
    /// With `IS_EXACT`, two moves to one state are always followed only once.
    #[inline(always)]
    pub(super) fn descend<const IS_EXACT: bool>(
        &self,
        trail: &mut Trail<S>,
        bound: usize,
        findings: &mut Findings<S>,
        pauses_at: impl Fn(usize) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        let (is_watched, last_depth) = (meter.is_watched(), bound.min(meter.limits.max_depth));
        // The first neighbour within the bound comes next, so it need not wait.
        let mut eldest = None;
        loop {
            let Some(Entry { form, depth }) = eldest.take().or_else(|| trail.waiting.pop()) else {
                return Ok(false);
            };
            let hash = self.hashing.hash(&form);
            if !trail.enter(form, depth, hash, |form| self.heap_of(form))? {
                continue;
            } else if is_watched {
                poll_before_expansion(meter)?;
            }
            if pauses_at(depth) {
                return Ok(true);
            } else if (self.is_goal)(trail.path.end().0) {
                findings.path = Some(self.copy_path(trail, meter)?);
                return Ok(false);
            } else if depth == last_depth {
                findings.has_leaf = true;
            } else {
                let cut =
                    Cut { depth: depth + 1, bound, least_dropped: &mut findings.least_dropped };
                eldest = self
                    .expand::<IS_EXACT>(trail, cut, is_watched, meter)?
                    .map(|form| Entry { form, depth: depth + 1 });
            }
        }
    }

    /// Returns the first neighbour of the path's last state that is within the bound, and has the others wait.
    #[inline(always)]
    fn expand<const IS_EXACT: bool>(
        &self,
        Trail { path, waiting }: &mut Trail<S>,
        Cut { depth, bound, least_dropped }: Cut<'_>,
        is_watched: bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop> {
        let ((state, parent), first) = (path.end(), waiting.len());
        let mut siblings = Siblings { first, sifted: 0, stop: None };
        let (mut eldest, mut must_poll) = (None, is_watched);
        meter.count_expanded(1);
        let moved = self.moves.each(
            state,
            #[inline(always)]
            |next| {
                if must_poll && siblings.poll(meter).is_break() {
                    return Break(());
                }
                let form = self.moves.rules().canonical(next);
                if form == *parent {
                    return Continue(());
                }
                let sum = (self.lower_bound)(&form).saturating_add(depth);
                if sum > bound {
                    if sum < *least_dropped && !self.is_on_path(form, path) {
                        *least_dropped = sum;
                    }
                } else if eldest.is_none() && !IS_EXACT && !mem::needs_drop::<S>() {
                    eldest = Some(form);
                } else if self.stack(form, depth, &mut siblings, waiting, meter).is_break() {
                    must_poll = true;
                    return Break(());
                }
                Continue(())
            },
        );
        if waiting.len() > first + 1 {
            if IS_EXACT {
                waiting.drop_repeats_from(first, |form| self.heap_of(form), meter)?;
            }
            waiting.keep_order_from(first);
        }
        if let Some(stop) = siblings.stop {
            return Err(stop);
        }
        moved?;
        meter.count_visited(eldest.is_some().into())?;
        Ok(eldest)
    }

    #[cold]
    #[inline(never)]
    fn is_on_path(&self, form: S, path: &Path<S>) -> bool {
        path.contains(&form, self.hashing.hash(&form))
    }

    /// Has one of the `siblings` wait.
    #[inline(never)]
    fn stack(
        &self,
        form: S,
        depth: usize,
        Siblings { first, sifted, stop }: &mut Siblings,
        waiting: &mut Waiting<S>,
        meter: &mut Meter<'_>,
    ) -> ControlFlow<()> {
        let stack = || {
            meter.count_visited(1)?;
            if waiting.len() - *first == *sifted + LEAST_SIFTED.max(*sifted) {
                waiting.drop_repeats_from(*first, |form| self.heap_of(form), meter)?;
                *sifted = waiting.len() - *first;
            }
            waiting.push(self.heap_of(&form), form, depth)
        };
        let Err(error) = stack() else { return Continue(()) };
        *stop = Some(error);
        Break(())
    }
}

/// Where a pass cuts off the neighbours at `depth`.
struct Cut<'a> {
    depth: usize,
    bound: usize,
    least_dropped: &'a mut usize,
}

/// The neighbours of one state that wait, where they come one by one.
struct Siblings {
    /// Where they begin among all that wait.
    first: usize,
    /// The number that were left when their repeats were last dropped.
    sifted: usize,
    /// `emit` cannot fail, so an error waits here.
    stop: Option<Stop>,
}

impl Siblings {
    #[cold]
    #[inline(never)]
    fn poll(&mut self, meter: &mut Meter<'_>) -> ControlFlow<()> {
        if self.stop.is_none() {
            self.stop = meter.poll_before(Call::LowerBound).err();
        }
        if self.stop.is_none() { Continue(()) } else { Break(()) }
    }
}

#[cold]
#[inline(never)]
fn poll_before_expansion(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::Expansion)
}
