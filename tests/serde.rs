//! The serialised forms. Users store them, so every later version must read these very texts.

use std::fmt::Debug;

use serde::Serialize;
use serde::de::DeserializeOwned;
use statewave::puzzles::{Direction, Move, Solitaire, ToyGrid};
use statewave::{Layers, Outcome, Path, Search, Statistics};

#[track_caller]
fn assert_form<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T, json: &str) {
    assert_eq!(serde_json::to_string(value).unwrap(), json);
    assert_eq!(serde_json::from_str::<T>(json).unwrap(), *value);
}

#[track_caller]
fn assert_refused<T: DeserializeOwned + Debug>(json: &str, cause: &str) {
    let message = serde_json::from_str::<T>(json).unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn answers_keep_their_forms() {
    let mut search = Search::from_fn(|&n: &u8| [(n + 1) % 4, (n + 3) % 4]);
    assert_form(&search.layer_sizes([0]).unwrap(), r#"{"sizes":[1,2,1],"is_complete":true}"#);
    assert_form(&search.layer_sizes([]).unwrap(), r#"{"sizes":[],"is_complete":true}"#);
    assert_form(&search.bfs([0], |&n| n == 2).unwrap(), r#"{"Found":[0,1,2]}"#);
    assert_form(
        &[Outcome::<u8>::Unreachable, Outcome::BeyondDepth],
        r#"["Unreachable","BeyondDepth"]"#,
    );

    let mut statistics = Statistics::default();
    (statistics.visited, statistics.expanded, statistics.depth, statistics.bytes) = (4, 3, 2, 1);
    assert_form(&statistics, r#"{"visited":4,"expanded":3,"depth":2,"bytes":1}"#);
}

#[test]
fn puzzles_keep_their_forms() {
    assert_form(&ToyGrid::from_bits(0x8003), r#""1100 0000 0000 0001""#);
    let [start, goal] = ["1 1 2 1 8 7 8 8", "2 1 3 1 8 7 8 8"].map(|text| text.parse().unwrap());
    let path: Path<Solitaire> =
        statewave::bidirectional_bfs(&(), start, goal).unwrap().into_path().unwrap();
    assert_form(&path, r#"["1 1 2 1 8 7 8 8","2 1 3 1 8 7 8 8"]"#);
    let jump = r#"[{"from":{"row":1,"column":1},"to":{"row":3,"column":1}}]"#;
    assert_form(&path.moves(&()).unwrap(), jump);
    assert_form(&Direction::Left, r#""Left""#);
}

#[test]
fn an_invalid_value_cannot_be_read() {
    assert_refused::<ToyGrid>(r#""1100 0000 0000""#, "a board has");
    assert_refused::<Solitaire>(r#""1 1 1 1 2 2 3 3""#, "two pieces");
    assert_refused::<Path<Solitaire>>(r#"["1 1 1 2 2 2 3 9"]"#, "off the board");
    assert_refused::<Path<u8>>("[]", "at least one state");
    assert_refused::<Outcome<u8>>(r#"{"Found":[]}"#, "at least one state");
    for (sizes, cause) in [
        ("[1,0,1]", "at least one"),
        ("[18446744073709551615,1]", "more states"),
        ("[]", "complete"),
    ] {
        assert_refused::<Layers>(&format!(r#"{{"sizes":{sizes},"is_complete":false}}"#), cause);
    }
    for (row, column, cause) in
        [(8, 1, "a move"), (7, 2, "a move"), (5, 1, "a move"), (9, 1, "off")]
    {
        let to = format!(r#"{{"row":{row},"column":{column}}}"#);
        assert_refused::<Move>(&format!(r#"{{"from":{{"row":8,"column":1}},"to":{to}}}"#), cause);
    }
}

#[test]
fn a_path_that_was_read_can_be_checked_against_the_rules() {
    let is_legal = |second: &str| {
        let json =
            format!(r#"["1000 0000 0000 0000", "0100 0000 0000 0000", "{second} 0000 0000 0000"]"#);
        serde_json::from_str::<Path<ToyGrid>>(&json).unwrap().is_legal(&())
    };
    assert_eq!(["0010", "0001", "0100"].map(is_legal), [true, false, false]);
}
