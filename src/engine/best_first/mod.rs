//! A* (Hart, Nilsson and Raphael, 1968): breadth-first search in layers of equal estimate, which is the cost
//! so far plus the lower bound. With a bound of 0 it is Dijkstra's algorithm. Every query with costs is this
//! search, with a rule of its own for when to stop.
//!
//! Some node of a cheapest path is always open at its least cost, so no layer passes that path's cost. The
//! first goal to be closed is therefore a cheapest one, and lies in the layer of its own cost.
//!
//! | module | job |
//! | --- | --- |
//! | `order`, `rounds` | which node is expanded next |
//! | `relax` | what one move does to the nodes |
//! | `direct` | relaxes each move as it comes, while the nodes fit in cache |
//! | `batched` | after that, lets the moves of a round wait in a batch |
//!
//! The last two relax the same moves in the same order, so every store gives the same path.

mod batched;
mod direct;
mod order;
mod relax;
mod rounds;

use std::hash::Hash;
use std::ops::ControlFlow;

use self::order::Next;
use self::relax::Unfinished;
pub(super) use self::rounds::Closed;
use self::rounds::Rounds;
use super::audit::{Extent, SAMPLED_ONE_IN, Work};
use super::frame::{Ends, Frame};
use super::goal::Goal;
use crate::error::{Measure, Stop};
use crate::limits::Meter;
use crate::space::{Amount, CostOf, KeyOf, MoveCost, Moves, Sizer, Symmetry};
use crate::store::{Candidate, Directory, Nodes, Position, Start, Tree, Way};

/// The nodes of a search over the moves `M`.
pub(super) type NodesFor<M, D> = Nodes<<M as Moves>::State, KeyOf<M>, D>;

/// What a search takes its bound for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    /// It is never too high, so a state whose estimate passes `max_cost` can be left out.
    LowerBound,
    /// It only decides the order, and marks dead ends.
    Hint,
}

/// With `KEEPS_TIES`, the nodes also note each further way that costs as little as their own.
///
/// Its methods take the nodes as a parameter of their own, which spares the hot loops a pointer to follow.
pub(super) struct BestFirst<'a, M: Moves, B, const KEEPS_TIES: bool = false> {
    pub(super) moves: &'a M,
    lower_bound: B,
    pub(super) trust: Trust,
    sizer: Sizer<M::State>,
    /// `None` if no limit is set, or every cost of this type is within it.
    max_cost: Option<CostOf<M>>,
    /// Any estimate below this counts.
    ceiling: CostOf<M>,
    /// Whether a state was left out because no path through it costs `max_cost` or less.
    pub(super) is_cut_short: bool,
    /// Whether a limit or a report of progress has to be looked at for each node.
    is_attended: bool,
    /// The direct loop neither polls the limits, nor reports progress, nor calls the function of `heap_size`.
    may_go_direct: bool,
    rounds: Rounds<KeyOf<M>>,
    /// Below this many expansions, a node may have to be attended to or begin a round. The hot loops test only this.
    prepares_until: u64,
}

impl<'a, S: Clone + Eq + Hash, M: Moves<State = S>, B, const KEEPS_TIES: bool>
    BestFirst<'a, M, B, KEEPS_TIES>
where
    B: FnMut(&S) -> CostOf<M>,
{
    #[inline]
    pub(super) fn new(
        moves: &'a M,
        lower_bound: B,
        trust: Trust,
        sizer: Sizer<S>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let max_cost = meter.limits.cost_limit()?.and_then(Amount::from_limit);
        let is_watched = meter.is_watched() || meter.has_callback();
        let is_attended = is_watched || max_cost.is_some() && M::Cost::IS_UNIFORM;
        Ok(Self {
            moves,
            lower_bound,
            trust,
            sizer,
            max_cost,
            ceiling: max_cost.unwrap_or(Amount::DEAD_END),
            is_cut_short: false,
            is_attended,
            may_go_direct: !is_watched && sizer.0.is_none(),
            rounds: Rounds::new(),
            prepares_until: if is_attended { u64::MAX } else { 0 },
        })
    }

    /// Opens a node for each of the `starts` that the `frame` takes in.
    #[inline]
    pub(super) fn begin(
        &mut self,
        frame: &mut Frame<'_, S, M::Rules, impl Goal<S>>,
        starts: Ends<'_, S>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        nodes.order_late_by_estimate(matches!(self.trust, Trust::Hint));
        frame.take_starts(starts, meter, |form, _, meter| {
            let (known, key) = (nodes.len(), nodes.key(&form)?);
            let way = Way::to_start(CostOf::<M>::ZERO.key());
            self.relax_aside(Candidate { form, way, key }, nodes, meter)?;
            nodes.confirm_whole()?;
            Ok(if nodes.len() > known { Start::Added } else { Start::Dropped })
        })?;
        nodes.end_starts();
        Ok(())
    }

    /// Closes and expands the open nodes, a layer at a time. Returns the first that `stops_at` accepts, which
    /// is not expanded. The search cannot go on after that.
    #[inline]
    pub(super) fn run<D: Directory<S>>(
        &mut self,
        mut stops_at: impl FnMut(&NodesFor<M, D>, Position) -> bool,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let stopped = loop {
            let part = match self.suits_direct(nodes) {
                true => self.run_directly(&mut stops_at, &nodes.number_of(), nodes, meter),
                false => self.run_in_batches(&mut stops_at, nodes, meter),
            };
            if let Some(stopped) = part.map(ControlFlow::break_value).transpose() {
                break stopped;
            }
        };
        self.account_for(stopped, nodes, meter)
    }

    /// Expands the node that the `last` step has given, and closes the next.
    #[inline]
    pub(super) fn step(
        &mut self,
        last: Option<Closed<KeyOf<M>>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let mut step = || {
            if let Some(node) = last
                && self.attend_to(node, meter)?
            {
                meter.counts.expanded += 1;
                self.finish_expansion(node, Unfinished::WHOLLY, nodes, meter)?;
            }
            match self.next(&mut |_, _| true, false, |_| (), nodes, meter) {
                Next::End(next) => Ok(next),
                Next::Expand(node, ()) => Ok(Some(node.position)),
            }
        };
        let next = step();
        self.account_for(next, nodes, meter)
    }

    /// Brings the meter up to date, and passes on what has `stopped` the search.
    #[inline]
    fn account_for(
        &self,
        stopped: Result<Option<Position>, Stop>,
        nodes: &NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let layer = CostOf::<M>::from_key(nodes.layer());
        meter.complete_depth = layer.depth_below().filter(|_| !meter.limits.allows_overestimates);
        meter.measure = if M::Cost::IS_UNIFORM { Measure::Moves } else { Measure::Cost };
        meter.counts.depth = layer.to_depth();
        meter.counts.visited = nodes.len() as u64;
        nodes.confirm_whole()?;
        if matches!(stopped, Ok(None)) && nodes.has_lost_state_to_overflow() {
            return Err(Stop::CostOverflow(std::any::type_name::<CostOf<M>>()));
        }
        stopped
    }

    /// Has the `frame` examine the states that the search has expanded, which `end` is not among.
    pub(super) fn audit(
        &self,
        end: Option<Position>,
        frame: &mut Frame<'_, S, M::Rules, impl Goal<S>>,
        nodes: &NodesFor<M, impl Directory<S>>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        if !frame.audit.is_needed() {
            return Ok(());
        }
        let rules = self.moves.rules();
        let was_expanded = |&position: &Position| {
            !nodes.is_open(position)
                && Some(position) != end
                && !self.is_at_limit(nodes.cost(position))
        };
        let keeps = &|state: &S, _| {
            nodes
                .position(&rules.canonical(state.clone()), rules)
                .as_ref()
                .is_some_and(was_expanded)
        };
        let work = Work { visited: meter.counts.visited, expanded: meter.counts.expanded };
        let sample = (0..nodes.len()).step_by(SAMPLED_ONE_IN as usize).map(Position::at);
        frame.audit_forms(
            sample.filter(was_expanded).map(|it| nodes.form(it)),
            work,
            keeps,
            meter,
        )?;
        let is_proof = end.is_none() && !self.is_cut_short;
        frame.audit_answer(Extent { is_proof, horizon: usize::MAX }, work, Some(keeps), meter)
    }

    /// Fails if a closure has no move for a state that had one. It has then left out the cheaper ways to states
    /// that it had returned before.
    pub(super) fn confirm_moves_repeat(
        &self,
        nodes: &NodesFor<M, impl Directory<S>>,
    ) -> Result<(), Stop> {
        let last = nodes.len().checked_sub(1).filter(|_| M::IS_CLOSURE).map(Position::at);
        let Some(parent) = last.and_then(|last| nodes.parent_of(last)) else { return Ok(()) };
        let mut has_move = false;
        self.moves.each(nodes.form(parent), |_| {
            has_move = true;
            ControlFlow::Break(())
        })?;
        if has_move { Ok(()) } else { Err(Stop::MOVES_DIFFER) }
    }
}
