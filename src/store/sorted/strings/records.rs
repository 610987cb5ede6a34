//! Byte strings as a form of record.

use std::borrow::Borrow;
use std::collections::HashSet;
use std::iter;

use super::buffer::Gathered;
use super::chunk;
use super::cursor::{Cursor, Key};
use super::format::{Encoded, hash, shard_of};
use super::front::{self, put_length, take_record};
use super::union::Union;
use super::writer::Writer;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::store::hasher::DefaultHashing;
use crate::store::sorted::blocks::{BlockWriter, Plan};
use crate::store::sorted::runs::{
    Buffer, Input, Known, Layout, Output, Records, Run, Segment, narrow,
};

/// The records between two checks of the limits.
const POLL_EVERY: u64 = 256;

/// What a record takes in a hash set besides its bytes: a slot in a table that may be under half full,
/// half a slot in the one that it grows from, and the allocator's rounding.
const SET_ENTRY: usize = 80;

impl Records for Encoded {
    type Code = [u8];
    type Gathered = Gathered;
    type Recent = HashSet<Box<[u8]>, DefaultHashing>;
    type Writer<'a> = Writer<'a>;

    const WORD_BYTES: u8 = 0;
    const RECORD_BYTES: usize = 32;
    const READER_BYTES: usize = size_of::<Cursor<'_>>();

    fn code(key: &Vec<u8>) -> &[u8] {
        key
    }

    #[inline]
    fn shard(record: &[u8]) -> usize {
        shard_of(hash(record))
    }

    fn owner(record: &[u8], count: usize) -> usize {
        ((u64::from(hash(record) as u32) * count as u64) >> 32) as usize
    }

    fn fingerprint(record: &[u8]) -> u128 {
        hash(record).into()
    }

    fn batch_of(record: &[u8]) -> impl Borrow<[u8]> {
        record
    }

    #[inline(always)]
    fn codes(record: &[u8]) -> impl Iterator<Item: Borrow<[u8]>> {
        iter::once(record)
    }

    fn hashes(record: &[u8]) -> impl Iterator<Item = u64> {
        iter::once(hash(record))
    }

    fn find<T>(
        segment: &Segment<Self>,
        plan: &Plan,
        mut visit: impl FnMut(&[u8]) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        let mut cursor = Cursor::new(segment, plan);
        while cursor.advance()? {
            if let found @ Some(_) = visit(cursor.key().1)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn holds(segment: &Segment<Self>, record: &[u8], plan: &Plan) -> Result<bool, Stop> {
        let narrowed = narrow(segment, plan, |blocks, mut offset| {
            while !chunk::is_begun_by(blocks.block()) {
                offset = blocks.offset();
                if !blocks.advance()? {
                    return Ok(None);
                }
            }
            let mut plain = plan.allowance.list();
            chunk::read(blocks, &mut plain, plan)?;
            Ok(front::take(&mut &plain[..]).filter(|&(_, first)| first <= record).map(|_| offset))
        })?;
        Cursor::new(narrowed.as_ref().unwrap_or(segment), plan).seek(Key::of(record))
    }

    fn first_common(
        [near, far]: [&Segment<Self>; 2],
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<Option<Vec<u8>>, Stop> {
        let (mut far, mut read) = (Cursor::new(far, plan), 0);
        Self::find(near, plan, |record| {
            poll_now_and_then(&mut read, meter)?;
            Ok(far.seek(Key::of(record))?.then(|| record.into()))
        })
    }

    fn merge<'a>(
        inputs: &mut dyn Iterator<Item = Input<'a, Self>>,
        known: Known<'_, Self>,
        shard: usize,
        plan: &Plan,
        meter: &Meter<'_>,
        output: &mut Output<'_, Self>,
    ) -> Result<u64, Stop> {
        let mut union = Union::of(inputs.map(|input| match input {
            Input::Segment(segment) => Cursor::new(segment, plan),
            Input::Buffer(gathered) => Cursor::of(&gathered.bytes, plan),
        }))?;
        let (mut earlier, mut read, mut states) = (None, 0, 0);
        'records: while let Some(key) = union.next()? {
            let record = key.1;
            poll_now_and_then(&mut read, meter)?;
            if known.recent.is_some_and(|recent| recent.contains(record)) {
                continue;
            } else if known.filter.is_none_or(|filter| filter.may_have(hash(record))) {
                let open = || Vec::from_iter(known.segments(shard).map(|it| Cursor::new(it, plan)));
                // Of a narrow layer's repeats, most are in the newest runs, which are the smallest.
                for cursor in earlier.get_or_insert_with(open).iter_mut().rev() {
                    if cursor.seek(key)? {
                        continue 'records;
                    }
                }
            }
            output(record)?;
            states += 1;
        }
        Ok(states)
    }

    fn writer<'a>(output: &'a mut dyn BlockWriter, layout: Layout, plan: &'a Plan) -> Writer<'a> {
        Writer::new(output, layout, plan)
    }

    fn write(writer: &mut Writer<'_>, record: &[u8]) -> Result<(), Stop> {
        writer.push(record)
    }

    fn write_by_owner(
        writers: &mut [Writer<'_>],
        way_of: &[usize],
        record: &[u8],
    ) -> Result<(), Stop> {
        writers[way_of[Self::owner(record, way_of.len())]].push(record)
    }

    fn finish(writer: Writer<'_>) -> Result<Option<Segment<Self>>, Stop> {
        writer.finish()
    }

    fn count(gathered: &Gathered) -> usize {
        gathered.count
    }

    fn clear(gathered: &mut Gathered) {
        gathered.clear();
    }

    fn sort(buffer: &mut Buffer<Self>, plan: &Plan) -> Result<(), Stop> {
        buffer.records.sort(&mut buffer.claim, plan)
    }

    fn remember(
        recent: &mut Self::Recent,
        layer: &Run<Self>,
        claim: &mut Claim,
        plan: &Plan,
    ) -> Result<bool, Stop> {
        let mut add = |record: &[u8]| {
            if claim.bytes() + SET_ENTRY + record.len() > plan.recent_bytes() {
                return Ok(Some(()));
            }
            claim.add(SET_ENTRY + record.len())?;
            recent.try_reserve(1)?;
            recent.insert(record.into());
            Ok(None)
        };
        for segment in &layer.segments {
            if Self::find(segment, plan, &mut add)?.is_some() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn recall(recent: Self::Recent, output: &mut Output<'_, Self>) -> Result<(), Stop> {
        recent.into_iter().try_for_each(|record| output(&record))
    }

    fn put_inline(plain: &[u8], out: &mut Vec<u8>) {
        Self::put_code(plain, out);
    }

    fn take_inline(bytes: &mut &[u8]) -> Option<Box<[u8]>> {
        let plain = Self::take_code(bytes)?;
        let (rest, mut length) = (&mut &plain[..], 0);
        while !rest.is_empty() {
            let (shared, own) = front::take(rest).filter(|&(shared, _)| shared <= length)?;
            length = shared + own.len();
        }
        Some(plain.into())
    }

    fn inline_block(plain: &[u8]) -> Vec<u8> {
        [&chunk::header(plain.len(), plain.len()), plain].concat()
    }

    fn put_code(record: &[u8], out: &mut Vec<u8>) {
        put_length(record.len(), out);
        out.extend_from_slice(record);
    }

    fn take_code(bytes: &mut &[u8]) -> Option<Vec<u8>> {
        take_record(bytes).map(Vec::from)
    }

    fn digest(record: &[u8], write: &mut dyn FnMut(&[u8])) {
        write(&(record.len() as u64).to_le_bytes());
        write(record);
    }
}

#[inline(always)]
fn poll_now_and_then(records: &mut u64, meter: &Meter<'_>) -> Result<(), Stop> {
    *records += 1;
    if *records % POLL_EVERY == 1 { meter.poll() } else { Ok(()) }
}
