//! The index of the ranked store: a list of ranks, and a bit for each.
//!
//! A state takes 4 bytes, or 8 in a space of more than 2^32 ranks, with up to a quarter to spare.

use std::borrow::Cow;
use std::ops::Deref;

use super::batch::{Batch, retain};
use super::index::{Index, IndexFor};
use crate::check::laws;
use crate::error::Stop;
use crate::limits::{Claim, List, Meter};
use crate::raw::{self, Segmented, Tip};
use crate::state::Ranked;
use crate::store::directory::Delivery;
use crate::store::directory::{KeyFault, Numbering};
use crate::store::rank_set::RankSet;
use crate::store::traits::RoundTrip;

#[inline(always)]
fn rank_in(key: u64) -> u64 {
    key >> u16::BITS
}

#[derive(Clone, Debug, Default)]
pub struct RankIndex {
    seen: RankSet,
    ranks: Ranks,
    positions: Positions,
}

#[derive(Clone, Debug, Default)]
struct Ranks {
    low: Segmented<u32>,
    /// The upper halves, if `is_wide`: in a space of more than 2^32 ranks.
    high: Segmented<u32>,
    is_wide: bool,
}

impl Ranks {
    #[inline(always)]
    fn get(&self, at: usize) -> u64 {
        u64::from(self.low[at]) | if self.is_wide { u64::from(self.high[at]) << 32 } else { 0 }
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator {
        (0..self.low.len()).map(|at| self.get(at))
    }

    fn halves(&mut self) -> impl Iterator<Item = &mut Segmented<u32>> {
        [&mut self.low, &mut self.high].into_iter().take(1 + usize::from(self.is_wide))
    }
}

/// Where each rank stands in the list, which only a table needs to know quickly.
#[derive(Clone, Debug, Default)]
enum Positions {
    /// The list is searched from its end, where a query's last states are.
    #[default]
    Unindexed,
    /// Four bytes for each rank, where half the space or more was visited.
    ByRank(List<u32>),
    ByHash(Numbering),
}

impl Positions {
    fn of(ranks: &Ranks, size: u64, meter: &Meter<'_>) -> Result<Self, Stop> {
        let len = ranks.low.len();
        if size / 2 > u32::try_from(len).map_err(|_| Stop::StoreFull)?.into() {
            let mut numbering = Numbering::default();
            return numbering
                .catch_up(len, |at| ranks.get(at), meter)
                .map(|()| Self::ByHash(numbering));
        }
        let mut positions = List::with_capacity(size as usize, meter)?;
        raw::advise_huge_pages(&positions);
        positions.resize(size as usize, 0);
        for (position, rank) in ranks.iter().enumerate() {
            if position.is_multiple_of(1 << 12) {
                meter.poll()?;
            }
            positions[rank as usize] = position as u32;
        }
        Ok(Self::ByRank(positions))
    }
}

impl RankIndex {
    /// Returns whether the `rank` is new.
    #[inline(always)]
    fn insert_rank(&mut self, rank: u64) -> bool {
        let is_new = self.seen.insert(rank);
        if is_new {
            self.ranks.low.push(rank as u32);
            if self.ranks.is_wide {
                self.ranks.high.push((rank >> 32) as u32);
            }
        }
        is_new
    }
}

impl<S> Index<S> for RankIndex {
    const KEEPS_STATES: bool = false;

    type NumberOf = ();

    #[inline(always)]
    fn number_of(&self) -> impl Deref<Target = ()> + use<S> {
        &()
    }

    fn make_room(
        &mut self,
        states: usize,
        claim: &mut Claim,
        meter: &Meter<'_>,
    ) -> Result<usize, Stop> {
        let len = self.ranks.low.len();
        self.seen.make_room(states - len, meter)?;
        self.ranks.halves().try_for_each(|half| claim.extend(half, states))?;
        let capacities = self.ranks.halves().map(|half| half.capacity());
        Ok(capacities.fold(len.saturating_add(self.seen.room()), usize::min))
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.seen.prefetch(rank_in(key));
    }

    #[inline(always)]
    fn contains(&self, key: u64, _: &S, _: &Segmented<S>) -> bool {
        self.seen.contains(rank_in(key))
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, _: &S, _: &Segmented<S>) -> Result<bool, KeyFault> {
        Ok(self.insert_rank(rank_in(key)))
    }

    #[inline]
    fn position(&self, key: u64, _: &S, _: &Segmented<S>) -> Option<usize> {
        let rank = Some(rank_in(key)).filter(|&rank| self.seen.contains(rank))?;
        match &self.positions {
            Positions::Unindexed => self.ranks.iter().rposition(|listed| listed == rank),
            Positions::ByRank(positions) => Some(positions[rank as usize] as usize),
            Positions::ByHash(numbering) => numbering.find(&rank, |at| self.ranks.get(at)),
        }
    }

    fn knows_positions(&self, _: usize) -> bool {
        !matches!(self.positions, Positions::Unindexed)
    }

    fn index_positions(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        self.positions = Positions::of(&self.ranks, self.seen.size, meter)?;
        Ok(())
    }

    fn clear(&mut self, _: usize) {
        self.seen.clear(self.ranks.iter());
        self.ranks.halves().for_each(|half| half.truncate(0));
        self.positions = Positions::Unindexed;
    }

    fn trim(&mut self) {
        self.ranks = Ranks::default();
    }

    /// Ranks that are visited together may lie together, so a shard is a scattered set of lines.
    #[inline(always)]
    fn spread(key: u64) -> u64 {
        (rank_in(key) / 512).wrapping_mul(crate::store::hasher::ODD)
    }

    fn lists(&mut self) -> impl Iterator<Item = (&mut Segmented<u32>, u32)> {
        self.ranks.halves().zip([u16::BITS, u16::BITS + 32])
    }

    fn receive(
        &mut self,
        delivery: &Delivery<'_>,
        _: &Segmented<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        use std::sync::atomic::Ordering::Relaxed;

        if self.seen.bitmap.is_empty() {
            delivery.all_entries().for_each(|entry| _ = self.seen.insert(rank_in(entry.key)));
            return Ok(());
        }
        let words = raw::atomic_words(&mut self.seen.bitmap);
        delivery.deliver(0..delivery.shards(), meter, |shard, _| {
            for entry in delivery.entries(shard).flatten() {
                let (word, bit) = crate::store::rank_set::locate(rank_in(entry.key));
                words[word].store(words[word].load(Relaxed) | bit, Relaxed);
            }
        })
    }
}

impl<S: Ranked<R::Target>, R: Deref> IndexFor<S, R> for RankIndex {
    const ROUND_TRIP: Option<RoundTrip<S, R>> =
        Some(|form, rules| Ok(laws::rank_round_trips(form, &**rules)?));

    fn open(&mut self, rules: &R, meter: &Meter<'_>) -> Result<(), Stop> {
        self.seen.fit_to(S::size(rules), meter)?;
        self.ranks.is_wide = self.seen.size > 1 << 32;
        Ok(())
    }

    #[inline(always)]
    fn key(&self, form: &S, rules: &R) -> Result<u64, KeyFault> {
        self.seen.check(form.rank(rules)).map(|rank| rank << u16::BITS)
    }

    #[inline(always)]
    fn insert_directly(&mut self, form: &S, _: &(), _: &Tip<'_, S>, rules: &R) -> Option<bool> {
        self.seen.check(form.rank(rules)).ok().map(|rank| self.insert_rank(rank))
    }

    #[inline(never)]
    fn sift(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        states: &Segmented<S>,
        rules: &R,
    ) -> Result<(), KeyFault> {
        let keyed = self.add_keys(&mut batch.candidates, first, true, rules);
        retain(&mut batch.candidates, first, |_, it| !self.contains(it.key, &it.form, states));
        keyed
    }

    #[inline(always)]
    fn state<'a>(&self, position: usize, _: impl FnOnce() -> &'a S, rules: &R) -> Cow<'a, S> {
        Cow::Owned(S::unrank(self.ranks.get(position), rules))
    }
}
