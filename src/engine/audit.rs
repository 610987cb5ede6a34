//! Tests the laws that a query relies on, as it runs, so that a faulty model gives an error.
//!
//! | when | what is examined |
//! | --- | --- |
//! | a start or a goal is added | that state |
//! | before each layer is expanded | a sample of the layer, in proportion to the work so far |
//! | before `astar`, `cheapest` or `idastar` answers | a sample of what it has expanded |
//! | before a small search answers | every state, in a walk of the audit's own |
//!
//! The audit never changes what a query counts or may claim, apart from a copy of the first starts.
//! Where its own lists do not fit `max_memory`, it examines less.

use std::hash::Hash;

use super::examiner::{Examiner, Laws, Scope};
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::{List, Meter, if_it_fits};
use crate::space::Canonicaliser;
use crate::store::{Layered, Sample};

/// A search that has visited up to this many states is examined whole before it gives a proof.
const SMALL: u64 = 10_000;

/// The same for its other answers.
const TINY: u64 = if cfg!(debug_assertions) { SMALL } else { 64 };

/// A `Search` whose walks have examined so many states need not prove its model again. It stops
/// walking for answers that are no proofs at a tenth of this.
const PROVED: u64 = 20 * SMALL;

/// One state of a layer is sampled for so many in the layer before.
pub(super) const SAMPLED_ONE_IN: u64 = if cfg!(debug_assertions) { 64 } else { 1024 };

/// Past this depth, thin layers share one sample for so many states.
const DEEP: usize = 256;
const POOLED: u64 = SAMPLED_ONE_IN / 2;

/// The starts that are kept for the walk take at most this many bytes.
const KEPT_BYTES: usize = 32 << 10;

/// What an answer says.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    /// The search has seen every state.
    Proof,
    /// It has seen all that lie nearer than this.
    Within(usize),
}

impl Extent {
    pub(super) fn of<S>(outcome: &Outcome<S>) -> Self {
        match outcome {
            Outcome::Found(path) => Self::Within(path.distance()),
            Outcome::Unreachable => Self::Proof,
            Outcome::BeyondDepth => Self::Within(usize::MAX),
        }
    }
}

/// What the audit knows of one side of a search.
pub(super) struct Audit<S> {
    /// Both are known from the first start on.
    has_symmetry: bool,
    is_needed: bool,
    /// The first starts, as they were given.
    starts: List<S>,
    kept_bytes: usize,
    /// The states that had been visited at the last sample, and the size of its layer.
    visited: u64,
    last_layer: u64,
}

impl<S: Clone + Eq + Hash> Audit<S> {
    #[inline]
    pub(super) fn new() -> Self {
        let (has_symmetry, is_needed, starts) = (false, false, List::default());
        Self { has_symmetry, is_needed, starts, kept_bytes: 0, visited: 0, last_layer: 0 }
    }

    pub(super) fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Examines a start or a goal, before a store is given its canonical `form`.
    #[inline]
    pub(super) fn start<R: Canonicaliser<S>>(
        &mut self,
        [start, form]: [&S; 2],
        laws: Laws<'_, S, R>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let rules = laws.rules;
        if self.starts.is_empty() && R::NEIGHBOURS.is_some() {
            self.has_symmetry = rules.may_have_symmetry(start);
            self.is_needed =
                self.has_symmetry || laws.round_trip.is_some() || laws.rely_on_undoing();
        }
        if !self.is_needed {
            return Ok(());
        }
        laws.round_trip.map_or(Ok(()), |law| law(form, rules))?;
        if self.kept_bytes < KEPT_BYTES {
            self.kept_bytes =
                rules.heap_size(start).saturating_add(self.kept_bytes + size_of::<S>().max(1));
            rules.keep(start.clone(), &mut self.starts, meter)?;
        }
        Ok(())
    }

    /// Whether the layer at `depth`, which brings its side to so many `visited` states, gets a sample.
    #[inline(always)]
    pub(super) fn wants_layer(&self, depth: usize, visited: u64) -> bool {
        self.is_needed && (depth <= DEEP || visited - self.visited >= POOLED)
    }

    /// Examines a sample of that layer, which is the newest of `store` and about to be expanded.
    #[inline(never)]
    pub(super) fn layer<R: Canonicaliser<S>>(
        &mut self,
        (depth, visited): (usize, u64),
        (store, laws): (&impl Layered<S, R>, Laws<'_, S, R>),
        scope: Scope<'_, S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let rules = laws.rules;
        let earned =
            (self.last_layer / SAMPLED_ONE_IN).min(self.last_layer.isqrt() * 1024 / SAMPLED_ONE_IN);
        (self.last_layer, self.visited) = (visited - self.visited, visited);
        // The states of a sample, and the moves of each that are followed further.
        let (count, moves) = if depth == 0 {
            (8, 64)
        } else {
            (1 + earned, if cfg!(debug_assertions) { 4 } else { 1 })
        };
        // The layer at `max_depth` is never expanded.
        let is_last = meter.complete_depth.is_some_and(|it| it + 1 >= meter.limits.max_depth);
        let Some(mut examiner) = Examiner::new(laws, self.has_symmetry, scope, meter) else {
            return Ok(());
        };
        let mut moves = Sample { count: if is_last { 0 } else { moves }, turn: depth as u64 };
        let visit = &mut |form: &S| {
            moves.turn += 1;
            examiner.sampled(form, depth, moves)
        };
        if_it_fits(store.sample(Sample { count, turn: depth as u64 }, rules, visit)).map(drop)
    }

    /// Examines a sample that an engine without layers has taken of the `forms` that it expanded.
    pub(super) fn forms<'s, R: Canonicaliser<S>>(
        &self,
        mut forms: impl Iterator<Item = &'s S>,
        laws: Laws<'_, S, R>,
        scope: Scope<'_, S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 's,
    {
        let examiner = self.is_needed.then(|| Examiner::new(laws, self.has_symmetry, scope, meter));
        let (Some(Some(mut examiner)), mut moves) = (examiner, Sample { count: 4, turn: 0 }) else {
            return Ok(());
        };
        let examined = forms.try_for_each(|form| {
            moves.turn += 1;
            examiner.sampled(form, 0, moves)
        });
        if_it_fits(examined).map(drop)
    }

    /// Examines a small search whole, before it gives an answer of this `extent`.
    #[inline]
    pub(super) fn answer<R: Canonicaliser<S>>(
        &self,
        extent: Extent,
        laws: Laws<'_, S, R>,
        scope: Scope<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if !self.is_needed {
            return Ok(());
        }
        let (visited, max_depth) = (meter.counts.visited, meter.limits.max_depth);
        let kind = usize::from(laws.rely_on_undoing());
        // Each query has a goal test of its own, which no earlier one has proved.
        let has_goal_law = self.has_symmetry && scope.first_goal.is_some();
        let (forms, horizon) = match (extent, meter.examined[kind]) {
            (Extent::Proof, examined)
                if visited <= SMALL && (examined < PROVED || has_goal_law) =>
            {
                (SMALL, max_depth)
            }
            (Extent::Within(depth), examined) if visited <= TINY && examined < PROVED / 10 => {
                ((8 * visited).clamp(256, SMALL), depth.min(max_depth))
            }
            _ => return Ok(()),
        };
        // A goal test may accept any one state of a class, so it is shown several of each.
        let aliases = if has_goal_law { (8 * visited).max(forms / 4) } else { visited };
        let Some(mut examiner) = Examiner::new(laws, self.has_symmetry, scope, meter) else {
            return Ok(());
        };
        let examined = &mut meter.examined[kind];
        if_it_fits(examiner.walk(&self.starts, horizon, [forms, aliases], examined)).map(drop)
    }
}
