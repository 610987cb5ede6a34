//! Files of cases, as people save them and as they break them.

use std::io::{self, BufReader, Read};

use fastrand::Rng;
use statewave::puzzles::{ReadError, Solitaire, ToyGrid};

use crate::support::encodings::{utf_16, utf_32};

const TOYS: &str = "1100\n0000\n0110\n0001\n\n0011\n1000\n0100\n0010\n\n\
                    1000\n0000\n0000\n0000\n\n0000\n0000\n0000\n0001\n";
const PEGS: &str = "1 2 3 4 5 6 7 8\n8 1 7 2 6 3 5 4\n1 1 1 2 2 1 2 2\n7 7 7 8 8 7 8 8\n";

/// The cases as text, and the error that ended them.
type Reading = (Vec<String>, Option<String>);

fn collect<B: ToString>(cases: impl Iterator<Item = Result<(B, B), ReadError>>) -> Reading {
    let (mut read, mut error) = (Vec::new(), None);
    for case in cases {
        assert_eq!(error, None, "something followed an error");
        match case {
            Ok((start, goal)) => read.push(start.to_string() + " / " + &goal.to_string()),
            Err(refusal) => error = Some(refusal.to_string()),
        }
    }
    (read, error)
}

/// A buffer of one byte splits every character and every line end.
fn toys(bytes: &[u8]) -> Reading {
    collect(ToyGrid::read_cases(BufReader::with_capacity(1, bytes)))
}

fn pegs(bytes: &[u8]) -> Reading {
    collect(Solitaire::read_cases(BufReader::with_capacity(1, bytes)))
}

/// With a byte-order mark and without.
fn markings(text: &str) -> [Vec<u8>; 2] {
    [text.into(), format!("\u{feff}{text}").into()]
}

fn savings(text: &str) -> Vec<Vec<u8>> {
    let layouts = [
        text.to_owned(),
        text.trim_end().to_owned(),
        text.replace("\n\n", "\n"),
        text.replace('\n', "\n\n"),
        text.replace('\n', " \t\n\u{a0}"),
        text.replace(' ', "\t"),
        text.replace('\n', " "),
        format!("\n \n{text}\n\n"),
        format!("{text}\u{1a}"),
        format!("{}\u{1a}\n", text.trim_end()),
    ];
    let line_ends =
        |text: String| ["\n", "\r\n", "\r", "\r\r\n"].map(|end| text.replace('\n', end));
    layouts.into_iter().flat_map(line_ends).flat_map(|it| markings(&it)).collect()
}

#[test]
fn toy_files_read_alike_however_they_are_saved() {
    let cases =
        ["1100 0000 0110 0001 / 0011 1000 0100 0010", "1000 0000 0000 0000 / 0000 0000 0000 0001"];
    let spaced = TOYS.replace('0', "0 ").replace('1', "1 ");
    let stray_blank = TOYS.replace("\n\n", "\n").replacen('\n', "\n\n", 1);
    for file in [TOYS, &spaced, &stray_blank].into_iter().flat_map(savings) {
        assert_eq!(toys(&file), (cases.map(String::from).into(), None), "{file:?}");
    }
}

#[test]
fn solitaire_files_read_alike_however_they_are_saved() {
    let cases = ["1 2 3 4 5 6 7 8 / 5 4 6 3 7 2 8 1", "1 1 1 2 2 1 2 2 / 7 7 7 8 8 7 8 8"];
    let in_brackets = PEGS.replacen("1 2 3 4 5 6 7 8", "[(1,2), (3,4), (5, 6),{7,8}]", 1);
    let a_peg_a_line = PEGS.replacen("1 2 3 4 5 6 7 8", "1 2\n3 4\n5 6\n7 8", 1);
    let mut files: Vec<_> =
        [PEGS, &PEGS.replace(' ', ","), &in_brackets, &a_peg_a_line].map(savings).concat();
    files.extend(markings(&format!("\n2\r\n\r\n{PEGS}")));
    for file in files {
        assert_eq!(pegs(&file), (cases.map(String::from).into(), None), "{file:?}");
    }
    assert_eq!(pegs(b"0\n"), (vec![], None));
}

#[test]
fn files_joined_end_to_end_keep_their_marks() {
    let (cases, error) = pegs(format!("\u{feff}{PEGS}\u{feff}{PEGS}").as_bytes());
    assert_eq!((cases.len(), error), (4, None));
}

#[track_caller]
fn assert_refused((cases, error): Reading, answered: usize, message: &str) {
    let error = error.expect("the file was accepted");
    assert!(error.starts_with(message), "{error}");
    assert_eq!(cases.len(), answered, "{error}");
}

#[test]
fn a_broken_toy_file_is_refused_at_its_line() {
    for (old, new, answered, message) in [
        (TOYS, "", 0, "line 1: no cases"),
        (TOYS, " \n\n", 0, "line 1: no cases"),
        ("0110", "0120", 0, "line 3: found '2'"),
        ("0110", "0,1,1,0", 0, "line 3: found ','"),
        ("1100\n0000", "11000\n000", 0, "line 1: a row has 4 digits, but this has 5"),
        ("1100\n0000", "110\n00000", 0, "line 1: a row has 4 digits, but this has 3"),
        ("1100\n0000", "1100 0000", 0, "line 1: a row has 4 digits, but this has 8"),
        ("0110\n", "", 0, "line 3: a board has 16 digits, but this has 12"),
        ("0110\n", "0110\n0110\n", 0, "line 5: a board has 16 digits, but this has 4"),
        ("0000\n0001\n", "0000\n", 1, "line 18: a board has 16 digits, but this has 12"),
        ("\n0000\n0000\n0000\n0001\n", "\n", 1, "line 14: the input ends after this start"),
        ("0000\n0001\n", "0000\n0001\n\u{1a}\n1", 2, "line 21: text follows a Ctrl-Z"),
    ] {
        assert_refused(toys(TOYS.replacen(old, new, 1).as_bytes()), answered, message);
    }
}

#[test]
fn a_broken_solitaire_file_is_refused_at_its_line() {
    for (old, new, answered, message) in [
        ("8 1", "9 1", 0, "line 2: row 9 is off the board"),
        ("8 1", "8 0", 0, "line 2: column 0 is off the board"),
        ("8 1", "8 99999999999999999999999", 0, "line 2: column 99999999999999999999… is off"),
        ("8 1", "8 -1", 0, "line 2: found '-'"),
        ("8 1", "8.1", 0, "line 2: found '.'"),
        ("8 1", "5 4", 0, "line 2: two pieces stand on (5,4)"),
        ("8 1", "8", 0, "line 2: a board has 8 numbers, but this has 7"),
        ("8\n8 1", "8 8\n1", 0, "line 1: a board has 8 numbers, but this has 9"),
        ("7 8 8\n", "7\n", 1, "line 4: a board has 8 numbers, but this has 6"),
        ("7 8 8\n", "7 8 8\nend", 2, "line 5: found 'e'"),
        ("", "3\n", 2, "line 1: the count of cases is 3, but the input holds 2"),
        ("", "1\n", 1, "line 4: this is past the last case"),
        ("", "99999999999999999999\n", 0, "line 1: this count of cases is too large"),
    ] {
        assert_refused(pegs(PEGS.replacen(old, new, 1).as_bytes()), answered, message);
    }
}

#[test]
fn what_is_not_utf_8_is_refused_as_such() {
    assert_refused(pegs(&[PEGS.as_bytes(), b"\xff\n"].concat()), 2, "line 5: not UTF-8");
    for mark in ["", "\u{feff}"] {
        let saved = |text| {
            let text = format!("{mark}{text}");
            [utf_16(&text), utf_32(&text)].concat()
        };
        for (toy_file, peg_file) in saved(TOYS).iter().zip(saved(PEGS)) {
            assert_refused(toys(toy_file), 0, "line 1: not UTF-8");
            assert_refused(pegs(&peg_file), 0, "line 1: not UTF-8");
        }
    }
}

#[test]
fn a_missing_row_never_shifts_later_cases_into_answers() {
    for cases in [1, 5000] {
        let file = TOYS.replacen("0110\n", "", 1) + &format!("\n{TOYS}").repeat(cases);
        assert_refused(toys(file.as_bytes()), 0, "line 3: a board has 16 digits");
    }
}

/// Repeats its bytes for ever.
struct Endless(std::iter::Cycle<std::str::Bytes<'static>>);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        buffer.fill_with(|| self.0.next().unwrap());
        Ok(buffer.len())
    }
}

fn endless(text: &'static str) -> BufReader<Endless> {
    BufReader::new(Endless(text.bytes().cycle()))
}

#[test]
fn input_is_streamed() {
    assert_eq!(Solitaire::read_cases(endless(PEGS)).take(10_000).flatten().count(), 10_000);
    let in_doubt = "0000\n\n".as_bytes().chain(endless("0000\n"));
    assert_eq!(ToyGrid::read_cases(in_doubt).take(10_000).flatten().count(), 10_000);
}

#[test]
fn a_line_may_be_one_mebibyte_and_no_more() {
    assert_refused(collect(ToyGrid::read_cases(endless(" "))), 0, "line 1: longer than 1 MiB");
    let padded = |bytes: usize| " ".repeat(bytes - "1100".len()) + TOYS;
    assert_eq!(toys(padded(1 << 20).as_bytes()), toys(TOYS.as_bytes()));
    assert_refused(toys(padded((1 << 20) + 1).as_bytes()), 0, "line 1: longer than 1 MiB");
}

#[test]
fn a_failed_read_is_reported() {
    struct Broken;

    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("unplugged"))
        }
    }

    let cases = Solitaire::read_cases(BufReader::new(PEGS.as_bytes().chain(Broken)));
    assert_refused(collect(cases), 2, "line 5: cannot read: unplugged");
}

#[test]
fn arbitrary_bytes_give_cases_or_an_error_with_a_line() {
    let mut random = Rng::with_seed(1);
    let seeds = [markings(TOYS), markings(PEGS), markings("")].concat();
    for _ in 0..20_000 {
        let mut bytes = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..=random.usize(..12) {
            let likely = b"0118 \n\r\x1a\0\xff\xfe,";
            let byte = [random.u8(..), likely[random.usize(..likely.len())]][random.usize(..2)];
            let at = random.usize(..bytes.len() + 1);
            let end = bytes.len().min(at + random.usize(..3));
            bytes.splice(at..end, (random.usize(..3) > 0).then_some(byte));
        }
        for (cases, error) in [toys(&bytes), pegs(&bytes)] {
            let counts_none = !bytes.iter().any(|byte| (b'1'..=b'9').contains(byte));
            match error {
                Some(error) => assert!(error.starts_with("line "), "{error}"),
                None => assert!(!cases.is_empty() || counts_none, "{bytes:?}"),
            }
        }
    }
}
