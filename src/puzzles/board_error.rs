//! Why a board could not be built.

use std::fmt;

/// Cells, bits or text that do not make a board. The message says what is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardError(Flaw);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    OffBoard { axis: &'static str, value: String, side: u8 },
    SharedCell { row: u8, column: u8 },
    NotSortedCells(u32),
    Unexpected { found: char, expected: &'static str },
    RowLength(usize),
    BoardLength { found: usize, expected: usize, unit: &'static str },
}

impl From<Flaw> for BoardError {
    fn from(flaw: Flaw) -> Self {
        Self(flaw)
    }
}

impl fmt::Display for BoardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Flaw::OffBoard { axis, value, side } => {
                write!(f, "{axis} {value} is off the board; rows and columns run from 1 to {side}")
            }
            Flaw::SharedCell { row, column } => {
                write!(f, "two pieces stand on ({row},{column}); each needs a cell of its own")
            }
            Flaw::NotSortedCells(bits) => {
                write!(f, "{bits:#010x} is not four cells below 64, rising from the lowest byte")
            }
            Flaw::Unexpected { found, expected } => write!(f, "found {found:?}; {expected}"),
            Flaw::RowLength(digits) => write!(f, "a row has 4 digits, but this has {digits}"),
            Flaw::BoardLength { found, expected, unit } => {
                write!(f, "a board has {expected} {unit}, but this has {found}")
            }
        }
    }
}

impl std::error::Error for BoardError {}
