//! Numbers as bytes. Each `take` moves past what it read, or returns `None` if it is malformed.

use crate::state::Word;

const MORE_BITS: u64 = 0x8080_8080_8080_8080;

/// Three steps turn 56 bits into eight groups of seven. Each leaves what its mask covers in place,
/// and moves the rest up by its number of bits.
const SPREAD: [(u64, u32); 3] =
    [(0x0000_0000_0fff_ffff, 4), (0x0000_3fff_0000_3fff, 2), (0x007f_007f_007f_007f, 1)];

/// The most bytes of a number.
pub(crate) const MAX_NUMBER_BYTES: usize = 19;

/// Writes `number` as LEB128: seven bits a byte, lowest first, with the top bit set if more follow.
/// Returns its length.
///
/// The length of a gap between sparse words is as good as random, so up to eight bytes are written,
/// and read, without a branch.
#[inline(always)]
pub(crate) fn write_number<W: Word>(out: &mut [u8], mut number: W) -> usize {
    if let short @ ..0x100_0000_0000_0000 = number.into() {
        let bytes =
            SPREAD.iter().fold(short as u64, |it, (mask, by)| it & mask | (it & !mask) << by);
        let last = (bytes | 1).ilog2() as usize / 8;
        out[..8].copy_from_slice(&(bytes | MORE_BITS & ((1 << (8 * last)) - 1)).to_le_bytes());
        return last + 1;
    }
    let mut last = 0;
    while number.into() >= 0x80 {
        out[last] = number.into() as u8 | 0x80;
        (number, last) = (W::narrow(number.into() >> 7), last + 1);
    }
    out[last] = number.into() as u8;
    last + 1
}

pub(crate) fn put_number<W: Word>(out: &mut Vec<u8>, number: W) {
    let mut bytes = [0; MAX_NUMBER_BYTES];
    let length = write_number(&mut bytes, number);
    out.extend(&bytes[..length]);
}

#[inline(always)]
pub(crate) fn take_number<W: Word>(bytes: &mut &[u8]) -> Option<W> {
    if let Some(word) = bytes.first_chunk().copied().map(u64::from_le_bytes)
        && let ends = !word & MORE_BITS
        && let last = ends.trailing_zeros() as usize / 8
        && last < 8.min(size_of::<W>() + 1)
    {
        *bytes = &bytes[last + 1..];
        let groups = word & (ends ^ (ends - 1)) & !MORE_BITS;
        let number =
            SPREAD.iter().rev().fold(groups, |it, (mask, by)| it & mask | (it & !mask) >> by);
        return Some(W::narrow(number.into()));
    }
    let mut byte = take_byte(bytes)?;
    let (mut number, mut shift) = (W::narrow((byte & 0x7f).into()), 0);
    while byte >= 0x80 {
        shift = Some(shift + 7).filter(|&shift| shift < 8 * size_of::<W>())?;
        byte = take_byte(bytes)?;
        number = W::narrow(number.into() | u128::from(byte & 0x7f) << shift);
    }
    Some(number)
}

#[inline]
pub(crate) fn take_byte(bytes: &mut &[u8]) -> Option<u8> {
    bytes.split_off_first().copied()
}

/// Reads eight bytes, lowest first.
#[inline]
pub(crate) fn take_u64(bytes: &mut &[u8]) -> Option<u64> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(u64::from_le_bytes(*first))
}

pub(crate) fn take_flag(bytes: &mut &[u8]) -> Option<bool> {
    take_byte(bytes).filter(|&byte| byte < 2).map(|byte| byte == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_are_plain_leb128() {
        for number in (0..128).flat_map(|bit| [1 << bit, (1 << bit) - 1, (u128::MAX / 5) >> bit]) {
            let groups = u128::max(number, 1).ilog2() / 7 + 1;
            let byte = |at| (number >> (7 * at)) as u8 & 0x7f | u8::from(at + 1 < groups) << 7;
            let mut out = Vec::new();
            put_number(&mut out, number);
            assert_eq!(out, Vec::from_iter((0..groups).map(byte)));
            for after in [&[][..], &[0xff; 9], &[0; 9]] {
                let bytes = &mut &[&out, after].concat()[..];
                assert_eq!((take_number(bytes), *bytes), (Some(number), after));
            }
        }
    }
}
