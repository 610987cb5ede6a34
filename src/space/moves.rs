//! What engines and stores see of a space: its moves in one direction, each with its cost.

use std::hash::Hash;
use std::ops::ControlFlow;

use super::cost::{Amount, MoveCost};
use super::heap::HeapSize;
use super::symmetry::Symmetry;
use crate::error::Stop;

/// How far a closure's iterator is drawn. Only a walk sets bounds.
///
/// A walk cannot keep an iterator between two calls of `next`, as that would change its type and its
/// auto traits. So it drops a long one, and later draws twice as many moves from a new one.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    /// The moves that an earlier call gave. It is an error if there are now fewer.
    pub(crate) least: u64,
    /// Drawing pauses after this number of moves.
    pub(crate) most: u64,
}

impl Quota {
    pub(crate) const ALL: Self = Self { least: 0, most: u64::MAX };
    pub(crate) const FIRST: Self = Self { least: 0, most: 1 << 10 };

    /// The next quota for the state at which this one has paused.
    pub(crate) fn doubled(self) -> Self {
        Self { least: self.most, most: self.most.saturating_mul(2) }
    }
}

/// Why [`Moves::draw`] has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawn {
    /// The moves have run out, or `emit` has asked for no more.
    Finished,
    /// The [`Quota`] has run out.
    Paused,
}

/// The cost of a path of the moves `M`, and the key of that cost.
pub type CostOf<M> = <<M as Moves>::Cost as MoveCost>::Sum;
pub type KeyOf<M> = <CostOf<M> as Amount>::Key;

/// The moves of a space in one direction.
pub trait Moves {
    type State: Clone + Eq + Hash;
    type Rules: Symmetry<Self::State> + HeapSize<Self::State>;
    /// [`Unit`](super::cost::Unit) for plain moves.
    type Cost: MoveCost;
    /// What is left of one state's moves.
    type Rest;

    /// A closure may give one state no end of moves, and may leave out the states that it has given before.
    const IS_CLOSURE: bool;
    /// Whether these are the `predecessors` of a `Reversible` impl.
    const IS_PREDECESSORS: bool = false;

    fn rules(&self) -> &Self::Rules;

    /// Emits each state that is one move from `state`, with that move's cost, unless that is infinite. After an error, what was
    /// emitted stands.
    ///
    /// At a `Break` a closure's iterator stops, and is left in `rest` for a later call to go on with. A
    /// `State` impl cannot stop, so `emit` has to drop whatever follows, and a later call starts again.
    fn draw(
        &self,
        state: &Self::State,
        rest: &mut Option<Self::Rest>,
        quota: Quota,
        emit: impl FnMut(Self::State, Self::Cost) -> ControlFlow<()>,
    ) -> Result<Drawn, Stop>;

    /// As [`draw`](Self::draw) from the first move and with no pause, for an `emit` of few instructions.
    ///
    /// A closure's iterator of a few moves then drives the loop, which lets the compiler unroll it. A long `emit`
    /// would lose by that, since no attribute can have it inlined there.
    #[inline(always)]
    fn draw_tightly(
        &self,
        state: &Self::State,
        rest: &mut Option<Self::Rest>,
        emit: impl FnMut(Self::State, Self::Cost) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        self.draw(state, rest, Quota::ALL, emit).map(drop)
    }

    /// As [`draw`](Self::draw), with no pause and no later call.
    #[inline(always)]
    fn each_with_cost(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::State, Self::Cost) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        self.draw(state, &mut None, Quota::ALL, emit).map(drop)
    }

    /// As [`each_with_cost`](Self::each_with_cost), without the costs.
    #[inline(always)]
    fn each(
        &self,
        state: &Self::State,
        mut emit: impl FnMut(Self::State) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        self.each_with_cost(
            state,
            #[inline(always)]
            |next, _| emit(next),
        )
    }
}
