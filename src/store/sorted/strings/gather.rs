//! The first step: one worker takes in the neighbours of the states that it expands.
//!
//! Every neighbour is tested against its record, or a field that serde skips would merge two states. One
//! whose record is new to its buffer is read back. A repeat need only have the `Hash` of the first.

use std::hash::Hash;

use serde::de::DeserializeOwned;

use super::buffer::{Arrival, Gathered, Mark, OVERHEAD, Seen};
use super::format::{Encoded, hash, shard_of};
use super::witness::Witness;
use crate::check::encoding::reads_back;
use crate::error::Stop;
use crate::store::hasher::{DefaultHashing, Hashing};
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::runs::{Buffer, Context, Partitions, RecordFormat, Records};

/// The most records that wait, and their bytes.
const WAITING: usize = 32;
const WAITING_BYTES: usize = 2048;

impl RecordFormat for Encoded {
    type Gatherer = Partitions<Self>;
    type Witness = Witness;

    fn witness(plan: &Plan) -> Witness {
        Witness::new(plan)
    }

    fn shape(witness: &Witness) -> Option<u64> {
        Some(witness.shape())
    }

    fn names(witness: &Witness) -> Option<u64> {
        witness.names()
    }

    /// These are starts or stored records, which have been tested.
    fn add(
        partitions: &mut Partitions<Self>,
        record: &[u8],
        context: &Context<'_, '_, Self>,
    ) -> Result<(), Stop> {
        let arrival = Arrival { record, hash: hash(record), mark: Mark::default() };
        add(partitions, arrival, context).map(drop)
    }

    fn close(
        partitions: &mut Partitions<Self>,
        context: &Context<'_, '_, Self>,
    ) -> Result<(), Stop> {
        partitions.close(context.meter)
    }
}

/// Neighbours on their way to the partitions. Adding one takes two reads that miss the cache, so several are
/// added together, and their waits overlap.
pub(super) struct Waiting<S> {
    forms: Vec<S>,
    /// Their records, one after another.
    bytes: [u8; WAITING_BYTES],
    /// Where each record begins, and then where the last ends.
    bounds: [usize; WAITING + 1],
}

impl<S: Eq + Hash + DeserializeOwned> Waiting<S> {
    pub(super) const NONE: Self = Self { forms: Vec::new(), bytes: [0; _], bounds: [0; _] };

    #[inline]
    pub(super) fn push(
        &mut self,
        form: S,
        record: &[u8],
        partitions: &mut Partitions<Encoded>,
        context: &Context<'_, '_, Encoded>,
    ) -> Result<(), Stop> {
        let start = self.bounds[self.forms.len()];
        let Some(room) = self.bytes[start..].get_mut(..record.len()) else {
            self.flush(partitions, context)?;
            return add_tested(partitions, &form, record, hash(record), context);
        };
        room.copy_from_slice(record);
        self.forms.push(form);
        self.bounds[self.forms.len()] = start + record.len();
        if self.forms.len() < WAITING { Ok(()) } else { self.flush(partitions, context) }
    }

    pub(super) fn flush(
        &mut self,
        partitions: &mut Partitions<Encoded>,
        context: &Context<'_, '_, Encoded>,
    ) -> Result<(), Stop> {
        let bounds = self.bounds[..=self.forms.len()].windows(2);
        let (records, mut hashes) = (bounds.map(|it| &self.bytes[it[0]..it[1]]), [0; WAITING]);
        let buffer_of = |hash| &partitions.buffers[shard_of(hash)].records;
        for (record, slot) in records.clone().zip(&mut hashes) {
            *slot = hash(record);
            buffer_of(*slot).prefetch_slot(*slot);
        }
        hashes[..records.len()].iter().for_each(|&hash| buffer_of(hash).prefetch_record(hash));
        for ((form, record), hash) in self.forms.drain(..).zip(records).zip(hashes) {
            add_tested(partitions, &form, record, hash, context)?;
        }
        Ok(())
    }
}

/// Adds the `record` of `form`, which has this `hash`, and fails unless it stands for that state.
#[inline]
fn add_tested<S: Eq + Hash + DeserializeOwned>(
    partitions: &mut Partitions<Encoded>,
    form: &S,
    record: &[u8],
    hash: u64,
    context: &Context<'_, '_, Encoded>,
) -> Result<(), Stop> {
    let mark = ((DefaultHashing.hash(form) >> 32) as u32).to_ne_bytes();
    if add(partitions, Arrival { record, hash, mark }, context)? == Seen::FirstTime {
        reads_back(form, record)?;
    }
    Ok(())
}

#[inline]
fn add(
    partitions: &mut Partitions<Encoded>,
    arrival: Arrival<'_>,
    context: &Context<'_, '_, Encoded>,
) -> Result<Seen, Stop> {
    match partitions.buffers[shard_of(arrival.hash)].records.try_add(arrival) {
        Some(seen) => Ok(seen),
        None => add_to_full(partitions, arrival, context).map(|()| Seen::FirstTime),
    }
}

/// Grows a buffer, or else spills it.
#[cold]
fn add_to_full(
    partitions: &mut Partitions<Encoded>,
    arrival: Arrival<'_>,
    context: &Context<'_, '_, Encoded>,
) -> Result<(), Stop> {
    let (shard, length) = (shard_of(arrival.hash), OVERHEAD + arrival.record.len());
    let most = Gathered::room_in(partitions.plan.partition);
    // A record that no buffer holds is a spill by itself.
    let _loan = (length > most).then(|| partitions.plan.allowance.lend(2 * length)).transpose()?;
    let spill = |partitions: &mut Partitions<Encoded>| {
        Encoded::sort(&mut partitions.buffers[shard], &partitions.plan)?;
        partitions.spill(shard, context)
    };
    while let Buffer { records, claim } = &mut partitions.buffers[shard]
        && records.try_add(arrival).is_none()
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
