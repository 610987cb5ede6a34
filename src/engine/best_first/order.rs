//! Which node a best-first search expands next.

use std::hash::Hash;

use super::rounds::{self, Closed};
use super::{BestFirst, NodesFor};
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::{Amount, CostOf, KeyOf, MoveCost, Moves};
use crate::store::{Directory, Position};

/// A layer is sorted if it has at least `LEAST_SORTED` nodes, and one for every `SORTED_ONE_IN` that have been
/// expanded. The order of a smaller one can save little.
const LEAST_SORTED: usize = 32;
const SORTED_ONE_IN: u64 = 4;

/// What comes next in a search.
pub(super) enum Next<W, T> {
    /// A node, and what has been read of its state.
    Expand(Closed<W>, T),
    /// The node at which the search stops, or `None` if no node is open or the search has failed.
    End(Option<Position>),
}

/// What has come of [preparing](BestFirst::prepare) a node.
enum Prepared {
    Ready,
    /// The node lies at `max_cost`, and is not expanded.
    AtLimit,
    /// The search stops at this node of its round.
    Met(Position),
}

/// Whether a layer of this `size` may gain by being sorted, once earlier ones have `expanded` this many nodes.
#[inline(always)]
fn is_worth_sorting(size: usize, expanded: u64) -> bool {
    size >= LEAST_SORTED && size as u64 >= expanded / SORTED_ONE_IN
}

impl<S: Clone + Eq + Hash, M: Moves<State = S>, B, const KEEPS_TIES: bool>
    BestFirst<'_, M, B, KEEPS_TIES>
where
    B: FnMut(&S) -> CostOf<M>,
{
    /// Takes the next node of the round, or else begins a round. The node is counted as expanded. If the search
    /// `is_quiet`, nobody need be told of a new layer.
    ///
    /// An error is left with the nodes, and ends the search. In a `Result` it would share the node's registers.
    #[inline(always)]
    pub(super) fn next<D: Directory<S>, T>(
        &mut self,
        stops_at: &mut impl FnMut(&NodesFor<M, D>, Position) -> bool,
        is_quiet: bool,
        read: impl Fn(&S) -> T,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Next<KeyOf<M>, T> {
        if let Some(node) = self.rounds.next_in_round() {
            meter.counts.expanded += 1;
            return Next::Expand(node, read(nodes.form(node.position)));
        }
        loop {
            let needs_no_list = |most| {
                let expanded = meter.counts.expanded;
                !rounds::may_begin(expanded) && !is_worth_sorting(most, expanded)
            };
            let closed =
                if is_quiet { nodes.close_onward(needs_no_list) } else { nodes.close_next() };
            let Some(position) = closed else {
                match self.next_layer(nodes, meter) {
                    Ok(true) => continue,
                    Ok(false) => {}
                    Err(stop) => nodes.fail(stop),
                }
                return Next::End(None);
            };
            let (node, form) =
                (Closed { position, cost: nodes.cost(position) }, nodes.form(position));
            let state = read(form);
            if stops_at(nodes, position) {
                return Next::End(Some(position));
            } else if meter.counts.expanded < self.prepares_until {
                match self.prepare(node, stops_at, nodes, meter) {
                    Ok(Prepared::Ready) => {}
                    Ok(Prepared::AtLimit) => continue,
                    Ok(Prepared::Met(end)) => return Next::End(Some(end)),
                    Err(stop) => {
                        nodes.fail(stop);
                        return Next::End(None);
                    }
                }
            }
            meter.counts.expanded += 1;
            return Next::Expand(node, state);
        }
    }

    /// What only some searches do before they expand a `node`: look at the limits, and begin a round.
    #[inline(never)]
    fn prepare<D: Directory<S>>(
        &mut self,
        node: Closed<KeyOf<M>>,
        stops_at: &mut impl FnMut(&NodesFor<M, D>, Position) -> bool,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Result<Prepared, Stop> {
        if self.is_attended && !self.attend_to(node, meter)? {
            return Ok(Prepared::AtLimit);
        } else if self.rounds.are_due(meter.counts.expanded)
            && let Some(end) = self.fill_round(stops_at, nodes, meter)?
        {
            return Ok(Prepared::Met(end));
        }
        Ok(Prepared::Ready)
    }

    /// Closes the other nodes of a round, up to the first that `stops_at` accepts, and returns that one.
    #[inline(never)]
    pub(super) fn fill_round<D: Directory<S>>(
        &mut self,
        stops_at: &mut impl FnMut(&NodesFor<M, D>, Position) -> bool,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Position>, Stop> {
        let (count, mut end) = (self.rounds.begin(nodes.upcoming()), None);
        nodes.prefetch_upcoming(count + 1, !self.suits_direct(nodes));
        for _ in 0..count {
            let Some(position) = nodes.close_next() else { break };
            let node = Closed { position, cost: nodes.cost(position) };
            if stops_at(nodes, position) {
                end = Some(position);
                break;
            } else if !self.is_attended || self.attend_to(node, meter)? {
                self.rounds.add(node);
            }
        }
        self.rounds.seal();
        Ok(end)
    }

    /// Goes on once the layer has no more open nodes. Returns false if none is left.
    #[inline(always)]
    fn next_layer(
        &mut self,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        let before = nodes.layer();
        if !nodes.advance()? {
            return Ok(false);
        } else if nodes.layer() == before {
            return Ok(true);
        }
        if nodes.has_bound() {
            let (size, expanded) = (nodes.upcoming(), meter.counts.expanded);
            self.rounds.begin_layer(size, expanded);
            self.prepares_until = self.prepares_until.max(self.rounds.end());
            if is_worth_sorting(size, expanded) {
                nodes.sort_layer()?;
            }
        }
        if self.is_attended
            && let Some(depth) = CostOf::<M>::from_key(nodes.layer()).depth_below()
        {
            meter.complete(depth);
        }
        Ok(true)
    }

    /// Looks at the limits before a `node` is expanded. Returns false if it lies at `max_cost`.
    #[inline(never)]
    pub(super) fn attend_to(
        &mut self,
        node: Closed<KeyOf<M>>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        let is_at_limit = self.is_at_limit(node.cost);
        self.is_cut_short |= is_at_limit;
        meter.note_expanded(u64::from(!is_at_limit));
        meter.poll_before(Call::Expansion).map(|()| !is_at_limit)
    }

    /// Whether even the cheapest move from a node of this `cost` would pass `max_cost`.
    #[inline(always)]
    pub(super) fn is_at_limit(&self, cost: KeyOf<M>) -> bool {
        self.max_cost.is_some_and(|max_cost| {
            CostOf::<M>::from_key(cost).plus(M::Cost::LEAST).is_none_or(|it| it > max_cost)
        })
    }
}
