//! How an answer reads the states that a search has reached, whichever kind of store holds them.

use std::borrow::Cow;

/// A state of a [`Tree`]: the number of states that were reached before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(usize);

impl Position {
    pub(crate) const FIRST: Self = Self(0);

    #[inline(always)]
    pub(crate) fn at(index: usize) -> Self {
        Self(index)
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0
    }

    #[inline(always)]
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Canonical forms, each with the one from which it was reached. The starts come first.
///
/// A ranked store needs the rules `R` to turn ranks into states and back.
pub trait Tree<S, R> {
    fn position(&self, form: &S, rules: &R) -> Option<Position>;

    fn state(&self, position: Position, rules: &R) -> Cow<'_, S>
    where
        S: Clone;

    /// `None` for a start.
    fn parent(&self, position: Position) -> Option<Position>;

    /// Calls `visit` with the state at `end`, then with its parent, and so on back to a start. Returns that
    /// start's position.
    #[inline]
    fn follow_parents<E>(
        &self,
        end: Position,
        rules: &R,
        mut visit: impl FnMut(S) -> Result<(), E>,
    ) -> Result<Position, E>
    where
        S: Clone,
    {
        let mut position = end;
        loop {
            visit(self.state(position, rules).into_owned())?;
            match self.parent(position) {
                Some(parent) => position = parent,
                None => return Ok(position),
            }
        }
    }
}
