//! Turns a chain of canonical forms into real moves from a real start.

use std::slice;

use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Forms;

/// The starts as they were given. Only those that differ from their canonical form are kept.
#[derive(Debug)]
pub(crate) struct Starts<S> {
    count: u64,
    aliases: Vec<(u64, S)>,
}

impl<S: Clone + Eq> Starts<S> {
    pub(super) fn new() -> Self {
        Self { count: 0, aliases: Vec::new() }
    }

    #[inline]
    pub(super) fn record(
        &mut self,
        start: S,
        form: &S,
        forms: impl Forms<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        if start != *form {
            meter.claim(forms.heap_size(&start))?;
            meter.push(&mut self.aliases, (self.count, start))?;
        }
        self.count += 1;
        Ok(())
    }

    /// The start at `position` as it was given. `form` is its canonical form.
    pub(super) fn real<'a>(&'a self, position: u64, form: &'a S) -> &'a S {
        let found = self.aliases.binary_search_by_key(&position, |&(position, _)| position);
        found.map_or(form, |at| &self.aliases[at].1)
    }

    /// Fails if a start as it was given is a goal. Call it once no start's canonical form is.
    #[inline]
    pub(super) fn confirm_no_goal(
        &self,
        mut first_goal: impl FnMut(&[S]) -> Option<usize>,
    ) -> Result<(), Cause> {
        let is_goal = |(_, alias): &(u64, S)| first_goal(slice::from_ref(alias)).is_some();
        if self.aliases.iter().any(is_goal) { Err(Cause::GoalNotSymmetric) } else { Ok(()) }
    }

    /// Turns a chain that a store has traced back to the start at `position` into a real path.
    pub(crate) fn realise(
        &self,
        chain: &mut [S],
        position: Option<u64>,
        forms: impl Forms<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        chain.reverse();
        let form = &chain[0];
        let start = match position {
            Some(position) => self.real(position, form),
            None => {
                let mut aliases = self.aliases.iter().map(|(_, alias)| alias);
                aliases.find(|&alias| forms.canonical(alias.clone()) == *form).unwrap_or(form)
            }
        };
        chain[0] = start.clone();
        replay(chain, meter, |from, form| forms.realise(from, form))
    }
}

/// Keeps the first state, which is real, and replaces each later form by the state that `step`
/// reaches from the one before.
pub(crate) fn replay<S>(
    states: &mut [S],
    meter: &mut Meter<'_>,
    mut step: impl FnMut(&S, &S) -> Option<S>,
) -> Result<(), Cause> {
    for at in 1..states.len() {
        meter.poll()?;
        states[at] = step(&states[at - 1], &states[at]).ok_or(Cause::NoSuchMove)?;
    }
    Ok(())
}

/// An empty list with room for the path that the meter's last step met.
#[inline]
pub(super) fn room_for_path<S>(meter: &mut Meter<'_>) -> Result<Vec<S>, Cause> {
    let mut states = Vec::new();
    meter.reserve(&mut states, meter.statistics.depth + 1)?;
    Ok(states)
}
