//! Finds the graph of all shortest paths: forwards to the goals' layer, then back through the
//! layers, keeping each state that has a move to one that was kept.

use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};

use super::audit::Extent;
use super::frame::{Frame, Query};
use super::goal::{Goal, Sighting};
use super::wave::{Layer, Wave};
use crate::answer::{PathGraph, ShortestPaths};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Moves, RulesOf, Symmetry};
use crate::store::{Lookup, Numbering, Position, StopAt};
use crate::threads::Executor;

pub(crate) fn all_paths<S: Clone + Eq + Hash, M: Moves<State = S, Rules: RulesOf<S>>>(
    query: Query<'_, S>,
    goal: &mut dyn Goal<S>,
    store: &mut impl Lookup<S, M::Rules>,
    executor: &Executor<M>,
    meter: &mut Meter<'_>,
) -> Result<ShortestPaths<S, M::Rules>, Stop> {
    let frame: &mut Frame<'_, _, _> =
        &mut Frame::new(&executor.moves, goal as _, query.sizer).for_store(store);
    let wave = &mut Wave::new(store, executor);
    // The goals' layer is needed whole, so a goal is only noted.
    let has_seen_goal = &mut false;
    frame.take_starts(query.starts, meter, |form, goal, meter| {
        wave.add_start(form, &mut StopAt::rule(&mut Sighting { goal, has_seen_goal }), meter)
    })?;
    let mut sizes = List::default();
    let is_exhausted = loop {
        let sighting = &mut Sighting { goal: frame.goal, has_seen_goal };
        let Layer::Whole { states } = wave.advance(&mut StopAt::rule(sighting), meter)? else {
            break true;
        };
        sizes.add(states as usize, meter)?;
        meter.complete(wave.depth());
        if *has_seen_goal || wave.depth() == meter.limits.max_depth {
            break false;
        }
        wave.audit_layer(frame, None, meter)?;
    };
    if *has_seen_goal {
        // No later error may claim that this layer has no goal.
        meter.complete_depth = sizes.len().checked_sub(2);
    }
    let extent = if is_exhausted { Extent::PROOF } else { Extent::within(wave.depth()) };
    wave.audit_answer(frame, extent, meter)?;

    let mut graph = PathGraph::empty(is_exhausted);
    if *has_seen_goal {
        trace_back(&mut graph, &*wave.store, &executor.moves, &sizes, frame, meter)?;
    }
    let distance = has_seen_goal.then(|| wave.depth());
    let all = ShortestPaths::new(graph, distance, frame.rules().clone(), meter)?;
    if let Some(path) = all.first_path(meter)? {
        frame.confirm_goal(&frame.rules().canonical(path.end().clone()), path.end())?;
    }
    Ok(all.disowned())
}

/// Adds to `graph` the states of `store` that lie on a shortest path, from the last to the first. The layers
/// have these `sizes`, and the last has a goal.
fn trace_back<S: Clone + Eq + Hash, M: Moves<State = S>>(
    graph: &mut PathGraph<S>,
    store: &impl Lookup<S, M::Rules>,
    moves: &M,
    sizes: &[usize],
    frame: &mut Frame<'_, S, M::Rules>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    let (rules, sizer) = (moves.rules(), frame.sizer());
    // Only the layer after a state's own is looked in, and that alone is far likelier to be in cache.
    let mut next_layer = 0..0;
    let mut numbering = Numbering::default();
    let mut successors = List::default();
    let mut end: usize = sizes.iter().sum();
    for (depth, size) in sizes.iter().enumerate().rev() {
        let is_last = depth + 1 == sizes.len();
        for position in (end - size..end).rev().map(Position::at) {
            let form = store.state(position, rules);
            meter.poll_before(if is_last { Call::GoalTest } else { Call::Expansion })?;
            let is_goal = is_last && frame.goal.accepts(&form);
            if !is_last {
                let kept = &graph.forms()[next_layer.clone()];
                let node_of = |next| {
                    Some(
                        next_layer.start
                            + numbering.find(&rules.canonical(next), |at| &kept[at])?,
                    )
                };
                list_successors(&*form, moves, node_of, &mut successors, meter)?;
            }
            meter.note_expanded(1);
            if is_goal || !successors.is_empty() {
                if let Some(starts) = frame.starts.as_ref().filter(|_| depth == 0) {
                    let start = starts.real(Some(position), &form, rules).clone();
                    graph.add_start(sizer.heap_of(&start, rules), start, meter)?;
                }
                let heap = sizer.heap_of(&form, rules);
                graph.add_node(heap, form.into_owned(), is_goal, &successors, meter)?;
            }
        }
        next_layer = next_layer.end..graph.forms().len();
        if next_layer.is_empty() {
            return Err(Stop::NO_SUCH_MOVE);
        }
        let kept = &graph.forms()[next_layer.clone()];
        numbering.clear(kept.len());
        numbering.catch_up::<S, _>(kept.len(), |at| &kept[at], meter)?;
        end -= size;
    }
    Ok(())
}

/// Lists the nodes that are one move from `form`, each once and in ascending order.
fn list_successors<S>(
    form: &S,
    moves: &impl Moves<State = S>,
    node_of: impl Fn(S) -> Option<usize>,
    successors: &mut List<u32>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    successors.clear();
    let mut listed = Ok(());
    let mut drawn = 0_u8;
    moves.each(form, |next| {
        drawn = drawn.wrapping_add(1);
        if listed.is_ok() && (drawn == 0 || successors.len() == successors.capacity()) {
            listed = meter.poll().and_then(|()| make_room(successors, meter));
        }
        if listed.is_err() {
            return Break(());
        }
        successors.extend(node_of(next).map(|node| node as u32));
        Continue(())
    })?;
    successors.sort_unstable();
    successors.dedup();
    listed
}

/// A full list drops its repeats, and grows only if that leaves it half full.
#[cold]
fn make_room(nodes: &mut List<u32>, meter: &mut Meter<'_>) -> Result<(), Stop> {
    if nodes.len() < nodes.capacity() {
        return Ok(());
    }
    nodes.sort_unstable();
    nodes.dedup();
    if 2 * nodes.len() >= nodes.capacity() { nodes.grow(meter) } else { Ok(()) }
}
