//! Relaxes each move as it comes, which is quicker than a batch where there are no waits for memory to hide.
//!
//! The loop neither grows the nodes nor reports a fault. It stops at a move that needs more than it has.

use std::hash::Hash;
use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};

use super::order::Next;
use super::relax::Unfinished;
use super::rounds::Closed;
use super::{BestFirst, NodesFor};
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Amount, CostOf, HeapSize, KeyOf, Moves, Quota, Symmetry};
use crate::store::{Directory, Found, Position, Vacancy, Way};

impl<S: Clone + Eq + Hash, M: Moves<State = S>, B, const KEEPS_TIES: bool>
    BestFirst<'_, M, B, KEEPS_TIES>
where
    B: FnMut(&S) -> CostOf<M>,
{
    /// Whether a batch would not pay.
    #[inline(always)]
    pub(super) fn suits_direct(&self, nodes: &NodesFor<M, impl Directory<S>>) -> bool {
        // A copy of a state is cheap only if it owns nothing.
        !mem::needs_drop::<S>() && self.may_go_direct && nodes.is_small()
    }

    /// As [`run`](Self::run), up to the next growth of the nodes. The search must [suit that](Self::suits_direct).
    #[inline(never)]
    pub(super) fn run_directly<D: Directory<S>>(
        &mut self,
        stops_at: &mut impl FnMut(&NodesFor<M, D>, Position) -> bool,
        number_of: &D::NumberOf,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Result<ControlFlow<Option<Position>>, Stop> {
        loop {
            // A borrow of the state would keep the list of nodes from growing.
            let (node, state) = match self.next(stops_at, true, S::clone, nodes, meter) {
                Next::Expand(node, state) => (node, state),
                Next::End(end) => return Ok(Break(end)),
            };
            if let Some(unfinished) = self.expand_directly(node, &state, number_of, nodes)? {
                return self.finish_expansion(node, unfinished, nodes, meter).map(Continue);
            }
        }
    }

    /// Relaxes each of a node's moves as it comes, up to one that needs more than the hot loop has.
    #[inline(always)]
    fn expand_directly<D: Directory<S>>(
        &mut self,
        node: Closed<KeyOf<M>>,
        state: &S,
        number_of: &D::NumberOf,
        nodes: &mut NodesFor<M, D>,
    ) -> Result<Option<Unfinished<M>>, Stop> {
        let (moves, mut refused, mut rest) = (self.moves, None, None);
        moves.draw(
            state,
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if M::IS_CLOSURE || refused.is_none() {
                    let form = moves.rules().canonical(next);
                    if self.try_relax(node, &form, step, number_of, nodes).is_some() {
                        return Continue(());
                    }
                    refused = Some((form, step));
                }
                Break(())
            },
        )?;
        Ok(refused.is_some().then_some(Unfinished { refused, rest }))
    }

    /// As [`relax`](Self::relax), for a move from `parent`. `None` if it has met a fault, or would need memory.
    #[inline(always)]
    fn try_relax<D: Directory<S>>(
        &mut self,
        parent: Closed<KeyOf<M>>,
        form: &S,
        step: M::Cost,
        number_of: &D::NumberOf,
        nodes: &mut NodesFor<M, D>,
    ) -> Option<()> {
        let cost = Self::cost_after(parent, step)?;
        // One way for all arms would be written to memory at each move, for the calls that few of them make.
        let way = || Self::way_at(parent, cost);
        match nodes.find_quickly(form, number_of)? {
            Found::At(index) => self.improve(Position::at(index), way(), nodes),
            Found::Vacant(_) if !nodes.has_room() || self.moves.rules().heap_size(form) > 0 => {
                return None;
            }
            Found::Vacant(vacancy) => {
                let left = (self.lower_bound)(form);
                if let Some(estimate) = self.below_ceiling(cost, left) {
                    nodes.add_in_room(form.clone(), vacancy, way(), estimate);
                } else if !self.cuts_off(cost, left) {
                    self.add_near_ceiling(form.clone(), vacancy, way(), left, nodes);
                }
            }
        }
        Some(())
    }

    /// Adds a node whose estimate is not [plain](Self::below_ceiling), if it counts. There must be room.
    #[cold]
    #[inline(never)]
    fn add_near_ceiling(
        &mut self,
        form: S,
        vacancy: Vacancy,
        way: Way<KeyOf<M>>,
        left: CostOf<M>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
    ) {
        let cost = Amount::from_key(way.cost);
        if let Some(estimate) = self.estimate_near_ceiling(&form, cost, left, nodes) {
            nodes.add_in_room(form, vacancy, way, estimate);
        }
    }
}
