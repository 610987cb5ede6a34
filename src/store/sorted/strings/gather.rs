//! The first step: one worker takes in the neighbours of the states that it expands.

use super::buffer::Gathered;
use super::form::{Encoded, hash, shard_of};
use super::front::HEADER;
use super::witness::Witness;
use crate::error::Stop;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::runs::{Buffer, Context, Form, Partitions, Records};

/// The most records that wait, and their bytes.
const WAITING: usize = 32;
const WAITING_BYTES: usize = 2048;

impl Form for Encoded {
    type Gatherer = Partitions<Self>;
    type Witness = Witness;

    fn witness(plan: &Plan) -> Witness {
        Witness::new(plan)
    }

    fn shape(witness: &Witness) -> Option<u64> {
        Some(witness.shape())
    }

    fn add(
        partitions: &mut Partitions<Self>,
        record: &[u8],
        context: &Context<'_, '_, Self>,
    ) -> Result<(), Stop> {
        add(partitions, (record, hash(record)), context)
    }

    fn close(
        partitions: &mut Partitions<Self>,
        context: &Context<'_, '_, Self>,
    ) -> Result<(), Stop> {
        partitions.close(context.meter)
    }
}

/// Records on their way to the partitions. Adding one takes two reads that miss the cache, so several are
/// added together, and their waits overlap.
pub(super) struct Waiting {
    bytes: [u8; WAITING_BYTES],
    /// Where each record begins, and then where the last ends.
    bounds: [usize; WAITING + 1],
    count: usize,
}

impl Waiting {
    pub(super) const NONE: Self = Self { bytes: [0; _], bounds: [0; _], count: 0 };

    #[inline]
    pub(super) fn push(
        &mut self,
        record: &[u8],
        partitions: &mut Partitions<Encoded>,
        context: &Context<'_, '_, Encoded>,
    ) -> Result<(), Stop> {
        let start = self.bounds[self.count];
        let Some(room) = self.bytes[start..].get_mut(..record.len()) else {
            self.flush(partitions, context)?;
            return Encoded::add(partitions, record, context);
        };
        room.copy_from_slice(record);
        self.count += 1;
        self.bounds[self.count] = start + record.len();
        if self.count < WAITING { Ok(()) } else { self.flush(partitions, context) }
    }

    pub(super) fn flush(
        &mut self,
        partitions: &mut Partitions<Encoded>,
        context: &Context<'_, '_, Encoded>,
    ) -> Result<(), Stop> {
        let bounds = self.bounds[..=std::mem::take(&mut self.count)].windows(2);
        let (records, mut hashes) = (bounds.map(|it| &self.bytes[it[0]..it[1]]), [0; WAITING]);
        let buffer_of = |hash| &partitions.buffers[shard_of(hash)].records;
        for (record, slot) in records.clone().zip(&mut hashes) {
            *slot = hash(record);
            buffer_of(*slot).prefetch_slot(*slot);
        }
        hashes[..records.len()].iter().for_each(|&hash| buffer_of(hash).prefetch_record(hash));
        records.zip(hashes).try_for_each(|hashed| add(partitions, hashed, context))
    }
}

#[inline]
fn add(
    partitions: &mut Partitions<Encoded>,
    (record, hash): (&[u8], u64),
    context: &Context<'_, '_, Encoded>,
) -> Result<(), Stop> {
    match partitions.buffers[shard_of(hash)].records.try_add(record, hash) {
        true => Ok(()),
        false => add_to_full(partitions, (record, hash), context),
    }
}

/// Grows a buffer, or else spills it.
#[cold]
fn add_to_full(
    partitions: &mut Partitions<Encoded>,
    (record, hash): (&[u8], u64),
    context: &Context<'_, '_, Encoded>,
) -> Result<(), Stop> {
    let (shard, length) = (shard_of(hash), HEADER + record.len());
    let most = Gathered::room_in(partitions.plan.partition);
    // A record that no buffer holds is a spill by itself.
    let _loan = (length > most).then(|| partitions.plan.allowance.lend(2 * length)).transpose()?;
    let spill = |partitions: &mut Partitions<Encoded>| {
        Encoded::sort(&mut partitions.buffers[shard], &partitions.plan)?;
        partitions.spill(shard, context)
    };
    while let Buffer { records, claim } = &mut partitions.buffers[shard]
        && !records.try_add(record, hash)
    {
        if records.count > 0 && records.bytes.capacity() >= most {
            spill(partitions)?;
        } else {
            // Few, long steps leave few holes in the heap.
            let wanted =
                Some(3 * (records.bytes.capacity() + length)).filter(|&it| it < most / 4 * 3);
            records.grow(wanted.unwrap_or(most.max(length)), claim)?;
        }
    }
    if length > most {
        spill(partitions)?;
        drop(partitions.buffers[shard].lend());
    }
    Ok(())
}
