//! Tests the laws that a query relies on, as it runs, so that a faulty model gives an error.
//!
//! | when | what is examined |
//! | --- | --- |
//! | a start or a goal is added | that state |
//! | before each layer is expanded | a sample of the layer, in proportion to the work so far |
//! | before a small search answers | every state, in a walk of the audit's own |
//!
//! The audit never changes what a query counts or may claim, apart from a copy of the first starts.
//! Where its own lists do not fit `max_memory`, it examines less.

mod examiner;

use std::hash::Hash;

use self::examiner::Examiner;
use super::Query;
use super::wave::Wave;
use crate::answer::Outcome;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Canonicaliser, Moves, Replay};
use crate::store::{Layered, RoundTrip, Sample, Test};

/// A search that has visited up to this many states is examined whole before it gives a proof.
const SMALL: u64 = 10_000;

/// The same for its other answers.
const TINY: u64 = if cfg!(debug_assertions) { SMALL } else { 64 };

/// A `Search` whose walks have examined so many states need not prove its model again. It stops
/// walking for answers that are no proofs at a tenth of this.
const PROVED: u64 = 20 * SMALL;

/// One state of a layer is sampled for so many in the layer before.
const SAMPLED_ONE_IN: u64 = if cfg!(debug_assertions) { 64 } else { 1024 };

/// Past this depth, thin layers share one sample for so many states.
const DEEP: usize = 256;
const POOLED: u64 = SAMPLED_ONE_IN / 2;

/// The starts that are kept for the walk take at most this many bytes.
const KEPT_BYTES: usize = 32 << 10;

/// How a query relies on moves being undone.
pub(crate) enum Undoing<S, R> {
    NotAtAll,
    /// `frontier_only` forgets the layers that no move should lead back to.
    ByMoves,
    /// Closures have no predecessors to replay.
    ByPredecessors(Option<Replay<S, R>>),
}

/// The rules, and what a query and its store rely on besides.
pub(super) type Laws<'a, S, R> = (&'a R, &'a Undoing<S, R>, Option<RoundTrip<S, R>>);

/// What the audit knows of one side of a search.
pub(super) struct Audit<S> {
    is_backwards: bool,
    /// Both are known from the first start on.
    is_needed: bool,
    has_symmetry: bool,
    /// The first starts, as they were given.
    starts: Vec<S>,
    kept_bytes: usize,
    /// The states that had been visited at the last sample, and the size of its layer.
    visited: u64,
    last_layer: u64,
}

impl<S> Audit<S> {
    pub(super) fn new(is_backwards: bool) -> Self {
        let (is_needed, has_symmetry, starts) = (false, false, Vec::new());
        Self {
            is_backwards,
            is_needed,
            has_symmetry,
            starts,
            kept_bytes: 0,
            visited: 0,
            last_layer: 0,
        }
    }

    pub(super) fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Examines a start or a goal, before a store is given its canonical `form`.
    #[inline]
    pub(super) fn start<R: Canonicaliser<S>>(
        &mut self,
        [start, form]: [&S; 2],
        (rules, undoing, round_trip): Laws<'_, S, R>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: Clone,
    {
        if self.starts.is_empty() && R::NEIGHBOURS.is_some() {
            self.has_symmetry = rules.may_have_symmetry(start);
            self.is_needed =
                self.has_symmetry || round_trip.is_some() || !matches!(undoing, Undoing::NotAtAll);
        }
        if !self.is_needed {
            return Ok(());
        }
        round_trip.map_or(Ok(()), |law| law(form, rules))?;
        if self.kept_bytes < KEPT_BYTES {
            let heap = rules.heap_size(start);
            self.kept_bytes = heap.saturating_add(self.kept_bytes + size_of::<S>().max(1));
            meter.claim(heap)?;
            meter.push(&mut self.starts, start.clone())?;
        }
        Ok(())
    }
}

/// Whether a query would keep a state at a depth. The audit leaves all others alone.
pub(super) type Keeps<'a, S> = dyn Fn(&S, usize) -> bool + 'a;

/// What a query is looking for.
pub(super) struct Aim<'a, 't, S> {
    pub(super) first_goal: Option<&'a mut Test<'t, S>>,
    pub(super) keeps: &'a Keeps<'a, S>,
}

impl<'a, 't, S> Aim<'a, 't, S> {
    pub(super) fn all() -> Self {
        Self { first_goal: None, keeps: &|_, _| true }
    }

    pub(super) fn at(first_goal: &'a mut Test<'t, S>) -> Self {
        Self { first_goal: Some(first_goal), ..Self::all() }
    }
}

/// What an answer says.
#[derive(Clone, Copy)]
pub(super) enum Claim {
    /// The search has seen every state.
    Proof,
    /// It has seen all that lie nearer than this.
    Within(usize),
}

impl Claim {
    pub(super) fn of<S>(outcome: &Outcome<S>) -> Self {
        match outcome {
            Outcome::Found(path) => Self::Within(path.distance()),
            Outcome::Unreachable => Self::Proof,
            Outcome::BeyondDepth => Self::Within(usize::MAX),
        }
    }
}

impl<S: Clone + Eq + Hash, Sp: Moves<S>, T> Query<'_, '_, S, Sp, T> {
    /// Examines a sample of the newest layer of `wave`, which is about to be expanded.
    #[inline]
    pub(super) fn audit_layer<V: Layered<S, Sp::Canonicaliser>>(
        &mut self,
        wave: &mut Wave<S>,
        store: &V,
        aim: Aim<'_, '_, S>,
    ) -> Result<(), Stop> {
        let is_pooled = wave.depth() > DEEP && wave.tally.visited - wave.audit.visited < POOLED;
        if !wave.audit.is_needed || is_pooled {
            return Ok(());
        }
        self.sample_layer(wave, store, aim)
    }

    #[inline(never)]
    fn sample_layer<V: Layered<S, Sp::Canonicaliser>>(
        &mut self,
        wave: &mut Wave<S>,
        store: &V,
        aim: Aim<'_, '_, S>,
    ) -> Result<(), Stop> {
        let (depth, audit) = (wave.depth(), &mut wave.audit);
        let earned = (audit.last_layer / SAMPLED_ONE_IN)
            .min(audit.last_layer.isqrt() * 1024 / SAMPLED_ONE_IN);
        (audit.last_layer, audit.visited) =
            (wave.tally.visited - audit.visited, wave.tally.visited);
        // The states of a sample, and the moves of each that are followed further.
        let (count, moves) = if depth == 0 {
            (8, 64)
        } else {
            (1 + earned, if cfg!(debug_assertions) { 4 } else { 1 })
        };
        // The layer at `max_depth` is never expanded.
        let is_last =
            self.meter.complete_depth.is_some_and(|it| it + 1 >= self.meter.limits.max_depth);
        let laws = (&self.rules, &self.undoing, V::ROUND_TRIP);
        let Some(mut examiner) = Examiner::new(audit, laws, aim, self.meter) else { return Ok(()) };
        let mut moves = Sample { count: if is_last { 0 } else { moves }, turn: depth as u64 };
        let visit = &mut |form: &S| {
            moves.turn += 1;
            examiner.sampled(form, depth, moves)
        };
        as_far_as_it_fits(store.sample(Sample { count, turn: depth as u64 }, &self.rules, visit))
    }

    /// Examines a small search whole, before it makes `claim`. `wave` is the side of its starts.
    #[inline]
    pub(super) fn audit_answer<V: Layered<S, Sp::Canonicaliser>>(
        &mut self,
        wave: &Wave<S>,
        _store: &V,
        aim: Aim<'_, '_, S>,
        claim: Claim,
    ) -> Result<(), Stop> {
        if !wave.audit.is_needed {
            return Ok(());
        }
        let (visited, max_depth) = (self.meter.statistics.visited, self.meter.limits.max_depth);
        let examined = &mut self.examined[usize::from(!matches!(self.undoing, Undoing::NotAtAll))];
        // Each query has a goal test of its own, which no earlier one has proved.
        let has_goal_law = wave.audit.has_symmetry && aim.first_goal.is_some();
        let (forms, horizon) = match claim {
            Claim::Proof if visited <= SMALL && (*examined < PROVED || has_goal_law) => {
                (SMALL, max_depth)
            }
            Claim::Within(depth) if visited <= TINY && *examined < PROVED / 10 => {
                ((8 * visited).clamp(256, SMALL), depth.min(max_depth))
            }
            _ => return Ok(()),
        };
        // A goal test may accept any one state of a class, so it is shown several of each.
        let aliases = if has_goal_law { (8 * visited).max(forms / 4) } else { visited };
        let laws = (&self.rules, &self.undoing, V::ROUND_TRIP);
        let Some(mut examiner) = Examiner::new(&wave.audit, laws, aim, self.meter) else {
            return Ok(());
        };
        as_far_as_it_fits(examiner.walk(&wave.audit.starts, horizon, [forms, aliases], examined))
    }
}

fn as_far_as_it_fits(audit: Result<(), Stop>) -> Result<(), Stop> {
    match audit {
        Err(Stop::MemoryLimit(_) | Stop::OutOfMemory) => Ok(()),
        audit => audit,
    }
}
