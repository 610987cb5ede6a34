//! A square maze whose rules can change.

use statewave::{Packed, Ranked, State, Undirected};

/// A grid of cells, numbered by rows. `is_open` says whether there is a way between two that touch,
/// the lower first.
#[derive(Clone, Copy)]
pub struct Maze {
    pub side: u32,
    pub is_open: fn(u32, u32) -> bool,
}

impl Maze {
    pub const fn open(side: u32) -> Self {
        Self { side, is_open: |_, _| true }
    }

    pub fn last(&self) -> u32 {
        self.side * self.side - 1
    }
}

impl State<Maze> for u32 {
    fn neighbours(&self, maze: &Maze, emit: impl FnMut(Self)) {
        let (at, side) = (*self, maze.side);
        let across = [at - u32::from(at % side > 0), at + u32::from(at % side < side - 1)];
        let cells = across.into_iter().chain([at.wrapping_sub(side), at + side]);
        let is_move =
            |&to: &u32| to != at && to <= maze.last() && (maze.is_open)(at.min(to), at.max(to));
        cells.filter(is_move).for_each(emit);
    }
}

impl Undirected<Maze> for u32 {}

impl Ranked<Maze> for u32 {
    fn size(maze: &Maze) -> u64 {
        u64::from(maze.last()) + 1
    }

    fn rank(&self, _: &Maze) -> u64 {
        (*self).into()
    }

    fn unrank(rank: u64, _: &Maze) -> Self {
        rank as u32
    }
}

impl Packed<Maze> for u32 {
    type Word = u64;

    fn pack(&self, _: &Maze) -> u64 {
        (*self).into()
    }

    fn unpack(word: u64, _: &Maze) -> Self {
        word as u32
    }
}
