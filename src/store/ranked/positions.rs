//! Where each rank stands in the list, which only a table needs to know quickly.

use super::list::RankList;
use crate::error::Cause;
use crate::meter::Meter;
use crate::store::hasher::{DefaultHashing, Hashing};
use crate::store::index::{Index, Key};
use crate::store::raw;

#[derive(Debug, Default)]
pub(super) enum Positions {
    /// The list is searched from its end, where a query's last states are.
    #[default]
    Unindexed,
    /// Four bytes for each rank, where half the space or more was visited.
    ByRank(Vec<u32>),
    /// Seven bytes for each state, where less was.
    ByHash(Index),
}

fn key(rank: u64) -> Key {
    Key::new(DefaultHashing.hash(&rank))
}

impl Positions {
    pub(super) fn of(list: &RankList, size: u64, meter: &mut Meter<'_>) -> Result<Self, Cause> {
        let count = u32::try_from(list.len()).map_err(|_| Cause::StoreFull)?;
        let ranks = (0..count).zip(list.range(0..list.len()));
        if size / 2 <= count.into() {
            let mut positions = Vec::new();
            meter.reserve(&mut positions, size as usize)?;
            raw::advise_huge_pages(&positions);
            positions.resize(size as usize, 0);
            for (position, rank) in ranks {
                poll_now_and_then(position, meter)?;
                positions[rank as usize] = position;
            }
            return Ok(Self::ByRank(positions));
        }
        let mut index = Index::default();
        index.lay_out(list.len(), meter)?;
        for (position, rank) in ranks {
            poll_now_and_then(position, meter)?;
            index.buckets().add_new(key(rank), position);
        }
        Ok(Self::ByHash(index))
    }

    /// The position of a rank that is in `list`.
    #[inline]
    pub(super) fn find(&self, rank: u64, list: &RankList) -> Option<usize> {
        let position = match self {
            Self::Unindexed => return (0..list.len()).rfind(|&at| list.get(at) == rank),
            Self::ByRank(positions) => positions[rank as usize],
            Self::ByHash(index) => {
                index.view().find(key(rank), |at| list.get(at as usize) == rank)?
            }
        };
        Some(position as usize)
    }
}

#[inline]
fn poll_now_and_then(position: u32, meter: &Meter<'_>) -> Result<(), Cause> {
    if position.is_multiple_of(1 << 12) { meter.poll() } else { Ok(()) }
}
