//! A partition buffer of words and groups.

use super::group::Group;
use super::reader::Reader;
use crate::error::Stop;
use crate::limits::Claim;
use crate::raw;
use crate::state::Word;
use crate::store::sorted::blocks::{Bits, Plan};
use crate::store::sorted::runs::{Buffer, Context, Partitions};

/// A word on its own takes half the room of a group, and is sorted in half the time.
#[derive(Debug)]
pub struct Gathered<W> {
    pub(super) words: Vec<W>,
    pub(super) groups: Vec<Group<W>>,
}

impl<W> Default for Gathered<W> {
    fn default() -> Self {
        Self { words: Vec::new(), groups: Vec::new() }
    }
}

impl<W: Word> Gathered<W> {
    /// It must be sorted.
    pub(super) fn readers(&self, plan: &Plan) -> [Option<Reader<'_, W>>; 2] {
        let words = (!self.words.is_empty()).then(|| Reader::of_words(&self.words, plan));
        [words, (!self.groups.is_empty()).then(|| Reader::of(&self.groups))]
    }

    pub(super) fn sort(&mut self) {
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

impl<W: Word> Partitions<W> {
    /// Adds a word, or returns false if [`make_room_for_word`](Self::make_room_for_word) must come first.
    #[inline(always)]
    pub(crate) fn try_add_word(&mut self, word: W) -> bool {
        let words = &mut self.buffers[Group::of(word).shard()].records.words;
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
        let Buffer { records: Gathered { words, .. }, claim } = &mut self.buffers[shard];
        if !grow(words, claim, most)? {
            self.buffers[shard].records.sort();
            self.spill(shard, context)?;
            let Buffer { records: Gathered { words, groups }, claim } = &mut self.buffers[shard];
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
        if self.buffers[shard].records.groups.len() == self.buffers[shard].records.groups.capacity()
        {
            self.make_room_for_group(shard, context)?;
        }
        self.buffers[shard].records.groups.push(group);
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
        if grow(&mut buffer.records.groups, &mut buffer.claim, most)? {
            return Ok(());
        }
        buffer.records.sort();
        if 2 * buffer.records.groups.len() >= buffer.records.groups.capacity() {
            self.spill(shard, context)?;
            let Buffer { records: Gathered { words, groups }, claim } = &mut self.buffers[shard];
            claim.free(words);
            grow(groups, claim, most)?;
        }
        Ok(())
    }
}
