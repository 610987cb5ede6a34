//! A sequence of states, each one move from the last, and how one is made from canonical forms.

use std::{slice, vec};

use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
use crate::space::Canonicaliser;
use crate::state::{Labelled, State};
use crate::store::Test;

/// A shortest path. It holds at least one state, and each step is a move that the space emits.
///
/// ```
/// let outcome = statewave::bfs_fn(1, |&n| [n + 1, n * 2], |&n| n == 6)?;
/// let path = outcome.path().expect("6 can be reached");
/// assert_eq!(path.states(), [1, 2, 3, 6]);
/// assert_eq!(path.distance(), 3);
/// assert_eq!(Vec::from(path.clone()), path.as_ref());
/// # Ok::<(), statewave::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path<S> {
    states: Vec<S>,
}

impl<S> Path<S> {
    pub(crate) fn new(states: Vec<S>) -> Self {
        debug_assert!(!states.is_empty());
        Self { states }
    }

    /// The states in order, start and end included.
    #[must_use]
    pub fn states(&self) -> &[S] {
        &self.states
    }

    /// Takes the states.
    #[must_use]
    pub fn into_states(self) -> Vec<S> {
        self.states
    }

    /// The number of moves: one less than the number of states.
    #[must_use]
    pub fn distance(&self) -> usize {
        self.states.len() - 1
    }

    /// The first state.
    #[must_use]
    pub fn start(&self) -> &S {
        &self.states[0]
    }

    /// The last state.
    #[must_use]
    pub fn end(&self) -> &S {
        &self.states[self.distance()]
    }

    /// Iterates over the states.
    pub fn iter(&self) -> slice::Iter<'_, S> {
        self.states.iter()
    }

    /// Whether each step is a move under `rules`.
    ///
    /// That holds of a path that a search has found under them. Ask it of one that was deserialised,
    /// or when the rules have changed.
    #[must_use]
    pub fn is_legal<Rules: ?Sized>(&self, rules: &Rules) -> bool
    where
        S: State<Rules>,
    {
        self.states.windows(2).all(|step| is_move(&step[0], &step[1], rules))
    }

    /// The name of each move. Where two moves make the same step, the first is taken.
    ///
    /// ```
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let start: ToyGrid = "1000 0000 0000 0000".parse()?;
    /// let goal: ToyGrid = "0010 0000 0000 0000".parse()?;
    /// let path = statewave::bidirectional_bfs(&(), start, goal)?.into_path().unwrap();
    /// let names: Vec<String> = path.moves(&())?.iter().map(ToString::to_string).collect();
    /// assert_eq!(names, ["(1,1) right to (1,2)", "(1,2) right to (1,3)"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Inconsistent`](crate::ErrorKind::Inconsistent) if [`Labelled::moves`] does not emit one
    /// of the steps, and [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn moves<Rules: ?Sized>(&self, rules: &Rules) -> Result<Vec<S::Move>, Error>
    where
        S: Labelled<Rules>,
    {
        let fail = |stop| Error::new(stop, None);
        let mut names = Vec::new();
        names.try_reserve_exact(self.distance()).map_err(|error| fail(error.into()))?;
        for step in self.states.windows(2) {
            let mut found = None;
            step[0].moves(rules, |name, next| {
                if found.is_none() && next == step[1] {
                    found = Some(name);
                }
            });
            names.push(found.ok_or_else(|| fail(Stop::UNNAMED_MOVE))?);
        }
        Ok(names)
    }
}

pub(super) fn is_move<S: State<Rules>, Rules: ?Sized>(from: &S, to: &S, rules: &Rules) -> bool {
    let mut is_found = false;
    from.neighbours(rules, |next| is_found |= next == *to);
    is_found
}

impl<S> AsRef<[S]> for Path<S> {
    fn as_ref(&self) -> &[S] {
        self.states()
    }
}

impl<S> From<Path<S>> for Vec<S> {
    fn from(path: Path<S>) -> Self {
        path.into_states()
    }
}

impl<S> IntoIterator for Path<S> {
    type Item = S;
    type IntoIter = vec::IntoIter<S>;

    fn into_iter(self) -> Self::IntoIter {
        self.states.into_iter()
    }
}

impl<'a, S> IntoIterator for &'a Path<S> {
    type Item = &'a S;
    type IntoIter = slice::Iter<'a, S>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Whether a table was built from starts over `neighbours`, or from goals over `predecessors`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Starts,
    Goals,
}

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

    /// The same without the position.
    pub(crate) fn behind<'a>(&'a self, form: &'a S, rules: &impl Canonicaliser<S>) -> &'a S {
        let mut aliases = self.aliases.iter().map(|(_, alias)| alias);
        aliases.find(|&alias| rules.canonical(alias.clone()) == *form).unwrap_or(form)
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
                Some(_) => Err(Stop::GOAL_NOT_SYMMETRIC),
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
        let start = match position {
            Some(position) => self.real(position, &chain[0]),
            None => self.behind(&chain[0], rules),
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
