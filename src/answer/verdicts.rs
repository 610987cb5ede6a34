//! The answer of `verify`.

use std::fmt;

use super::outcome::Outcome;

/// What a property says of the states that a search can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Assertion {
    Always,
    Sometimes,
    NoDeadlock,
}

/// What became of one property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Verdict<S> {
    pub(crate) name: String,
    pub(crate) assertion: Assertion,
    /// Of the search for a state that decides the property.
    pub(crate) outcome: Outcome<S>,
}

impl<S> Verdict<S> {
    fn holds(&self) -> bool {
        match self.outcome {
            Outcome::Found(_) => self.assertion == Assertion::Sometimes,
            Outcome::Unreachable => self.assertion != Assertion::Sometimes,
            Outcome::BeyondDepth => false,
        }
    }

    fn summary(&self) -> String {
        match (&self.outcome, self.assertion) {
            (Outcome::Found(path), assertion) => {
                let what = match assertion {
                    Assertion::Always => "FAILS: broken",
                    Assertion::Sometimes => "holds: met",
                    Assertion::NoDeadlock => "FAILS: deadlock",
                };
                format!("{what} at depth {}", path.distance())
            }
            (Outcome::Unreachable, Assertion::Sometimes) => "FAILS: never met".into(),
            (Outcome::Unreachable, _) => "holds".into(),
            (Outcome::BeyondDepth, _) => "UNDECIDED within max_depth".into(),
        }
    }
}

/// What [`Search::verify`](crate::Search::verify) found of each property. It prints as a short table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a property that fails is no error; ask `holds`"]
pub struct Verdicts<S> {
    pub(crate) each: Vec<Verdict<S>>,
    pub(crate) states: u64,
    /// The depth of the last layer, unless the search ran out of states.
    pub(crate) stopped_at: Option<usize>,
}

impl<S> Verdicts<S> {
    /// Whether every property is proved. One that `max_depth` left undecided is not.
    #[must_use]
    pub fn holds(&self) -> bool {
        self.each.iter().all(Verdict::holds)
    }

    /// A shortest path to a state that breaks the property of this name, or for
    /// [`sometimes`](crate::Property::sometimes) to one that meets it. So `Unreachable` means that an
    /// [`always`](crate::Property::always) holds. It is `None` if no property has the name.
    #[must_use]
    pub fn outcome(&self, name: &str) -> Option<&Outcome<S>> {
        self.each.iter().find(|it| it.name == name).map(|it| &it.outcome)
    }
}

impl<S> fmt::Display for Verdicts<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.each.iter().map(|it| it.name.chars().count()).max().unwrap_or(0);
        for verdict in &self.each {
            writeln!(f, "{:width$}  {}", verdict.name, verdict.summary())?;
        }
        write!(f, "{} {}", self.states, if self.states == 1 { "state" } else { "states" })?;
        match self.stopped_at {
            Some(depth) => write!(f, " to depth {depth}"),
            None => f.write_str(" in all"),
        }
    }
}
