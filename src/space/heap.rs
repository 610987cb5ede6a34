//! How much heap memory a state owns.

use std::ops::Deref;
use std::{fmt, mem};

use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::state::{State, reports_heap};

/// Rules that may know what a state owns.
pub trait HeapSize<S> {
    fn heap_size(&self, state: &S) -> usize;

    /// False if `heap_size` is 0 only because no one has said otherwise. It may be tried on `any`.
    fn reports_heap(&self, any: &S) -> bool;
}

impl<S: State<H::Target>, H: Deref> HeapSize<S> for H {
    #[inline(always)]
    fn heap_size(&self, state: &S) -> usize {
        state.heap_size(self)
    }

    fn reports_heap(&self, any: &S) -> bool {
        reports_heap(any, &**self)
    }
}

/// Sizes states by the function that `Search::heap_size` was given, or else by their rules.
pub struct Sizer<S>(pub(crate) Option<fn(&S) -> usize>);

impl<S> Sizer<S> {
    pub(crate) const BY_RULES: Self = Self(None);

    #[inline(always)]
    pub(crate) fn heap_of(self, state: &S, rules: &impl HeapSize<S>) -> usize {
        match self.0 {
            Some(heap_size) => heap_size(state),
            None => rules.heap_size(state),
        }
    }

    /// The heap that a neighbour holds until it is kept or dropped. One that needs no dropping frees nothing
    /// when it goes, so it is sized only once it is kept, and the hot loops do without the call.
    #[inline(always)]
    pub(crate) fn heap_in_transit(self, state: &S, rules: &impl HeapSize<S>) -> usize {
        if mem::needs_drop::<S>() { self.heap_of(state, rules) } else { 0 }
    }

    #[inline]
    pub(crate) fn heap_of_all<'a>(
        self,
        states: impl IntoIterator<Item = &'a S>,
        rules: &impl HeapSize<S>,
    ) -> usize
    where
        S: 'a,
    {
        // With the choice outside it, the loop goes where the rules report nothing.
        let states = states.into_iter();
        match self.0 {
            Some(heap_size) => states.map(heap_size).fold(0, usize::saturating_add),
            None => states.map(|state| rules.heap_size(state)).fold(0, usize::saturating_add),
        }
    }

    /// Adds `state` to `list`, and claims what it owns.
    #[inline(always)]
    pub(crate) fn keep(
        self,
        state: S,
        list: &mut List<S>,
        rules: &impl HeapSize<S>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        list.add_owner(self.heap_of(&state, rules), state, meter)
    }

    /// Whether states such as `any` may own memory that this sizer knows nothing of.
    #[inline]
    pub(crate) fn is_blind_to(self, any: &S, rules: &impl HeapSize<S>) -> bool {
        mem::needs_drop::<S>() && self.0.is_none() && !rules.reports_heap(any)
    }
}

impl<S> Clone for Sizer<S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Sizer<S> {}

impl<S> fmt::Debug for Sizer<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sizer").field(&self.0).finish()
    }
}
