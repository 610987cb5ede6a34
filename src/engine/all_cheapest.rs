//! Finds the graph of all cheapest paths: a best-first search that keeps its ties, and goes on to the end of the
//! first goal's layer. The graph is what those ties lead back to from the goals.

use std::hash::Hash;
use std::mem;

use super::best_first::{BestFirst, NodesFor, Trust};
use super::frame::{Frame, Overestimates, Query};
use super::goal::Goal;
use crate::answer::{CheapestPaths, PathGraph};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Cost, CostRulesOf, HeapSize, Moves, Symmetry, Width};
use crate::store::{Directory, Nodes, Position};

pub(crate) fn all_cheapest<S: Clone + Eq + Hash, C: Cost, M, D: Directory<S>>(
    query: Query<'_, S>,
    goal: &mut impl Goal<S>,
    lower_bound: impl FnMut(&S) -> C,
    nodes: &mut NodesFor<M, D>,
    moves: &M,
    meter: &mut Meter<'_>,
) -> Result<CheapestPaths<S, C, M::Rules>, Stop>
where
    M: Moves<State = S, Cost = C, Rules: CostRulesOf<S, C>>,
{
    let frame = &mut Frame::new(moves, goal, query.sizer);
    let search: &mut BestFirst<'_, _, _, true> =
        &mut BestFirst::new(moves, lower_bound, Trust::LowerBound, query.sizer, meter)?;
    search.begin(frame, query.starts, nodes, meter)?;

    let (mut goals, mut claim, mut refusal) = (Vec::new(), meter.ledger.empty(), None);
    // The layer of the first goal, and that goal's cost.
    let mut first = None::<(C, C)>;
    let is_past_goals = |nodes: &NodesFor<M, D>, position| {
        let layer = C::from_key(nodes.layer());
        if first.is_some_and(|(_, cost)| layer.exceeds(cost, nodes.len())) {
            return true;
        } else if frame.goal.accepts(nodes.form(position)) {
            first.get_or_insert((layer, nodes.cost_as(position)));
            refusal = claim.push(&mut goals, position).err();
        }
        refusal.is_some()
    };
    let end = search.run(is_past_goals, nodes, meter);
    let least = goals.iter().map(|&goal| nodes.cost(goal)).min();
    if let Some(least) = least {
        // No later error may claim that there is no goal at this cost.
        meter.complete_depth = C::from_key(least).depth_below();
    }
    let end = match end {
        // A state that has overflowed lies past the goals.
        Err(Stop::CostOverflow(_)) if least.is_some() => None,
        end => end?,
    };
    refusal.map_or(Ok(()), Err)?;
    search.confirm_moves_repeat(nodes)?;
    search.audit(end, frame, nodes, meter)?;

    goals.retain(|&goal| Some(nodes.cost(goal)) == least);
    let mut graph = PathGraph::empty(!search.is_cut_short);
    trace_back(&mut graph, &goals, nodes, frame, meter)?;
    if let Some(((layer, _), least)) = first.zip(least) {
        Overestimates::NeverAllowed.judge(layer, C::from_key(least), graph.forms().len())?;
    }
    let all = CheapestPaths::new(graph, least.map(C::from_key), moves.rules().clone(), meter)?;
    if let Some(path) = all.first_path(meter)? {
        frame.confirm_goal(&moves.rules().canonical(path.end().clone()), path.end())?;
    }
    Ok(all.disowned())
}

/// The end of a list of parents, and the mark of a node that has not been reached from a goal.
const NONE: u32 = u32::MAX;

/// For each node, the parents through which it is reached at its least cost, besides its own.
struct TiedParents {
    /// For each node, its first link.
    firsts: List<u32>,
    /// A parent, and the next link of the same node.
    links: List<(Position, u32)>,
}

impl TiedParents {
    fn of<S: Clone + Eq>(
        nodes: &Nodes<S, impl Width, impl Directory<S>>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let (mut firsts, mut links) = (List::with_capacity(nodes.len(), meter)?, List::default());
        firsts.resize(nodes.len(), NONE);
        for (node, parent) in nodes.ties() {
            let link =
                u32::try_from(links.len()).ok().filter(|&it| it < NONE).ok_or(Stop::StoreFull)?;
            links.add((parent, mem::replace(&mut firsts[node.index()], link)), meter)?;
        }
        Ok(Self { firsts, links })
    }

    /// Takes one of a node's parents out of its list.
    fn take(&mut self, node: Position) -> Option<Position> {
        let (parent, next) = *self.links.get(self.firsts[node.index()] as usize)?;
        self.firsts[node.index()] = next;
        Some(parent)
    }
}

/// Adds to `graph` the nodes that lie on a cheapest way to one of the `goals`.
///
/// A depth-first search goes back from the goals, and lists each node after its parents, unless a cycle of free
/// moves prevents that. The graph takes them in the reverse of that order.
fn trace_back<S: Clone + Eq + Hash, R: Symmetry<S> + HeapSize<S>>(
    graph: &mut PathGraph<S>,
    goals: &[Position],
    nodes: &Nodes<S, impl Width, impl Directory<S>>,
    frame: &Frame<'_, S, R, impl Goal<S>>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    if goals.is_empty() {
        return Ok(());
    }
    let mut tied = TiedParents::of(nodes, meter)?;
    // For each node that has been reached, 0 at first, and later its place in `listed`.
    let mut places = List::with_capacity(nodes.len(), meter)?;
    places.resize(nodes.len(), NONE);
    let (mut listed, mut stack, mut steps) = (List::default(), List::default(), List::default());
    for &goal in goals {
        let mut next = Some(goal);
        loop {
            meter.poll_before(Call::GoalTest)?;
            let (node, parent) =
                match (next.take().filter(|it| places[it.index()] == NONE), stack.last()) {
                    (Some(new), _) => {
                        places[new.index()] = 0;
                        stack.add(new, meter)?;
                        match nodes.parent_of(new) {
                            Some(parent) => (new, Some(parent)),
                            None => continue,
                        }
                    }
                    (None, Some(&node)) => (node, tied.take(node)),
                    (None, None) => break,
                };
            match parent {
                // A move that stays in place is no step.
                Some(parent) if parent == node => {}
                Some(parent) => {
                    steps.add((parent, node), meter)?;
                    next = Some(parent);
                }
                None => {
                    places[node.index()] = listed.len() as u32;
                    listed.add(node, meter)?;
                    stack.pop();
                }
            }
        }
    }

    let number_of = |node: Position| (listed.len() - 1) as u32 - places[node.index()];
    let mut is_goal = List::with_capacity(listed.len(), meter)?;
    is_goal.resize(listed.len(), false);
    goals.iter().for_each(|&goal| is_goal[number_of(goal) as usize] = true);
    steps.sort_unstable_by_key(|&(from, to)| (number_of(from), number_of(to)));
    steps.dedup();
    let (rules, sizer) = (frame.rules(), frame.sizer());
    let (mut steps, mut successors) = (steps.iter().peekable(), List::default());
    for (&node, &is_goal) in listed.iter().rev().zip(is_goal.iter()) {
        successors.clear();
        while let Some(&(_, to)) = steps.next_if(|step| step.0 == node) {
            successors.add(number_of(to), meter)?;
        }
        let form = nodes.form(node);
        if let Some(starts) = frame.starts.as_ref().filter(|_| nodes.is_start(node)) {
            let start = starts.real(Some(node), form, rules).clone();
            graph.add_start(sizer.heap_of(&start, rules), start, meter)?;
        }
        graph.add_node(sizer.heap_of(form, rules), form.clone(), is_goal, &successors, meter)?;
    }
    Ok(())
}
