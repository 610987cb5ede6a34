//! A distance for each rank, in as few bits as the greatest needs.

use std::ops::Range;

use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{Line, Lines};
use crate::store::rank_set::WORD_BITS;

/// Each cell holds its distance plus one, or 0. Cells and their bytes go from the lowest bits up.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    lines: Lines,
    /// 4, 8, 16, 32 or 64.
    bits: u32,
    _claim: Claim,
}

impl Cells {
    /// The bits of a cell in a table with this number of `layers`.
    pub(crate) fn bits_for(layers: u64) -> u32 {
        (layers.max(8).ilog2() + 1).next_power_of_two()
    }

    /// The bytes that the cells of `size` ranks take.
    pub(crate) fn bytes_for(size: u64, bits: u32) -> Option<usize> {
        (u128::from(size) * u128::from(bits)).div_ceil(8).try_into().ok()
    }

    /// No rank has a distance yet. The cells of a whole word of a bitmap are there, also for the last.
    pub(crate) fn new(size: u64, bits: u32, meter: &Meter<'_>) -> Result<Self, Stop> {
        let bytes =
            size.checked_next_multiple_of(WORD_BITS).and_then(|it| Self::bytes_for(it, bits));
        let count = bytes.ok_or_else(|| meter.ledger.refusal())?.div_ceil(size_of::<Line>());
        let _claim = meter.ledger.claim(Lines::bytes_for(count))?;
        Ok(Self { lines: Lines::zeroed(count).ok_or(Stop::OutOfMemory)?, bits, _claim })
    }

    pub(crate) fn bits(&self) -> u32 {
        self.bits
    }

    #[inline(always)]
    pub(crate) fn bytes(&self) -> &[u8] {
        self.lines.as_flattened()
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        self.lines.as_flattened_mut()
    }

    #[inline(always)]
    pub(crate) fn distance(&self, rank: u64) -> Option<usize> {
        let (bytes, at) = (self.bytes(), usize::try_from(rank).ok()?);
        let cell = match self.bits {
            8 => (*bytes.get(at)?).into(),
            4 => (bytes.get(at / 2)? >> (at % 2 * 4) & 0xf).into(),
            _ => self.wide(at)?,
        };
        usize::checked_sub(cell, 1)
    }

    #[cold]
    fn wide(&self, at: usize) -> Option<usize> {
        let cell = self.bytes().chunks_exact(self.bits as usize / 8).nth(at)?;
        Some(cell.iter().rev().fold(0, |cell, &byte| cell << 8 | usize::from(byte)))
    }

    /// Each rank in these `bytes` whose distance lies outside `skipped`, with that distance. It passes
    /// over a line that has none in a few vector instructions.
    pub(crate) fn ranks_outside(
        &self,
        skipped: Range<usize>,
        bytes: Range<usize>,
    ) -> impl Iterator<Item = (u64, usize)> {
        let (first, end) = (skipped.start, skipped.end);
        let has_any = move |lines: &[Line]| {
            let bytes = lines.as_flattened();
            // The least distance, where an empty cell wraps round to the greatest, and the greatest cell.
            macro_rules! extremes {
                ($cells:expr, $cell:ty) => {{
                    let fold = |(least, most): ($cell, $cell), cell: $cell| {
                        (least.min(cell.wrapping_sub(1)), most.max(cell))
                    };
                    let (least, most) = $cells.fold((<$cell>::MAX, 0), fold);
                    usize::from(least) < first || usize::from(most) > end
                }};
            }
            match self.bits {
                4 => {
                    extremes!(bytes.iter().map(|it| it & 0xf), u8)
                        | extremes!(bytes.iter().map(|it| it >> 4), u8)
                }
                8 => extremes!(bytes.iter().copied(), u8),
                16 => extremes!(bytes.as_chunks().0.iter().map(|&it| u16::from_le_bytes(it)), u16),
                _ => bytes.iter().any(|&byte| byte != 0),
            }
        };
        let per_line = 8 * size_of::<Line>() as u64 / u64::from(self.bits);
        let lines = bytes.start / size_of::<Line>()..bytes.end.div_ceil(size_of::<Line>());
        let blocks = self.lines[lines.clone()].chunks(16).zip((lines.start as u64..).step_by(16));
        let lines = blocks.filter(move |(block, _)| has_any(block));
        let lines = lines.flat_map(|(block, first)| block.chunks(1).zip(first..));
        let lines = lines.filter(move |(line, _)| has_any(line));
        let ranks = lines.flat_map(move |(_, line)| line * per_line..(line + 1) * per_line);
        ranks.filter_map(move |rank| {
            Some((rank, self.distance(rank).filter(|it| !skipped.contains(it))?))
        })
    }

    /// The same distances in cells of twice the width.
    pub(super) fn widen(&mut self, size: u64, meter: &Meter<'_>) -> Result<(), Stop> {
        let mut wider = Self::new(size, 2 * self.bits, meter)?;
        let (old, new) = (self.bytes().chunks(1 << 16), wider.bytes_mut().chunks_mut(2 << 16));
        for (old, new) in old.zip(new) {
            meter.poll()?;
            if let width @ 1.. = self.bits as usize / 8 {
                let cells = old.chunks(width).zip(new.chunks_mut(2 * width));
                cells.for_each(|(old, new)| new[..width].copy_from_slice(old));
            } else {
                old.iter()
                    .zip(new.as_chunks_mut().0)
                    .for_each(|(old, new)| *new = [old & 0xf, old >> 4]);
            }
        }
        *self = wider;
        Ok(())
    }
}

/// Writes a depth into empty cells of `bits`.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub(super) bits: u32,
    pub(super) depth: u64,
}

impl Stamp {
    #[inline]
    pub(super) fn rank(self, cells: &mut [u8], rank: usize) {
        let (cell, width) = (self.depth + 1, self.bits as usize / 8);
        match width {
            0 => cells[rank / 2] |= (cell as u8) << (rank % 2 * 4),
            1 => cells[rank] = cell as u8,
            _ => cells[span(rank, width)].copy_from_slice(&cell.to_le_bytes()[..width]),
        }
    }

    /// Stamps each rank of a bitmap. Narrow cells go eight at a time, without a branch.
    pub(super) fn bitmap(self, cells: &mut [u8], words: &[usize]) {
        let each = cells.chunks_mut(size_of::<usize>() * self.bits as usize).zip(words);
        for (cells, &word) in each.filter(|&(_, &word)| word != 0) {
            match self.bits {
                4 => self.eights::<4>(cells, word),
                8 => self.eights::<8>(cells, word),
                _ => {
                    let mut rest = word;
                    while rest != 0 {
                        self.rank(cells, rest.trailing_zeros() as usize);
                        rest &= rest - 1;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn eights<const BITS: usize>(self, cells: &mut [u8], word: usize) {
        for (cells, byte) in cells.as_chunks_mut::<BITS>().0.iter_mut().zip(word.to_le_bytes()) {
            let stamps = const { &spread(BITS) }[usize::from(byte)] * (self.depth + 1);
            cells.iter_mut().zip(stamps.to_le_bytes()).for_each(|(cell, stamp)| *cell |= stamp);
        }
    }
}

fn span(at: usize, width: usize) -> Range<usize> {
    at * width..(at + 1) * width
}

/// For each byte, its bits, `apart` places from each other.
const fn spread(apart: usize) -> [u64; 256] {
    let (mut table, mut byte) = ([0; 256], 1);
    while byte < 256 {
        table[byte] = table[byte / 2] << apart | byte as u64 & 1;
        byte += 1;
    }
    table
}
