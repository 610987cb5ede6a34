//! A long, thin space whose words can be scattered.

use super::model::Model;

/// The least `max_memory` of a search on disk.
pub const LEAST: usize = 256 << 10;

const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
const INVERSE: u64 = 0xf1de_83e1_9937_733d;

/// Turns a place into its word, and back.
pub type Scatter = [fn(u64) -> u64; 2];

pub const EVENLY: Scatter = [|it| it.wrapping_mul(ODD), |it| it.wrapping_mul(INVERSE)];

/// Interpolation is of no use on these: a few words are far above all the rest.
pub const UNEVENLY: Scatter = [
    |it| u64::from((it as u32).wrapping_mul(ODD as u32)) << 8 | u64::from(it % 64 == 0) << 63,
    |it| ((it >> 8) as u32).wrapping_mul(INVERSE as u32).into(),
];

/// Rows of 10 places, with moves in four directions. Each row has a move back to a far earlier one.
/// With `fan`, place 0 also has moves to that number of places past the last row, which have none.
pub struct Strip<'a> {
    pub rows: usize,
    pub fan: usize,
    pub scatter: Scatter,
    pub on_canonical: &'a (dyn Fn() + Sync),
}

impl Strip<'_> {
    pub fn new(rows: usize, fan: usize) -> Self {
        Self { rows, fan, scatter: EVENLY, on_canonical: &|| {} }
    }
}

impl Model for Strip<'_> {
    fn neighbours(&self, at: usize, emit: &mut dyn FnMut(usize)) {
        let end = 10 * self.rows;
        if at >= end {
            return;
        }
        if at == 0 {
            (end..end + self.fan).for_each(&mut *emit);
        }
        let sideways = [at - usize::from(!at.is_multiple_of(10)), at + usize::from(at % 10 < 9)];
        let back = at.is_multiple_of(10).then_some(at / 3);
        let moves = sideways.into_iter().chain([at.saturating_sub(10), at + 10]).chain(back);
        moves.filter(|&next| next < end).for_each(emit);
    }

    fn canonical(&self, at: usize) -> usize {
        (self.on_canonical)();
        at
    }

    fn pack(&self, at: usize) -> u64 {
        self.scatter[0](at as u64)
    }

    fn unpack(&self, word: u64) -> usize {
        self.scatter[1](word) as usize
    }
}
