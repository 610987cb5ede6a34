//! A* (Hart, Nilsson and Raphael, 1968): breadth-first search in layers of equal estimate, which is the cost
//! so far plus the lower bound. With a bound of 0 it is Dijkstra's algorithm.
//!
//! Some node of a cheapest path is always open at its least cost, so no layer passes that path's cost. The
//! first goal to be closed is therefore a cheapest one, and lies in the layer of its own cost.

use std::hash::Hash;

use super::audit::SAMPLED_ONE_IN;
use super::query::{DEAD_END, Query, Target};
use super::wave::Ends;
use crate::answer::{Cheapest, Outcome, Path};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Canonicaliser, CostedMoves};
use crate::store::{Cost, Hashing, Nodes};

/// A batch follows many ties at once, where one of them may lead straight to a goal. So it has one node for
/// so many that earlier layers have expanded, and batches end once the search has cost so many times that.
const BATCHED_ONE_IN: u64 = 256;
const BATCHED_GROWTH: u64 = 4;

pub(crate) fn best_first<S: Clone + Eq + Hash, M: CostedMoves<State = S>>(
    (nodes, hashing): (&mut Nodes<S, impl Cost>, &impl Hashing),
    moves: M,
    starts: Ends<'_, S>,
    target: Target<impl FnMut(&S) -> bool, impl FnMut(&S) -> u64>,
    meter: &mut Meter<'_>,
) -> Result<Cheapest<S>, Stop> {
    let (rules, max_depth) = (&moves.rules().clone(), meter.limits.max_depth);
    let max_cost = if max_depth == usize::MAX { u64::MAX } else { max_depth as u64 };
    let mut search =
        BestFirst { nodes, hashing, moves, rules, target, max_cost, is_cut_short: false };
    let mut query = Query::new(rules);
    for start in starts {
        let form = query.add_start(start, &mut search.target.is_goal, meter)?;
        search.nodes.add_start(form, rules)?;
        search.relax(meter)?;
    }
    let goal = search.close_goal(meter)?;
    meter.counts.depth = as_depth(search.nodes.layer());
    let outcome = match goal {
        Some(goal) => Outcome::Found(search.trace(goal, &query, meter)?),
        None if !search.is_cut_short && !search.nodes.has_overflowed => Outcome::Unreachable,
        None if max_depth < usize::MAX => Outcome::BeyondDepth,
        None => return Err(Stop::CostOverflow),
    };

    let BestFirst { nodes, target, .. } = search;
    let was_expanded =
        |at| !nodes.is_open(at) && Some(at) != goal && max_cost - nodes.get(at).1 >= M::LEAST_COST;
    let keeps = &|state: &S, _| {
        let form = rules.canonical(state.clone());
        nodes.position(&form, hashing.hash(&form)).is_some_and(was_expanded)
    };
    let sample = (0..nodes.len()).step_by(SAMPLED_ONE_IN as usize).filter(|&at| was_expanded(at));
    query.audit(&outcome, (keeps, target.is_goal), sample.map(|at| nodes.get(at).0), meter)?;
    Ok(Cheapest { outcome, cost: goal.map(|goal| nodes.get(goal).1) })
}

fn as_depth(cost: u64) -> usize {
    cost.try_into().unwrap_or(usize::MAX)
}

struct BestFirst<'a, M: CostedMoves, C, H, G, B> {
    nodes: &'a mut Nodes<M::State, C>,
    hashing: &'a H,
    moves: M,
    rules: &'a M::Rules,
    target: Target<G, B>,
    max_cost: u64,
    /// Whether a state was left out because no path through it costs `max_cost` or less.
    is_cut_short: bool,
}

impl<S: Clone + Eq + Hash, M: CostedMoves<State = S>, C: Cost, H: Hashing, G, B>
    BestFirst<'_, M, C, H, G, B>
where
    G: FnMut(&S) -> bool,
    B: FnMut(&S) -> u64,
{
    /// Expands the open nodes, a layer at a time, until one is a goal.
    fn close_goal(&mut self, meter: &mut Meter<'_>) -> Result<Option<usize>, Stop> {
        let (mut layer, mut earlier) = (0, 0);
        while self.nodes.find_layer()? {
            if layer < self.nodes.layer() {
                (layer, earlier) = (self.nodes.layer(), meter.counts.expanded);
                meter.complete(as_depth(layer - 1));
                self.nodes.order_layer(earlier)?;
            }
            let is_batched = meter.counts.expanded < BATCHED_GROWTH * earlier;
            for _ in
                0..self.nodes.begin_batch(if is_batched { earlier / BATCHED_ONE_IN } else { 1 })
            {
                let Some(position) = self.nodes.close_next() else { break };
                let (form, cost) = self.nodes.get(position);
                if meter.is_watched() {
                    meter.poll_before(Call::Expansion)?;
                }
                if (self.target.is_goal)(form) {
                    return Ok(Some(position));
                } else if self.max_cost - cost < M::LEAST_COST {
                    self.is_cut_short = true;
                } else {
                    self.expand(position, meter)?;
                }
                if self.nodes.is_batch_whole() {
                    break;
                }
            }
            self.relax(meter)?;
        }
        Ok(None)
    }

    #[inline(always)]
    fn expand(&mut self, position: usize, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let mut rest = None;
        meter.count_expanded(1);
        loop {
            self.nodes.expand(position, (&mut self.moves, &mut rest), self.rules)?;
            if rest.is_none() {
                return Ok(());
            }
            meter.poll()?;
            self.relax(meter)?;
        }
    }

    #[inline(always)]
    fn relax(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let Self { nodes, target, max_cost, is_cut_short, .. } = self;
        let estimate = |form: &S, cost: u64| {
            let left = Some((target.lower_bound)(form)).filter(|&left| left != DEAD_END)?;
            let estimate = cost.checked_add(left).filter(|it| it <= max_cost);
            *is_cut_short |= estimate.is_none();
            estimate
        };
        nodes.relax(estimate, (self.rules, self.hashing), meter)
    }

    fn trace(
        &mut self,
        goal: usize,
        query: &Query<'_, S, M::Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        if self.nodes.get(goal).1 != self.nodes.layer() {
            return Err(Stop::BOUND_TOO_HIGH);
        }
        let (mut forms, mut costs) = (List::default(), List::default());
        for (form, cost) in self.nodes.ancestry(goal).map(|position| self.nodes.get(position)) {
            self.rules.keep(form.clone(), &mut forms, meter)?;
            costs.add(cost, meter)?;
        }
        forms.reverse();
        let mut steps = costs.windows(2).rev().map(|pair| pair[0] - pair[1]);
        let step = |from: &S, form: &S, meter: &Meter<'_>| {
            self.moves.concretise(from, (form, steps.next().unwrap_or(0)), meter)
        };
        query.path(forms, step, &mut self.target.is_goal, meter)
    }
}
