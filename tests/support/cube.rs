//! The corners of a cube, whose layers have the binomial coefficients as their sizes.

#![allow(dead_code, reason = "each program uses a part")]

use statewave::{Packed, Ranked, State, Undirected};

pub struct Cube<'a> {
    pub axes: u32,
    /// Is told of each expansion.
    pub on_expand: &'a (dyn Fn(u32) + Sync),
}

impl Cube<'_> {
    pub const fn of(axes: u32) -> Self {
        Self { axes, on_expand: &|_| {} }
    }

    pub fn sizes(&self) -> Vec<u64> {
        let axes = u64::from(self.axes);
        let choices = (0..=axes)
            .scan(1, |size, k| Some(std::mem::replace(size, *size * (axes - k) / (k + 1))));
        choices.collect()
    }
}

impl State<Cube<'_>> for u32 {
    fn neighbours(&self, cube: &Cube, emit: impl FnMut(Self)) {
        (cube.on_expand)(*self);
        (0..cube.axes).map(|axis| self ^ 1 << axis).for_each(emit);
    }
}

impl Undirected<Cube<'_>> for u32 {}

impl Ranked<Cube<'_>> for u32 {
    fn size(cube: &Cube) -> u64 {
        1 << cube.axes
    }

    fn rank(&self, _: &Cube) -> u64 {
        (*self).into()
    }

    fn unrank(rank: u64, _: &Cube) -> Self {
        rank as u32
    }
}

/// Words lie far apart, so that each state is a group of its own and a small cube fills memory.
impl Packed<Cube<'_>> for u32 {
    type Word = u64;

    fn pack(&self, _: &Cube) -> u64 {
        u64::from(*self) * 4099
    }

    fn unpack(word: u64, _: &Cube) -> Self {
        (word / 4099) as u32
    }
}
