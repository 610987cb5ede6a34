//! The law of a lower bound, which needs the whole sample.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::violation::{Finding, Law, Verdict};
use crate::space::Amount;
use crate::state::State;

const UNLIKE: Finding = Finding {
    law: Law::LowerBound,
    what: "A and its canonical form B have different lower bounds",
    cause: "the bound looks at something that `canonical` changes; take the greatest over all images",
};
const NOT_A_NUMBER: Finding = Finding {
    law: Law::LowerBound,
    what: "the lower bound of A is NaN",
    cause: "it divides 0 by 0, or takes the root of a negative number",
};
pub(super) const ABOVE_MOVES: Finding = Finding {
    law: Law::LowerBound,
    what: "the lower bound of A is more than the moves from A to the goal B",
    cause: "it counts a move twice, as when patterns that share a piece are added, or is not 0 at a goal; a bound \
            on costs is tested by `cost_bound`",
};
pub(super) const ABOVE_COST: Finding = Finding {
    law: Law::LowerBound,
    what: "the lower bound of A is more than the cost from A to the goal B",
    cause: "it takes a move to cost more than the cheapest of its kind does, or is not 0 at a goal",
};

/// A law that is given each state of the sample, and then judges them together.
pub(super) trait SampleLaw<S, Rules: ?Sized> {
    fn check(&mut self, state: &S, rules: &Rules) -> Verdict<S>;

    fn finish(&mut self) -> Verdict<S>;
}

type Of<'a, S, T> = Box<dyn FnMut(&S) -> T + 'a>;

/// Lists a state's moves with their costs.
type Lister<S, Rules, C> = fn(&S, &Rules) -> Vec<(S, C)>;

/// A move of the sample, seen from its end.
struct Source<C> {
    from: usize,
    cost: C,
}

pub(super) struct BoundLaw<'a, S, Rules: ?Sized, C> {
    is_goal: Of<'a, S, bool>,
    lower_bound: Of<'a, S, C>,
    moves: Lister<S, Rules, C>,
    too_high: &'static Finding,
    /// The canonical forms, and for each one the moves to it from those that were checked.
    forms: Vec<(S, Vec<Source<C>>)>,
    numbers: HashMap<S, usize>,
}

impl<'a, S: State<Rules>, Rules: ?Sized, C> BoundLaw<'a, S, Rules, C> {
    pub(super) fn new(
        is_goal: Of<'a, S, bool>,
        lower_bound: Of<'a, S, C>,
        moves: Lister<S, Rules, C>,
        too_high: &'static Finding,
    ) -> Self {
        Self { is_goal, lower_bound, moves, too_high, forms: Vec::new(), numbers: HashMap::new() }
    }

    fn number_of(&mut self, form: S) -> usize {
        *self.numbers.entry(form).or_insert_with_key(|form| {
            self.forms.push((form.clone(), Vec::new()));
            self.forms.len() - 1
        })
    }
}

impl<S: State<Rules>, Rules: ?Sized, C: Amount> SampleLaw<S, Rules> for BoundLaw<'_, S, Rules, C> {
    fn check(&mut self, state: &S, rules: &Rules) -> Verdict<S> {
        let form = state.clone().canonical(rules);
        let [this, that] = [state, &form].map(|it| (self.lower_bound)(it).at_least_zero());
        if this.confirm_valid().is_err() {
            return Err(NOT_A_NUMBER.shown_by([state]));
        } else if this.differs_from(that) {
            return Err(UNLIKE.shown_by([state, &form]));
        }
        let from = self.number_of(form);
        for (next, cost) in (self.moves)(state, rules) {
            let to = self.number_of(next.canonical(rules));
            self.forms[to].1.push(Source { from, cost });
        }
        Ok(())
    }

    /// Searches back from the goals, cheapest first. A path within the sample costs no less than the cheapest of all.
    fn finish(&mut self) -> Verdict<S> {
        let goals = (0..self.forms.len()).filter(|&at| (self.is_goal)(&self.forms[at].0));
        let mut open =
            BinaryHeap::from_iter(goals.map(|goal| Reverse((C::ZERO.key(), 0, goal, goal))));
        let mut is_closed = vec![false; self.forms.len()];
        while let Some(Reverse((key, moves, at, goal))) = open.pop() {
            let ((state, sources), cost) = (&self.forms[at], C::from_key(key));
            if std::mem::replace(&mut is_closed[at], true) {
                continue;
            } else if (self.lower_bound)(state).at_least_zero().exceeds(cost, moves) {
                return Err(self.too_high.shown_by([state, &self.forms[goal].0]));
            }
            for source in sources {
                open.extend(
                    cost.plus(source.cost)
                        .map(|sum| Reverse((sum.key(), moves + 1, source.from, goal))),
                );
            }
        }
        Ok(())
    }
}
