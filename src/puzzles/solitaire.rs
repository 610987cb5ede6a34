//! Four identical pegs on an 8×8 board.

use std::fmt;
use std::io::BufRead;
use std::str::FromStr;

use super::cases::{Cases, Notation};
use super::cell::{Cell, Move, mask_of, set_bits};
use super::{BoardError, ReadError};
use crate::{Labelled, Packed, Ranked, State, Undirected};

const SIDE: u8 = 8;

/// Four identical pegs on an 8×8 board.
///
/// A move takes one peg up, down, left or right to an empty cell, or over one adjacent peg to the
/// empty cell right behind it. Nothing is captured.
///
/// As text it is the row and column of each peg, in any order of pegs. `{}` writes that, and `{:#}`
/// draws the board.
///
/// ```
/// use statewave::puzzles::Solitaire;
///
/// let board: Solitaire = "(6,5) (4,4) (4,5) (5,4)".parse()?;
/// assert_eq!(board.to_string(), "4 4 4 5 5 4 6 5");
/// assert!("1 1 1 1 2 2 3 3".parse::<Solitaire>().is_err());
/// # Ok::<(), statewave::puzzles::BoardError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solitaire(u32);

impl Solitaire {
    /// The judges ask whether the goal is within this many moves.
    pub const JUDGE_MAX_DEPTH: usize = 8;

    /// The board with these pegs, in any order.
    ///
    /// # Errors
    ///
    /// If a cell is off the board, or is given twice.
    pub fn new(pegs: [Cell; 4]) -> Result<Self, BoardError> {
        let cells = set_bits(mask_of(pegs, SIDE)?);
        Ok(Self(cells.fold(0, |bits, cell| bits >> 8 | cell << 24)))
    }

    /// The inverse of [`bits`](Self::bits).
    ///
    /// # Errors
    ///
    /// Unless the four bytes are below 64 and rise from the lowest byte to the highest.
    pub fn from_bits(bits: u32) -> Result<Self, BoardError> {
        let cause = "is not four cells below 64, rising from the lowest byte";
        is_board(bits)
            .then_some(Self(bits))
            .ok_or_else(|| BoardError(format!("{bits:#010x} {cause}")))
    }

    /// A byte for each peg, `8 * (row - 1) + column - 1`, with the least in the lowest byte.
    #[must_use]
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// The pegs, row by row.
    #[must_use]
    pub fn pegs(self) -> [Cell; 4] {
        self.0.to_le_bytes().map(|cell| Cell::of_bit(cell.into(), SIDE))
    }

    /// Reads the judge's input: eight numbers for the start and eight for the goal of each case.
    ///
    /// A lone number on the first line is a count of the cases, and must be right. Commas and
    /// brackets may stand between numbers. A line holds part of one board, or whole boards. See
    /// [the module](super#reading-cases) for the rest.
    ///
    /// ```
    /// use statewave::puzzles::Solitaire;
    ///
    /// let mut cases = Solitaire::read_cases("4 4 4 5 5 4 6 5\n2 4 3 3 3 6 9 6\n".as_bytes());
    /// assert_eq!(
    ///     cases.next().unwrap().unwrap_err().to_string(),
    ///     "line 2: row 9 is off the board; rows and columns run from 1 to 8",
    /// );
    /// ```
    pub fn read_cases(
        input: impl BufRead,
    ) -> impl Iterator<Item = Result<(Self, Self), ReadError>> {
        Cases::new(input)
    }

    #[inline]
    fn mask(self) -> u64 {
        self.0.to_le_bytes().into_iter().fold(0, |mask, cell| mask | 1 << cell)
    }
}

#[inline]
fn is_board(bits: u32) -> bool {
    let [a, b, c, d] = bits.to_le_bytes();
    a < b && b < c && c < d && d < SIDE * SIDE
}

/// For each cell, the cells that lie `distance` away in a straight line.
const fn cells_away(distance: usize) -> [u64; 64] {
    let mut table = [0; 64];
    let mut cell = 0;
    while cell < 64 {
        let in_row = 0xff << (cell / 8 * 8);
        let peg: u64 = 1 << cell;
        table[cell] = (peg >> distance | peg << distance) & in_row
            | peg >> (8 * distance)
            | peg << (8 * distance);
        cell += 1;
    }
    table
}

static ONE_AWAY: [u64; 64] = cells_away(1);
static TWO_AWAY: [u64; 64] = cells_away(2);

/// The cells that the peg on `cell` can move to, among the pegs of `board`.
#[inline]
fn landings(cell: usize, board: u64) -> u64 {
    let hurdles = ONE_AWAY[cell] & board;
    let jumps = (hurdles >> SIDE | hurdles << SIDE | hurdles >> 1 | hurdles << 1) & TWO_AWAY[cell];
    (ONE_AWAY[cell] | jumps) & !board
}

/// Puts `cell` in its place among the three sorted bytes of `others`, without a branch.
#[inline]
fn insert_sorted(others: u32, cell: u32) -> u32 {
    let in_every_byte = cell * 0x0101_0101;
    // A byte's top bit survives the subtraction where `cell` is the greater.
    let greater = ((in_every_byte | 0x8080_8080) - others) & 0x0080_8080;
    let below = (greater >> 7) * 0xff;
    let place = (below << 8 | 0xff) & !below;
    others & below | in_every_byte & place | (others & !below) << 8
}

impl State for Solitaire {
    #[inline]
    fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
        let board = self.mask();
        let (mut pegs, mut below) = (self.0, 0);
        for _ in 0..4 {
            let others = self.0 & below | self.0 >> 8 & !below;
            for cell in set_bits(landings(pegs as usize % 64, board)) {
                emit(Self(insert_sorted(others, cell)));
            }
            (pegs, below) = (pegs >> 8, below << 8 | 0xff);
        }
    }
}

impl Undirected for Solitaire {}

/// Six bits a peg. Most ranks are gaps, but a bitmap is still only 2 MiB. `unrank` turns a gap
/// into the board with its pegs in the first four cells.
impl Ranked for Solitaire {
    fn size(_: &()) -> u64 {
        1 << 24
    }

    #[inline]
    fn rank(&self, _: &()) -> u64 {
        let pairs = self.0 & 0x003f_003f | self.0 >> 2 & 0x0fc0_0fc0;
        (pairs & 0xfff | pairs >> 16 << 12).into()
    }

    #[inline]
    fn unrank(rank: u64, _: &()) -> Self {
        let pairs = (rank & 0xfff | rank >> 12 << 16) as u32;
        let bits = pairs & 0x003f_003f | (pairs & 0x0fc0_0fc0) << 2;
        Self(if is_board(bits) { bits } else { 0x0302_0100 })
    }
}

/// The word is the rank.
impl Packed for Solitaire {
    type Word = u32;

    #[inline]
    fn pack(&self, rules: &()) -> u32 {
        self.rank(rules) as u32
    }

    #[inline]
    fn unpack(word: u32, rules: &()) -> Self {
        Self::unrank(word.into(), rules)
    }
}

impl Labelled for Solitaire {
    type Move = Move;

    fn moves(&self, rules: &(), mut emit: impl FnMut(Move, Self)) {
        self.neighbours(rules, |next| emit(Move::between(self.mask(), next.mask(), SIDE), next));
    }
}

impl Notation for Solitaire {
    const VALUES: usize = 8;
    const UNIT: &str = "numbers";
    const MAY_BE_COUNTED: bool = true;

    fn scan(text: &str, values: &mut Vec<u8>) -> Result<(), BoardError> {
        let is_separator = |c: char| c.is_whitespace() || ",()[]{}".contains(c);
        for number in text.split(is_separator).filter(|word| !word.is_empty()) {
            if let Some(found) = number.chars().find(|c| !c.is_ascii_digit()) {
                let expected = "a board is the row and column of each of four pegs, from 1 to 8";
                return Err(BoardError(format!("found {found:?}; {expected}")));
            }
            let Ok(value @ 1..=SIDE) = number.parse() else {
                let axis = ["row", "column"][values.len() % 2];
                let value =
                    if number.len() > 20 { format!("{number:.20}…") } else { number.into() };
                return Err(BoardError::off_board(axis, value, SIDE));
            };
            values.push(value);
        }
        Ok(())
    }

    fn build(values: &[u8]) -> Result<Self, BoardError> {
        Self::new([0, 2, 4, 6].map(|at| Cell::new(values[at], values[at + 1])))
    }
}

impl FromStr for Solitaire {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        Self::parse(text)
    }
}

impl fmt::Display for Solitaire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !f.alternate() {
            let pegs = self.pegs().map(|peg| format!("{} {}", peg.row, peg.column));
            return f.write_str(&pegs.join(" "));
        }
        for bit in 0..SIDE * SIDE {
            if bit > 0 {
                f.write_str(if bit % SIDE == 0 { "\n" } else { " " })?;
            }
            f.write_str(if self.mask() >> bit & 1 == 1 { "o" } else { "." })?;
        }
        Ok(())
    }
}

impl fmt::Debug for Solitaire {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Solitaire({self})")
    }
}
