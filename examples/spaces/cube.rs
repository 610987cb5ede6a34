//! The corners of the Rubik's cube, and the 2×2×2 pocket cube, which is those with one held still.

use statewave::rank::Permutations;
use statewave::{Ranked, State, Undirected};

/// A byte a corner position: 4 times the piece that is there, plus its twist.
///
/// Positions 0 to 3 run round the top face, and 4, 5, 7 and 6 lie below them.
pub type Corners = [u8; 8];

const SOLVED: Corners = [0, 4, 8, 12, 16, 20, 24, 28];

/// The positions round a face, and the twist that a turn gives the piece that arrives at each.
type Face = ([usize; 4], [u8; 4]);

/// Top, right and front, which leave position 7 alone. Then bottom, left and back.
pub const FACES: [Face; 6] = [
    ([0, 1, 2, 3], [0; 4]),
    ([0, 3, 6, 4], [2, 1, 2, 1]),
    ([0, 4, 5, 1], [1, 2, 1, 2]),
    ([4, 6, 7, 5], [0; 4]),
    ([1, 5, 7, 2], [1, 2, 1, 2]),
    ([2, 7, 6, 3], [1, 2, 1, 2]),
];

#[inline]
fn turn(before: Corners, &(ring, twists): &Face) -> Corners {
    let mut after = before;
    for at in 0..4 {
        let corner = before[ring[(at + 3) % 4]];
        after[ring[at]] = corner / 4 * 4 + (corner % 4 + twists[at]) % 3;
    }
    after
}

#[inline]
pub fn turns(
    corners: Corners,
    faces: &[Face],
    has_half_turns: bool,
    mut emit: impl FnMut(Corners),
) {
    for face in faces {
        let quarter = turn(corners, face);
        let half = turn(quarter, face);
        emit(quarter);
        emit(turn(half, face));
        if has_half_turns {
            emit(half);
        }
    }
}

/// The pocket cube, turned piece by piece. A state is the bytes of its corners, lowest first.
///
/// Those are the words in its folders on disk, so they must not change.
#[derive(Clone, Copy, PartialEq)]
pub enum PocketCube {
    /// A half turn is one move.
    HalfTurns,
    /// A half turn is two moves.
    QuarterTurns,
}

impl PocketCube {
    pub const SOLVED: u64 = u64::from_le_bytes(SOLVED);
}

impl State<PocketCube> for u64 {
    #[inline]
    fn neighbours(&self, metric: &PocketCube, mut emit: impl FnMut(Self)) {
        let has_half_turns = *metric == PocketCube::HalfTurns;
        turns(self.to_le_bytes(), &FACES[..3], has_half_turns, |to| emit(Self::from_le_bytes(to)));
    }
}

impl Undirected<PocketCube> for u64 {}

/// Either cube, turned by two move tables. A state is its rank.
///
/// What a turn does to the order of the pieces does not depend on their twists, nor the other way
/// round. So the rank is `order * twists + twist`, and each part has a small table of its own.
pub struct Cube {
    moves: usize,
    /// The number of ways to twist the pieces.
    twists: u32,
    /// A row for each order, and in it the order after each move, times `twists`.
    order_after: Vec<u32>,
    /// A row for each twist, and in it the twist after each move.
    twist_after: Vec<u16>,
}

impl Cube {
    pub const SOLVED: u64 = 0;

    /// The Rubik's cube's eight corners, under all 18 turns.
    pub fn corners() -> Self {
        Self::tabulate(8, &FACES, true)
    }

    pub fn pocket(metric: PocketCube) -> Self {
        Self::tabulate(7, &FACES[..3], metric == PocketCube::HalfTurns)
    }

    /// Turning `faces` must move only the first `pieces` positions.
    fn tabulate(pieces: usize, faces: &[Face], has_half_turns: bool) -> Self {
        let orders = Permutations::new(pieces).expect("there are few pieces");
        // Twists add up to whole turns, so the last piece's follows from the others'.
        let twists = 3_u32.pow(pieces as u32 - 1);

        let mut order_after = Vec::new();
        for order in 0..orders.count() {
            let mut corners = SOLVED;
            let placed = orders.unrank(order).expect("the order is below the count");
            corners.iter_mut().zip(placed).for_each(|(corner, piece)| *corner = 4 * piece);
            turns(corners, faces, has_half_turns, |to| {
                let order = orders.rank(to[..pieces].iter().map(|corner| corner / 4));
                order_after.push(order.expect("a turn keeps the pieces") as u32 * twists);
            });
        }

        let mut twist_after = Vec::new();
        for twist in 0..twists {
            let mut corners = [0; 8];
            for (corner, digit) in corners[..pieces - 1].iter_mut().zip(0..) {
                *corner = (twist / 3_u32.pow(digit) % 3) as u8;
            }
            corners[pieces - 1] = (3 - corners.iter().sum::<u8>() % 3) % 3;
            turns(corners, faces, has_half_turns, |to| {
                let digits = to[..pieces - 1].iter().rev();
                twist_after.push(digits.fold(0, |twist, &digit| 3 * twist + u16::from(digit)));
            });
        }
        Self { moves: twist_after.len() / twists as usize, twists, order_after, twist_after }
    }
}

impl State<Cube> for u64 {
    #[inline]
    fn neighbours(&self, cube: &Cube, mut emit: impl FnMut(Self)) {
        let (order, twist) = (*self as u32 / cube.twists, *self as u32 % cube.twists);
        let orders = &cube.order_after[order as usize * cube.moves..][..cube.moves];
        let twists = &cube.twist_after[twist as usize * cube.moves..][..cube.moves];
        for (&order, &twist) in orders.iter().zip(twists) {
            emit(u64::from(order) + u64::from(twist));
        }
    }
}

impl Undirected<Cube> for u64 {}

impl Ranked<Cube> for u64 {
    fn size(cube: &Cube) -> u64 {
        (cube.order_after.len() / cube.moves) as u64 * u64::from(cube.twists)
    }

    #[inline]
    fn rank(&self, _: &Cube) -> u64 {
        *self
    }

    #[inline]
    fn unrank(rank: u64, _: &Cube) -> Self {
        rank
    }
}
