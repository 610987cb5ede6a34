//! Applies `check`'s laws to the moves of one state, or of every state of a small space.

use std::hash::Hash;
use std::{mem, slice};

use super::{Aim, Audit, Laws, Undoing};
use crate::check::Finding;
use crate::check::laws::{EXTRA_PREDECESSOR, MISSING_PREDECESSOR, ONE_WAY, leads_to, merges_alike};
use crate::error::Stop;
use crate::meter::{Call, Meter, Silent};
use crate::space::{Canonicaliser, Replay};
use crate::store::{Numbering, RoundTrip, Sample};

/// The most memory that the audit takes, where no limit is set.
const MOST_BYTES: usize = 256 << 20;

/// The most moves of one state that are listed, and that are compared with another's one by one.
const MOST_LISTED: usize = 1 << 14;
const MOST_COMPARED: usize = 256;

/// Following every move back takes the square of their number, so it ends after this many.
const MOST_MOVES_BACK: u64 = 1 << 24;

/// Moves in one direction, and if the query relies on it, the moves that must undo them.
struct Way<S, R> {
    forth: Replay<S, R>,
    back: Option<(Replay<S, R>, &'static Finding)>,
}

pub(super) struct Examiner<'a, 't, S, R> {
    rules: &'a R,
    /// The way that the search goes, and on a side that goes backwards, the other.
    ways: (Way<S, R>, Option<Way<S, R>>),
    round_trip: Option<RoundTrip<S, R>>,
    has_symmetry: bool,
    aim: Aim<'a, 't, S>,
    meter: Silent,
    moves_back: u64,
}

impl<'a, 't, S: Clone + Eq + Hash, R: Canonicaliser<S>> Examiner<'a, 't, S, R> {
    /// `None` for a space of closures.
    pub(super) fn new(
        &Audit { is_backwards, has_symmetry, .. }: &Audit<S>,
        (rules, undoing, round_trip): Laws<'a, S, R>,
        aim: Aim<'a, 't, S>,
        meter: &Meter<'_>,
    ) -> Option<Self> {
        let neighbours = R::NEIGHBOURS?;
        let back = match *undoing {
            Undoing::NotAtAll => None,
            Undoing::ByMoves => Some((neighbours, &ONE_WAY)),
            Undoing::ByPredecessors(predecessors) => Some((predecessors?, &MISSING_PREDECESSOR)),
        };
        let forwards = Way { forth: neighbours, back };
        let ways = match back.filter(|_| is_backwards) {
            Some((forth, _)) => {
                (Way { forth, back: Some((neighbours, &EXTRA_PREDECESSOR)) }, Some(forwards))
            }
            None => (forwards, None),
        };
        let meter =
            meter.fork_within(meter.limits.max_memory.saturating_sub(meter.held()).min(MOST_BYTES));
        Some(Self { rules, ways, round_trip, has_symmetry, aim, meter, moves_back: 0 })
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
        self.free(moves);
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
        let (rules, mut states, mut numbering) = (self.rules, Vec::new(), Numbering::default());
        let mut offer = |states: &mut Vec<S>, pair: [&S; 2], meter: &mut Meter<'_>| {
            let distinct = if pair[0] == pair[1] { 1 } else { 2 };
            for (state, room) in pair.into_iter().zip(&mut most).take(distinct) {
                if *room > 0 && numbering.find(state, states).is_none() {
                    *room -= 1;
                    meter.push_state(states, state.clone(), rules)?;
                    numbering.add_last(states, meter)?;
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
                let moves = self.examine(&state, depth, further, |form, raw, meter| {
                    offer(&mut states, [form, raw], meter)
                })?;
                self.free(moves);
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
    /// itself. It follows `further` of those moves back, and returns the states, which must be freed.
    fn examine(
        &mut self,
        state: &S,
        depth: usize,
        further: Sample,
        mut visit: impl FnMut(&S, &S, &mut Meter<'_>) -> Result<(), Stop>,
    ) -> Result<Vec<S>, Stop> {
        let keeps = self.aim.keeps;
        let moves = self.list(self.ways.0.forth, state, &|next| keeps(next, depth + 1))?;
        for next in &moves {
            Meter::poll_before(&mut self.meter, Call::GoalTest)?;
            let form = self.rules.canonical(next.clone());
            self.round_trip.map_or(Ok(()), |law| law(&form, self.rules))?;
            if self.has_symmetry && *next != form && self.is_goal(next)? && !self.is_goal(&form)? {
                return Err(Stop::GoalNotSymmetric);
            }
            visit(&form, next, &mut self.meter)?;
        }
        self.follow_back(state, &moves, further, self.ways.0.back)?;
        if let Some(Way { forth, back }) = self.ways.1
            && further.count > 0
        {
            let opposite = self.list(forth, state, &|_| true)?;
            self.follow_back(state, &opposite, further, back)?;
            self.free(opposite);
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
            Meter::poll_before(&mut self.meter, Call::Expansion)?;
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
            [these, those].into_iter().for_each(|list| self.free(list));
        }
        Ok(())
    }

    fn is_goal(&mut self, state: &S) -> Result<bool, Stop> {
        let Some(first_goal) = &mut self.aim.first_goal else { return Ok(false) };
        Ok(first_goal(slice::from_ref(state), &mut self.meter)?.is_some())
    }

    /// The states that `step` emits and that are wanted. They are listed before they are examined,
    /// since `neighbours` may hold a borrow of the rules that a call within it would need too.
    fn list(
        &mut self,
        step: Replay<S, R>,
        state: &S,
        is_wanted: &dyn Fn(&S) -> bool,
    ) -> Result<Vec<S>, Stop> {
        let (meter, mut list, mut listed): (&mut Meter<'_>, _, _) =
            (&mut self.meter, Vec::new(), Ok(()));
        meter.poll_before(Call::Expansion)?;
        step(self.rules, state, &mut |next| {
            if listed.is_ok() && list.len() < MOST_LISTED && is_wanted(&next) {
                listed = meter.push_state(&mut list, next, self.rules);
            }
        });
        listed.map(|()| list)
    }

    fn free(&mut self, mut list: Vec<S>) {
        let meter: &mut Meter<'_> = &mut self.meter;
        meter.release(self.rules.heap_of(&list));
        meter.free(&mut list);
    }
}
