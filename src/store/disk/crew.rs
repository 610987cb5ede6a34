//! Who works through the shards: the calling thread, or a pool.

use super::shards::{Queue, Shards};
use crate::error::Stop;
use crate::meter::Meter;

pub(super) trait Crew {
    /// What each worker gets to make moves with.
    type Moves;

    /// The number of threads that so many states or groups are worth.
    fn size_for(&self, work: u64) -> usize;

    /// Calls `job` once for each of `hands`, of which there are no more than `size_for` gave. The
    /// jobs take `shards` from one queue.
    fn run<Hand: Send>(
        &mut self,
        shards: Shards,
        hands: &mut [Hand],
        meter: &mut Meter<'_>,
        job: impl Fn(&mut Hand, &Queue, &mut Self::Moves, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop>;
}

pub(super) struct Alone<'a, M>(pub(super) &'a mut M);

impl<M> Crew for Alone<'_, M> {
    type Moves = M;

    fn size_for(&self, _: u64) -> usize {
        1
    }

    fn run<Hand: Send>(
        &mut self,
        shards: Shards,
        hands: &mut [Hand],
        meter: &mut Meter<'_>,
        job: impl Fn(&mut Hand, &Queue, &mut M, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        job(&mut hands[0], &Queue::of(shards), self.0, meter)
    }
}
