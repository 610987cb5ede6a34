//! The workloads of every benchmark, each with its right answer.

#![allow(dead_code, reason = "each benchmark uses a part")]

#[path = "../../tests/support/random.rs"]
mod random;
#[path = "../../examples/spaces/mod.rs"]
mod spaces;

use smallvec::SmallVec;
use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{State, Undirected};

use self::random::Random;
pub use self::spaces::{Hanoi, Pancakes, Sliding};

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
    fn whole(name: &'static str, rules: Rules, start: S, states: u64) -> Self {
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

pub fn pancake_10() -> Sweep<u64, Pancakes> {
    let pancakes = Pancakes::new(10).unwrap();
    let start = pancakes.sorted();
    Sweep::whole("pancake-10", pancakes, start, (1..=10).product())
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
    let mut random = Random(1);
    let mut below = |bound: i32| random.below(bound as usize) as i32;
    let query = |_| {
        let (x, y, dx) = (below(1000), below(1000), below(7) - 3);
        let dy = (3 - dx.abs()) * (2 * below(2) - 1);
        Query { start: (x, y), goal: (x + dx, y + dy), distance: 3 }
    };
    (0..100_000).map(query).collect()
}

/// Random pairs of boards: `count` within the judges' 8 moves, and `count` beyond them.
pub fn solitaire_queries(count: usize) -> [Vec<Query<Solitaire>>; 2] {
    let mut random = Random(2);
    let mut kinds = [Vec::new(), Vec::new()];
    while kinds.iter().any(|kind| kind.len() < count) {
        let (start, goal) = (random.solitaire(), random.solitaire());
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
    let mut random = Random(3);
    let boards = std::iter::repeat_with(|| ToyGrid::from_bits(random.word() as u16));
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

/// The neighbours as pathfinding takes them. `N` is the most that a state has.
#[inline]
pub fn listed<S: State<Rules>, Rules, const N: usize>(state: &S, rules: &Rules) -> SmallVec<[S; N]>
where
    [S; N]: smallvec::Array<Item = S>,
{
    let mut list = SmallVec::new();
    state.neighbours(rules, |next| list.push(next));
    list
}
