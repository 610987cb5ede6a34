//! Every state within reach, with its least cost.

use std::fmt;
use std::hash::Hash;

use super::chain::Chain;
use super::path::Path;
use super::starts::Starts;
use crate::error::Error;
use crate::limits::unlimited;
use crate::space::{Cost, CostRulesOf};
use crate::store::{Hashed, KeepsStates, Nodes, Position, Store};

/// The states that [`Search::explore_cheapest`](crate::Search::explore_cheapest) found, each with its least cost
/// from a start, and a path.
///
/// A table owns its states, and borrows at most the rules, and the function of
/// [`Indexed`](crate::Indexed). `R` is `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a closure.
///
/// ```
/// // A unit has 2.5 points. A straight step takes 1, and a diagonal one 1.5.
/// let steps = |&(x, y): &(i32, i32)| [((x + 1, y), 1.0), ((x, y + 1), 1.0), ((x + 1, y + 1), 1.5)];
/// let range = statewave::Search::from_weighted_fn(steps).max_cost(2.5).explore_cheapest([(0, 0)])?;
/// assert_eq!(range.iter().len(), 8);
/// assert_eq!((range.cost(&(2, 1)), range.cost(&(2, 2))), (Some(2.5), None));
/// assert_eq!(range.path(&(1, 1))?.unwrap().states(), [(0, 0), (1, 1)]);
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct CostTable<S, C: Cost = u64, R = &'static (), St: Store = Hashed> {
    pub(crate) nodes: Nodes<S, C::Key, St::Directory>,
    /// The positions of the nodes, the cheapest first.
    pub(crate) order: Vec<u32>,
    pub(crate) starts: Starts<S>,
    pub(crate) rules: R,
}

impl<S: Clone + Eq + Hash, C: Cost, R: CostRulesOf<S, C>, St: KeepsStates<S>>
    CostTable<S, C, R, St>
{
    /// The least cost from a start to `state`, or `None` if the table does not hold it. Takes one lookup.
    #[must_use]
    pub fn cost(&self, state: &S) -> Option<C> {
        self.position(state).map(|position| self.nodes.cost_as(position))
    }

    /// A cheapest path from a start to `state`, or `None` if the table does not hold it. Under symmetry the path
    /// ends at an equivalent state.
    ///
    /// # Errors
    ///
    /// As for [`Table::path`](crate::Table::path).
    pub fn path(&self, state: &S) -> Result<Option<Path<S>>, Error> {
        let Self { nodes, starts, rules, .. } = self;
        let read =
            |end| unlimited(|meter| Chain::read_cheapest_path(nodes, end, starts, rules, meter));
        self.position(state).map(read).transpose()
    }

    /// Every state, in canonical form, with its cost. The starts are among them, and the cheapest come first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (S, C)> + DoubleEndedIterator {
        let positions = self.order.iter().map(|&index| Position::at(index as usize));
        positions.map(|position| (self.nodes.form(position).clone(), self.nodes.cost_as(position)))
    }

    fn position(&self, state: &S) -> Option<Position> {
        self.nodes.position_of(&self.rules.canonical(state.clone()))
    }
}

impl<S, C: Cost, R, St: Store> fmt::Debug for CostTable<S, C, R, St> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CostTable").field("states", &self.order.len()).finish_non_exhaustive()
    }
}
