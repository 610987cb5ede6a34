//! Makes one layer after another, meets another side, and traces a path back through the layers.

use std::borrow::Borrow;
use std::sync::Arc;
use std::{mem, slice};

use smallvec::{SmallVec, smallvec};

use super::closed::{COPY_EVERY, Closed};
use super::exchange::Inbox;
use super::home::{Home, Order, Transient};
use super::peers::{Alone, Peers, order};
use super::sorter::Sorter;
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::blocks::{Plan, Scratch};
use crate::store::sorted::runs::{
    Kernel, Known, RecordFormat, Records, Run, Segment, Stored, Workers, for_each_batch,
    for_each_sampled,
};
use crate::store::traits::Sample;

/// One query's way through the layers. The layers that a folder already holds are reached like new
/// ones, so no engine knows of resuming.
///
/// After an error its home may only commit, and after a file's error not even that.
#[derive(Debug)]
pub(crate) struct Pipeline<F: RecordFormat> {
    pub(crate) home: Box<dyn Home<F>>,
    pub(crate) sorter: Sorter<F>,
    pub(crate) peers: Arc<dyn Peers<F>>,
    pub(crate) is_frontier_only: bool,
    /// Made when the first new layer needs it, and never under `frontier_only`.
    closed: Option<Closed<F>>,
    has_advanced: bool,
    /// The states of the widest layer so far.
    widest: u64,
    /// The layers that it has reached, and their states.
    pub(crate) layers: u64,
    pub(crate) states: u64,
    far: Option<FarLayer<F>>,
}

/// The other side's newest layer, the run that is read in its place, and how often that has been.
#[derive(Debug)]
struct FarLayer<F: RecordFormat> {
    layer: Arc<Run<F>>,
    copy: Arc<Run<F>>,
    uses: u64,
}

impl<F: RecordFormat> Pipeline<F> {
    /// Only one that `keeps_layers` can [`trace`](Self::trace).
    pub(crate) fn in_memory(
        keeps_layers: bool,
        is_frontier_only: bool,
        peers: &Arc<dyn Peers<F>>,
        meter: &Meter<'_>,
    ) -> Self {
        let home = Transient::new(Arc::clone(&meter.ledger) as _, keeps_layers, &meter.ledger);
        let plan = Plan::in_memory(Sorter::<F>::SIZES, meter);
        Self::new(Box::new(home), plan, is_frontier_only, peers, meter)
    }

    pub(crate) fn new(
        home: Box<dyn Home<F>>,
        plan: Plan,
        is_frontier_only: bool,
        peers: &Arc<dyn Peers<F>>,
        meter: &Meter<'_>,
    ) -> Self {
        let sorter = Sorter::new(home.scratch(), Arc::clone(&meter.ledger), plan);
        Self {
            home,
            sorter,
            peers: Arc::clone(peers),
            is_frontier_only,
            closed: None,
            has_advanced: false,
            widest: 0,
            layers: 0,
            states: 0,
            far: None,
        }
    }

    /// A pipeline that has reached the `starts`, which this one has sorted. It makes the same layers again,
    /// in volumes of `scratch` and with no other process.
    pub(crate) fn twin(
        &mut self,
        starts: Vec<Inbox<'_, F>>,
        scratch: Arc<dyn Scratch>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Self, Stop> {
        let home = Box::new(Transient::new(scratch, false, &meter.ledger));
        let alone = Arc::new(Alone) as _;
        let mut twin =
            Self::new(home, self.sorter.plan.clone(), self.is_frontier_only, &alone, meter);
        self.lend_sorter(&mut twin, |twin| twin.add_layer(starts, 0, workers, meter))?;
        twin.count_layer();
        Ok(twin)
    }

    /// Has a [`twin`](Self::twin) `work` with this pipeline's buffers, so that the two keep to one plan.
    pub(crate) fn lend_sorter<T>(
        &mut self,
        twin: &mut Self,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        mem::swap(&mut self.sorter, &mut twin.sorter);
        twin.sorter.spill_to(twin.home.scratch());
        let outcome = work(twin);
        mem::swap(&mut self.sorter, &mut twin.sorter);
        self.sorter.spill_to(self.home.scratch());
        outcome
    }

    /// Starts may repeat. All come before the first [`next_layer`](Self::next_layer).
    pub(crate) fn add_starts(&mut self, batch: &[F::Item], meter: &Meter<'_>) -> Result<(), Stop> {
        self.sorter.add(batch, meter)
    }

    /// Makes the next layer, which at first is the starts, and returns its number of states.
    pub(crate) fn next_layer(
        &mut self,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        meter.poll()?;
        if self.layers == 0 {
            let starts = self.sort_starts(meter)?;
            self.add_layer(starts, 0, workers, meter)?;
        } else {
            self.advance(workers, meter)?;
        }
        Ok(self.count_layer())
    }

    /// Notes that the home has moved on to another layer, and returns its number of states.
    pub(crate) fn count_layer(&mut self) -> u64 {
        let states = self.newest().states;
        (self.widest, self.layers, self.states) =
            (self.widest.max(states), self.layers + 1, self.states + states);
        states
    }

    /// Shows `visit` some codes of the newest layer, unless an earlier query has expanded that.
    pub(crate) fn sample(
        &self,
        sample: Sample,
        visit: &mut dyn FnMut(&F::Code) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        match self.home.has_next_layer() {
            true => Ok(()),
            false => {
                for_each_sampled(self.newest(), sample, &self.sorter.plan.for_lookups(), visit)
            }
        }
    }

    /// Takes a code of the newest layer that this process has picked, with the number of its states
    /// before that. Returns the same for the whole layer.
    pub(crate) fn first_picked(
        &self,
        picked: Option<(u64, F::Key)>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<(u64, F::Key)>, Stop> {
        if self.peers.is_alone() {
            return Ok(picked);
        }
        let Some(first) = self.peers.first(picked.map(|it| it.1))? else { return Ok(None) };
        let (mut before, end) = (0, order::<F>(F::code(&first)));
        for_each_batch(self.newest(), &self.sorter.plan, |batch| {
            before += F::codes(batch).filter(|it| order::<F>(it.borrow()) < end).count();
            meter.poll()
        })?;
        Ok(Some((self.peers.sum(before as u64, 0, meter)?, first)))
    }

    /// The first code of the newest layer that the newest layer of `far` has too.
    pub(crate) fn meet(
        &mut self,
        far: &Self,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<F::Key>, Stop> {
        let (far, plan) =
            (self.searchable(far.newest(), workers, meter)?, self.sorter.plan.clone());
        let count = plan.workers_for(self.newest().states, workers, meter);
        self.sorter.make_room(count)?;
        let met =
            first_by_shard(self.newest(), count, workers, meter, &|shard, near, _, meter| {
                far.segment(shard)
                    .map_or(Ok(None), |far| F::first_common([near, far], &plan, meter))
            })?;
        self.peers.first(met)
    }

    /// `far`, or a copy that can be searched, once many layers have been compared with it.
    fn searchable(
        &mut self,
        far: &Arc<Run<F>>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Arc<Run<F>>, Stop> {
        self.far.take_if(|last| !Arc::ptr_eq(&last.layer, far));
        let new = || FarLayer { layer: Arc::clone(far), copy: Arc::clone(far), uses: 0 };
        let FarLayer { copy, uses, .. } = self.far.get_or_insert_with(new);
        *uses += 1;
        if *uses == COPY_EVERY && !far.is_searchable() {
            *copy = self.sorter.merge_to_scratch(slice::from_ref(far), workers, meter)?;
        }
        Ok(Arc::clone(copy))
    }

    /// Shows `visit` the parent of `code`, which is in the newest layer, and so on back to a start.
    /// No parents are stored, so each is the first state of its layer that has the right move.
    pub(crate) fn trace(
        &mut self,
        mut code: F::Key,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
        visit: &mut ParentVisitor<'_, F>,
    ) -> Result<(), Stop> {
        self.replan(workers);
        let plan = self.sorter.plan.clone();
        let most = plan.workers_for(self.widest, workers, meter);
        self.sorter.make_room(most)?;
        self.home.earlier_layers(Order::NewestFirst, meter, &mut |layer, meter| {
            let count = plan.workers_for(layer.states, workers, meter);
            let parent =
                first_by_shard(layer, count, workers, meter, &|_, segment, moves, meter| {
                    moves.find_parent(segment, F::code(&code), &plan, meter)
                })?;
            if count > 1 {
                // A worker reports only a long share, and these may all have been short.
                meter.note_expanded(layer.states);
            }
            code = self.peers.first(parent)?.ok_or(Stop::NO_PARENT)?;
            visit(F::code(&code), meter)
        })
    }

    /// Whether this query has made a layer past the starts, so that the next has less to do.
    pub(crate) fn has_advanced(&self) -> bool {
        self.has_advanced
    }

    pub(crate) fn newest(&self) -> &Arc<Run<F>> {
        &self.home.last_layers()[1]
    }

    fn replan(&mut self, workers: &Workers<'_, F>) {
        let [before, newest] = self.home.last_layers();
        let earlier = self.closed.as_ref().map_or_else(|| before.bytes(), Closed::run_bytes);
        self.sorter.replan(workers, earlier + newest.bytes());
    }

    /// Returns the starts, once the other processes and the home have found them to be their own.
    pub(crate) fn sort_starts(
        &mut self,
        meter: &Meter<'_>,
    ) -> Result<Vec<Inbox<'static, F>>, Stop> {
        let Self { home, sorter, peers, .. } = self;
        let mut inboxes = sorter.exchange(&[], meter)?;
        for inbox in &mut inboxes {
            inbox.reduce_spills(&sorter.scratch, &sorter.plan, meter)?;
        }
        // The starts are shown to the home before anything is written.
        sorter.digest(&inboxes, meter, &mut |bytes| home.note_starts(bytes))?;
        peers.agree_on_starts(&inboxes, sorter, meter)?;
        home.check_starts(&sorter.witness).map(|()| inboxes)
    }

    /// Makes a new layer from the newest.
    fn advance(&mut self, workers: &Workers<'_, F>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.replan(workers);
        if !self.is_frontier_only {
            self.close_frontier(workers, meter)?;
        }
        let (last, before) = (self.home.last_layers(), meter.counts.expanded);
        self.sorter.gather(&last[1], self.states, known(&self.closed, last), workers, meter)?;
        let inboxes = self.sorter.exchange(&[], meter)?;
        self.add_layer(inboxes, meter.counts.expanded - before, workers, meter)?;
        self.has_advanced = true;
        Ok(())
    }

    /// Merges what this process has gathered from this number of `expanded` states, with what the others have.
    fn add_layer(
        &mut self,
        inboxes: Vec<Inbox<'_, F>>,
        expanded: u64,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Self { home, sorter, closed, peers, .. } = self;
        let (last, inboxes) =
            (home.last_layers().clone(), peers.exchange(inboxes, sorter, workers, meter)?);
        let mut layer =
            sorter.merge_layer(inboxes, known(closed, &last), &mut **home, workers, meter)?;
        layer.states = peers.sum(layer.states, expanded, meter)?;
        // This may be all that keeps the oldest layer from being freed.
        drop(last);
        home.add_layer(layer)
    }

    /// Adds the newest layer to the closed set, which a resumed search first has to make again.
    fn close_frontier(
        &mut self,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Self { home, sorter, closed, peers, .. } = self;
        let closed = match closed {
            Some(closed) => closed,
            none => {
                home.earlier_layers(Order::OldestFirst, meter, &mut |layer, meter| {
                    for_each_batch(layer, &sorter.plan.clone(), |batch| {
                        meter.poll().and_then(|()| sorter.add(batch, meter))
                    })
                })?;
                let run = sorter.merge_to_scratch(&[], workers, meter)?;
                none.insert(Closed::of(run, peers.place().1 as u64, sorter.ledger.empty()))
            }
        };
        closed.add(&home.last_layers()[1], sorter, workers, meter)
    }
}

/// Without a closed set the space is undirected, and no move leads farther back than the `last` layers.
fn known<'a, F: RecordFormat>(
    closed: &'a Option<Closed<F>>,
    last: &'a [Arc<Run<F>>],
) -> Known<'a, F> {
    closed.as_ref().map_or(Known::of(last), Closed::known)
}

type ParentVisitor<'a, F> =
    dyn FnMut(&<F as Records>::Code, &mut Meter<'_>) -> Result<(), Stop> + 'a;

type Search<'a, 'k, F> = dyn Fn(
        usize,
        &Segment<F>,
        &(dyn Kernel<F> + 'k),
        &mut Meter<'_>,
    ) -> Result<Option<<F as Stored>::Key>, Stop>
    + Sync
    + 'a;

/// What `search` finds in the lowest shard of `run` in which it finds anything, on `count` workers.
fn first_by_shard<'k, F: RecordFormat>(
    run: &Run<F>,
    count: usize,
    workers: &Workers<'k, F>,
    meter: &mut Meter<'_>,
    search: &Search<'_, 'k, F>,
) -> Result<Option<F::Key>, Stop> {
    let mut finds: SmallVec<[_; 2]> = smallvec![None; count];
    workers.share(&mut finds, run.iter(), meter, |find, queue, moves, meter| {
        for (shard, segment) in queue {
            if let Some(code) = search(shard, segment, moves, meter)? {
                // Every lower shard has been taken, so the first is still found.
                *find = Some((shard, code));
                break;
            }
        }
        Ok(())
    })?;
    Ok(finds.into_iter().flatten().min_by_key(|it| it.0).map(|(_, code)| code))
}
