//! Inserts each neighbour at once, which is quicker than a batch where there are no waits for memory to hide.
//!
//! The loop neither grows the store nor reports a fault. It stops at a neighbour that needs more than it has.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;

use super::batch::Batch;
use super::index::IndexFor;
use super::parents::BLOCK;
use super::visited::Visited;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Moves, Symmetry};

/// The most neighbours that are inserted before the goal test and the limits have their say.
const MOST_UNCHECKED: usize = 1024;

/// An unfinished parent is dear, so one is begun only with room for this many neighbours.
const LEAST_ROOM: usize = 16;

/// The parent within whose moves the loop has stopped.
pub(super) struct Unfinished<M: Moves> {
    /// The canonical form at which it has stopped.
    pub(super) refused: M::State,
    pub(super) rest: Option<M::Rest>,
}

impl<S: Clone + Eq, I> Visited<S, I> {
    /// Takes some states from the front of `parents`, and expands them. One that is unfinished or has failed is
    /// left there. The states must need no dropping.
    #[inline(always)]
    pub(super) fn insert_neighbours<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        parents: &mut Range<usize>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Unfinished<M>>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        if self.room() < LEAST_ROOM.min(Batch::<S>::MOST) {
            self.grow(LEAST_ROOM.min(Batch::<S>::MOST), meter)?;
        }
        self.parents.begin(parents.start);
        parents.end = parents.end.min((parents.start / BLOCK + 1) * BLOCK);
        self.insert_for_block(moves, parents, meter)
    }

    /// The same for parents of one block, which has been begun.
    #[inline(never)]
    fn insert_for_block<M: Moves<State = S>>(
        &mut self,
        moves: &M,
        parents: &mut Range<usize>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Unfinished<M>>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (rules, is_watched) = (moves.rules(), meter.is_watched());
        let room = self.room().min(MOST_UNCHECKED);
        let (mut states, mut low_bytes) = (self.states.tip(), self.parents.low_bytes.tip());
        // The neighbours that may yet be drawn. There is room for them, even if all are new.
        let mut left = room.min(states.room()).min(low_bytes.room());
        for position in parents.clone() {
            if is_watched {
                poll_before_expansion(meter)?;
            }
            // A borrow would keep the list from growing.
            let listed = || states.get(position).expect("a parent is in the list");
            let state = self.index.state(position, listed, rules).into_owned();
            let (mut refused, mut rest) = (None, None);
            moves.draw_tightly(
                &state,
                &mut rest,
                #[inline(always)]
                |next, _| {
                    let form = rules.canonical(next);
                    if left > 0
                        && let Some(is_new) = self.index.insert_directly(&form, &states, rules)
                    {
                        left -= 1;
                        if is_new {
                            states.push(form);
                            low_bytes.push(position as u8);
                        }
                        return Continue(());
                    }
                    left = 0;
                    refused.get_or_insert(form);
                    Break(())
                },
            )?;
            if let Some(refused) = refused {
                return Ok(Some(Unfinished { refused, rest }));
            }
            parents.start = position + 1;
            if left < LEAST_ROOM {
                break;
            }
        }
        Ok(None)
    }
}

#[cold]
#[inline(never)]
fn poll_before_expansion(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::Expansion)
}
