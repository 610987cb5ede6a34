//! Reads boards from text: bytes into lines, lines into values, values into cases.

mod cases;
mod lines;

pub(super) use self::cases::Cases;
use super::BoardError;

/// How a kind of board is written.
pub(super) trait Notation: Copy {
    /// The number of values in a board, and what they are called.
    const VALUES: usize;
    const UNIT: &'static str;
    /// Whether a file may open with its number of cases.
    const MAY_BE_COUNTED: bool;

    /// Appends the values in `text` to those of the unfinished board.
    fn scan(text: &str, values: &mut Vec<u8>) -> Result<(), BoardError>;

    /// Builds a board from exactly `VALUES` scanned values.
    fn build(values: &[u8]) -> Result<Self, BoardError>;

    fn parse(text: &str) -> Result<Self, BoardError> {
        let mut values = Vec::new();
        Self::scan(text, &mut values)?;
        if values.len() != Self::VALUES {
            return Err(Self::wrong_length(values.len()));
        }
        Self::build(&values)
    }

    fn wrong_length(found: usize) -> BoardError {
        BoardError(format!("a board has {} {}, but this has {found}", Self::VALUES, Self::UNIT))
    }
}
