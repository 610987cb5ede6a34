//! Why a file of cases was refused.

use std::{fmt, io};

use crate::puzzles::board_error::BoardError;

/// A file of cases could not be read. The message names the line and the cause.
#[derive(Debug)]
pub struct ReadError {
    line: u64,
    fault: Fault,
}

#[derive(Debug)]
pub(super) enum Fault {
    Io(io::Error),
    Encoding(&'static str),
    LongLine,
    TextAfterEnd,
    Board(BoardError),
    Empty,
    NoGoal,
    TooFewCases { counted: u64, found: u64 },
    TooManyCases { counted: u64, on_line: u64 },
    HugeCount,
}

impl Fault {
    pub(super) fn on_line(self, line: u64) -> ReadError {
        ReadError { line, fault: self }
    }
}

impl ReadError {
    /// The line at fault, from 1.
    #[must_use]
    pub fn line(&self) -> u64 {
        self.line
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: ", self.line)?;
        match &self.fault {
            Fault::Io(error) => write!(f, "cannot read: {error}"),
            Fault::Encoding(name) => write!(f, "not valid {name}; save the file as plain text"),
            Fault::LongLine => f.write_str("longer than 1 MiB; put each board on lines of its own"),
            Fault::TextAfterEnd => f.write_str("text follows a Ctrl-Z, which must end the file"),
            Fault::Board(error) => error.fmt(f),
            Fault::Empty => f.write_str("no cases; expected a start board and a goal board"),
            Fault::NoGoal => f.write_str("the input ends after this start board, with no goal"),
            Fault::TooFewCases { counted, found } => {
                write!(f, "the count of cases is {counted}, but the input holds {found}")
            }
            Fault::TooManyCases { counted, on_line } => {
                write!(f, "this is past the last case; the count on line {on_line} is {counted}")
            }
            Fault::HugeCount => f.write_str("this count of cases is too large"),
        }
    }
}

impl std::error::Error for ReadError {}
