//! Solitaire's moves and text.

use fastrand::Rng;
use statewave::puzzles::{Cell, Solitaire};
use statewave::{Labelled, Outcome, Ranked, Search, State};

use crate::support::boards::random_solitaire;

/// The rules as the judges word them.
fn moves_by_the_book(board: Solitaire) -> Vec<(Cell, Cell, bool, Solitaire)> {
    let pegs = board.pegs();
    let mut moves = Vec::new();
    for from in pegs {
        for (down, right) in [(-1, 0), (1, 0), (0, -1), (0, 1)] {
            let beyond = |cell: Cell| {
                Cell::new(
                    cell.row.wrapping_add_signed(down),
                    cell.column.wrapping_add_signed(right),
                )
            };
            let is_jump = pegs.contains(&beyond(from));
            let to = if is_jump { beyond(beyond(from)) } else { beyond(from) };
            let on_board = [to.row, to.column].iter().all(|at| (1..=8).contains(at));
            if on_board && !pegs.contains(&to) {
                let moved = pegs.map(|peg| if peg == from { to } else { peg });
                moves.push((from, to, is_jump, Solitaire::new(moved).unwrap()));
            }
        }
    }
    moves.sort();
    moves
}

#[test]
fn all_635_376_boards_are_reached_and_a_sample_has_exactly_the_moves_of_the_rules() {
    let mut search = Search::new(&());
    let check = |board: &Solitaire| {
        if !board.bits().is_multiple_of(23) {
            return false;
        }
        let (mut named, mut plain) = (Vec::new(), Vec::new());
        board.moves(&(), |name, next| named.push((name.from(), name.to(), name.is_jump(), next)));
        board.neighbours(&(), |next| plain.push(next));
        assert!(named.iter().map(|step| step.3).eq(plain));
        named.sort();
        assert_eq!(named, moves_by_the_book(*board));
        false
    };
    assert_eq!(
        search.bfs([random_solitaire(&mut Rng::with_seed(1))], check).unwrap(),
        Outcome::Unreachable
    );
    assert_eq!(search.statistics().visited, 64 * 63 * 62 * 61 / 24);
}

#[test]
fn a_jump_says_so() {
    let [start, goal] = ["1 1 2 1 8 7 8 8", "2 1 3 1 8 7 8 8"].map(|text| text.parse().unwrap());
    let path = statewave::bidirectional_bfs::<_, Solitaire>(&(), start, goal).unwrap();
    let moves = path.path().unwrap().moves(&()).unwrap();
    assert_eq!(moves[0].to_string(), "(1,1) jumps down to (3,1)");
}

#[test]
fn a_board_reads_back_from_its_text_its_bits_and_its_pegs_in_any_order() {
    let mut random = Rng::with_seed(2);
    for _ in 0..1000 {
        let board = random_solitaire(&mut random);
        let [a, b, c, d] = board.pegs();
        assert_eq!(Solitaire::new([c, a, d, b]), Ok(board));
        assert_eq!(board.to_string().parse(), Ok(board));
        assert_eq!(Solitaire::from_bits(board.bits()), Ok(board));
    }
}

#[test]
fn an_invalid_board_cannot_be_built() {
    for bytes in [[0, 0, 1, 2], [0, 1, 1, 2], [0, 1, 2, 2], [1, 0, 2, 3], [0, 1, 2, 64]] {
        assert!(Solitaire::from_bits(u32::from_le_bytes(bytes)).is_err(), "{bytes:?}");
    }
    for last in [(1, 1), (0, 4), (4, 0), (9, 4), (4, 255)] {
        let pegs = [(1, 1), (2, 2), (3, 3), last].map(|(row, column)| Cell::new(row, column));
        assert!(Solitaire::new(pegs).is_err(), "{last:?}");
    }
    for text in ["", "1 1 2 2 3 3 4", "1 1 2 2 3 3 4 4 5", "1 1 2 2 3 3 4 +4", "1 1 2 2 3 3 4 260"]
    {
        assert!(text.parse::<Solitaire>().is_err(), "{text}");
    }
}

#[test]
fn every_rank_gives_a_valid_board() {
    for rank in (0..Solitaire::size(&())).step_by(97).chain([u64::MAX]) {
        let board = Solitaire::unrank(rank, &());
        assert_eq!(Solitaire::from_bits(board.bits()), Ok(board));
    }
}
