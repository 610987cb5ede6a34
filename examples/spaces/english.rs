//! Peg solitaire on the English board of 33 holes, up to its eight symmetries.

use statewave::State;

/// A state is a bit a hole, at `8 * row + column`. A jump takes a peg, so no move can be undone.
pub struct English;

/// The cross within seven rows and columns. The empty eighth column keeps jumps within a row.
const HOLES: u64 = 0x001c_1c7f_7f7f_1c1c;

impl English {
    /// A peg in every hole but the centre.
    pub const START: u64 = HOLES & !(1 << 27);
}

/// Swaps rows with columns, by exchanging blocks of 4, 2 and 1 across the diagonal.
#[inline]
fn transpose(pegs: u64) -> u64 {
    let steps =
        [(28, 0x0000_0000_f0f0_f0f0), (14, 0x0000_cccc_0000_cccc), (7, 0x00aa_00aa_00aa_00aa)];
    steps.into_iter().fold(pegs, |pegs, (shift, above)| {
        let differing = (pegs ^ pegs >> shift) & above;
        pegs ^ differing ^ differing << shift
    })
}

impl State<English> for u64 {
    #[inline]
    fn neighbours(&self, _: &English, mut emit: impl FnMut(Self)) {
        let (pegs, empty) = (*self, HOLES & !self);
        for step in [1, 8] {
            // Three holes in a line, with a peg in the middle and at exactly one end.
            let mut lowest =
                pegs >> step & (pegs & empty >> (2 * step) | empty & pegs >> (2 * step));
            while lowest != 0 {
                emit(pegs ^ (1 | 1 << step | 1 << (2 * step)) << lowest.trailing_zeros());
                lowest &= lowest - 1;
            }
        }
    }

    #[inline]
    fn canonical(self, _: &English) -> Self {
        let upside_down = |pegs: u64| pegs.swap_bytes() >> 8;
        let half_turned = self.reverse_bits() >> 9;
        let images = [self, half_turned, transpose(self), transpose(half_turned)];
        images.into_iter().fold(self, |least, pegs| least.min(pegs).min(upside_down(pegs)))
    }
}
