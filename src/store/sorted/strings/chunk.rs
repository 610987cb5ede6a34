//! A chunk is some front-coded records, compressed together and cut into ordinary blocks.

use lz4_flex::block::{compress_into, decompress_into, get_maximum_output_size};

use super::format::LONGEST;
use super::front::{HEADER, put_length, take_length};
use crate::error::Stop;
use crate::store::sorted::blocks::{BlockReader, BlockWriter, Lent, Plan};

/// A block's first byte says whether it begins a chunk.
const GOES_ON: u8 = 0;
const BEGINS: u8 = 1;

/// A chunk ends with the record that takes it to this many bytes. Twice as many compress 3% better, and
/// take every reader twice the memory.
const FULL: usize = 16 << 10;

/// The bytes of a chunk that is full.
pub(super) fn full(plan: &Plan) -> usize {
    (17 * plan.block).min(FULL)
}

pub(super) fn is_begun_by(block: &[u8]) -> bool {
    block.first() == Some(&BEGINS)
}

/// The start of a chunk's first block. If the two lengths are equal, the chunk is not compressed.
pub(super) fn header(plain: usize, packed: usize) -> Vec<u8> {
    let mut block = vec![BEGINS];
    put_length(plain, &mut block);
    put_length(packed, &mut block);
    block
}

/// Returns the offset after the chunk.
pub(super) fn write(plain: &[u8], output: &mut dyn BlockWriter, plan: &Plan) -> Result<u64, Stop> {
    let (mut packed, most) = (plan.allowance.list(), get_maximum_output_size(plain.len()));
    packed.fit(most)?;
    packed.resize(most, 0);
    let mut rest = match compress_into(plain, &mut packed) {
        Ok(length) if length < plain.len() => &packed[..length],
        _ => plain,
    };
    let (mut block, size) = (header(plain.len(), rest.len()), plan.block.max(32));
    loop {
        block
            .extend_from_slice(rest.split_off(..rest.len().min(size - block.len())).unwrap_or(&[]));
        let end = output.put(&block)?;
        if rest.is_empty() {
            return Ok(end);
        }
        block.clear();
        block.push(GOES_ON);
    }
}

/// Reads the chunk that the current block begins.
pub(super) fn read(
    blocks: &mut dyn BlockReader,
    plain: &mut Lent<u8>,
    plan: &Plan,
) -> Result<(), Stop> {
    let (length, size, first) = parse(blocks.block()).ok_or_else(|| blocks.malformed())?;
    let mut packed = plan.allowance.list();
    packed.fit(size)?;
    packed.extend_from_slice(first);
    while packed.len() < size {
        match blocks.advance()?.then(|| blocks.block()) {
            Some([GOES_ON, more @ ..]) if packed.len() + more.len() <= size => {
                packed.extend_from_slice(more);
            }
            _ => return Err(blocks.malformed()),
        }
    }
    if size == length {
        *plain = packed;
        return Ok(());
    }
    plain.fit(length)?;
    plain.resize(length, 0);
    match decompress_into(&packed, plain) {
        Ok(written) if written == length => Ok(()),
        _ => Err(blocks.malformed()),
    }
}

/// The two lengths in a first block, if a chunk can have them, and the rest of the block.
fn parse(block: &[u8]) -> Option<(usize, usize, &[u8])> {
    let mut rest = block.strip_prefix(&[BEGINS])?;
    let (plain, packed) = (take_length(&mut rest)?, take_length(&mut rest)?);
    let is_sound = (rest.len().max(1)..=plain).contains(&packed) && plain < FULL + HEADER + LONGEST;
    is_sound.then_some((plain, packed, rest))
}
