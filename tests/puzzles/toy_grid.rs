//! The toy grid's moves, distances and text.

use std::collections::BTreeSet;

use fastrand::Rng;
use statewave::puzzles::{Cell, Direction, ToyGrid};
use statewave::{Labelled, Search, State};

fn apart(a: Cell, b: Cell) -> usize {
    (a.row.abs_diff(b.row) + a.column.abs_diff(b.column)).into()
}

/// Toys are identical, so one that is in the way takes over the journey. The distance is then the
/// cost of the cheapest matching of toys to goal cells.
fn cheapest_matching(start: ToyGrid, goal: ToyGrid) -> Option<usize> {
    let (toys, places): (Vec<_>, Vec<_>) = (start.toys().collect(), goal.toys().collect());
    if toys.len() != places.len() {
        return None;
    }
    let mut costs = vec![0];
    for taken in 1..1_usize << places.len() {
        let toy = toys[taken.count_ones() as usize - 1];
        let options = (0..places.len()).filter(|place| taken >> place & 1 == 1);
        costs.push(options.map(|at| costs[taken ^ 1 << at] + apart(toy, places[at])).min()?);
    }
    costs.pop()
}

#[test]
fn distances_are_those_of_the_cheapest_matching() {
    let mut random = Rng::with_seed(1);
    let mut search = Search::new(&());
    for case in 0..100 {
        let start = ToyGrid::from_bits(random.u16(..));
        let goal = std::iter::repeat_with(|| ToyGrid::from_bits(random.u16(..)))
            .find(|goal| case % 10 == 0 || goal.toy_count() == start.toy_count())
            .unwrap();
        let expected = cheapest_matching(start, goal);
        assert_eq!(search.bfs([start], |board| *board == goal).unwrap().distance(), expected);
        assert_eq!(search.bidirectional([start], [goal]).unwrap().distance(), expected);
    }
}

#[test]
fn every_board_has_exactly_the_moves_of_the_rules() {
    let cells: Vec<_> = ToyGrid::from_bits(u16::MAX).toys().collect();
    for board in (0..=u16::MAX).map(ToyGrid::from_bits) {
        let toys: BTreeSet<_> = board.toys().collect();
        let mut expected = Vec::new();
        for &from in &toys {
            for &to in cells.iter().filter(|&&to| apart(from, to) == 1 && !toys.contains(&to)) {
                let moved = toys.iter().map(|&toy| if toy == from { to } else { toy });
                expected.push((from, to, ToyGrid::new(moved).unwrap()));
            }
        }
        let (mut named, mut plain) = (Vec::new(), Vec::new());
        board.moves(&(), |name, next| named.push((name.from(), name.to(), next)));
        board.neighbours(&(), |next| plain.push(next));
        assert!(named.iter().map(|step| step.2).eq(plain));
        named.sort();
        assert_eq!(named, expected);
    }
}

#[test]
fn moves_know_their_direction() {
    let mut names = Vec::new();
    ToyGrid::new([Cell::new(2, 2)]).unwrap().moves(&(), |name, _| {
        assert!(!name.is_jump());
        names.push((name.to().row, name.to().column, name.direction()));
    });
    names.sort_by_key(|&(row, column, _)| (row, column));
    let [up, left] = [(1, 2, Direction::Up), (2, 1, Direction::Left)];
    assert_eq!(names, [up, left, (2, 3, Direction::Right), (3, 2, Direction::Down)]);
}

#[test]
fn every_board_reads_back_from_its_text() {
    assert_eq!(format!("{:#}", ToyGrid::from_bits(0x8003)), "1100\n0000\n0000\n0001");
    for board in (0..=u16::MAX).map(ToyGrid::from_bits) {
        assert_eq!(board.to_string().parse(), Ok(board));
        assert_eq!(format!("{board:#}").parse(), Ok(board));
    }
}

#[test]
fn an_invalid_board_cannot_be_built() {
    for cells in [[(1, 1), (1, 1)], [(0, 1), (1, 1)], [(1, 1), (1, 5)], [(255, 1), (1, 1)]] {
        assert!(ToyGrid::new(cells.map(|(row, column)| Cell::new(row, column))).is_err());
    }
    let two_boards = "1".repeat(32);
    for text in ["", "1111", "11111 000 1111 0000", "1111 0000 1111 0002", &two_boards] {
        assert!(text.parse::<ToyGrid>().is_err(), "{text}");
    }
}
