//! How often the audit may call the user's code: four times for each call that the query has made, and a
//! few hundred times more.
//!
//! A query does not count its calls, so the budget goes by those that it is known to have made.

use crate::error::Stop;

/// Why an examination ends early.
pub(super) enum Halt {
    /// The audit has used up its calls or its memory, or a closure has failed where the query never called
    /// it. The query is none the worse.
    Enough,
    Stop(Stop),
}

impl<E: Into<Stop>> From<E> for Halt {
    fn from(error: E) -> Self {
        match error.into() {
            Stop::MemoryLimit(_) | Stop::OutOfMemory => Self::Enough,
            stop => Self::Stop(stop),
        }
    }
}

/// The error of an examination, if the query has to hear of it.
pub(super) fn verdict(examined: Result<(), Halt>) -> Result<(), Stop> {
    match examined {
        Ok(()) | Err(Halt::Enough) => Ok(()),
        Err(Halt::Stop(stop)) => Err(stop),
    }
}

/// Calls of the user's code. An expansion may take far longer than any other, so the two are kept apart.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Calls {
    /// Calls that list a state's moves.
    pub(crate) expansions: u64,
    /// Calls about one state, such as those of `canonical`, `rank` and the goal test.
    pub(crate) others: u64,
}

/// The calls that are left, in quarters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    expansions: u64,
    others: u64,
    /// The quarters that each call of the query earns.
    rate: u64,
}

impl Budget {
    /// For the samples of one side of a search.
    pub(super) const SAMPLES: Self = Self::new(Calls { expansions: 16, others: 48 }, 1);

    /// For the walk from a search's starts.
    pub(super) const WALK: Self = Self::new(Calls { expansions: 128, others: 256 }, 15);

    /// For the walk from its goals, which comes on top of that.
    pub(super) const SECOND_WALK: Self = Self::new(Calls { expansions: 0, others: 0 }, 15);

    const fn new(free: Calls, rate: u64) -> Self {
        Self { expansions: 4 * free.expansions, others: 4 * free.others, rate }
    }

    /// Notes calls that the query has made.
    pub(super) fn earn(&mut self, calls: Calls) {
        self.expansions += self.rate * calls.expansions;
        self.others += self.rate * calls.others;
    }

    /// Whether it is worth beginning on a state, which takes an expansion and some calls for its moves.
    pub(super) fn allows_a_state(&self) -> bool {
        self.expansions >= 4 * 2 && self.others >= 4 * 8
    }

    pub(super) fn spend_expansion(&mut self) -> Result<(), Halt> {
        self.expansions = self.expansions.checked_sub(4).ok_or(Halt::Enough)?;
        Ok(())
    }

    /// For an expansion that has had more moves than could be listed. It stands for very many calls.
    pub(super) fn spend_all_expansions(&mut self) {
        self.expansions = 0;
    }

    pub(super) fn spend_calls(&mut self, calls: u64) -> Result<(), Halt> {
        self.others = self.others.checked_sub(4 * calls).ok_or(Halt::Enough)?;
        Ok(())
    }
}
