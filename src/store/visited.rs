//! What an engine asks of a store.

use std::ops::Range;

use crate::error::{Cause, Stop};
use crate::meter::Meter;
use crate::space::{Forms, Moves};

/// The states that one side of a search has visited, in canonical form.
///
/// After an error or a panic, only the methods of [`Buffers`] may be called.
#[diagnostic::on_unimplemented(
    message = "this store is not known to hold states of type `{S}`",
    note = "in generic code, add the bound `St: StoreFor<S, Sp::Rules>`"
)]
pub trait Visited<S, F>: Buffers {
    /// Says, before any start, that only counts will be used, and whether old layers will be
    /// forgotten. The store may then keep less, and no state that it returns may be relied on.
    fn count_only(&mut self, _forgets: bool) {}

    /// Adds a state to layer 0.
    fn add_start(&mut self, form: &S, forms: F, meter: &mut Meter<'_>) -> Result<Start, Cause>;

    /// After the last start, counts some more of those that `add_start` did not call new, as
    /// `expand` does for a later layer.
    #[inline]
    fn settle_starts(&mut self, _forms: F, _meter: &mut Meter<'_>) -> Result<Option<u64>, Cause> {
        Ok(None)
    }

    /// Makes the newest layer the frontier, and begins the layer after it.
    fn next_layer(&mut self, meter: &mut Meter<'_>) -> Result<(), Cause>;

    /// Expands some more of the frontier and counts the new states, which may be none. Returns
    /// `None` once it is all expanded.
    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<Option<u64>, Cause>
    where
        M: Moves<S, Forms = F>;

    /// Drops the layers before the frontier, unless the store does so unasked.
    fn forget_old_layers(&mut self, _forms: F, _meter: &mut Meter<'_>) {}

    /// The new states that the last `expand` found.
    fn found(&self) -> &[S];

    /// Pushes `form`, which was just found, then its parent, and so on back to a start. Returns
    /// that start's position, if states have one.
    fn trace(
        &mut self,
        form: &S,
        forms: F,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>;
}

/// What became of a start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    New,
    /// Whether it is new shows in `settle_starts`, and a path may begin with it.
    Deferred,
    /// It adds nothing that the engine needs to note.
    Passed,
}

/// A store in which a state can be looked up. Each has a position: the number of states that were
/// discovered before it.
#[diagnostic::on_unimplemented(
    message = "this query needs a store in memory",
    note = "a search on disk answers only `bfs` and `layer_sizes`",
    note = "in generic code, add the bound `St: LookupFor<S, Sp::Rules>`"
)]
pub trait Indexed<S, F>: Visited<S, F> {
    /// Whether the state was visited. Also true of one that no store of this kind could hold, so
    /// that it is passed on to where that is reported.
    fn may_contain(&self, form: &S, forms: F) -> bool;

    /// Makes `position` quick, once nothing more will be added.
    fn seal(&mut self, _meter: &mut Meter<'_>) -> Result<(), Cause> {
        Ok(())
    }

    fn position(&self, form: &S, forms: F) -> Option<u64>;

    fn states(&self, positions: Range<u64>, forms: F) -> impl ExactSizeIterator<Item = S>;

    /// The position of the state that discovered this one. A start has none.
    fn parent(&self, position: u64) -> Option<u64>;

    /// As [`Visited::trace`], from any visited state.
    fn follow_parents(
        &self,
        form: &S,
        forms: F,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        F: Forms<S>,
    {
        let mut position = self.position(form, forms).ok_or(Cause::StateLost)?;
        loop {
            for state in self.states(position..position + 1, forms) {
                meter.claim(forms.heap_size(&state))?;
                meter.push(chain, state)?;
            }
            match self.parent(position) {
                Some(parent) => position = parent,
                None => return Ok(Some(position)),
            }
        }
    }
}

/// The memory of a store, which outlives a query.
pub trait Buffers {
    /// Saves what should outlast a query, whether it ended in an answer or an error. What fails
    /// here, or had failed as [`Cause::Disk`], is the query's error.
    #[inline]
    fn finish(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    /// Drops every state and keeps the memory, in time proportional to the number dropped.
    fn clear(&mut self);

    /// Frees, from a cleared store, all but what every query needs.
    fn trim(&mut self);

    /// The size of a cleared store's buffers.
    fn bytes(&self) -> usize;
}
