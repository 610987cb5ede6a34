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
use crate::store::{Directory, Nodes, Position, Start, Way, is_cheap};

/// A large search closes several nodes of a layer as one *round*, and looks up their neighbours together. That
/// follows many ties at once, where one of them may lead straight to a goal. So a round has at most one node for
/// every `IN_ROUND_ONE_IN` that earlier layers have expanded, and rounds end once the search has expanded
/// `ROUND_GROWTH` times as many as those layers did.
///
/// Rounds go by these counts alone, so every store expands the nodes in the same order.
const IN_ROUND_ONE_IN: u64 = 1 << 12;
const ROUND_GROWTH: u64 = 8;

/// The neighbours of more nodes would seldom fit a batch.
const MOST_IN_ROUND: usize = 32;

/// A layer is sorted if it has at least `LEAST_SORTED` nodes, and one for every `SORTED_ONE_IN` that have been
/// expanded. The order of a smaller one can save little.
const LEAST_SORTED: u64 = 32;
const SORTED_ONE_IN: u64 = 4;

pub(super) struct BestFirst<'a, M: Moves, D, B> {
    pub(super) nodes: &'a mut Nodes<M::State, KeyOf<M>, D>,
    pub(super) moves: &'a M,
    lower_bound: B,
    sizer: Sizer<M::State>,
    /// `None` if no limit is set.
    max_cost: Option<CostOf<M>>,
    /// Whether a state was left out because no path through it costs `max_cost` or less, or because the sum
    /// overflows.
    pub(super) is_cut_short: bool,
    /// Whether a limit or a report of progress has to be looked at for each node.
    is_attended: bool,
    /// The number of nodes that earlier layers have expanded.
    in_earlier_layers: u64,
}

impl<'a, S: Clone + Eq + Hash, M: Moves<State = S>, D: Directory<S>, B> BestFirst<'a, M, D, B>
where
    B: FnMut(&S) -> CostOf<M>,
{
    #[inline]
    pub(super) fn new(
        nodes: &'a mut Nodes<S, KeyOf<M>, D>,
        moves: &'a M,
        lower_bound: B,
        sizer: Sizer<S>,
        meter: &Meter<'_>,
    ) -> Self {
        let max_depth = Some(meter.limits.max_depth).filter(|&depth| depth < usize::MAX);
        let max_cost = max_depth.map(Cost::from_depth);
        let is_attended = max_cost.is_some() || meter.is_watched() || meter.has_callback();
        Self {
            nodes,
            moves,
            lower_bound,
            sizer,
            max_cost,
            is_cut_short: false,
            is_attended,
            in_earlier_layers: 0,
        }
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
        let (known, key) = (self.nodes.len(), self.nodes.key(&form)?);
        self.relax(form, key, Way::to_start(CostOf::<M>::ZERO.key()), meter)?;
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
        let stopped = self.run_small(&mut stops_at, meter).and_then(|stopped| match stopped {
            None => self.run_large(&mut stops_at, meter),
            stopped => Ok(stopped),
        });
        meter.complete_depth = self.layer().depth_below();
        meter.counts.depth = self.layer().to_depth();
        stopped
    }

    /// As [`run`](Self::run), for as long as a round has one node and a batch would not pay.
    #[inline(always)]
    fn run_small(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        // A copy of a state is cheap only if it owns nothing.
        while !mem::needs_drop::<S>() && self.in_earlier_layers < 2 * IN_ROUND_ONE_IN {
            while let Some(position) = self.nodes.close_next() {
                if stops_at(self.nodes.form(position)) {
                    return Ok(Some(position));
                } else if self.begin_expansion(position, meter)? {
                    self.expand_directly(position, None, meter)?;
                }
            }
            if !self.next_layer(meter)? {
                break;
            }
        }
        Ok(None)
    }

    /// As [`run`](Self::run), a round at a time.
    #[inline(never)]
    fn run_large(
        &mut self,
        stops_at: &mut impl FnMut(&S) -> bool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let mut round = [Position::FIRST; MOST_IN_ROUND];
        loop {
            let has_rounds = meter.counts.expanded < ROUND_GROWTH * self.in_earlier_layers;
            let most = if has_rounds { self.in_earlier_layers / IN_ROUND_ONE_IN } else { 1 };
            let most = self.nodes.upcoming().min(most.min(MOST_IN_ROUND as u64) as usize).max(1);
            let is_direct = !mem::needs_drop::<S>() && self.nodes.is_in_cache();
            if !is_direct {
                self.nodes.prefetch_upcoming(most);
            }
            let mut count = 0;
            while count < most
                && let Some(position) = self.nodes.close_next()
            {
                if stops_at(self.nodes.form(position)) {
                    return Ok(Some(position));
                }
                (round[count], count) = (position, count + 1);
            }
            if count == 0 && !self.next_layer(meter)? {
                return Ok(None);
            }
            for &position in &round[..count] {
                if !self.begin_expansion(position, meter)? {
                } else if is_direct {
                    self.expand_directly(position, None, meter)?;
                } else if !self.gather(position, meter)? {
                    self.relax_batch(meter)?;
                }
            }
            if !is_direct {
                self.relax_batch(meter)?;
            }
        }
    }

    /// Goes on once the layer has no more open nodes. Returns false if none is left.
    #[inline(always)]
    fn next_layer(&mut self, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        let before = self.nodes.layer();
        if !self.nodes.advance()? {
            return Ok(false);
        } else if self.nodes.layer() == before {
            return Ok(true);
        }
        self.in_earlier_layers = meter.counts.expanded;
        if self.nodes.upcoming() as u64 >= LEAST_SORTED.max(self.in_earlier_layers / SORTED_ONE_IN)
        {
            self.nodes.sort_layer()?;
        }
        if self.is_attended {
            self.layer().depth_below().into_iter().for_each(|depth| meter.complete(depth));
        }
        Ok(true)
    }

    /// Counts the expansion of a node, or returns false if it lies at the limit.
    #[inline(always)]
    fn begin_expansion(&mut self, position: Position, meter: &mut Meter<'_>) -> Result<bool, Stop> {
        if !self.is_attended {
            meter.counts.expanded += 1;
            return Ok(true);
        }
        self.begin_attended_expansion(position, meter)
    }

    #[inline(never)]
    fn begin_attended_expansion(
        &mut self,
        position: Position,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        meter.poll_before(Call::Expansion)?;
        let is_at_limit = self.is_at_limit(position);
        self.is_cut_short |= is_at_limit;
        meter.count_expanded(u64::from(!is_at_limit));
        Ok(!is_at_limit)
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
                    if self.is_attended {
                        poll_before_bound(meter)?;
                    }
                    let Some(way) = Self::way(position, so_far, step) else {
                        self.is_cut_short = true;
                        return Ok(());
                    };
                    let form = moves.rules().canonical(next);
                    let key = self.nodes.key(&form)?;
                    self.relax(form, key, way, meter)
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
        let sifted = self.nodes.sift(&mut candidates);
        let relaxed = sifted.and_then(|()| {
            candidates.drain(..).try_for_each(
                #[inline(always)]
                |candidate| {
                    if self.is_attended {
                        poll_before_bound(meter)?;
                    }
                    self.relax(candidate.form, candidate.key, candidate.way, meter)
                },
            )
        });
        candidates.clear();
        self.nodes.batch.give_back(candidates);
        relaxed
    }

    /// Opens the node of `form`, if this `way` is its first or a cheaper one, and may lead to a goal.
    #[inline(always)]
    fn relax(
        &mut self,
        form: S,
        key: u64,
        way: Way<KeyOf<M>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let known = self.nodes.find(&form, key);
        if known.is_some_and(|position| self.nodes.cost(position) <= way.cost) {
            return Ok(());
        }
        let Some(estimate) = self.estimate(&form, Cost::from_key(way.cost)) else { return Ok(()) };
        if let Some(position) = known {
            return self.nodes.improve(position, way, estimate.key());
        }
        meter.count_visited(1)?;
        let heap = self.sizer.heap_of(&form, self.moves.rules());
        self.nodes.add(form, key, heap, way, estimate.key(), meter)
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

#[inline(never)]
fn poll_before_bound(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::LowerBound)
}
