//! Cells of a square board, and moves between them.

use std::{fmt, iter};

use super::BoardError;

/// A cell, counted from 1 as the judges do: `(1,1)` is the top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Cell {
    /// From 1, downwards.
    pub row: u8,
    /// From 1, rightwards.
    pub column: u8,
}

impl Cell {
    /// The cell at `row` and `column`. A board's constructor checks that it is on the board.
    #[must_use]
    pub const fn new(row: u8, column: u8) -> Self {
        Self { row, column }
    }

    /// Bits count along the rows from the top left.
    pub(super) fn of_bit(bit: u32, side: u8) -> Self {
        Self::new(bit as u8 / side + 1, bit as u8 % side + 1)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.row, self.column)
    }
}

/// The bitmask of distinct cells on a board of `side` by `side`.
pub(super) fn mask_of(cells: impl IntoIterator<Item = Cell>, side: u8) -> Result<u64, BoardError> {
    let mut mask = 0;
    for cell in cells {
        for (axis, value) in [("row", cell.row), ("column", cell.column)] {
            if !(1..=side).contains(&value) {
                return Err(BoardError::off_board(axis, value, side));
            }
        }
        let bit = 1 << ((cell.row - 1) * side + cell.column - 1);
        if mask & bit != 0 {
            let cause = format!("two pieces stand on {cell}; each needs a cell of its own");
            return Err(BoardError(cause));
        }
        mask |= bit;
    }
    Ok(mask)
}

/// The numbers of the set bits, from the lowest.
#[inline]
pub(super) fn set_bits(mut mask: u64) -> impl Iterator<Item = u32> {
    iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(bit)
    })
}

/// The way that a piece moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Direction {
    /// Towards row 1.
    Up,
    /// Away from row 1.
    Down,
    /// Towards column 1.
    Left,
    /// Away from column 1.
    Right,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

/// A move of one piece. It reads `(1,1) right to (1,2)` or `(4,4) jumps down to (6,4)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Move {
    from: Cell,
    to: Cell,
}

impl Move {
    /// The move that turns one bitmask into the other.
    pub(super) fn between(before: u64, after: u64, side: u8) -> Self {
        let cell = |mask: u64| Cell::of_bit(mask.trailing_zeros(), side);
        Self { from: cell(before & !after), to: cell(after & !before) }
    }

    /// The cell that the piece leaves.
    #[must_use]
    pub fn from(self) -> Cell {
        self.from
    }

    /// The cell that the piece lands on.
    #[must_use]
    pub fn to(self) -> Cell {
        self.to
    }

    /// The way that the piece goes.
    #[must_use]
    pub fn direction(self) -> Direction {
        match (self.from.row == self.to.row, self.to < self.from) {
            (true, true) => Direction::Left,
            (true, false) => Direction::Right,
            (false, true) => Direction::Up,
            (false, false) => Direction::Down,
        }
    }

    /// Whether the piece passes over another.
    #[must_use]
    pub fn is_jump(self) -> bool {
        self.from.row.abs_diff(self.to.row) + self.from.column.abs_diff(self.to.column) == 2
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if self.is_jump() { "jumps " } else { "" };
        write!(f, "{} {verb}{} to {}", self.from, self.direction(), self.to)
    }
}
