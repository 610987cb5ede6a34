//! Reads boards from text: bytes into lines, lines into values, values into cases.

mod cases;
mod lines;
mod read_error;

use smallvec::SmallVec;

pub(super) use self::cases::Cases;
pub use self::read_error::ReadError;
use super::board_error::{BoardError, Flaw};

/// The digits or numbers read so far. A case written on one line fits without allocating.
pub(super) type Values = SmallVec<[u8; 32]>;

/// How a kind of board is written.
pub(super) trait Notation: Copy {
    /// The number of values in a board, and what they are called.
    const VALUES: usize;
    const UNIT: &'static str;
    /// Whether a file may open with its number of cases.
    const MAY_BE_COUNTED: bool;

    /// Appends the values in `text` to those of the unfinished board.
    fn scan(text: &str, values: &mut Values) -> Result<(), BoardError>;

    /// Builds a board from exactly `VALUES` scanned values.
    fn build(values: &[u8]) -> Result<Self, BoardError>;

    fn parse(text: &str) -> Result<Self, BoardError> {
        let mut values = Values::new();
        Self::scan(text, &mut values)?;
        if values.len() != Self::VALUES {
            return Err(Self::wrong_length(values.len()));
        }
        Self::build(&values)
    }

    fn wrong_length(found: usize) -> BoardError {
        Flaw::BoardLength { found, expected: Self::VALUES, unit: Self::UNIT }.into()
    }
}
