//! How every example opens its input and ends.

#![allow(dead_code, reason = "each example uses a part")]

use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::ExitCode;

/// Opens `file`, or standard input if there is none or it is `-`.
pub fn open(file: Option<&Path>) -> Result<Box<dyn BufRead>, String> {
    match file.filter(|path| *path != Path::new("-")) {
        None => Ok(Box::new(io::stdin().lock())),
        Some(path) if path.is_dir() => Err(format!("{} is a folder", path.display())),
        Some(path) => match File::open(path) {
            Ok(file) => Ok(Box::new(BufReader::new(file))),
            Err(error) => Err(format!("cannot open {}: {error}", path.display())),
        },
    }
}

/// The whole of a UTF-8 input, without a byte-order mark, and with `\n` for every line end.
pub fn read_text(file: Option<&Path>) -> Result<String, String> {
    let mut bytes = Vec::new();
    open(file)?.read_to_end(&mut bytes).map_err(|error| format!("cannot read: {error}"))?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or("the input is not UTF-8 text; save it as UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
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
