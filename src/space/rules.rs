//! The space of a `State` impl. Nothing below `search` knows how its rules are held.

use std::marker::PhantomData;
use std::ops::{ControlFlow, Deref};

use super::moves::{Canonicaliser, Moves, Quota, Replay};
use super::traits::{ReversibleSpace, Space, SyncSpace};
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::{Reversible, State, may_have_symmetry};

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

pub(crate) struct Neighbours<S, H>(H, PhantomData<fn(S)>);

impl<S, H> Neighbours<S, H> {
    #[inline]
    pub(crate) fn under(rules: H) -> Self {
        Self(rules, PhantomData)
    }
}

impl<S: State<H::Target>, H: Deref + Clone> Moves for Neighbours<S, H> {
    type State = S;
    type Rules = H;
    type Rest = ();

    const MAY_BE_ENDLESS: bool = false;

    #[inline(always)]
    fn rules(&self) -> &H {
        &self.0
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &S,
        _: &mut Option<()>,
        _: Quota,
        mut emit: impl FnMut(S) -> ControlFlow<()>,
    ) -> Result<bool, Stop> {
        state.neighbours(
            &self.0,
            #[inline(always)]
            |next| _ = emit(next),
        );
        Ok(true)
    }
}

struct Predecessors<S, Sp: Space<S>>(Sp::Rules, PhantomData<fn(S)>);

impl<S, Sp: ReversibleSpace<S>> Moves for Predecessors<S, Sp> {
    type State = S;
    type Rules = Sp::Rules;
    type Rest = ();

    const MAY_BE_ENDLESS: bool = false;

    #[inline(always)]
    fn rules(&self) -> &Sp::Rules {
        &self.0
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &S,
        _: &mut Option<()>,
        _: Quota,
        emit: impl FnMut(S) -> ControlFlow<()>,
    ) -> Result<bool, Stop> {
        Sp::predecessors(&self.0, state, emit);
        Ok(true)
    }
}

impl<S: State<H::Target>, H: Deref + Clone> Space<S> for H {
    type Rules = H;

    #[inline]
    fn rules(space: &H) -> &H {
        space
    }

    #[inline]
    fn forwards(space: &mut H) -> impl Moves<State = S, Rules = H> {
        Neighbours::under(space.clone())
    }
}

impl<S: Reversible<H::Target>, H: Deref + Clone> ReversibleSpace<S> for H {
    #[inline]
    fn both_ways(
        space: &mut H,
    ) -> (impl Moves<State = S, Rules = H>, impl Moves<State = S, Rules = H>) {
        (Neighbours::under(space.clone()), Predecessors::<S, H>(space.clone(), PhantomData))
    }

    #[inline(always)]
    fn predecessors(rules: &H, state: &S, mut emit: impl FnMut(S) -> ControlFlow<()>) {
        state.predecessors(
            rules,
            #[inline(always)]
            |previous| _ = emit(previous),
        );
    }
}

#[diagnostic::do_not_recommend]
impl<S: State<H::Target>, H: Deref + Clone + Sync> SyncSpace<S> for H {
    fn share_forwards(&self) -> impl Moves<State = S, Rules = H> + Sync {
        Neighbours::under(self.clone())
    }

    fn share_backwards<Sp: ReversibleSpace<S, Rules = H>>(
        &self,
    ) -> impl Moves<State = S, Rules = H> + Sync {
        Predecessors::<S, Sp>(self.clone(), PhantomData)
    }
}

impl<S: State<H::Target>, H: Deref + Clone> Canonicaliser<S> for H {
    const NEIGHBOURS: Option<Replay<S, Self>> =
        Some(|rules, state, emit| state.neighbours(rules, emit));

    #[inline]
    fn may_have_symmetry(&self, any: &S) -> bool {
        may_have_symmetry(any, &**self)
    }

    #[inline(always)]
    fn canonical(&self, state: S) -> S {
        state.canonical(self)
    }

    #[inline(always)]
    fn heap_size(&self, state: &S) -> usize {
        state.heap_size(self)
    }

    #[inline]
    fn concretise(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop> {
        // Threads that share a table would contend for the count of a cloned `Arc`.
        Neighbours::under(&**self).step(from, form, meter)
    }
}
