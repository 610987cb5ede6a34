//! Goes through the paths of a graph one at a time, depth first.

use std::iter;

use super::graph::PathGraph;
use crate::answer::chain::replay;
use crate::answer::path::Path;
use crate::error::{Error, Stop};
use crate::limits::{List, Meter, unlimited};
use crate::space::{HeapSize, Sizer};

/// A node of a route, and the number of its edges that have been tried.
struct Turn {
    node: usize,
    tried: usize,
}

/// The present route from a start to a goal. No route comes to a node twice.
pub(super) struct Routes<'a, S> {
    graph: &'a PathGraph<S>,
    turns: List<Turn>,
    tried_starts: usize,
    /// In a graph with a cycle, the number of the last look ahead that has seen each node.
    seen_by: List<u64>,
    looks: u64,
}

impl<'a, S: Clone> Routes<'a, S> {
    pub(super) fn of(graph: &'a PathGraph<S>) -> Self {
        Self { graph, turns: List::default(), tried_starts: 0, seen_by: List::default(), looks: 0 }
    }

    /// What `build` makes of each route, up to the first error.
    pub(super) fn paths(
        self,
        build: impl Fn(&Self, &Meter<'_>) -> Result<Path<S>, Stop>,
    ) -> impl Iterator<Item = Result<Path<S>, Error>> {
        let mut routes = Some(self);
        iter::from_fn(move || {
            let mut rest = routes.take()?;
            let next = unlimited(|meter| rest.next_path(&build, meter));
            next.transpose().inspect(|path| routes = path.is_ok().then_some(rest))
        })
    }

    /// What `build` makes of the next route, if there is one.
    pub(super) fn next_path(
        &mut self,
        build: impl Fn(&Self, &Meter<'_>) -> Result<Path<S>, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Option<Path<S>>, Stop> {
        self.advance(meter)?.then(|| build(self, meter)).transpose()
    }

    /// Goes on to the next route, and returns false if there is none.
    fn advance(&mut self, meter: &Meter<'_>) -> Result<bool, Stop> {
        loop {
            let next = match self.turns.last_mut() {
                Some(turn) => {
                    turn.tried += 1;
                    self.graph.successors(turn.node).get(turn.tried - 1).map(|&node| node as usize)
                }
                None => {
                    self.tried_starts += 1;
                    self.graph.start_nodes().nth(self.tried_starts - 1)
                }
            };
            match next {
                None if self.turns.pop().is_none() => return Ok(false),
                Some(node) if !self.graph.has_cycle || self.leads_to_goal(node, meter)? => {
                    self.turns.add(Turn { node, tried: 0 }, meter)?;
                    if self.graph.is_goal(node) {
                        return Ok(true);
                    }
                }
                _ => {}
            }
        }
    }

    /// Whether a goal can be reached through `node` without coming back to the route. Without this look ahead, the
    /// time between two routes could grow exponentially.
    fn leads_to_goal(&mut self, node: usize, meter: &Meter<'_>) -> Result<bool, Stop> {
        meter.poll()?;
        self.seen_by.reserve(self.graph.forms().len(), meter)?;
        self.seen_by.resize(self.graph.forms().len(), 0);
        self.looks += 1;
        self.turns.iter().for_each(|turn| self.seen_by[turn.node] = self.looks);
        let mut stack = List::default();
        stack.add(node, meter)?;
        while let Some(node) = stack.pop() {
            if std::mem::replace(&mut self.seen_by[node], self.looks) == self.looks {
                continue;
            } else if self.graph.is_goal(node) {
                return Ok(true);
            }
            // The last has the lowest number, and so is likely to be nearest to a goal.
            self.graph
                .successors(node)
                .iter()
                .try_for_each(|&next| stack.add(next as usize, meter))?;
        }
        Ok(false)
    }

    /// The real path along the present route. `step` gives the real neighbour behind each form.
    pub(super) fn replay(
        &self,
        rules: &impl HeapSize<S>,
        step: impl FnMut(&S, &S) -> Result<S, Stop>,
        meter: &Meter<'_>,
    ) -> Result<Path<S>, Stop> {
        let mut forms = List::with_capacity(self.turns.len(), meter)?;
        for turn in self.turns.iter() {
            Sizer::BY_RULES.keep(
                self.graph.forms()[turn.node].clone(),
                &mut forms,
                rules,
                meter,
            )?;
        }
        replay(self.graph.real_start(self.turns[0].node).clone(), forms, step, meter)
    }
}
