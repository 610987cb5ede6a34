//! The one reader of paths: it takes canonical forms from a store, and turns them into real states.

use std::hash::Hash;

use super::path::Path;
use super::payments::replay_cheapest;
use super::starts::Starts;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{Cost, CostRulesOf, HeapSize, Moves, RulesOf, Sizer, Symmetry};
use crate::store::{Position, Trace, Tree};
use crate::threads::Executor;

/// A canonical form, then its parent, and so on back to a start.
pub(crate) struct Chain<S> {
    forms: List<S>,
    /// The start's position, if the store has positions.
    start: Option<Position>,
}

impl<S: Clone + Eq> Chain<S> {
    /// From a store that is still being filled, in which `end` is at most `length` states from a start.
    /// `executor` is what fills it.
    #[inline]
    pub(crate) fn traced<M: Moves<State = S>>(
        store: &mut impl Trace<S, M::Rules>,
        end: &S,
        length: usize,
        executor: &Executor<M>,
        sizer: Sizer<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let rules = executor.moves.rules();
        let mut forms = List::with_capacity(length, meter)?;
        let keep = |form, meter: &Meter<'_>| sizer.keep(form, &mut forms, rules, meter);
        let start = store.trace(end, executor, keep, meter)?;
        Ok(Self { forms, start })
    }

    #[inline]
    pub(crate) fn in_tree<R: HeapSize<S>>(
        tree: &impl Tree<S, R>,
        end: Position,
        rules: &R,
        sizer: Sizer<S>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut forms = List::default();
        let start =
            tree.follow_parents(end, rules, |form| sizer.keep(form, &mut forms, rules, meter))?;
        Ok(Self { forms, start: Some(start) })
    }

    /// From the states of a `tree` at some `positions`, each of which is the parent of the one before.
    #[inline]
    pub(crate) fn at_positions<R: HeapSize<S>>(
        tree: &impl Tree<S, R>,
        positions: &[Position],
        rules: &R,
        sizer: Sizer<S>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut forms = List::with_capacity(positions.len(), meter)?;
        for &position in positions {
            sizer.keep(tree.state(position, rules).into_owned(), &mut forms, rules, meter)?;
        }
        Ok(Self { forms, start: positions.last().copied() })
    }

    /// From the `forms` of a path in their order, of which there is at least one.
    pub(crate) fn from_start(mut forms: List<S>) -> Self {
        forms.reverse();
        Self { forms, start: None }
    }

    /// The real path from a start to the state at `end`, for an answer whose query is over.
    pub(crate) fn read_path<R: RulesOf<S>>(
        tree: &impl Tree<S, R>,
        end: Position,
        starts: &Starts<S>,
        rules: &R,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        let chain = Self::in_tree(tree, end, rules, Sizer::BY_RULES, meter)?;
        chain.into_path_from_start(
            starts,
            rules,
            |from, form| rules.retrace(from, form, meter),
            meter,
        )
    }

    /// The same over the cheapest moves.
    pub(crate) fn read_cheapest_path<C: Cost, R: CostRulesOf<S, C>>(
        tree: &impl Tree<S, R>,
        end: Position,
        starts: &Starts<S>,
        rules: &R,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop>
    where
        S: Hash,
    {
        let chain = Self::in_tree(tree, end, rules, Sizer::BY_RULES, meter)?;
        replay_cheapest(rules, meter, |step| chain.into_path_from_start(starts, rules, step, meter))
    }

    /// The form that the chain leads back from.
    pub(crate) fn last_reached(&self) -> &S {
        &self.forms[0]
    }

    /// The real path against the chain, from its start as that was given. `step` gives the real neighbour of
    /// a state that lies behind a form.
    #[inline]
    pub(crate) fn into_path_from_start(
        mut self,
        starts: &Starts<S>,
        rules: &impl Symmetry<S>,
        step: impl FnMut(&S, &S) -> Result<S, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        self.forms.reverse();
        let first = starts.real(self.start, &self.forms[0], rules).clone();
        self.into_path_from(first, step, meter)
    }

    /// The real path along a chain of predecessors. `first` is the real state behind the first form.
    #[inline]
    pub(crate) fn into_path_from(
        self,
        first: S,
        step: impl FnMut(&S, &S) -> Result<S, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        replay(first, self.forms, step, meter)
    }
}

/// The path from `first`, which is the real state behind the first of `forms`. Each later form gives way to
/// the state that `step` reaches from the one before.
#[inline]
pub(super) fn replay<S>(
    first: S,
    forms: List<S>,
    mut step: impl FnMut(&S, &S) -> Result<S, Stop>,
    meter: &Meter<'_>,
) -> Result<Path<S>, Stop> {
    let mut states = forms;
    states[0] = first;
    let is_watched = meter.is_watched();
    for at in 1..states.len() {
        if is_watched {
            meter.poll()?;
        }
        states[at] = step(&states[at - 1], &states[at])?;
    }
    Ok(Path::new(states.into_vec()))
}
