//! Why a query gave no answer.

use std::collections::TryReserveError;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::counts::Layers;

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
#[derive(Clone)]
pub struct Error {
    stop: Stop,
    complete_depth: Option<usize>,
    measure: Measure,
    layers: Option<Layers>,
}

/// What a query's depths measure.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Measure {
    Moves,
    Cost,
}

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query needed more states than [`max_states`](crate::Search::max_states).
    StateLimit,
    /// The query needed more bytes than [`max_memory`](crate::Search::max_memory), or its states do not
    /// report their heap to that limit. Or the process has reached
    /// [`max_process_memory`](crate::Search::max_process_memory), or the system cannot tell whether it has.
    MemoryLimit,
    /// The query ran for longer than its [`timeout`](crate::Search::timeout).
    Timeout,
    /// The [`cancel_flag`](crate::Search::cancel_flag) was set.
    Cancelled,
    /// The allocator refused memory.
    OutOfMemory,
    /// A hashed store or a table is at its ceiling: it numbers states with a `u32`. Or a state is too
    /// long for `encoded`.
    StoreFull,
    /// A state's [`rank`](crate::Ranked::rank) is not below [`size`](crate::Ranked::size), or its number is not
    /// below the size that [`indexed`](crate::Search::indexed) was given.
    RankOutOfRange,
    /// The system would not start the threads that were asked for.
    NoThreads,
    /// The description of the space contradicts itself, or a cost is negative or NaN. The message says how.
    Inconsistent,
    /// The system refused to read or write [a file](Error::file).
    Io,
    /// The disk, or the user's quota on it, is full. Make room, and the search resumes.
    DiskFull,
    /// A file of the search's folder is missing, truncated or altered, or a saved table is damaged.
    FolderDamaged,
    /// The folder belongs to another search or to other rules, or holds a file that no search wrote.
    /// Or a saved table is not the one that was asked for.
    FolderMismatch,
    /// The folder or the saved table is in a later format than this version of the crate reads.
    FolderTooNew,
    /// Another query, in this process or another, is using the folder.
    FolderInUse,
    /// A [`timeout`](crate::Search::timeout) is set on a system that has no clock, such as
    /// `wasm32-unknown-unknown`.
    NoClock,
    /// The closure of [`try_from_fn`](crate::Search::try_from_fn) returned an error, which is this
    /// one's [`source`](std::error::Error::source). Or another closure returned an `Err`.
    MoveFailed,
    /// The addresses, the index or the secret of a `Cluster` cannot be used.
    BadCluster,
    /// [A process](Error::peer) of the cluster never came, or was killed, panicked or fell silent.
    PeerLost,
    /// [A process](Error::peer) of the cluster is making another search than this one.
    PeerMismatch,
    /// A query with costs ran out of states, and has left one out because every way there costs more, alone or
    /// with its lower bound, than the type of the costs holds. The message names that type.
    CostOverflow,
}

impl Error {
    pub(crate) fn new(stop: Stop, complete_depth: Option<usize>) -> Self {
        let error = Self { stop, complete_depth: None, measure: Measure::Moves, layers: None };
        // Layers that came from a faulty model, or from other rules, prove nothing.
        let is_unsound = matches!(
            error.kind(),
            ErrorKind::Inconsistent | ErrorKind::FolderMismatch | ErrorKind::PeerMismatch
        );
        Self { complete_depth: complete_depth.filter(|_| !is_unsound), ..error }
    }

    pub(crate) fn measured_in(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    pub(crate) fn with_layers(self, layers: Layers) -> Self {
        Self { layers: self.complete_depth.map(|_| layers), ..self }
    }

    /// What stopped the query.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        match &self.stop {
            Stop::Failed(failure) | Stop::Peer(failure) => failure.kind,
            Stop::StateLimit(_) => ErrorKind::StateLimit,
            Stop::MemoryLimit(_)
            | Stop::ProcessMemoryLimit(_)
            | Stop::HeapNotReported
            | Stop::StatesOutgrowMemory
            | Stop::TooLittleMemory { .. }
            | Stop::LayersTooLarge(Some(_)) => ErrorKind::MemoryLimit,
            Stop::Timeout(_) | Stop::TimeoutBeforeLayer(_) => ErrorKind::Timeout,
            Stop::Cancelled => ErrorKind::Cancelled,
            Stop::OutOfMemory | Stop::LayersTooLarge(None) => ErrorKind::OutOfMemory,
            Stop::StoreFull | Stop::StateTooLong(_) => ErrorKind::StoreFull,
            Stop::RankOutOfRange { .. } | Stop::NumberOutOfRange { .. } => {
                ErrorKind::RankOutOfRange
            }
            Stop::NoThreads => ErrorKind::NoThreads,
            Stop::NoClock => ErrorKind::NoClock,
            Stop::CostOverflow(_) => ErrorKind::CostOverflow,
            Stop::Inconsistent(_) | Stop::NumberShared(_) => ErrorKind::Inconsistent,
        }
    }

    /// The file or folder at fault, if the error is the disk store's or a saved table's.
    #[must_use]
    pub fn file(&self) -> Option<&Path> {
        match &self.stop {
            Stop::Failed(failure) => failure.file.as_deref(),
            _ => None,
        }
    }

    /// The index of the process at fault, if the error came from another process of a cluster.
    #[must_use]
    pub fn peer(&self) -> Option<usize> {
        match &self.stop {
            Stop::Peer(failure) => failure.peer,
            _ => None,
        }
    }

    /// The depth through which the search was complete: no goal lies within this many moves, or for a query with
    /// costs within this cost, which is rounded down.
    ///
    /// For a bidirectional search it is the sum of the two sides' depths. It is `None` if the
    /// query stopped among the starts, if the model or the folder proved faulty, or if the error did
    /// not come from a search.
    #[must_use]
    pub fn complete_depth(&self) -> Option<usize> {
        self.complete_depth
    }

    /// The whole layers that [`layer_sizes`](crate::Search::layer_sizes),
    /// [`explore`](crate::Search::explore), [`distances`](crate::Search::distances) or one of their
    /// backward forms had counted. It is `None` for other queries, and where
    /// [`complete_depth`](Self::complete_depth) is.
    ///
    /// ```
    /// let mut search = statewave::Search::from_fn(|&n: &u64| [2 * n, 2 * n + 1]).max_states(20);
    /// let error = search.layer_sizes([1]).unwrap_err();
    /// assert_eq!(error.layers().unwrap().sizes(), [1, 2, 4, 8]);
    /// ```
    #[must_use]
    pub fn layers(&self) -> Option<&Layers> {
        self.layers.as_ref()
    }
}

/// Errors are equal if they have one cause and depth, whichever queries gave them. So their
/// [`layers`](Error::layers) are not compared, and the errors of moves are compared as text.
impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        self.stop == other.stop && self.complete_depth == other.complete_depth
    }
}

impl Eq for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stop.fmt(f)?;
        let Some(depth) = self.complete_depth else { return Ok(()) };
        match self.measure {
            Measure::Moves => write!(f, "; the search was complete through depth {depth}"),
            Measure::Cost => write!(f, "; the search was complete through a cost of {depth}"),
        }
    }
}

/// The kind and the message, so that `unwrap`, and `?` in `main`, say what to do.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match &self.stop {
            Stop::Failed(failure) if failure.kind == ErrorKind::MoveFailed => Some(&*failure.error),
            _ => None,
        }
    }
}

/// Why work ends early: the one error inside the crate, and an [`Error`] once the depth is known.
///
/// Only `Failed` and `Peer` own memory, so running out of it can be reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Failed(Arc<Failure>),
    /// Another process has failed, and this one's files can still be trusted.
    Peer(Arc<Failure>),
    StateLimit(u64),
    MemoryLimit(usize),
    ProcessMemoryLimit(usize),
    /// `max_memory` is set, and the store would keep states whose heap it cannot count.
    HeapNotReported,
    TooLittleMemory {
        given: usize,
        least: usize,
    },
    /// The packed store has reached this `max_memory`, or the end of the system's.
    LayersTooLarge(Option<usize>),
    Timeout(Duration),
    /// A search on disk timed out, and leaves the next query no less to do.
    TimeoutBeforeLayer(Duration),
    Cancelled,
    OutOfMemory,
    StoreFull,
    /// An encoded state is longer than this limit, in bytes.
    StateTooLong(usize),
    /// The states on disk are too long for the buffers that `max_memory` allows.
    StatesOutgrowMemory,
    RankOutOfRange {
        rank: u64,
        size: u64,
    },
    /// The function of `indexed` has given a `number` that is too high.
    NumberOutOfRange {
        number: usize,
        size: usize,
    },
    /// It has given two states this number.
    NumberShared(usize),
    NoThreads,
    NoClock,
    /// A sum does not fit the type of this name.
    CostOverflow(&'static str),
    /// The space contradicts itself, as this says.
    Inconsistent(&'static str),
}

/// An error from outside the search, and the file or the process that it is about, if any.
#[derive(Debug)]
pub struct Failure {
    kind: ErrorKind,
    file: Option<PathBuf>,
    peer: Option<usize>,
    error: Box<dyn std::error::Error + Send + Sync>,
}

impl Stop {
    pub(crate) const NO_SUCH_MOVE: Self = Self::Inconsistent(
        "a step of the path is not a move that `neighbours` emits; make sure that \
         `neighbours` is the same on every call, that `predecessors` undoes it, and that \
         `canonical` merges only states with equivalent neighbours; `check` can tell",
    );
    pub(crate) const NO_SUCH_COST: Self = Self::Inconsistent(
        "a step of the path is not a move of its cost; make sure that `moves_with_costs` is the \
         same on every call, and that `canonical` merges only states whose moves cost the same; \
         `check` can tell",
    );
    pub(crate) const GOAL_NOT_SYMMETRIC: Self = Self::Inconsistent(
        "the goal test accepts only one of a state and its canonical form; it must agree \
         on all states that `canonical` merges, so compare canonical forms in it",
    );
    pub(crate) const UNNAMED_MOVE: Self = Self::Inconsistent(
        "`moves` has no name for a step of the path; it must emit the same states as \
         `neighbours`, under the rules that found the path",
    );
    pub(crate) const NAMES_OUT_OF_ORDER: Self = Self::Inconsistent(
        "several moves make one step of the path at different costs, and `moves` does not emit them as \
         the costs came; list the moves in one order in `moves` and in `moves_with_costs` or the closure",
    );
    pub(crate) const STATE_LOST: Self = Self::Inconsistent(
        "a visited state cannot be found again; a state must equal its clone, and equal \
         states must hash alike",
    );
    pub(crate) const NUMBER_CHANGES: Self = Self::Inconsistent(
        "the function of `indexed` has given equal states different numbers; it must go by the state alone, \
         and by nothing that `Eq` ignores",
    );
    pub(crate) const PASS_SHRANK: Self = Self::Inconsistent(
        "a later pass of the search found less than an earlier one; the space must give the \
         same neighbours on every call, so a closure cannot leave out what it has returned \
         before",
    );
    pub(crate) const MOVES_DIFFER: Self = Self::Inconsistent(
        "a state's neighbours differ from one call to the next; this query asks for them more \
         than once, so a closure cannot leave out what it has returned before",
    );
    pub(crate) const BOUND_TOO_HIGH: Self = Self::Inconsistent(
        "the lower bound of a state on the path is more than what is left of that path, so a better path may \
         have been passed over; if that is good enough, add `.allow_overestimates()`, and otherwise lower the bound; \
         with a `State` impl, `Check::lower_bound` or `Check::cost_bound` can show where it is too high",
    );
    pub(crate) const BOUND_MUST_HOLD: Self = Self::Inconsistent(
        "the lower bound of a state on the path is more than what is left of that path; for this query it must \
         never be too high; with a `State` impl, `Check::lower_bound` or `Check::cost_bound` can show where it is",
    );
    pub(crate) const COST_IS_NEGATIVE: Self =
        Self::Inconsistent("a move has a negative cost; costs must be 0 or more");
    pub(crate) const COST_IS_NAN: Self = Self::Inconsistent(
        "a move's cost is NaN; give it a number, or infinity if the move is impossible",
    );
    pub(crate) const BOUND_IS_NAN: Self = Self::Inconsistent(
        "a state's lower bound is NaN; give it a number, or infinity if the state is a dead end",
    );
    pub(crate) const BAD_MAX_COST: Self =
        Self::Inconsistent("max_cost is negative or NaN; it must be 0 or more");
    pub(crate) const PAYMENT_UNKNOWN: Self = Self::Inconsistent(
        "several moves make one step of the path, and the closure that gave their costs is not at hand to tell \
         which was paid for; implement `Weighted` for the state, or take the path from `cheapest`",
    );
    pub(crate) const NO_PARENT: Self = Self::Inconsistent(
        "no state of a stored layer leads to the path's next state; make sure that \
         `neighbours` is the same on every call, that `unpack` undoes `pack`, and that the \
         label changes whenever the rules do",
    );
    pub(crate) const NO_WAY_DOWN: Self = Self::Inconsistent(
        "no move leads one step nearer in this table; use the rules that it was built \
         under, and make sure that `predecessors` undoes `neighbours`",
    );
    pub(crate) const UNREPEATABLE: Self = Self::Inconsistent(
        "a walk paused within a state's neighbours, and the closure gave fewer when it was \
         asked again; it must give the same ones on every call, or return a `Vec`",
    );

    #[cold]
    pub(crate) fn failed(
        kind: ErrorKind,
        file: Option<&Path>,
        error: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        let (file, error) = (file.map(PathBuf::from), error.into());
        Self::Failed(Arc::new(Failure { kind, file, peer: None, error }))
    }

    pub(crate) fn of_peer(kind: ErrorKind, peer: usize, text: String) -> Self {
        Self::Peer(Arc::new(Failure { kind, file: None, peer: Some(peer), error: text.into() }))
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.file) == (other.kind, &other.file)
            && self.error.to_string() == other.error.to_string()
    }
}

impl Eq for Failure {}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(failure) | Self::Peer(failure) => match &failure.file {
                Some(file) => write!(f, "{}: {}", file.display(), failure.error),
                None if failure.kind == ErrorKind::MoveFailed => {
                    write!(f, "a move failed: {}", failure.error)
                }
                None => failure.error.fmt(f),
            },
            Self::StateLimit(states) => write!(f, "reached max_states ({states})"),
            Self::MemoryLimit(bytes) => write!(f, "reached max_memory ({bytes} bytes)"),
            Self::ProcessMemoryLimit(bytes) => {
                write!(f, "reached max_process_memory ({bytes} bytes)")
            }
            Self::HeapNotReported => f.write_str(
                "max_memory cannot be held, because the states may own heap memory and do not report it; \
                 report it with `State::heap_size` or `Search::heap_size`, or limit the whole process with \
                 `max_process_memory` instead",
            ),
            Self::TooLittleMemory { given, least } => {
                write!(f, "max_memory is {given} bytes, and a search on disk needs {least}")
            }
            &Self::LayersTooLarge(limit) => {
                let cause = limit.map_or(Self::OutOfMemory, Self::MemoryLimit);
                write!(f, "{cause}; `on_disk` searches in a fixed amount of memory")
            }
            Self::Timeout(time) => write!(f, "reached the timeout ({time:?})"),
            Self::TimeoutBeforeLayer(time) => write!(
                f,
                "reached the timeout ({time:?}) before a new layer was whole, so nothing was \
                 saved; resume with a longer timeout"
            ),
            Self::Inconsistent(how) => f.write_str(how),
            Self::Cancelled => f.write_str("cancelled"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::StoreFull => write!(f, "the store is full ({} states)", u32::MAX),
            Self::StateTooLong(bytes) => {
                write!(f, "a state encodes to more than {bytes} bytes, which is the most that `encoded` keeps")
            }
            Self::StatesOutgrowMemory => f.write_str(
                "reached max_memory, because the states are so long; raise it, or use fewer threads",
            ),
            Self::RankOutOfRange { rank, size } => {
                write!(f, "a state has rank {rank}, but ranks must be below `size` ({size})")
            }
            Self::NumberOutOfRange { number, size } => write!(
                f,
                "a state has the number {number}, but `indexed` was told that all are below {size}; raise that \
                 size, or keep the moves within the map"
            ),
            Self::NumberShared(number) => write!(
                f,
                "two unequal states share the number {number}; the function of `indexed` must take in every \
                 part of the state"
            ),
            Self::NoThreads => f.write_str("cannot start the threads; ask for fewer"),
            Self::CostOverflow(name) => write!(
                f,
                "the costs along a path, with its lower bound, add up to more than `{name}::MAX`; use a wider \
                 type or smaller costs, and leave out a move that is impossible"
            ),
            Self::NoClock => f.write_str(
                "this system has no clock for the timeout; use `max_states` or `cancel_flag`",
            ),
        }
    }
}

impl From<TryReserveError> for Stop {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
