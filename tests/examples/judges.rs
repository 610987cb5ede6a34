//! `toy_grid` and `solitaire`.

use std::io::Write;

use crate::support::program::{command, output, refusal, run};

const PEGS: &str = "examples/data/solitaire.txt";
const TOYS: &str = "examples/data/toy_grid.txt";
const ONE_JUMP: &str = "1 1 1 2 8 7 8 8\n1 2 1 3 8 7 8 8\n";

#[test]
fn every_engine_prints_the_judges_output() {
    for engine in ["", "--engine plain", "--engine bidirectional"] {
        assert_eq!(output(&format!("solitaire {PEGS} {engine}"), ""), "YES\nNO\n");
        assert_eq!(output(&format!("toy_grid {TOYS} {engine}"), ""), "8\nNo Solution\n");
    }
}

#[test]
fn the_bound_can_be_moved_or_lifted() {
    assert_eq!(output(&format!("solitaire {PEGS} --distance"), ""), "2\n24\n");
    assert_eq!(output("solitaire --max-depth 0", ONE_JUMP), "NO\n");
    assert_eq!(output("solitaire --max-depth 1 -", ONE_JUMP), "YES\n");
    let cut_off = output(&format!("toy_grid {TOYS} --max-depth 7"), "");
    assert_eq!(cut_off, "No Solution within 7 moves\n".repeat(2));
    refusal("solitaire --distance --max-depth 3", ONE_JUMP, "cannot be used with");
}

#[test]
fn show_draws_each_move() {
    let drawn = output("toy_grid --show", "1000 0000 0000 0000 0000 1000 0000 0000");
    let boards =
        ["start\n1000\n0000\n0000\n0000", "move 1: (1,1) down to (2,1)\n0000\n1000\n0000\n0000"];
    assert_eq!(drawn, format!("1\n\n{}\n\n", boards.join("\n\n")));
    assert!(
        output("solitaire --show", ONE_JUMP).contains("jumps right to (1,3)\n. o o . . . . .\n")
    );
}

#[test]
fn statistics_stay_off_the_judges_output() {
    let run = run("solitaire --stats", ONE_JUMP);
    assert_eq!(run.out, "YES\n");
    assert!(run.err.starts_with("case 1: visited "), "{}", run.err);
}

#[test]
fn bad_input_is_refused_after_the_answers_before_it() {
    let run = run("solitaire", format!("{ONE_JUMP}1 1 2 2 3 3 9 4\n"));
    assert_eq!((run.status, run.out.as_str()), (Some(1), "YES\n"));
    assert!(run.err.contains("line 3: row 9 is off the board"), "{}", run.err);
    assert_eq!(refusal("toy_grid no-such-file", "", "cannot open no-such-file"), "");
    assert_eq!(refusal("toy_grid examples", "", "is a folder"), "");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let mut child = command("solitaire").spawn().unwrap();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    while input.write_all(ONE_JUMP.as_bytes()).is_ok() {}
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
