//! Gathers the moves of a round in a batch, so that their waits for memory overlap.

use std::hash::Hash;
use std::ops::ControlFlow::{self, Break, Continue};

use super::order::Next;
use super::relax::Unfinished;
use super::rounds::{self, Closed};
use super::{BestFirst, NodesFor};
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{CostOf, KeyOf, Moves, Quota, Symmetry};
use crate::store::{Batch, Candidate, Directory, Position, is_cheap};

impl<S: Clone + Eq + Hash, M: Moves<State = S>, B, const KEEPS_TIES: bool>
    BestFirst<'_, M, B, KEEPS_TIES>
where
    B: FnMut(&S) -> CostOf<M>,
{
    /// As [`run`](Self::run), for as long as the search does not suit the direct loop.
    #[inline(never)]
    pub(super) fn run_in_batches<D: Directory<S>>(
        &mut self,
        stops_at: &mut impl FnMut(&NodesFor<M, D>, Position) -> bool,
        nodes: &mut NodesFor<M, D>,
        meter: &mut Meter<'_>,
    ) -> Result<ControlFlow<Option<Position>>, Stop> {
        let batch = &mut Batch::new(meter)?;
        // Where an optional round has met the end. Its nodes are expanded first, as they are in the direct loop.
        let mut met = None;
        loop {
            let node = match self.next(stops_at, false, |_| (), nodes, meter) {
                Next::Expand(node, ()) => node,
                Next::End(end) => return Ok(Break(end)),
            };
            if met.is_none() && self.suits_optional_round(nodes, meter) {
                met = self.fill_round(stops_at, nodes, meter)?;
            }
            let unfinished = self.gather(node, batch, nodes)?;
            if self.rounds.is_over() || batch.is_half_full() {
                self.relax_batch(batch, nodes, meter)?;
                if let Some(unfinished) = unfinished {
                    self.finish_expansion(node, unfinished, nodes, meter)?;
                }
            }
            if self.rounds.is_over() {
                if met.is_some() {
                    return Ok(Break(met));
                } else if self.suits_direct(nodes) {
                    return Ok(Continue(()));
                }
            }
        }
    }

    /// Whether to begin a round that changes nothing in the order of the nodes.
    #[inline(always)]
    fn suits_optional_round(
        &self,
        nodes: &NodesFor<M, impl Directory<S>>,
        meter: &Meter<'_>,
    ) -> bool {
        !nodes.has_bound()
            && self.rounds.is_over()
            && nodes.upcoming() > 0
            && rounds::may_begin(meter.counts.expanded)
    }

    /// Adds a node's neighbours to the `batch`.
    #[inline(always)]
    fn gather(
        &self,
        node: Closed<KeyOf<M>>,
        batch: &mut Batch<S, KeyOf<M>>,
        nodes: &NodesFor<M, impl Directory<S>>,
    ) -> Result<Option<Unfinished<M>>, Stop> {
        let rules = self.moves.rules();
        let parent = nodes.form(nodes.parent_of(node.position).unwrap_or(node.position));
        let (mut refused, mut rest) = (None, None);
        self.moves.draw(
            nodes.form(node.position),
            &mut rest,
            Quota::ALL,
            #[inline(always)]
            |next, step| {
                if !M::IS_CLOSURE && batch.is_full() {
                    return Break(());
                }
                let form = rules.canonical(next);
                let Some(way) = Self::way(node, step) else {
                    refused = Some((form, step));
                    batch.close();
                    return Break(());
                };
                // A move back to the parent is never a cheaper way there.
                let is_wanted = !is_cheap::<S>() || KEEPS_TIES || form != *parent;
                let heap = self.sizer.heap_in_transit(&form, rules);
                batch.offer(Candidate { form, way, key: 0 }, heap, is_wanted);
                if batch.is_full() { Break(()) } else { Continue(()) }
            },
        )?;
        Ok(batch.is_full().then_some(Unfinished { refused, rest }))
    }

    #[inline(never)]
    fn relax_batch(
        &mut self,
        batch: &mut Batch<S, KeyOf<M>>,
        nodes: &mut NodesFor<M, impl Directory<S>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        nodes.sift::<KEEPS_TIES>(batch)?;
        for candidate in batch.drain()? {
            self.relax(candidate, nodes, meter)?;
        }
        Ok(())
    }
}
