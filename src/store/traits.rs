//! What a store can do. An engine asks only for the traits that it uses.
//!
//! A store holds canonical forms, and counts each new one on the meter. After an error or a panic it
//! may only be cleared, except that a [`Lookup`] still answers for the states that were counted.

use std::borrow::Cow;

use super::hasher::scatter;
use crate::check::Verdict;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::threads::Executor;

/// Picks the first goal among some states. A goal test has its type erased here, a batch at a time,
/// so that no engine or store is compiled again for it.
pub type Test<'a, S> = dyn FnMut(&[S], &mut Meter<'_>) -> Result<Option<usize>, Stop> + 'a;

/// The new state at which a store `V` stops filling a layer.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub enum Aim<'a, S, V> {
    Nothing,
    Picked(&'a mut Test<'a, S>, &'a mut Unattended),
    HeldBy(Far<'a, V>),
}

/// The number of layers between which an engine has nothing to do. A store may go from one of them to the
/// next without returning, which spares a thin layer most of its cost. It takes one off each time.
pub type Unattended = usize;

/// The other side of a bidirectional search.
#[derive(Debug)]
pub struct Far<'a, V> {
    pub(crate) store: &'a V,
    /// Whether the layer will never be expanded. Once it is known not to be empty, only a state that
    /// the other side holds is worth keeping.
    pub(crate) is_last_layer: bool,
}

/// How far a store has come with a layer.
#[derive(Debug)]
pub enum Step<S> {
    Partial,
    /// It has so many states.
    Whole(u64),
    /// It has found what it aimed at. That state is not counted, since the other side of a
    /// bidirectional search has counted it already.
    Met(S),
}

/// What became of a start.
#[derive(Debug)]
pub enum Start<S> {
    Known,
    /// It is new, or the store cannot tell yet.
    Added,
    Met(S),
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
pub trait Layered<S, R>: Sized {
    /// `None` for a store that keeps whole states.
    const ROUND_TRIP: Option<RoundTrip<S, R>>;

    /// Runs a query on its empty `stores`: one, or that of the starts and that of the goals.
    #[inline(always)]
    fn around<const N: usize, Answer>(
        stores: [&mut Self; N],
        meter: &mut Meter<'_>,
        query: impl FnOnce([&mut Self; N], &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        query(stores, meter)
    }

    /// Adds a state to layer 0.
    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        aim: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop>;

    /// Fills more of the newest layer, which is at first layer 0. After [`Step::Whole`], the next call
    /// begins the next layer. The number of threads changes neither the states nor their order.
    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        aim: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop>;

    /// Shows `visit` some states of the newest layer, which is whole and about to be expanded.
    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop>;

    /// Drops every state, in time proportional to their number. It may keep its memory.
    fn clear(&mut self);

    /// Frees, from a cleared store, all but what every query needs.
    fn trim(&mut self) {}
}

/// Finds the way back to a start.
#[diagnostic::on_unimplemented(
    message = "this store is not known to hold states of type `{S}`",
    note = "in generic code, add the bound `St: StoreFor<S, Sp::Rules>`"
)]
pub trait Trace<S, R>: Layered<S, R> {
    /// Adds `form`, which is in the newest layer, to `chain`, then its parent, and so on back to a
    /// start. Returns that start's position, if states have one. `executor` is what filled the store.
    fn trace(
        &mut self,
        form: &S,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        chain: &mut List<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop>;
}

/// Looks a state up. Each has a position: the number of states that were discovered before it.
#[diagnostic::on_unimplemented(
    message = "this query needs the hashed or the ranked store",
    note = "`packed`, `encoded` and `on_disk` give only counts and single paths, as from `layer_sizes` and `bfs`",
    note = "in generic code, add the bound `St: LookupFor<S, Sp::Rules>`"
)]
pub trait Lookup<S, R>: Trace<S, R> + Clone {
    /// Lets `expand` return from within a closure's long iterator: see [`Quota`](crate::space::Quota).
    fn allow_pauses(&mut self);

    /// Frees what only searching needs, and indexes the positions. Nothing more will be added.
    fn finish(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop>;

    /// Whether [`position`](Self::position) is quick, and finds every state.
    fn is_indexed(&self) -> bool;

    fn position(&self, form: &S, rules: &R) -> Option<u64>;

    fn state(&self, position: u64, rules: &R) -> Cow<'_, S>
    where
        S: Clone;

    /// As [`Trace::trace`], from any position.
    fn follow_parents(
        &self,
        position: u64,
        rules: &R,
        chain: &mut List<S>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop>;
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
