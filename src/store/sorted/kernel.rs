//! The two loops that call the user's code. The rest of the pipeline knows only words.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::ControlFlow::{Break, Continue};

use super::gather::are_dense;
use super::partitions::Context;
use super::subtract::MAX_BATCH;
use super::{Gatherer, Known, Reader};
use crate::error::Stop;
use crate::meter::{Call, Meter};
use crate::space::{Direction, Packer};
use crate::state::Word;
use crate::threads::Executor;

/// The neighbours of one state between two checks of the timeout and the cancel flag.
const POLL_EVERY: u32 = 1 << 12;

/// Each takes whole shards, so the result is one thread's.
pub(crate) type Workers<'a, W> = Executor<'a, dyn WordMoves<W> + 'a>;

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
    #[cfg(any(feature = "cluster", feature = "disk"))]
    fn neighbours(&self, word: W, meter: &Meter<'_>, visit: &mut dyn FnMut(W)) -> Result<(), Stop>;

    /// The first state of `segment` that has a move to `child`.
    fn find_parent(
        &self,
        segment: Reader<'_, W>,
        child: W,
        meter: &mut Meter<'_>,
    ) -> Result<Option<W>, Stop>;
}

/// Gives each call of a kernel a space to itself.
pub(crate) trait Lend {
    type Space;

    fn lend<T>(&self, work: impl FnOnce(&mut Self::Space) -> T) -> T;
}

impl<Sp: Clone> Lend for &Sp {
    type Space = Sp;

    #[inline(always)]
    fn lend<T>(&self, work: impl FnOnce(&mut Sp) -> T) -> T {
        work(&mut Sp::clone(self))
    }
}

/// For one thread, which needs no clone.
impl<Sp> Lend for RefCell<&mut Sp> {
    type Space = Sp;

    #[inline(always)]
    fn lend<T>(&self, work: impl FnOnce(&mut Sp) -> T) -> T {
        work(&mut self.borrow_mut())
    }
}

/// Follows the moves of the space that `L` lends in the direction `D`.
pub(crate) struct Kernel<'a, S, R, D, L> {
    rules: &'a R,
    space: L,
    types: PhantomData<fn(D) -> S>,
}

impl<'a, S, R, D, L> Kernel<'a, S, R, D, L> {
    pub(crate) fn new(rules: &'a R, space: L) -> Self {
        Self { rules, space, types: PhantomData }
    }
}

impl<'a, S: 'a, R: Packer<S>, D: Direction<S, L::Space> + 'a, L: Lend + 'a>
    AsRef<dyn WordMoves<R::Word> + 'a> for Kernel<'a, S, R, D, L>
{
    fn as_ref(&self) -> &(dyn WordMoves<R::Word> + 'a) {
        self
    }
}

/// Shows `visit` the neighbours of `word`, until a limit is reached.
#[inline(always)]
fn expand<S, R: Packer<S>, D: Direction<S, Sp>, Sp>(
    (space, rules): (&mut Sp, &R),
    word: R::Word,
    meter: &Meter<'_>,
    mut visit: impl FnMut(R::Word),
) -> Result<(), Stop> {
    let (mut until_poll, mut stop) = (POLL_EVERY, None);
    D::expand(
        space,
        &rules.unpack(word),
        #[inline(always)]
        |next| {
            if until_poll == 0 {
                if has_stopped(&mut stop, meter) {
                    return Break(());
                }
                until_poll = POLL_EVERY;
            }
            until_poll -= 1;
            visit(rules.pack(&rules.canonical(next)));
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

impl<S, R: Packer<S>, D: Direction<S, L::Space>, L: Lend> WordMoves<R::Word>
    for Kernel<'_, S, R, D, L>
{
    fn gather(
        &self,
        mut segment: Reader<'_, R::Word>,
        gatherer: &mut Gatherer<R::Word>,
        known: &Known<'_, R::Word>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (rules, is_watched) = (self.rules.clone(), meter.is_watched());
        self.space.lend(|space| {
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
                                expand::<S, R, D, _>(
                                    (space, &rules),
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
                        expand_each!(groups, |next, context| gatherer
                            .add_dense(page, next, context));
                    }
                } else {
                    expand_each!(groups, |next, context| gatherer.add_sparse(next, context));
                }
                gatherer.check()?;
                meter.count_expanded(states);
            }
            Ok(())
        })
    }

    #[cfg(any(feature = "cluster", feature = "disk"))]
    fn neighbours(
        &self,
        word: R::Word,
        meter: &Meter<'_>,
        visit: &mut dyn FnMut(R::Word),
    ) -> Result<(), Stop> {
        self.space.lend(|space| expand::<S, R, D, _>((space, self.rules), word, meter, visit))
    }

    fn find_parent(
        &self,
        mut segment: Reader<'_, R::Word>,
        child: R::Word,
        meter: &mut Meter<'_>,
    ) -> Result<Option<R::Word>, Stop> {
        self.space.lend(|space| {
            while let groups @ [_, ..] = segment.take(MAX_BATCH)? {
                for word in groups.iter().copied().flatten() {
                    meter.poll_before(Call::Expansion)?;
                    meter.note_expanded(1);
                    let mut is_parent = false;
                    expand::<S, R, D, _>((space, self.rules), word, meter, |next| {
                        is_parent |= next == child
                    })?;
                    if is_parent {
                        return Ok(Some(word));
                    }
                }
            }
            Ok(None)
        })
    }
}
