//! Splits a stream of UTF-8 into lines, whatever its line ends.

use std::io::{BufRead, Bytes};
use std::iter::Fuse;
use std::mem;

use super::error::ReadError;

const MAX_LINE_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: char = '\u{feff}';
const CTRL_Z: char = '\u{1a}';

pub(super) struct Lines<R> {
    bytes: Fuse<Bytes<R>>,
    after_cr: bool,
    after_ctrl_z: bool,
    /// The line last returned, from 1.
    number: u64,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self { bytes: input.bytes().fuse(), after_cr: false, after_ctrl_z: false, number: 0 }
    }

    /// The next line and its number.
    pub(super) fn next_line(&mut self) -> Result<Option<(u64, String)>, ReadError> {
        self.number += 1;
        let Some(bytes) = self.next_bytes()? else { return Ok(None) };
        // Digits in UTF-16 or UTF-32 are also valid UTF-8, with zero bytes between them.
        let Some(line) = str::from_utf8(&bytes).ok().filter(|line| !line.contains('\0')) else {
            return Err(ReadError::new(self.number, "not UTF-8 text; save the file as UTF-8"));
        };
        // Files that were joined end to end have a mark at the start of a later line.
        let line = line.trim_start_matches(BYTE_ORDER_MARK);
        let end = if self.after_ctrl_z { Some(0) } else { line.find(CTRL_Z) };
        self.after_ctrl_z = end.is_some();
        let (text, after_end) = line.split_at(end.unwrap_or(line.len()));
        if after_end.chars().any(|c| c != CTRL_Z && !c.is_whitespace()) {
            let cause = "text follows a Ctrl-Z, which must end the file";
            return Err(ReadError::new(self.number, cause));
        }
        Ok(Some((self.number, text.to_owned())))
    }

    /// The bytes before the next LF, CRLF or CR.
    fn next_bytes(&mut self) -> Result<Option<Vec<u8>>, ReadError> {
        let mut line = Vec::new();
        for byte in &mut self.bytes {
            let byte =
                byte.map_err(|it| ReadError::new(self.number, format!("cannot read: {it}")))?;
            let after_cr = mem::replace(&mut self.after_cr, byte == b'\r');
            match byte {
                b'\n' if after_cr => {}
                b'\n' | b'\r' => return Ok(Some(line)),
                _ if line.len() == MAX_LINE_BYTES => {
                    let cause = "longer than 1 MiB; put each board on lines of its own";
                    return Err(ReadError::new(self.number, cause));
                }
                _ => line.push(byte),
            }
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    }
}
