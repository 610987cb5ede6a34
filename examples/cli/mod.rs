//! How every example opens its input and ends.

#![allow(dead_code, reason = "each example uses a part")]

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most that is read whole.
const MAX_TEXT_MIB: u64 = 16;

pub const OUT_OF_MEMORY: &str = "out of memory; the input is too large for this process";

/// Opens `file`, or standard input if there is none or it is `-`, and drops its byte-order mark.
///
/// UTF-16 with a mark comes out as UTF-8. All else passes unchanged, so the caller must refuse what is
/// not UTF-8.
pub fn open(file: Option<&Path>) -> Result<Box<dyn BufRead>, String> {
    let input: Box<dyn Read> = match file.filter(|path| *path != Path::new("-")) {
        None => Box::new(io::stdin().lock()),
        Some(path) if path.is_dir() => return Err(format!("{} is a folder", path.display())),
        Some(path) => match File::open(path) {
            Ok(file) => Box::new(file),
            Err(error) => return Err(format!("cannot open {}: {error}", path.display())),
        },
    };
    // Without `utf8_passthru`, invalid bytes after a UTF-8 mark would be replaced in silence.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    Ok(Box::new(BufReader::new(text)))
}

/// The whole of an input, with `\n` for every line end.
pub fn read_text(file: Option<&Path>) -> Result<String, String> {
    let (mut bytes, limit) = (Vec::new(), MAX_TEXT_MIB << 20);
    let mut input = open(file)?;
    let read = input.by_ref().take(limit).read_to_end(&mut bytes);
    let is_longer =
        read.and_then(|count| Ok(count as u64 == limit && !input.fill_buf()?.is_empty()));
    if is_longer.map_err(|error| format!("cannot read: {error}"))? {
        return Err(format!(
            "the input is over {MAX_TEXT_MIB} MiB, the most that this program reads"
        ));
    }
    // In place, as there may be no room for a copy.
    let mut previous = 0;
    bytes.retain_mut(|byte| {
        let is_second_half = (std::mem::replace(&mut previous, *byte), *byte) == (b'\r', b'\n');
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !is_second_half
    });
    bytes.shrink_to_fit();
    // ASCII in UTF-32, or in UTF-16 without a mark, is also valid UTF-8, with zero bytes between.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    Ok(text.ok_or("the input is not UTF-8 text; save it as UTF-8")?)
}

/// The lines of `text`. Their list can take many times the memory of the text itself.
pub fn lines(text: &str) -> Result<Vec<&str>, &'static str> {
    let mut lines = Vec::new();
    lines.try_reserve_exact(text.lines().count()).map_err(|_| OUT_OF_MEMORY)?;
    lines.extend(text.lines());
    Ok(lines)
}

/// Reports an error and gives status 1. A closed pipe is no error: the reader has all it wants.
pub fn finish(result: Result<(), Box<dyn Error>>) -> ExitCode {
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            // There is nowhere left to report a failure to write this.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
