//! Counts the paths of the graph, and builds them one at a time.

use std::{fmt, iter, slice};

use super::graph::PathGraph;
use crate::answer::outcome::Outcome;
use crate::answer::path::{Path, concretise};
use crate::error::{Error, Stop};
use crate::limits::{List, Meter, unlimited};
use crate::space::RulesOf;
use crate::store::Test;

/// Every shortest path from any start to any nearest goal, from
/// [`Search::all_shortest_paths`](crate::Search::all_shortest_paths).
///
/// It takes memory for the states and moves on those paths, however many paths they make. A path
/// is a sequence of states, so a move that is emitted twice makes one path.
///
/// Under symmetry, a path is a sequence of classes. Paths that pass through equivalent states all
/// the way count as one, and [`paths`](Self::paths) gives one real path for each. For the number of
/// real paths, search without [`canonical`](crate::State::canonical).
///
/// `R` is `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a space of closures.
///
/// ```
/// let mut search = statewave::Search::from_fn(|&(x, y): &(u8, u8)| [(x + 1, y), (x, y + 1)]);
/// let all = search.all_shortest_paths([(0, 0)], |&at| at == (12, 12))?;
/// assert_eq!(all.count(), Some(2_704_156));
/// assert_eq!(all.states().count(), 13 * 13);
/// assert_eq!(all.paths().next().unwrap()?.distance(), 24);
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct ShortestPaths<S, R = &'static ()> {
    pub(super) graph: PathGraph<S>,
    pub(super) rules: R,
    count: Option<u128>,
}

impl<S, R> ShortestPaths<S, R> {
    /// The number of moves in each path, if there is a path.
    #[must_use]
    pub fn distance(&self) -> Option<usize> {
        self.graph.layers.len().checked_sub(1)
    }

    /// The number of paths, or `None` if that overflows a `u128`.
    #[must_use]
    pub fn count(&self) -> Option<u128> {
        self.count
    }

    /// The states that lie on any of the paths, in canonical form, from the starts to the goals.
    pub fn states(&self) -> impl Iterator<Item = &S> {
        self.graph.layers.iter().rev().flat_map(|layer| &self.graph.forms[layer.clone()])
    }
}

impl<S: Clone, R: RulesOf<S>> ShortestPaths<S, R> {
    /// Fails unless the first path can be made of real moves, and then ends at a goal.
    pub(crate) fn new(
        graph: PathGraph<S>,
        rules: R,
        first_goal: &mut Test<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut all = Self { count: graph.count_paths(meter)?, graph, rules };
        if all.distance().is_some() {
            let path = all.follow(&mut List::default(), meter)?;
            first_goal(slice::from_ref(path.end()), meter)?.ok_or(Stop::GOAL_NOT_SYMMETRIC)?;
        }
        all.graph.disown();
        Ok(all)
    }

    /// One of the paths, or the reason why there is none.
    ///
    /// # Errors
    ///
    /// As for [`paths`](Self::paths).
    pub fn outcome(&self) -> Result<Outcome<S>, Error> {
        let none =
            if self.graph.is_exhausted { Outcome::Unreachable } else { Outcome::BeyondDepth };
        Ok(self.paths().next().transpose()?.map_or(none, Outcome::Found))
    }

    /// Builds the paths one at a time, each in time proportional to its length.
    ///
    /// An item is an error if its path cannot be replayed with real moves, or has no memory.
    pub fn paths(&self) -> impl Iterator<Item = Result<Path<S>, Error>> {
        // Which start, and then which edge at each step. It counts up like an odometer.
        let mut choices = List::default();
        let mut is_over = self.distance().is_none();
        iter::from_fn(move || {
            if is_over {
                return None;
            }
            let path = unlimited(|meter| self.follow(&mut choices, meter));
            is_over = path.is_err() || !self.choose_next(&mut choices);
            Some(path)
        })
    }

    /// Completes `choices` with first edges, and returns the path that they make.
    fn follow(&self, choices: &mut List<Choice>, meter: &mut Meter<'_>) -> Result<Path<S>, Stop> {
        let (graph, mut states) =
            (&self.graph, List::with_capacity(self.graph.layers.len(), meter)?);
        choices.reserve(graph.layers.len(), meter)?;
        if choices.is_empty() {
            choices.push(Choice { option: 0, node: graph.start_nodes().start });
        }
        while let Some(&next) = graph.successors(choices[choices.len() - 1].node).first() {
            choices.push(Choice { option: 0, node: next as usize });
        }
        self.rules.keep(graph.starts[choices[0].option].clone(), &mut states, meter)?;
        for choice in &choices[1..] {
            self.rules.keep(graph.forms[choice.node].clone(), &mut states, meter)?;
        }
        concretise(&mut states, meter, |from, form| self.rules.concretise(from, form, meter))?;
        Ok(Path::new(states.into_vec()))
    }

    /// Moves the last choice that has another option on to it, and drops those after it.
    fn choose_next(&self, choices: &mut Vec<Choice>) -> bool {
        while let Some(last) = choices.pop() {
            let option = last.option + 1;
            let node = match choices.last() {
                Some(from) => self.graph.successors(from.node).get(option).map(|&n| n as usize),
                None => self.graph.start_nodes().nth(option),
            };
            if let Some(node) = node {
                choices.push(Choice { option, node });
                return true;
            }
        }
        false
    }
}

struct Choice {
    option: usize,
    node: usize,
}

impl<S, R> fmt::Debug for ShortestPaths<S, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShortestPaths")
            .field("distance", &self.distance())
            .field("count", &self.count())
            .finish_non_exhaustive()
    }
}
