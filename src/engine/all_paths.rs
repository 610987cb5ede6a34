//! Finds the graph of all shortest paths: forwards to the goals' layer, then back through the
//! layers, keeping each state that has a move to one that was kept.

use std::cell::Cell;
use std::hash::Hash;
use std::ops::Range;
use std::slice;

use super::explore::{Then, explore};
use super::replay::Starts;
use super::{Crew, Run};
use crate::error::Cause;
use crate::layers::Layers;
use crate::meter::Meter;
use crate::space::{Forms, Forwards, Moves};
use crate::store::{Indexed, StateSet};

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

    fn count_paths(&self, meter: &mut Meter<'_>) -> Result<Option<u128>, Cause> {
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

/// `first_goal` gives the first of some states that is a goal.
pub(crate) fn all_paths<S: Clone + Eq + Hash, Sp: Moves<S>, V: Indexed<S, Sp::Forms>>(
    store: &mut V,
    run: &mut Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    starts: impl IntoIterator<Item = S>,
    mut first_goal: impl FnMut(&[S]) -> Option<usize>,
) -> Result<PathGraph<S>, Cause> {
    let met = Cell::new(false);
    let visit = |found: &[S]| met.set(met.get() || first_goal(found).is_some());
    let then = || if met.get() { Then::Stop } else { Then::Continue };
    let (layers, starts) = explore::<Forwards, _, _, _>(store, run, starts, visit, then)?;
    if !met.get() || layers.sizes().len() > 1 {
        starts.confirm_no_goal(&mut first_goal)?;
    }

    let mut graph = PathGraph {
        forms: Vec::new(),
        layers: Vec::new(),
        starts: Vec::new(),
        is_exhausted: layers.is_complete(),
        count: Some(0),
        edges: Vec::new(),
        edge_ends: Vec::new(),
    };
    if met.get() {
        run.meter.reopen_layer();
        let is_goal = |form: &S| first_goal(slice::from_ref(form)).is_some();
        trace_back(&mut graph, store, run.space, run.meter, (&layers, &starts), is_goal)?;
        graph.count = graph.count_paths(run.meter)?;
    }
    Ok(graph)
}

fn trace_back<S: Clone + Eq + Hash, M: Moves<S>>(
    graph: &mut PathGraph<S>,
    store: &impl Indexed<S, M::Forms>,
    moves: &mut M,
    meter: &mut Meter<'_>,
    (layers, starts): (&Layers, &Starts<S>),
    mut is_goal: impl FnMut(&S) -> bool,
) -> Result<(), Cause> {
    let forms = moves.forms();
    let mut kept = StateSet::default();
    let mut successors = Vec::new();
    let mut end = layers.total();
    for (depth, size) in layers.sizes().iter().enumerate().rev() {
        let (next_layer, first_node) = (graph.layers.last().cloned(), kept.len());
        for (position, form) in store.states(end - size..end, forms).enumerate() {
            meter.poll_expansion()?;
            let is_on_a_path = match &next_layer {
                None => is_goal(&form),
                Some(layer) => {
                    successors_in(layer, &kept, &form, moves, &mut successors, meter)?;
                    !successors.is_empty()
                }
            };
            if is_on_a_path && kept.insert(&form, forms, meter)? {
                successors.iter().try_for_each(|&next| meter.push(&mut graph.edges, next))?;
                meter.push(&mut graph.edge_ends, graph.edges.len())?;
                if depth == 0 {
                    meter.push_copy(
                        &mut graph.starts,
                        starts.real(position as u64, &form),
                        forms,
                    )?;
                }
            }
        }
        if kept.len() == first_node {
            return Err(Cause::NoSuchMove);
        }
        meter.push(&mut graph.layers, first_node..kept.len())?;
        end -= size;
    }
    graph.forms = kept.into_states();
    Ok(())
}

/// Lists the nodes of `layer` that are one move from `form`, each once.
fn successors_in<S: Clone + Eq + Hash, M: Moves<S>>(
    layer: &Range<usize>,
    kept: &StateSet<S>,
    form: &S,
    moves: &mut M,
    successors: &mut Vec<u32>,
    meter: &mut Meter<'_>,
) -> Result<(), Cause> {
    let (forms, mut pushed) = (moves.forms(), Ok(()));
    successors.clear();
    moves.neighbours(form, |next| {
        if let Some(node) = kept.position(&forms.canonical(next)).filter(|at| layer.contains(at)) {
            pushed = pushed.and_then(|()| meter.push(successors, node as u32));
        }
    });
    successors.sort_unstable();
    successors.dedup();
    pushed
}
