//! A large grid with walls, or with ground that costs more or less to enter.

use std::ops::RangeInclusive;

use fastrand::Rng;
use statewave::{State, Weighted};

type Cell = (i32, i32);

/// The cost of entering each cell, row by row.
pub struct Terrain(Vec<u32>);

impl Terrain {
    const SIDE: i32 = 1000;
    const WALL: u32 = u32::MAX;

    /// A third of the cells are walls.
    pub fn walled() -> Self {
        Self::of(|random| if random.u8(..3) == 0 { Self::WALL } else { 1 })
    }

    pub fn costing(costs: RangeInclusive<u32>) -> Self {
        Self::of(|random| random.u32(costs.clone()))
    }

    fn of(cost: impl Fn(&mut Rng) -> u32) -> Self {
        let mut random = Rng::with_seed(23);
        Self((0..Self::SIDE.pow(2)).map(|_| cost(&mut random)).collect())
    }

    #[inline]
    fn cost(&self, (x, y): Cell) -> Option<u64> {
        let is_inside = (0..Self::SIDE).contains(&x) && (0..Self::SIDE).contains(&y);
        let cost = is_inside.then(|| self.0[(y * Self::SIDE + x) as usize]);
        cost.filter(|&cost| cost != Self::WALL).map(u64::from)
    }

    /// Random pairs of open cells.
    pub fn trips(&self, count: usize) -> Vec<(Cell, Cell)> {
        let mut random = Rng::with_seed(24);
        let cells =
            std::iter::repeat_with(|| (random.i32(0..Self::SIDE), random.i32(0..Self::SIDE)));
        let cells = Vec::from_iter(cells.filter(|&cell| self.cost(cell).is_some()).take(2 * count));
        cells.chunks(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

impl Weighted<Terrain> for Cell {
    #[inline]
    fn moves_with_costs(&self, terrain: &Terrain, mut emit: impl FnMut(Self, u64)) {
        let (x, y) = *self;
        for next in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
            if let Some(cost) = terrain.cost(next) {
                emit(next, cost);
            }
        }
    }
}

impl State<Terrain> for Cell {
    #[inline]
    fn neighbours(&self, terrain: &Terrain, mut emit: impl FnMut(Self)) {
        self.moves_with_costs(terrain, |next, _| emit(next));
    }
}
