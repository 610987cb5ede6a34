//! How the working memory is divided. Every buffer of the store is bounded by a figure from here.
//!
//! | share | for |
//! | --- | --- |
//! | 1/16 | the states of recent thin layers |
//! | 1/16 | fences |
//! | 1/32 | the states that are shown to the engine |
//! | 1/16 + 64 KiB | lists of segments and files, and the allocator's own needs |
//! | the rest | the workers, each with a cache, file buffers, a list of spills, and buckets |

use super::IS_TINY;
use super::group::Group;
use super::run::{Fence, Segment};
use super::shards::SHARDS;
use crate::state::Word;

pub(super) const DEFAULT_MEMORY: usize = 256 << 20;
pub(super) const MIN_MEMORY: usize = 256 << 10;

/// What a reader holds besides its file buffer: part of a block, and a batch of groups.
const READER_BYTES: usize = 2560;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub(super) workers: usize,
    /// The groups in a worker's cache. A power of two.
    pub(super) cache: usize,
    /// The groups that a worker holds for one shard before it spills them.
    pub(super) bucket: usize,
    /// The bytes in one read or write.
    pub(super) buffer: usize,
    /// The spills that are merged at once.
    pub(super) fan: usize,
    /// The runs that hold the earlier layers.
    pub(super) runs: usize,
    /// The fences of a segment. An even number.
    pub(super) fences: usize,
    /// The groups of thin layers that stay in memory.
    pub(super) recent: usize,
    /// The bytes of states that are shown to the engine at once.
    pub(super) found_bytes: usize,
}

impl Plan {
    /// `memory` is at least [`MIN_MEMORY`].
    pub(super) fn new<W: Word>(memory: usize, threads: usize) -> Self {
        let group = size_of::<Group<W>>();
        let workers = threads.min(memory >> 20).clamp(1, SHARDS);
        let runs = (memory >> 19).clamp(6, 16);
        let each = (memory / 32 * 25 - (64 << 10)) / workers;
        let fan = (each >> 18).clamp(4, 32);
        let mut plan = Self {
            workers,
            cache: 1 << (each / 16 / group).min(4096).ilog2(),
            bucket: 0,
            buffer: (each / 8 / (fan + runs + 3)).clamp(1024, 64 << 10),
            fan,
            runs,
            fences: (memory / 16 / (runs + 3) / SHARDS / size_of::<Fence<W>>()).clamp(2, 1 << 16)
                & !1,
            // A hash table may be under half full, and holds its old half too while it grows.
            recent: memory / 16 / (4 * group),
            found_bytes: memory / 32,
        };
        let spills = SHARDS * plan.spills() * size_of::<(u8, Segment<W>)>();
        let rest = each - plan.cache * group - plan.file_bytes() - spills;
        // A bucket that grows is held twice.
        plan.bucket = rest / (SHARDS + 1) / group;
        if IS_TINY {
            (plan.cache, plan.bucket, plan.fan, plan.runs, plan.recent) = (2, 2, 2, 2, 4);
        }
        plan
    }

    /// The spills that a worker keeps for one shard.
    pub(super) fn spills(&self) -> usize {
        4 * self.fan
    }

    /// The most that one worker's readers and writers hold.
    pub(super) fn file_bytes(&self) -> usize {
        (self.fan + self.runs + 3) * (self.buffer + READER_BYTES)
    }

    /// The states of the widest layer that counts as thin.
    pub(super) fn thin(&self) -> u64 {
        (self.recent / 2).min(4096) as u64
    }
}
