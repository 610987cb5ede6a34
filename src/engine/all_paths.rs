//! Finds the graph of all shortest paths: forwards to the goals' layer, then back through the
//! layers, keeping each state that has a move to one that was kept.

use std::cell::Cell;
use std::hash::Hash;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::slice;

use super::audit::{Aim, Claim};
use super::concretise::Starts;
use super::explore::record;
use super::wave::{Step, Wave};
use super::{Dispatch, Ends, Query};
use crate::answer::Layers;
use crate::error::Stop;
use crate::meter::{Call, Meter};
use crate::space::{Canonicaliser, Moves};
use crate::store::{Lookup, Numbering, Test};

/// The states that lie on a shortest path, and the moves between them.
///
/// Nodes are numbered from the goals back to the starts, so every edge leads to a lower number.
#[derive(Debug)]
pub(crate) struct PathGraph<S> {
    pub(crate) forms: Vec<S>,
    /// The nodes of each layer, from the goals' to the starts'. Empty if there is no path.
    pub(crate) layers: Vec<Range<usize>>,
    /// The real state behind each node of the starts' layer.
    pub(crate) starts: Vec<S>,
    /// Whether the search ran out of states.
    pub(crate) is_exhausted: bool,
    /// `None` if it overflows.
    pub(crate) count: Option<u128>,
    edges: Vec<u32>,
    /// Where each node's edges end.
    edge_ends: Vec<usize>,
}

impl<S> PathGraph<S> {
    pub(crate) fn successors(&self, node: usize) -> &[u32] {
        let first = node.checked_sub(1).map_or(0, |before| self.edge_ends[before]);
        &self.edges[first..self.edge_ends[node]]
    }

    pub(crate) fn start_nodes(&self) -> Range<usize> {
        self.layers.last().cloned().unwrap_or_default()
    }

    fn count_paths(&self, meter: &mut Meter<'_>) -> Result<Option<u128>, Stop> {
        // Every node has a path, so 0 can stand for too many.
        fn sum(mut counts: impl Iterator<Item = u128>) -> Option<u128> {
            counts.try_fold(0_u128, |sum, count| sum.checked_add(count).filter(|_| count > 0))
        }
        let mut counts = Vec::new();
        meter.reserve(&mut counts, self.edge_ends.len())?;
        for node in 0..self.edge_ends.len() {
            counts.push(match self.successors(node) {
                [] => 1,
                nodes => sum(nodes.iter().map(|&next| counts[next as usize])).unwrap_or(0),
            });
        }
        Ok(sum(counts[self.start_nodes()].iter().copied()))
    }
}

pub(crate) fn all_paths<S: Clone + Eq + Hash, Sp: Moves<S>, V: Lookup<S, Sp::Canonicaliser>>(
    store: &mut V,
    query: &mut Query<'_, '_, S, Sp, impl Dispatch<S, Sp, V>>,
    given: Ends<'_, S>,
    first_goal: &mut Test<'_, S>,
) -> Result<PathGraph<S>, Stop> {
    let (mut wave, mut starts, met) = (Wave::new(false), Starts::NONE, Cell::new(false));
    // The goals' layer is needed whole, so a goal is only noted.
    let note = |first_goal: &mut Test<'_, S>, states: &[S], meter: &mut Meter<'_>| {
        met.set(met.get() || first_goal(states, meter)?.is_some());
        Ok(None)
    };
    let mut step = wave.begin(
        store,
        query,
        (given, Some(&mut starts)),
        Some(&mut |it, meter| note(first_goal, it, meter)),
    )?;
    let (mut layers, mut counted, starts_at_a_goal) = (Layers::NONE, 0, met.get());
    while let Step::Advanced = step {
        record(&wave, &mut counted, &mut layers, query.meter)?;
        if met.get() || wave.depth() == query.meter.limits.max_depth {
            break;
        }
        query.audit_layer(&mut wave, store, Aim::at(first_goal))?;
        step =
            wave.advance(Some(&mut |it, meter| note(first_goal, it, meter)), query.meter, |it| {
                query.threads.expand(store, query.space, &query.rules, it)
            })?;
    }
    let is_exhausted = matches!(step, Step::Exhausted);
    let claim = if is_exhausted { Claim::Proof } else { Claim::Within(wave.depth()) };
    if met.get() {
        // No later error may claim that this layer has no goal.
        query.meter.complete_depth = layers.sizes().len().checked_sub(2);
    }
    query.audit_answer(&wave, store, Aim::at(first_goal), claim)?;
    let Query { space, rules, meter, .. } = query;
    if !starts_at_a_goal {
        starts.confirm_no_goal(first_goal, meter)?;
    }

    let mut graph = PathGraph {
        forms: Vec::new(),
        layers: Vec::new(),
        starts: Vec::new(),
        is_exhausted,
        count: Some(0),
        edges: Vec::new(),
        edge_ends: Vec::new(),
    };
    if met.get() {
        trace_back(
            &mut graph,
            store,
            (*space, rules),
            (layers.sizes(), &starts),
            first_goal,
            meter,
        )?;
        graph.count = graph.count_paths(meter)?;
    }
    Ok(graph)
}

fn trace_back<S: Clone + Eq + Hash, R: Canonicaliser<S>>(
    graph: &mut PathGraph<S>,
    store: &impl Lookup<S, R>,
    (space, rules): (&mut impl Moves<S>, &R),
    (sizes, starts): (&[u64], &Starts<S>),
    first_goal: &mut Test<'_, S>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    // Only the layer after a state's own is looked in, and that alone is far likelier to be in cache.
    let (mut numbering, mut successors) = (Numbering::default(), Vec::new());
    let mut end: u64 = sizes.iter().sum();
    for (depth, size) in sizes.iter().enumerate().rev() {
        let (next_layer, first_node) = (graph.layers.last().cloned(), graph.forms.len());
        for position in end - size..end {
            let form = store.state(position, rules);
            let is_on_a_path = match next_layer.clone() {
                None => first_goal(slice::from_ref(&form), meter)?.is_some(),
                Some(layer) => {
                    let (first, kept) = (layer.start, &graph.forms[layer]);
                    let node_of =
                        |next| Some(first + numbering.find(&rules.canonical(next), kept)?);
                    list_successors(&*form, space, node_of, &mut successors, meter)?;
                    !successors.is_empty()
                }
            };
            meter.note_expanded(1);
            if is_on_a_path {
                successors.iter().try_for_each(|&next| meter.push(&mut graph.edges, next))?;
                meter.push(&mut graph.edge_ends, graph.edges.len())?;
                if depth == 0 {
                    meter.push_state(
                        &mut graph.starts,
                        starts.real(position, &form).clone(),
                        rules,
                    )?;
                }
                meter.push_state(&mut graph.forms, form.into_owned(), rules)?;
            }
        }
        if graph.forms.len() == first_node {
            return Err(Stop::NoSuchMove);
        }
        u32::try_from(graph.forms.len()).map_err(|_| Stop::StoreFull)?;
        numbering.number(&graph.forms[first_node..], meter)?;
        meter.push(&mut graph.layers, first_node..graph.forms.len())?;
        end -= size;
    }
    Ok(())
}

/// Lists the nodes that are one move from `form`, each once.
fn list_successors<S>(
    form: &S,
    space: &mut impl Moves<S>,
    node_of: impl Fn(S) -> Option<usize>,
    successors: &mut Vec<u32>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    meter.poll_before(Call::Expansion)?;
    successors.clear();
    let (mut outcome, mut drawn) = (Ok(()), 0_u8);
    space.neighbours(form, |next| {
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
fn make_room(nodes: &mut Vec<u32>, meter: &mut Meter<'_>) -> Result<(), Stop> {
    if nodes.len() < nodes.capacity() {
        return Ok(());
    }
    nodes.sort_unstable();
    nodes.dedup();
    if 2 * nodes.len() >= nodes.capacity() { meter.grow(nodes) } else { Ok(()) }
}
