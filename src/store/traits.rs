//! What a store can do. An engine asks only for the traits that it uses.
//!
//! A store holds canonical forms. After an error or a panic, only [`Buffers`] may be used, and
//! [`Lookup::state`] and [`Lookup::follow_parents_from`] for the states that were visited.
//! [`Lookup::position`] may then miss a state, but gives no wrong one.

use std::borrow::Cow;

use super::{Visitor, scatter};
use crate::check::Verdict;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Direction, Moves, MovesBack};
#[cfg(feature = "parallel")]
use crate::threads::Pool;

/// Whether the layer that a store is filling has all its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Partial,
    Whole,
}

/// Tests that a canonical form comes back from the rank or the word that a store keeps of it.
pub type RoundTrip<S, R> = fn(&S, &R) -> Verdict<S>;

/// Which states of a layer the audit wants: about `count`, spread over the layer, and others in
/// each `turn`.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub(crate) count: u64,
    pub(crate) turn: u64,
}

impl Sample {
    /// The places of the wanted states in a list of `len`.
    #[inline]
    pub(crate) fn places(self, len: usize) -> impl Iterator<Item = usize> {
        let len = if self.count == 0 { 0 } else { len };
        let step = (len as u64).div_ceil(self.count.max(1)).max(1);
        (scatter(self.turn, step) as usize..len).step_by(step as usize)
    }
}

/// Is shown the states of a [`Sample`].
pub type Sampled<'a, S> = dyn FnMut(&S) -> Result<(), Stop> + 'a;

/// Makes one layer after another.
#[diagnostic::on_unimplemented(
    message = "this store is not known to hold states of type `{S}`",
    note = "in generic code, add the bound `St: StoreFor<S, Sp::Rules>`"
)]
pub trait Layered<S, R>: Buffers {
    /// `None` for a store that keeps whole states.
    const ROUND_TRIP: Option<RoundTrip<S, R>>;

    /// Shows `visit` some states of the newest layer, which is whole and about to be expanded.
    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop>;

    /// Adds a state to layer 0. Returns false if it is known to be there already.
    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop>;

    /// Fills more of the newest layer, which is at first layer 0, and shows `visitor` each new state
    /// once. After [`Layer::Whole`], the next call begins the next layer.
    fn expand(
        &mut self,
        space: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>;
}

/// Finds the way back to a start, and meets another side.
#[diagnostic::on_unimplemented(
    message = "this store is not known to hold states of type `{S}`",
    note = "in generic code, add the bound `St: StoreFor<S, Sp::Rules>`"
)]
pub trait Trace<S, R>: Layered<S, R> + Sized {
    /// Pushes `form`, then its parent, and so on back to a start. Returns that start's position, if
    /// states have one. Unless the store is a [`Lookup`], `form` is in the newest layer.
    fn trace(
        &mut self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop>;

    /// Makes an empty store one side of a bidirectional search.
    #[inline]
    fn take_side(&mut self, _side: Side) {}

    /// As [`Layered::add_start`], on the side of the goals. A store that can tell at once interrupts
    /// if `far` has the state.
    #[inline]
    fn add_goal(
        &mut self,
        form: S,
        rules: &R,
        _far: &Self,
        visitor: &mut Visitor<S>,
    ) -> Result<bool, Stop> {
        self.add_start(form, rules, visitor)
    }

    /// As [`Layered::expand`], in the direction `D`, and towards `far`.
    fn expand_along<D: Direction<S, Sp>, Sp>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>;

    /// As [`trace`](Self::trace), in a store that was filled backwards.
    #[inline]
    fn trace_backwards(
        &mut self,
        _space: &mut impl MovesBack<S>,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.trace(form, rules, chain, meter).map(drop)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Starts,
    Goals,
}

/// The other side of a bidirectional search. A new state that it holds interrupts the layer.
#[derive(Debug)]
pub struct Far<'a, V> {
    pub(crate) store: &'a V,
    /// Whether the layer will never be expanded. Once it is known not to be empty, only a state that
    /// the other side holds is worth keeping.
    pub(crate) is_last_layer: bool,
}

/// Looks a state up. Each has a position: the number of states that were discovered before it.
#[diagnostic::on_unimplemented(
    message = "this query needs the hashed or the ranked store",
    note = "`packed` and `on_disk` give only counts and single paths, as from `layer_sizes` and `bfs`",
    note = "in generic code, add the bound `St: LookupFor<S, Sp::Rules>`"
)]
pub trait Lookup<S, R>: Trace<S, R> + Clone {
    fn contains(&self, form: &S, rules: &R) -> bool;

    /// Makes `position` quick, once nothing more will be added.
    fn index_positions(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop>;

    fn position(&self, form: &S, rules: &R) -> Option<u64>;

    fn state(&self, position: u64, rules: &R) -> Cow<'_, S>
    where
        S: Clone;

    /// As [`Trace::trace`], from any visited state.
    fn follow_parents(
        &self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        let position = self.position(form, rules).ok_or(Stop::StateLost)?;
        self.follow_parents_from(position, rules, chain, meter)
    }

    fn follow_parents_from(
        &self,
        position: u64,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop>;
}

/// The same work on several threads, with the same states found in the same order.
#[cfg(feature = "parallel")]
pub trait Shared<S, R>: Layered<S, R> {
    fn expand_shared(
        &mut self,
        space: &mut (impl Moves<S> + Clone + Sync),
        rules: &R,
        pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>;

    fn expand_along_shared<D: Direction<S, Sp>, Sp: Clone + Sync>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        _pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>
    where
        Self: Trace<S, R>,
    {
        self.expand_along::<D, Sp>(space, rules, far, visitor)
    }

    /// Only a store that keeps no parents has enough work here to share.
    fn trace_shared(
        &mut self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        _pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop>
    where
        Self: Trace<S, R>,
    {
        self.trace(form, rules, chain, meter)
    }

    fn trace_backwards_shared(
        &mut self,
        space: &mut (impl MovesBack<S> + Clone + Sync),
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        _pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        Self: Trace<S, R>,
    {
        self.trace_backwards(space, form, rules, chain, meter)
    }
}

/// What a `Search` does with a store between queries.
pub trait Buffers {
    /// Readies all the stores of a query, which joins the other processes if there are any.
    #[inline]
    fn begin(_stores: &mut [&mut Self], _meter: &mut Meter<'_>) -> Result<(), Stop> {
        Ok(())
    }

    /// Tells the other processes how the query has gone here. If it has no `stop`, it fails with
    /// any that one of them has. The first store of a query is asked, before saving and after.
    #[inline]
    fn conclude(&self, _stop: Option<&Stop>) -> Result<(), Stop> {
        Ok(())
    }

    /// Saves what should outlast a query, which ended with `stop` unless it has an answer. An error
    /// from here takes the place of either.
    #[inline]
    fn save(&mut self, _stop: Option<&Stop>) -> Result<(), Stop> {
        Ok(())
    }

    /// A more telling error than `stop`, which the query gives if all its stores agree.
    #[inline]
    fn explain(&self, _stop: &Stop) -> Option<Stop> {
        None
    }

    /// Drops every state, in time proportional to their number. It may keep its memory.
    fn clear(&mut self);

    /// Frees, from a cleared store, all but what every query needs.
    fn trim(&mut self) {}

    /// The size of a cleared store's buffers.
    fn bytes(&self) -> usize {
        0
    }
}
