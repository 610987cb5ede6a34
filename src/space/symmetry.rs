//! Which states a search takes to be one.

use std::ops::Deref;

use crate::state::{State, may_have_symmetry};

/// Rules that give each state a canonical form.
pub trait Symmetry<S> {
    fn canonical(&self, state: S) -> S;

    /// False only if [`canonical`](Self::canonical) changes no state. It may be tried on `any`.
    fn may_have_symmetry(&self, any: &S) -> bool;
}

impl<S: State<H::Target>, H: Deref> Symmetry<S> for H {
    #[inline(always)]
    fn canonical(&self, state: S) -> S {
        state.canonical(self)
    }

    #[inline]
    fn may_have_symmetry(&self, any: &S) -> bool {
        may_have_symmetry(any, &**self)
    }
}
