//! Applies `check`'s laws to the moves of one state, or of every state of a small space.

use std::hash::Hash;
use std::ops::ControlFlow::Continue;
use std::{mem, slice};

use crate::check::Finding;
use crate::check::laws::{EXTRA_PREDECESSOR, MISSING_PREDECESSOR, ONE_WAY, leads_to, merges_alike};
use crate::error::Stop;
use crate::limits::{Call, List, Meter, Silent};
use crate::space::{Canonicaliser, Replay, ReversibleSpace};
use crate::store::{Numbering, RoundTrip, Sample, Test};

/// The most memory that the audit takes, where no limit is set.
const MOST_BYTES: usize = 256 << 20;

/// The most moves of one state that are listed, and that are compared with another's one by one.
const MOST_LISTED: usize = 1 << 14;
const MOST_COMPARED: usize = 256;

/// Following every move back takes the square of their number, so it ends after this many.
const MOST_MOVES_BACK: u64 = 1 << 24;

/// How a side of a search relies on moves being undone.
pub(crate) enum Undoing<S, R> {
    NotAtAll,
    /// `frontier_only` forgets the layers that no move should lead back to.
    ByMoves,
    /// It follows the neighbours, and another side these predecessors.
    ByPredecessors(Replay<S, R>),
    /// It follows these predecessors.
    Backwards(Replay<S, R>),
    /// It follows the neighbours in some layers, and these predecessors in others.
    Alternately(Replay<S, R>),
}

impl<S, R> Undoing<S, R> {
    /// For the side of the starts, and for that of the goals.
    #[inline]
    pub(crate) fn both_ways<Sp: ReversibleSpace<S, Rules = R>>() -> [Self; 2] {
        [Self::ByPredecessors, Self::Backwards].map(|side| side(Self::predecessors::<Sp>))
    }

    pub(crate) fn predecessors<Sp: ReversibleSpace<S, Rules = R>>(
        rules: &R,
        state: &S,
        emit: &mut dyn FnMut(S),
    ) {
        Sp::predecessors(rules, state, |previous| {
            emit(previous);
            Continue(())
        });
    }
}

/// What a side of a search and its store rely on.
pub(super) struct Laws<'a, S, R> {
    pub(super) rules: &'a R,
    pub(super) undoing: &'a Undoing<S, R>,
    pub(super) round_trip: Option<RoundTrip<S, R>>,
}

impl<S, R> Laws<'_, S, R> {
    pub(super) fn rely_on_undoing(&self) -> bool {
        !matches!(self.undoing, Undoing::NotAtAll)
    }
}

/// Whether a query would keep a state at a depth. The audit leaves all others alone.
pub(super) type Keeps<'a, S> = dyn Fn(&S, usize) -> bool + 'a;

/// What a query is looking for.
pub(super) struct Scope<'a, S> {
    pub(super) first_goal: Option<&'a mut Test<'a, S>>,
    pub(super) keeps: &'a Keeps<'a, S>,
}

impl<'a, S> Scope<'a, S> {
    pub(super) fn all() -> Self {
        Self { first_goal: None, keeps: &|_, _| true }
    }

    pub(super) fn up_to(first_goal: &'a mut Test<'_, S>) -> Self {
        Self { first_goal: Some(first_goal), ..Self::all() }
    }
}

/// Moves in one direction, and if the query relies on it, the moves that must undo them.
struct Way<S, R> {
    forth: Replay<S, R>,
    back: Option<(Replay<S, R>, &'static Finding)>,
}

pub(super) struct Examiner<'a, 's, S, R> {
    rules: &'a R,
    round_trip: Option<RoundTrip<S, R>>,
    has_symmetry: bool,
    /// The way that the search goes, and the other if it ever goes backwards.
    ways: (Way<S, R>, Option<Way<S, R>>),
    scope: Scope<'s, S>,
    meter: Silent,
    moves_back: u64,
}

impl<'a, 's, S: Clone + Eq + Hash, R: Canonicaliser<S>> Examiner<'a, 's, S, R> {
    /// `None` for a space of closures.
    pub(super) fn new(
        Laws { rules, undoing, round_trip }: Laws<'a, S, R>,
        has_symmetry: bool,
        scope: Scope<'s, S>,
        meter: &Meter<'_>,
    ) -> Option<Self> {
        let neighbours = R::NEIGHBOURS?;
        let forwards = |back| Way { forth: neighbours, back };
        let undone_by = |predecessors| forwards(Some((predecessors, &MISSING_PREDECESSOR)));
        let backwards = |forth| Way { forth, back: Some((neighbours, &EXTRA_PREDECESSOR)) };
        let ways = match *undoing {
            Undoing::NotAtAll => (forwards(None), None),
            Undoing::ByMoves => (forwards(Some((neighbours, &ONE_WAY))), None),
            Undoing::ByPredecessors(it) => (undone_by(it), None),
            Undoing::Backwards(it) => (backwards(it), Some(undone_by(it))),
            Undoing::Alternately(it) => (undone_by(it), Some(backwards(it))),
        };
        let meter = meter.fork_within(
            meter.limits.max_memory.saturating_sub(meter.ledger.held()).min(MOST_BYTES),
        );
        Some(Self { rules, round_trip, has_symmetry, ways, scope, meter, moves_back: 0 })
    }

    /// Examines all the moves of a state in a layer's sample, and follows `further` of them on.
    pub(super) fn sampled(&mut self, form: &S, depth: usize, further: Sample) -> Result<(), Stop> {
        let moves = self.examine(form, depth, further, |_, _, _| Ok(()))?;
        for at in further.places(if self.has_symmetry { moves.len() } else { 0 }) {
            // A search never expands a goal, so `neighbours` need not take one.
            if !self.is_goal(&moves[at])? {
                self.merges_alike(&moves[at])?;
            }
        }
        Ok(())
    }

    /// Searches from `starts` in a list of its own, and examines every state nearer than `horizon`. It
    /// takes at most `most[0]` canonical forms and `most[1]` other states, and counts all in `examined`.
    pub(super) fn walk(
        &mut self,
        starts: &[S],
        horizon: usize,
        mut most: [u64; 2],
        examined: &mut u64,
    ) -> Result<(), Stop> {
        let (rules, mut states, mut numbering) =
            (self.rules, List::default(), Numbering::default());
        let mut offer = |states: &mut List<S>, pair: [&S; 2], meter: &mut Meter<'_>| {
            let distinct = if pair[0] == pair[1] { 1 } else { 2 };
            for (state, room) in pair.into_iter().zip(&mut most).take(distinct) {
                if *room > 0 && numbering.find(state, |at| &states[at]).is_none() {
                    *room -= 1;
                    rules.keep(state.clone(), states, meter)?;
                    numbering.catch_up::<S, _>(states.len(), |at| &states[at], meter)?;
                }
            }
            Ok::<_, Stop>(())
        };
        for start in starts {
            offer(&mut states, [&rules.canonical(start.clone()), start], &mut self.meter)?;
        }
        let (mut next, mut depth) = (0, 0);
        while next < states.len() && depth < horizon {
            let further = Sample { count: if depth + 1 < horizon { u64::MAX } else { 0 }, turn: 0 };
            for at in mem::replace(&mut next, states.len())..states.len() {
                let state = states[at].clone();
                self.examine(&state, depth, further, |form, raw, meter| {
                    offer(&mut states, [form, raw], meter)
                })?;
                if self.has_symmetry {
                    self.merges_alike(&state)?;
                }
                *examined += 1;
            }
            depth += 1;
        }
        Ok(())
    }

    /// Tests each state that the search would keep one move from `state`, and shows `visit` its form and
    /// itself. It follows `further` of those moves back, and returns the states.
    fn examine(
        &mut self,
        state: &S,
        depth: usize,
        further: Sample,
        mut visit: impl FnMut(&S, &S, &mut Meter<'_>) -> Result<(), Stop>,
    ) -> Result<List<S>, Stop> {
        let keeps = self.scope.keeps;
        let moves = self.list(self.ways.0.forth, state, &|next| keeps(next, depth + 1))?;
        for next in moves.iter() {
            self.meter.poll_before(Call::GoalTest)?;
            let form = self.rules.canonical(next.clone());
            self.round_trip.map_or(Ok(()), |law| law(&form, self.rules))?;
            if self.has_symmetry && *next != form && self.is_goal(next)? && !self.is_goal(&form)? {
                return Err(Stop::GOAL_NOT_SYMMETRIC);
            }
            visit(&form, next, &mut self.meter)?;
        }
        self.follow_back(state, &moves, further, self.ways.0.back)?;
        if let Some(Way { forth, back }) = self.ways.1
            && further.count > 0
        {
            let opposite = self.list(forth, state, &|_| true)?;
            self.follow_back(state, &opposite, further, back)?;
        }
        Ok(moves)
    }

    /// Fails unless `back` leads to `state` from the `chosen` of `moves`.
    fn follow_back(
        &mut self,
        state: &S,
        moves: &[S],
        chosen: Sample,
        back: Option<(Replay<S, R>, &'static Finding)>,
    ) -> Result<(), Stop> {
        let Some((back, finding)) = back.filter(|_| self.moves_back < MOST_MOVES_BACK) else {
            return Ok(());
        };
        let (rules, form) = (self.rules, self.rules.canonical(state.clone()));
        for next in chosen.places(moves.len()).map(|at| &moves[at]) {
            self.meter.poll_before(Call::Expansion)?;
            let step = |next: &S, emit: &mut dyn FnMut(S)| {
                back(rules, next, &mut |previous| {
                    self.moves_back += 1;
                    emit(previous);
                });
            };
            if !leads_to(next, step, &form, rules) {
                return Err(finding.into());
            } else if self.moves_back >= MOST_MOVES_BACK {
                break;
            }
        }
        Ok(())
    }

    /// Fails unless `state` and its canonical form have equivalent moves.
    fn merges_alike(&mut self, state: &S) -> Result<(), Stop> {
        let form = self.rules.canonical(state.clone());
        if form != *state {
            let mut these = self.list(self.ways.0.forth, state, &|_| true)?;
            let mut those = self.list(self.ways.0.forth, &form, &|_| true)?;
            if these.len().max(those.len()) <= MOST_COMPARED {
                merges_alike([state, &form], [&mut these, &mut those], self.rules)?;
            }
        }
        Ok(())
    }

    fn is_goal(&mut self, state: &S) -> Result<bool, Stop> {
        let Some(first_goal) = &mut self.scope.first_goal else { return Ok(false) };
        Ok(first_goal(slice::from_ref(state), &mut self.meter)?.is_some())
    }

    /// The states that `step` emits and that are wanted. They are listed before they are examined,
    /// since `neighbours` may hold a borrow of the rules that a call within it would need too.
    fn list(
        &mut self,
        step: Replay<S, R>,
        state: &S,
        is_wanted: &dyn Fn(&S) -> bool,
    ) -> Result<List<S>, Stop> {
        let (meter, mut list, mut listed): (&mut Meter<'_>, _, _) =
            (&mut self.meter, List::default(), Ok(()));
        meter.poll_before(Call::Expansion)?;
        step(self.rules, state, &mut |next| {
            if listed.is_ok() && list.len() < MOST_LISTED && is_wanted(&next) {
                listed = self.rules.keep(next, &mut list, meter);
            }
        });
        listed.map(|()| list)
    }
}
