//! Identical toys on a 4×4 board.

use std::fmt;
use std::io::BufRead;
use std::str::FromStr;

use super::cases::{Cases, Notation};
use super::cell::{Cell, Move, mask_of, set_bits};
use super::{BoardError, ReadError};
use crate::{Labelled, Packed, Ranked, State, Undirected};

const SIDE: u8 = 4;

/// A 4×4 board of identical toys. A move takes one toy up, down, left or right to an empty cell.
///
/// As text it is four rows of `0` and `1`. `{}` writes them on one line and `{:#}` on four, and
/// both parse back.
///
/// ```
/// use statewave::puzzles::ToyGrid;
///
/// let board: ToyGrid = "1111\n0000\n1110\n0010".parse()?;
/// assert_eq!(board.toy_count(), 8);
/// assert_eq!(board.to_string(), "1111 0000 1110 0010");
/// # Ok::<(), statewave::puzzles::BoardError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ToyGrid(u16);

impl ToyGrid {
    /// The board with a toy on each of `toys`.
    ///
    /// # Errors
    ///
    /// If a cell is off the board, or is given twice.
    pub fn new(toys: impl IntoIterator<Item = Cell>) -> Result<Self, BoardError> {
        mask_of(toys, SIDE).map(|mask| Self(mask as u16))
    }

    /// The board with a toy for each set bit. Bit 0 is the top left cell, and bit 1 is right of it.
    #[must_use]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// The inverse of [`from_bits`](Self::from_bits).
    #[must_use]
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// The cells that hold a toy, row by row.
    pub fn toys(self) -> impl Iterator<Item = Cell> {
        set_bits(self.0.into()).map(|bit| Cell::of_bit(bit, SIDE))
    }

    /// The number of toys. One board can reach another exactly when these are equal.
    #[must_use]
    pub const fn toy_count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Reads the judge's input: a start and a goal for each case.
    ///
    /// A line holds one row, or whole boards. See [the module](super#reading-cases) for the rest.
    ///
    /// ```
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let input = "1111\n0000\n1110\n0010\n\n1010\n0101\n1010\n0101\n";
    /// let (start, goal) = ToyGrid::read_cases(input.as_bytes()).next().unwrap()?;
    /// assert_eq!(statewave::bidirectional_bfs(&(), start, goal)?.distance(), Some(4));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_cases(
        input: impl BufRead,
    ) -> impl Iterator<Item = Result<(Self, Self), ReadError>> {
        Cases::new(input)
    }
}

impl State for ToyGrid {
    /// A move swaps two adjacent cells that differ, whichever of them holds the toy.
    #[inline]
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        let board = u64::from(self.0);
        let across = (board ^ board >> 1) & 0x7777;
        let down = (board ^ board >> 4) & 0x0fff;
        // One loop over both kinds, so that there is one exit to mispredict.
        for bit in set_bits(across | down << 16) {
            let pair: u16 = if bit < 16 { 0b11 } else { 0b1_0001 };
            emit(Self(self.0 ^ pair << (bit % 16)));
        }
    }
}

impl Undirected for ToyGrid {}

/// A board is its own rank.
impl Ranked for ToyGrid {
    fn size(_: &()) -> u64 {
        1 << 16
    }

    #[inline]
    fn rank(&self, _: &()) -> u64 {
        self.0.into()
    }

    #[inline]
    fn unrank(rank: u64, _: &()) -> Self {
        Self(rank as u16)
    }
}

/// The word is [`bits`](Self::bits).
impl Packed for ToyGrid {
    type Word = u32;

    #[inline]
    fn pack(&self, _: &()) -> u32 {
        self.0.into()
    }

    #[inline]
    fn unpack(word: u32, _: &()) -> Self {
        Self(word as u16)
    }
}

impl Labelled for ToyGrid {
    type Move = Move;

    fn moves(&self, rules: &(), mut emit: impl FnMut(Move, Self)) {
        self.neighbours(rules, |next| {
            emit(Move::between(self.0.into(), next.0.into(), SIDE), next)
        });
    }
}

impl Notation for ToyGrid {
    const VALUES: usize = 16;
    const UNIT: &str = "digits";
    const MAY_BE_COUNTED: bool = false;

    fn scan(text: &str, values: &mut Vec<u8>) -> Result<(), BoardError> {
        let row = usize::from(SIDE);
        let before = values.len();
        let wrong_row = |digits| BoardError(format!("a row has 4 digits, but this has {digits}"));
        for word in text.split_whitespace() {
            let in_row = values.len() % row;
            for digit in word.chars() {
                values.push(match digit {
                    '0' => 0,
                    '1' => 1,
                    found => {
                        let expected = "a cell is 0 (empty) or 1 (a toy)";
                        return Err(BoardError(format!("found {found:?}; {expected}")));
                    }
                });
            }
            let whole_rows = in_row == 0 && word.len() % row == 0;
            if in_row + word.len() > row && !whole_rows {
                return Err(wrong_row(in_row + word.len()));
            }
        }
        // Two rows on a line could as well be two boards side by side, so that is refused.
        match values.len() - before {
            digits if digits == row || digits % Self::VALUES == 0 => Ok(()),
            digits if digits <= 2 * row => Err(wrong_row(digits)),
            digits => Err(Self::wrong_length(digits)),
        }
    }

    fn build(values: &[u8]) -> Result<Self, BoardError> {
        Ok(Self(values.iter().rev().fold(0, |bits, &digit| bits << 1 | u16::from(digit))))
    }
}

impl FromStr for ToyGrid {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        Self::parse(text)
    }
}

impl fmt::Display for ToyGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for bit in 0..SIDE * SIDE {
            if bit > 0 && bit % SIDE == 0 {
                f.write_str(if f.alternate() { "\n" } else { " " })?;
            }
            write!(f, "{}", self.0 >> bit & 1)?;
        }
        Ok(())
    }
}

impl fmt::Debug for ToyGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ToyGrid({self})")
    }
}
