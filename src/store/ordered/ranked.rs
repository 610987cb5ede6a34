//! The index of the ranked store: a list of ranks, and a bit for each.
//!
//! A state takes 4 bytes, or 8 in a space of more than 2^32 ranks, with up to a quarter to spare.

use std::borrow::Cow;

use super::hash_table::HashTable;
use super::index::{Candidate, Index, offsets_of, retain};
use crate::check::laws;
use crate::error::Stop;
use crate::meter::{Meter, bytes_of};
use crate::raw::{self, Segmented};
use crate::space::Ranker;
use crate::store::hasher::{DefaultHashing, Hashing};
use crate::store::rank_set::{OutOfRange, RankSet};
use crate::store::{Buffers, RoundTrip};

#[derive(Clone, Debug)]
pub struct RankIndex<S> {
    pub(super) seen: RankSet,
    pub(super) ranks: Ranks,
    /// The states that have not been shown. Keeping them spares an `unrank` for each goal test.
    pub(super) newest: Vec<S>,
    positions: Positions,
}

#[derive(Clone, Debug)]
pub(super) struct Ranks {
    pub(super) low: Segmented<u32>,
    /// The upper halves, in a space of more than 2^32 ranks.
    pub(super) high: Option<Segmented<u32>>,
}

impl Ranks {
    const EMPTY: Self = Self { low: Segmented::EMPTY, high: None };

    #[inline(always)]
    fn get(&self, at: usize) -> u64 {
        u64::from(self.low[at]) | self.high.as_ref().map_or(0, |high| u64::from(high[at]) << 32)
    }

    fn iter(&self) -> impl ExactSizeIterator<Item = u64> + DoubleEndedIterator {
        (0..self.low.len()).map(|at| self.get(at))
    }

    pub(super) fn halves(&mut self) -> impl Iterator<Item = &mut Segmented<u32>> {
        [&mut self.low].into_iter().chain(&mut self.high)
    }

    fn bytes(&self) -> usize {
        self.low.bytes() + self.high.as_ref().map_or(0, Segmented::bytes)
    }

    fn fit_to(&mut self, size: u64, meter: &mut Meter<'_>) {
        if self.high.is_some() != (size > 1 << 32) {
            meter.release(self.bytes());
            *self = Self { high: (size > 1 << 32).then_some(Segmented::EMPTY), ..Self::EMPTY };
        }
    }
}

/// Where each rank stands in the list, which only a table needs to know quickly.
#[derive(Clone, Debug)]
enum Positions {
    /// The list is searched from its end, where a query's last states are.
    Unindexed,
    /// Four bytes for each rank, where half the space or more was visited.
    ByRank(Vec<u32>),
    /// Seven bytes for each state, where less was.
    ByHash(HashTable),
}

impl Positions {
    fn of(ranks: &Ranks, size: u64, meter: &mut Meter<'_>) -> Result<Self, Stop> {
        let len = ranks.low.len();
        if size / 2 > u32::try_from(len).map_err(|_| Stop::StoreFull)?.into() {
            let mut table = HashTable::default();
            let hash_run = |first: usize, hashes: &mut [u64]| {
                let hashes = hashes.iter_mut().zip(first..);
                hashes.map(|(hash, at)| *hash = DefaultHashing.hash(&ranks.get(at))).count()
            };
            table.lay_out(len, meter)?;
            return table.fill(len, &hash_run, meter).map(|()| Self::ByHash(table));
        }
        let mut positions = Vec::new();
        meter.reserve(&mut positions, size as usize)?;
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

    /// The position of a rank that is in `ranks`.
    #[inline]
    fn find(&self, rank: u64, ranks: &Ranks) -> Option<usize> {
        match self {
            Self::Unindexed => ranks.iter().rposition(|listed| listed == rank),
            Self::ByRank(positions) => Some(positions[rank as usize] as usize),
            Self::ByHash(table) => {
                table.find(DefaultHashing.hash(&rank), |at| ranks.get(at) == rank)
            }
        }
    }
}

impl<S> RankIndex<S> {
    pub(in crate::store) fn new() -> Self {
        let (seen, newest) = Default::default();
        Self { seen, ranks: Ranks::EMPTY, newest, positions: Positions::Unindexed }
    }
}

impl<S> Buffers for RankIndex<S> {
    fn clear(&mut self) {
        self.seen.clear(self.ranks.iter());
        self.ranks.halves().for_each(|half| half.truncate(0));
        self.positions = Positions::Unindexed;
        self.newest.clear();
    }

    fn trim(&mut self) {
        (self.ranks, self.newest) = (Ranks::EMPTY, Vec::new());
    }

    fn bytes(&self) -> usize {
        self.seen.bytes() + self.ranks.bytes() + bytes_of(&self.newest)
    }
}

impl<S: Clone + Eq, R: Ranker<S>> Index<S, R> for RankIndex<S> {
    const KEEPS_STATES: bool = false;
    const ROUND_TRIP: Option<RoundTrip<S, R>> = Some(laws::rank_round_trips);

    #[inline(always)]
    fn len(&self) -> usize {
        self.ranks.low.len()
    }

    fn make_room(
        &mut self,
        batch: usize,
        rules: &R,
        meter: &mut Meter<'_>,
    ) -> Result<(usize, bool), Stop> {
        let len = self.ranks.low.len();
        if len == 0 {
            self.seen.fit_to(rules.size(), meter)?;
            self.ranks.fit_to(self.seen.size, meter);
        }
        self.seen.make_room(meter)?;
        self.ranks.halves().try_for_each(|half| meter.make_room(half).map(drop))?;
        meter.reserve(&mut self.newest, batch)?;
        let capacities = self.ranks.halves().map(|half| half.capacity());
        Ok((capacities.fold(len.saturating_add(self.seen.room()), usize::min), false))
    }

    /// Even in cache, testing bits without a branch is worth a batch.
    #[inline(always)]
    fn suits_at_once(&self, _: usize) -> bool {
        false
    }

    #[inline(always)]
    fn key(&self, form: &S, rules: &R) -> Result<u64, OutOfRange> {
        self.seen.check(rules.rank(form)).map(|rank| rank << 8)
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.seen.prefetch(key >> 8);
    }

    #[inline(never)]
    fn sift(&self, batch: &mut Vec<Candidate<S>>, first: usize) {
        retain(batch, first, |run, offsets| {
            offsets_of(run.iter().map(|candidate| !self.seen.contains(candidate.key >> 8)), offsets)
        });
    }

    #[inline(always)]
    fn contains(&self, key: u64, _: &S) -> bool {
        self.seen.contains(key >> 8)
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, form: S) -> bool {
        let is_new = self.seen.insert(key >> 8);
        if is_new {
            self.ranks.low.push((key >> 8) as u32);
            if let Some(high) = &mut self.ranks.high {
                high.push((key >> 40) as u32);
            }
            self.newest.push(form);
        }
        is_new
    }

    #[inline(always)]
    fn newest(&self) -> &[S] {
        &self.newest
    }

    #[inline(always)]
    fn shown(&mut self, _: usize) {
        self.newest.clear();
    }

    #[inline(always)]
    fn state(&self, position: usize, rules: &R) -> Cow<'_, S> {
        Cow::Owned(rules.unrank(self.ranks.get(position)))
    }

    fn index_positions(&mut self, meter: &mut Meter<'_>) -> Result<(), Stop> {
        self.positions = Positions::of(&self.ranks, self.seen.size, meter)?;
        Ok(())
    }

    #[inline]
    fn position(&self, key: u64, _: &S) -> Option<usize> {
        self.seen.contains(key >> 8).then(|| self.positions.find(key >> 8, &self.ranks))?
    }
}
