//! The 15-puzzle and its smaller relatives.

use statewave::{Ranked, State, Undirected};

use super::Nibbles;

/// A state is a nibble a cell, row by row, holding its tile or 0 for the blank.
pub struct Sliding {
    tiles: Nibbles,
    /// For each cell, a bit for each cell beside it.
    beside: [u16; 16],
}

impl Sliding {
    /// At least 2×2, and at most 16 cells.
    pub fn new(width: u32, height: u32) -> Option<Self> {
        let cells = width.checked_mul(height).filter(|&n| n <= 16 && width.min(height) >= 2)?;
        let apart =
            |a: u32, b: u32| (a / width).abs_diff(b / width) + (a % width).abs_diff(b % width);
        let beside = std::array::from_fn(|cell| {
            (0..cells).filter(|&other| apart(cell as u32, other) == 1).map(|it| 1 << it).sum()
        });
        Some(Self { tiles: Nibbles::new(cells)?, beside })
    }

    /// The tiles in order, with the blank in the top left corner.
    pub fn solved(&self) -> u64 {
        self.tiles.in_order()
    }
}

#[inline]
fn blank_cell(tiles: u64) -> u32 {
    const ONES: u64 = 0x1111_1111_1111_1111;
    (tiles.wrapping_sub(ONES) & !tiles & ONES << 3).trailing_zeros() / 4 % 16
}

impl State<Sliding> for u64 {
    #[inline]
    fn neighbours(&self, board: &Sliding, mut emit: impl FnMut(Self)) {
        let blank = blank_cell(*self);
        let mut beside = board.beside[blank as usize];
        while beside != 0 {
            let cell = beside.trailing_zeros();
            beside &= beside - 1;
            let tile = self >> (4 * cell) & 0xf;
            emit(self ^ tile << (4 * cell) ^ tile << (4 * blank));
        }
    }
}

impl Undirected<Sliding> for u64 {}

/// Half of all orderings cannot be reached, and are left as gaps.
impl Ranked<Sliding> for u64 {
    fn size(board: &Sliding) -> u64 {
        board.tiles.orders.count()
    }

    #[inline]
    fn rank(&self, board: &Sliding) -> u64 {
        board.tiles.rank(*self)
    }

    #[inline]
    fn unrank(rank: u64, board: &Sliding) -> Self {
        board.tiles.unrank(rank)
    }
}
