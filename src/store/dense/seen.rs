//! Every state so far, and a record of which belong to the layer that is being filled.

use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::store::rank_set::{RankSet, fill, locate};

/// A layer is wide if it holds one rank in this many. That pays for a pass over a bitmap.
const WIDE: u64 = 1024;

#[derive(Debug, Default)]
pub(super) struct Seen {
    pub(super) set: RankSet,
    /// The layer's ranks, while it is thin.
    pub(super) newest: List<u64>,
    /// Once it is wide, the set as it was before the layer. Otherwise empty.
    pub(super) before: List<usize>,
    /// The layer's states that are known so far, and those of them that the engine has not counted.
    pub(super) layer_len: u64,
    pub(super) uncounted: u64,
}

impl Seen {
    /// The size from which a layer is wide.
    pub(super) fn wide(&self) -> u64 {
        self.set.size / WIDE + 1
    }

    pub(super) fn note_new(&mut self, states: u64) {
        self.layer_len += states;
        self.uncounted += states;
    }

    pub(super) fn insert(&mut self, ranks: &[u64], meter: &Meter<'_>) -> Result<(), Stop> {
        ranks.iter().for_each(|&rank| self.set.prefetch(rank));
        for &rank in ranks {
            if !self.set.contains(self.set.check(rank)?) {
                self.set.make_room(1, meter)?;
                self.set.insert(rank);
                self.note_new(1);
                if self.before.is_empty() {
                    self.newest.add(rank, meter)?;
                    if self.layer_len == self.wide() {
                        self.widen(meter)?;
                    }
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn widen(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        self.set.make_dense(meter)?;
        let seen = &self.set.bitmap;
        fill(&mut self.before, seen.len(), Some(seen), meter)?;
        self.newest
            .iter()
            .map(|&rank| locate(rank))
            .for_each(|(word, bit)| self.before[word] ^= bit);
        self.newest = List::default();
        Ok(())
    }
}
