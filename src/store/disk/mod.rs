//! The disk store: delayed duplicate detection over sorted, compressed runs of packed words.
//!
//! A layer is whole before the engine sees any of it. The frontier's neighbours are gathered, sorted
//! and compared with the earlier layers, shard by shard, and then shown a batch at a time. Layers
//! that an earlier query committed are shown in the same way, so the engines know nothing of
//! resuming. `plan` divides the memory, and `docs/disk-format.md` describes the files.

mod archive;
mod bytes;
mod crew;
mod folder;
mod group;
mod journal;
mod manifest;
mod moves;
#[cfg(feature = "parallel")]
mod parallel;
mod plan;
mod query;
mod reader;
mod run;
mod seen;
mod shards;
mod sort;
#[cfg(test)]
mod tests;
mod writer;

use std::marker::PhantomData;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use self::crew::{Alone, Crew};
use self::manifest::Identity;
use self::query::Query;
use self::reader::Listing;
use super::choice::Open;
use super::{Buffers, Start, Visited};
use crate::error::{Cause, Stop};
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::{Packed, Word};

/// Some tests shrink every threshold, so that small spaces take every path.
const IS_TINY: bool = cfg!(any(test, statewave_low_thresholds));

/// The store of [`Search::on_disk`](crate::Search::on_disk), for states that pack into a `W`.
#[derive(Debug)]
pub struct OnDisk<W> {
    folder: Arc<Path>,
    label: Arc<str>,
    word: PhantomData<W>,
}

impl<W> OnDisk<W> {
    pub(crate) fn new(folder: &Path, label: &str) -> Self {
        Self { folder: folder.into(), label: label.into(), word: PhantomData }
    }
}

impl<W: Word> Open for OnDisk<W> {
    type Visited<S> = DiskStore<S, W>;

    fn open<S>(&self) -> DiskStore<S, W> {
        DiskStore {
            folder: Arc::clone(&self.folder),
            identity: Identity {
                label: Arc::clone(&self.label),
                word_bytes: size_of::<W>() as u8,
                is_frontier_only: false,
            },
            only_counts: false,
            query: None,
            fault: None,
            layer: Layer::Due,
            found: Vec::new(),
        }
    }
}

#[derive(Debug)]
pub struct DiskStore<S, W: Word> {
    folder: Arc<Path>,
    identity: Identity,
    only_counts: bool,
    /// Opened by the first start. It holds the folder's lock.
    query: Option<Box<Query<W>>>,
    /// Why the query was closed early.
    fault: Option<Stop>,
    layer: Layer<W>,
    found: Vec<S>,
}

/// How much the engine has seen of the layer that it is filling.
#[derive(Debug)]
enum Layer<W: Word> {
    Due,
    Showing(Listing<W>),
    Shown,
}

impl<S, W: Word> DiskStore<S, W> {
    /// Lets `work` use the query, and closes it after a fault, so that nothing more is committed.
    fn with_query<T>(
        &mut self,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut Query<W>, &mut Meter<'_>) -> Result<T, Stop>,
    ) -> Result<T, Cause> {
        let query = match &mut self.query {
            Some(query) => Ok(query),
            none => Query::open(&self.folder, self.identity.clone(), meter)
                .map(|query| none.insert(Box::new(query))),
        };
        query.and_then(|query| work(query, meter)).map_err(|stop| match stop {
            Stop::Cause(cause) => cause,
            Stop::Fault(_) => {
                (self.query, self.fault) = (None, Some(stop));
                Cause::Disk
            }
        })
    }

    /// Has `reach` make the layer whole if it is due, and then shows some more of it.
    fn show<Rules: ?Sized, C: Crew>(
        &mut self,
        rules: &Rules,
        crew: &mut C,
        meter: &mut Meter<'_>,
        reach: impl FnOnce(&mut Query<W>, &mut C, &mut Meter<'_>) -> Result<(), Stop>,
    ) -> Result<Option<u64>, Cause>
    where
        S: Packed<Rules, Word = W>,
    {
        self.found.clear();
        let mut listing = match mem::replace(&mut self.layer, Layer::Shown) {
            Layer::Shown => return Ok(None),
            Layer::Showing(listing) => listing,
            Layer::Due => {
                meter.poll()?;
                let newest = self.with_query(meter, |query, meter| {
                    reach(query, crew, meter).map(|()| Arc::clone(query.newest()))
                })?;
                if self.only_counts {
                    return Ok(Some(newest.states));
                }
                Listing::new(newest)
            }
        };
        // Threads share the goal test only among thousands of states.
        let most = if crew.size_for(u64::MAX) > 1 { 1 << 14 } else { 256 };
        let mut found = mem::take(&mut self.found);
        self.with_query(meter, |query, meter| {
            meter.poll()?;
            let mut room = query.plan().found_bytes;
            while room > 0
                && found.len() < most
                && let Some(word) = listing.next(query.plan())?
            {
                let state = S::unpack(word, rules);
                // The list may be half empty.
                room =
                    room.saturating_sub(2 * size_of::<S>()).saturating_sub(state.heap_size(rules));
                meter.push(&mut found, state)?;
            }
            Ok(())
        })?;
        (self.layer, self.found) = (Layer::Showing(listing), found);
        Ok(Some(self.found.len() as u64).filter(|&count| count > 0))
    }

    fn expand_by<'r, Rules: ?Sized>(
        &mut self,
        rules: &'r Rules,
        crew: &mut impl Crew<Moves: Moves<S, Forms = &'r Rules>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        S: Packed<Rules, Word = W>,
    {
        self.show(rules, crew, meter, Query::advance)
    }

    fn trace_by<'r, Rules: ?Sized>(
        &mut self,
        form: &S,
        rules: &'r Rules,
        chain: &mut Vec<S>,
        crew: &mut impl Crew<Moves: Moves<S, Forms = &'r Rules>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause>
    where
        S: Packed<Rules, Word = W>,
    {
        meter.push_copy(chain, form, rules)?;
        self.with_query(meter, |query, meter| {
            query.trace(form.pack(rules), crew, meter, |parent, meter| {
                meter.push_copy(chain, &S::unpack(parent, rules), rules)
            })
        })?;
        Ok(None)
    }
}

impl<S, W: Word> Buffers for DiskStore<S, W> {
    fn finish(&mut self) -> Result<(), Stop> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.query.as_mut().map_or(Ok(()), |query| query.commit())
    }

    fn clear(&mut self) {
        (self.layer, self.query, self.fault) = (Layer::Due, None, None);
        (self.only_counts, self.identity.is_frontier_only) = (false, false);
        self.found = Vec::new();
    }

    fn trim(&mut self) {}

    fn bytes(&self) -> usize {
        0
    }
}

impl<'r, Rules: ?Sized, S: Packed<Rules>> Visited<S, &'r Rules> for DiskStore<S, S::Word> {
    fn count_only(&mut self, forgets: bool) {
        (self.only_counts, self.identity.is_frontier_only) = (true, forgets);
    }

    fn add_start(
        &mut self,
        form: &S,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Start, Cause> {
        // A path is replayed from an unpacked start, which has to be one that was given.
        let word = form.pack(rules);
        if S::unpack(word, rules) != *form {
            return Err(Cause::BadPacking);
        }
        self.with_query(meter, |query, meter| query.add_start(word, meter))?;
        Ok(if self.only_counts { Start::Passed } else { Start::Deferred })
    }

    fn settle_starts(
        &mut self,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.show(rules, &mut Alone(&mut ()), meter, Query::settle_starts)
    }

    fn next_layer(&mut self, _: &mut Meter<'_>) -> Result<(), Cause> {
        self.layer = Layer::Due;
        Ok(())
    }

    fn expand<M>(&mut self, moves: &mut M, meter: &mut Meter<'_>) -> Result<Option<u64>, Cause>
    where
        M: Moves<S, Forms = &'r Rules>,
    {
        self.expand_by(moves.forms(), &mut Alone(moves), meter)
    }

    fn found(&self) -> &[S] {
        &self.found
    }

    fn trace(
        &mut self,
        form: &S,
        rules: &'r Rules,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.trace_by(form, rules, chain, &mut Alone(&mut { rules }), meter)
    }
}
