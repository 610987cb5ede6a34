//! Moves with costs: those of a `Weighted` impl, those of a closure, and plain moves at a cost of 1.

use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Deref};

use super::closures::{NoRules, confirm_dead_end};
use super::moves::{Canonicaliser, Moves, Quota};
use super::traits::{Over, Space};
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Weighted;

/// A space whose moves have costs: `&Rules` or `Arc<Rules>` for a [`Weighted`] state, or
/// [`FromWeightedFn`].
///
/// This trait is sealed. Name it only to write code that is generic over searches.
#[diagnostic::on_unimplemented(
    message = "the moves of this search have no costs",
    note = "implement `Weighted` for the state, or use `Search::from_weighted_fn`",
    note = "if every move costs 1, use `astar`"
)]
pub trait WeightedSpace<S>: Over<S, State = S, State: Clone + Eq + Hash> {
    #[doc(hidden)]
    fn with_costs(space: &mut Self) -> impl CostedMoves<State = S>;
}

/// What a best-first search sees of a space.
pub trait CostedMoves {
    type State: Clone + Eq + Hash;
    type Rules: Canonicaliser<Self::State>;
    /// What is left of one state's moves.
    type Rest;

    /// No move costs less.
    const LEAST_COST: u64 = 0;

    fn rules(&self) -> &Self::Rules;

    /// Emits the moves of `state`. At a `Break` a closure's iterator stops, and is left in `rest` for the
    /// next call. A `State` impl goes on.
    fn draw(
        &mut self,
        state: &Self::State,
        rest: &mut Option<Self::Rest>,
        emit: impl FnMut(Self::State, u64) -> ControlFlow<()>,
    ) -> Result<(), Stop>;

    /// The real neighbour of `from` behind `form`, which a search has reached by a move of this `cost`.
    fn concretise(
        &self,
        from: &Self::State,
        (form, _cost): (&Self::State, u64),
        meter: &Meter<'_>,
    ) -> Result<Self::State, Stop> {
        self.rules().concretise(from, form, meter)
    }
}

/// Gives each move a cost of 1.
pub(crate) struct UnitCosts<M>(pub(crate) M);

impl<M: Moves> CostedMoves for UnitCosts<M> {
    type State = M::State;
    type Rules = M::Rules;
    type Rest = M::Rest;

    const LEAST_COST: u64 = 1;

    #[inline(always)]
    fn rules(&self) -> &M::Rules {
        self.0.rules()
    }

    #[inline(always)]
    fn draw(
        &mut self,
        state: &M::State,
        rest: &mut Option<M::Rest>,
        mut emit: impl FnMut(M::State, u64) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        self.0
            .draw(
                state,
                rest,
                Quota::ALL,
                #[inline(always)]
                |next| emit(next, 1),
            )
            .map(drop)
    }
}

/// The moves of a `Weighted` impl under the rules `H`.
struct Costs<S, H>(H, PhantomData<fn(S)>);

impl<S: Weighted<H::Target>, H: Deref + Clone> CostedMoves for Costs<S, H> {
    type State = S;
    type Rules = H;
    type Rest = ();

    #[inline(always)]
    fn rules(&self) -> &H {
        &self.0
    }

    #[inline(always)]
    fn draw(
        &mut self,
        state: &S,
        _: &mut Option<()>,
        mut emit: impl FnMut(S, u64) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        state.moves_with_costs(
            &self.0,
            #[inline(always)]
            |next, cost| _ = emit(next, cost),
        );
        Ok(())
    }

    fn concretise(&self, from: &S, (form, cost): (&S, u64), _: &Meter<'_>) -> Result<S, Stop> {
        let mut found = None;
        from.moves_with_costs(&self.0, |next, its_cost| {
            if found.is_none() && its_cost == cost && next.clone().canonical(&self.0) == *form {
                found = Some(next);
            }
        });
        found.ok_or(Stop::NO_SUCH_COST)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Weighted<H::Target>, H: Deref + Clone> WeightedSpace<S> for H {
    fn with_costs(space: &mut H) -> impl CostedMoves<State = S> {
        Costs(space.clone(), PhantomData)
    }
}

/// The space of [`Search::from_weighted_fn`](crate::Search::from_weighted_fn).
pub struct FromWeightedFn<Next>(pub(crate) Next);

/// The moves that a closure returns.
struct Calls<'a, S, Next>(&'a mut Next, PhantomData<fn(S)>);

impl<S: Clone + Eq + Hash, I: IntoIterator<Item = (S, u64)>, Next: FnMut(&S) -> I> CostedMoves
    for Calls<'_, S, Next>
{
    type State = S;
    type Rules = NoRules;
    type Rest = I::IntoIter;

    fn rules(&self) -> &NoRules {
        &NoRules
    }

    #[inline(always)]
    fn draw(
        &mut self,
        state: &S,
        rest: &mut Option<I::IntoIter>,
        mut emit: impl FnMut(S, u64) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        let (mut moves, mut has_moves) = match rest.take() {
            Some(rest) => (rest, true),
            None => (self.0(state).into_iter(), false),
        };
        while let Some((next, cost)) = moves.next() {
            has_moves = true;
            if emit(next, cost).is_break() {
                *rest = Some(moves);
                break;
            }
        }
        if has_moves { Ok(()) } else { confirm_dead_end::<I>() }
    }
}

impl<S: Clone + Eq + Hash, I: IntoIterator<Item = (S, u64)>, Next: FnMut(&S) -> I> WeightedSpace<S>
    for FromWeightedFn<Next>
{
    fn with_costs(space: &mut Self) -> impl CostedMoves<State = S> {
        Calls(&mut space.0, PhantomData)
    }
}

/// Nothing implements this. Without the impl below, the compiler would answer any other query with advice to
/// implement `Deref`, and not with the message of [`Space`].
pub trait Costless<S>: Space<S> {}

#[doc(hidden)]
impl<S, Next: Costless<S>> Space<S> for FromWeightedFn<Next> {
    type Rules = Next::Rules;

    fn rules(space: &Self) -> &Next::Rules {
        Next::rules(&space.0)
    }

    fn forwards(space: &mut Self) -> impl Moves<State = S, Rules = Next::Rules> {
        Next::forwards(&mut space.0)
    }
}

impl<Next> fmt::Debug for FromWeightedFn<Next> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromWeightedFn").finish_non_exhaustive()
    }
}
