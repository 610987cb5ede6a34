//! A square maze whose rules can change.

use statewave::Search;

use super::model::{Model, Rules, search};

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

    pub fn search(&self) -> Search<u32, Rules<'_>> {
        search(self)
    }
}

impl Model for Maze {
    fn neighbours(&self, at: usize, emit: &mut dyn FnMut(usize)) {
        let (at, side) = (at as u32, self.side);
        let [left, right] = [at - u32::from(at % side > 0), at + u32::from(at % side < side - 1)];
        for to in [left, right, at.wrapping_sub(side), at + side] {
            if to != at && to < side * side && (self.is_open)(at.min(to), at.max(to)) {
                emit(to as usize);
            }
        }
    }

    fn size(&self) -> u64 {
        (self.side * self.side).into()
    }
}
