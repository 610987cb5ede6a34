//! The engines as one call each.

use std::hash::Hash;

use super::builder::Search;
use crate::answer::Outcome;
use crate::error::Error;
use crate::state::{Reversible, State};

/// Finds a shortest path from `start` to a state that passes `is_goal`.
///
/// This is [`Search::bfs`] with no limits.
///
/// ```
/// use statewave::puzzles::ToyGrid;
///
/// let start: ToyGrid = "1111 0000 1110 0010".parse()?;
/// let goal: ToyGrid = "1010 0101 1010 0101".parse()?;
/// assert_eq!(statewave::bfs(&(), start, |&board| board == goal)?.distance(), Some(4));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bfs<Rules: ?Sized, S: State<Rules>>(
    rules: &Rules,
    start: S,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Outcome<S>, Error> {
    Search::new(rules).bfs([start], is_goal)
}

/// Finds a shortest path from `start` to `goal`, searching from both ends.
///
/// This is [`Search::bidirectional`] with no limits.
///
/// ```
/// use statewave::puzzles::Solitaire;
///
/// let start: Solitaire = "1 1 1 2 2 1 2 2".parse()?;
/// let goal: Solitaire = "1 2 1 3 2 2 2 3".parse()?;
/// assert_eq!(statewave::bidirectional_bfs(&(), start, goal)?.distance(), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bidirectional_bfs<Rules: ?Sized, S: Reversible<Rules>>(
    rules: &Rules,
    start: S,
    goal: S,
) -> Result<Outcome<S>, Error> {
    Search::new(rules).bidirectional([start], [goal])
}

/// Finds a shortest path of at most `max_depth` moves from `start` to a state that passes
/// `is_goal`.
///
/// This is [`Search::bfs`] under [`Search::max_depth`].
///
/// ```
/// use statewave::puzzles::ToyGrid;
/// use statewave::{Outcome, bounded_bfs};
///
/// let start: ToyGrid = "1000 0000 0000 0000".parse()?;
/// let goal: ToyGrid = "0000 0000 0000 0001".parse()?;
/// assert_eq!(bounded_bfs(&(), start, |&board| board == goal, 5)?, Outcome::BeyondDepth);
/// assert_eq!(bounded_bfs(&(), start, |&board| board == goal, 6)?.distance(), Some(6));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn bounded_bfs<Rules: ?Sized, S: State<Rules>>(
    rules: &Rules,
    start: S,
    is_goal: impl FnMut(&S) -> bool,
    max_depth: usize,
) -> Result<Outcome<S>, Error> {
    Search::new(rules).max_depth(max_depth).bfs([start], is_goal)
}

/// As [`bfs`], in the space where `next` returns a state's neighbours.
///
/// If `next` can fail, use [`Search::try_from_fn`].
///
/// ```
/// let knight = |&(x, y): &(i32, i32)| {
///     [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]
///         .map(|(dx, dy)| (x + dx, y + dy))
/// };
/// assert_eq!(statewave::bfs_fn((0, 0), knight, |&at| at == (1, 0))?.distance(), Some(3));
/// # Ok::<(), statewave::Error>(())
/// ```
pub fn bfs_fn<S: Clone + Eq + Hash, I: IntoIterator<Item = S>>(
    start: S,
    next: impl FnMut(&S) -> I,
    is_goal: impl FnMut(&S) -> bool,
) -> Result<Outcome<S>, Error> {
    Search::from_fn(next).bfs([start], is_goal)
}
