//! A sequence of states, each one move from the last.

use std::hash::{Hash, Hasher};
use std::{fmt, slice, vec};

use super::paid::PaidMove;
use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
use crate::state::{Labelled, State};

/// A path that a search has found. It holds at least one state, and each step is a move that the space emits.
///
/// ```
/// let outcome = statewave::bfs_fn(1, |&n| [n + 1, n * 2], |&n| n == 6)?;
/// let path = outcome.path().expect("6 can be reached");
/// assert_eq!(path.states(), [1, 2, 3, 6]);
/// assert_eq!(path.distance(), 3);
/// assert_eq!(Vec::from(path.clone()), path.as_ref());
/// # Ok::<(), statewave::Error>(())
/// ```
#[derive(Clone)]
pub struct Path<S> {
    states: Vec<S>,
    /// In the order of their steps, or `None` if the moves had costs and it is not known which were paid for.
    /// Paths are compared by their states alone.
    paid_moves: Option<Vec<PaidMove>>,
}

impl<S> Path<S> {
    pub(crate) fn new(states: Vec<S>) -> Self {
        debug_assert!(!states.is_empty());
        Self { states, paid_moves: Some(Vec::new()) }
    }

    pub(super) fn paid_for(self, paid_moves: Option<Vec<PaidMove>>) -> Self {
        Self { paid_moves, ..self }
    }

    /// Joins this path to one that begins at its end.
    pub(crate) fn followed_by(self, rest: Self, meter: &Meter<'_>) -> Result<Self, Stop> {
        let halves = self.states.capacity() + rest.states.capacity();
        let _halves = meter.ledger.claim(halves * size_of::<S>())?;
        let mut states = List::with_capacity(self.states.len() + rest.distance(), meter)?;
        states.extend(self.into_iter().chain(rest.into_iter().skip(1)));
        Ok(Self::new(states.into_vec()))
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

    /// The name of each move. Where two moves make the same step, a path from
    /// a query with costs names the one that it has paid for. Any other path names the
    /// first, and so does one that was deserialised.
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
    /// of the steps, or emits the moves of such a step in another order than the costs came in. Of a
    /// closure's paths only those from `cheapest` know what was paid for, so for the others any such step is one. Also
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn moves<Rules: ?Sized>(&self, rules: &Rules) -> Result<Vec<S::Move>, Error>
    where
        S: Labelled<Rules>,
    {
        let fail = |stop| Error::new(stop, None);
        let mut names = Vec::new();
        names.try_reserve_exact(self.distance()).map_err(|error| fail(error.into()))?;
        let mut paid_moves = self.paid_moves.iter().flatten().peekable();
        for (step, pair) in self.states.windows(2).enumerate() {
            let name = match paid_moves.next_if(|paid| paid.step == step) {
                Some(paid) => paid.name(&pair[0], rules),
                None => first_name(&pair[0], &pair[1], self.paid_moves.is_none(), rules),
            };
            names.push(name.map_err(fail)?);
        }
        Ok(names)
    }
}

/// The name of the first move from `from` to `to`, which may have to be the only one.
fn first_name<S: Labelled<Rules>, Rules: ?Sized>(
    from: &S,
    to: &S,
    must_be_alone: bool,
    rules: &Rules,
) -> Result<S::Move, Stop> {
    let (mut found, mut has_other) = (None, false);
    from.moves(rules, |name, next| {
        if next == *to {
            has_other = found.is_some();
            found.get_or_insert(name);
        }
    });
    if must_be_alone && has_other {
        Err(Stop::PAYMENT_UNKNOWN)
    } else {
        found.ok_or(Stop::UNNAMED_MOVE)
    }
}

pub(super) fn is_move<S: State<Rules>, Rules: ?Sized>(from: &S, to: &S, rules: &Rules) -> bool {
    let mut is_found = false;
    from.neighbours(rules, |next| is_found |= next == *to);
    is_found
}

impl<S: PartialEq> PartialEq for Path<S> {
    fn eq(&self, other: &Self) -> bool {
        self.states == other.states
    }
}

impl<S: Eq> Eq for Path<S> {}

impl<S: Hash> Hash for Path<S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.states.hash(hasher);
    }
}

impl<S: fmt::Debug> fmt::Debug for Path<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Path").field("states", &self.states).finish()
    }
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
