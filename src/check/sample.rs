//! The states under check: a set that trusts neither `Eq` nor `Hash`, and tests both.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use smallvec::SmallVec;

use super::laws::{first_difference, neighbours, repeatable_neighbours};
use super::violation::{Finding, Law, Verdict};
use crate::state::State;

/// A new state is compared with this many earlier ones, in case an equal one hashed differently.
const LOOK_BACK: usize = 10_000;

const UNLIKE_ITS_CLONE: Finding = Finding {
    law: Law::EqAndHash,
    what: "A differs from its own clone, under `==` or in its hash",
    cause: "`Eq` or `Hash` looks at an address, a NaN, or the order of a `HashSet`",
};
const EQUAL_BUT_HASHED_APART: Finding = Finding {
    law: Law::EqAndHash,
    what: "A equals B, but their hashes differ",
    cause: "`Hash` takes in a field that `Eq` leaves out; derive both, or write both",
};
const EQUAL_BUT_UNLIKE: Finding = Finding {
    law: Law::EqAndHash,
    what: "A equals B, but only one of them has the neighbour C",
    cause: "`Eq` leaves out a field that the moves depend on",
};

pub(super) struct Sample<S> {
    states: Vec<S>,
    by_hash: HashMap<u64, SmallVec<[usize; 1]>>,
    capacity: usize,
    overflowed: bool,
}

fn hash_of(state: &impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(state)
}

impl<S> Sample<S> {
    pub(super) fn new(capacity: usize) -> Self {
        Self { states: Vec::new(), by_hash: HashMap::new(), capacity, overflowed: false }
    }

    pub(super) fn get(&self, position: usize) -> Option<&S> {
        self.states.get(position)
    }

    /// Whether a new state was turned away.
    pub(super) fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// Adds `state` if it is new and there is room.
    pub(super) fn offer<Rules: ?Sized>(&mut self, state: S, rules: &Rules) -> Verdict<S>
    where
        S: State<Rules>,
    {
        let (hash, clone) = (hash_of(&state), state.clone());
        if clone != state || hash_of(&clone) != hash {
            return Err(UNLIKE_ITS_CLONE.shown_by([&state]));
        }
        let mut alike = self.by_hash.get(&hash).into_iter().flatten().map(|&at| &self.states[at]);
        if let Some(known) = alike.find(|&known| *known == state) {
            // Neighbours that change between calls must not be blamed on `Eq`.
            let these = repeatable_neighbours(known, rules)?;
            return match first_difference(&these, &neighbours(&state, rules)) {
                Some(odd) => Err(EQUAL_BUT_UNLIKE.shown_by([known, &state, odd])),
                None => Ok(()),
            };
        }
        if self.states.len() == self.capacity {
            self.overflowed = true;
            return Ok(());
        }
        if let Some(known) = self.states.iter().rev().take(LOOK_BACK).find(|&it| *it == state) {
            return Err(EQUAL_BUT_HASHED_APART.shown_by([known, &state]));
        }
        self.by_hash.entry(hash).or_default().push(self.states.len());
        self.states.push(state);
        Ok(())
    }
}
