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
///
/// Where there is a cycle, a route can cut a node off from every goal. Such a node stays barred while the route
/// may still be in its way, or the time between two routes could grow exponentially.
pub(super) struct Routes<'a, S> {
    graph: &'a PathGraph<S>,
    turns: List<Turn>,
    tried_starts: usize,
    /// The number of turns that the route shares with the last one that reached a goal.
    shared: usize,
    /// In a graph with a cycle, the nodes that cannot come next. Each is barred up to this `period`, which ends
    /// when a shared turn is taken back.
    barred_until: List<u64>,
    period: u64,
}

impl<'a, S: Clone> Routes<'a, S> {
    pub(super) fn of(graph: &'a PathGraph<S>) -> Self {
        Self {
            graph,
            turns: List::default(),
            tried_starts: 0,
            shared: 0,
            barred_until: List::default(),
            period: 1,
        }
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
                None if !self.go_back() => return Ok(false),
                Some(node) if !self.graph.has_cycle || self.try_enter(node, meter)? => {
                    self.turns.add(Turn { node, tried: 0 }, meter)?;
                    if self.graph.is_goal(node) {
                        self.shared = self.turns.len();
                        return Ok(true);
                    }
                }
                _ => {}
            }
        }
    }

    /// Bars `node` for as long as it is on the route. Returns false if it is barred already.
    fn try_enter(&mut self, node: usize, meter: &Meter<'_>) -> Result<bool, Stop> {
        if self.barred_until.is_empty() {
            self.barred_until.reserve(self.graph.forms().len(), meter)?;
            self.barred_until.resize(self.graph.forms().len(), 0);
        }
        if self.barred_until[node] >= self.period {
            return Ok(false);
        }
        self.barred_until[node] = u64::MAX;
        meter.poll().map(|()| true)
    }

    /// Takes back the last turn, and returns false if there is none.
    fn go_back(&mut self) -> bool {
        let Some(turn) = self.turns.pop() else { return false };
        if let Some(until) = self.barred_until.get_mut(turn.node) {
            *until = self.period;
        }
        if self.turns.len() < self.shared {
            // This node leads to a goal, and so may those that it has cut off.
            self.shared = self.turns.len();
            self.period += 1;
        }
        true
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
