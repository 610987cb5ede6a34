//! The starts of a search that goes in passes, each under a higher bound on the length of the path.

use std::hash::Hash;

use super::frame::{Ends, Frame};
use super::goal::Goal;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{HeapSize, Symmetry};
use crate::store::{Numbering, Start};

/// The lower bound on moves that marks a dead end.
pub(super) const DEAD_END: usize = usize::MAX;

pub(crate) struct Root<S> {
    pub(super) form: S,
    /// Its lower bound, which is not that of a dead end.
    pub(super) moves_left: usize,
}

/// The distinct canonical forms of the starts that are no dead ends, in their order. They count towards
/// `max_states` as they come.
pub(super) fn take_roots<S: Clone + Eq + Hash>(
    frame: &mut Frame<'_, S, impl Symmetry<S> + HeapSize<S>, impl Goal<S> + ?Sized>,
    starts: Ends<'_, S>,
    lower_bound: impl Fn(&S) -> usize,
    meter: &mut Meter<'_>,
) -> Result<List<Root<S>>, Stop> {
    let (rules, sizer) = (frame.rules(), frame.sizer());
    let mut roots = List::<Root<S>>::default();
    let mut numbering = Numbering::default();
    frame.take_starts(starts, meter, |form, _, meter| {
        numbering.catch_up::<S, _>(roots.len(), |at| &roots[at].form, meter)?;
        if numbering.find(&form, |at| &roots[at].form).is_some() {
            return Ok(Start::Dropped);
        }
        let moves_left = lower_bound(&form);
        if moves_left == DEAD_END {
            return Ok(Start::Dropped);
        }
        meter.count_visited(1)?;
        roots.add_owner(sizer.heap_of(&form, rules), Root { form, moves_left }, meter)?;
        Ok(Start::Added)
    })?;
    Ok(roots)
}

/// The least lower bound of some `roots`, or [`DEAD_END`] if there are none.
pub(super) fn least_moves_left<'a, S: 'a>(roots: impl IntoIterator<Item = &'a Root<S>>) -> usize {
    roots.into_iter().map(|root| root.moves_left).min().unwrap_or(DEAD_END)
}
