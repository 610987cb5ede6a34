//! The sorted family: delayed duplicate detection over sorted, compressed runs of packed words.
//!
//! Each layer is made whole in three steps. `gather` puts the frontier's neighbours into a
//! partition buffer for each shard, `exchange` hands each shard's buffers to one worker, and `merge`
//! writes them as a run, without duplicates. The runs lie in a [`Home`], and `plan` divides the memory.
//! In a cluster the exchange goes on to the other processes: see `peers`.

mod account;
#[cfg(feature = "cluster")]
mod agreement;
pub(super) mod bytes;
mod closed;
mod decoder;
mod exchange;
mod gather;
mod group;
pub(super) mod home;
mod in_memory;
mod kernel;
mod merge;
mod partitions;
#[cfg(feature = "cluster")]
mod peers;
#[cfg(not(feature = "cluster"))]
#[path = "no_peers.rs"]
mod peers;
mod plan;
mod reader;
#[cfg(feature = "disk")]
mod resumed;
mod run;
mod sorter;
#[cfg(feature = "cluster")]
mod split;
mod subtract;
#[cfg(feature = "cluster")]
mod transfer;
mod window;
mod writer;

use std::slice;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use self::account::Account;
use self::closed::{COPY_EVERY, Closed};
use self::gather::Gatherer;
pub(super) use self::group::{Group, SHARDS};
use self::home::{Home, Order};
use self::in_memory::InMemory;
use self::kernel::WordMoves;
pub(super) use self::kernel::{Kernel, Workers};
use self::merge::{Known, Output};
pub(super) use self::peers::Peers;
pub(super) use self::plan::Plan;
use self::reader::{Reader, for_each_batch, for_each_sampled};
pub(super) use self::run::{Run, Segment};
use self::sorter::Sorter;
use self::subtract::first_common;
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;
use crate::store::Sample;

/// One query's way through the layers. Those of an earlier query come just as new ones do.
///
/// After an error only [`commit`](Self::commit) may be called, and after a file's error not even that.
#[derive(Debug)]
pub(crate) struct Pipeline<W> {
    home: Box<dyn Home<W>>,
    sorter: Sorter<W>,
    peers: Peers,
    is_frontier_only: bool,
    /// Made when the first new layer needs it, and never under `frontier_only`.
    closed: Option<Closed<W>>,
    has_advanced: bool,
    /// The states of the widest layer so far.
    widest: u64,
    /// The layers that it has reached, and their states.
    layers: u64,
    states: u64,
    far: Option<FarLayer<W>>,
    /// Until the layers of earlier queries have all been loaded.
    #[cfg(feature = "disk")]
    resumed: Option<resumed::Resumed<W>>,
}

/// The other side's newest layer, the run that is read in its place, and how often that has been.
#[derive(Debug)]
struct FarLayer<W> {
    layer: Arc<Run<W>>,
    copy: Arc<Run<W>>,
    uses: u64,
}

impl<W: Word> Pipeline<W> {
    #[cfg(feature = "disk")]
    pub(crate) fn new(
        home: Box<dyn Home<W>>,
        plan: Plan,
        is_frontier_only: bool,
        peers: &Peers,
    ) -> Self {
        Self::assemble(home, Arc::default(), plan, is_frontier_only, peers)
    }

    /// Only one that `keeps_layers` can [`trace`](Self::trace).
    pub(crate) fn in_memory(
        keeps_layers: bool,
        is_frontier_only: bool,
        peers: &Peers,
        meter: &Meter<'_>,
    ) -> Self {
        let account = Arc::default();
        let home = Box::new(InMemory::new(&account, keeps_layers));
        Self::assemble(home, account, Plan::in_memory::<W>(meter), is_frontier_only, peers)
    }

    fn assemble(
        home: Box<dyn Home<W>>,
        account: Arc<Account>,
        plan: Plan,
        is_frontier_only: bool,
        peers: &Peers,
    ) -> Self {
        let sorter = Sorter::new(home.scratch(), account, plan);
        Self {
            home,
            sorter,
            peers: peers.clone(),
            is_frontier_only,
            closed: None,
            has_advanced: false,
            widest: 0,
            layers: 0,
            states: 0,
            far: None,
            #[cfg(feature = "disk")]
            resumed: None,
        }
    }

    /// Runs work that claims memory.
    fn metered<T>(
        &mut self,
        meter: &mut Meter<'_>,
        work: impl FnOnce(&mut Self, &mut Meter<'_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        Arc::clone(&self.sorter.account).within(meter, |meter| work(self, meter))
    }

    /// Starts may repeat. All come before the first [`next_layer`](Self::next_layer).
    pub(crate) fn add_start(&mut self, word: W, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.metered(meter, |it, meter| it.sorter.add(&[Group::of(word)], meter))
    }

    /// Moves on to the next layer, which at first is the starts, and returns its number of states.
    pub(crate) fn next_layer(
        &mut self,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        meter.poll()?;
        self.metered(meter, |it, meter| {
            if it.layers == 0 {
                it.begin(workers, meter)?;
            } else if it.home.has_next_layer() {
                #[cfg(feature = "disk")]
                it.load_and_verify(workers, meter)?;
            } else {
                #[cfg(feature = "disk")]
                it.end_resuming(workers, meter)?;
                it.advance(workers, meter)?;
            }
            let states = it.newest().states;
            (it.widest, it.layers, it.states) =
                (it.widest.max(states), it.layers + 1, it.states + states);
            Ok(states)
        })
    }

    /// Shows `visit` some words of the newest layer, unless an earlier query has expanded that.
    pub(crate) fn sample(
        &self,
        sample: Sample,
        visit: &mut dyn FnMut(W) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        match self.home.has_next_layer() {
            true => Ok(()),
            false => {
                for_each_sampled(self.newest(), sample, &self.sorter.plan.for_lookups(), visit)
            }
        }
    }

    /// Shows `visit` the groups of the newest layer, a few at a time.
    pub(crate) fn read(&self, visit: &mut Output<'_, W>) -> Result<(), Stop> {
        for_each_batch(self.newest(), &self.sorter.plan, visit)
    }

    /// The first word of the newest layer that the newest layer of `far` has too.
    pub(crate) fn meet(
        &mut self,
        far: &Self,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<W>, Stop> {
        self.metered(meter, |it, meter| {
            let (far, plan) = (it.searchable(far.newest(), workers, meter)?, it.sorter.plan);
            let count = plan.workers_for(it.newest().states, workers);
            it.sorter.make_room(count)?;
            let met =
                first_by_shard(it.newest(), count, workers, meter, &|shard, near, _, meter| {
                    far.segment(shard)
                        .map_or(Ok(None), |far| first_common([near, far], &plan, meter))
                })?;
            it.peers.first(met)
        })
    }

    /// `far`, or a copy that can be searched, once many layers have been compared with it.
    fn searchable(
        &mut self,
        far: &Arc<Run<W>>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<W>>, Stop> {
        self.far.take_if(|last| !Arc::ptr_eq(&last.layer, far));
        let new = || FarLayer { layer: Arc::clone(far), copy: Arc::clone(far), uses: 0 };
        let FarLayer { copy, uses, .. } = self.far.get_or_insert_with(new);
        *uses += 1;
        if *uses == COPY_EVERY && !far.is_searchable() {
            *copy = self.sorter.merge_to_scratch(slice::from_ref(far), workers, meter)?;
        }
        Ok(Arc::clone(copy))
    }

    /// The bytes that a caller may fill with states that it unpacks while it reads.
    pub(crate) fn batch_bytes(&self) -> usize {
        self.sorter.plan.batch_bytes
    }

    /// Shows `visit` the parent of `word`, which is in the newest layer, and so on back to a start.
    /// No parents are stored, so each is the first state of its layer that has the right move.
    pub(crate) fn trace(
        &mut self,
        mut word: W,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
        visit: &mut dyn FnMut(W, &mut Meter<'_>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        #[cfg(feature = "disk")]
        drop(self.resumed.take());
        self.replan(workers);
        let plan = self.sorter.plan;
        let most = plan.workers_for(self.widest, workers);
        self.metered(meter, |it, _| it.sorter.make_room(most))?;
        self.home.earlier_layers(Order::NewestFirst, meter, &mut |layer, meter| {
            let count = plan.workers_for(layer.states, workers);
            let parent =
                first_by_shard(layer, count, workers, meter, &|_, segment, moves, meter| {
                    moves.find_parent(Reader::new(segment, &plan), word, meter)
                })?;
            if count > 1 {
                // A worker reports only a long share, and these may all have been short.
                meter.note_expanded(layer.states);
            }
            word = self.peers.first(parent)?.ok_or(Stop::NoParent)?;
            visit(word, meter)
        })
    }

    /// Makes every whole layer outlast the query.
    pub(crate) fn commit(&mut self) -> Result<(), Stop> {
        self.home.commit()
    }

    /// Whether this query has made a layer past the starts, so that the next has less to do.
    pub(crate) fn has_advanced(&self) -> bool {
        self.has_advanced
    }

    fn newest(&self) -> &Arc<Run<W>> {
        &self.home.last_layers()[1]
    }

    fn replan(&mut self, workers: &Workers<'_, W>) {
        let [before, newest] = self.home.last_layers();
        let earlier = self.closed.as_ref().map_or_else(|| before.bytes(), Closed::run_bytes);
        self.sorter.replan(workers, earlier + newest.bytes());
    }

    /// Reaches layer 0. It is written only if the home does not have it.
    fn begin(&mut self, workers: &Workers<'_, W>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let Self { home, sorter, peers, .. } = self;
        let mut inboxes = sorter.exchange(&[], meter)?;
        for inbox in &mut inboxes {
            inbox.reduce_spills(&sorter.scratch, &sorter.plan, meter)?;
            // The starts are shown to the home before anything is written.
            inbox.merge(Known::NONE, &sorter.plan, meter, &mut |groups| {
                groups.iter().for_each(|&group| home.note_start(group));
                Ok(())
            })?;
        }
        peers.agree_on_starts(&inboxes, sorter, meter)?;
        home.check_starts()?;
        #[cfg(feature = "disk")]
        if home.has_next_layer() {
            let starts = (&inboxes[..], &*sorter);
            self.resumed = Some(resumed::Resumed::new(
                starts,
                &**home,
                self.is_frontier_only,
                workers,
                meter,
            )?);
            sorter.recycle(inboxes);
            return home.load_layer();
        }
        let inboxes = peers.exchange(inboxes, sorter, workers, meter)?;
        let mut layer = sorter.merge_layer(inboxes, Known::NONE, &mut **home, workers, meter)?;
        layer.states = peers.sum(layer.states, 0, meter)?;
        home.add_layer(layer)
    }

    /// Makes a new layer from the newest.
    fn advance(&mut self, workers: &Workers<'_, W>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.replan(workers);
        if !self.is_frontier_only {
            self.close_frontier(workers, meter)?;
        }
        let Self { home, sorter, closed, peers, .. } = self;
        let (last, expanded) = (home.last_layers().clone(), meter.statistics.expanded);
        // In an undirected space, no move leads farther back than the layer before the frontier.
        let known = closed.as_ref().map_or(Known { runs: &last, recent: None }, Closed::known);

        sorter.gather(&last[1], &known, workers, meter)?;
        let inboxes = sorter.exchange(&[], meter)?;
        let inboxes = peers.exchange(inboxes, sorter, workers, meter)?;
        let mut layer = sorter.merge_layer(inboxes, known, &mut **home, workers, meter)?;
        layer.states = peers.sum(layer.states, meter.statistics.expanded - expanded, meter)?;

        // This may be all that keeps the oldest layer from being freed.
        drop(last);
        home.add_layer(layer)?;
        self.has_advanced = true;
        Ok(())
    }

    /// Adds the newest layer to the closed set, which a resumed search first has to make again.
    fn close_frontier(
        &mut self,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Self { home, sorter, closed, peers, .. } = self;
        let closed = match closed {
            Some(closed) => closed,
            none => {
                home.earlier_layers(Order::OldestFirst, meter, &mut |layer, meter| {
                    for_each_batch(layer, &{ sorter.plan }, |groups| {
                        meter.poll().and_then(|()| sorter.add(groups, meter))
                    })
                })?;
                let run = sorter.merge_to_scratch(&[], workers, meter)?;
                none.insert(Closed::of(run, peers.count(), sorter.account.empty()))
            }
        };
        closed.add(&home.last_layers()[1], sorter, workers, meter)
    }
}

type Search<'a, 'k, W> = dyn Fn(usize, &Segment<W>, &(dyn WordMoves<W> + 'k), &mut Meter<'_>) -> Result<Option<W>, Stop>
    + Sync
    + 'a;

/// What `search` finds in the lowest shard of `run` in which it finds anything, on `count` workers.
fn first_by_shard<'k, W: Word>(
    run: &Run<W>,
    count: usize,
    workers: &Workers<'k, W>,
    meter: &mut Meter<'_>,
    search: &Search<'_, 'k, W>,
) -> Result<Option<W>, Stop> {
    let mut finds: SmallVec<[_; 2]> = smallvec![None; count];
    workers.share(&mut finds, run.iter(), meter, |find, queue, moves, meter| {
        for (shard, segment) in queue {
            if let Some(word) = search(shard, segment, moves, meter)? {
                // Every lower shard has been taken, so the first is still found.
                *find = Some((shard, word));
                break;
            }
        }
        Ok(())
    })?;
    Ok(finds.into_iter().flatten().min().map(|(_, word)| word))
}
