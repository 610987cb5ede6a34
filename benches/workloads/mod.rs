//! The workloads of every benchmark, each with its right answer.

#![allow(dead_code, unused_imports, reason = "each benchmark uses a part")]

mod arrays;
#[path = "../../tests/support/boards.rs"]
mod boards;
#[cfg(feature = "derive")]
#[path = "../../examples/two_phase/commit.rs"]
pub mod commit;
mod commit_in_vecs;
mod klotski;
mod manhattan;
pub mod maps;
mod sokoban;
#[path = "../../examples/spaces/mod.rs"]
mod spaces;
mod terrain;
mod two_phase;

use fastrand::Rng;
use smallvec::SmallVec;
use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{Ranked, State, Undirected};

pub use self::arrays::{CornerArrays, TallStack};
use self::boards::random_solitaire;
pub use self::commit_in_vecs::Commit;
use self::klotski::Klotski;
pub use self::manhattan::{Board, Manhattan};
pub use self::sokoban::Sokoban;
pub use self::spaces::{Cube, Hanoi, Pancakes, Sliding, patterns};
pub use self::terrain::Terrain;
use self::two_phase::TwoPhase;

/// Visiting everything within reach of a start.
pub struct Sweep<S, Rules> {
    pub name: &'static str,
    pub rules: Rules,
    pub start: S,
    pub max_depth: Option<usize>,
    /// The states visited, and how many of them lie short of `max_depth`.
    pub states: u64,
    pub expanded: u64,
}

impl<S, Rules> Sweep<S, Rules> {
    pub fn whole(name: &'static str, rules: Rules, start: S, states: u64) -> Self {
        Self { name, rules, start, max_depth: None, states, expanded: states }
    }
}

/// Eight toys: 16 choose 8.
pub fn toy() -> Sweep<ToyGrid, ()> {
    Sweep::whole("toy", (), ToyGrid::from_bits(0x00ff), 12_870)
}

/// 64 choose 4.
pub fn solitaire() -> Sweep<Solitaire, ()> {
    Sweep::whole("solitaire", (), "1 1 1 2 2 1 2 2".parse().unwrap(), 635_376)
}

fn pancakes(name: &'static str, count: u32) -> Sweep<u64, Pancakes> {
    let pancakes = Pancakes::new(count).unwrap();
    let start = pancakes.sorted();
    Sweep::whole(name, pancakes, start, (1..=count.into()).product())
}

pub fn pancake_10() -> Sweep<u64, Pancakes> {
    pancakes("pancake-10", 10)
}

pub fn pancake_11() -> Sweep<u64, Pancakes> {
    pancakes("pancake-11", 11)
}

/// 8! orders of the pieces, times 3^7 twists.
pub fn corners() -> Sweep<u64, Cube> {
    Sweep::whole("corners", Cube::corners(), Cube::SOLVED, 88_179_840)
}

pub fn corners_as_arrays() -> Sweep<[u8; 8], CornerArrays> {
    Sweep::whole("corners as arrays", CornerArrays, Ranked::unrank(0, &CornerArrays), 88_179_840)
}

/// With `n` managers there are 6^n + 4^n + 2^n states.
pub fn two_phase_6() -> Sweep<TwoPhase<6>, ()> {
    Sweep::whole("two-phase-6", (), TwoPhase::START, 50_816)
}

pub fn two_phase_9() -> Sweep<TwoPhase<9>, ()> {
    Sweep::whole("two-phase-9", (), TwoPhase::START, 10_340_352)
}

pub fn two_phase_structs() -> Sweep<Commit, ()> {
    Sweep::whole("two-phase-8 in Vecs", (), Commit::start(8), 1_745_408)
}

/// The 24-puzzle, with a byte for each cell.
pub struct Tiles;

impl State<Tiles> for [u8; 25] {
    #[inline]
    fn neighbours(&self, _: &Tiles, mut emit: impl FnMut(Self)) {
        let blank = self.iter().position(|&tile| tile == 0).unwrap();
        let (row, column) = (blank / 5, blank % 5);
        for (is_open, step) in [(row > 0, -5), (row < 4, 5), (column > 0, -1), (column < 4, 1)] {
            if is_open {
                let mut next = *self;
                next.swap(blank, blank.wrapping_add_signed(step));
                emit(next);
            }
        }
    }
}

/// To depth 18, from a corner.
pub fn tiles() -> Sweep<[u8; 25], Tiles> {
    let start = std::array::from_fn(|cell| cell as u8);
    Sweep {
        max_depth: Some(18),
        expanded: 2_430_565,
        ..Sweep::whole("tiles", Tiles, start, 5_451_691)
    }
}

/// Mirror images count apart.
pub fn klotski() -> Sweep<[u32; 10], Klotski> {
    Sweep::whole("klotski", Klotski, Klotski::start(), 25_955)
}

/// A row of this many places. A move is a step either way.
pub struct Corridor(u32);

impl State<Corridor> for u32 {
    #[inline]
    fn neighbours(&self, corridor: &Corridor, mut emit: impl FnMut(Self)) {
        if *self > 0 {
            emit(self - 1);
        }
        if self + 1 < corridor.0 {
            emit(self + 1);
        }
    }
}

/// From one end, so that each layer is one state.
pub fn corridor() -> Sweep<u32, Corridor> {
    Sweep::whole("corridor", Corridor(10_000), 0, 10_000)
}

/// A corridor whose ends are joined, so that each layer is two states.
pub struct Ring(u32);

impl State<Ring> for u32 {
    #[inline]
    fn neighbours(&self, &Ring(places): &Ring, mut emit: impl FnMut(Self)) {
        emit(if *self == 0 { places - 1 } else { self - 1 });
        emit(if self + 1 == places { 0 } else { self + 1 });
    }
}

pub fn ring() -> Sweep<u32, Ring> {
    Sweep::whole("ring", Ring(3000), 0, 3000)
}

/// The moves of each node, as users' graphs have them.
pub struct Lists(Vec<[u32; 3]>);

impl State<Lists> for u32 {
    #[inline]
    fn neighbours(&self, lists: &Lists, emit: impl FnMut(Self)) {
        lists.0[*self as usize].into_iter().for_each(emit);
    }
}

/// Each node has two random moves, and one that makes the graph connected.
pub fn random_graph() -> Sweep<u32, Lists> {
    let mut random = Rng::with_seed(4);
    let moves = (0..3000).map(|node| [(node + 1) % 3000, random.u32(..3000), random.u32(..3000)]);
    Sweep::whole("random graph", Lists(moves.collect()), 0, 3000)
}

/// The counts are sums of OEIS A089484.
pub fn fifteen_23() -> Sweep<u64, Sliding> {
    let rules = Sliding::new(4, 4).unwrap();
    let (start, states, expanded) = (rules.solved(), 23_102_481, 12_318_701);
    Sweep { name: "fifteen-23", rules, start, max_depth: Some(23), states, expanded }
}

pub fn hanoi_12() -> Sweep<u64, Hanoi> {
    Sweep::whole("hanoi-12", Hanoi::new(12).unwrap(), Hanoi::START, 4_u64.pow(12))
}

pub fn hanoi_14() -> Sweep<u64, Hanoi> {
    Sweep::whole("hanoi-14", Hanoi::new(14).unwrap(), Hanoi::START, 4_u64.pow(14))
}

/// Hanoi, where most moves change a low digit of the rank, with its number of moves. Each of the six
/// pairs of pegs has a move, unless both are empty.
pub fn near(discs: u32) -> (Sweep<u64, Hanoi>, u64) {
    let states = 4_u64.pow(discs);
    let sweep = Sweep::whole("near", Hanoi::new(discs).unwrap(), Hanoi::START, states);
    (sweep, 6 * (states - 2_u64.pow(discs)))
}

/// The numbers of this many bits, each with six neighbours that lie anywhere.
pub struct Scattered(u32);

impl State<Scattered> for u64 {
    #[inline]
    fn neighbours(&self, &Scattered(bits): &Scattered, mut emit: impl FnMut(Self)) {
        // A congruential generator of full period, so this move alone reaches every state.
        emit(self.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1) & ((1 << bits) - 1));
        for salt in 1..6 {
            let mixed = (self << 3 | salt).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            emit((mixed ^ mixed >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> (64 - bits));
        }
    }
}

impl Ranked<Scattered> for u64 {
    fn size(&Scattered(bits): &Scattered) -> u64 {
        1 << bits
    }

    #[inline]
    fn rank(&self, _: &Scattered) -> u64 {
        *self
    }

    #[inline]
    fn unrank(rank: u64, _: &Scattered) -> Self {
        rank
    }
}

/// A space as large as [`near`]'s, with its number of moves.
pub fn scattered(power_of_4: u32) -> (Sweep<u64, Scattered>, u64) {
    let states = 4_u64.pow(power_of_4);
    (Sweep::whole("scattered", Scattered(2 * power_of_4), 0, states), 6 * states)
}

/// A lock of six wheels, each with the letters a to h. A move turns one wheel one step.
pub struct LetterLock;

impl State<LetterLock> for String {
    fn neighbours(&self, _: &LetterLock, mut emit: impl FnMut(Self)) {
        for (wheel, letter) in self.bytes().enumerate() {
            for turn in [1, 7] {
                let mut word = self.clone().into_bytes();
                word[wheel] = b'a' + (letter - b'a' + turn) % 8;
                emit(String::from_utf8(word).expect("the letters are ASCII"));
            }
        }
    }
}

impl Undirected<LetterLock> for String {}

pub fn words() -> Sweep<String, LetterLock> {
    Sweep::whole("words", LetterLock, "aaaaaa".to_owned(), 8_u64.pow(6))
}

pub struct Query<S> {
    pub start: S,
    pub goal: S,
    pub distance: usize,
}

/// An endless grid.
pub struct Plane;

impl State<Plane> for (i32, i32) {
    #[inline]
    fn neighbours(&self, _: &Plane, emit: impl FnMut(Self)) {
        let (x, y) = *self;
        [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].into_iter().for_each(emit);
    }
}

/// Goals three steps away on the plane, so that a query visits 14 to 25 states.
pub fn tiny() -> Vec<Query<(i32, i32)>> {
    let mut random = Rng::with_seed(1);
    let mut below = |bound: i32| random.usize(..bound as usize) as i32;
    let query = |_| {
        let (x, y, dx) = (below(1000), below(1000), below(7) - 3);
        let dy = (3 - dx.abs()) * (2 * below(2) - 1);
        Query { start: (x, y), goal: (x + dx, y + dy), distance: 3 }
    };
    (0..100_000).map(query).collect()
}

/// Square cells with walls between them. Each has a bit for each of [`Maze::STEPS`] that is open.
pub struct Maze([[u8; Maze::SIDE]; Maze::SIDE]);

impl Maze {
    const SIDE: usize = 71;
    const STEPS: [(u8, (i32, i32)); 4] = [(1, (-1, 0)), (2, (1, 0)), (4, (0, -1)), (8, (0, 1))];

    #[inline]
    pub fn steps(&self, (x, y): (i32, i32)) -> impl Iterator<Item = (i32, i32)> + use<> {
        let open = self.0[x as usize][y as usize];
        let steps = Self::STEPS.into_iter().filter(move |(bit, _)| open & bit != 0);
        steps.map(move |(_, (dx, dy))| (x + dx, y + dy))
    }
}

/// A maze of 5,041 cells with loops, from corner to corner.
///
/// Each cell opens towards the start on one side or on both. So a cell is `x + y` steps away, and
/// the goal is the last to be found.
pub fn grid() -> (Maze, Query<(i32, i32)>) {
    let (mut random, mut open) = (Rng::with_seed(5), [[0; Maze::SIDE]; Maze::SIDE]);
    for (x, y) in (0..Maze::SIDE).flat_map(|x| (0..Maze::SIDE).map(move |y| (x, y))) {
        let sides = 1 + random.usize(..3);
        if x > 0 && (y == 0 || sides & 1 != 0) {
            open[x][y] |= 1;
            open[x - 1][y] |= 2;
        }
        if y > 0 && (x == 0 || sides & 2 != 0) {
            open[x][y] |= 4;
            open[x][y - 1] |= 8;
        }
    }
    let last = Maze::SIDE as i32 - 1;
    (Maze(open), Query { start: (0, 0), goal: (last, last), distance: 2 * last as usize })
}

/// Random pairs of boards: `count` within the judges' 8 moves, and `count` beyond them.
pub fn solitaire_queries(count: usize) -> [Vec<Query<Solitaire>>; 2] {
    let mut random = Rng::with_seed(2);
    let mut kinds = [Vec::new(), Vec::new()];
    while kinds.iter().any(|kind| kind.len() < count) {
        let (start, goal) = (random_solitaire(&mut random), random_solitaire(&mut random));
        let distance = pathfinding_distance::<_, 16>(&start, &goal);
        let kind = &mut kinds[usize::from(distance > Solitaire::JUDGE_MAX_DEPTH)];
        if kind.len() < count {
            kind.push(Query { start, goal, distance });
        }
    }
    kinds
}

/// Eight toys moved to eight random cells.
pub fn toy_queries(count: usize) -> Vec<Query<ToyGrid>> {
    let mut random = Rng::with_seed(3);
    let boards = std::iter::repeat_with(|| ToyGrid::from_bits(random.u16(..)));
    let boards: Vec<_> = boards.filter(|board| board.toy_count() == 8).take(2 * count).collect();
    let query = |pair: &[ToyGrid]| {
        let distance = pathfinding_distance::<_, 24>(&pair[0], &pair[1]);
        Query { start: pair[0], goal: pair[1], distance }
    };
    boards.chunks(2).map(query).collect()
}

pub fn pathfinding_distance<S: Undirected, const N: usize>(start: &S, goal: &S) -> usize
where
    [S; N]: smallvec::Array<Item = S>,
{
    let next = |state: &S| listed::<_, _, N>(state, &());
    let path = pathfinding::directed::bfs::bfs_bidirectional(start, goal, next, next);
    path.expect("both puzzles are connected").len() - 1
}

/// The neighbours as pathfinding takes them, in canonical form. `N` is the most that a state has.
#[inline]
pub fn listed<S: State<Rules>, Rules, const N: usize>(state: &S, rules: &Rules) -> SmallVec<[S; N]>
where
    [S; N]: smallvec::Array<Item = S>,
{
    let mut list = SmallVec::new();
    state.neighbours(rules, |next| list.push(next.canonical(rules)));
    list
}
