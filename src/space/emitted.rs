//! The space of a `State` impl, which emits its moves. Nothing below `search` knows how its rules are held:
//! here they are behind a handle `H`, which is `&Rules` or `Arc<Rules>`.

use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::{ControlFlow, Deref};

use super::cost::{Cost, MoveCost, Unit};
use super::heap::HeapSize;
use super::moves::{Drawn, Moves, Quota};
use super::retrace::{Retrace, first_move};
use super::symmetry::Symmetry;
use super::traits::{Priced, ReversibleSpace, Space, SyncSpace, WeightedSpace};
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::{Reversible, State, Weighted};

/// `&Rules` or `Arc<Rules>`. A public bound names this and not `Deref`, for the sake of its message.
#[diagnostic::on_unimplemented(
    message = "this needs a `State` impl, and closures will not do",
    note = "implement `statewave::State`, and use `Search::new` or `Search::from_arc`"
)]
pub trait Handle<S> {
    fn neighbours_of(&self, state: &S, emit: impl FnMut(S));
}

#[diagnostic::do_not_recommend]
impl<S: State<H::Target>, H: Deref> Handle<S> for H {
    fn neighbours_of(&self, state: &S, emit: impl FnMut(S)) {
        state.neighbours(self, emit);
    }
}

/// One of the user's methods that emit moves.
trait Method<S, H> {
    type Cost: MoveCost;

    const IS_PREDECESSORS: bool = false;

    fn call(state: &S, rules: &H, emit: impl FnMut(S, Self::Cost));
}

struct Neighbours;

impl<S: State<H::Target>, H: Deref> Method<S, H> for Neighbours {
    type Cost = Unit;

    #[inline(always)]
    fn call(state: &S, rules: &H, mut emit: impl FnMut(S, Unit)) {
        state.neighbours(
            rules,
            #[inline(always)]
            |next| emit(next, Unit),
        );
    }
}

/// It goes through the space `Sp`, since a [`SyncSpace`] does not know its state to be `Reversible`.
struct Predecessors<Sp>(PhantomData<Sp>);

impl<S, Sp: ReversibleSpace<S>> Method<S, Sp::Rules> for Predecessors<Sp> {
    type Cost = Unit;

    const IS_PREDECESSORS: bool = true;

    #[inline(always)]
    fn call(state: &S, rules: &Sp::Rules, mut emit: impl FnMut(S, Unit)) {
        Sp::predecessors(
            rules,
            state,
            #[inline(always)]
            |previous| emit(previous, Unit),
        );
    }
}

struct MovesWithCosts<C>(PhantomData<C>);

impl<S: Weighted<H::Target, C>, H: Deref, C: Cost> Method<S, H> for MovesWithCosts<C> {
    type Cost = C;

    #[inline(always)]
    fn call(state: &S, rules: &H, mut emit: impl FnMut(S, C)) {
        state.moves_with_costs(
            rules,
            #[inline(always)]
            |next, cost| {
                if cost.is_move() {
                    emit(next, cost);
                }
            },
        );
    }
}

/// The moves that the [`Method`] `M` emits.
struct Emitted<S, H, M> {
    rules: H,
    method: PhantomData<fn(S, M)>,
}

impl<S, H, M> Emitted<S, H, M> {
    #[inline]
    fn under(rules: H) -> Self {
        Self { rules, method: PhantomData }
    }
}

impl<S: Clone + Eq + Hash, H: Symmetry<S> + HeapSize<S>, M: Method<S, H>> Moves
    for Emitted<S, H, M>
{
    type State = S;
    type Rules = H;
    type Cost = M::Cost;
    type Rest = ();

    const IS_CLOSURE: bool = false;
    const IS_PREDECESSORS: bool = M::IS_PREDECESSORS;

    #[inline(always)]
    fn rules(&self) -> &H {
        &self.rules
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &S,
        _: &mut Option<()>,
        _: Quota,
        mut emit: impl FnMut(S, M::Cost) -> ControlFlow<()>,
    ) -> Result<Drawn, Stop> {
        M::call(
            state,
            &self.rules,
            #[inline(always)]
            |next, cost| _ = emit(next, cost),
        );
        Ok(Drawn::Finished)
    }
}

/// The moves of [`State::neighbours`].
#[inline]
pub(crate) fn neighbours_under<S: State<H::Target>, H: Deref>(
    rules: H,
) -> impl Moves<State = S, Rules = H, Cost = Unit> {
    Emitted::<S, H, Neighbours>::under(rules)
}

impl<S: State<H::Target>, H: Deref> Retrace<S> for H {
    #[inline]
    fn retrace(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop> {
        // Threads that share a table would contend for the count of a cloned `Arc`.
        first_move(&neighbours_under(&**self), from, form, meter)
    }
}

impl<S: State<H::Target>, H: Deref + Clone> Space<S> for H {
    type Rules = H;

    #[inline]
    fn rules(space: &H) -> &H {
        space
    }

    #[inline]
    fn forwards(space: &mut H) -> impl Moves<State = S, Rules = H, Cost = Unit> {
        neighbours_under(space.clone())
    }
}

impl<S: Reversible<H::Target>, H: Deref + Clone> ReversibleSpace<S> for H {
    #[inline]
    fn both_ways(
        space: &mut H,
    ) -> (impl Moves<State = S, Rules = H>, impl Moves<State = S, Rules = H>) {
        (neighbours_under(space.clone()), Emitted::<S, H, Predecessors<H>>::under(space.clone()))
    }

    #[inline(always)]
    fn predecessors(rules: &H, state: &S, emit: impl FnMut(S)) {
        state.predecessors(rules, emit);
    }
}

#[diagnostic::do_not_recommend]
impl<S: Weighted<H::Target, C>, H: Deref + Clone, C: Cost> WeightedSpace<S, C> for H {
    type CostRules = H;

    #[inline]
    fn cost_rules(space: &H) -> &H {
        space
    }

    #[inline]
    fn with_costs(space: &mut H) -> impl Moves<State = S, Rules = H, Cost = C> {
        Emitted::<S, H, MovesWithCosts<C>>::under(space.clone())
    }
}

impl<S: Weighted<H::Target, C>, H: Deref, C: Cost> Priced<S, C> for H {
    fn priced_moves(&self) -> Option<impl Moves<State = S, Cost = C>> {
        Some(Emitted::<S, &H::Target, MovesWithCosts<C>>::under(&**self))
    }
}

#[diagnostic::do_not_recommend]
impl<S: State<H::Target>, H: Deref + Clone + Sync> SyncSpace<S> for H {
    fn share_forwards(&self) -> impl Moves<State = S, Rules = H> + Sync {
        neighbours_under(self.clone())
    }

    fn share_backwards<Sp: ReversibleSpace<S, Rules = H>>(
        &self,
    ) -> impl Moves<State = S, Rules = H> + Sync {
        Emitted::<S, H, Predecessors<Sp>>::under(self.clone())
    }
}
