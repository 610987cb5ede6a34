//! The ordered family: states in order of discovery, each with its parent.
//!
//! The list of states is also the queue, and a layer is a range of it. The hashed and the ranked store
//! differ only in their [`Index`]. `expansion` adds states on one thread, and `round` on several.

mod counter;
mod expansion;
mod hash_table;
mod hashed;
mod index;
mod numbering;
mod parents;
mod ranked;
#[cfg(feature = "parallel")]
mod round;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use self::counter::Counter;
use self::expansion::Expansion;
pub(super) use self::hashed::HashIndex;
use self::index::{Candidate, Index};
pub(crate) use self::numbering::Numbering;
use self::parents::Parents;
pub(super) use self::ranked::RankIndex;
use super::{Buffers, Far, Layer, Layered, Lookup, RoundTrip, Sample, Sampled, Trace, Visitor};
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Canonicaliser, Direction, Forwards, Moves};

/// A batch holds no more bytes than this of candidates, nor of what they own on the heap.
const BATCH_BYTES: usize = 32 << 10;

/// Rebuilds an index, on the calling thread or on a pool.
type Rebuild<'a, I> = dyn Fn(&mut I, &mut Meter<'_>) -> Result<(), Stop> + 'a;

#[derive(Debug)]
pub struct Ordered<S, I> {
    index: I,
    parents: Parents,
    /// The number of states that both have room for.
    capacity: usize,
    start_count: usize,
    /// The frontier ends where the layer that is being filled begins.
    frontier: Range<usize>,
    /// The first state of the frontier that is yet to be expanded.
    next_parent: usize,
    batch: Vec<Candidate<S>>,
    budget: Budget,
    #[cfg(feature = "parallel")]
    round: round::Round<S>,
}

/// What a batch may hold. It is claimed as the store grows, and not as a batch fills, so the memory
/// that a query needs does not depend on where its batches happen to end.
#[derive(Clone, Copy, Debug, Default)]
struct Budget {
    candidates: usize,
    heap: usize,
}

impl<S, I> Ordered<S, I> {
    #[inline]
    pub(super) fn new(index: I) -> Self {
        Self {
            index,
            parents: Parents::EMPTY,
            capacity: 0,
            start_count: 0,
            frontier: 0..0,
            next_parent: 0,
            batch: Vec::new(),
            budget: Budget::default(),
            #[cfg(feature = "parallel")]
            round: round::Round::EMPTY,
        }
    }
}

impl<S: Clone, I> Ordered<S, I> {
    /// Makes room for `form`, which is new.
    fn grow<R: Canonicaliser<S>>(
        &mut self,
        form: &S,
        rules: &R,
        rebuild: &Rebuild<'_, I>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        I: Index<S, R>,
    {
        let (entry, old) = (size_of::<Candidate<S>>(), self.budget);
        // A store that has kept its lists from an earlier query will not grow again for a while.
        let candidates = self
            .parents
            .low_bytes
            .capacity()
            .clamp(32, index::RUN)
            .min(BATCH_BYTES.div_ceil(entry));
        let owned = rules.heap_size(form);
        if I::KEEPS_STATES {
            meter.note_heap::<S>(owned);
        }
        let heap = owned.saturating_mul(candidates / 4).min(BATCH_BYTES);
        let new = Budget { candidates: candidates.max(old.candidates), heap: heap.max(old.heap) };
        meter.claim((new.candidates - old.candidates) * entry + new.heap - old.heap)?;
        self.budget = new;

        let (capacity, must_rebuild) = self.index.make_room(new.candidates, rules, meter)?;
        self.capacity = capacity.min(self.parents.make_room(meter)?);
        if must_rebuild { rebuild(&mut self.index, meter) } else { Ok(()) }
    }

    /// Adds a state to layer 0, and says whether it is new.
    #[inline]
    fn add_end<R: Canonicaliser<S>>(
        &mut self,
        form: S,
        rules: &R,
        far: Option<Far<'_, Self>>,
        visitor: &mut Visitor<S>,
    ) -> Result<bool, Stop>
    where
        I: Index<S, R>,
    {
        // Only an index that has been laid out can give a key.
        if self.capacity == 0 {
            self.grow(&form, rules, &I::rebuild, visitor.meter)?;
        }
        let candidate = Candidate { key: self.index.key(&form, rules)?, form };
        let added = Expansion::new(self, rules, far, &I::rebuild, visitor).add_one(candidate);
        let before = std::mem::replace(&mut self.start_count, self.index.len());
        added.map(|()| before < self.start_count)
    }

    /// Out of line, so that every engine and number of threads shares one copy.
    #[inline(never)]
    fn expand_on_caller<D: Direction<S, Sp>, Sp, R: Canonicaliser<S>>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        rebuild: &Rebuild<'_, I>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop>
    where
        I: Index<S, R>,
    {
        Expansion::new(self, rules, far, rebuild, visitor).run::<D, Sp>(space)
    }

    /// Has `visitor` count the last `count` states, up to the one that was picked.
    #[inline(always)]
    fn visit<R: Canonicaliser<S>>(
        &mut self,
        count: usize,
        picked: Option<usize>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<(), Stop>
    where
        I: Index<S, R>,
    {
        let newest = self.index.newest();
        let states = &newest[newest.len() - count..];
        let visited = visitor.visit(states, picked);
        // What a batch found past the picked state must not take the path's memory.
        let unwanted = picked.map_or(&[][..], |at| &states[at + 1..]);
        if I::KEEPS_STATES && !unwanted.is_empty() {
            visitor.meter.release(rules.heap_of(unwanted));
        }
        self.index.shown(unwanted.len());
        visited
    }

    /// Once the frontier is all expanded, the layer after it is whole and takes its place.
    #[inline(always)]
    fn turn(&mut self, len: usize) -> Layer {
        if self.next_parent < self.frontier.end {
            return Layer::Partial;
        }
        self.frontier = self.frontier.end..len;
        Layer::Whole
    }
}

/// A copy has the states, and none of the buffers for finding more.
impl<S, I: Clone> Clone for Ordered<S, I> {
    fn clone(&self) -> Self {
        Self {
            parents: self.parents.clone(),
            start_count: self.start_count,
            frontier: self.frontier.clone(),
            next_parent: self.next_parent,
            // With no room to spare, the copy would grow before it took another state.
            capacity: self.parents.low_bytes.len(),
            ..Self::new(self.index.clone())
        }
    }
}

impl<S, I: Buffers> Buffers for Ordered<S, I> {
    #[inline]
    fn clear(&mut self) {
        (self.capacity, self.start_count, self.frontier, self.next_parent) = (0, 0, 0..0, 0);
        self.budget = Budget::default();
        self.parents.forget(0);
        self.index.clear();
        self.batch.clear();
        #[cfg(feature = "parallel")]
        self.round.clear();
    }

    fn trim(&mut self) {
        (self.parents, self.batch) = (Parents::EMPTY, Vec::new());
        self.index.trim();
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.index.bytes() + self.parents.bytes()
    }
}

impl<S: Clone, R: Canonicaliser<S>, I: Index<S, R>> Layered<S, R> for Ordered<S, I> {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = I::ROUND_TRIP;

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let mut places = sample.places(self.frontier.len());
        places.try_for_each(|at| visit(&self.index.state(self.frontier.start + at, rules)))
    }

    #[inline]
    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop> {
        self.add_end(form, rules, None, visitor)
    }

    #[inline(always)]
    fn expand(
        &mut self,
        space: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_along::<Forwards, _>(space, rules, None, visitor)
    }
}

impl<S: Clone, R: Canonicaliser<S>, I: Index<S, R>> Trace<S, R> for Ordered<S, I> {
    #[inline]
    fn trace(
        &mut self,
        form: &S,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Stop> {
        self.follow_parents(form, rules, chain, meter).map(Some)
    }

    #[inline]
    fn add_goal(
        &mut self,
        form: S,
        rules: &R,
        far: &Self,
        visitor: &mut Visitor<S>,
    ) -> Result<bool, Stop> {
        self.add_end(form, rules, Some(Far { store: far, is_last_layer: false }), visitor)
    }

    #[inline(always)]
    fn expand_along<D: Direction<S, Sp>, Sp>(
        &mut self,
        space: &mut Sp,
        rules: &R,
        far: Option<Far<'_, Self>>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand_on_caller::<D, _, _>(space, rules, far, &I::rebuild, visitor)
    }
}

impl<S: Clone, R: Canonicaliser<S>, I: Index<S, R>> Lookup<S, R> for Ordered<S, I> {
    #[inline]
    fn contains(&self, form: &S, rules: &R) -> bool {
        self.index.key(form, rules).is_ok_and(|key| self.index.contains(key, form))
    }

    fn index_positions(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.index.index_positions(meter)
    }

    #[inline]
    fn position(&self, form: &S, rules: &R) -> Option<u64> {
        self.index.position(self.index.key(form, rules).ok()?, form).map(|at| at as u64)
    }

    #[inline]
    fn state(&self, position: u64, rules: &R) -> Cow<'_, S> {
        self.index.state(position as usize, rules)
    }

    fn follow_parents_from(
        &self,
        position: u64,
        rules: &R,
        chain: &mut Vec<S>,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        let mut position = position as usize;
        loop {
            meter.push_state(chain, self.index.state(position, rules).into_owned(), rules)?;
            if position < self.start_count {
                return Ok(position as u64);
            }
            position = self.parents.of(position);
        }
    }
}
