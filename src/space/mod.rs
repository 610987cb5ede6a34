//! One interface over the two ways to describe a space: a `State` impl, or closures.

mod closures;
mod rules;
#[cfg(feature = "parallel")]
mod shared;

use std::hash::Hash;
use std::ops::ControlFlow;

pub use self::closures::{FromFn, FromFns, NoRules, TryFromFn};
pub use self::rules::{Handle, Packer, Ranker};
#[cfg(feature = "parallel")]
pub use self::shared::{Shareable, SyncSpace};
use crate::error::Stop;
use crate::meter::Meter;

/// What a [`Search`](crate::Search) walks: `&Rules` or `Arc<Rules>` for a [`State`](crate::State),
/// [`FromFn`], [`FromFns`] or [`TryFromFn`].
///
/// This trait is sealed. Name it only to write code that is generic over searches.
pub trait Space<S>:
    Moves<S, Canonicaliser = <Self as Space<S>>::Rules> + Over<S, State = S, State: Clone + Eq + Hash>
{
    /// What stores and answers keep of the space: `&Rules`, `Arc<Rules>`, or [`NoRules`] for closures.
    type Rules: RulesOf<S>;
}

/// Lets the bound `Sp: Space<S>` imply the bounds on `S`, which a `where` clause would not.
pub trait Over<S> {
    type State;
}

impl<S, Sp> Over<S> for Sp {
    type State = S;
}

impl<S: Clone + Eq + Hash, M: Moves<S>> Space<S> for M {
    type Rules = M::Canonicaliser;
}

/// A [`Space`] that can be walked backwards: `&Rules` or `Arc<Rules>` for a
/// [`Reversible`](crate::Reversible) state, or [`FromFns`].
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this search cannot follow moves backwards",
    note = "implement `Undirected` or `Reversible` for the state, or use `Search::from_fns`"
)]
pub trait ReversibleSpace<S>: Space<S> + MovesBack<S> {}

impl<S: Clone + Eq + Hash, M: MovesBack<S>> ReversibleSpace<S> for M {}

/// What an answer keeps of its [`Space`]: `&Rules`, `Arc<Rules>`, or [`NoRules`] for closures.
///
/// This trait is sealed.
pub trait RulesOf<S>: Canonicaliser<S> {}

impl<S, R: Canonicaliser<S>> RulesOf<S> for R {}

/// Takes a neighbour, and says whether more are of use. A closure's iterator stops at a `Break`. A
/// `State` impl cannot, so the taker has to drop whatever follows.
pub trait Emit<S>: FnMut(S) -> ControlFlow<()> {}

impl<S, F: FnMut(S) -> ControlFlow<()>> Emit<S> for F {}

/// Emits the states that are one move from a state, forwards or backwards, under the rules `R`.
pub type Replay<S, R> = fn(&R, &S, &mut dyn FnMut(S));

/// The moves of a space.
pub trait Moves<S> {
    type Canonicaliser: Canonicaliser<S>;

    fn canonicaliser(&self) -> &Self::Canonicaliser;

    /// After an error, what was emitted stands, and `state` is not yet expanded.
    fn neighbours(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop>;

    /// Lets `neighbours` give up a long expansion with [`Stop::Interrupted`]. Each time that it is
    /// asked for that state again, it gets twice as far.
    fn allow_pauses(&mut self) {}

    /// The first neighbour of `from` whose canonical form is `form`.
    fn step(&mut self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop>
    where
        S: Clone + Eq,
    {
        let (rules, mut found, mut drawn) = (self.canonicaliser().clone(), None, 0_u8);
        let moved = self.neighbours(from, |next| {
            if found.is_none() {
                drawn = drawn.wrapping_add(1);
                if rules.canonical(next.clone()) == *form {
                    found = Some(Ok(next));
                } else if drawn == 0 {
                    found = meter.poll().err().map(Err);
                }
            }
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.unwrap_or_else(|| moved.and(Err(Stop::NoSuchMove)))
    }
}

#[diagnostic::on_unimplemented(
    message = "this search cannot follow moves backwards",
    note = "implement `Undirected` or `Reversible` for the state, or use `Search::from_fns`"
)]
pub trait MovesBack<S>: Moves<S> {
    /// As [`Canonicaliser::NEIGHBOURS`].
    const PREDECESSORS: Option<Replay<S, Self::Canonicaliser>> = None;

    fn predecessors(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop>;
}

/// What a space knows about a state besides its moves. A query clones it once.
///
/// It is apart from [`Moves`] because it is needed while a closure is borrowed mutably, and after
/// the closure is gone.
pub trait Canonicaliser<S>: Clone {
    /// The moves, for the audit. Closures have none here, since they need not repeat themselves.
    const NEIGHBOURS: Option<Replay<S, Self>> = None;

    fn canonical(&self, state: S) -> S;

    /// False only if [`canonical`](Self::canonical) changes no state. It may be tried on `any`.
    fn may_have_symmetry(&self, _any: &S) -> bool {
        false
    }

    fn heap_size(&self, state: &S) -> usize;

    /// The real neighbour of `from` behind `form`, which a forward search found one move on.
    fn concretise(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop>;

    #[inline]
    fn heap_of<'a>(&self, states: impl IntoIterator<Item = &'a S>) -> usize
    where
        S: 'a,
    {
        states.into_iter().map(|state| self.heap_size(state)).fold(0, usize::saturating_add)
    }
}

/// The direction in which a wave follows the moves of `Sp`.
pub trait Direction<S, Sp> {
    const IS_BACKWARDS: bool = false;

    fn expand(space: &mut Sp, state: &S, emit: impl Emit<S>) -> Result<(), Stop>;
}

#[derive(Debug)]
pub enum Forwards {}

#[derive(Debug)]
pub enum Backwards {}

impl<S, Sp: Moves<S>> Direction<S, Sp> for Forwards {
    #[inline(always)]
    fn expand(space: &mut Sp, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        space.neighbours(state, emit)
    }
}

impl<S, Sp: MovesBack<S>> Direction<S, Sp> for Backwards {
    const IS_BACKWARDS: bool = true;

    #[inline(always)]
    fn expand(space: &mut Sp, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        space.predecessors(state, emit)
    }
}
