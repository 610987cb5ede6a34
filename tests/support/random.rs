//! A seeded generator (SplitMix64), so that every run sees the same cases.

use statewave::puzzles::{Cell, Solitaire};

pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let word = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        word ^ word >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    pub fn solitaire(&mut self) -> Solitaire {
        loop {
            let mut coordinate = || self.below(8) as u8 + 1;
            let pegs = [(); 4].map(|()| Cell::new(coordinate(), coordinate()));
            if let Ok(board) = Solitaire::new(pegs) {
                return board;
            }
        }
    }
}
