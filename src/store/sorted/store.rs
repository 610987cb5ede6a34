//! The pipeline, in memory or in a folder, as a store that the engines can use.

use std::borrow::Borrow;
use std::mem;
use std::sync::Arc;

#[cfg(feature = "cluster")]
use super::cluster::{Cluster, Link};
#[cfg(feature = "disk")]
use super::folder::{Place, Resumed, Side};
use super::pipeline::{Alone, Peers, Pipeline};
use super::runs::{Codec, Kernel, RecordFormat, Workers};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{HeapSize, Moves};
use crate::store::traits::{
    Layered, Purpose, Reusable, RoundTrip, Sample, Sampled, Start, Step, StopAt, StopRule, Trace,
};
use crate::store::tree::Position;
use crate::threads::Executor;

#[derive(Debug)]
pub enum Site {
    Memory,
    #[cfg(feature = "disk")]
    Folder(Place),
}

#[derive(Debug)]
pub struct SortedStore<F: RecordFormat> {
    site: Site,
    purpose: Purpose,
    #[cfg(feature = "cluster")]
    cluster: Option<Cluster>,
    #[cfg(feature = "cluster")]
    link: Option<Arc<Link>>,
    /// Opened by a query's first use, and holds a folder's lock.
    pipeline: Option<Box<Pipeline<F>>>,
    #[cfg(feature = "disk")]
    resumed: Option<Resumed<F>>,
}

impl<F: RecordFormat> SortedStore<F> {
    pub(crate) fn new(site: Site, purpose: Purpose) -> Self {
        Self {
            site,
            purpose,
            #[cfg(feature = "cluster")]
            cluster: None,
            #[cfg(feature = "cluster")]
            link: None,
            pipeline: None,
            #[cfg(feature = "disk")]
            resumed: None,
        }
    }

    fn pipeline(&mut self, meter: &Meter<'_>) -> Result<&mut Pipeline<F>, Stop> {
        if self.pipeline.is_none() {
            self.pipeline = Some(Box::new(self.open_pipeline(meter)?));
        }
        Ok(self.pipeline.as_mut().expect("it has been opened"))
    }

    fn open_pipeline(&self, meter: &Meter<'_>) -> Result<Pipeline<F>, Stop> {
        let (peers, _link_bytes) = self.peers();
        let is_frontier_only = self.purpose.is_frontier_only();
        match &self.site {
            Site::Memory => {
                let keeps_paths = !matches!(self.purpose, Purpose::Counts { .. });
                Ok(Pipeline::in_memory(keeps_paths, is_frontier_only, &peers, meter))
            }
            #[cfg(feature = "disk")]
            Site::Folder(place) => {
                let side = match self.purpose {
                    Purpose::FromStarts => Some(Side::Starts),
                    Purpose::FromGoals => Some(Side::Goals),
                    Purpose::OneWay | Purpose::Counts { .. } => None,
                };
                place.open(side, is_frontier_only, &peers, _link_bytes, meter)
            }
        }
    }

    /// The other processes of the search, and the bytes that the link to them takes.
    fn peers(&self) -> (Arc<dyn Peers<F>>, usize) {
        #[cfg(feature = "cluster")]
        if let Some(link) = &self.link {
            return (Arc::clone(link) as _, link.bytes());
        }
        (Arc::new(Alone), 0)
    }

    /// Reaches the next layer, and returns its size.
    fn next_layer(&mut self, workers: &Workers<'_, F>, meter: &mut Meter<'_>) -> Result<u64, Stop> {
        #[cfg(feature = "disk")]
        if let Some(pipeline) = &mut self.pipeline
            && let Some(size) = Resumed::load_layer(&mut self.resumed, pipeline, workers, meter)?
        {
            return Ok(size);
        }
        self.pipeline(meter)?.next_layer(workers, meter)
    }

    /// Commits the whole layers of a query that ended with `stop`, unless it has an answer.
    fn save(&mut self, stop: Option<&Stop>) -> Result<(), Stop> {
        // After a file's failure, what was written cannot be trusted.
        let pipeline = self.pipeline.as_mut().filter(|_| !matches!(stop, Some(Stop::Failed(_))));
        match pipeline.map_or(Ok(()), |pipeline| pipeline.home.commit()) {
            // Processes that cannot commit together keep their last commit, and the first error.
            Err(Stop::Peer(_) | Stop::Timeout(_) | Stop::Cancelled) if stop.is_some() => Ok(()),
            saved => saved,
        }
    }

    /// A more telling error than `stop`, where there is one.
    fn explain(stores: &[Self], stop: Stop) -> Stop {
        let has_advanced =
            stores.iter().flat_map(|store| &store.pipeline).any(|it| it.has_advanced());
        match (stop, matches!(stores[0].site, Site::Memory)) {
            (Stop::MemoryLimit(bytes), true) => Stop::LayersTooLarge(Some(bytes)),
            (Stop::OutOfMemory, true) => Stop::LayersTooLarge(None),
            (Stop::Timeout(time), false) if !has_advanced => Stop::TimeoutBeforeLayer(time),
            (stop, _) => stop,
        }
    }
}

#[cfg(feature = "cluster")]
impl<F: RecordFormat> SortedStore<F> {
    pub(crate) fn across(self, cluster: &Cluster) -> Self {
        Self { cluster: Some(cluster.clone()), ..self }
    }

    /// Joins the other processes, if there are any, for a query on `stores`. Claims the link's memory.
    fn join(stores: &mut [Self], meter: &mut Meter<'_>) -> Result<crate::limits::Claim, Stop> {
        let Some(cluster) = stores[0].cluster.clone() else { return Ok(meter.ledger.empty()) };
        let Some(link) = Link::open(&cluster, meter)?.map(Arc::new) else {
            return Ok(meter.ledger.empty());
        };
        let query = match stores[0].purpose {
            Purpose::Counts { .. } => "layer_sizes",
            Purpose::OneWay => "bfs",
            Purpose::FromStarts | Purpose::FromGoals => "bidirectional",
        };
        stores.iter_mut().for_each(|store| store.link = Some(Arc::clone(&link)));
        let label = match &stores[0].site {
            Site::Memory => None,
            #[cfg(feature = "disk")]
            Site::Folder(place) => Some(&*place.label),
        };
        link.agree_on_query::<F>(
            query,
            stores[0].purpose.is_frontier_only(),
            &cluster,
            label,
            meter,
        )
    }
}

/// What a state that needs dropping is taken to own for each byte of its code, if it reports less.
const HEAP_PER_BYTE: usize = 16;

/// The first code of the newest layer at which `rule` stops, and the number before it. It decodes a batch
/// at a time, and gives up past `max_states`.
fn pick<S: Clone, R: HeapSize<S>, F: Codec<S, R>>(
    pipeline: &Pipeline<F>,
    rules: &R,
    threads: usize,
    rule: &mut dyn StopRule<S>,
    meter: &mut Meter<'_>,
) -> Result<Option<(u64, F::Key)>, Stop> {
    // Threads share the goal test only among thousands of states.
    let (plan, most) = (&pipeline.sorter.plan, if threads > 1 { 1 << 14 } else { 256 });
    // What a batch owns is at most its room, and one state more.
    let _heap = meter.ledger.claim(if mem::needs_drop::<S>() { plan.batch_bytes } else { 0 })?;
    let (mut batch, mut room, mut tested) = (List::default(), plan.batch_bytes, 0);
    let mut first_in = |batch: &mut List<S>, meter: &mut Meter<'_>| {
        let at = rule.first_stop(batch, meter)?;
        let picked = at
            .map(|at| F::encode(&batch[at], rules).map(|it| (tested + at as u64, it)))
            .transpose()?;
        tested += batch.len() as u64;
        batch.clear();
        Ok::<_, Stop>((picked.is_some() || tested > meter.states_left()).then_some(picked))
    };
    for (_, segment) in pipeline.newest().iter() {
        let found = F::find(segment, plan, |records| {
            for code in F::codes(records) {
                let (state, length) =
                    (F::decode(code.borrow(), rules)?, size_of_val(code.borrow()));
                let heap = if mem::needs_drop::<S>() { HEAP_PER_BYTE * length } else { 0 };
                // The list doubles as it grows, so each state may take two places in it.
                room = room
                    .saturating_sub(2 * size_of::<S>())
                    .saturating_sub(heap.max(rules.heap_size(&state)));
                batch.add(state, meter)?;
                if room == 0 || batch.len() == most {
                    if let picked @ Some(_) = first_in(&mut batch, meter)? {
                        return Ok(picked);
                    }
                    room = plan.batch_bytes;
                }
            }
            Ok(None)
        })?;
        if let Some(picked) = found {
            return Ok(picked);
        }
    }
    first_in(&mut batch, meter).map(Option::flatten)
}

impl<S: Clone, R: HeapSize<S>, F: Codec<S, R>> Layered<S, R> for SortedStore<F> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = F::ROUND_TRIP;

    /// The processes tell each other how the query has gone before they save its layers, and after.
    fn around<const N: usize, Answer>(
        stores: &mut [Self; N],
        meter: &mut Meter<'_>,
        query: impl FnOnce(&mut [Self; N], &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        let joined = Ok(());
        #[cfg(feature = "cluster")]
        let (joined, link) =
            (joined.and_then(|()| Self::join(stores, meter)), stores[0].link.clone());
        let mut answer = joined.and_then(|_claim| query(stores, meter));
        let mut settle = |step: &mut dyn FnMut(Option<&Stop>) -> Result<(), Stop>| {
            if let Err(stop) = step(answer.as_ref().err()) {
                answer = Err(stop);
            }
        };
        #[cfg(feature = "cluster")]
        link.iter().for_each(|link| settle(&mut |stop| link.conclude(stop)));
        settle(&mut |stop| stores.iter_mut().try_for_each(|store| store.save(stop)));
        #[cfg(feature = "cluster")]
        link.iter().for_each(|link| settle(&mut |stop| link.conclude(stop)));
        answer.map_err(|stop| Self::explain(stores, stop))
    }

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        _: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        let (key, pipeline) = (F::encode(&form, rules)?, self.pipeline(meter)?);
        F::witness_start(&pipeline.sorter.witness, &form, F::code(&key))?;
        pipeline.add_starts(F::batch_of(F::code(&key)).borrow(), meter).map(|()| Start::Added)
    }

    /// Makes a whole layer, and then looks in it for a state to stop at.
    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        stop_at: &mut StopAt<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        let rules = executor.moves.rules();
        let workers: &Workers<'_, _> = &executor.workers(|moves| moves as &dyn Kernel<F>);
        #[cfg(feature = "cluster")]
        let is_goal = |stop_at: &mut StopAt<'_, S, Self>, code: &F::Code, meter: &mut Meter<'_>| {
            match stop_at {
                StopAt::Rule { rule, .. } => {
                    Ok(rule.first_stop(&[F::decode(code, rules)?], meter)?.is_some())
                }
                StopAt::Nothing | StopAt::Meeting(_) => Ok(false),
            }
        };
        self.pipeline(meter)?;
        #[cfg(feature = "cluster")]
        if let Some((link, pipeline)) = self.link.as_ref().zip(self.pipeline.as_ref()) {
            link.compare_rules(
                pipeline,
                workers,
                &mut |code, meter| is_goal(stop_at, code, meter),
                meter,
            )?;
        }
        let (size, pipeline) = (self.next_layer(workers, meter)?, self.pipeline(meter)?);
        let met = match stop_at {
            StopAt::Rule { rule, .. } => pipeline
                .first_picked(pick(pipeline, rules, workers.threads(), *rule, meter)?, meter)?,
            StopAt::Meeting(other) => match &other.store.pipeline {
                Some(other) => pipeline.meet(other, workers, meter)?.map(|key| (size - 1, key)),
                None => None,
            },
            StopAt::Nothing => None,
        };
        let Some((before, key)) = met else {
            return meter.count_visited(size).map(|()| Step::Whole { states: size });
        };
        #[cfg(feature = "cluster")]
        if let (Some(link), StopAt::Rule { .. }) = (&self.link, &stop_at) {
            link.confirm_goal::<F>(
                F::code(&key),
                &mut |code, meter| is_goal(stop_at, code, meter),
                meter,
            )?;
        }
        meter.count_visited(before)?;
        F::decode(F::code(&key), rules).map(Step::Met)
    }

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let Some(pipeline) = &self.pipeline else { return Ok(()) };
        pipeline.sample(sample, &mut |code| visit(&F::decode(code, rules)?))
    }
}

impl<F: RecordFormat> Reusable for SortedStore<F> {
    fn clear(&mut self) {
        self.pipeline = None;
        #[cfg(feature = "disk")]
        drop(self.resumed.take());
        #[cfg(feature = "cluster")]
        drop(self.link.take());
    }
}

impl<S: Clone, R: HeapSize<S>, F: Codec<S, R>> Trace<S, R> for SortedStore<F> {
    fn trace(
        &mut self,
        form: &S,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        mut visit: impl FnMut(S, &Meter<'_>) -> Result<(), Stop>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let (rules, workers) =
            (executor.moves.rules(), &executor.workers(|moves| moves as &dyn Kernel<F>));
        visit(form.clone(), meter)?;
        let keep =
            &mut |parent: &F::Code, meter: &mut Meter<'_>| visit(F::decode(parent, rules)?, meter);
        self.pipeline(meter)?.trace(F::encode(form, rules)?, workers, meter, keep).map(|()| None)
    }

    fn first_of_all(
        &mut self,
        picked: Option<S>,
        rules: &R,
        meter: &Meter<'_>,
    ) -> Result<Option<S>, Stop> {
        let own = picked.map(|form| F::encode(&form, rules)).transpose()?;
        let first = self.pipeline(meter)?.peers.first(own)?;
        first.map(|key| F::decode(F::code(&key), rules)).transpose()
    }
}

impl<F: RecordFormat> crate::store::traits::SyncStore for SortedStore<F> {}
