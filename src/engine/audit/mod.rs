//! Tests the laws that a query relies on, as it runs, so that a faulty model gives an error.
//!
//! | when | what is examined |
//! | --- | --- |
//! | a start or a goal is added | that state |
//! | before each layer is expanded | a sample of the layer, in proportion to the work so far |
//! | before `astar`, `cheapest` or `idastar` answers | a sample of what it has expanded |
//! | before a small search answers | every state, in a walk of the audit's own |
//!
//! An audit belongs to one query, so no verdict depends on earlier ones. It never changes what the query counts
//! or may claim, apart from a copy of the first starts. It examines less where its `budget` of calls runs out,
//! or where its own `graph` does not fit `max_memory`.

mod budget;
mod examiner;
mod graph;
mod laws;

use std::hash::Hash;

use self::budget::{Budget, Calls, Halt, verdict};
use self::examiner::Examiner;
pub(super) use self::examiner::reach;
use self::graph::{Graph, likely_heap};
pub(crate) use self::laws::Reversal;
pub(super) use self::laws::{Keeps, Laws, count_moves};
use super::goal::Goal;
use crate::answer::Outcome;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{HeapSize, Symmetry};
use crate::store::{Sample, Sampled};

/// A search that has visited up to this many states is examined whole before it gives a proof.
const SMALL: u64 = 10_000;

/// A search that has visited up to this many states is examined whole before it gives any answer.
const TINY: u64 = if cfg!(debug_assertions) { SMALL } else { 64 };

/// One state is sampled for every `SAMPLED_ONE_IN` that a search has expanded.
pub(super) const SAMPLED_ONE_IN: u64 = if cfg!(debug_assertions) { 64 } else { 1024 };

/// Past the depth `DEEP`, thin layers share one sample for every `POOLED` states.
const DEEP: usize = 256;
const POOLED: u64 = SAMPLED_ONE_IN / 2;

/// The starts that are kept for the walk take at most this many bytes.
const KEPT_BYTES: usize = 32 << 10;

/// Shows the states of a sample of a layer.
type ShowSample<'a, S> = dyn Fn(Sample, &mut Sampled<'_, S>) -> Result<(), Stop> + 'a;

/// What one side of a search has done so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Work {
    pub(super) visited: u64,
    pub(super) expanded: u64,
}

/// How much of the space an answer speaks of.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Whether the search has run out of states.
    pub(super) is_proof: bool,
    /// The answer rests on the moves of the states that lie nearer than this.
    pub(super) horizon: usize,
}

impl Extent {
    pub(super) const PROOF: Self = Self { is_proof: true, horizon: usize::MAX };

    pub(super) fn within(horizon: usize) -> Self {
        Self { is_proof: false, horizon }
    }

    pub(super) fn of<S>(outcome: &Outcome<S>) -> Self {
        match outcome {
            Outcome::Found(path) => Self::within(path.distance()),
            Outcome::Unreachable => Self::PROOF,
            Outcome::BeyondDepth => Self::within(usize::MAX),
        }
    }
}

/// What the audit needs of a query, each time that it examines something.
pub(super) struct Subject<'a, S, R> {
    pub(super) laws: &'a Laws<'a, S, R>,
    pub(super) goal: &'a mut dyn Goal<S>,
    pub(super) keeps: Option<&'a Keeps<'a, S>>,
}

/// What the audit knows of one side of a search. It borrows nothing, so a walk can keep it.
pub(super) struct Audit<S> {
    /// Both are known from the first start on.
    has_symmetry: bool,
    is_needed: bool,
    /// The first starts, as they were given.
    starts: List<S>,
    kept_bytes: usize,
    /// The calls that are left for samples, and the work that has earned them.
    budget: Budget,
    credited: Work,
    /// The states that were visited between the last two samples.
    last_growth: u64,
}

impl<S> Default for Audit<S> {
    #[inline]
    fn default() -> Self {
        Self {
            has_symmetry: false,
            is_needed: false,
            starts: List::default(),
            kept_bytes: 0,
            budget: Budget::SAMPLES,
            credited: Work::default(),
            last_growth: 0,
        }
    }
}

impl<S: Clone + Eq + Hash> Audit<S> {
    /// False if the query relies on no law, as a plain hashed search does not.
    #[inline(always)]
    pub(super) fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Examines a `start` or a goal, before a store is given its canonical `form`.
    #[inline]
    pub(super) fn examine_start<R: Symmetry<S> + HeapSize<S>>(
        &mut self,
        start: &S,
        form: &S,
        laws: &Laws<'_, S, R>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if self.starts.is_empty() {
            self.has_symmetry = laws.rules.may_have_symmetry(start);
            self.is_needed = self.has_symmetry
                || laws.round_trip.is_some()
                || !matches!(laws.reversal, Reversal::NotNeeded);
        }
        if !self.is_needed {
            return Ok(());
        }
        if let Some(round_trip) = laws.round_trip {
            round_trip(form, laws.rules)?;
        }
        if self.kept_bytes < KEPT_BYTES {
            let heap = likely_heap(start, laws.sizer, laws.rules);
            self.kept_bytes = heap.saturating_add(self.kept_bytes + size_of::<S>().max(1));
            self.starts.add_owner(laws.sizer.heap_of(start, laws.rules), start.clone(), meter)?;
        }
        Ok(())
    }

    /// For a query that counts its work anew in each pass.
    pub(super) fn begin_pass(&mut self) {
        (self.credited, self.last_growth) = (Work::default(), 0);
    }

    /// Lets the next sample stand for all the layers of a side that has done this `work`, and has had none.
    pub(super) fn defer_samples(&mut self, work: Work) {
        self.last_growth = work.visited;
    }

    /// Whether the layer at `depth` gets a sample, now that its side has done this `work`.
    #[inline(always)]
    pub(super) fn wants_layer(&self, depth: usize, work: Work) -> bool {
        self.is_needed && (depth <= DEEP || work.visited - self.credited.visited >= POOLED)
    }

    /// Examines a sample of the layer at `depth`, which `show` takes from the store.
    #[inline(never)]
    pub(super) fn examine_layer<R: Symmetry<S> + HeapSize<S>>(
        &mut self,
        subject: Subject<'_, S, R>,
        depth: usize,
        work: Work,
        show: &ShowSample<'_, S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        // A sample grows with the layers up to a million states, and then with their square root.
        let earned = self.last_growth.min(self.last_growth.isqrt() * 1024) / SAMPLED_ONE_IN;
        self.last_growth = work.visited - self.credited.visited;
        // The layer at `max_depth` is never expanded.
        let is_last = meter.complete_depth.is_some_and(|it| it + 1 >= meter.limits.max_depth);
        let states = if depth == 0 { 8 } else { 1 + earned };
        let followed = match depth {
            _ if is_last => 0,
            0 => 4,
            _ if cfg!(debug_assertions) => 4,
            _ => 1,
        };
        let sample = Sample { count: states, turn: depth as u64 };
        let further = Sample { count: followed, turn: depth as u64 };
        self.examine_sample(subject, depth, work, further, &mut |visit| show(sample, visit), meter)
    }

    /// Examines the `forms` that an engine without layers has sampled from those that it expanded.
    #[inline(never)]
    pub(super) fn examine_forms<R: Symmetry<S> + HeapSize<S>>(
        &mut self,
        subject: Subject<'_, S, R>,
        mut forms: &mut dyn Iterator<Item = &S>,
        work: Work,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let show = &mut |visit: &mut Sampled<'_, S>| Iterator::try_for_each(&mut forms, visit);
        self.examine_sample(subject, 0, work, Sample { count: 4, turn: 0 }, show, meter)
    }

    /// Examines the states that `show` gives, and expands the `further` of each one's neighbours.
    fn examine_sample<R: Symmetry<S> + HeapSize<S>>(
        &mut self,
        subject: Subject<'_, S, R>,
        depth: usize,
        work: Work,
        mut further: Sample,
        show: &mut dyn FnMut(&mut Sampled<'_, S>) -> Result<(), Stop>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        // The query has made at least one call for each state that it has visited.
        self.budget.earn(Calls {
            expansions: work.expanded - self.credited.expanded,
            others: work.visited - self.credited.visited,
        });
        self.credited = work;
        if !self.budget.allows_a_state() {
            return Ok(());
        }
        let Subject { laws, goal, keeps } = subject;
        let graph = Graph::new(laws, self.has_symmetry, work.visited, &mut self.budget, meter);
        let mut examiner = Examiner { graph, goal, keeps };
        let mut examined = Ok(());
        let shown = show(&mut |form| {
            if examined.is_ok() {
                further.turn += 1;
                examined = examiner.sample(form, depth, further);
            }
            Ok(())
        });
        verdict(examined.and(shown.map_err(Halt::from)))
    }

    /// Whether a search that has visited this number of states is examined whole before an answer of this
    /// `extent`.
    #[inline(always)]
    pub(super) fn wants_answer(&self, extent: Extent, visited: u64) -> bool {
        self.is_needed && visited <= if extent.is_proof { SMALL } else { TINY }
    }

    /// Examines a small search whole, from this side's starts.
    #[inline(never)]
    pub(super) fn examine_answer<R: Symmetry<S> + HeapSize<S>>(
        &self,
        subject: Subject<'_, S, R>,
        extent: Extent,
        work: Work,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let Subject { laws, goal, keeps } = subject;
        let is_second =
            matches!(laws.reversal, Reversal::Backwards(_)) && work.visited < meter.counts.visited;
        let mut budget = if is_second { Budget::SECOND_WALK } else { Budget::WALK };
        // The goal test and the lower bound are each called at least once for a visited state.
        let calls_each = u64::from(goal.exists()) + u64::from(keeps.is_some());
        budget.earn(Calls { expansions: work.expanded, others: work.visited * calls_each });
        let graph = Graph::new(laws, self.has_symmetry, u64::MAX, &mut budget, meter);
        let horizon = extent.horizon.min(meter.limits.max_depth);
        verdict(Examiner { graph, goal, keeps }.walk(&self.starts, horizon, work.expanded))
    }

    /// Whether a closure gives the starts their moves again. One that remembers what it has returned does not,
    /// and no law can be tested on it. `has_moved` says whether the query has had a move from it.
    pub(super) fn do_moves_repeat<R>(&self, laws: &Laws<'_, S, R>, has_moved: bool) -> bool {
        const MOST_STARTS: usize = 16;

        let count_all = || -> usize {
            let starts = self.starts.iter().take(MOST_STARTS);
            // A move that fails here is one that the query may never make.
            starts.map(|start| count_moves(start, laws.moves).unwrap_or(0)).sum()
        };
        let (first, second) = (count_all(), count_all());
        first == second && (first > 0 || !has_moved)
    }
}
