//! The sorted pipeline, in memory or in a folder, as a store that the engines can use.

use std::cell::RefCell;
use std::mem;
use std::panic::AssertUnwindSafe;

#[cfg(feature = "parallel")]
use super::Shared;
#[cfg(feature = "cluster")]
use super::across::Membership;
#[cfg(feature = "disk")]
use super::folder::Place;
use super::sorted::{Kernel, Peers, Pipeline, Workers};
use super::{Buffers, Far, Layer, Layered, RoundTrip, Sample, Sampled, Side, Trace, Visitor};
use crate::check::laws;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Backwards, Direction, Forwards, Moves, MovesBack, Packer};
use crate::state::Word;
#[cfg(feature = "parallel")]
use crate::threads::Pool;

#[derive(Debug)]
pub(super) enum Site {
    Memory {
        keeps_layers: bool,
    },
    #[cfg(feature = "disk")]
    Folder(Place),
}

#[derive(Debug)]
pub struct WordStore<W: Word> {
    site: Site,
    is_frontier_only: bool,
    /// In a bidirectional search.
    side: Option<Side>,
    /// Opened by a query's first use, and holds a folder's lock. A panic drops it, so its trait
    /// objects need not cost `Search` its auto traits.
    pipeline: AssertUnwindSafe<Option<Box<Pipeline<W>>>>,
    #[cfg(feature = "cluster")]
    membership: Option<Box<Membership>>,
    /// For the query that is running.
    peers: AssertUnwindSafe<Peers>,
}

impl<W: Word> WordStore<W> {
    pub(super) fn new(site: Site, is_frontier_only: bool) -> Self {
        Self {
            site,
            is_frontier_only,
            side: None,
            pipeline: AssertUnwindSafe(None),
            #[cfg(feature = "cluster")]
            membership: None,
            peers: AssertUnwindSafe::default(),
        }
    }

    #[cfg(feature = "cluster")]
    pub(super) fn within(self, membership: Membership) -> Self {
        Self { membership: Some(Box::new(membership)), ..self }
    }

    fn pipeline(&mut self, meter: &mut Meter<'_>) -> Result<&mut Pipeline<W>, Stop> {
        let (is_frontier_only, peers) = (self.is_frontier_only, &self.peers.0);
        Ok(match &mut *self.pipeline {
            Some(pipeline) => pipeline,
            none => none.insert(Box::new(match &self.site {
                &Site::Memory { keeps_layers } => {
                    Pipeline::in_memory(keeps_layers, is_frontier_only, peers, meter)
                }
                #[cfg(feature = "disk")]
                Site::Folder(place) => place.open(self.side, is_frontier_only, peers, meter)?,
            })),
        })
    }

    /// Makes a whole layer. Intersects it with `far`'s, or runs the visitor's test on it.
    fn expand_by<S: Clone>(
        &mut self,
        workers: &Workers<'_, W>,
        rules: &impl Packer<S, Word = W>,
        far: Option<Far<'_, Self>>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let pipeline = self.pipeline(visitor.meter)?;
        #[cfg(feature = "cluster")]
        pipeline.compare_rules(workers, visitor, &mut |word| rules.unpack(word))?;
        let size = pipeline.next_layer(workers, visitor.meter)?;
        if let Some(far) = far.and_then(|far| far.store.pipeline.as_deref())
            && let Some(word) = pipeline.meet(far, workers, visitor.meter)?
        {
            visitor.count(size - 1)?;
            visitor.visit(&[rules.unpack(word)], Some(0))?;
        }
        if visitor.test.is_some()
            && let picked = pick(pipeline, workers, rules, visitor)?
            && let Some((before, word)) = pipeline.first_picked(picked, visitor.meter)?
        {
            #[cfg(feature = "cluster")]
            pipeline.confirm_goal(word, visitor, &mut |word| rules.unpack(word))?;
            visitor.count(before)?;
            visitor.visit(&[rules.unpack(word)], Some(0))?;
        }
        visitor.count(size).map(|()| Layer::Whole)
    }

    fn trace_by<S: Clone>(
        &mut self,
        workers: &Workers<'_, W>,
        (form, rules): (&S, &impl Packer<S, Word = W>),
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        meter.push_state(chain, form.clone(), rules)?;
        let push = &mut |parent, meter: &mut Meter<'_>| {
            meter.push_state(chain, rules.unpack(parent), rules)
        };
        self.pipeline(meter)?.trace(rules.pack(form), workers, meter, push).map(|()| None)
    }
}

/// The first word of the newest layer that the visitor picks, and the number before it. It unpacks a
/// batch at a time, and gives up past `max_states`.
fn pick<S, W: Word>(
    pipeline: &Pipeline<W>,
    workers: &Workers<'_, W>,
    rules: &impl Packer<S, Word = W>,
    visitor: &mut Visitor<S>,
) -> Result<Option<(u64, W)>, Stop> {
    // Threads share the goal test only among thousands of states.
    let most = if workers.threads() > 1 { 1 << 14 } else { 256 };
    let (mut batch, mut room) = (Vec::new(), pipeline.batch_bytes());
    let (mut tested, mut picked) = (0, None);
    let mut test = |batch: &mut Vec<S>, visitor: &mut Visitor<S>| {
        picked = visitor.pick(batch)?.map(|at| (tested + at as u64, rules.pack(&batch[at])));
        tested += batch.len() as u64;
        batch.clear();
        let goes_on = picked.is_none() && tested <= visitor.meter.states_left();
        if goes_on { Ok(()) } else { Err(Stop::Interrupted) }
    };
    // What a batch owns is at most its room, and one state more.
    let heap = if mem::needs_drop::<S>() { room } else { 0 };
    visitor.meter.claim(heap)?;
    let read = pipeline.read(&mut |groups| {
        for state in groups.iter().copied().flatten().map(|word| rules.unpack(word)) {
            // The list doubles as it grows, so each state may take two places in it.
            room = room.saturating_sub(2 * size_of::<S>()).saturating_sub(rules.heap_size(&state));
            visitor.meter.push(&mut batch, state)?;
            if room == 0 || batch.len() == most {
                test(&mut batch, visitor)?;
                room = pipeline.batch_bytes();
            }
        }
        Ok(())
    });
    let read = read.and_then(|()| test(&mut batch, visitor));
    visitor.meter.free(&mut batch);
    visitor.meter.release(heap);
    match read {
        Ok(()) | Err(Stop::Interrupted) => Ok(picked),
        Err(stop) => Err(stop),
    }
}

impl<W: Word> Buffers for WordStore<W> {
    #[cfg(feature = "cluster")]
    fn begin(stores: &mut [&mut Self], meter: &mut Meter<'_>) -> Result<(), Stop> {
        let Some(membership) = &stores[0].membership else { return Ok(()) };
        let peers = membership.join(meter)?;
        let agreed = peers.0.as_ref().map(|link| membership.agree(link, stores.len(), meter));
        stores.iter_mut().for_each(|store| *store.peers = peers.clone());
        agreed.unwrap_or(Ok(()))
    }

    #[cfg(feature = "cluster")]
    fn conclude(&self, stop: Option<&Stop>) -> Result<(), Stop> {
        self.peers.0.0.as_ref().map_or(Ok(()), |link| link.conclude(stop))
    }

    fn save(&mut self, stop: Option<&Stop>) -> Result<(), Stop> {
        // After a file's failure, what was written cannot be trusted.
        let pipeline = self.pipeline.as_mut().filter(|_| !matches!(stop, Some(Stop::Failed(_))));
        match pipeline.map_or(Ok(()), |pipeline| pipeline.commit()) {
            // Processes that cannot commit together keep their last commit, and the first error.
            Err(Stop::Peer(_) | Stop::Timeout(_) | Stop::Cancelled) if stop.is_some() => Ok(()),
            saved => saved,
        }
    }

    fn explain(&self, stop: &Stop) -> Option<Stop> {
        let has_advanced = self.pipeline.as_ref().is_some_and(|it| it.has_advanced());
        match (stop, matches!(self.site, Site::Memory { .. })) {
            (&Stop::MemoryLimit(bytes), true) => Some(Stop::LayersTooLarge(Some(bytes))),
            (Stop::OutOfMemory, true) => Some(Stop::LayersTooLarge(None)),
            (&Stop::Timeout(time), false) if !has_advanced => Some(Stop::TimeoutBeforeLayer(time)),
            _ => None,
        }
    }

    fn clear(&mut self) {
        (self.side, *self.pipeline, *self.peers) = (None, None, Peers::default());
    }
}

impl<S: Clone + Eq, R: Packer<S>> Layered<S, R> for WordStore<R::Word> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = Some(laws::word_round_trips);

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let Some(pipeline) = &*self.pipeline else { return Ok(()) };
        pipeline.sample(sample, &mut |word| visit(&rules.unpack(word)))
    }

    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop> {
        self.pipeline(visitor.meter)?.add_start(rules.pack(&form), visitor.meter).map(|()| true)
    }

    fn expand(
        &mut self,
        _: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_by(
            &Workers::Caller(&Kernel::<S, R, Forwards, _>::new(rules, rules)),
            rules,
            None,
            visitor,
        )
    }
}

impl<S: Clone + Eq, R: Packer<S>> Trace<S, R> for WordStore<R::Word> {
    fn trace(
        &mut self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        self.trace_by(
            &Workers::Caller(&Kernel::<S, R, Forwards, _>::new(rules, rules)),
            (form, rules),
            chain,
            meter,
        )
    }

    fn take_side(&mut self, side: Side) {
        self.side = Some(side);
    }

    fn expand_along<D: Direction<S, Sp>, Sp>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let kernel = &Kernel::<S, R, D, _>::new(rules, RefCell::new(space));
        self.expand_by(&Workers::Caller(kernel), rules, far, visitor)
    }

    fn trace_backwards(
        &mut self,
        space: &mut impl MovesBack<S>,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let kernel = &Kernel::<S, R, Backwards, _>::new(rules, RefCell::new(space));
        self.trace_by(&Workers::Caller(kernel), (form, rules), chain, meter).map(drop)
    }
}

#[cfg(feature = "parallel")]
impl<S: Clone + Eq, R: Packer<S> + Sync> Shared<S, R> for WordStore<R::Word> {
    fn expand_shared(
        &mut self,
        _: &mut (impl Moves<S> + Clone + Sync),
        rules: &R,
        pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_by(
            &Workers::Pool(pool, &Kernel::<S, R, Forwards, _>::new(rules, rules)),
            rules,
            None,
            visitor,
        )
    }

    fn trace_shared(
        &mut self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        self.trace_by(
            &Workers::Pool(pool, &Kernel::<S, R, Forwards, _>::new(rules, rules)),
            (form, rules),
            chain,
            meter,
        )
    }

    fn expand_along_shared<D: Direction<S, Sp>, Sp: Clone + Sync>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let kernel = &Kernel::<S, R, D, _>::new(rules, &*space);
        self.expand_by(&Workers::Pool(pool, kernel), rules, far, visitor)
    }

    fn trace_backwards_shared(
        &mut self,
        space: &mut (impl MovesBack<S> + Clone + Sync),
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let kernel = &Kernel::<S, R, Backwards, _>::new(rules, &*space);
        self.trace_by(&Workers::Pool(pool, kernel), (form, rules), chain, meter).map(drop)
    }
}
