//! The laws that can be tested on one state, by `check` and by the audit that queries run. They
//! compare with `==` alone, as `Hash` may be wrong.

use super::violation::{Finding, Law, Verdict, Violation};
use crate::space::Canonicaliser;
use crate::state::{Labelled, Packed, Ranked, Reversible, State, Weighted};

pub(crate) const MISSING_PREDECESSOR: Finding = Finding {
    law: Law::Predecessors,
    what: "B is a neighbour of A, but A is not a predecessor of B",
    cause: "`predecessors` leaves out the reverse of some move, or `Undirected` is untrue",
};
pub(crate) const EXTRA_PREDECESSOR: Finding = Finding {
    law: Law::Predecessors,
    what: "B is a predecessor of A, but A is not a neighbour of B",
    cause: "`predecessors` undoes a move that would not be legal, or `Undirected` is untrue",
};
pub(crate) const ONE_WAY: Finding = Finding {
    law: Law::Undirected,
    what: "A has a move to B, but B has no move back, so `Undirected` is untrue",
    cause: "a move is missing, or this one cannot be undone and the state needs `Reversible`",
};

pub(super) fn neighbours<Rules: ?Sized, S: State<Rules>>(state: &S, rules: &Rules) -> Vec<S> {
    let mut list = Vec::new();
    state.neighbours(rules, |next| list.push(next));
    list
}

fn predecessors<Rules: ?Sized, S: Reversible<Rules>>(state: &S, rules: &Rules) -> Vec<S> {
    let mut list = Vec::new();
    state.predecessors(rules, |previous| list.push(previous));
    list
}

fn forms<Rules: ?Sized, S: State<Rules>>(states: Vec<S>, rules: &Rules) -> Vec<S> {
    states.into_iter().map(|state| state.canonical(rules)).collect()
}

/// A state that is in one list and not in the other.
pub(super) fn first_difference<'a, S: Eq>(these: &'a [S], those: &'a [S]) -> Option<&'a S> {
    let missing = |from: &'a [S], other: &[S]| from.iter().find(|state| !other.contains(state));
    if these == those { None } else { missing(these, those).or_else(|| missing(those, these)) }
}

/// Returns the neighbours, if several calls agree on them.
pub(super) fn repeatable_neighbours<Rules: ?Sized, S: State<Rules>>(
    state: &S,
    rules: &Rules,
) -> Result<Vec<S>, Violation<S>> {
    const OTHER_STATES: Finding = Finding {
        law: Law::Repeatable,
        what: "`neighbours` of A emitted B on one call and not on another",
        cause: "it uses randomness, a counter, or something that it changes in the rules",
    };
    const OTHER_ORDER: Finding = Finding {
        law: Law::Repeatable,
        what: "`neighbours` of A emitted its states in another order on another call",
        cause: "it iterates over a `HashMap` or a `HashSet`; use a `BTreeMap` or a `Vec`",
    };
    let first = neighbours(state, rules);
    for _ in 0..3 {
        let again = neighbours(state, rules);
        match first_difference(&first, &again) {
            Some(odd) => return Err(OTHER_STATES.shown_by([state, odd])),
            None if first != again => return Err(OTHER_ORDER.shown_by([state])),
            None => {}
        }
    }
    Ok(first)
}

pub(super) fn canonical_is_sound<Rules: ?Sized, S: State<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    let form = state.clone().canonical(rules);
    if form == *state {
        return Ok(());
    }
    let [mut these, mut those] = [state, &form].map(|it| neighbours(it, rules));
    merges_alike([state, &form], [&mut these, &mut those], &rules)
}

/// Takes a state and its canonical form, and the neighbours of each, which it turns into their forms.
pub(crate) fn merges_alike<S: Clone + Eq>(
    [state, form]: [&S; 2],
    [these, those]: [&mut [S]; 2],
    rules: &impl Canonicaliser<S>,
) -> Verdict<S> {
    const NOT_IDEMPOTENT: Finding = Finding {
        law: Law::CanonicalIdempotent,
        what: "`canonical` turns A into B, and then B into C",
        cause: "it applies one symmetry, where it should pick the least image under all of them",
    };
    const OTHER_NEIGHBOURS: Finding = Finding {
        law: Law::CanonicalMerges,
        what: "`canonical` turns A into B, but only one of them has a neighbour equivalent to C",
        cause: "the rules do not have this symmetry, or `canonical` drops something that matters",
    };
    let fixed_form = |state: &S| {
        let form = rules.canonical(state.clone());
        let again = rules.canonical(form.clone());
        if again == form { Ok(form) } else { Err(NOT_IDEMPOTENT.shown_by([state, &form, &again])) }
    };
    // Every form that is compared below has to be a fixed point, or the wrong law is blamed.
    fixed_form(state)?;
    for next in these.iter_mut().chain(&mut *those) {
        *next = fixed_form(next)?;
    }
    match first_difference(these, those) {
        Some(odd) => Err(OTHER_NEIGHBOURS.shown_by([state, form, odd])),
        None => Ok(()),
    }
}

pub(super) fn goal_is_symmetric<Rules: ?Sized, S: State<Rules>>(
    state: &S,
    rules: &Rules,
    mut is_goal: impl FnMut(&S) -> bool,
) -> Verdict<S> {
    const DISAGREES: Finding = Finding {
        law: Law::Goal,
        what: "`canonical` turns A into B, but the goal test accepts only one of them",
        cause: "the goal does not have this symmetry; accept all its images, or drop `canonical`",
    };
    let form = state.clone().canonical(rules);
    if is_goal(state) == is_goal(&form) { Ok(()) } else { Err(DISAGREES.shown_by([state, &form])) }
}

/// Whether `step` leads from `state` to the class of `form`.
pub(crate) fn leads_to<S: Eq>(
    state: &S,
    step: impl FnOnce(&S, &mut dyn FnMut(S)),
    form: &S,
    rules: &impl Canonicaliser<S>,
) -> bool {
    let mut is_found = false;
    step(state, &mut |next| is_found = is_found || next == *form || rules.canonical(next) == *form);
    is_found
}

/// The first of `states` from which `step` does not lead back to the class of `origin`.
fn first_without_return<Rules: ?Sized, S: State<Rules>>(
    origin: &S,
    states: Vec<S>,
    rules: &Rules,
    step: fn(&S, &Rules) -> Vec<S>,
) -> Option<S> {
    let form = origin.clone().canonical(rules);
    let step = |state: &S, emit: &mut dyn FnMut(S)| step(state, rules).into_iter().for_each(emit);
    states.into_iter().find(|state| !leads_to(state, step, &form, &rules))
}

pub(super) fn predecessors_invert<Rules: ?Sized, S: Reversible<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    const OTHER_PREDECESSORS: Finding = Finding {
        law: Law::CanonicalMerges,
        what: "`canonical` turns A into B, but only one of them has a predecessor equivalent to C",
        cause: "`canonical` drops something that the way back depends on",
    };
    if let Some(next) = first_without_return(state, neighbours(state, rules), rules, predecessors) {
        return Err(MISSING_PREDECESSOR.shown_by([state, &next]));
    }
    if let Some(last) = first_without_return(state, predecessors(state, rules), rules, neighbours) {
        return Err(EXTRA_PREDECESSOR.shown_by([state, &last]));
    }
    let form = state.clone().canonical(rules);
    let [these, those] = [state, &form].map(|it| forms(predecessors(it, rules), rules));
    match first_difference(&these, &those) {
        Some(odd) => Err(OTHER_PREDECESSORS.shown_by([state, &form, odd])),
        None => Ok(()),
    }
}

pub(super) fn moves_can_be_undone<Rules: ?Sized, S: State<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    match first_without_return(state, neighbours(state, rules), rules, neighbours) {
        Some(next) => Err(ONE_WAY.shown_by([state, &next])),
        None => Ok(()),
    }
}

pub(super) fn names_match<Rules: ?Sized, S: Labelled<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    const DIFFERS: Finding = Finding {
        law: Law::Moves,
        what: "from A, only one of `moves` and `neighbours` emits B",
        cause: "the two were written apart; let `neighbours` call `moves` and drop the name",
    };
    let mut named = Vec::new();
    state.moves(rules, |_, next| named.push(next));
    match first_difference(&neighbours(state, rules), &named) {
        Some(odd) => Err(DIFFERS.shown_by([state, odd])),
        None => Ok(()),
    }
}

pub(super) fn costs_match<Rules: ?Sized, S: Weighted<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    const DIFFERS: Finding = Finding {
        law: Law::Costs,
        what: "from A, only one of `moves_with_costs` and `neighbours` emits B",
        cause: "the two were written apart; let `neighbours` call `moves_with_costs` and drop the cost",
    };
    const CHANGES: Finding = Finding {
        law: Law::Costs,
        what: "the move from A to B has another cost on another call",
        cause: "it uses randomness, a counter, or something that it changes in the rules",
    };
    const UNLIKE: Finding = Finding {
        law: Law::Costs,
        what: "`canonical` turns A into B, but their moves to the equivalents of C differ in cost",
        cause: "the costs do not have this symmetry, though the moves do",
    };
    let moves = |state: &S, merge: &dyn Fn(S) -> S| {
        let mut list = Vec::new();
        state.moves_with_costs(rules, |next, cost| list.push((merge(next), cost)));
        list
    };
    let (first, form) = (moves(state, &|it| it), state.clone().canonical(rules));
    let states = Vec::from_iter(first.iter().map(|(next, _)| next.clone()));
    let [these, those] = [state, &form].map(|from| moves(from, &|it| it.canonical(rules)));
    if let Some(odd) = first_difference(&neighbours(state, rules), &states) {
        Err(DIFFERS.shown_by([state, odd]))
    } else if let Some((odd, _)) = first_difference(&first, &moves(state, &|it| it)) {
        Err(CHANGES.shown_by([state, odd]))
    } else if let Some((odd, _)) = first_difference(&these, &those) {
        Err(UNLIKE.shown_by([state, &form, odd]))
    } else {
        Ok(())
    }
}

/// If `decode` undoes `encode`, no two states can share a code, be it a rank or a word.
fn round_trips<S: Clone + Eq, Rules: ?Sized, Code: Eq>(
    form: &S,
    rules: &Rules,
    encode: fn(&S, &Rules) -> Code,
    decode: fn(Code, &Rules) -> S,
    [shared, not_inverse]: [&'static Finding; 2],
) -> Verdict<S> {
    match decode(encode(form, rules), rules) {
        back if back == *form => Ok(()),
        back if encode(&back, rules) == encode(form, rules) => Err(shared.shown_by([form, &back])),
        back => Err(not_inverse.shown_by([form, &back])),
    }
}

pub(super) fn ranks_are_sound<Rules: ?Sized, S: Ranked<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    const OUT_OF_RANGE: Finding = Finding {
        law: Law::Ranks,
        what: "the rank of A is not below `size`",
        cause: "`size` must be one more than the greatest rank, gaps included",
    };
    let form = state.clone().canonical(rules);
    if form.rank(rules) >= S::size(rules) {
        return Err(OUT_OF_RANGE.shown_by([&form]));
    }
    rank_round_trips(&form, rules)
}

/// A rank that is out of range passes. A store reports that itself, if it ever meets the state.
pub(crate) fn rank_round_trips<Rules: ?Sized, S: Ranked<Rules>>(
    form: &S,
    rules: &Rules,
) -> Verdict<S> {
    const SHARED: Finding = Finding {
        law: Law::Ranks,
        what: "A and B have the same rank",
        cause: "`rank` leaves out part of the state, or two of its digits overlap",
    };
    const NOT_INVERSE: Finding = Finding {
        law: Law::Ranks,
        what: "`unrank` turns the rank of A into B",
        cause: "`rank` and `unrank` take the digits in different orders, or with different radices",
    };
    match form.rank(rules) >= S::size(rules) {
        true => Ok(()),
        false => round_trips(form, rules, S::rank, S::unrank, [&SHARED, &NOT_INVERSE]),
    }
}

pub(super) fn words_are_sound<Rules: ?Sized, S: Packed<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    word_round_trips(&state.clone().canonical(rules), rules)
}

pub(crate) fn word_round_trips<Rules: ?Sized, S: Packed<Rules>>(
    form: &S,
    rules: &Rules,
) -> Verdict<S> {
    const SHARED: Finding = Finding {
        law: Law::Packing,
        what: "A and B pack into the same word",
        cause: "`pack` leaves out part of the state, or two of its fields overlap",
    };
    const NOT_INVERSE: Finding = Finding {
        law: Law::Packing,
        what: "`unpack` turns the word of A into B",
        cause: "`pack` and `unpack` disagree on where a field lies, or on how wide it is",
    };
    round_trips(form, rules, S::pack, S::unpack, [&SHARED, &NOT_INVERSE])
}
