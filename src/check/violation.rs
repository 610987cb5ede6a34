//! What a check found.

use std::fmt;

use crate::error::{ErrorKind, Stop};

/// A law that every description of a space must keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Law {
    /// `neighbours` emits the same states, in the same order, on every call.
    Repeatable,
    /// A state equals its clone, and equal states hash alike and have the same neighbours.
    EqAndHash,
    /// The canonical form of a canonical form is itself.
    CanonicalIdempotent,
    /// States with one canonical form have equivalent neighbours and predecessors.
    CanonicalMerges,
    /// The goal test agrees on a state and its canonical form.
    Goal,
    /// `predecessors` is the inverse of `neighbours`, up to symmetry.
    Predecessors,
    /// Every move can be undone, up to symmetry.
    Undirected,
    /// `moves` emits the same states as `neighbours`. Where two of them make one step at different costs, it
    /// emits them in the order of `moves_with_costs`.
    Moves,
    /// Each canonical state has a rank of its own below `size`, and `unrank` gives the state back.
    Ranks,
    /// Each canonical state has a word of its own, and `unpack` gives the state back.
    Packing,
    /// `heap_size` counts the heap memory that a state owns.
    HeapSize,
    /// A lower bound is never above the distance or the cost to a goal, and agrees on equivalent states.
    LowerBound,
    /// Each canonical state comes back from the bytes that serde gives, and equal states give the same.
    Encoding,
    /// `moves_with_costs` emits the same states as `neighbours`, at the same costs on every call and for
    /// equivalent states. No cost is negative or NaN.
    Costs,
}

/// A broken [`Law`]. Its message gives the states that show it, and the likely cause.
///
/// `Debug` gives the same message, so that `unwrap` in a test reads well.
#[derive(Clone)]
pub struct Violation<S> {
    law: Law,
    finding: &'static Finding,
    states: Vec<S>,
}

pub(crate) type Verdict<S> = Result<(), Violation<S>>;

/// One way to break a law. `what` calls the states A, B and C.
pub(crate) struct Finding {
    pub(super) law: Law,
    pub(super) what: &'static str,
    pub(super) cause: &'static str,
}

impl Finding {
    pub(super) fn shown_by<S: Clone, const N: usize>(
        &'static self,
        states: [&S; N],
    ) -> Violation<S> {
        Violation { law: self.law, finding: self, states: states.map(S::clone).into() }
    }
}

/// A query cannot print states, so its error only names the law.
impl From<&Finding> for Stop {
    #[cold]
    fn from(Finding { what, cause, .. }: &Finding) -> Self {
        let problem = format!(
            "the model breaks a law: for some states, {what}; likely cause: {cause}; with a \
             `State` impl, `check` can show the states"
        );
        Self::failed(ErrorKind::Inconsistent, None, problem)
    }
}

impl<S> From<Violation<S>> for Stop {
    fn from(violation: Violation<S>) -> Self {
        violation.finding.into()
    }
}

impl<S> Violation<S> {
    /// For a finding that several laws share.
    pub(super) fn under(self, law: Law) -> Self {
        Self { law, ..self }
    }

    /// The law that is broken.
    #[must_use]
    pub fn law(&self) -> Law {
        self.law
    }

    /// The states that show it, in the order of the message.
    #[must_use]
    pub fn states(&self) -> &[S] {
        &self.states
    }
}

impl<S: fmt::Debug> fmt::Display for Violation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.finding.what)?;
        for (name, state) in ('A'..).zip(&self.states) {
            writeln!(f, "  {name} = {state:?}")?;
        }
        write!(f, "likely cause: {}", self.finding.cause)
    }
}

impl<S: fmt::Debug> fmt::Debug for Violation<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<S: fmt::Debug> std::error::Error for Violation<S> {}
