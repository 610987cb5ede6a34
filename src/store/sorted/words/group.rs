//! Up to 64 neighbouring words as one value. Everything that is sorted or stored is a group.

use crate::state::Word;
use crate::store::sorted::blocks::{
    Bits, MAX_NUMBER_BYTES, take_byte, take_number, take_u64, write_number,
};
use crate::store::sorted::runs::Stored;

/// The most bytes that [`Group::write`] writes. A key has six bits less than a word.
pub(crate) const MAX_GROUP_BYTES: usize = MAX_NUMBER_BYTES - 1 + 9;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Marks members that are given as a mask.
const MASK: u8 = 0x80;
/// Marks a listed member that is not the last.
const MORE: u8 = 0x40;

/// The words `64 * key + n`, for each bit `n` of `members`. It iterates over them upwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group<W> {
    pub(crate) key: W,
    pub(crate) members: u64,
}

impl<W: Word> Stored for W {
    type Item = Group<W>;
    type Key = W;
}

impl<W: Word> Group<W> {
    pub(crate) fn empty() -> Self {
        Self { key: W::narrow(0), members: 0 }
    }

    #[inline(always)]
    pub(crate) fn of(word: W) -> Self {
        Self { key: W::narrow(word.into() >> 6), members: 1 << (word.into() as u32 % 64) }
    }

    #[inline(always)]
    pub(crate) fn at(page: W, place: usize, members: u64) -> Self {
        Self { key: W::narrow(page.into() << 6 | place as u128), members }
    }

    /// A page is 64 groups, and so 4,096 words.
    #[inline(always)]
    pub(crate) fn page(self) -> W {
        W::narrow(self.key.into() >> 6)
    }

    /// The place of this group within its page.
    #[inline(always)]
    pub(crate) fn place(self) -> usize {
        self.key.into() as usize % 64
    }

    /// Part of the format: see `docs/disk-format.md`. A page lies in one shard, so that a word and
    /// its nearby neighbours are handled together.
    #[inline(always)]
    pub(crate) fn shard(self) -> usize {
        let folded = fold(self.page().into());
        ((folded ^ folded >> 32).wrapping_mul(GOLDEN) >> 58) as usize
    }

    /// Which of `count` processes keeps it. Part of the format, as the shard is, and independent of
    /// that, so that each process has every shard for its threads.
    #[inline(always)]
    pub(crate) fn owner(self, count: usize) -> usize {
        let spread = fold(self.page().into()).wrapping_mul(GOLDEN);
        ((((spread ^ spread >> 29).wrapping_mul(GOLDEN) >> 32) * count as u64) >> 32) as usize
    }

    /// A hash of the key, good in its top bits.
    #[inline(always)]
    pub(crate) fn hash(self) -> u64 {
        fold(self.key.into()).wrapping_mul(GOLDEN)
    }

    /// Writes a group that is not empty, as a step from the key `previous`, which it replaces.
    /// Returns its length.
    #[inline(always)]
    pub(crate) fn write(self, previous: &mut W, out: &mut [u8; MAX_GROUP_BYTES]) -> usize {
        let at = write_number(out, W::narrow(self.key.into().wrapping_sub((*previous).into())));
        *previous = self.key;
        // A list could be shorter up to eight, but is several times slower to write and to read.
        let after_first = self.members & self.members.wrapping_sub(1);
        if after_first & after_first.wrapping_sub(1) != 0 {
            out[at] = MASK;
            out[at + 1..at + 9].copy_from_slice(&self.members.to_le_bytes());
            return at + 9;
        }
        let is_pair = after_first != 0;
        out[at] = self.members.trailing_zeros() as u8 | if is_pair { MORE } else { 0 };
        out[at + 1] = after_first.trailing_zeros() as u8;
        at + 1 + usize::from(is_pair)
    }

    pub(crate) fn put(self, previous: &mut W, out: &mut Vec<u8>) {
        let mut bytes = [0; _];
        let length = self.write(previous, &mut bytes);
        out.extend(&bytes[..length]);
    }

    /// Undoes [`write`](Self::write).
    #[inline(always)]
    pub(crate) fn take(previous: &mut W, bytes: &mut &[u8]) -> Option<Self> {
        let key = W::narrow((*previous).into().wrapping_add(take_number::<W>(bytes)?.into()));
        *previous = key;
        let mut byte = take_byte(bytes)?;
        if byte == MASK {
            return Some(Self { key, members: take_u64(bytes)? });
        }
        let mut members = 1 << (byte % 64);
        while byte & MORE != 0 {
            byte = take_byte(bytes)?;
            members |= 1 << (byte % 64);
        }
        Some(Self { key, members })
    }
}

impl<W: Word> Iterator for Group<W> {
    type Item = W;

    #[inline(always)]
    fn next(&mut self) -> Option<W> {
        let mut members = Bits(self.members);
        let bit = members.next()?;
        self.members = members.0;
        Some(W::narrow(self.key.into() << 6 | bit as u128))
    }
}

#[inline(always)]
fn fold(wide: u128) -> u64 {
    wide as u64 ^ ((wide >> 64) as u64).wrapping_mul(GOLDEN)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Worked out from the formulas of `docs/disk-format.md`. Stored folders depend on them.
    #[test]
    fn shards_and_owners_are_those_of_the_format() {
        for (word, shard, owners) in [
            (0x1234_5678, 45, [0, 190]),
            (0xfedc_ba98_7654_3210, 51, [1, 570]),
            (0xfedc_ba98_7654_3210_0123_4567_89ab_cdef, 45, [2, 979]),
            (u128::MAX, 36, [0, 283]),
        ] {
            assert_eq!(Group::of(word).shard(), shard);
            assert_eq!([3, 1024].map(|count| Group::of(word).owner(count)), owners);
        }
    }
}
