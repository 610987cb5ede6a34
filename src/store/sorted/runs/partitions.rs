//! One worker's states by shard: a partition buffer for each, and what has spilled from it.

use std::sync::Arc;

use super::records::{Buffer, Input, Known, Records, spill};
use super::run::Segment;
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::store::sorted::blocks::{Bits, BlockWriter, Plan, SHARDS, Scratch};

/// A spill leaves out what is known, if reading that costs no more than `MAX_KNOWN` times its buffer.
const MAX_KNOWN: u64 = 3;

#[derive(Debug)]
pub(crate) struct Spill<F: Records> {
    pub(crate) segment: Segment<F>,
    /// The number of merges that it has been through.
    level: u8,
}

/// What a worker needs in order to spill.
#[expect(missing_debug_implementations, reason = "no user can name it")]
pub struct Context<'a, 'm, F: Records> {
    pub(crate) known: &'a Known<'a, F>,
    pub(crate) meter: &'a Meter<'m>,
}

/// Aligned so that two workers never write to one cache line.
#[derive(Debug)]
#[repr(align(128))]
pub struct Partitions<F: Records> {
    pub(crate) buffers: [Buffer<F>; SHARDS],
    /// The oldest of each shard are first.
    pub(crate) spills: [Vec<Spill<F>>; SHARDS],
    /// Once closed, the shards that have any states.
    pub(crate) used: Bits,
    pub(crate) plan: Plan,
    pub(crate) scratch: Arc<dyn Scratch>,
    /// Where the spills go, from the first of a layer on.
    output: Option<Box<dyn BlockWriter>>,
    /// For the lists of spills.
    claim: Claim,
}

impl<F: Records> Partitions<F> {
    pub(crate) fn new(scratch: &Arc<dyn Scratch>, ledger: &Arc<Ledger>, plan: Plan) -> Self {
        let buffer = |_| Buffer { records: F::Gathered::default(), claim: ledger.empty() };
        let (buffers, spills) = (std::array::from_fn(buffer), [const { Vec::new() }; SHARDS]);
        let (scratch, claim) = (Arc::clone(scratch), ledger.empty());
        Self { buffers, spills, used: Bits(0), plan, scratch, output: None, claim }
    }

    /// Sorts every buffer, and makes the spills readable.
    pub(crate) fn close(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        for (shard, (buffer, spills)) in self.buffers.iter_mut().zip(&self.spills).enumerate() {
            if buffer.len() + spills.len() > 0 {
                meter.poll()?;
                F::sort(buffer, &self.plan)?;
                self.used.insert(shard);
            }
        }
        self.output.take().map_or(Ok(()), |mut output| output.flush())
    }

    /// Empties a buffer that is sorted.
    pub(crate) fn spill(
        &mut self,
        shard: usize,
        &Context { known, meter }: &Context<'_, '_, F>,
    ) -> Result<(), Stop> {
        let (plan, scratch) = (&self.plan, &self.scratch);
        let (buffer, spills) = (&mut self.buffers[shard], &mut self.spills[shard]);
        if self.claim.bytes() == 0 {
            self.claim.set(plan.spill_bytes())?;
        }
        let known_bytes: u64 = known.segments(shard).map(Segment::bytes).sum();
        let is_worth_it =
            known.filter.is_none() && known_bytes <= MAX_KNOWN * buffer.claim.bytes() as u64;
        let known = if is_worth_it { *known } else { Known::NONE };
        let output = self.output.get_or_insert_with(|| Arc::clone(scratch).writer(plan.buffer));
        let segment = spill(
            [Input::Buffer(&buffer.records)].into_iter(),
            known,
            shard,
            &mut **output,
            plan,
            meter,
        )?;
        F::clear(&mut buffer.records);
        spills.try_reserve_exact(1)?;
        spills.extend(segment.map(|segment| Spill { segment, level: 0 }));

        // Merge spills of one level, and the newest whatever their levels if there are too many.
        while let Some(first) = spills.len().checked_sub(plan.fan_in)
            && let level = spills[first].level
            && (level == spills[spills.len() - 1].level || spills.len() >= plan.spills())
        {
            output.flush()?;
            if is_full(spills, meter) {
                *output = Arc::clone(scratch).writer(plan.buffer);
            }
            let inputs = spills[first..].iter().map(|it| Input::Segment(&it.segment));
            let merged = spill(inputs, Known::NONE, shard, &mut **output, plan, meter)?;
            spills.truncate(first);
            spills.extend(merged.map(|segment| Spill { segment, level: level.saturating_add(1) }));
        }
        self.output.take_if(|_| is_full(spills, meter)).map_or(Ok(()), |mut output| output.flush())
    }
}

/// Whether the newest spill has filled its volume.
fn is_full<F: Records>(spills: &[Spill<F>], meter: &Meter<'_>) -> bool {
    matches!(spills.last(), Some(Spill { segment: Segment::Stored { range, .. }, .. }) if range.end >= meter.thresholds.full_file)
}
