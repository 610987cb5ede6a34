//! Best-first order as an iterator.

use std::fmt;
use std::iter::FusedIterator;

use super::builder::Search;
use super::markers::{AllLayers, OneThread};
use crate::answer::{Chain, Path};
use crate::counts::Statistics;
use crate::engine::{self, CheapestWalker, Ends};
use crate::error::Error;
use crate::limits::unlimited;
use crate::space::{Cost, Symmetry, WeightedSpace};
use crate::store::{Hashed, KeepsStates, Nodes, Store};

/// The iterator of [`Search::walk_cheapest`]: each state, in canonical form, with its cost from a start. The state
/// whose cost and bound add up to the least comes first.
///
/// A state comes once, at its least cost, unless the bound is not consistent. It then comes again whenever a
/// cheaper way is found. The walk ends when the space or `max_cost` does, or after it has returned an error.
///
/// It does no work between calls of `next`, so it can be kept in a struct. `B` is the type of the bound, which
/// can be named if it is a function or a `Box<dyn FnMut(&S) -> C>`.
///
/// ```
/// // A wall at 7 keeps the walk from its goal at 9.
/// let steps = |&n: &i32| [n - 1, n + 1].into_iter().filter(|n| (0..7).contains(n)).map(|n| (n, 1.5));
/// let left = |&n: &i32| 1.5 * f64::from(9 - n);
/// let mut walk = statewave::Search::from_weighted_fn(steps).walk_cheapest([4], left);
/// assert_eq!(walk.next().transpose()?, Some((4, 0.0)));
///
/// let nearest = walk.by_ref().map_while(Result::ok).map(|(n, _)| n).max().unwrap();
/// assert_eq!(walk.path(&nearest)?.unwrap().states(), [4, 5, 6]);
/// # Ok::<(), statewave::Error>(())
/// ```
#[must_use = "a walk does nothing until it is iterated"]
pub struct CheapestWalk<
    S,
    C: Cost = u64,
    Sp = &'static (),
    B = fn(&S) -> C,
    St: Store = Hashed,
    P = fn(&Statistics),
> {
    search: Search<S, Sp, St, OneThread, AllLayers, P>,
    lower_bound: B,
    nodes: Nodes<S, C::Key, St::Directory>,
    walker: CheapestWalker<S, C::Key>,
}

impl<S, C: Cost, Sp: WeightedSpace<S, C>, B, St: KeepsStates<S>, P>
    CheapestWalk<S, C, Sp, B, St, P>
{
    pub(super) fn new(
        mut search: Search<S, Sp, St, OneThread, AllLayers, P>,
        starts: Ends<'_, S>,
        mut lower_bound: B,
    ) -> Self
    where
        B: FnMut(&S) -> C,
        P: FnMut(&Statistics),
    {
        let (query, mut nodes) = (search.query(starts), search.begin_on_nodes());
        let Search { space, meter, .. } = &mut search;
        let walker = CheapestWalker::begin(
            query,
            &mut lower_bound,
            &mut nodes,
            &Sp::with_costs(space),
            meter,
        );
        Self { search, lower_bound, nodes, walker }
    }

    /// The cheapest path so far from a start to `state`, or `None` if the walk has not seen that state. It has seen
    /// those that it has given, and their neighbours, except for those of the last. Under symmetry the path ends at
    /// an equivalent state.
    ///
    /// It answers also after the walk has ended, and is not held to the walk's limits.
    ///
    /// # Errors
    ///
    /// As for [`Table::path`](crate::Table::path).
    pub fn path(&self, state: &S) -> Result<Option<Path<S>>, Error> {
        let (Self { nodes, walker, .. }, rules) = (self, Sp::cost_rules(&self.search.space));
        let read = |end| {
            unlimited(|meter| Chain::read_cheapest_path(nodes, end, &walker.starts, rules, meter))
        };
        nodes.position_of(&rules.canonical(state.clone())).map(read).transpose()
    }
}

impl<S, C: Cost, Sp, B, St: Store, P> CheapestWalk<S, C, Sp, B, St, P> {
    /// What the walk has cost so far.
    #[must_use]
    pub fn statistics(&self) -> Statistics {
        self.search.statistics()
    }
}

impl<S, C: Cost, Sp: WeightedSpace<S, C>, B, St: KeepsStates<S>, P> Iterator
    for CheapestWalk<S, C, Sp, B, St, P>
where
    B: FnMut(&S) -> C,
    P: FnMut(&Statistics),
{
    type Item = Result<(S, C), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { search: Search { space, meter, .. }, lower_bound, nodes, walker } = self;
        match engine::step_cheapest(walker, lower_bound, nodes, &Sp::with_costs(space), meter) {
            Ok(next) => {
                next.map(|position| Ok((nodes.form(position).clone(), nodes.cost_as(position))))
            }
            Err(stop) => Some(Err(meter.error(stop))),
        }
    }
}

impl<S, C: Cost, Sp, B, St: Store, P> FusedIterator for CheapestWalk<S, C, Sp, B, St, P> where
    Self: Iterator
{
}

impl<S, C: Cost, Sp, B, St: Store, P> fmt::Debug for CheapestWalk<S, C, Sp, B, St, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CheapestWalk")
            .field("statistics", &self.statistics())
            .finish_non_exhaustive()
    }
}
