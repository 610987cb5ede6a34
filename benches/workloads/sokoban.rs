//! Sokoban, where a move is one step of the porter.

use statewave::State;

const LEVEL: [&str; 9] = [
    "###########",
    "#    #    #",
    "# $  # $  #",
    "#  $   #  #",
    "## # $    #",
    "#.. #  $ ##",
    "#..   #   #",
    "#.  #   @ #",
    "###########",
];
const WIDTH: i8 = 11;
const STEPS: [i8; 4] = [-WIDTH, WIDTH, -1, 1];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Warehouse {
    porter: u8,
    /// In rising order.
    boxes: [u8; 5],
}

pub struct Sokoban {
    cells: Vec<u8>,
    /// For each cell, the pushes that take a lone box to a goal. No move pushes one where there are none.
    pushes: Vec<Option<usize>>,
}

impl Sokoban {
    pub fn new() -> (Self, Warehouse) {
        let cells = LEVEL.concat().into_bytes();
        let all =
            |kind| Vec::from_iter((0..).zip(&cells).filter(|it| *it.1 == kind).map(|it| it.0));
        let start = Warehouse { porter: all(b'@')[0], boxes: all(b'$').try_into().unwrap() };
        let is_open = |cell: u8| cells[usize::from(cell)] != b'#';
        let pulls = |&cell: &u8| {
            let lines = STEPS.map(|step| [1, 2].map(|far| cell.wrapping_add_signed(far * step)));
            lines.into_iter().filter(|line| line.iter().all(|&it| is_open(it))).map(|line| line[0])
        };
        let table = statewave::Search::from_fn(pulls).explore(all(b'.')).unwrap();
        let pushes = (0..cells.len() as u8).map(|cell| table.distance(&cell)).collect();
        (Self { cells, pushes }, start)
    }

    #[inline]
    pub fn lower_bound(&self, state: &Warehouse) -> usize {
        state.boxes.iter().filter_map(|&cell| self.pushes[usize::from(cell)]).sum()
    }
}

impl State<Sokoban> for Warehouse {
    #[inline]
    fn neighbours(&self, level: &Sokoban, mut emit: impl FnMut(Self)) {
        for step in STEPS {
            let mut next = Self { porter: self.porter.wrapping_add_signed(step), ..*self };
            if level.cells[usize::from(next.porter)] == b'#' {
                continue;
            } else if let Some(pushed) = self.boxes.iter().position(|&it| it == next.porter) {
                let beyond = next.porter.wrapping_add_signed(step);
                if level.pushes[usize::from(beyond)].is_none() || self.boxes.contains(&beyond) {
                    continue;
                }
                next.boxes[pushed] = beyond;
                next.boxes.sort_unstable();
            }
            emit(next);
        }
    }
}
