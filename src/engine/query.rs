//! What an engine without a `Wave` does before and after its search: it takes in the starts, makes a real
//! path of canonical forms, and has its answer audited.

use std::hash::Hash;

use super::audit::{Audit, Extent};
use super::examiner::{Keeps, Laws, Scope, Undoing};
use super::wave::first_where;
use crate::answer::{Outcome, Path, Starts, concretise};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Canonicaliser;

/// The lower bound of a dead end.
pub(super) const DEAD_END: u64 = u64::MAX;

/// What a search looks for, and how far that is at least.
#[derive(Clone, Copy)]
pub(crate) struct Target<G, B> {
    pub(crate) is_goal: G,
    pub(crate) lower_bound: B,
}

/// A lower bound on moves as one on costs. No sum with it overflows, and a longer path would not fit in
/// memory.
#[inline(always)]
pub(crate) fn as_cost(moves: usize) -> u64 {
    if moves == usize::MAX { DEAD_END } else { (moves as u64).min(DEAD_END / 2) }
}

pub(super) struct Query<'a, S, R> {
    rules: &'a R,
    starts: Starts<S>,
    audit: Audit<S>,
}

impl<'a, S: Clone + Eq + Hash, R: Canonicaliser<S>> Query<'a, S, R> {
    pub(super) fn new(rules: &'a R) -> Self {
        Self { rules, starts: Starts::default(), audit: Audit::new() }
    }

    fn laws(&self) -> Laws<'a, S, R> {
        Laws { rules: self.rules, undoing: &Undoing::NotAtAll, round_trip: None }
    }

    /// Returns the start's canonical form.
    pub(super) fn add_start(
        &mut self,
        start: S,
        mut is_goal: impl FnMut(&S) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<S, Stop> {
        meter.poll()?;
        let form = self.rules.canonical(start.clone());
        self.audit.start([&start, &form], self.laws(), meter)?;
        if start != form {
            if is_goal(&start) && !is_goal(&form) {
                return Err(Stop::GOAL_NOT_SYMMETRIC);
            }
            self.starts.add_alias(0, start, self.rules, meter)?;
        }
        Ok(form)
    }

    /// The real path through `forms`, which go from a start to a goal. `step` gives the real neighbour
    /// behind each form.
    pub(super) fn path(
        &self,
        mut forms: List<S>,
        mut step: impl FnMut(&S, &S, &Meter<'_>) -> Result<S, Stop>,
        mut is_goal: impl FnMut(&S) -> bool,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        let goal = forms[forms.len() - 1].clone();
        forms[0] = self.starts.behind(&forms[0], self.rules).clone();
        concretise(&mut forms, meter, |from, form| step(from, form, meter))?;
        let path = Path::new(forms.into_vec());
        if *path.end() == goal || is_goal(path.end()) {
            Ok(path)
        } else {
            Err(Stop::GOAL_NOT_SYMMETRIC)
        }
    }

    /// Examines a small search whole, and some of the `expanded` forms of a larger one.
    pub(super) fn audit<'s>(
        &self,
        outcome: &Outcome<S>,
        (keeps, mut is_goal): (&Keeps<'_, S>, impl FnMut(&S) -> bool),
        expanded: impl Iterator<Item = &'s S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 's,
    {
        let first_goal =
            &mut |states: &[S], meter: &mut Meter<'_>| first_where(states, &mut is_goal, meter);
        let scope = Scope { keeps, first_goal: Some(first_goal) };
        self.audit.answer(Extent::of(outcome), self.laws(), scope, meter)?;
        self.audit.forms(
            expanded,
            self.laws(),
            Scope { keeps, first_goal: Some(first_goal) },
            meter,
        )
    }
}
