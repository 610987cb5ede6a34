//! What a store can do. An engine asks only for the traits that it uses.
//!
//! A store holds canonical forms, and counts each new one on the meter. After an error or a panic it
//! may only be cleared, except that a [`Lookup`] still answers for the states that were counted.

use std::sync::Arc;

use super::hasher::scatter;
use super::tree::{Position, Tree};
use crate::error::Stop;
use crate::limits::{Ledger, Meter};
use crate::space::{Moves, Sizer};
use crate::threads::Executor;

/// What a query will use a store for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Paths, from the only side of a search.
    OneWay,
    /// The side of a bidirectional search that begins at the starts.
    FromStarts,
    /// The side that begins at the goals.
    FromGoals,
    Counts {
        is_frontier_only: bool,
    },
}

impl Purpose {
    pub(super) fn is_frontier_only(self) -> bool {
        self == Self::Counts { is_frontier_only: true }
    }
}

/// All that a new store is told.
#[derive(Debug)]
pub struct Setup<'a, S> {
    pub(crate) purpose: Purpose,
    pub(crate) sizer: Sizer<S>,
    pub(crate) ledger: &'a Arc<Ledger>,
}

/// A store that a `Search` keeps from one query to the next, for its buffers.
pub trait Reusable {
    /// Drops every state, in time proportional to their number. The store may keep its memory.
    fn clear(&mut self);

    /// Frees, from a cleared store, all but what every query needs.
    fn trim(&mut self) {}
}

impl<V: Reusable, const N: usize> Reusable for [V; N] {
    #[inline]
    fn clear(&mut self) {
        self.iter_mut().for_each(V::clear);
    }

    fn trim(&mut self) {
        self.iter_mut().for_each(V::trim);
    }
}

/// Is shown each new state once, in the order of discovery, and says where to stop. A rule that only watches
/// never does.
///
/// It takes a batch at a time, so its type can be erased, and no store is compiled again for it.
pub trait StopRule<S> {
    /// The index of the first of `states` at which the search stops.
    fn first_stop(&mut self, states: &[S], meter: &mut Meter<'_>) -> Result<Option<usize>, Stop>;
}

/// The new state at which a store `V` stops filling a layer.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub enum StopAt<'a, S, V> {
    Nothing,
    Rule {
        rule: &'a mut dyn StopRule<S>,
        /// The layers after which the engine has nothing to do. A store may go on from such a layer without
        /// returning, which spares a thin one most of its cost. It subtracts one each time that it does.
        layers_to_skip: usize,
    },
    /// The first state that the other side of a bidirectional search holds.
    Meeting(OtherSide<'a, V>),
}

impl<'a, S, V> StopAt<'a, S, V> {
    /// Where `rule` says, and after each layer.
    #[inline]
    pub(crate) fn rule(rule: &'a mut dyn StopRule<S>) -> Self {
        Self::Rule { rule, layers_to_skip: 0 }
    }
}

/// The other side of a bidirectional search.
#[derive(Debug)]
pub struct OtherSide<'a, V> {
    pub(crate) store: &'a V,
    /// Whether the layer that is being filled will never be expanded. Once it is known not to be empty, only a
    /// state that the other side holds is worth keeping.
    pub(crate) is_last_layer: bool,
}

/// How far a store has come with a layer.
#[derive(Debug)]
pub enum Step<S> {
    Partial,
    Whole {
        states: u64,
    },
    /// The store has stopped at this state. That is not counted, since the other side of a bidirectional
    /// search has counted it already.
    Met(S),
}

/// What became of a start.
#[derive(Debug)]
pub enum Start<S> {
    /// It is new, or the store cannot tell yet.
    Added,
    /// It repeats an earlier start, or is a dead end.
    Dropped,
    /// The store has stopped at it.
    Met(S),
}

/// The copy of a canonical form that comes back from the rank, the word or the bytes that a store keeps of it.
/// It fails unless the two are equal.
pub type RoundTrip<S, R> = fn(&S, &R) -> Result<S, Stop>;

/// Which states of a layer the audit wants: about `count`, spread over the layer, and others in
/// each `turn`.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub(crate) count: u64,
    pub(crate) turn: u64,
}

impl Sample {
    pub(crate) const ALL: Self = Self { count: u64::MAX, turn: 0 };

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
pub trait Layered<S, R>: Reusable + Sized {
    /// `None` for a store that keeps whole states.
    const ROUND_TRIP: Option<RoundTrip<S, R>>;

    /// Runs a query on its empty `stores`: one, or that of the starts and that of the goals.
    #[inline(always)]
    fn around<const N: usize, Answer>(
        stores: &mut [Self; N],
        meter: &mut Meter<'_>,
        query: impl FnOnce(&mut [Self; N], &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        query(stores, meter)
    }

    /// Adds a state to layer 0.
    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop>;

    /// Fills more of the newest layer, which is at first layer 0. After [`Step::Whole`], the next call
    /// begins the next layer. The number of threads changes neither the states nor their order.
    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop>;

    /// Shows `visit` some states of the newest layer, which is whole and about to be expanded.
    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop>;
}

/// Finds the way back to a start.
#[diagnostic::on_unimplemented(
    message = "this store is not known to hold states of type `{S}`",
    note = "in generic code, add the bound `St: StoreFor<S, Sp::Rules>`"
)]
pub trait Trace<S, R>: Layered<S, R> {
    /// Calls `visit` with `form`, which is in the newest layer, then with its parent, and so on back to a
    /// start. Returns that start's position, if states have one. `executor` is what filled the store.
    fn trace(
        &mut self,
        form: &S,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        visit: impl FnMut(S, &Meter<'_>) -> Result<(), Stop>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop>;

    /// Of the states that the processes of a search have each `picked` from their parts of the newest layer, the
    /// first. Every process must call this.
    fn first_of_all(&mut self, picked: Option<S>, _: &R, _: &Meter<'_>) -> Result<Option<S>, Stop> {
        Ok(picked)
    }
}

/// Makes layers, and can then be read as a [`Tree`].
#[diagnostic::on_unimplemented(
    message = "this query needs the hashed, the indexed or the ranked store",
    note = "`packed`, `encoded` and `on_disk` give only counts and single paths, as from `layer_sizes` and `bfs`",
    note = "in generic code, add the bound `St: LookupFor<S, Sp::Rules>`"
)]
pub trait Lookup<S, R>: Trace<S, R> + Tree<S, R> + Clone {
    /// Lets `expand` return from within a closure's long iterator: see [`Quota`](crate::space::Quota). On one thread
    /// it then also returns after `most_parents`.
    fn allow_pauses(&mut self, most_parents: usize);

    /// Frees what only searching needs, and indexes the positions. Nothing more will be added.
    fn finish(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop>;

    /// Whether [`position`](Tree::position) is quick, and finds every state.
    fn is_indexed(&self) -> bool;
}

/// A store that the threads of an [`Executor`] may work in.
#[diagnostic::on_unimplemented(
    message = "threads cannot share this store",
    note = "states must be `Send + Sync`, and a hasher too",
    note = "in generic code, add the bound `Threads: ThreadsFor<S, Sp, St>`"
)]
pub trait SyncStore {
    /// `expand` cannot ask that states be `Sync`. A store that shares them takes its proof here.
    fn allow_threads(&mut self) {}
}
