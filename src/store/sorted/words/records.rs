//! Words as a form of record. A batch is some groups.

use std::borrow::Borrow;
use std::collections::HashMap;

use super::buffer::Gathered;
use super::group::Group;
use super::merge::merge;
use super::reader::Reader;
use super::subtract::first_common;
use super::writer::Writer;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::state::Word;
use crate::store::hasher::DefaultHashing;
use crate::store::sorted::blocks::{
    BlockWriter, MAX_BATCH, Plan, put_number, take_byte, take_number,
};
use crate::store::sorted::runs::{
    Buffer, Input, Known, Layout, Output, Records, Run, Segment, for_each_batch, narrow,
};

impl<W: Word> Records for W {
    type Code = W;
    type Gathered = Gathered<W>;
    /// The members of each key.
    type Recent = HashMap<W, u64, DefaultHashing>;
    type Writer<'a> = Writer<'a, W>;

    const WORD_BYTES: u8 = size_of::<W>() as u8;
    const RECORD_BYTES: usize = size_of::<Group<W>>();
    const READER_BYTES: usize = size_of::<Reader<'_, W>>();

    fn code(word: &W) -> &W {
        word
    }

    fn shard(&word: &W) -> usize {
        Group::of(word).shard()
    }

    fn owner(&word: &W, count: usize) -> usize {
        Group::of(word).owner(count)
    }

    fn fingerprint(&word: &W) -> u128 {
        word.into()
    }

    fn batch_of(&word: &W) -> impl Borrow<[Group<W>]> {
        [Group::of(word)]
    }

    #[inline(always)]
    fn codes(groups: &[Group<W>]) -> impl Iterator<Item: Borrow<W>> {
        groups.iter().copied().flatten()
    }

    fn hashes(groups: &[Group<W>]) -> impl Iterator<Item = u64> {
        groups.iter().map(|group| group.hash())
    }

    #[inline]
    fn find<T>(
        segment: &Segment<W>,
        plan: &Plan,
        mut visit: impl FnMut(&[Group<W>]) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop> {
        let mut reader = Reader::new(segment, plan);
        while let groups @ [_, ..] = reader.take(plan.batch)? {
            if let found @ Some(_) = visit(groups)? {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn holds(segment: &Segment<W>, &word: &W, plan: &Plan) -> Result<bool, Stop> {
        let wanted = Group::of(word);
        let narrowed = narrow(segment, plan, |blocks, offset| {
            let first = Group::take(&mut W::narrow(0), &mut blocks.block());
            Ok(first.filter(|it| it.key <= wanted.key).map(|_| offset))
        })?;
        let reached =
            |groups: &[Group<W>]| Ok(groups.iter().copied().find(|it| it.key >= wanted.key));
        let group = Self::find(narrowed.as_ref().unwrap_or(segment), plan, reached)?;
        Ok(group.is_some_and(|it| it.key == wanted.key && it.members & wanted.members != 0))
    }

    fn first_common(
        segments: [&Segment<W>; 2],
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<Option<W>, Stop> {
        first_common(segments, plan, meter)
    }

    fn merge<'a>(
        inputs: &mut dyn Iterator<Item = Input<'a, W>>,
        known: Known<'_, W>,
        shard: usize,
        plan: &Plan,
        meter: &Meter<'_>,
        output: &mut Output<'_, W>,
    ) -> Result<u64, Stop> {
        let readers = inputs.flat_map(|input| match input {
            Input::Segment(segment) => [Some(Reader::new(segment, plan)), None],
            Input::Buffer(gathered) => gathered.readers(plan),
        });
        merge(Reader::union(readers.flatten(), plan), known, shard, plan, meter, output)
    }

    fn writer<'a>(
        output: &'a mut dyn BlockWriter,
        layout: Layout,
        plan: &'a Plan,
    ) -> Writer<'a, W> {
        Writer::new(output, layout, plan)
    }

    fn write(writer: &mut Writer<'_, W>, groups: &[Group<W>]) -> Result<(), Stop> {
        writer.push(groups)
    }

    /// Owners are as good as random, so the groups of each are picked out without a branch.
    fn write_by_owner(
        writers: &mut [Writer<'_, W>],
        way_of: &[usize],
        groups: &[Group<W>],
    ) -> Result<(), Stop> {
        let (mut ways, mut picked) = ([0; MAX_BATCH], [Group::empty(); MAX_BATCH + 1]);
        for (way, group) in ways.iter_mut().zip(groups) {
            *way = way_of[group.owner(way_of.len())] as u8;
        }
        for (wanted, writer) in writers.iter_mut().enumerate() {
            let mut count = 0_u8;
            for (&way, &group) in ways.iter().zip(groups) {
                picked[usize::from(count)] = group;
                count += u8::from(usize::from(way) == wanted);
            }
            writer.push(&picked[..count.into()])?;
        }
        Ok(())
    }

    fn finish(writer: Writer<'_, W>) -> Result<Option<Segment<W>>, Stop> {
        writer.finish()
    }

    fn count(gathered: &Gathered<W>) -> usize {
        gathered.words.len() + gathered.groups.len()
    }

    fn clear(gathered: &mut Gathered<W>) {
        gathered.words.clear();
        gathered.groups.clear();
    }

    fn sort(buffer: &mut Buffer<W>, _: &Plan) -> Result<(), Stop> {
        buffer.records.sort();
        Ok(())
    }

    fn remember(
        recent: &mut Self::Recent,
        layer: &Run<W>,
        claim: &mut Claim,
        plan: &Plan,
    ) -> Result<bool, Stop> {
        let wanted = recent.len() + layer.states as usize;
        if wanted > plan.recent {
            return Ok(false);
        } else if wanted > recent.capacity() {
            // The standard hash table fills seven eighths of a power of two.
            let bytes =
                (wanted + wanted / 7).next_power_of_two() * (size_of::<(W, u64)>() + 1) + 128;
            claim.add(bytes)?;
            recent.try_reserve(layer.states as usize)?;
            claim.set(bytes)?;
        }
        for_each_batch(layer, plan, |groups| {
            groups.iter().for_each(|it| *recent.entry(it.key).or_default() |= it.members);
            Ok(())
        })?;
        Ok(true)
    }

    fn recall(recent: Self::Recent, output: &mut Output<'_, W>) -> Result<(), Stop> {
        recent.into_iter().try_for_each(|(key, members)| output(&[Group { key, members }]))
    }

    fn put_inline(groups: &[Group<W>], out: &mut Vec<u8>) {
        out.push(groups.len() as u8);
        out.extend(Self::inline_block(groups));
    }

    fn take_inline(bytes: &mut &[u8]) -> Option<Box<[Group<W>]>> {
        let mut previous = W::narrow(0);
        (0..take_byte(bytes)?).map(|_| Group::take(&mut previous, bytes)).collect()
    }

    fn inline_block(groups: &[Group<W>]) -> Vec<u8> {
        let (mut block, mut previous) = (Vec::new(), W::narrow(0));
        groups.iter().for_each(|group| group.put(&mut previous, &mut block));
        block
    }

    fn put_code(&word: &W, out: &mut Vec<u8>) {
        put_number(out, word);
    }

    fn take_code(bytes: &mut &[u8]) -> Option<W> {
        take_number(bytes)
    }

    fn digest(groups: &[Group<W>], write: &mut dyn FnMut(&[u8])) {
        for group in groups {
            write(&group.key.into().to_le_bytes());
            write(&group.members.to_le_bytes());
        }
    }
}
