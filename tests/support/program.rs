//! Runs an example.

use std::io::Write;
use std::process::{Command, Stdio};

use super::cargo::built;

/// `line` is the example's name, or the path of a program, and its arguments.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(match words.next().unwrap() {
        path if path.contains(std::path::is_separator) => path.into(),
        name => built(name),
    });
    command.env_remove("STATEWAVE_SECRET");
    command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn run(line: &str, input: impl AsRef<[u8]>) -> Run {
    let mut child = command(line).spawn().unwrap();
    // A program that refuses its arguments does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), out, err }
}

/// The output of a run that must succeed and say nothing else.
#[track_caller]
pub fn output(line: &str, input: impl AsRef<[u8]>) -> String {
    let run = run(line, input);
    assert_eq!((run.status, run.err.as_str()), (Some(0), ""), "{line}");
    run.out
}

/// Checks that a run is refused with a message that holds `cause`, and returns its output.
#[track_caller]
pub fn refusal(line: &str, input: impl AsRef<[u8]>, cause: &str) -> String {
    let run = run(line, input);
    assert!(matches!(run.status, Some(1 | 2)) && run.err.contains(cause), "{line}: {run:?}");
    run.out
}
