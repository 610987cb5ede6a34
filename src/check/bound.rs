//! The law of a lower bound, which needs the whole sample.

use std::collections::{HashMap, VecDeque};

use super::violation::{Finding, Law, Verdict};
use crate::state::State;

const UNLIKE: Finding = Finding {
    law: Law::LowerBound,
    what: "A and its canonical form B have different lower bounds",
    cause: "the bound looks at something that `canonical` changes; take the greatest over all images",
};
const TOO_HIGH: Finding = Finding {
    law: Law::LowerBound,
    what: "the lower bound of A is more than the moves from A to the goal B",
    cause: "it counts a move twice, as when patterns that share a piece are added, or is not 0 at a goal",
};

type Of<'a, S, T> = Box<dyn FnMut(&S) -> T + 'a>;

pub(super) struct BoundLaw<'a, S> {
    is_goal: Of<'a, S, bool>,
    lower_bound: Of<'a, S, usize>,
    /// For each canonical form, the checked ones that have a move to it.
    sources: HashMap<S, Vec<S>>,
    forms: Vec<S>,
}

impl<'a, S> BoundLaw<'a, S> {
    pub(super) fn new(is_goal: Of<'a, S, bool>, lower_bound: Of<'a, S, usize>) -> Self {
        Self { is_goal, lower_bound, sources: HashMap::new(), forms: Vec::new() }
    }

    pub(super) fn check<Rules: ?Sized>(
        &mut self,
        state: &S,
        neighbours: &[S],
        rules: &Rules,
    ) -> Verdict<S>
    where
        S: State<Rules>,
    {
        let form = state.clone().canonical(rules);
        if (self.lower_bound)(state) != (self.lower_bound)(&form) {
            return Err(UNLIKE.shown_by([state, &form]));
        }
        for next in neighbours.iter().map(|next| next.clone().canonical(rules)) {
            self.forms.push(next.clone());
            self.sources.entry(next).or_default().push(form.clone());
        }
        self.forms.push(form);
        Ok(())
    }

    /// Searches back from the goals. A path within the sample is no shorter than the shortest of all.
    pub(super) fn finish<Rules: ?Sized>(mut self, _: &Rules) -> Verdict<S>
    where
        S: State<Rules>,
    {
        let goals = self.forms.iter().filter(|form| (self.is_goal)(form));
        let mut queue: VecDeque<_> = goals.map(|goal| (goal.clone(), goal, 0)).collect();
        while let Some((state, goal, distance)) = queue.pop_front() {
            if (self.lower_bound)(&state) > distance {
                return Err(TOO_HIGH.shown_by([&state, goal]));
            }
            let sources = self.sources.remove(&state).into_iter().flatten();
            queue.extend(sources.map(|source| (source, goal, distance + 1)));
        }
        Ok(())
    }
}
