//! The 15-puzzle with additive pattern databases (Felner, Korf and Hanan, 2004).
//!
//! The goal has the blank first: tile `t` in cell `t`.

use statewave::rank::PartialPermutations;
use statewave::{Distances, Ranked, State, Undirected};

/// The tiles in the order of their nibbles, so that each pattern is a run of them.
const TILES: [u32; 16] = [0, 1, 2, 3, 4, 5, 8, 9, 12, 13, 6, 7, 10, 11, 14, 15];

/// The top row, and the left and right halves of the rest.
pub const TOP: Pattern<3> = Pattern { first: 1 };
pub const LEFT: Pattern<6> = Pattern { first: 4 };
pub const RIGHT: Pattern<6> = Pattern { first: 10 };

/// A state is a nibble a tile, holding its cell.
pub struct Fifteen;

impl Fifteen {
    pub const SOLVED: u64 = Self::state(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);

    /// `board` has the tile of each cell, row by row, and 0 for the blank.
    pub const fn state(board: &[u8; 16]) -> u64 {
        let (mut state, mut cell) = (0, 0);
        while cell < 16 {
            state |= (cell as u64) << (4 * nibble_of(board[cell] as u32));
            cell += 1;
        }
        state
    }

    /// The tile that slides between two states that are a move apart.
    pub fn moved(from: u64, to: u64) -> u8 {
        TILES[(from ^ to).ilog2() as usize / 4] as u8
    }

    /// `least` has the [`least_distances`](Pattern::least_distances) of the top, the left and the right.
    /// The board's mirror image in its diagonal is as far from the goal, and gives a second opinion.
    #[inline]
    pub fn lower_bound([top, left, right]: &[Vec<u8>; 3], state: u64) -> usize {
        let sum = |state| {
            usize::from(
                top[TOP.tiles_of(state)]
                    + left[LEFT.tiles_of(state)]
                    + right[RIGHT.tiles_of(state)],
            )
        };
        sum(state).max(sum(mirrored(state)))
    }
}

const fn nibble_of(tile: u32) -> u32 {
    let mut nibble = 0;
    while TILES[nibble] != tile {
        nibble += 1;
    }
    nibble as u32
}

#[inline]
fn mirrored(state: u64) -> u64 {
    const COLUMNS: u64 = 0x3333_3333_3333_3333;
    const IMAGES: [u32; 16] = {
        let (mut images, mut nibble) = ([0; 16], 0);
        while nibble < 16 {
            images[nibble] = nibble_of(TILES[nibble] % 4 * 4 + TILES[nibble] / 4);
            nibble += 1;
        }
        images
    };
    let cells = (state & COLUMNS) << 2 | state >> 2 & COLUMNS;
    (0..16).fold(0, |image, nibble| image | (cells >> (4 * nibble) & 0xf) << (4 * IMAGES[nibble]))
}

/// The cells that are beside one of `cells`, and some that are off the board.
#[inline]
fn around(cells: u32) -> u32 {
    cells << 4 | cells >> 4 | cells << 1 & 0xeeee | cells >> 1 & 0x7777
}

/// Shows `visit` each cell that is beside `cell` and in `among`.
#[inline]
fn beside(cell: u64, among: u32, mut visit: impl FnMut(u64)) {
    let mut cells = around(1 << cell) & among;
    while cells != 0 {
        visit(cells.trailing_zeros().into());
        cells &= cells - 1;
    }
}

impl State<Fifteen> for u64 {
    #[inline]
    fn neighbours(&self, _: &Fifteen, mut emit: impl FnMut(Self)) {
        const ONES: u64 = 0x1111_1111_1111_1111;
        let blank = self & 0xf;
        beside(blank, 0xffff, |cell| {
            let zero_there = self ^ (cell * ONES);
            let shift =
                (zero_there.wrapping_sub(ONES) & !zero_there & ONES << 3).trailing_zeros() - 3;
            emit(self ^ (blank ^ cell) ^ (blank ^ cell) << shift);
        });
    }
}

impl Undirected<Fifteen> for u64 {}

/// `N` of the tiles. A state of its space is their nibbles, with the blank's above them.
///
/// Sliding any other tile must cost nothing, or the patterns' distances would not add up. So the blank
/// roams freely among the cells that the pattern leaves open, and a move slides one of the pattern's tiles.
pub struct Pattern<const N: usize> {
    first: usize,
}

impl<const N: usize> Pattern<N> {
    const WITH_BLANK: PartialPermutations = PartialPermutations::new(16, N + 1).unwrap();
    const TILES: PartialPermutations = PartialPermutations::new(16, N).unwrap();

    /// The nibbles of its tiles within a state of the whole puzzle.
    #[inline]
    fn tiles_of(&self, state: u64) -> usize {
        (state >> (4 * self.first)) as usize & ((1 << (4 * N)) - 1)
    }

    pub fn of(&self, state: u64) -> u64 {
        self.tiles_of(state) as u64 | (state & 0xf) << (4 * N)
    }

    /// Its tiles' numbers, such as `1-2-3`.
    pub fn name(&self) -> String {
        Vec::from_iter(TILES[self.first..][..N].iter().map(u32::to_string)).join("-")
    }

    /// For each value of the tiles' nibbles, the least distance wherever the blank is. That is a little
    /// weaker than the table, and much quicker to look up.
    pub fn least_distances(&self, table: &Distances<u64>) -> Vec<u8> {
        let (mut least, blanks) = (vec![0; 1 << (4 * N)], 16 - N as u64);
        for rank in 0..Self::TILES.count() {
            let distances = (rank * blanks..(rank + 1) * blanks).filter_map(|rank| table.at(rank));
            least[nibbles(Self::TILES, rank) as usize] = distances.min().unwrap_or(0) as u8;
        }
        least
    }

    /// The cells that the blank can reach for nothing.
    #[inline]
    fn region(state: u64) -> u32 {
        let open = cells(state, N).fold(0xffff, |open, cell| open ^ 1 << cell);
        let mut region = 1 << (state >> (4 * N));
        while around(region) & open & !region != 0 {
            region |= around(region) & open;
        }
        region
    }
}

#[inline]
fn cells(state: u64, count: usize) -> impl Iterator<Item = u8> {
    (0..count).map(move |nibble| (state >> (4 * nibble)) as u8 & 0xf)
}

#[inline]
fn nibbles(numbering: PartialPermutations, rank: u64) -> u64 {
    let cells = numbering.unrank(rank).expect("the rank is below the count");
    cells.enumerate().fold(0, |state, (nibble, cell)| state | u64::from(cell) << (4 * nibble))
}

impl<const N: usize> State<Pattern<N>> for u64 {
    #[inline]
    fn neighbours(&self, _: &Pattern<N>, mut emit: impl FnMut(Self)) {
        let (region, tiles) = (Pattern::<N>::region(*self), self & ((1 << (4 * N)) - 1));
        for (nibble, from) in cells(tiles, N).map(u64::from).enumerate() {
            beside(from, region, |to| emit(tiles ^ (from ^ to) << (4 * nibble) | from << (4 * N)));
        }
    }

    /// The blank goes to the first cell of its region.
    #[inline]
    fn canonical(self, _: &Pattern<N>) -> Self {
        let blank = Pattern::<N>::region(self).trailing_zeros();
        self & ((1 << (4 * N)) - 1) | u64::from(blank) << (4 * N)
    }
}

impl<const N: usize> Undirected<Pattern<N>> for u64 {}

impl<const N: usize> Ranked<Pattern<N>> for u64 {
    fn size(_: &Pattern<N>) -> u64 {
        Pattern::<N>::WITH_BLANK.count()
    }

    #[inline]
    fn rank(&self, _: &Pattern<N>) -> u64 {
        Pattern::<N>::WITH_BLANK.rank(cells(*self, N + 1)).expect("no two share a cell")
    }

    #[inline]
    fn unrank(rank: u64, _: &Pattern<N>) -> Self {
        nibbles(Pattern::<N>::WITH_BLANK, rank)
    }
}
