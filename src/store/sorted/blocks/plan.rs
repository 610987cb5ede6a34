//! How the working memory is divided. Every buffer of the pipeline is bounded by a figure from here.
//!
//! On disk that memory is fixed. In memory it follows the size of the runs, and is allocated and
//! claimed only as it is needed. So it does not depend on `max_memory` there.
//!
//! | share | for |
//! | --- | --- |
//! | 1/16 | the states of recent thin layers |
//! | 1/16 | fences |
//! | 1/32 | a batch of unpacked states, for the goal test |
//! | 1/16 + 64 KiB | lists of segments and volumes, and the allocator's own needs |
//! | 1/8, past the least memory | the closed set's filter |
//! | the rest | the workers, each with a cache, readers and writers, spill lists and partition buffers |
//!
//! Where records vary in length, a quarter and 256 KiB are first set aside as the [`Allowance`].

use std::sync::Arc;

use super::allowance::Allowance;
use super::shards::SHARDS;
use crate::error::Stop;
use crate::limits::Meter;
use crate::threads::Workers;

const DEFAULT_MEMORY: usize = 256 << 20;
const MIN_MEMORY: usize = 256 << 10;
pub(crate) const MAX_INLINE: usize = 4;

/// The most records that a reader gives at once, so that a byte can name each.
pub(crate) const MAX_BATCH: usize = u8::MAX as usize;

/// In memory the workers get as much as the runs take, or four times that up to this, since each
/// spill costs more than that small amount of memory does.
const AMPLE_MEMORY: usize = 32 << 20;

/// What a reader or writer of blocks holds besides its buffer and its batch: part of a block.
const BLOCK_BYTES: usize = 1536;

/// The bytes of what the pipeline keeps lists of, which depend on the form of its records.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// Whether records vary in length. Then `record` is that of a usual one.
    pub(crate) are_varied: bool,
    pub(crate) record: usize,
    pub(crate) fence: usize,
    pub(crate) spill: usize,
    pub(crate) reader: usize,
}

impl Sizes {
    /// What a worker needs at least. Its part of the allowance has to hold a chunk for each stream.
    fn worker(&self) -> usize {
        if self.are_varied { 3 << 20 } else { 1 << 20 }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    sizes: Sizes,
    pub(crate) allowance: Arc<Allowance>,
    memory: usize,
    is_on_disk: bool,
    /// See [`Thresholds::sorted_items`](crate::limits::Thresholds::sorted_items).
    items: Option<usize>,
    pub(crate) workers: usize,
    /// The groups in a worker's cache. A power of two.
    pub(crate) cache: usize,
    /// The bytes in a partition buffer, and the most that it keeps from one layer to the next.
    pub(crate) partition: usize,
    pub(crate) kept_partition: usize,
    /// The groups that a reader gives at once.
    pub(crate) batch: usize,
    /// The bytes in one read or write.
    pub(crate) buffer: usize,
    /// A block ends with the group that takes it to this many bytes.
    pub(crate) block: usize,
    /// The most records in an inline segment.
    pub(crate) inline: usize,
    /// The spills that are merged at once.
    pub(crate) fan_in: usize,
    /// The runs of the closed set.
    pub(crate) runs: usize,
    /// The fences of a segment. An even number.
    pub(crate) fences: usize,
    /// The records of thin layers that stay in memory.
    pub(crate) recent: usize,
    pub(crate) batch_bytes: usize,
    /// The most bytes of the closed set's filter.
    pub(crate) filter: usize,
}

impl Plan {
    /// Takes over the meter's `max_memory`, and plans for one thread on one of a search's `sides`.
    /// The connections to other processes have taken `reserved` of it.
    pub(crate) fn on_disk(
        sizes: Sizes,
        sides: usize,
        reserved: usize,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let least = sides * MIN_MEMORY * if sizes.are_varied { 4 } else { 1 };
        let limit = meter.limits.max_memory;
        meter.ledger.lift_ceiling();
        if limit == usize::MAX {
            // So that the query can be run again with its `statistics().bytes` as the limit.
            meter.ledger.claim(least)?;
        }
        let memory = if limit == usize::MAX { DEFAULT_MEMORY } else { limit - reserved };
        if memory < least {
            return Err(Stop::TooLittleMemory {
                given: memory + reserved,
                least: least + reserved,
            });
        }
        let set_aside = if sizes.are_varied { memory / sides / 4 + MIN_MEMORY } else { 0 };
        let (allowance, items) =
            (Allowance::of(set_aside, &meter.ledger), meter.thresholds.sorted_items);
        Ok(Self::divide(sizes, allowance, memory / sides - set_aside, 1, true, items))
    }

    pub(crate) fn in_memory(sizes: Sizes, meter: &Meter<'_>) -> Self {
        let allowance = Allowance::of(usize::MAX, &meter.ledger);
        Self::divide(sizes, allowance, sizes.worker(), 1, false, meter.thresholds.sorted_items)
    }

    /// The plan for this number of `threads`, and for runs that take `run_bytes`, unless this one will do.
    pub(crate) fn revise(&self, threads: usize, run_bytes: u64) -> Option<Self> {
        let threads = threads.min(SHARDS);
        let runs = usize::try_from(run_bytes).unwrap_or(usize::MAX / 8);
        let wanted = runs.max(runs.saturating_mul(4).min(AMPLE_MEMORY));
        // Byte strings shrink to a third as they spill, so their buffers are dearer.
        let wanted = if self.sizes.are_varied { wanted / 4 * 3 } else { wanted };
        let wanted = wanted.max(threads * self.sizes.worker());
        let is_kept = self.is_on_disk || (wanted - wanted / 8..2 * wanted).contains(&self.memory);
        let memory = if is_kept { self.memory } else { wanted };
        let workers = threads.min(memory / self.sizes.worker()).max(1);
        ((memory, workers) != (self.memory, self.workers)).then(|| {
            Self::divide(
                self.sizes,
                Arc::clone(&self.allowance),
                memory,
                workers,
                self.is_on_disk,
                self.items,
            )
        })
    }

    fn divide(
        sizes: Sizes,
        allowance: Arc<Allowance>,
        memory: usize,
        workers: usize,
        is_on_disk: bool,
        items: Option<usize>,
    ) -> Self {
        let record = sizes.record;
        let runs = (memory >> 19).clamp(6, 16);
        let filter = if is_on_disk { (memory - MIN_MEMORY) / 8 } else { 0 };
        let each = (memory / 32 * 25 - (64 << 10) - filter) / workers;
        let fan_in = (each >> 18).clamp(4, 32);
        let fences = memory / 16 / (runs + 3) / SHARDS / sizes.fence;
        let mut plan = Self {
            sizes,
            allowance,
            filter,
            memory,
            is_on_disk,
            items,
            workers,
            cache: 1 << (each / 16 / record).min(4096).ilog2(),
            partition: 0,
            kept_partition: usize::MAX,
            batch: (each / 32 / record / (runs + 2 * fan_in + 4 * workers)).clamp(16, MAX_BATCH),
            buffer: (each / 8 / (fan_in + runs + 3)).clamp(1024, 64 << 10),
            block: 992,
            inline: MAX_INLINE,
            fan_in,
            runs,
            fences: fences.clamp(2, 1 << 16) & !1,
            // A hash table may be under half full, and holds its old half too while it grows.
            recent: memory / 16 / (4 * record),
            batch_bytes: memory / 32,
        };
        if !is_on_disk {
            // A buffer's memory goes to the layer that is made from it.
            (plan.buffer, plan.kept_partition) = (0, 1 << 10);
            (plan.fences, plan.filter) = (usize::MAX, usize::MAX);
        }
        let rest = each - plan.cache * record - plan.stream_bytes() - plan.spill_bytes();
        // A buffer that grows is held twice.
        plan.partition = rest / (SHARDS + 1);
        if let Some(items) = items {
            (plan.cache, plan.partition, plan.batch) = (items, items * record, items + 1);
            (plan.block, plan.inline, plan.recent) = (2 * items, items / 2, 2 * items);
            (plan.fan_in, plan.runs, plan.fences) = (items, items, items);
        }
        plan
    }

    /// The same with short reads, for a reader that wants only a few records.
    pub(crate) fn for_lookups(&self) -> Self {
        Self { buffer: self.buffer.min(4 << 10), batch: self.batch.min(64), ..self.clone() }
    }

    /// The number of workers that are worth waking for `work`, which counts states or records.
    pub(crate) fn workers_for<K: ?Sized>(
        &self,
        work: u64,
        workers: &Workers<'_, K>,
        meter: &Meter<'_>,
    ) -> usize {
        workers.count_for(work, meter).min(self.workers)
    }

    /// The most bytes of recent layers, and of a segment's fences.
    pub(crate) fn recent_bytes(&self) -> usize {
        self.recent * 4 * self.sizes.record
    }

    pub(crate) fn fence_bytes(&self) -> usize {
        self.fences.saturating_mul(self.sizes.fence)
    }

    /// The spills that a worker keeps for one shard.
    pub(crate) fn spills(&self) -> usize {
        4 * self.fan_in
    }

    /// The most that one worker's lists of spills hold.
    pub(crate) fn spill_bytes(&self) -> usize {
        SHARDS * self.spills() * self.sizes.spill
    }

    /// The most that one worker's readers and writers hold. A merge has two readers for each worker's
    /// buffer, one for each spill and run, and one to unite each of its inputs with the others.
    pub(crate) fn stream_bytes(&self) -> usize {
        let stored = self.fan_in.max(self.runs) + self.runs + 3;
        let readers = stored + self.fan_in.max(self.runs) + 4 * self.workers;
        let blocks =
            if self.is_on_disk { stored * (self.buffer + BLOCK_BYTES) } else { BLOCK_BYTES };
        blocks + readers * (self.batch * self.sizes.record + self.sizes.reader + 64)
    }

    /// The states of the widest layer that counts as thin.
    pub(crate) fn thin_layer(&self) -> u64 {
        (self.recent / 2).min(4096) as u64
    }
}
