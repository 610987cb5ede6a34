//! The 15-puzzle under the sum of its tiles' distances from home, which is about the cheapest bound there is.

use std::array;

use statewave::State;

pub struct Manhattan {
    /// For each tile and cell, the distance from there to the tile's home.
    apart: [[u8; 16]; 16],
}

impl Manhattan {
    pub fn new() -> Self {
        let apart = |tile: usize, cell: usize| match tile {
            0 => 0,
            _ => ((tile / 4).abs_diff(cell / 4) + (tile % 4).abs_diff(cell % 4)) as u8,
        };
        Self { apart: array::from_fn(|tile| array::from_fn(|cell| apart(tile, cell))) }
    }

    #[inline]
    pub fn of(&self, tiles: u64) -> usize {
        (0..16).map(|cell| usize::from(self.apart[tile_at(tiles, cell)][cell])).sum()
    }
}

#[inline]
fn tile_at(tiles: u64, cell: usize) -> usize {
    (tiles >> (4 * cell)) as usize % 16
}

/// Calls `slide` with each cell beside the `blank`, and the tiles once that cell's has moved.
#[inline]
fn slides(tiles: u64, blank: usize, mut slide: impl FnMut(usize, u64)) {
    for (is_open, step) in
        [(blank >= 4, -4), (!blank.is_multiple_of(4), -1), (blank % 4 < 3, 1), (blank < 12, 4)]
    {
        if is_open {
            let cell = blank.wrapping_add_signed(step) % 16;
            let tile = tile_at(tiles, cell) as u64;
            slide(cell, tiles ^ tile << (4 * cell) ^ tile << (4 * blank));
        }
    }
}

/// A nibble a cell.
impl State<Manhattan> for u64 {
    #[inline]
    fn neighbours(&self, _: &Manhattan, mut emit: impl FnMut(Self)) {
        const ONES: u64 = 0x1111_1111_1111_1111;
        let blank = (self.wrapping_sub(ONES) & !self & ONES << 3).trailing_zeros() / 4 % 16;
        slides(*self, blank as usize, |_, tiles| emit(tiles));
    }
}

/// A state that carries its blank's cell and its bound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Board {
    pub tiles: u64,
    blank: u8,
    pub left: u8,
}

impl Board {
    pub const SOLVED: Self = Self { tiles: 0xfedc_ba98_7654_3210, blank: 0, left: 0 };
}

impl State<Manhattan> for Board {
    #[inline]
    fn neighbours(&self, rules: &Manhattan, mut emit: impl FnMut(Self)) {
        let blank = usize::from(self.blank) % 16;
        slides(self.tiles, blank, |cell, tiles| {
            let apart = &rules.apart[tile_at(self.tiles, cell)];
            emit(Self { tiles, blank: cell as u8, left: self.left + apart[blank] - apart[cell] });
        });
    }
}
