//! The laws that can be tested on one state, by `check` and by the audit that queries run. They
//! compare with `==` alone, as `Hash` may be wrong.

use super::violation::{Finding, Law, Verdict, Violation};
use crate::space::{Amount, MoveCost};
use crate::state::{Labelled, Packed, Ranked, Reversible, State, Weighted};

pub(crate) const MISSING_PREDECESSOR: Finding = Finding {
    law: Law::Predecessors,
    what: "B is a neighbour of A, but A is not a predecessor of B",
    cause: "`predecessors` leaves out the reverse of some move, or the closure `previous` does, or \
            `Undirected` is untrue",
};
pub(crate) const EXTRA_PREDECESSOR: Finding = Finding {
    law: Law::Predecessors,
    what: "B is a predecessor of A, but A is not a neighbour of B",
    cause: "`predecessors` undoes a move that would not be legal, or the closure `previous` does, or \
            `Undirected` is untrue",
};
pub(crate) const ONE_WAY: Finding = Finding {
    law: Law::Undirected,
    what: "A has a move to B, but B has no move back, so `Undirected` is untrue",
    cause: "a move is missing, or this one cannot be undone and the state needs `Reversible`",
};

pub(crate) const NOT_IDEMPOTENT: Finding = Finding {
    law: Law::CanonicalIdempotent,
    what: "`canonical` turns A into B, and then B into C",
    cause: "it applies one symmetry, where it should pick the least image under all of them",
};
pub(crate) const OTHER_NEIGHBOURS: Finding = Finding {
    law: Law::CanonicalMerges,
    what: "`canonical` turns A into B, but only one of them has a neighbour equivalent to C",
    cause: "the rules do not have this symmetry, as when they treat ids unequally by comparing them with `<` or by \
            using their numbers; or `canonical` drops something that matters",
};
pub(crate) const OTHER_COSTS: Finding = Finding {
    law: Law::Costs,
    what: "`canonical` turns A into B, but their moves to the equivalents of C differ in cost",
    cause: "the costs do not have this symmetry, though the moves do",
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
pub(super) fn first_difference<'a, S: PartialEq>(these: &'a [S], those: &'a [S]) -> Option<&'a S> {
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
    let fixed_form = |state: &S| {
        let form = state.clone().canonical(rules);
        let again = form.clone().canonical(rules);
        if again == form { Ok(form) } else { Err(NOT_IDEMPOTENT.shown_by([state, &form, &again])) }
    };
    let fixed_neighbours = |state: &S| -> Result<Vec<S>, _> {
        neighbours(state, rules).iter().map(fixed_form).collect()
    };
    // Every form that is compared below has to be a fixed point, or the wrong law is blamed.
    fixed_form(state)?;
    match first_difference(&fixed_neighbours(state)?, &fixed_neighbours(&form)?) {
        Some(odd) => Err(OTHER_NEIGHBOURS.shown_by([state, &form, odd])),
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

/// The first of `states` from which `step` does not lead back to the class of `origin`.
fn first_without_return<Rules: ?Sized, S: State<Rules>>(
    origin: &S,
    states: Vec<S>,
    rules: &Rules,
    step: fn(&S, &Rules) -> Vec<S>,
) -> Option<S> {
    let form = origin.clone().canonical(rules);
    states.into_iter().find(|state| !forms(step(state, rules), rules).contains(&form))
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
    match first_difference(&neighbours(state, rules), &named_states(state, rules)) {
        Some(odd) => Err(DIFFERS.shown_by([state, odd])),
        None => Ok(()),
    }
}

pub(super) fn costs_match<Rules: ?Sized, S: Weighted<Rules, C>, C: Amount>(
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
    const INVALID: Finding = Finding {
        law: Law::Costs,
        what: "the move from A to B has a cost that is negative or NaN",
        cause: "a cost is a difference or a quotient that nothing keeps from going wrong",
    };
    let moves = |state: &S, merge: &dyn Fn(S) -> S| {
        let mut list = Vec::new();
        state.moves_with_costs(rules, |next, cost| list.push((merge(next), cost)));
        list
    };
    let (first, form) = (moves(state, &|it| it), state.clone().canonical(rules));
    let states = Vec::from_iter(first.iter().map(|(next, _)| next.clone()));
    let [these, those] = [state, &form].map(|from| moves(from, &|it| it.canonical(rules)));
    let lacks = |list: &[(S, C)], (next, cost): &(S, C)| {
        !list.iter().any(|it| it.0 == *next && !it.1.differs_from(*cost))
    };
    let unlike = these
        .iter()
        .find(|it| lacks(&those, it))
        .or_else(|| those.iter().find(|it| lacks(&these, it)));
    // A move of infinite cost may be left out of `neighbours`, or not.
    let is_possible = |next: &S| {
        first.iter().all(|it| it.0 != *next)
            || first.iter().any(|it| it.0 == *next && it.1.is_move())
    };
    let [mut plain, mut states] = [neighbours(state, rules), states];
    plain.retain(is_possible);
    states.retain(is_possible);
    if let Some((odd, _)) = first.iter().find(|(_, cost)| cost.confirm_valid().is_err()) {
        Err(INVALID.shown_by([state, odd]))
    } else if let Some(odd) = first_difference(&plain, &states) {
        Err(DIFFERS.shown_by([state, odd]))
    } else if let Some((odd, _)) = first_difference(&first, &moves(state, &|it| it)) {
        Err(CHANGES.shown_by([state, odd]))
    } else if let Some((odd, _)) = unlike {
        Err(OTHER_COSTS.shown_by([state, &form, odd]))
    } else {
        Ok(())
    }
}

/// The states that `moves` emits, in its order.
pub(super) fn named_states<Rules: ?Sized, S: Labelled<Rules>>(state: &S, rules: &Rules) -> Vec<S> {
    let mut named = Vec::new();
    state.moves(rules, |_, next| named.push(next));
    named
}

/// The states that `moves_with_costs` emits, each with the key of its cost.
pub(super) fn keyed_states<Rules: ?Sized, S: Weighted<Rules, C>, C: Amount>(
    state: &S,
    rules: &Rules,
) -> Vec<(S, u64)> {
    costed_states(state, rules).into_iter().map(|(next, cost)| (next, cost.key().into())).collect()
}

pub(super) fn costed_states<Rules: ?Sized, S: Weighted<Rules, C>, C>(
    state: &S,
    rules: &Rules,
) -> Vec<(S, C)> {
    let mut costed = Vec::new();
    state.moves_with_costs(rules, |next, cost| costed.push((next, cost)));
    costed
}

/// Where two moves of `state` make one step at different costs, only their order tells which name has which
/// cost.
pub(super) fn orders_match<S: Clone + Eq>(
    state: &S,
    named: &[S],
    costed: &[(S, u64)],
) -> Verdict<S> {
    const OTHER_ORDER: Finding = Finding {
        law: Law::Moves,
        what: "two moves lead from A to B at different costs, and `moves` and `moves_with_costs` emit the \
               moves of A in different orders",
        cause: "the two were written apart; let both call one function that gives the name and the cost",
    };
    if named.iter().eq(costed.iter().map(|(next, _)| next)) {
        return Ok(());
    }
    let has_rival =
        |(next, cost): &&(S, u64)| costed.iter().any(|it| it.0 == *next && it.1 != *cost);
    costed
        .iter()
        .find(has_rival)
        .map_or(Ok(()), |(next, _)| Err(OTHER_ORDER.shown_by([state, next])))
}

/// A store expands the copy that it makes from a state's rank, word or bytes, and not the state itself.
pub(crate) const COPY_DIFFERS: Finding = Finding {
    law: Law::EqAndHash,
    what: "A equals the copy B that a store makes of it, but only one of them has the neighbour C",
    cause: "the moves use a field that `Eq` ignores, such as a cached sum, and that serde skips or \
            `unpack` or `unrank` does not restore; store that field, or work it out again",
};

/// Fails unless `form` and the `copy` that a store would expand in its place have the same neighbours.
pub(super) fn copy_moves_alike<Rules: ?Sized, S: State<Rules>>(
    form: &S,
    copy: &S,
    rules: &Rules,
    law: Law,
) -> Verdict<S> {
    let [these, those] = [form, copy].map(|it| forms(neighbours(it, rules), rules));
    match first_difference(&these, &those) {
        Some(odd) => Err(COPY_DIFFERS.shown_by([form, copy, odd]).under(law)),
        None => Ok(()),
    }
}

/// Returns the copy of `form` that comes back from its `code`, which is a rank or a word. If `decode` undoes
/// `encode`, no two states can share a code.
fn round_trips<S: Clone + Eq, Rules: ?Sized, Code: Copy + Eq>(
    form: &S,
    code: Code,
    rules: &Rules,
    encode: fn(&S, &Rules) -> Code,
    decode: fn(Code, &Rules) -> S,
    [shared, not_inverse]: [&'static Finding; 2],
) -> Result<S, Violation<S>> {
    match decode(code, rules) {
        back if back == *form => Ok(back),
        back if encode(&back, rules) == code => Err(shared.shown_by([form, &back])),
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
    copy_moves_alike(&form, &rank_round_trips(&form, rules)?, rules, Law::Ranks)
}

/// A rank that is out of range passes. A store reports that itself, if it ever meets the state.
pub(crate) fn rank_round_trips<Rules: ?Sized, S: Ranked<Rules>>(
    form: &S,
    rules: &Rules,
) -> Result<S, Violation<S>> {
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
    match form.rank(rules) {
        rank if rank >= S::size(rules) => Ok(form.clone()),
        rank => round_trips(form, rank, rules, S::rank, S::unrank, [&SHARED, &NOT_INVERSE]),
    }
}

pub(super) fn words_are_sound<Rules: ?Sized, S: Packed<Rules>>(
    state: &S,
    rules: &Rules,
) -> Verdict<S> {
    let form = state.clone().canonical(rules);
    copy_moves_alike(&form, &word_round_trips(&form, rules)?, rules, Law::Packing)
}

pub(crate) fn word_round_trips<Rules: ?Sized, S: Packed<Rules>>(
    form: &S,
    rules: &Rules,
) -> Result<S, Violation<S>> {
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
    round_trips(form, form.pack(rules), rules, S::pack, S::unpack, [&SHARED, &NOT_INVERSE])
}
