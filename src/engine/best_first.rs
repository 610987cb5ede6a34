//! A* (Hart, Nilsson and Raphael, 1968): breadth-first search in layers of equal estimate, which is the cost
//! so far plus the lower bound. With a bound of 0 it is Dijkstra's algorithm.
//!
//! Some node of a cheapest path is always open at its least cost, so no layer passes that path's cost. The
//! first goal to be closed is therefore a cheapest one, and lies in the layer of its own cost.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow::{Break, Continue};

use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Cost, CostOf, KeyOf, MoveCost, Moves, Quota, Sizer, Symmetry};
use crate::store::{Hashing, Nodes, Position, Start, Way, is_cheap};

/// A batch follows many ties at once, where one of them may lead straight to a goal. So a batch has at most one
/// node for every `BATCHED_ONE_IN` that earlier layers have expanded, and batches end once the search has
/// expanded `BATCHED_GROWTH` times as many as those layers did.
const BATCHED_ONE_IN: u64 = 256;
const BATCHED_GROWTH: u64 = 4;

/// More nodes would seldom fit a batch.
const MOST_BATCHED: u64 = 32;

pub(super) struct BestFirst<'a, M: Moves, H, B> {
    pub(super) nodes: &'a mut Nodes<M::State, KeyOf<M>, H>,
    pub(super) moves: &'a M,
    lower_bound: B,
    sizer: Sizer<M::State>,
    /// `None` if no limit is set.
    max_cost: Option<CostOf<M>>,
    /// Whether a state was left out because no path through it costs `max_cost` or less, or because the sum
    /// overflows.
    pub(super) is_cut_short: bool,
}

impl<'a, S: Clone + Eq + Hash, M: Moves<State = S>, H: Hashing, B> BestFirst<'a, M, H, B>
where
    B: FnMut(&S) -> CostOf<M>,
{
    #[inline]
    pub(super) fn new(
        nodes: &'a mut Nodes<S, KeyOf<M>, H>,
        moves: &'a M,
        lower_bound: B,
        sizer: Sizer<S>,
        meter: &Meter<'_>,
    ) -> Self {
        let max_depth = Some(meter.limits.max_depth).filter(|&depth| depth < usize::MAX);
        let max_cost = max_depth.map(Cost::from_depth);
        Self { nodes, moves, lower_bound, sizer, max_cost, is_cut_short: false }
    }

    #[inline(always)]
    pub(super) fn cost(&self, position: Position) -> CostOf<M> {
        Cost::from_key(self.nodes.cost(position))
    }

    /// The estimate of the nodes that are being expanded.
    #[inline(always)]
    pub(super) fn layer(&self) -> CostOf<M> {
        Cost::from_key(self.nodes.layer())
    }

    /// Whether even the cheapest move from a node would pass `max_cost`.
    #[inline(always)]
    pub(super) fn is_at_limit(&self, position: Position) -> bool {
        self.max_cost.is_some_and(|max_cost| {
            self.cost(position).checked_add(M::Cost::LEAST).is_none_or(|cost| cost > max_cost)
        })
    }

    pub(super) fn add_start(&mut self, form: S, meter: &mut Meter<'_>) -> Result<Start<S>, Stop> {
        let (known, hash) = (self.nodes.len(), self.nodes.hash(&form));
        self.relax(form, hash, Way::to_start(CostOf::<M>::ZERO.key()), meter)?;
        Ok(if self.nodes.len() > known { Start::Added } else { Start::Dropped })
    }

    /// Closes and expands the open nodes, a layer at a time. Returns the first that `stops_at` accepts, which
    /// is not expanded.
    #[inline]
    pub(super) fn run(
        &mut self,
        mut stops_at: impl FnMut(&S) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let mut layer = self.nodes.layer();
        let mut in_earlier_layers = 0;
        while self.nodes.find_layer()? {
            if layer < self.nodes.layer() {
                (layer, in_earlier_layers) = (self.nodes.layer(), meter.counts.expanded);
                self.layer().depth_below().into_iter().for_each(|depth| meter.complete(depth));
                self.nodes.order_layer(in_earlier_layers)?;
            }
            let is_small = self.nodes.is_in_cache();
            // A copy of a state is cheap only if it owns nothing.
            let is_direct = is_small && !mem::needs_drop::<S>();
            let is_batched =
                !is_small && meter.counts.expanded < BATCHED_GROWTH * in_earlier_layers;
            let most =
                if is_batched { MOST_BATCHED.min(in_earlier_layers / BATCHED_ONE_IN) } else { 1 };
            for _ in 0..self.nodes.begin_batch(most as usize) {
                let Some(position) = self.nodes.close_next() else { break };
                if meter.is_watched() {
                    meter.poll_before(Call::Expansion)?;
                }
                if stops_at(self.nodes.form(position)) {
                    return Ok(Some(position));
                } else if self.is_at_limit(position) {
                    self.is_cut_short = true;
                    continue;
                }
                meter.count_expanded(1);
                if is_direct {
                    self.expand_directly(position, None, meter)?;
                } else if !self.gather(position, meter)? {
                    break;
                }
            }
            if !is_direct {
                self.relax_batch(meter)?;
            }
        }
        Ok(None)
    }

    /// The way through the node at `parent`, which costs `so_far`, and then one move. `None` if it overflows.
    #[inline(always)]
    fn way(parent: Position, so_far: CostOf<M>, step: M::Cost) -> Option<Way<KeyOf<M>>> {
        let cost = so_far.checked_add(step.amount())?;
        Some(Way::from(parent, cost.key(), !M::Cost::IS_UNIFORM && cost == so_far))
    }

    /// Relaxes each of a node's moves as it comes, or only the `rest` of them. This takes any number of moves.
    #[inline(always)]
    fn expand_directly(
        &mut self,
        position: Position,
        mut rest: Option<M::Rest>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (moves, so_far) = (self.moves, self.cost(position));
        // The list of nodes may move as it grows.
        let state = self.nodes.form(position).clone();
        let is_watched = meter.is_watched();
        // `emit` cannot fail, so an error waits here.
        let mut stop = None;
        let drawn = moves.draw(
            &state,
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if stop.is_some() {
                    return Break(());
                }
                let consider = || {
                    if is_watched {
                        meter.poll_before(Call::LowerBound)?;
                    }
                    let Some(way) = Self::way(position, so_far, step) else {
                        self.is_cut_short = true;
                        return Ok(());
                    };
                    let form = moves.rules().canonical(next);
                    let hash = self.nodes.hash(&form);
                    self.relax(form, hash, way, meter)
                };
                match consider() {
                    Ok(()) => Continue(()),
                    Err(error) => {
                        stop = Some(error);
                        Break(())
                    }
                }
            },
        );
        stop.map_or(drawn.map(drop), Err)
    }

    /// Adds a node's neighbours to the batch. Returns whether that has room for another node's.
    #[inline(always)]
    fn gather(&mut self, position: Position, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let (rules, so_far) = (self.moves.rules(), self.cost(position));
        let (state, parent, batch) = self.nodes.for_gathering(position);
        batch.reserve()?;
        let mut rest = None;
        self.moves.draw(
            state,
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if batch.is_full() {
                    return Break(());
                }
                let way = Self::way(position, so_far, step);
                self.is_cut_short |= way.is_none();
                let form = rules.canonical(next);
                // A move back to the parent is never a cheaper way there.
                let is_wanted = way.is_some() && (!is_cheap::<S>() || form != *parent);
                let heap = self.sizer.heap_in_transit(&form, rules);
                batch.offer(form, way.unwrap_or(Way::to_start(so_far.key())), heap, is_wanted);
                if batch.is_full() { Break(()) } else { Continue(()) }
            },
        )?;
        if batch.is_full() {
            return self.expand_wide(position, rest, meter).map(|()| false);
        }
        Ok(!batch.is_half_full())
    }

    /// Goes on with a node whose neighbours have filled the batch. A `State` impl begins again, and the moves
    /// that it repeats change nothing.
    #[cold]
    #[inline(never)]
    fn expand_wide(
        &mut self,
        position: Position,
        rest: Option<M::Rest>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.relax_batch(meter)?;
        self.expand_directly(position, rest, meter)
    }

    #[inline(never)]
    fn relax_batch(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let mut candidates = self.nodes.batch.take()?;
        self.nodes.sift(&mut candidates);
        let is_watched = meter.is_watched();
        let relaxed = candidates.drain(..).try_for_each(
            #[inline(always)]
            |candidate| {
                if is_watched {
                    meter.poll_before(Call::LowerBound)?;
                }
                self.relax(candidate.form, candidate.hash, candidate.way, meter)
            },
        );
        self.nodes.batch.give_back(candidates);
        relaxed
    }

    /// Opens the node of `form`, if this `way` is its first or a cheaper one, and may lead to a goal.
    #[inline(always)]
    fn relax(
        &mut self,
        form: S,
        hash: u64,
        way: Way<KeyOf<M>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let known = self.nodes.find(&form, hash);
        if known.is_some_and(|position| self.nodes.cost(position) <= way.cost) {
            return Ok(());
        }
        let Some(estimate) = self.estimate(&form, Cost::from_key(way.cost)) else { return Ok(()) };
        if let Some(position) = known {
            return self.nodes.improve(position, way, estimate.key());
        }
        meter.count_visited(1)?;
        let heap = self.sizer.heap_of(&form, self.moves.rules());
        self.nodes.add(form, hash, heap, way, estimate.key(), meter)
    }

    /// The least that a path to a goal can cost, if it reaches `form` at `cost`. `None` if no such path counts.
    #[inline(always)]
    fn estimate(&mut self, form: &S, cost: CostOf<M>) -> Option<CostOf<M>> {
        let left = (self.lower_bound)(form);
        if left == Cost::DEAD_END {
            return None;
        }
        let is_within_limit = |&sum: &CostOf<M>| self.max_cost.is_none_or(|most| sum <= most);
        let estimate = cost.checked_add(left).filter(is_within_limit);
        self.is_cut_short |= estimate.is_none();
        estimate
    }
}
