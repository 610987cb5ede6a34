//! Turns a chain of canonical forms into real moves from a real start.

use std::slice;

use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Canonicaliser;
use crate::store::Test;

/// The starts that differ from their canonical forms, as they were given, with their positions.
#[derive(Clone, Debug)]
pub(crate) struct Starts<S> {
    aliases: List<(u64, S)>,
}

impl<S> Default for Starts<S> {
    #[inline]
    fn default() -> Self {
        Self { aliases: List::default() }
    }
}

impl<S: Clone + Eq> Starts<S> {
    pub(crate) fn add_alias(
        &mut self,
        position: u64,
        start: S,
        rules: &impl Canonicaliser<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.aliases.add_owner(rules.heap_size(&start), (position, start), meter)
    }

    /// The start at `position` as it was given. `form` is its canonical form.
    pub(crate) fn real<'a>(&'a self, position: u64, form: &'a S) -> &'a S {
        let found = self.aliases.binary_search_by_key(&position, |&(position, _)| position);
        found.map_or(form, |at| &self.aliases[at].1)
    }

    /// Fails if a start as it was given is a goal. Call it once no start's canonical form is.
    #[inline]
    pub(crate) fn confirm_no_goal(
        &self,
        first_goal: &mut Test<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.aliases.iter().try_for_each(|(_, alias)| {
            match first_goal(slice::from_ref(alias), meter)? {
                Some(_) => Err(Stop::GoalNotSymmetric),
                None => Ok(()),
            }
        })
    }

    /// Turns a chain that a store has traced back to the start at `position` into a real path.
    pub(crate) fn concretise(
        &self,
        chain: &mut [S],
        position: Option<u64>,
        rules: &impl Canonicaliser<S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        chain.reverse();
        let form = &chain[0];
        let start = match position {
            Some(position) => self.real(position, form),
            None => {
                let mut aliases = self.aliases.iter().map(|(_, alias)| alias);
                aliases.find(|&alias| rules.canonical(alias.clone()) == *form).unwrap_or(form)
            }
        };
        chain[0] = start.clone();
        concretise(chain, meter, |from, form| rules.concretise(from, form, meter))
    }
}

/// Keeps the first state, which is real, and replaces each later form by the state that `step`
/// reaches from the one before.
pub(crate) fn concretise<S>(
    states: &mut [S],
    meter: &Meter<'_>,
    mut step: impl FnMut(&S, &S) -> Result<S, Stop>,
) -> Result<(), Stop> {
    for at in 1..states.len() {
        meter.poll()?;
        states[at] = step(&states[at - 1], &states[at])?;
    }
    Ok(())
}
