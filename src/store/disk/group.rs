//! Up to 64 neighbouring words as one value. Everything that is sorted or stored is a group.

use super::bytes::{put_number, take_byte, take_number, take_u64};
use crate::state::Word;

/// The most bytes that [`Group::put`] writes.
pub(super) const MAX_GROUP_BYTES: usize = 27;

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// Marks members that are given as a mask.
const MASK: u8 = 0x80;
/// Marks a listed member that is not the last.
const MORE: u8 = 0x40;

/// The words `64 * key + n`, for each bit `n` of `members`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Group<W> {
    pub(super) key: W,
    pub(super) members: u64,
}

impl<W: Word> Group<W> {
    pub(super) fn empty() -> Self {
        Self { key: W::narrow(0), members: 0 }
    }

    #[inline(always)]
    pub(super) fn of(word: W) -> Self {
        Self { key: W::narrow(word.into() >> 6), members: 1 << (word.into() as u32 % 64) }
    }

    #[inline(always)]
    pub(super) fn at(page: W, place: usize, members: u64) -> Self {
        Self { key: W::narrow(page.into() << 6 | place as u128), members }
    }

    /// A page is 64 groups, and so 4,096 words.
    #[inline(always)]
    pub(super) fn page(self) -> W {
        W::narrow(self.key.into() >> 6)
    }

    /// The place of this group within its page.
    #[inline(always)]
    pub(super) fn place(self) -> usize {
        self.key.into() as usize % 64
    }

    #[inline]
    pub(super) fn states(self) -> u64 {
        self.members.count_ones().into()
    }

    /// Removes the least word.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<W> {
        let bit = self.members.trailing_zeros();
        self.members &= self.members.checked_sub(1)?;
        Some(W::narrow(self.key.into() << 6 | u128::from(bit)))
    }

    /// Part of the format: see `docs/disk-format.md`. A page lies in one shard, so that a word and
    /// its nearby neighbours are handled together.
    #[inline]
    pub(super) fn shard(self) -> u8 {
        let folded = fold(self.page().into());
        ((folded ^ folded >> 32).wrapping_mul(GOLDEN) >> 58) as u8
    }

    /// A hash of the key, good in its top bits.
    #[inline(always)]
    pub(super) fn hash(self) -> u64 {
        fold(self.key.into()).wrapping_mul(GOLDEN)
    }

    /// Appends a group that is not empty, after one whose key was `previous`.
    #[inline]
    pub(super) fn put(mut self, previous: W, out: &mut Vec<u8>) {
        put_number(out, W::narrow(self.key.into() - previous.into()));
        // A list could be shorter up to eight, but is several times slower to write and to read.
        let after_first = self.members & self.members.wrapping_sub(1);
        if after_first & after_first.wrapping_sub(1) != 0 {
            out.push(MASK);
            return out.extend(self.members.to_le_bytes());
        }
        while self.members != 0 {
            let bit = self.members.trailing_zeros() as u8;
            self.members &= self.members - 1;
            out.push(if self.members == 0 { bit } else { bit | MORE });
        }
    }

    #[inline(always)]
    pub(super) fn take(previous: W, bytes: &mut &[u8]) -> Option<Self> {
        let key = W::narrow(previous.into().wrapping_add(take_number::<W>(bytes)?.into()));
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

/// The places that have a bit in `mask`, from the lowest.
#[inline(always)]
pub(super) fn places_in(mask: u64) -> impl Iterator<Item = usize> {
    let mut group = Group { key: 0_u32, members: mask };
    std::iter::from_fn(move || group.pop()).map(|place| place as usize % 64)
}

#[inline(always)]
fn fold(wide: u128) -> u64 {
    wide as u64 ^ ((wide >> 64) as u64).wrapping_mul(GOLDEN)
}
