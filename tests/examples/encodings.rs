//! The encodings that the examples read, and those that they refuse.

use std::fs;

use crate::support::encodings::{utf_16, utf_32};
use crate::support::program::{output, refusal};

/// A command, its input and its output.
const RUNS: [(&str, &str, &str); 4] = [
    ("solitaire", "1 1 1 2 8 7 8 8\r\n1 2 1 3 8 7 8 8\r\n", "YES\n"),
    ("toy_grid", "1000 0000 0000 0000\r\n0000 1000 0000 0000\r\n", "1\n"),
    ("maze", "@>\r\n", "1 steps\nright 1\n"),
    ("word_ladder bär bar", "bär\r\nbar\r\n", "bär\nbar\n"),
];

#[test]
fn utf_16_with_a_mark_is_read_from_a_file_and_from_standard_input() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (line, text, answer) in RUNS {
        for bytes in utf_16(&format!("\u{feff}{text}")) {
            assert_eq!(output(line, &bytes), answer);
            fs::write(&file, bytes).unwrap();
            assert_eq!(output(&format!("{line} {}", file.path().display()), ""), answer);
        }
    }
}

#[test]
fn utf_32_and_utf_16_without_a_mark_are_refused() {
    for (line, text, _) in RUNS {
        for bytes in [utf_16(text), utf_32(text), utf_32(&format!("\u{feff}{text}"))].concat() {
            assert_eq!(refusal(line, bytes, "not UTF-8"), "");
        }
    }
}

#[test]
fn invalid_utf_8_is_refused_with_a_mark_and_without() {
    for (line, text, _) in RUNS {
        for mark in ["", "\u{feff}"] {
            refusal(line, [mark.as_bytes(), text.as_bytes(), b"\xe4\n"].concat(), "not UTF-8");
        }
    }
}
