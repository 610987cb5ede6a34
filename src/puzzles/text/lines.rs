//! Splits a stream into lines, whatever its encoding and line ends.

use std::collections::VecDeque;
use std::io::{BufRead, Bytes};

use super::read_error::{Fault, ReadError};

const MAX_LINE_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';
const CTRL_Z: char = '\u{1a}';

#[derive(Clone, Copy)]
struct Encoding {
    name: &'static str,
    unit_bytes: usize,
    big_endian: bool,
}

impl Encoding {
    /// Without a byte-order mark, the zero bytes of the first character, which is ASCII, tell.
    fn of(first_bytes: &[u8]) -> Self {
        let (name, unit_bytes, big_endian) = match first_bytes {
            [0xff, 0xfe, 0, 0] | [1..=0x7f, 0, 0, 0] => ("UTF-32", 4, false),
            [0, 0, 0xfe, 0xff] | [0, 0, 0, 1..=0x7f] => ("UTF-32", 4, true),
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => ("UTF-16", 2, false),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => ("UTF-16", 2, true),
            _ => ("UTF-8", 1, false),
        };
        Self { name, unit_bytes, big_endian }
    }

    fn decode(self, units: &[u32]) -> Option<String> {
        let units = units.iter().copied();
        match self.unit_bytes {
            1 => String::from_utf8(units.map(|unit| unit as u8).collect()).ok(),
            2 => char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok).collect(),
            _ => units.map(char::from_u32).collect(),
        }
    }
}

pub(super) struct Lines<R> {
    bytes: std::iter::Fuse<Bytes<R>>,
    /// Bytes that were read to tell the encoding.
    peeked: VecDeque<u8>,
    encoding: Option<Encoding>,
    units: Vec<u32>,
    after_cr: bool,
    after_ctrl_z: bool,
    /// The line last returned, from 1.
    number: u64,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            bytes: input.bytes().fuse(),
            peeked: VecDeque::new(),
            encoding: None,
            units: Vec::new(),
            after_cr: false,
            after_ctrl_z: false,
            number: 0,
        }
    }

    /// The next line and its number.
    pub(super) fn next_line(&mut self) -> Result<Option<(u64, String)>, ReadError> {
        self.number += 1;
        let line = self.read_line().map_err(|fault| fault.on_line(self.number))?;
        Ok(line.map(|text| (self.number, text)))
    }

    fn read_line(&mut self) -> Result<Option<String>, Fault> {
        let encoding = self.encoding()?;
        self.units.clear();
        loop {
            let Some(unit) = self.read_unit(encoding)? else {
                if self.units.is_empty() {
                    return Ok(None);
                }
                break;
            };
            let after_cr = std::mem::replace(&mut self.after_cr, unit == u32::from('\r'));
            match char::from_u32(unit) {
                Some('\n') if after_cr => {}
                Some('\n' | '\r') => break,
                _ if self.units.len() * encoding.unit_bytes == MAX_LINE_BYTES => {
                    return Err(Fault::LongLine);
                }
                _ => self.units.push(unit),
            }
        }
        let line = encoding.decode(&self.units).ok_or(Fault::Encoding(encoding.name))?;
        // Files that were joined end to end have a mark at the start of a later line.
        let line = line.trim_start_matches(BYTE_ORDER_MARK);
        let end = if self.after_ctrl_z { Some(0) } else { line.find(CTRL_Z) };
        self.after_ctrl_z = end.is_some();
        let (text, after_end) = line.split_at(end.unwrap_or(line.len()));
        if after_end.chars().any(|c| c != CTRL_Z && !c.is_whitespace()) {
            return Err(Fault::TextAfterEnd);
        }
        Ok(Some(text.to_owned()))
    }

    fn encoding(&mut self) -> Result<Encoding, Fault> {
        if let Some(encoding) = self.encoding {
            return Ok(encoding);
        }
        self.peeked = self.bytes.by_ref().take(4).collect::<Result<_, _>>().map_err(Fault::Io)?;
        Ok(*self.encoding.insert(Encoding::of(self.peeked.make_contiguous())))
    }

    fn read_unit(&mut self, encoding: Encoding) -> Result<Option<u32>, Fault> {
        let mut unit = 0;
        for count in 0..encoding.unit_bytes {
            let byte = self.peeked.pop_front().map(Ok).or_else(|| self.bytes.next());
            match byte.transpose().map_err(Fault::Io)? {
                Some(byte) if encoding.big_endian => unit = unit << 8 | u32::from(byte),
                Some(byte) => unit |= u32::from(byte) << (8 * count),
                // A closing Ctrl-Z is one byte even in a file of wider units.
                None if count == 0 || (count == 1 && unit == u32::from(CTRL_Z)) => return Ok(None),
                None => return Err(Fault::Encoding(encoding.name)),
            }
        }
        Ok(Some(unit))
    }
}
