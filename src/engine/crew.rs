//! Who expands a layer. By default it is the calling thread.

use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Along, Moves, Only, Space, Way};
use crate::store::{Indexed, Store, Visited};

/// A choice of threads that can expand the space `Sp` in the store `St`.
///
/// [`OneThread`] always can. This trait is sealed.
pub trait ThreadsFor<S, Sp: Space<S>, St: Store>: Crew<S, Sp, St::Visited<S>> {}

impl<S, Sp: Space<S>, St: Store, T: Crew<S, Sp, St::Visited<S>>> ThreadsFor<S, Sp, St> for T {}

pub trait Crew<S, Sp: Moves<S>, V> {
    /// As [`Visited::expand`], in the direction `W`.
    fn expand<W: Way<S, Sp>>(
        &self,
        store: &mut V,
        space: &mut Sp,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>;

    /// The same, keeping only the neighbours that `far` holds.
    fn expand_into<W: Way<S, Sp>>(
        &self,
        far: &V,
        store: &mut V,
        space: &mut Sp,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        V: Indexed<S, Sp::Forms>;

    /// The first of `states` that `far` holds.
    fn first_in(&self, far: &V, states: &[S], forms: Sp::Forms) -> Option<usize>
    where
        V: Indexed<S, Sp::Forms>;

    /// As [`Visited::trace`].
    fn trace(
        &self,
        store: &mut V,
        form: &S,
        forms: Sp::Forms,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>;
}

/// Marks a [`Search`](crate::Search) that runs on the calling thread, as it does by default.
#[derive(Debug)]
#[non_exhaustive]
pub struct OneThread;

impl<S, Sp: Moves<S>, V: Visited<S, Sp::Forms>> Crew<S, Sp, V> for OneThread {
    #[inline]
    fn expand<W: Way<S, Sp>>(
        &self,
        store: &mut V,
        space: &mut Sp,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        store.expand(&mut Along::<W, Sp, _>::new(space), meter)
    }

    #[inline]
    fn expand_into<W: Way<S, Sp>>(
        &self,
        far: &V,
        store: &mut V,
        space: &mut Sp,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        V: Indexed<S, Sp::Forms>,
    {
        let forms = space.forms();
        let keep = |form: &S| far.may_contain(form, forms);
        store.expand(&mut Only { moves: Along::<W, Sp, _>::new(space), keep }, meter)
    }

    #[inline]
    fn first_in(&self, far: &V, states: &[S], forms: Sp::Forms) -> Option<usize>
    where
        V: Indexed<S, Sp::Forms>,
    {
        states.iter().position(|form| far.may_contain(form, forms))
    }

    #[inline]
    fn trace(
        &self,
        store: &mut V,
        form: &S,
        forms: Sp::Forms,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        store.trace(form, forms, chain, meter)
    }
}
