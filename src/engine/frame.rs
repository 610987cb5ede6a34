//! What every query does around its search: it takes in the starts, holds the goal test, makes a real path of
//! canonical forms, and has the model audited. An engine decides only which state comes next.

use std::hash::Hash;

use super::audit::{Audit, Extent, Keeps, Laws, Reversal, Subject, Work};
use super::goal::Goal;
use crate::answer::{Chain, Path, Starts};
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Amount, HeapSize, Moves, Sizer, Symmetry};
use crate::store::{Layered, Position, Sampled, Start};

/// The starts or the goals of a query, with their iterator's type erased.
pub(crate) type Ends<'a, S> = &'a mut dyn Iterator<Item = S>;

/// What the user has asked.
pub(crate) struct Query<'a, S> {
    pub(crate) starts: Ends<'a, S>,
    pub(crate) sizer: Sizer<S>,
}

/// What a query does about a lower bound that it sees to be too high.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overestimates {
    Allowed,
    /// The user could have allowed them.
    Refused,
    /// The query has no use for a path that may not be the best.
    NeverAllowed,
}

impl Overestimates {
    /// For a query that takes `allow_overestimates`.
    #[inline]
    pub(super) fn as_chosen(meter: &Meter<'_>) -> Self {
        if meter.limits.allows_overestimates { Self::Allowed } else { Self::Refused }
    }

    /// Fails if a path of this many `moves` costs less than the `estimate` of one of its states, which is the cost
    /// up to that state and its lower bound. A cheaper path may then have been passed over.
    #[inline]
    pub(super) fn judge<C: Amount>(self, estimate: C, cost: C, moves: usize) -> Result<(), Stop> {
        match self {
            Self::Refused if estimate.exceeds(cost, moves) => Err(Stop::BOUND_TOO_HIGH),
            Self::NeverAllowed if estimate.exceeds(cost, moves) => Err(Stop::BOUND_MUST_HOLD),
            _ => Ok(()),
        }
    }
}

/// The frame of a query, or of one side of a bidirectional one.
///
/// A layered engine tests states a batch at a time, so it erases the type of the goal test and is compiled
/// once for all. The others name that type as `G`, to have the test inlined.
pub(super) struct Frame<'a, S, R, G: ?Sized = dyn Goal<S> + 'a> {
    pub(super) goal: &'a mut G,
    laws: Laws<'a, S, R>,
    /// `None` for a query that gives no path.
    pub(super) starts: Option<Starts<S>>,
    pub(super) audit: Audit<S>,
}

impl<'a, S, R, G> Frame<'a, S, R, G>
where
    S: Clone + Eq + Hash,
    R: Symmetry<S> + HeapSize<S>,
    G: Goal<S> + ?Sized,
{
    /// For a query that gives paths, keeps whole states, and relies on no move being undone.
    #[inline]
    pub(super) fn new(
        moves: &'a impl Moves<State = S, Rules = R>,
        goal: &'a mut G,
        sizer: Sizer<S>,
    ) -> Self {
        let rules = moves.rules();
        let laws = Laws { rules, sizer, moves, reversal: Reversal::NotNeeded, round_trip: None };
        Self { goal, laws, starts: Some(Starts::default()), audit: Audit::default() }
    }

    /// For a query whose states go into this store, which may keep only their ranks, words or bytes.
    #[inline]
    pub(super) fn for_store<V: Layered<S, R>>(mut self, _: &V) -> Self {
        self.laws.round_trip = V::ROUND_TRIP;
        self
    }

    #[inline]
    pub(super) fn relying_on(mut self, reversal: Reversal<'a, S>) -> Self {
        self.laws.reversal = reversal;
        self
    }

    #[inline]
    pub(super) fn without_paths(mut self) -> Self {
        self.starts = None;
        self
    }

    #[inline(always)]
    pub(super) fn rules(&self) -> &'a R {
        self.laws.rules
    }

    #[inline(always)]
    pub(super) fn sizer(&self) -> Sizer<S> {
        self.laws.sizer
    }

    /// Gives `add` the canonical form of each start, one at a time, so that the limits hold for endless starts
    /// too. Returns the first at which `add` stops.
    #[inline]
    pub(super) fn take_starts(
        &mut self,
        given: Ends<'_, S>,
        meter: &mut Meter<'_>,
        mut add: impl FnMut(S, &mut G, &mut Meter<'_>) -> Result<Start<S>, Stop>,
    ) -> Result<Option<S>, Stop> {
        let Laws { rules, sizer, round_trip, .. } = self.laws;
        let needs_report = round_trip.is_none() && meter.limits.max_memory < usize::MAX;
        let mut position = Position::FIRST;
        for start in given {
            meter.poll()?;
            if needs_report && sizer.is_blind_to(&start, rules) {
                return Err(Stop::HeapNotReported);
            }
            let form = rules.canonical(start.clone());
            self.audit.examine_start(&start, &form, &self.laws, meter)?;
            // The alias comes first, or a walk could give a start whose path it cannot begin.
            let mut aliased = self.starts.as_mut().filter(|_| start != form);
            if let Some(starts) = &mut aliased {
                self.goal.confirm_symmetry(&start, &form)?;
                starts.add_alias(position, sizer.heap_of(&start, rules), start, meter)?;
            }
            match add(form, self.goal, meter)? {
                Start::Added => position = position.next(),
                Start::Dropped => aliased.into_iter().for_each(Starts::remove_last_alias),
                Start::Met(form) => return Ok(Some(form)),
            }
        }
        Ok(None)
    }

    /// The real path through a `chain` that leads back from a goal to a start. `step` gives the real neighbour
    /// behind each form.
    #[inline]
    pub(super) fn path_to_goal(
        &mut self,
        chain: Chain<S>,
        step: impl FnMut(&S, &S) -> Result<S, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        let goal = self.audit.is_needed().then(|| chain.last_reached().clone());
        let path = self.path_to(chain, step, meter)?;
        goal.map_or(Ok(()), |goal| self.confirm_goal(&goal, path.end())).map(|()| path)
    }

    /// As [`path_to_goal`](Self::path_to_goal), for a `chain` from any state.
    #[inline]
    pub(super) fn path_to(
        &self,
        chain: Chain<S>,
        step: impl FnMut(&S, &S) -> Result<S, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        let starts = self.starts.as_ref().expect("a query that gives paths keeps its starts");
        chain.into_path_from_start(starts, self.laws.rules, step, meter)
    }

    /// Fails unless the real `end` of a path is a goal, as its canonical `form` is.
    #[inline]
    pub(super) fn confirm_goal(&mut self, form: &S, end: &S) -> Result<(), Stop> {
        if end == form { Ok(()) } else { self.goal.confirm_symmetry(form, end) }
    }

    /// Examines a sample of the newest layer of `store`, which lies at `depth` and is about to be expanded.
    #[inline(always)]
    pub(super) fn audit_layer(
        &mut self,
        store: &impl Layered<S, R>,
        depth: usize,
        work: Work,
        keeps: Option<&Keeps<'_, S>>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if !self.audit.wants_layer(depth, work) {
            return Ok(());
        }
        let rules = self.laws.rules;
        let subject = Subject { laws: &self.laws, goal: self.goal.erased(), keeps };
        let show = &|sample, visit: &mut Sampled<'_, S>| store.sample(sample, rules, visit);
        self.audit.examine_layer(subject, depth, work, show, meter)
    }

    /// Examines a `sample` of the forms that an engine without layers has expanded.
    #[inline]
    pub(super) fn audit_forms<'s>(
        &mut self,
        mut sample: impl Iterator<Item = &'s S>,
        work: Work,
        keeps: &Keeps<'_, S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 's,
    {
        if !self.audit.is_needed() {
            return Ok(());
        }
        let subject = Subject { laws: &self.laws, goal: self.goal.erased(), keeps: Some(keeps) };
        self.audit.examine_forms(subject, &mut sample, work, meter)
    }

    /// Examines a small search whole, before it gives an answer of this `extent`.
    #[inline]
    pub(super) fn audit_answer(
        &mut self,
        extent: Extent,
        work: Work,
        keeps: Option<&Keeps<'_, S>>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if !self.audit.wants_answer(extent, meter.counts.visited) {
            return Ok(());
        }
        let subject = Subject { laws: &self.laws, goal: self.goal.erased(), keeps };
        self.audit.examine_answer(subject, extent, work, meter)
    }

    /// See [`Audit::do_moves_repeat`].
    pub(super) fn do_moves_repeat(&self, has_moved: bool) -> bool {
        self.audit.do_moves_repeat(&self.laws, has_moved)
    }
}
