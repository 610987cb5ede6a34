//! Maps of the size that games and programming puzzles have.

use std::hint::black_box;

use fastrand::Rng;

pub type Cell = (i32, i32);

/// A square of cells, of which a fifth are walls and the others cost 1 to 9 to enter.
pub struct Grid {
    side: i32,
    /// Row by row, with 0 for a wall.
    tolls: Vec<u8>,
}

impl Grid {
    pub const ROOK: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
    pub const KING: [Cell; 8] =
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    pub const KNIGHT: [Cell; 8] =
        [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];

    pub fn new(side: i32) -> Self {
        let mut random = Rng::with_seed(31);
        let tolls =
            (0..side * side).map(|_| if random.u8(..5) == 0 { 0 } else { random.u8(1..=9) });
        Self { side: black_box(side), tolls: tolls.collect() }
    }

    pub fn size(&self) -> usize {
        self.tolls.len()
    }

    #[inline]
    pub fn number(&self, (x, y): Cell) -> usize {
        (y * self.side + x) as usize
    }

    #[inline]
    pub fn toll(&self, at: Cell) -> u64 {
        self.tolls[self.number(at)].into()
    }

    #[inline]
    fn is_open(&self, (x, y): Cell) -> bool {
        (0..self.side).contains(&x) && (0..self.side).contains(&y) && self.toll((x, y)) > 0
    }

    /// The open cells that lie at these `offsets`.
    #[inline]
    pub fn steps<'a>(
        &'a self,
        (x, y): Cell,
        offsets: &'a [Cell],
    ) -> impl Iterator<Item = Cell> + 'a {
        offsets.iter().map(move |(dx, dy)| (x + dx, y + dy)).filter(|&to| self.is_open(to))
    }

    /// A step ahead costs 1, and a turn on the spot 1,000.
    #[inline]
    pub fn drive(&self, at: Cell, heading: u8) -> impl Iterator<Item = ((Cell, u8), u64)> {
        let ahead = self.steps(at, &Self::ROOK[heading.into()..=heading.into()]).next();
        let turns = [1, 3].map(|turn| ((at, (heading + turn) % 4), 1000));
        turns.into_iter().chain(ahead.map(|to| ((to, heading), 1)))
    }

    #[inline]
    pub fn blocks_apart(one: &Cell, other: &Cell) -> u64 {
        (one.0.abs_diff(other.0) + one.1.abs_diff(other.1)).into()
    }

    #[inline]
    pub fn line_apart(one: &Cell, other: &Cell) -> f32 {
        (((one.0 - other.0).pow(2) + (one.1 - other.1).pow(2)) as f32).sqrt()
    }

    /// Random pairs of open cells.
    pub fn trips(&self, count: usize) -> Vec<(Cell, Cell)> {
        let mut random = Rng::with_seed(32);
        let cells = std::iter::repeat_with(|| (random.i32(0..self.side), random.i32(0..self.side)));
        let cells = Vec::from_iter(cells.filter(|&at| self.is_open(at)).take(2 * count));
        cells.chunks(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

/// Junctions with one to five roads each, which lead anywhere.
pub struct Network(Vec<Vec<(u32, u64)>>);

impl Network {
    pub const SIZE: usize = 5000;

    /// A road costs up to 100,000.
    pub fn with_any_tolls() -> Self {
        Self::of(|random| random.u64(1..=100_000))
    }

    /// One road in four costs 10^15, and the others 1.
    pub fn with_ferries() -> Self {
        Self::of(|random| if random.u8(..4) == 0 { 10_u64.pow(15) } else { 1 })
    }

    fn of(toll: impl Fn(&mut Rng) -> u64) -> Self {
        let random = &mut Rng::with_seed(33);
        let roads = |_| {
            (0..random.u8(1..=5)).map(|_| (random.u32(..Self::SIZE as u32), toll(random))).collect()
        };
        Self((0..Self::SIZE).map(roads).collect())
    }

    #[inline]
    pub fn roads(&self, from: u32) -> impl Iterator<Item = (u32, u64)> {
        self.0[from as usize].iter().copied()
    }

    pub fn trips(count: usize) -> Vec<(u32, u32)> {
        let mut random = Rng::with_seed(34);
        (0..count)
            .map(|_| (random.u32(..Self::SIZE as u32), random.u32(..Self::SIZE as u32)))
            .collect()
    }
}
