//! Several properties in one pass: one wave, which goes on until a state has decided each of them.

use std::hash::Hash;

use super::audit::{Extent, count_moves};
use super::frame::{Frame, Query};
use super::goal::Goal;
use super::question::{Question, Test};
use super::wave::{Layer, Wave};
use crate::answer::{Assertion, Outcome, Verdict, Verdicts};
use crate::error::{ErrorKind, Stop};
use crate::limits::Meter;
use crate::space::{Moves, Retrace};
use crate::store::{StopAt, StopRule, Trace};
use crate::threads::Executor;

/// Does [`Question::first_decisive`], on the query's threads.
pub(crate) type Scan<'a, S, T> =
    dyn Fn(&Question<T>, &[S], &mut Meter<'_>) -> Result<Option<usize>, Stop> + 'a;

pub(crate) fn verify<
    S: Clone + Eq + Hash,
    M: Moves<State = S, Rules: Retrace<S>>,
    T: Test<S> + ?Sized,
>(
    query: Query<'_, S>,
    questions: &[Question<T>],
    scan: &Scan<'_, S, T>,
    store: &mut impl Trace<S, M::Rules>,
    executor: &Executor<M>,
    meter: &mut Meter<'_>,
) -> Result<Verdicts<S>, Stop> {
    confirm_distinct_names(questions)?;
    let (moves, rules) = (&executor.moves, executor.moves.rules());
    let symmetry = &mut SymmetryTest { questions, moves };
    let frame: &mut Frame<'_, _, _> =
        &mut Frame::new(moves, symmetry as _, query.sizer).for_store(store);
    let wave = &mut Wave::new(store, executor);
    let watch = &mut Watch { scan, open: questions.iter().enumerate().map(Open::new).collect() };
    let mut paths = vec![None; questions.len()];

    let mut must_repeat =
        M::IS_CLOSURE && questions.iter().any(|it| it.assertion == Assertion::NoDeadlock);
    frame.take_starts(query.starts, meter, |form, _, meter| {
        must_repeat = must_repeat && !has_repeatable_moves(&form, moves)?;
        wave.add_start(form, &mut StopAt::rule(watch), meter)
    })?;
    let stopped_at = loop {
        let Layer::Whole { .. } = wave.advance(&mut StopAt::rule(watch), meter)? else {
            break None;
        };
        for open in &mut watch.open {
            let Some(form) = wave.store.first_of_all(open.sighted.take(), rules, meter)? else {
                continue;
            };
            let chain = wave.chain_from(&form, frame, meter)?;
            let path =
                frame.path_to(chain, |from, form| rules.retrace(from, form, meter), meter)?;
            if !open.question.is_decided_by(path.end(), moves)? {
                return Err(disagreement(open.question));
            }
            paths[open.index] = Some(path);
        }
        watch.open.retain(|open| paths[open.index].is_none());
        meter.complete(wave.depth());
        let is_decided = watch.open.is_empty() && !questions.is_empty();
        if is_decided || wave.depth() == meter.limits.max_depth {
            break Some(wave.depth());
        }
        wave.audit_layer(frame, None, meter)?;
    };
    wave.audit_answer(frame, stopped_at.map_or(Extent::PROOF, Extent::within), meter)?;

    let unfound = || if stopped_at.is_some() { Outcome::BeyondDepth } else { Outcome::Unreachable };
    let verdicts = questions.iter().zip(paths).map(|(question, path)| Verdict {
        name: question.name.clone(),
        assertion: question.assertion,
        outcome: path.map_or_else(unfound, Outcome::Found),
    });
    Ok(Verdicts { each: verdicts.collect(), states: meter.counts.visited, stopped_at })
}

fn confirm_distinct_names<T: ?Sized>(questions: &[Question<T>]) -> Result<(), Stop> {
    for (at, Question { name, .. }) in questions.iter().enumerate() {
        if questions[..at].iter().any(|earlier| earlier.name == *name) {
            let text = format!("two properties are named {name:?}; give each a name of its own");
            return Err(Stop::failed(ErrorKind::Inconsistent, None, text));
        }
    }
    Ok(())
}

/// Whether `state` has moves. It fails if a second call gives others: the test for deadlock would then use up
/// the moves of a closure that remembers what it has returned.
fn has_repeatable_moves<S>(state: &S, moves: &impl Moves<State = S>) -> Result<bool, Stop> {
    let (first, second) = (count_moves(state, moves)?, count_moves(state, moves)?);
    if first == second { Ok(first > 0) } else { Err(Stop::MOVES_DIFFER) }
}

fn disagreement<T: ?Sized>(question: &Question<T>) -> Stop {
    let text = format!(
        "the property {:?} gives two answers for one state, or for states that `canonical` merges; it must treat \
         those alike, so under `least_renaming` it cannot name one id, or compare ids with `<`",
        question.name
    );
    Stop::failed(ErrorKind::Inconsistent, None, text)
}

/// A property that no earlier layer has decided.
struct Open<'a, S, T: ?Sized> {
    index: usize,
    question: &'a Question<T>,
    /// The first state of the newest layer that decides it.
    sighted: Option<S>,
}

impl<'a, S, T: ?Sized> Open<'a, S, T> {
    fn new((index, question): (usize, &'a Question<T>)) -> Self {
        Self { index, question, sighted: None }
    }
}

/// A rule that never stops, and notes the states that decide properties.
struct Watch<'a, S, T: ?Sized> {
    scan: &'a Scan<'a, S, T>,
    open: Vec<Open<'a, S, T>>,
}

impl<S: Clone, T: ?Sized> StopRule<S> for Watch<'_, S, T> {
    fn first_stop(&mut self, states: &[S], meter: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        for open in self.open.iter_mut().filter(|open| open.sighted.is_none()) {
            open.sighted = (self.scan)(open.question, states, meter)?.map(|at| states[at].clone());
        }
        Ok(None)
    }
}

/// What the audit takes for the goal test. No state is a goal, since every one is expanded, but each property
/// must have the model's symmetry.
struct SymmetryTest<'a, M, T: ?Sized> {
    questions: &'a [Question<T>],
    moves: &'a M,
}

impl<S, M, T: ?Sized> StopRule<S> for SymmetryTest<'_, M, T> {
    fn first_stop(&mut self, _: &[S], _: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        Ok(None)
    }
}

impl<S, M: Moves<State = S>, T: Test<S> + ?Sized> Goal<S> for SymmetryTest<'_, M, T> {
    fn accepts(&mut self, _: &S) -> bool {
        false
    }

    fn erased(&mut self) -> &mut dyn Goal<S> {
        self
    }

    fn confirm_symmetry(&mut self, state: &S, equivalent: &S) -> Result<(), Stop> {
        for question in self.questions {
            // A move that fails here is one that the query may never make.
            let decides = |state| question.is_decided_by(state, self.moves).ok();
            if decides(state) == Some(true) && decides(equivalent) == Some(false) {
                return Err(disagreement(question));
            }
        }
        Ok(())
    }
}
