//! Why a query gave no answer.

use std::collections::TryReserveError;
use std::fmt;
use std::time::Duration;

/// A query stopped before it had an answer. The [`Search`](crate::Search) is still usable.
///
/// ```
/// use statewave::{ErrorKind, Search};
///
/// let mut search = Search::from_fn(|&n: &u64| [n + 1]).max_states(100);
/// let error = search.bfs([0], |_| false).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::StateLimit);
/// assert_eq!(error.complete_depth(), Some(99));
/// ```
#[derive(Clone, Debug)]
pub struct Error {
    cause: Cause,
    complete_depth: Option<usize>,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query needed more states than [`max_states`](crate::Search::max_states).
    StateLimit,
    /// The query needed more bytes than [`max_memory`](crate::Search::max_memory).
    MemoryLimit,
    /// The query ran for longer than its [`timeout`](crate::Search::timeout).
    Timeout,
    /// The [`cancel_flag`](crate::Search::cancel_flag) was set.
    Cancelled,
    /// The allocator refused memory.
    OutOfMemory,
    /// A hashed store or a table is at its ceiling: it numbers states with a `u32`.
    StoreFull,
    /// A state's [`rank`](crate::Ranked::rank) is not below [`size`](crate::Ranked::size).
    RankOutOfRange,
    /// The system would not start the threads that were asked for.
    NoThreads,
    /// The description of the space contradicts itself. The message says how.
    Inconsistent,
}

impl Error {
    pub(crate) fn new(cause: Cause, complete_depth: Option<usize>) -> Self {
        Self { cause, complete_depth }
    }

    /// What stopped the query.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match self.cause {
            Cause::StateLimit(_) => ErrorKind::StateLimit,
            Cause::MemoryLimit(_) => ErrorKind::MemoryLimit,
            Cause::Timeout(_) => ErrorKind::Timeout,
            Cause::Cancelled => ErrorKind::Cancelled,
            Cause::OutOfMemory => ErrorKind::OutOfMemory,
            Cause::StoreFull => ErrorKind::StoreFull,
            Cause::RankOutOfRange { .. } => ErrorKind::RankOutOfRange,
            Cause::NoThreads => ErrorKind::NoThreads,
            Cause::NoSuchMove | Cause::GoalNotSymmetric | Cause::UnnamedMove | Cause::StateLost => {
                ErrorKind::Inconsistent
            }
        }
    }

    /// The depth through which the search was complete: no goal lies within this many moves.
    ///
    /// For a bidirectional search it is the sum of the two sides' depths. It is `None` if the
    /// query stopped among the starts, or if the error did not come from a search.
    #[must_use]
    pub fn complete_depth(&self) -> Option<usize> {
        self.complete_depth
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)?;
        match self.complete_depth {
            Some(depth) if self.kind() != ErrorKind::Inconsistent => {
                write!(f, "; the search was complete through depth {depth}")
            }
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// An [`Error`] before the depth is known. It owns no memory, so running out can be reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    StateLimit(u64),
    MemoryLimit(usize),
    Timeout(Duration),
    Cancelled,
    OutOfMemory,
    StoreFull,
    RankOutOfRange { rank: u64, size: u64 },
    NoThreads,
    NoSuchMove,
    GoalNotSymmetric,
    UnnamedMove,
    StateLost,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StateLimit(states) => write!(f, "reached max_states ({states})"),
            Self::MemoryLimit(bytes) => write!(f, "reached max_memory ({bytes} bytes)"),
            Self::Timeout(time) => write!(f, "reached the timeout ({time:?})"),
            Self::Cancelled => f.write_str("cancelled"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::StoreFull => write!(f, "the store is full ({} states)", u32::MAX),
            Self::RankOutOfRange { rank, size } => {
                write!(f, "a state has rank {rank}, but ranks must be below `size` ({size})")
            }
            Self::NoThreads => f.write_str("cannot start the threads; ask for fewer"),
            Self::NoSuchMove => f.write_str(
                "a step of the path is not a move that `neighbours` emits; make sure that \
                 `neighbours` is the same on every call, that `predecessors` undoes it, and that \
                 `canonical` merges only states with equivalent neighbours; `check` can tell",
            ),
            Self::GoalNotSymmetric => f.write_str(
                "the goal test accepts a canonical form but not the equivalent state that the \
                 path reaches; it must agree on all states that `canonical` merges",
            ),
            Self::UnnamedMove => f.write_str(
                "`moves` has no name for a step of the path; it must emit the same states as \
                 `neighbours`, under the rules that found the path",
            ),
            Self::StateLost => f.write_str(
                "a visited state cannot be found again; a state must equal its clone, and equal \
                 states must hash alike",
            ),
        }
    }
}

impl From<TryReserveError> for Cause {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
