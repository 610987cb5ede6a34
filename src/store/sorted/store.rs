//! The pipeline, in memory or in a folder, as a store that the engines can use.

use std::borrow::Borrow;
use std::mem;
use std::sync::Arc;

#[cfg(feature = "cluster")]
use super::cluster::{Cluster, Link};
#[cfg(feature = "disk")]
use super::folder::{Place, Resumed, Side};
use super::pipeline::{Alone, Peers, Pipeline};
use super::runs::{Codec, Form, Kernel, Workers};
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::traits::{Aim, Layered, RoundTrip, Sample, Sampled, Start, Step, Test, Trace};
use crate::threads::Executor;

#[derive(Debug)]
pub(crate) enum Site {
    Memory,
    #[cfg(feature = "disk")]
    Folder(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Paths,
    Counts { is_frontier_only: bool },
}

#[derive(Debug)]
pub struct SortedStore<F: Form> {
    site: Site,
    purpose: Purpose,
    #[cfg(feature = "cluster")]
    cluster: Option<Cluster>,
    #[cfg(feature = "cluster")]
    link: Option<Arc<Link>>,
    /// In a bidirectional search.
    #[cfg(feature = "disk")]
    side: Option<Side>,
    /// Opened by a query's first use, and holds a folder's lock.
    pipeline: Option<Box<Pipeline<F>>>,
    #[cfg(feature = "disk")]
    resumed: Option<Resumed<F>>,
}

impl<F: Form> SortedStore<F> {
    pub(crate) fn new(site: Site, purpose: Purpose) -> Self {
        Self {
            site,
            purpose,
            #[cfg(feature = "cluster")]
            cluster: None,
            #[cfg(feature = "cluster")]
            link: None,
            #[cfg(feature = "disk")]
            side: None,
            pipeline: None,
            #[cfg(feature = "disk")]
            resumed: None,
        }
    }

    fn is_frontier_only(&self) -> bool {
        self.purpose == Purpose::Counts { is_frontier_only: true }
    }

    fn pipeline(&mut self, meter: &Meter<'_>) -> Result<&mut Pipeline<F>, Stop> {
        if self.pipeline.is_none() {
            let alone = (Arc::new(Alone) as Arc<dyn Peers<F>>, 0);
            #[cfg(feature = "cluster")]
            let alone =
                self.link.as_ref().map_or(alone, |link| (Arc::clone(link) as _, link.bytes()));
            let ((peers, _reserved), is_frontier_only) = (&alone, self.is_frontier_only());
            self.pipeline = Some(Box::new(match &self.site {
                Site::Memory => Pipeline::in_memory(
                    self.purpose == Purpose::Paths,
                    is_frontier_only,
                    peers,
                    meter,
                ),
                #[cfg(feature = "disk")]
                Site::Folder(place) => {
                    place.open(self.side, is_frontier_only, peers, *_reserved, meter)?
                }
            }));
        }
        Ok(self.pipeline.as_mut().expect("it has been opened"))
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
    fn explain(stores: &[&mut Self], stop: Stop) -> Stop {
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
impl<F: Form> SortedStore<F> {
    pub(crate) fn across(self, cluster: &Cluster) -> Self {
        Self { cluster: Some(cluster.clone()), ..self }
    }

    /// Joins the other processes, if there are any, for a query on `stores`. Claims the link's memory.
    fn join(stores: &mut [&mut Self], meter: &mut Meter<'_>) -> Result<crate::limits::Claim, Stop> {
        let Some(cluster) = stores[0].cluster.clone() else { return Ok(meter.ledger.empty()) };
        let Some(link) = Link::open(&cluster, meter)?.map(Arc::new) else {
            return Ok(meter.ledger.empty());
        };
        let query = match (stores[0].purpose, stores.len()) {
            (Purpose::Counts { .. }, _) => "layer_sizes",
            (Purpose::Paths, 1) => "bfs",
            (Purpose::Paths, _) => "bidirectional",
        };
        stores.iter_mut().for_each(|store| store.link = Some(Arc::clone(&link)));
        let label = match &stores[0].site {
            Site::Memory => None,
            #[cfg(feature = "disk")]
            Site::Folder(place) => Some(&*place.label),
        };
        link.agree_on_query::<F>((query, stores[0].is_frontier_only()), (&cluster, label), meter)
    }
}

/// What a state that needs dropping is taken to own for each byte of its code, if it reports less.
const HEAP_PER_BYTE: usize = 16;

/// The first code of the newest layer that `test` picks, and the number before it. It decodes a batch
/// at a time, and gives up past `max_states`.
fn pick<S: Clone, R: Canonicaliser<S>, F: Codec<S, R>>(
    pipeline: &Pipeline<F>,
    (rules, threads): (&R, usize),
    test: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<Option<(u64, F::Key)>, Stop> {
    // Threads share the goal test only among thousands of states.
    let (plan, most) = (&pipeline.sorter.plan, if threads > 1 { 1 << 14 } else { 256 });
    // What a batch owns is at most its room, and one state more.
    let _heap = meter.ledger.claim(if mem::needs_drop::<S>() { plan.batch_bytes } else { 0 })?;
    let (mut batch, mut room, mut tested) = (List::default(), plan.batch_bytes, 0);
    let mut first_in = |batch: &mut List<S>, meter: &mut Meter<'_>| {
        let at = test(batch, meter)?;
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

impl<S: Clone, R: Canonicaliser<S>, F: Codec<S, R>> Layered<S, R> for SortedStore<F> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = F::ROUND_TRIP;

    /// The processes tell each other how the query has gone before they save its layers, and after.
    fn around<const N: usize, Answer>(
        mut stores: [&mut Self; N],
        meter: &mut Meter<'_>,
        query: impl FnOnce([&mut Self; N], &mut Meter<'_>) -> Result<Answer, Stop>,
    ) -> Result<Answer, Stop> {
        #[cfg(feature = "disk")]
        if let [starts, goals] = &mut stores[..] {
            (starts.side, goals.side) = (Some(Side::Starts), Some(Side::Goals));
        }
        let joined = Ok(());
        #[cfg(feature = "cluster")]
        let (joined, link) =
            (joined.and_then(|()| Self::join(&mut stores, meter)), stores[0].link.clone());
        let mut answer =
            joined.and_then(|_claim| query(stores.each_mut().map(|store| &mut **store), meter));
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
        answer.map_err(|stop| Self::explain(&stores, stop))
    }

    fn add_start(
        &mut self,
        form: S,
        rules: &R,
        _: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Start<S>, Stop> {
        let (key, pipeline) = (F::encode(&form, rules)?, self.pipeline(meter)?);
        F::witness_start(&pipeline.sorter.witness, &form, F::code(&key))?;
        pipeline.add_starts(F::batch_of(F::code(&key)).borrow(), meter).map(|()| Start::Added)
    }

    /// It makes a whole layer, and then looks in it for what it aims at.
    fn expand(
        &mut self,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        aim: &mut Aim<'_, S, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<Step<S>, Stop> {
        let rules = executor.moves.rules();
        let workers: &Workers<'_, _> = &executor.workers(|moves| moves as &dyn Kernel<F>);
        #[cfg(feature = "cluster")]
        let is_goal = |aim: &mut Aim<'_, S, Self>, code: &F::Code, meter: &mut Meter<'_>| match aim
        {
            Aim::Picked(test, _) => Ok(test(&[F::decode(code, rules)?], meter)?.is_some()),
            Aim::Nothing | Aim::HeldBy(_) => Ok(false),
        };
        self.pipeline(meter)?;
        #[cfg(feature = "cluster")]
        if let Some((link, pipeline)) = self.link.as_ref().zip(self.pipeline.as_ref()) {
            link.compare_rules(
                pipeline,
                workers,
                &mut |code, meter| is_goal(aim, code, meter),
                meter,
            )?;
        }
        let (size, pipeline) = (self.next_layer(workers, meter)?, self.pipeline(meter)?);
        let met = match aim {
            Aim::Picked(test, _) => pipeline
                .first_picked(pick(pipeline, (rules, workers.threads()), test, meter)?, meter)?,
            Aim::HeldBy(far) => match &far.store.pipeline {
                Some(far) => pipeline.meet(far, workers, meter)?.map(|key| (size - 1, key)),
                None => None,
            },
            Aim::Nothing => None,
        };
        let Some((before, key)) = met else {
            return meter.count_visited(size).map(|()| Step::Whole(size));
        };
        #[cfg(feature = "cluster")]
        if let (Some(link), Aim::Picked(..)) = (&self.link, &aim) {
            link.confirm_goal::<F>(
                F::code(&key),
                &mut |code, meter| is_goal(aim, code, meter),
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

    fn clear(&mut self) {
        self.pipeline = None;
        #[cfg(feature = "disk")]
        drop((self.resumed.take(), self.side.take()));
        #[cfg(feature = "cluster")]
        drop(self.link.take());
    }
}

impl<S: Clone, R: Canonicaliser<S>, F: Codec<S, R>> Trace<S, R> for SortedStore<F> {
    fn trace(
        &mut self,
        form: &S,
        executor: &Executor<impl Moves<State = S, Rules = R>>,
        chain: &mut List<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        #[cfg(feature = "disk")]
        drop(self.resumed.take());
        let (rules, workers) =
            (executor.moves.rules(), &executor.workers(|moves| moves as &dyn Kernel<F>));
        rules.keep(form.clone(), chain, meter)?;
        let keep = &mut |parent: &F::Code, meter: &mut Meter<'_>| {
            rules.keep(F::decode(parent, rules)?, chain, meter)
        };
        self.pipeline(meter)?.trace(F::encode(form, rules)?, workers, meter, keep).map(|()| None)
    }
}

impl<F: Form> crate::store::traits::SyncStore for SortedStore<F> {}
