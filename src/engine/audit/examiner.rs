//! Tests the laws on the moves of one state, or of every state of a small space.

use std::hash::Hash;
use std::mem;

use super::budget::Halt;
use super::graph::{Difference, Direction, Graph, NodeId};
use super::laws::Keeps;
use crate::check::Finding;
use crate::check::laws::{COPY_DIFFERS, OTHER_COSTS, OTHER_NEIGHBOURS};
use crate::engine::goal::Goal;
use crate::limits::List;
use crate::space::{HeapSize, Symmetry};
use crate::store::Sample;

/// A round trip calls `rank`, `size` and `unrank`, or two functions of words or bytes.
const CALLS_PER_ROUND_TRIP: u64 = 3;

/// How deep a walk goes, in a search that has made this number of `layers`: about twice as deep. Farther out,
/// the user's moves may overflow on states that no query would ever meet.
pub(crate) fn reach(layers: usize) -> usize {
    layers.saturating_mul(2).saturating_add(4)
}

/// Which states a walk goes on to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Follow {
    /// The canonical forms of the neighbours, as a search does.
    Forms = 1,
    /// Those, and the neighbours as they were emitted.
    Aliases = 2,
}

pub(super) struct Examiner<'a, S, R> {
    pub(super) graph: Graph<'a, S, R>,
    pub(super) goal: &'a mut dyn Goal<S>,
    /// The audit leaves alone the states that the query drops.
    pub(super) keeps: Option<&'a Keeps<'a, S>>,
}

impl<S: Clone + Eq + Hash, R: Symmetry<S> + HeapSize<S>> Examiner<'_, S, R> {
    /// Examines the moves of a `form` at this `depth`, and expands the `further` of its neighbours.
    pub(super) fn sample(&mut self, form: &S, depth: usize, further: Sample) -> Result<(), Halt> {
        self.graph.forget_if_large();
        let from = self.graph.add(form.clone())?;
        self.examine_neighbours(from, depth, true)?;
        self.examine_reversal(from, further)?;
        let edges = self.graph.edges_of(from, Direction::Along)?;
        for at in further.places(edges.len()) {
            let edge = self.graph.edge(edges.start + at);
            let has_twin = edge.to != edge.form || self.graph.laws.round_trip.is_some();
            // A search never expands a goal, so `neighbours` need not take one.
            if has_twin && self.is_kept(edge.to) && !self.is_goal(edge.to)? {
                self.compare_with_form(edge.to)?;
                self.compare_with_copy(edge.form)?;
            }
        }
        Ok(())
    }

    /// Searches from `starts`, and examines the states nearer than `horizon`. The query has `expanded` this
    /// number of states.
    ///
    /// What shows most for a call comes first, since the budget may run out: the canonical forms, then the
    /// store's copies of them, and then the aliases, of which there may be no end.
    pub(super) fn walk(&mut self, starts: &[S], horizon: usize, expanded: u64) -> Result<(), Halt> {
        let mut uncredited = expanded;
        let (forms, layers) =
            self.breadth_first(starts, Follow::Forms, horizon, |this, form, depth| {
                // Past the states that the query has expanded, a lost state can do no harm.
                let is_credited = uncredited > 0;
                if is_credited {
                    uncredited -= 1;
                    this.graph.earn_by_moves_of(form)?;
                }
                this.examine_neighbours(form, depth, is_credited)?;
                this.examine_reversal(form, Sample::ALL)
            })?;
        for &form in forms.iter() {
            self.compare_with_copy(form)?;
        }
        if self.graph.has_aliases() {
            let horizon = horizon.min(reach(layers));
            self.breadth_first(starts, Follow::Aliases, horizon, |this, node, depth| {
                this.compare_with_form(node)?;
                this.examine_neighbours(node, depth, false)
            })?;
        }
        Ok(())
    }

    /// Calls `examine` with each node nearer than `horizon` and its depth. Returns those nodes, and the
    /// number of their layers.
    fn breadth_first(
        &mut self,
        starts: &[S],
        follow: Follow,
        horizon: usize,
        mut examine: impl FnMut(&mut Self, NodeId, usize) -> Result<(), Halt>,
    ) -> Result<(List<NodeId>, usize), Halt> {
        let mut queue = List::default();
        for start in starts {
            self.graph.pay_for(self.keeps.is_some().into())?;
            if self.keeps.is_some_and(|keeps| !keeps(start, 0)) {
                continue;
            }
            let start = self.graph.add(start.clone())?;
            self.enqueue(start, follow, &mut queue)?;
        }
        let (mut examined, mut depth) = (0, 0);
        while examined < queue.len() && depth < horizon {
            for at in mem::replace(&mut examined, queue.len())..queue.len() {
                examine(self, queue[at], depth)?;
                for edge in self.graph.edges_of(queue[at], Direction::Along)? {
                    let next = self.graph.edge(edge).to;
                    if self.is_kept(next) {
                        self.enqueue(next, follow, &mut queue)?;
                    }
                }
            }
            depth += 1;
        }
        queue.truncate(examined);
        Ok((queue, depth))
    }

    fn enqueue(
        &mut self,
        node: NodeId,
        follow: Follow,
        queue: &mut List<NodeId>,
    ) -> Result<(), Halt> {
        let alias = (follow == Follow::Aliases).then_some(node);
        for node in alias.into_iter().chain([self.graph.node(node).form]) {
            if mem::replace(&mut self.graph.marks(node).last_walk, follow as u8) != follow as u8 {
                queue.add(node, &self.graph.meter)?;
            }
        }
        Ok(())
    }

    fn is_kept(&self, node: NodeId) -> bool {
        self.graph.node(node).marks.is_kept == Some(true)
    }

    fn is_goal(&mut self, node: NodeId) -> Result<bool, Halt> {
        self.graph.pay_for(self.goal.exists().into())?;
        Ok(self.goal.accepts(&self.graph.node(node).state))
    }

    /// Tests each new neighbour of `from` that the query would keep: the goal test must not accept it and
    /// refuse its form. If it `tests_store`, the form must also come back from the store.
    fn examine_neighbours(
        &mut self,
        from: NodeId,
        depth: usize,
        tests_store: bool,
    ) -> Result<(), Halt> {
        for at in self.graph.edges_of(from, Direction::Along)? {
            let edge = self.graph.edge(at);
            if self.graph.marks(edge.to).is_kept.is_some() {
                continue;
            }
            self.graph.pay_for(self.keeps.is_some().into())?;
            let is_kept =
                self.keeps.is_none_or(|it| it(&self.graph.node(edge.to).state, depth + 1));
            self.graph.marks(edge.to).is_kept = Some(is_kept);
            if is_kept
                && tests_store
                && !mem::replace(&mut self.graph.marks(edge.form).has_come_back, true)
            {
                self.copy_of(edge.form)?;
            }
            if is_kept && edge.to != edge.form && self.goal.exists() {
                self.graph.pay_for(1)?;
                let [alias, form] = [edge.to, edge.form].map(|it| &self.graph.node(it).state);
                self.goal.confirm_symmetry(alias, form)?;
            }
        }
        Ok(())
    }

    /// Fails unless the `chosen` moves that join `node` to another are undone, as far as the query relies on it.
    fn examine_reversal(&mut self, node: NodeId, chosen: Sample) -> Result<(), Halt> {
        let reversal = &self.graph.laws.reversal;
        if let Some(fault) = reversal.fault_along() {
            self.follow_back(node, Direction::Along, chosen, fault)?;
        }
        if let Some(fault) = reversal.fault_against().filter(|_| chosen.count > 0) {
            self.follow_back(node, Direction::Against, chosen, fault)?;
        }
        Ok(())
    }

    fn follow_back(
        &mut self,
        node: NodeId,
        direction: Direction,
        chosen: Sample,
        fault: &'static Finding,
    ) -> Result<(), Halt> {
        let back = match direction {
            Direction::Along => Direction::Against,
            Direction::Against => Direction::Along,
        };
        let edges = self.graph.edges_of(node, direction)?;
        for at in chosen.places(edges.len()) {
            let returns = self.graph.edges_of(self.graph.edge(edges.start + at).form, back)?;
            if !self.graph.may_lead_to(returns, self.graph.node(node).form) {
                return Err(fault.into());
            }
        }
        Ok(())
    }

    /// Fails unless `node` and its canonical form have equivalent moves at the same costs.
    fn compare_with_form(&mut self, node: NodeId) -> Result<(), Halt> {
        let form = self.graph.node(node).form;
        if form == node {
            return Ok(());
        }
        let these = self.graph.edges_of(node, Direction::Along)?;
        let those = self.graph.edges_of(form, Direction::Along)?;
        match self.graph.difference(these, those) {
            Some(Difference::Neighbours) => Err((&OTHER_NEIGHBOURS).into()),
            Some(Difference::Costs) => Err((&OTHER_COSTS).into()),
            None => Ok(()),
        }
    }

    /// What the store would expand in place of `form`, unless it keeps whole states. The two must be equal.
    fn copy_of(&mut self, form: NodeId) -> Result<Option<S>, Halt> {
        let Some(round_trip) = self.graph.laws.round_trip else { return Ok(None) };
        self.graph.pay_for(CALLS_PER_ROUND_TRIP)?;
        Ok(Some(round_trip(&self.graph.node(form).state, self.graph.laws.rules)?))
    }

    /// Fails unless `form` and the store's copy of it have the same moves.
    fn compare_with_copy(&mut self, form: NodeId) -> Result<(), Halt> {
        let Some(copy) = self.copy_of(form)? else { return Ok(()) };
        let these = self.graph.edges_of(form, Direction::Along)?;
        let those = self.graph.edges_of_copy(&copy)?;
        self.graph.difference(these, those).map_or(Ok(()), |_| Err((&COPY_DIFFERS).into()))
    }
}
