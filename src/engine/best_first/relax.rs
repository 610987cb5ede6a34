//! What one move does to the nodes of a best-first search.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow::{Break, Continue};

use super::rounds::Closed;
use super::{BestFirst, NodesFor, Trust};
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::raw;
use crate::space::{Amount, CostOf, KeyOf, MoveCost, Moves, Quota, Symmetry};
use crate::store::{Candidate, Directory, Found, Position, Way};

/// An estimate in floats is taken to pass `max_cost` only if the rounding of this many moves cannot explain that.
const LONG_PATH: usize = 1 << 16;

/// What is left of an expansion that a hot loop could not finish.
pub(super) struct Unfinished<M: Moves> {
    /// A move to this canonical form, which needs more than a hot loop has.
    pub(super) refused: Option<(M::State, M::Cost)>,
    pub(super) rest: Option<M::Rest>,
}

impl<M: Moves> Unfinished<M> {
    pub(super) const WHOLLY: Self = Self { refused: None, rest: None };
}

impl<S: Clone + Eq + Hash, M: Moves<State = S>, B, const KEEPS_TIES: bool>
    BestFirst<'_, M, B, KEEPS_TIES>
where
    B: FnMut(&S) -> CostOf<M>,
{
    /// The way through `parent` and then one move. `None` if the move's cost is none that a path can
    /// have, or the sum overflows.
    #[inline(always)]
    pub(super) fn way(parent: Closed<KeyOf<M>>, step: M::Cost) -> Option<Way<KeyOf<M>>> {
        Self::cost_after(parent, step).map(|cost| Self::way_at(parent, cost))
    }

    /// The cost of that way.
    #[inline(always)]
    pub(super) fn cost_after(parent: Closed<KeyOf<M>>, step: M::Cost) -> Option<CostOf<M>> {
        CostOf::<M>::from_key(parent.cost).plus(step.amount())
    }

    /// The way whose last move leaves `parent`, and which has this `cost` in all.
    #[inline(always)]
    pub(super) fn way_at(parent: Closed<KeyOf<M>>, cost: CostOf<M>) -> Way<KeyOf<M>> {
        let cost = cost.key();
        Way::from(parent.position, cost, !M::Cost::IS_UNIFORM && cost == parent.cost)
    }

    /// Relaxes the moves of a node that a hot loop did not take. A `State` impl begins again, and the moves that
    /// it repeats change nothing.
    #[cold]
    #[inline(never)]
    pub(super) fn finish_expansion(
        &mut self,
        node: Closed<KeyOf<M>>,
        unfinished: Unfinished<M>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Unfinished { refused, mut rest } = unfinished;
        let (moves, state) = (self.moves, nodes.form(node.position).clone());
        let mut take = |form, step: M::Cost| match Self::way(node, step) {
            Some(way) => {
                let key = nodes.key(&form)?;
                self.relax_aside(Candidate { form, way, key }, nodes, meter)
            }
            None => {
                step.amount().confirm_valid()?;
                self.pass_over(&form, nodes);
                poll_before_bound(meter)
            }
        };
        // `emit` cannot fail, so an error waits here.
        let mut taken = refused.map_or(Ok(()), |(form, step)| take(form, step));
        let drawn = moves.draw(&state, &mut rest, Quota::ALL, |next, step| {
            if taken.is_ok() {
                taken = take(moves.rules().canonical(next), step);
            }
            if taken.is_ok() { Continue(()) } else { Break(()) }
        });
        taken.and(drawn.map(drop))
    }

    /// As [`relax`](Self::relax), outside the hot loops.
    #[inline(never)]
    pub(super) fn relax_aside(
        &mut self,
        candidate: Candidate<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.relax(candidate, nodes, meter)
    }

    /// Opens the `candidate`'s node, if this way there is the first or a cheaper one, and may lead to a goal.
    #[inline(always)]
    pub(super) fn relax(
        &mut self,
        candidate: Candidate<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if self.is_attended {
            poll_before_bound(meter)?;
        }
        let Candidate { form, way, key } = candidate;
        match nodes.find(&form, key)? {
            Found::At(index) => self.improve(Position::at(index), way, nodes),
            Found::Vacant(vacancy) => {
                if let Some(estimate) = self.estimate(&form, way, nodes) {
                    let heap = self.sizer.heap_of(&form, self.moves.rules());
                    nodes.add(form, heap, vacancy, way, estimate, meter)?;
                    meter.counts.visited = nodes.len() as u64;
                }
            }
        }
        Ok(())
    }

    /// Opens a node again, if this `way` there is a cheaper one.
    #[inline(always)]
    pub(super) fn improve(
        &mut self,
        position: Position,
        way: Way<KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) {
        if nodes.is_rival(position, way) {
            self.weigh_rival(position, way, nodes);
        } else if KEEPS_TIES && way.cost == nodes.cost(position) {
            nodes.note_tie(position, way);
        }
    }

    /// Most ways are no rivals, and the loop that passes over those is quicker without this in it.
    #[inline(never)]
    fn weigh_rival(
        &mut self,
        position: Position,
        way: Way<KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) {
        if nodes.contest(position, way) {
            let left = (self.lower_bound)(nodes.form(position));
            // The state has been admitted at a higher cost.
            let estimate = CostOf::<M>::from_key(way.cost).plus(left.at_least_zero());
            nodes.improve(position, way, estimate.unwrap_or(Amount::GREATEST).key());
        }
    }

    /// The least that a path to a goal can cost, if it reaches `form` by this `way`. `None` if no such path counts.
    #[inline(always)]
    pub(super) fn estimate(
        &mut self,
        form: &S,
        way: Way<KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) -> Option<KeyOf<M>> {
        let (cost, left) = (CostOf::<M>::from_key(way.cost), (self.lower_bound)(form));
        if let Some(estimate) = self.below_ceiling(cost, left) {
            return Some(estimate);
        } else if self.cuts_off(cost, left) {
            return None;
        }
        // The copy stays in registers, where a borrow would have every neighbour written to memory.
        match mem::needs_drop::<S>() {
            true => self.estimate_near_ceiling(form, cost, left, nodes),
            false => self.estimate_near_ceiling(&form.clone(), cost, left, nodes),
        }
    }

    /// The sum of a `cost` and the bound `left`, if that is a plain number below `max_cost`, as nearly all are.
    #[inline(always)]
    pub(super) fn below_ceiling(&self, cost: CostOf<M>, left: CostOf<M>) -> Option<KeyOf<M>> {
        cost.plus(left).filter(|&it| it < self.ceiling).map(Amount::key)
    }

    /// Whether the `cost` itself passes `max_cost`, at a state that is no dead end. The search is then cut short.
    #[inline(always)]
    pub(super) fn cuts_off(&mut self, cost: CostOf<M>, left: CostOf<M>) -> bool {
        raw::seldom();
        let is_too_dear = self.max_cost.is_some_and(|max_cost| cost > max_cost);
        let is_cut_off = is_too_dear && left < Amount::DEAD_END;
        self.is_cut_short |= is_cut_off;
        is_cut_off
    }

    /// The estimate where the bound `left` is no plain number, or the sum overflows or reaches `max_cost`.
    #[inline(never)]
    pub(super) fn estimate_near_ceiling(
        &mut self,
        form: &S,
        cost: CostOf<M>,
        left: CostOf<M>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) -> Option<KeyOf<M>> {
        let left = left.at_least_zero();
        if left == Amount::DEAD_END {
            return None;
        } else if left.confirm_valid().is_err() {
            nodes.fail(Stop::BOUND_IS_NAN);
            return None;
        }
        match (cost.plus(left), self.trust) {
            (estimate, Trust::Hint) => Some(estimate.unwrap_or(Amount::GREATEST).key()),
            (Some(estimate), Trust::LowerBound) => {
                let is_beyond = self.max_cost.is_some_and(|it| estimate.exceeds(it, LONG_PATH));
                self.is_cut_short |= is_beyond;
                (!is_beyond).then(|| estimate.key())
            }
            (None, Trust::LowerBound) => {
                self.note_overflow(form, nodes);
                None
            }
        }
    }

    /// Leaves out a move to `form` whose sum overflows.
    fn pass_over(&mut self, form: &S, nodes: &mut NodesFor<M, impl Directory<S>>) {
        if (self.lower_bound)(form) != Amount::DEAD_END {
            self.note_overflow(form, nodes);
        }
    }

    /// A way to `form` costs more than the type holds. That matters only if the state is reached in no other way.
    fn note_overflow(&mut self, form: &S, nodes: &mut NodesFor<M, impl Directory<S>>) {
        match self.max_cost {
            Some(_) => self.is_cut_short = true,
            None => nodes.note_overflow(form, self.sizer.heap_of(form, self.moves.rules())),
        }
    }
}

#[cold]
#[inline(never)]
fn poll_before_bound(meter: &mut Meter<'_>) -> Result<(), Stop> {
    meter.poll_before(Call::LowerBound)
}
