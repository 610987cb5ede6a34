//! Front coding: each record of a sorted list leaves out what it shares with the one before.

use crate::store::sorted::blocks::take_number;

/// The most bytes that come before those of a record.
pub(super) const HEADER: usize = 6;

/// The length of the longest common prefix.
#[inline]
pub(super) fn common(one: &[u8], other: &[u8]) -> usize {
    let words = one.as_chunks().0.iter().zip(other.as_chunks().0);
    let mut length = 0;
    for (&one, &other) in words {
        match u64::from_le_bytes(one) ^ u64::from_le_bytes(other) {
            0 => length += 8,
            different => return length + different.trailing_zeros() as usize / 8,
        }
    }
    length + one[length..].iter().zip(&other[length..]).take_while(|(a, b)| a == b).count()
}

/// Writes a record that has `shared` bytes in common with the one before. `out` must have room.
#[inline]
pub(super) fn put(record: &[u8], shared: usize, out: &mut Vec<u8>) {
    put_length(record.len(), out);
    put_length(shared, out);
    out.extend_from_slice(&record[shared..]);
}

/// Undoes [`put`]: returns the number of shared bytes, and the others.
#[inline(always)]
pub(super) fn take<'a>(bytes: &mut &'a [u8]) -> Option<(usize, &'a [u8])> {
    let (length, shared) = (take_length(bytes)?, take_length(bytes)?);
    Some((shared, bytes.split_off(..length.checked_sub(shared)?)?))
}

/// As `put_number`, but quicker where nearly all take one byte.
#[inline(always)]
pub(super) fn put_length(mut length: usize, out: &mut Vec<u8>) {
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
}

#[inline(always)]
pub(super) fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    match bytes.split_first()? {
        (&short @ ..0x80, rest) => {
            *bytes = rest;
            Some(short.into())
        }
        _ => take_number::<u32>(bytes).map(|length| length as usize),
    }
}

/// Reads a record that follows its length, and shares nothing.
#[inline(always)]
pub(super) fn take_record<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = take_length(bytes)?;
    bytes.split_off(..length)
}

/// Eight bytes from `at` on, padded with zeros, as a number that sorts as they do.
#[inline(always)]
pub(super) fn word_at(record: &[u8], at: usize) -> u64 {
    let rest = record.get(at..).unwrap_or(&[]);
    match (rest.first_chunk(), record.last_chunk()) {
        (Some(&word), _) => u64::from_be_bytes(word),
        (None, Some(&last)) => u64::from_be_bytes(last).unbounded_shl(64 - 8 * rest.len() as u32),
        _ => rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}
