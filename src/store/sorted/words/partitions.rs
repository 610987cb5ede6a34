//! One worker's states by shard: a partition buffer for each, and what has spilled from it.

use std::sync::Arc;

use super::group::Group;
use super::merge::{Known, spill};
use super::reader::Reader;
use super::run::Segment;
use crate::error::Stop;
use crate::limits::{Claim, Ledger, Meter};
use crate::raw;
use crate::state::Word;
use crate::store::sorted::blocks::{Bits, BlockWriter, Plan, SHARDS, Scratch};

/// A spill leaves out what is known, if reading that costs no more than so many times its buffer.
const MAX_KNOWN: u64 = 3;

#[derive(Debug)]
pub(crate) struct Spill<W> {
    pub(crate) segment: Segment<W>,
    /// The number of merges that it has been through.
    level: u8,
}

/// A word on its own takes half the room of a group, and is sorted in half the time.
#[derive(Debug)]
pub(crate) struct Buffer<W> {
    words: Vec<W>,
    groups: Vec<Group<W>>,
    pub(crate) claim: Claim,
}

impl<W: Word> Buffer<W> {
    pub(crate) fn len(&self) -> usize {
        self.words.len() + self.groups.len()
    }

    /// Leaves one that has no memory in its place.
    pub(crate) fn lend(&mut self) -> Self {
        let claim = self.claim.split_off();
        Self {
            words: std::mem::take(&mut self.words),
            groups: std::mem::take(&mut self.groups),
            claim,
        }
    }

    /// It must be sorted.
    pub(crate) fn readers(&self, plan: &Plan) -> impl Iterator<Item = Reader<'_, W>> + use<'_, W> {
        let words = (!self.words.is_empty()).then(|| Reader::of_words(&self.words, plan));
        words.into_iter().chain((!self.groups.is_empty()).then(|| Reader::of(&self.groups)))
    }

    /// Empties it, and keeps its memory only if the plan does.
    pub(crate) fn clear(&mut self, plan: &Plan) {
        self.words.clear();
        self.groups.clear();
        if self.claim.bytes() > plan.kept_partition {
            self.claim.free(&mut self.words);
            self.claim.free(&mut self.groups);
        }
    }

    fn sort(&mut self) {
        self.words.sort_unstable();
        if self.groups.len() < 2 {
            return;
        }
        // Within a page a group has a fixed place, so only pages need comparing.
        self.groups.sort_unstable_by_key(|group| group.page());
        let (mut members, mut read, mut kept) = ([0; 64], 0, 0);
        while let Some(page) = self.groups.get(read).map(|group| group.page()) {
            let mut places = Bits(0);
            while let Some(group) = self.groups.get(read).filter(|group| group.page() == page) {
                members[group.place()] |= group.members;
                places.insert(group.place());
                read += 1;
            }
            for place in places {
                self.groups[kept] = Group::at(page, place, std::mem::take(&mut members[place]));
                kept += 1;
            }
        }
        self.groups.truncate(kept);
    }
}

/// Gives `list` room for another item, if that fits in `most` bytes beside what else `claim` covers.
fn grow<T>(list: &mut Vec<T>, claim: &mut Claim, most: usize) -> Result<bool, Stop> {
    if list.len() < list.capacity() {
        return Ok(true);
    }
    let limit =
        most.saturating_sub(claim.bytes() - list.capacity() * size_of::<T>()) / size_of::<T>();
    // Few, long steps leave few holes in the heap.
    let wanted = Some(3 * list.len() + 4).filter(|&it| it < limit / 4 * 3).unwrap_or(limit);
    if wanted > list.len() { claim.reserve(list, wanted).map(|()| true) } else { Ok(false) }
}

/// What a worker needs in order to spill.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a, 'm, W> {
    pub(crate) known: &'a Known<'a, W>,
    pub(crate) meter: &'a Meter<'m>,
}

#[derive(Debug)]
pub(crate) struct Partitions<W> {
    pub(crate) buffers: [Buffer<W>; SHARDS],
    /// The oldest of each shard are first.
    pub(crate) spills: [Vec<Spill<W>>; SHARDS],
    /// Once closed, the shards that have any states.
    pub(crate) used: Bits,
    plan: Plan,
    scratch: Arc<dyn Scratch>,
    /// Where the spills go, from the first of a layer on.
    output: Option<Box<dyn BlockWriter>>,
    /// For the lists of spills.
    claim: Claim,
}

impl<W: Word> Partitions<W> {
    pub(crate) fn new(scratch: &Arc<dyn Scratch>, ledger: &Arc<Ledger>, plan: Plan) -> Self {
        let buffer = |_| Buffer { words: Vec::new(), groups: Vec::new(), claim: ledger.empty() };
        let (buffers, spills) = (std::array::from_fn(buffer), [const { Vec::new() }; SHARDS]);
        let (scratch, claim) = (Arc::clone(scratch), ledger.empty());
        Self { buffers, spills, used: Bits(0), plan, scratch, output: None, claim }
    }

    /// Adds a word, or returns false if [`make_room_for_word`](Self::make_room_for_word) must come first.
    #[inline(always)]
    pub(crate) fn try_add_word(&mut self, word: W) -> bool {
        let words = &mut self.buffers[Group::of(word).shard()].words;
        let has_room = words.len() < words.capacity();
        if has_room {
            // No processor follows 64 streams of writes by itself.
            raw::prefetch(words, words.len() + 128 / size_of::<W>());
            words.push(word);
        }
        has_room
    }

    pub(crate) fn make_room_for_word(
        &mut self,
        word: W,
        context: &Context<'_, '_, W>,
    ) -> Result<(), Stop> {
        let (shard, most) = (Group::of(word).shard(), self.plan.partition);
        let Buffer { words, claim, .. } = &mut self.buffers[shard];
        if !grow(words, claim, most)? {
            self.buffers[shard].sort();
            self.spill(shard, context)?;
            let Buffer { words, groups, claim } = &mut self.buffers[shard];
            claim.free(groups);
            grow(words, claim, most)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn add(
        &mut self,
        group: Group<W>,
        context: &Context<'_, '_, W>,
    ) -> Result<(), Stop> {
        let shard = group.shard();
        if self.buffers[shard].groups.len() == self.buffers[shard].groups.capacity() {
            self.make_room_for_group(shard, context)?;
        }
        self.buffers[shard].groups.push(group);
        Ok(())
    }

    /// Grows a full buffer, or else combines its repeats, or else spills it.
    #[cold]
    fn make_room_for_group(
        &mut self,
        shard: usize,
        context: &Context<'_, '_, W>,
    ) -> Result<(), Stop> {
        let (buffer, most) = (&mut self.buffers[shard], self.plan.partition);
        if grow(&mut buffer.groups, &mut buffer.claim, most)? {
            return Ok(());
        }
        buffer.sort();
        if 2 * buffer.groups.len() >= buffer.groups.capacity() {
            self.spill(shard, context)?;
            let Buffer { words, groups, claim } = &mut self.buffers[shard];
            claim.free(words);
            grow(groups, claim, most)?;
        }
        Ok(())
    }

    /// Sorts every buffer, and makes the spills readable.
    pub(crate) fn close(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        for (shard, (buffer, spills)) in self.buffers.iter_mut().zip(&self.spills).enumerate() {
            if buffer.len() + spills.len() > 0 {
                meter.poll()?;
                buffer.sort();
                self.used.insert(shard);
            }
        }
        self.output.take().map_or(Ok(()), |mut output| output.flush())
    }

    /// Empties a buffer that is sorted.
    fn spill(
        &mut self,
        shard: usize,
        &Context { known, meter }: &Context<'_, '_, W>,
    ) -> Result<(), Stop> {
        let (plan, scratch) = (&self.plan, &self.scratch);
        let (buffer, spills) = (&mut self.buffers[shard], &mut self.spills[shard]);
        if self.claim.bytes() == 0 {
            self.claim.set(plan.spill_bytes())?;
        }
        let known_bytes: u64 = known.segments(shard).map(Segment::bytes).sum();
        let is_worth_it = known_bytes <= MAX_KNOWN * buffer.claim.bytes() as u64;
        let known = (if is_worth_it { *known } else { Known::NONE }, shard);
        let output = self.output.get_or_insert_with(|| Arc::clone(scratch).writer(plan.buffer));
        let segment = spill(buffer.readers(plan), known, &mut **output, plan, meter)?;
        buffer.words.clear();
        buffer.groups.clear();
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
            let inputs = spills[first..].iter().map(|it| Reader::new(&it.segment, plan));
            let merged = spill(inputs, (Known::NONE, shard), &mut **output, plan, meter)?;
            spills.truncate(first);
            spills.extend(merged.map(|segment| Spill { segment, level: level.saturating_add(1) }));
        }
        self.output.take_if(|_| is_full(spills, meter)).map_or(Ok(()), |mut output| output.flush())
    }
}

/// Whether the newest spill has filled its volume.
fn is_full<W>(spills: &[Spill<W>], meter: &Meter<'_>) -> bool {
    matches!(spills.last(), Some(Spill { segment: Segment::Stored { range, .. }, .. }) if range.end >= meter.thresholds.full_file)
}
