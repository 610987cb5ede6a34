//! The corners of a cube, whose layers have the binomial coefficients as their sizes.

use statewave::Search;

use super::model::{Model, Rules, search};

pub struct Cube<'a> {
    pub axes: u32,
    /// Is told of each expansion.
    pub on_expand: &'a (dyn Fn(u32) + Sync),
}

impl Cube<'_> {
    pub const fn of(axes: u32) -> Self {
        Self { axes, on_expand: &|_| {} }
    }

    pub fn search(&self) -> Search<u32, Rules<'_>> {
        search(self)
    }

    pub fn sizes(&self) -> Vec<u64> {
        let axes = u64::from(self.axes);
        let choices = (0..=axes)
            .scan(1, |size, k| Some(std::mem::replace(size, *size * (axes - k) / (k + 1))));
        choices.collect()
    }
}

impl Model for Cube<'_> {
    fn neighbours(&self, corner: usize, emit: &mut dyn FnMut(usize)) {
        (self.on_expand)(corner as u32);
        for axis in 0..self.axes {
            emit(corner ^ 1 << axis);
        }
    }

    fn size(&self) -> u64 {
        1 << self.axes
    }

    /// Words lie far apart, so that each state is a group of its own and a small cube fills memory.
    fn pack(&self, corner: usize) -> u64 {
        corner as u64 * 4099
    }

    fn unpack(&self, word: u64) -> usize {
        (word / 4099) as usize
    }
}
