//! The two loops that call the user's code. The rest of the pipeline knows only words.

use std::ops::ControlFlow::{Break, Continue};
use std::ops::Deref;

use super::gather::{Gatherer, are_dense};
use super::merge::Known;
use super::partitions::Context;
use super::reader::Reader;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;
use crate::state::{Packed, State, Word};
use crate::store::sorted::blocks::MAX_BATCH;

/// The neighbours of one state between two checks of the timeout and the cancel flag.
const POLL_EVERY: u32 = 1 << 12;

/// Each takes whole shards, so the result is one thread's.
pub(crate) type Workers<'a, W> = crate::threads::Workers<'a, dyn WordMoves<W> + 'a>;

pub(crate) trait WordMoves<W: Word> {
    /// Adds the neighbours of each state of `segment` to `gatherer`.
    fn gather(
        &self,
        segment: Reader<'_, W>,
        gatherer: &mut Gatherer<W>,
        known: &Known<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;

    /// Shows `visit` the neighbours of one state.
    fn neighbours(&self, word: W, meter: &Meter<'_>, visit: &mut dyn FnMut(W)) -> Result<(), Stop>;

    /// The first state of `segment` that has a move to `child`.
    fn find_parent(
        &self,
        segment: Reader<'_, W>,
        child: W,
        meter: &mut Meter<'_>,
    ) -> Result<Option<W>, Stop>;
}

/// Shows `visit` the neighbours of `word`, until a limit is reached.
#[inline(always)]
fn expand<W, R: Deref, M: Moves<Rules = R, State: Packed<R::Target, Word = W>>>(
    moves: &M,
    word: W,
    meter: &Meter<'_>,
    mut visit: impl FnMut(W),
) -> Result<(), Stop> {
    let (rules, mut until_poll, mut stop) = (&**moves.rules(), POLL_EVERY, None);
    moves.each(
        &M::State::unpack(word, rules),
        #[inline(always)]
        |next| {
            if until_poll == 0 {
                if has_stopped(&mut stop, meter) {
                    return Break(());
                }
                until_poll = POLL_EVERY;
            }
            until_poll -= 1;
            visit(next.canonical(rules).pack(rules));
            Continue(())
        },
    )?;
    stop.map_or(Ok(()), |stop| Err(*stop))
}

#[cold]
fn has_stopped(stop: &mut Option<Box<Stop>>, meter: &Meter<'_>) -> bool {
    if stop.is_none() {
        *stop = meter.poll().err().map(Box::new);
    }
    stop.is_some()
}

impl<W: Word, R: Deref, M: Moves<Rules = R, State: Packed<R::Target, Word = W>>> WordMoves<W>
    for M
{
    fn gather(
        &self,
        mut segment: Reader<'_, W>,
        gatherer: &mut Gatherer<W>,
        known: &Known<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let is_watched = meter.is_watched();
        while let groups @ [_, ..] = segment.take(MAX_BATCH)? {
            let mut states = 0;
            // Expands the states of some groups. As a macro it is certain to be compiled for each use.
            macro_rules! expand_each {
                ($groups:expr, |$next:ident, $context:ident| $add:expr) => {
                    for &group in $groups {
                        for word in group {
                            if is_watched {
                                meter.poll_before(Call::Expansion)?;
                            }
                            let $context = &Context { known, meter };
                            expand(
                                self,
                                word,
                                meter,
                                #[inline(always)]
                                |$next| $add,
                            )?;
                            states += 1;
                        }
                    }
                };
            }
            if are_dense(groups) {
                for groups in groups.chunk_by(|one, other| one.page() == other.page()) {
                    let page = groups[0].page();
                    gatherer.move_to(page, &Context { known, meter })?;
                    expand_each!(groups, |next, context| gatherer.add_dense(page, next, context));
                }
            } else {
                expand_each!(groups, |next, context| gatherer.add_sparse(next, context));
            }
            gatherer.check()?;
            meter.count_expanded(states);
        }
        Ok(())
    }

    fn neighbours(&self, word: W, meter: &Meter<'_>, visit: &mut dyn FnMut(W)) -> Result<(), Stop> {
        expand(self, word, meter, visit)
    }

    fn find_parent(
        &self,
        mut segment: Reader<'_, W>,
        child: W,
        meter: &mut Meter<'_>,
    ) -> Result<Option<W>, Stop> {
        while let groups @ [_, ..] = segment.take(MAX_BATCH)? {
            for word in groups.iter().copied().flatten() {
                meter.poll_before(Call::Expansion)?;
                meter.note_expanded(1);
                let mut is_parent = false;
                expand(self, word, meter, |next| is_parent |= next == child)?;
                if is_parent {
                    return Ok(Some(word));
                }
            }
        }
        Ok(None)
    }
}
