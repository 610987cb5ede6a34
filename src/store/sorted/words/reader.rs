//! A stream of groups in order of key, each key once, a batch at a time.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hint::select_unpredictable;

use super::decoder::Decoder;
use super::group::Group;
use crate::error::Stop;
use crate::state::Word;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::runs::Segment;

#[derive(Debug)]
pub(crate) struct Reader<'a, W: Word> {
    batch: Cow<'a, [Group<W>]>,
    /// The part of it that has not been passed.
    next: usize,
    end: usize,
    /// The most groups in a batch that comes from `source`.
    most: usize,
    source: Source<'a, W>,
}

/// Where later batches come from.
#[derive(Debug)]
enum Source<'a, W: Word> {
    Nothing,
    Blocks(Decoder<'a, W>),
    /// In order, with repeats.
    Words(&'a [W]),
    Union(Box<[Reader<'a, W>; 2]>),
}

impl<'a, W: Word> Reader<'a, W> {
    pub(crate) fn of(groups: &'a [Group<W>]) -> Self {
        Self { batch: groups.into(), next: 0, end: groups.len(), most: 0, source: Source::Nothing }
    }

    pub(crate) fn of_words(words: &'a [W], plan: &Plan) -> Self {
        Self { most: plan.batch.min(words.len()), source: Source::Words(words), ..Self::of(&[]) }
    }

    pub(crate) fn new(segment: &'a Segment<W>, plan: &Plan) -> Self {
        match segment {
            Segment::Inline(groups) => Self::of(groups),
            Segment::Stored { volume, range, index } => {
                let decoder = Decoder::new(volume, range, index.as_deref(), plan.buffer);
                Self { most: plan.batch, source: Source::Blocks(decoder), ..Self::of(&[]) }
            }
        }
    }

    /// A balanced tree of two-way merges.
    pub(crate) fn union(mut readers: impl Iterator<Item = Self>, plan: &Plan) -> Self {
        let Some(first) = readers.next() else { return Self::of(&[]) };
        let mut rest = VecDeque::from_iter(readers);
        let mut last = first;
        while let Some(other) = rest.pop_front() {
            let source = Source::Union(Box::new([last, other]));
            rest.push_back(Self { most: plan.batch, source, ..Self::of(&[]) });
            last = rest.pop_front().expect("one was just added");
        }
        last
    }

    /// The next groups, which are none only at the end. They stay until [`pass`](Self::pass).
    #[inline]
    pub(crate) fn peek(&mut self) -> Result<&[Group<W>], Stop> {
        self.peek_from(W::narrow(0), &mut 0)
    }

    /// As [`peek`](Self::peek), but if a batch has to be read, keys below `wanted` may be skipped.
    /// `steps` counts the steps of the search for it.
    #[inline]
    pub(crate) fn peek_from(&mut self, wanted: W, steps: &mut u32) -> Result<&[Group<W>], Stop> {
        if self.next == self.end {
            self.refill(wanted, steps)?;
        }
        Ok(&self.batch[self.next..self.end])
    }

    #[inline]
    pub(crate) fn pass(&mut self, count: usize) {
        self.next += count;
    }

    /// Takes the next groups, `most` at most, which are none only at the end.
    #[inline]
    pub(crate) fn take(&mut self, most: usize) -> Result<&[Group<W>], Stop> {
        let count = self.peek()?.len().min(most);
        self.next += count;
        Ok(&self.batch[self.next - count..self.next])
    }

    #[inline(never)]
    fn refill(&mut self, wanted: W, steps: &mut u32) -> Result<(), Stop> {
        if let Source::Nothing | Source::Words([]) = self.source {
            return Ok(());
        }
        let batch = self.batch.to_mut();
        batch.try_reserve_exact(self.most - batch.len())?;
        batch.resize(self.most, Group::empty());
        self.end = match &mut self.source {
            Source::Nothing => 0,
            Source::Blocks(decoder) => decoder.decode(batch, wanted, steps)?,
            Source::Words(words) => group_words(words, batch),
            Source::Union(readers) => unite(readers, batch)?,
        };
        self.next = 0;
        Ok(())
    }
}

/// Takes some of `words`, of which there is one at least, and returns the number of their groups.
fn group_words<W: Word>(words: &mut &[W], batch: &mut [Group<W>]) -> usize {
    let mut end = batch.len().min(words.len());
    let last = Group::of(words[end - 1]).key;
    end += words[end..].iter().take_while(|&&word| Group::of(word).key == last).count();
    let (mut open, mut at) = (Group::of(words[0]), 0);
    for group in words[..end].iter().map(|&word| Group::of(word)) {
        let is_same = group.key == open.key;
        open = Group {
            members: select_unpredictable(is_same, open.members, 0) | group.members,
            ..group
        };
        at += usize::from(!is_same);
        batch[at] = open;
    }
    *words = &words[end..];
    at + 1
}

/// Fills `batch` from two readers, and returns the number of groups. Which of them has the lower key
/// is as good as random, so the loop does not branch on that.
fn unite<W: Word>(
    [left, right]: &mut [Reader<'_, W>; 2],
    batch: &mut [Group<W>],
) -> Result<usize, Stop> {
    let mut count = 0;
    while count < batch.len() {
        let (lefts, rights, room) = (left.peek()?, right.peek()?, &mut batch[count..]);
        let (mut at_left, mut at_right) = (0, 0);
        if lefts.is_empty() || rights.is_empty() {
            let (rest, at) =
                if lefts.is_empty() { (rights, &mut at_right) } else { (lefts, &mut at_left) };
            *at = rest.len().min(room.len());
            room[..*at].copy_from_slice(&rest[..*at]);
            if *at == 0 {
                break;
            }
            count += *at;
        }
        for slot in room {
            let (Some(one), Some(other)) = (lefts.get(at_left), rights.get(at_right)) else {
                break;
            };
            let (is_left, is_right) = (one.key <= other.key, other.key <= one.key);
            let members = select_unpredictable(is_left, one.members, 0)
                | select_unpredictable(is_right, other.members, 0);
            *slot = Group { key: select_unpredictable(is_left, one.key, other.key), members };
            (at_left, at_right) =
                (at_left + usize::from(is_left), at_right + usize::from(is_right));
            count += 1;
        }
        left.pass(at_left);
        right.pass(at_right);
    }
    Ok(count)
}
