//! The checker, with a broken model for each law.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use statewave::puzzles::{Solitaire, ToyGrid};
use statewave::{
    Coverage, Labelled, Law, Packed, Ranked, Reversible, State, Undirected, Violation, check,
};

#[path = "../examples/spaces/mod.rs"]
mod spaces;

/// Steps of ±1 from −50 to 50, with x equivalent to −x. Each mistake shows at 20.
struct Line {
    mistake: Option<Mistake>,
    calls: Cell<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mistake {
    Flickers,
    Shuffles,
    NotIdempotent,
    NotSymmetric,
    MissingPredecessor,
    ExtraPredecessor,
    UnnamedMove,
    ImaginaryMove,
    RankTooHigh,
    SharedRank,
    WrongUnrank,
    SharedWord,
    WrongUnpack,
}

impl Line {
    fn has(&self, mistake: Mistake, x: i32) -> bool {
        self.mistake == Some(mistake) && x.abs() == 20
    }
}

fn steps(x: i32) -> Vec<i32> {
    [x - 1, x + 1].into_iter().filter(|next| next.abs() <= 50).collect()
}

impl State<Line> for i32 {
    fn neighbours(&self, line: &Line, emit: impl FnMut(Self)) {
        let mut next = steps(*self);
        let on_odd_call = line.calls.replace(line.calls.get() + 1) % 2 == 1;
        if line.has(Mistake::Flickers, *self) && on_odd_call {
            next.pop();
        } else if line.has(Mistake::Shuffles, *self) && on_odd_call {
            next.reverse();
        } else if line.has(Mistake::NotSymmetric, *self) && *self < 0 {
            next.push(-30);
        }
        next.into_iter().for_each(emit);
    }

    fn canonical(self, line: &Line) -> Self {
        if line.has(Mistake::NotIdempotent, self) { -self } else { self.abs() }
    }
}

impl Reversible<Line> for i32 {
    fn predecessors(&self, line: &Line, emit: impl FnMut(Self)) {
        let mut previous = steps(*self);
        if line.has(Mistake::MissingPredecessor, *self) {
            previous.retain(|x| x.abs() > 20);
        } else if line.has(Mistake::ExtraPredecessor, *self) {
            previous.push(0);
        }
        previous.into_iter().for_each(emit);
    }
}

impl Labelled<Line> for i32 {
    type Move = ();

    fn moves(&self, line: &Line, mut emit: impl FnMut((), Self)) {
        let mut next = steps(*self);
        if line.has(Mistake::UnnamedMove, *self) {
            next.remove(0);
        } else if line.has(Mistake::ImaginaryMove, *self) {
            next.push(0);
        }
        next.into_iter().rev().for_each(|next| emit((), next));
    }
}

impl Ranked<Line> for i32 {
    fn size(_: &Line) -> u64 {
        51
    }

    fn rank(&self, line: &Line) -> u64 {
        match *self {
            x if line.has(Mistake::RankTooHigh, x) => 51,
            x if line.has(Mistake::SharedRank, x) => 3,
            x => x as u64,
        }
    }

    fn unrank(rank: u64, line: &Line) -> Self {
        rank as i32 + i32::from(line.has(Mistake::WrongUnrank, rank as i32))
    }
}

impl Packed<Line> for i32 {
    type Word = u32;

    fn pack(&self, line: &Line) -> u32 {
        if line.has(Mistake::SharedWord, *self) { 3 } else { *self as u32 }
    }

    fn unpack(word: u32, line: &Line) -> Self {
        word as i32 + i32::from(line.has(Mistake::WrongUnpack, word as i32))
    }
}

fn check_line(mistake: Option<Mistake>, sample: usize) -> Result<Coverage, Violation<i32>> {
    let line = Line { mistake, calls: Cell::new(0) };
    check(&line, [0])
        .reversible()
        .labelled()
        .ranked()
        .packed()
        .goal(|x| x % 7 == 0)
        .sample_size(sample)
        .run()
}

#[test]
fn a_sound_model_passes_and_says_how_much_was_seen() {
    let coverage = |sample| check_line(None, sample).map(|it| (it.states, it.is_complete)).unwrap();
    assert_eq!([1000, 101, 100].map(coverage), [(101, true), (101, true), (100, false)]);
}

#[test]
fn each_mistake_breaks_its_law_and_is_shown_by_its_states() {
    for (mistake, law, states) in [
        (Mistake::Flickers, Law::Repeatable, &[-20, -19][..]),
        (Mistake::Shuffles, Law::Repeatable, &[-20]),
        (Mistake::NotIdempotent, Law::CanonicalIdempotent, &[-20, 20, -20]),
        (Mistake::NotSymmetric, Law::CanonicalMerges, &[-20, 20, 30]),
        (Mistake::MissingPredecessor, Law::Predecessors, &[-19, -20]),
        (Mistake::ExtraPredecessor, Law::Predecessors, &[-20, 0]),
        (Mistake::UnnamedMove, Law::Moves, &[-20, -21]),
        (Mistake::ImaginaryMove, Law::Moves, &[-20, 0]),
        (Mistake::RankTooHigh, Law::Ranks, &[20]),
        (Mistake::SharedRank, Law::Ranks, &[20, 3]),
        (Mistake::WrongUnrank, Law::Ranks, &[20, 21]),
        (Mistake::SharedWord, Law::Packing, &[20, 3]),
        (Mistake::WrongUnpack, Law::Packing, &[20, 21]),
    ] {
        let violation = check_line(Some(mistake), 1000).unwrap_err();
        assert_eq!((violation.law(), violation.states()), (law, states), "{violation}");
    }
}

#[test]
fn a_goal_without_the_symmetry_is_reported_in_full() {
    let line = Line { mistake: None, calls: Cell::new(0) };
    let violation = check(&line, [0]).goal(|&x| x == 5).run().unwrap_err();
    assert_eq!(violation.law(), Law::Goal);
    assert!(violation.to_string().contains("\n  A = -5\n  B = 5\nlikely cause: "), "{violation}");
}

/// A place on a ring, with a count of moves that `Eq` ignores.
#[derive(Clone, Debug)]
struct Traveller<const HASH_MOVES: bool> {
    place: u8,
    moves: u8,
}

impl<const HASH_MOVES: bool> PartialEq for Traveller<HASH_MOVES> {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl<const HASH_MOVES: bool> Eq for Traveller<HASH_MOVES> {}

impl<const HASH_MOVES: bool> Hash for Traveller<HASH_MOVES> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.place, HASH_MOVES.then_some(self.moves)).hash(hasher);
    }
}

/// The rules are the most moves that it may make.
impl<const HASH_MOVES: bool> State<u8> for Traveller<HASH_MOVES> {
    fn neighbours(&self, &fuel: &u8, mut emit: impl FnMut(Self)) {
        if self.moves < fuel {
            emit(Self { place: (self.place + 1) % 10, moves: self.moves + 1 });
        }
    }
}

impl<const HASH_MOVES: bool> Undirected<u8> for Traveller<HASH_MOVES> {}

#[test]
fn eq_must_agree_with_hash_and_with_the_moves() {
    assert!(check(&99, [Traveller::<false> { place: 0, moves: 0 }]).run().is_ok());

    let violation = check(&99, [Traveller::<true> { place: 0, moves: 0 }]).run().unwrap_err();
    assert_eq!(violation.law(), Law::EqAndHash);
    assert_eq!(violation.states().iter().map(|it| it.moves).collect::<Vec<_>>(), [0, 10]);

    let violation = check(&10, [Traveller::<false> { place: 0, moves: 0 }]).run().unwrap_err();
    assert!(violation.to_string().contains("leaves out a field that the moves depend on"));
}

#[test]
fn a_state_must_equal_its_clone() {
    #[derive(Clone, Debug, PartialEq)]
    struct Float(f64);

    impl Eq for Float {}

    impl Hash for Float {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.to_bits().hash(hasher);
        }
    }

    impl State for Float {
        fn neighbours(&self, _: &(), _: impl FnMut(Self)) {}
    }

    assert_eq!(check(&(), [Float(f64::NAN)]).run().unwrap_err().law(), Law::EqAndHash);
}

#[test]
fn a_one_way_ring_is_not_undirected() {
    let violation = check(&99, [Traveller::<false> { place: 0, moves: 0 }]).undirected().run();
    assert_eq!(violation.unwrap_err().law(), Law::Undirected);
}

mod heap_size {
    use std::collections::BTreeSet;
    use std::fmt::Debug;
    use std::rc::Rc;

    use smallvec::SmallVec;

    use super::*;

    /// States with no moves, and the `heap_size` that is declared for them.
    struct Declared<S>(fn(&S) -> usize);

    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    struct Holds<S>(S);

    impl<S: Clone + Eq + Hash> State<Declared<S>> for Holds<S> {
        fn neighbours(&self, _: &Declared<S>, _: impl FnMut(Self)) {}

        fn heap_size(&self, declared: &Declared<S>) -> usize {
            declared.0(&self.0)
        }
    }

    /// The state that is blamed, if any.
    fn blamed<S: Clone + Debug + Eq + Hash>(states: &[S], size: fn(&S) -> usize) -> Option<S> {
        let rules = Declared(size);
        let model = || check(&rules, states.iter().cloned().map(Holds));
        model().run().expect("the law is checked only when it is asked for");
        let violation = model().heap_size().run().err()?;
        assert_eq!(violation.law(), Law::HeapSize);
        Some(violation.states()[0].0.clone())
    }

    #[test]
    fn the_default_fails_on_a_state_that_owns_memory() {
        assert_eq!(blamed(&[vec![], vec![1_u8]], |_| 0), Some(vec![1]));
        assert!(blamed(&[(7, "a".to_owned())], |_| 0).is_some());
        assert!(blamed(&[vec![(1_u8, 2_u8)]], |_| 0).is_some());
        assert!(blamed(&[("borrowed", vec![Some(true)])], |_| 0).is_some());
        assert!(blamed(&[BTreeSet::from([1])], |_| 0).is_some());
        assert!(blamed(&[Box::new((1, 2))], |_| 0).is_some());
        assert!(blamed(&[SmallVec::<[u8; 2]>::from_slice(&[1, 2, 3])], |_| 0).is_some());
    }

    #[test]
    fn a_size_that_leaves_something_out_fails() {
        assert!(blamed(&[vec![1_u64, 2]], Vec::len).is_some());
        assert!(blamed(&[("a".to_owned(), vec![1_u8])], |both| both.0.len()).is_some());
        assert!(blamed(&[vec![vec![0_u8; 100]]], |rows| 24 * rows.len()).is_some());
    }

    #[test]
    fn a_right_size_passes_though_some_states_own_nothing() {
        assert_eq!(blamed(&[vec![], vec![1_u64, 2]], |list| 8 * list.capacity()), None);
        assert_eq!(blamed(&[vec![], vec![(1_u8, 2_u8)]], |list| 2 * list.capacity()), None);
        assert_eq!(blamed(&[None, Some(Box::new(1_u8))], |it| it.iter().len()), None);
    }

    #[test]
    fn inline_borrowed_and_shared_data_need_no_size() {
        assert_eq!(blamed(&[([7_u64; 9], 3_usize)], |_| 0), None);
        assert_eq!(blamed(&[("borrowed", &[(1, 2)][..])], |_| 0), None);
        assert_eq!(blamed(&[(5_u32, Rc::<str>::from("shared"))], |_| 0), None);
        assert_eq!(blamed(&[Rc::new(vec![1_u32, 2])], |_| 0), None);
        assert_eq!(blamed(&[SmallVec::<[u8; 4]>::from_slice(&[1, 2, 3])], |_| 0), None);
        assert_eq!(blamed(&[String::new()], |_| 0), None);
    }
}

#[test]
fn the_bundled_spaces_keep_every_law() {
    fn passes<Rules>(rules: &Rules, start: u64) -> usize
    where
        u64: Undirected<Rules> + Ranked<Rules> + Packed<Rules>,
    {
        check(rules, [start]).undirected().ranked().packed().sample_size(1100).run().unwrap().states
    }
    use spaces::*;

    let (board, stack) = (Sliding::new(4, 4).unwrap(), Pancakes::new(16).unwrap());
    assert_eq!(passes(&board, board.solved()), 1100);
    assert_eq!(passes(&stack, stack.sorted()), 1100);
    assert_eq!(passes(&HanoiUpToSymmetry(Hanoi::new(5).unwrap()), Hanoi::START), 1024);
    assert_eq!(passes(&Cube::pocket(PocketCube::QuarterTurns), Cube::SOLVED), 1100);
    assert_eq!(passes(&Cube::corners(), Cube::SOLVED), 1100);
    let by_pieces = check(&PocketCube::HalfTurns, [PocketCube::SOLVED]).undirected().packed();
    assert_eq!(by_pieces.sample_size(1100).run().unwrap().states, 1100);

    let toys =
        check(&(), [ToyGrid::from_bits(0b111)]).undirected().labelled().ranked().packed().run();
    assert_eq!(toys.unwrap().states, 560);
    let pegs: Solitaire = "1 1 1 2 2 1 2 2".parse().unwrap();
    assert_eq!(
        check(&(), [pegs]).undirected().labelled().ranked().packed().run().unwrap().states,
        10_000
    );
}
