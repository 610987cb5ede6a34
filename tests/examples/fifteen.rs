//! `fifteen`.

use std::fs;

use crate::support::cargo::optimised;
use crate::support::program::{output, refusal, run};

/// Slides the tiles of a line of output, and returns their number and the board that is left.
fn play(board: &str, line: &str) -> (usize, Vec<u8>) {
    let numbers =
        |text: &str| Vec::from_iter(text.split_whitespace().map(|it| it.parse::<u8>().unwrap()));
    let (mut board, (count, tiles)) = (numbers(board), line.split_once(':').unwrap());
    for tile in numbers(tiles) {
        let [from, to] = [tile, 0].map(|tile| board.iter().position(|&it| it == tile).unwrap());
        assert_eq!((from / 4).abs_diff(to / 4) + (from % 4).abs_diff(to % 4), 1);
        board.swap(from, to);
    }
    assert_eq!(count, numbers(tiles).len().to_string());
    (numbers(tiles).len(), board)
}

/// The board is the second of Korf's hundred (Artificial Intelligence 27, 1985), and takes 55 moves.
#[test]
#[ignore = "it compiles the example with optimisation, and builds large tables; `.ci/run` runs it"]
fn fifteen_finds_shortest_solutions_and_keeps_its_tables() {
    let folder = tempfile::tempdir().unwrap();
    // Its tables have too many states for the usual build.
    let program = optimised("fifteen", folder.path());
    let command = format!("{} --tables {}/new", program.display(), folder.path().display());
    let korf = "13 5 4 10 9 12 8 14 2 3 7 1 0 15 11 6";
    assert_eq!(
        play(korf, &output(&format!("{command} --blank first {korf}"), "")),
        (55, (0..16).collect())
    );

    let [small, large] = ["1-2-3", "4-5-8-9-12-13"]
        .map(|it| folder.path().join(format!("new/tiles-{it}-blank.distances")));
    let built = large.metadata().unwrap().modified().unwrap();
    let lines = "\u{feff}# two boards\r\n1,2,3,4, 5,6,7,8, 9,10,0,11, 13,14,15,12\r\n\r\n1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0";
    assert_eq!(output(&command, lines), "2: 11 12\n0:\n");
    fs::write(&small, &fs::read(&small).unwrap()[..100]).unwrap();
    let again = run(&command, lines);
    assert_eq!((again.out.as_str(), again.err.contains("table again")), ("2: 11 12\n0:\n", true));
    assert_eq!(large.metadata().unwrap().modified().unwrap(), built);

    // Neither a table that cannot be saved nor an unsolvable board loses an answer.
    fs::remove_file(&small).unwrap();
    fs::create_dir(&small).unwrap();
    let mixed = run(
        &command,
        "2 1 3 4 5 6 7 8 9 10 11 12 13 14 15 0\n1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15",
    );
    assert_eq!((mixed.status, mixed.out.as_str()), (Some(1), "unsolvable\n1: 15\n"));
    assert!(mixed.err.contains("warning") && mixed.err.contains("line 1: by parity"), "{mixed:?}");
}

#[path = "../../examples/fifteen/boards.rs"]
mod boards;

#[test]
fn boards_are_read_as_people_post_them() {
    let expected = [3, 2, 1, 4, 5, 6, 7, 8, 9, 10, 0, 11, 13, 14, 15, 12];
    for (text, places) in [
        ("3 2 1 4\n5 6 7 8\n9 10 x 11\n13 14 15 12", &["line 1"][..]),
        ("4\n3 2 1 4\n5 6 7 8\n9 10 _ 11\n13 14 15 12\n38\n", &["line 2"]),
        ("4 4\n[[3, 2, 1, 4],\n [5, 6, 7, 8],\n [9, 10, 16, 11],\n [13, 14, 15, 12]]", &["line 2"]),
        ("1\n(3;2;1;4;5;6;7;8;9;10;0;11;13;14;15;12) 38 # easy", &["line 2"]),
        // The first line alone could begin at its number.
        (
            "12 3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12\n13 3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12",
            &["line 1", "line 2"],
        ),
        ("r1c3,r1c4,r2c1,c9,c10\n3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12", &["line 2"]),
        ("a,b,c,d\n3,2,1,4\n5,6,7,8\n9,10,-,11\n13,14,15,12", &["line 2"]),
        (
            "ratio,board\n0.5,\"3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12\"\n#DIV/0!,\"3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12\"",
            &["line 2", "line 3"],
        ),
        ("id,,board\n7,,3.0,2.0,1,4,5,6,7,8,9,10,0.0,11,13,14,15,12,,", &["line 2"]),
        ("7\t38\t3 2 1 4 5 6 7 8 9 10 0 11 13 14 15 12\t20", &["line 1"]),
    ] {
        let boards = boards::parse(text, "line").unwrap();
        assert_eq!(Vec::from_iter(boards.iter().map(|it| &it.place)), places);
        assert!(boards.iter().all(|it| it.tiles == expected), "{text}");
    }
}

#[test]
fn a_number_beside_a_board_does_not_pass_for_an_empty_cell_at_its_end() {
    let tiles = "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15";
    let names = "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p";
    for (table, cause) in [
        (format!("2,{tiles},0\n0,{tiles},"), "line 2: a cell is empty"),
        (format!("2,{tiles},0\n7,{tiles},\"\""), "line 2: a cell is empty"),
        (format!("0,{tiles},40\n,{tiles},16"), "line 2: a cell is empty"),
        (format!("id,{names}\n7,{tiles},"), "line 2: a cell is empty"),
        (format!(",{names}\n0,{tiles},"), "line 2: the board could begin at two"),
        (format!("id,{names},\n0,{tiles},,"), "line 2: the board could begin at two"),
    ] {
        let problem = boards::parse(&table, "line").err().unwrap();
        assert!(problem.starts_with(cause), "{table}: {problem}");
    }
    // These empty cells lie beside the board.
    for table in [format!("0,{tiles},"), format!(",0,{tiles}"), format!("0,{tiles},40\n0,{tiles},")]
    {
        let boards = boards::parse(&table, "line").unwrap();
        assert!(boards.iter().all(|board| board.tiles.into_iter().eq(0..16)), "{table}");
    }
}

#[test]
fn a_bad_board_is_refused_before_any_is_solved() {
    let solved = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0";
    for (board, cause) in [
        ("1 2 3", "line 2: a board has 16 numbers, and this has 3"),
        ("1 2 3\n4 5 6\n7 8 0", "only 4×4"),
        ("#DIV/0!,2,3,4,5,6,7,8,9,10,11,12,13,14,15,0", "\"#DIV/0!\" is not a tile"),
        ("1 2 3 4\n5 6 7 8\n9 10 11 12", "line 2: a board has 16 numbers, and this has 12"),
        ("1,2,3,4,5,6,7,8,9,10,11,12,13,14,,15", "line 2: a cell is empty"),
        // The board's number must not pass for its blank.
        ("0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,,15", "line 2: a cell is empty"),
        ("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 17", "\"17\" is not a tile"),
        ("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 7", "7 stands twice"),
        ("1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0 1", "could begin at two"),
    ] {
        assert_eq!(refusal("fifteen", format!("{solved}\n{board}"), cause), "");
    }
    refusal("fifteen", format!("c1,c10,c11,c2\n{solved}"), "\"c11\" stands before \"c2\"");
    refusal("fifteen", format!("3\n{solved}"), "the number of boards");
    refusal("fifteen", "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15", "--blank first");
    refusal("fifteen", " \n", "no board");
}
