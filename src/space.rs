//! One interface over the two ways to describe a space: a `State` impl, or closures.

use std::borrow::BorrowMut;
use std::fmt;
use std::hash::Hash;
use std::marker::PhantomData;

use crate::state::{Reversible, State};

/// What a [`Search`](crate::Search) walks: `&Rules` for a [`State`], [`FromFn`] or [`FromFns`].
///
/// This trait is sealed. Name it only to write code that is generic over searches.
pub trait Space<S>: Moves<S, Forms = <Self as Space<S>>::Rules> {
    /// What stores and answers keep of the space: `&Rules`, or [`NoRules`] for closures.
    type Rules: RulesOf<S>;
}

impl<S, M: Moves<S>> Space<S> for M {
    type Rules = M::Forms;
}

/// A [`Space`] that can be walked backwards: `&Rules` for a [`Reversible`] state, or [`FromFns`].
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "this search cannot follow moves backwards",
    note = "implement `Undirected` or `Reversible` for the state, or use `Search::from_fns`"
)]
pub trait ReversibleSpace<S>: Space<S> + MovesBack<S> {}

impl<S, M: MovesBack<S>> ReversibleSpace<S> for M {}

/// What an answer keeps of its [`Space`]: `&Rules`, or [`NoRules`] for closures.
///
/// This trait is sealed.
pub trait RulesOf<S>: Forms<S> {}

impl<S, F: Forms<S>> RulesOf<S> for F {}

/// The moves of a space, in one direction.
pub trait Moves<S> {
    type Forms: Forms<S>;

    fn forms(&self) -> Self::Forms;

    fn neighbours(&mut self, state: &S, emit: impl FnMut(S));

    /// The first neighbour of `from` whose canonical form is `form`.
    fn step(&mut self, from: &S, form: &S) -> Option<S>
    where
        S: Clone + Eq,
    {
        let forms = self.forms();
        let mut found = None;
        self.neighbours(from, |next| {
            if found.is_none() && forms.canonical(next.clone()) == *form {
                found = Some(next);
            }
        });
        found
    }
}

#[diagnostic::on_unimplemented(
    message = "this search cannot follow moves backwards",
    note = "implement `Undirected` or `Reversible` for the state, or use `Search::from_fns`"
)]
pub trait MovesBack<S>: Moves<S> {
    fn predecessors(&mut self, state: &S, emit: impl FnMut(S));
}

/// What a space knows about a state besides its moves.
///
/// It is apart from [`Moves`] because it is needed while a closure is borrowed mutably, and after
/// the closure is gone.
pub trait Forms<S>: Copy {
    fn canonical(self, state: S) -> S;

    fn heap_size(self, state: &S) -> usize;

    /// Drops `states`, and returns what they owned on the heap.
    #[inline]
    fn drop_all(self, states: impl Iterator<Item = S>) -> usize {
        states.map(|state| self.heap_size(&state)).fold(0, usize::saturating_add)
    }

    /// The real neighbour of `from` behind `form`, which a forward search found one move on.
    fn realise(self, from: &S, form: &S) -> Option<S>;
}

impl<Rules: ?Sized, S: State<Rules>> Moves<S> for &Rules {
    type Forms = Self;

    #[inline]
    fn forms(&self) -> Self {
        self
    }

    #[inline]
    fn neighbours(&mut self, state: &S, emit: impl FnMut(S)) {
        state.neighbours(self, emit);
    }
}

impl<Rules: ?Sized, S: Reversible<Rules>> MovesBack<S> for &Rules {
    #[inline]
    fn predecessors(&mut self, state: &S, emit: impl FnMut(S)) {
        state.predecessors(self, emit);
    }
}

impl<Rules: ?Sized, S: State<Rules>> Forms<S> for &Rules {
    #[inline]
    fn canonical(self, state: S) -> S {
        state.canonical(self)
    }

    #[inline]
    fn heap_size(self, state: &S) -> usize {
        state.heap_size(self)
    }

    fn realise(mut self, from: &S, form: &S) -> Option<S> {
        self.step(from, form)
    }
}

/// The space of [`Search::from_fn`](crate::Search::from_fn).
pub struct FromFn<Next>(pub(crate) Next);

/// The space of [`Search::from_fns`](crate::Search::from_fns).
pub struct FromFns<Next, Previous>(pub(crate) Next, pub(crate) Previous);

impl<S, Next, I> Moves<S> for FromFn<Next>
where
    S: Clone + Eq + Hash,
    Next: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
{
    type Forms = NoRules;

    fn forms(&self) -> NoRules {
        NoRules
    }

    #[inline]
    fn neighbours(&mut self, state: &S, emit: impl FnMut(S)) {
        (self.0)(state).into_iter().for_each(emit);
    }
}

impl<S, Next, Previous, I> Moves<S> for FromFns<Next, Previous>
where
    S: Clone + Eq + Hash,
    Next: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
{
    type Forms = NoRules;

    fn forms(&self) -> NoRules {
        NoRules
    }

    #[inline]
    fn neighbours(&mut self, state: &S, emit: impl FnMut(S)) {
        (self.0)(state).into_iter().for_each(emit);
    }
}

impl<S, Next, Previous, J> MovesBack<S> for FromFns<Next, Previous>
where
    Self: Moves<S>,
    Previous: FnMut(&S) -> J,
    J: IntoIterator<Item = S>,
{
    #[inline]
    fn predecessors(&mut self, state: &S, emit: impl FnMut(S)) {
        (self.1)(state).into_iter().for_each(emit);
    }
}

impl<Next> fmt::Debug for FromFn<Next> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFn").finish_non_exhaustive()
    }
}

impl<Next, Previous> fmt::Debug for FromFns<Next, Previous> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFns").finish_non_exhaustive()
    }
}

/// Stands for the rules in a [`Table`](crate::Table) or [`ShortestPaths`](crate::ShortestPaths) of
/// a space of closures, which borrows nothing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoRules;

impl<S: Clone> Forms<S> for NoRules {
    #[inline]
    fn canonical(self, state: S) -> S {
        state
    }

    #[inline]
    fn heap_size(self, _: &S) -> usize {
        0
    }

    // The closure returned this very state, and one that keeps its own record of what it has
    // returned would not do so again.
    fn realise(self, _: &S, form: &S) -> Option<S> {
        Some(form.clone())
    }
}

/// The direction in which a wave follows the moves of `Sp`.
pub trait Way<S, Sp> {
    fn step(space: &mut Sp, state: &S, emit: impl FnMut(S));
}

pub(crate) enum Forwards {}

pub(crate) enum Backwards {}

impl<S, Sp: Moves<S>> Way<S, Sp> for Forwards {
    #[inline]
    fn step(space: &mut Sp, state: &S, emit: impl FnMut(S)) {
        space.neighbours(state, emit);
    }
}

impl<S, Sp: MovesBack<S>> Way<S, Sp> for Backwards {
    #[inline]
    fn step(space: &mut Sp, state: &S, emit: impl FnMut(S)) {
        space.predecessors(state, emit);
    }
}

/// A space whose moves are followed in the direction `W`. `Held` is the space, or a borrow of it.
pub(crate) struct Along<W, Sp, Held>(Held, PhantomData<fn(W, Sp)>);

impl<W, Sp, Held: BorrowMut<Sp>> Along<W, Sp, Held> {
    pub(crate) fn new(space: Held) -> Self {
        Self(space, PhantomData)
    }
}

impl<S, W: Way<S, Sp>, Sp: Moves<S>, Held: BorrowMut<Sp>> Moves<S> for Along<W, Sp, Held> {
    type Forms = Sp::Forms;

    #[inline]
    fn forms(&self) -> Sp::Forms {
        self.0.borrow().forms()
    }

    #[inline]
    fn neighbours(&mut self, state: &S, emit: impl FnMut(S)) {
        W::step(self.0.borrow_mut(), state, emit);
    }
}

/// A space with only the moves to canonical forms that pass a test.
pub(crate) struct Only<M, Test> {
    pub(crate) moves: M,
    pub(crate) keep: Test,
}

impl<S, M: Moves<S>, Test: Fn(&S) -> bool> Moves<S> for Only<M, Test> {
    type Forms = M::Forms;

    fn forms(&self) -> M::Forms {
        self.moves.forms()
    }

    #[inline]
    fn neighbours(&mut self, state: &S, mut emit: impl FnMut(S)) {
        let forms = self.moves.forms();
        self.moves.neighbours(
            state,
            #[inline(always)]
            |neighbour| {
                let form = forms.canonical(neighbour);
                if (self.keep)(&form) {
                    emit(form);
                }
            },
        );
    }
}
