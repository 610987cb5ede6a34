//! Finds the graph of all shortest paths: forwards to the goals' layer, then back through the
//! layers, keeping each state that has a move to one that was kept.

use std::cell::Cell;
use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};
use std::slice;

use super::audit::Extent;
use super::examiner::Scope;
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::{PathGraph, ShortestPaths, Starts};
use crate::error::Stop;
use crate::limits::{Call, List, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::{Aim, Lookup, Numbering, Test};
use crate::threads::Executor;

pub(crate) fn all_paths<S: Clone + Eq + Hash, M: Moves<State = S>>(
    store: &mut impl Lookup<S, M::Rules>,
    executor: &Executor<M>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<ShortestPaths<S, M::Rules>, Stop> {
    let history = &mut History::new();
    let wave = &mut Wave::new(store, executor, history);
    let (mut starts, mut sizes, met) = (Starts::default(), List::default(), Cell::new(false));
    // The goals' layer is needed whole, so a goal is only noted.
    let note = |first_goal: &mut Test<'_, S>, states: &[S], meter: &mut Meter<'_>| {
        met.set(met.get() || first_goal(states, meter)?.is_some());
        Ok(None)
    };
    let at_starts = &mut |it: &[S], meter: &mut Meter<'_>| note(first_goal, it, meter);
    let mut layer =
        wave.begin(given, Some(&mut starts), &mut Aim::Picked(at_starts, &mut 0), meter)?;
    let starts_at_a_goal = met.get();
    while let Layer::Whole(size) = layer {
        sizes.add(size, meter)?;
        meter.complete(wave.depth());
        if met.get() || wave.depth() == meter.limits.max_depth {
            break;
        }
        wave.audit_layer(Scope::up_to(first_goal), meter)?;
        let test = &mut |it: &[S], meter: &mut Meter<'_>| note(first_goal, it, meter);
        layer = wave.advance(&mut Aim::Picked(test, &mut 0), meter)?;
    }
    let is_exhausted = matches!(layer, Layer::Empty);
    if met.get() {
        // No later error may claim that this layer has no goal.
        meter.complete_depth = sizes.len().checked_sub(2);
    }
    let extent = if is_exhausted { Extent::Proof } else { Extent::Within(wave.depth()) };
    wave.audit_answer(extent, Scope::up_to(first_goal), meter)?;
    if !starts_at_a_goal {
        starts.confirm_no_goal(first_goal, meter)?;
    }

    let mut graph = PathGraph::empty(is_exhausted);
    if met.get() {
        trace_back(&mut graph, wave, (&sizes, &starts), first_goal, meter)?;
    }
    ShortestPaths::new(graph, wave.rules().clone(), first_goal, meter)
}

fn trace_back<S: Clone + Eq + Hash, M: Moves<State = S>>(
    graph: &mut PathGraph<S>,
    Wave { store, executor: Executor { moves, .. }, .. }: &Wave<'_, impl Lookup<S, M::Rules>, M>,
    (sizes, starts): (&[u64], &Starts<S>),
    first_goal: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    // Only the layer after a state's own is looked in, and that alone is far likelier to be in cache.
    let (rules, mut numbering, mut successors) =
        (moves.rules(), Numbering::default(), List::default());
    let mut end: u64 = sizes.iter().sum();
    for (depth, size) in sizes.iter().enumerate().rev() {
        let (next_layer, first_node) = (graph.layers.last().cloned(), graph.forms.len());
        for position in end - size..end {
            let form = store.state(position, rules);
            let is_on_a_path = match next_layer.clone() {
                None => first_goal(slice::from_ref(&form), meter)?.is_some(),
                Some(layer) => {
                    let (first, kept) = (layer.start, &graph.forms[layer]);
                    let node_of = |next| {
                        Some(first + numbering.find(&rules.canonical(next), |at| &kept[at])?)
                    };
                    list_successors(&*form, moves, node_of, &mut successors, meter)?;
                    !successors.is_empty()
                }
            };
            meter.note_expanded(1);
            if is_on_a_path {
                successors.iter().try_for_each(|&next| graph.edges.add(next, meter))?;
                graph.edge_ends.add(graph.edges.len(), meter)?;
                if depth == 0 {
                    rules.keep(starts.real(position, &form).clone(), &mut graph.starts, meter)?;
                }
                rules.keep(form.into_owned(), &mut graph.forms, meter)?;
            }
        }
        if graph.forms.len() == first_node {
            return Err(Stop::NO_SUCH_MOVE);
        }
        u32::try_from(graph.forms.len()).map_err(|_| Stop::StoreFull)?;
        let kept = &graph.forms[first_node..];
        numbering.clear(kept.len());
        numbering.catch_up::<S, _>(kept.len(), |at| &kept[at], meter)?;
        graph.layers.add(first_node..graph.forms.len(), meter)?;
        end -= size;
    }
    Ok(())
}

/// Lists the nodes that are one move from `form`, each once.
fn list_successors<S>(
    form: &S,
    moves: &impl Moves<State = S>,
    node_of: impl Fn(S) -> Option<usize>,
    successors: &mut List<u32>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    meter.poll_before(Call::Expansion)?;
    successors.clear();
    let (mut outcome, mut drawn) = (Ok(()), 0_u8);
    moves.each(form, |next| {
        drawn = drawn.wrapping_add(1);
        if outcome.is_ok() && (drawn == 0 || successors.len() == successors.capacity()) {
            outcome = meter.poll().and_then(|()| make_room(successors, meter));
        }
        if outcome.is_err() {
            return Break(());
        }
        successors.extend(node_of(next).map(|node| node as u32));
        Continue(())
    })?;
    successors.sort_unstable();
    successors.dedup();
    outcome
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
