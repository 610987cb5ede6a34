//! The loop that writes neighbours to a batch, for the calling thread and for each chunk of a round.

use std::mem;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::batch::{Batch, Candidate, PARENT, is_cheap};
use super::index::{Index, IndexFor};
use super::visited::Visited;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::raw;
use crate::space::{Canonicaliser, Moves, Quota};

/// Where gathering has come to.
pub(super) struct Cursor {
    /// Those that are yet to be expanded.
    pub(super) parents: Range<usize>,
    /// Follows their own parents, which are in order too. If it falls behind, it still names a state that
    /// has been visited.
    pub(super) back: usize,
}

/// Where comparing is cheap, a parent and its own likely parent. A move to either needs no lookup.
pub(super) struct Known<S>(Option<[S; 2]>);

impl<S: Eq> Known<S> {
    #[inline(always)]
    pub(super) fn has(&self, form: &S) -> bool {
        self.0.as_ref().is_some_and(|[parent, back]| (form == parent) | (form == back))
    }
}

impl<S: Clone + Eq, I: Index<S>> Visited<S, I> {
    /// For the `state` at `position`. It moves a cursor's `back` on.
    #[inline(always)]
    pub(super) fn known(&self, position: usize, state: &S, back: &mut usize) -> Known<S> {
        if !(I::KEEPS_STATES && is_cheap::<S>()) {
            return Known(None);
        }
        *back = self.parents.likely(position, *back);
        Known(Some([state.clone(), self.states.nearest()(*back).clone()]))
    }

    /// Expands parents until `batch` has `enough` candidates, or most of the heap that it may own.
    ///
    /// If it [is full](Batch::is_full) afterwards, the cursor is at the parent that did not fit, and
    /// `rest` has what is left of that one's iterator. After an error it is at the one that failed.
    #[inline(never)]
    pub(super) fn gather<M: Moves<State = S>>(
        &self,
        moves: &M,
        (cursor, rest): (&mut Cursor, &mut Option<M::Rest>),
        (batch, enough): (&mut Batch<S>, usize),
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (rules, is_watched, heap_room) = (moves.rules(), meter.is_watched(), batch.heap_room);
        // As locals, these can stay in registers.
        let (mut list, mut heap, mut back) =
            (mem::take(&mut batch.candidates), batch.heap, cursor.back);
        let (Range { start: mut position, end }, mut moved) = (cursor.parents.clone(), Ok(()));
        while position < end && list.len() < enough && heap <= heap_room - heap_room / 4 {
            if is_watched && let Err(stop) = meter.poll_before(Call::Expansion) {
                moved = Err(stop);
                break;
            }
            let state = &*self.state(position, rules);
            let known = self.known(position, state, &mut back);
            let (key, mut drawn) = (position as u64 & PARENT, 0);
            let expanded = moves.draw(
                state,
                rest,
                Quota::ALL,
                #[inline(always)]
                |next| {
                    let form = rules.canonical(next);
                    let mut is_known = known.has(&form);
                    if M::MAY_BE_ENDLESS {
                        // An endless run of known states must fill the batch, or no limit would end it.
                        (is_known, drawn) = (is_known & (drawn < 64), drawn + 1);
                    }
                    let owned = rules.heap_size(&form);
                    if heap <= heap_room {
                        heap = heap.saturating_add(owned);
                        raw::push_if(&mut list, Candidate { form, key }, !is_known);
                    }
                    if list.len() == list.capacity() || heap > heap_room {
                        Break(())
                    } else {
                        Continue(())
                    }
                },
            );
            if let Err(stop) = expanded {
                moved = Err(stop);
                break;
            } else if list.len() == list.capacity() || heap > heap_room {
                break;
            }
            position += 1;
        }
        (batch.candidates, batch.heap, cursor.parents.start, cursor.back) =
            (list, heap, position, back);
        moved
    }
}
