//! Why a board could not be built, or a file of cases could not be read.

use std::fmt;

/// Cells, bits or text that do not make a board. The message says what is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardError(pub(super) String);

impl BoardError {
    /// `axis` is "row" or "column".
    pub(super) fn off_board(axis: &str, value: impl fmt::Display, side: u8) -> Self {
        Self(format!("{axis} {value} is off the board; rows and columns run from 1 to {side}"))
    }
}

impl fmt::Display for BoardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BoardError {}

/// A file of cases could not be read. The message names the line and the cause.
#[derive(Debug)]
pub struct ReadError {
    line: u64,
    cause: String,
}

impl ReadError {
    pub(super) fn new(line: u64, cause: impl fmt::Display) -> Self {
        Self { line, cause: cause.to_string() }
    }

    /// The line at fault, from 1.
    #[must_use]
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for ReadError {}
