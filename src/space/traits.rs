//! The public traits by which generic code names a space.
//!
//! Their hidden functions take no `self`, or they would be found as methods of every reference.

use std::hash::Hash;

use super::cost::Unit;
use super::heap::HeapSize;
use super::moves::Moves;
use super::retrace::Retrace;
use super::symmetry::Symmetry;

/// What a [`Search`](crate::Search) walks: `&Rules` or `Arc<Rules>` for a [`State`](crate::State),
/// [`FromFn`](crate::FromFn), [`FromFns`](crate::FromFns) or [`TryFromFn`](crate::TryFromFn).
///
/// This trait is sealed. Name it only to write code that is generic over searches.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a space of plain moves between states of type `{S}`",
    note = "if `{S}` lacks one of these traits, add `#[derive(Clone, PartialEq, Eq, Hash)]`",
    note = "if the search is from `from_weighted_fn`, ask `cheapest`, `explore_cheapest`, `all_cheapest_paths` or `walk_cheapest`"
)]
pub trait Space<S>: OverStates<S> {
    /// What stores and answers keep of the space: `&Rules`, `Arc<Rules>`, or
    /// [`NoRules`](crate::NoRules) for closures.
    type Rules: RulesOf<S>;

    #[doc(hidden)]
    fn rules(space: &Self) -> &Self::Rules;

    #[doc(hidden)]
    fn forwards(space: &mut Self) -> impl Moves<State = S, Rules = Self::Rules, Cost = Unit>;
}

/// Lets the bound `Sp: Space<S>` imply the bounds on `S`, which a `where` clause would not. Rust 1.89 refuses
/// to bind `State` twice in one bound, so there are two.
pub trait OverStates<S>: Over<S, State = S> + Over<S, State: Clone + Eq + Hash> {}

impl<S: Clone + Eq + Hash, Sp> OverStates<S> for Sp {}

pub trait Over<S> {
    type State;
}

impl<S, Sp> Over<S> for Sp {
    type State = S;
}

/// A [`Space`] that can be walked backwards: `&Rules` or `Arc<Rules>` for a
/// [`Reversible`](crate::Reversible) state, or [`FromFns`](crate::FromFns).
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this search cannot follow moves backwards",
    note = "implement `Undirected` or `Reversible` for the state, or use `Search::from_fns`"
)]
pub trait ReversibleSpace<S>: Space<S> {
    /// The moves forwards, and backwards.
    #[doc(hidden)]
    fn both_ways(
        space: &mut Self,
    ) -> (impl Moves<State = S, Rules = Self::Rules>, impl Moves<State = S, Rules = Self::Rules>);

    /// The predecessors that the rules alone give, which for closures are none.
    #[doc(hidden)]
    fn predecessors(_: &Self::Rules, _: &S, _: impl FnMut(S)) {}
}

/// A space whose moves have costs of type `C`: `&Rules` or `Arc<Rules>` for a [`Weighted`](crate::Weighted)
/// state, or [`FromWeightedFn`](crate::FromWeightedFn).
///
/// This trait is sealed. Name it only to write code that is generic over searches.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a space of moves with such costs between states of type `{S}`",
    note = "if `{S}` lacks one of these traits, add `#[derive(Clone, PartialEq, Eq, Hash)]`",
    note = "if its costs have another type, give the bound and `max_cost` that type too, as in `|_| 0.0`",
    note = "if it has no costs, implement `Weighted` for the state, or use `Search::from_weighted_fn`",
    note = "if every move costs 1, use `astar`, `explore`, `all_shortest_paths` or `walk`"
)]
pub trait WeightedSpace<S, C = u64>: OverStates<S> {
    /// What answers keep of the space: `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a closure.
    type CostRules: CostRulesOf<S, C>;

    #[doc(hidden)]
    fn cost_rules(space: &Self) -> &Self::CostRules;

    #[doc(hidden)]
    fn with_costs(space: &mut Self) -> impl Moves<State = S, Rules = Self::CostRules, Cost = C>;
}

/// Rules that may give the moves and their costs again, once a query is over.
pub trait Priced<S, C> {
    /// `None` for a closure, which has stayed with its `Search`.
    fn priced_moves(&self) -> Option<impl Moves<State = S, Cost = C>>;
}

/// What an answer keeps of its [`WeightedSpace`].
pub trait CostRulesOf<S, C>: Symmetry<S> + HeapSize<S> + Priced<S, C> + Clone {}

impl<S, C, R: Symmetry<S> + HeapSize<S> + Priced<S, C> + Clone> CostRulesOf<S, C> for R {}

/// A space whose moves several threads can make at once.
#[diagnostic::on_unimplemented(
    message = "threads cannot share this space",
    note = "rules must be `Sync`, and closures `Fn + Sync`",
    note = "bind a closure with `let` first: one that is written inside `from_fn(..)` is only `FnMut`"
)]
pub trait SyncSpace<S>: Space<S> {
    fn share_forwards(&self) -> impl Moves<State = S, Rules = Self::Rules> + Sync;

    /// `Sp` is `Self`. A bound on `Self` here would hide from an impl what its own `Rules` are.
    fn share_backwards<Sp: ReversibleSpace<S, Rules = Self::Rules>>(
        &self,
    ) -> impl Moves<State = S, Rules = Self::Rules> + Sync;
}

/// What an answer keeps of its [`Space`]: `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for
/// closures.
///
/// This trait is sealed.
pub trait RulesOf<S>: Symmetry<S> + HeapSize<S> + Retrace<S> + Clone {}

impl<S, R: Symmetry<S> + HeapSize<S> + Retrace<S> + Clone> RulesOf<S> for R {}
