//! `maze`, `word_ladder`, `rush_hour`, `mutex`, `two_phase` and `lamport`.

use crate::support::program::{output, refusal};

#[test]
fn maze_fetches_keys_before_doors() {
    assert!(output("maze examples/data/maze.txt", "").starts_with("30 steps\nleft 4\nright 8\n"));
    assert_eq!(output("maze", "\u{feff}a@A\r\n##>"), "4 steps\nleft 1\nright 2\ndown 1\n");
    assert_eq!(output("maze", "@A>a"), "no way out\n");
}

#[test]
fn maze_goes_round_ground_that_costs_more_than_the_detour() {
    assert_eq!(output("maze", "@4>\n..."), "4 steps\ndown 1\nright 2\nup 1\n");
    assert_eq!(output("maze", "@2>\n..."), "2 steps, at a cost of 3\nright 2\n");
}

#[test]
fn maze_reads_maps_as_people_post_them() {
    for map in [
        "Level 1: the cave\n@.>",
        "Easy maze\n###\nS.E\n###\nby anyone",
        "1 3\n@.>",
        "type octile\nheight 1\nwidth 3\nmap\n@.>",
    ] {
        assert_eq!(output("maze", map), "2 steps\nright 2\n", "{map}");
    }
    refusal("maze", "map\n@#>", "line 1 looks like a title");
    refusal("maze", "@#>\n1 3", "line 2 looks like a title or a size");
    assert_eq!(output("maze", "map\n\n@#>"), "no way out\n");
    for row in ["map##", "111"] {
        assert!(output("maze", format!("{row}\n@#>")).starts_with("4 steps\n"));
    }

    let moving_ai = "type octile\nheight 2\nwidth 3\nmap\n.T.\n.GS\n";
    assert_eq!(
        output("maze --start 0,0 --exit 2,0", moving_ai),
        "4 steps\ndown 1\nright 2\nup 1\n"
    );
    refusal("maze --start 1,0 --exit 2,0", moving_ai, "the start is in a wall");
    refusal("maze", moving_ai, "give --start and --exit");
}

#[test]
fn maze_tells_spaces_between_cells_from_floor() {
    assert_eq!(output("maze", "S .\n# #\nE ."), "no way out\n");
    assert_eq!(output("maze", " #  S  .\n E  .  ."), "2 steps\ndown 1\nleft 1\n");
    assert_eq!(output("maze", "#####\n#S E#\n#####"), "2 steps\nright 2\n");
    assert_eq!(output("maze", "@ >"), "2 steps\nright 2\n");
    assert_eq!(output("maze", "S   E\n#   #"), "4 steps\nright 4\n");
    for map in ["S    \n# #  \nE 1 1", "S . .\n# #  \nE . .", "S  1  1\n#  #  1\nE  1  1"] {
        assert_eq!(output("maze", map), "6 steps\nright 2\ndown 2\nleft 2\n", "{map}");
    }
    assert_eq!(output("maze", "# # # #\n# S #  \n# # #  \n# E    "), "no way out\n");
    refusal("maze", "S #\n# E", "write the floor as `.`");
}

#[test]
fn maze_does_not_walk_round_a_map_through_its_margins() {
    for map in ["    S.\n    ##\n    E.", "S. \n## \nE. "] {
        assert_eq!(output("maze", map), "no way out\n", "{map}");
    }
    assert_eq!(output("maze", "S \n# \nE "), "4 steps\nright 1\ndown 2\nleft 1\n");
    assert_eq!(output("maze", "  #####\n  #S E#\n  #####"), "2 steps\nright 2\n");
    refusal("maze", "  S \n  ##\n  E ", "look like an indent");
    let moving_ai = "type octile\nheight 1\nwidth 3\nmap\n.T.\n\n\n";
    assert_eq!(output("maze --start 0,0 --exit 2,0", moving_ai), "no way out\n");
}

#[test]
fn maze_refuses_an_empty_line_that_changes_the_answer() {
    for map in ["S.\n\n#.\n\nE.", "S9E\n\n...", "S9E\n \n...", "  S9E\n  \n  111", "...\n \nS9E"] {
        refusal("maze", map, "line 2 is empty");
    }
    assert_eq!(output("maze", "###\n\nS.E\n\n###"), "2 steps\nright 2\n");
    assert_eq!(output("maze", "S#\n  \n#E"), "3 steps\ndown 1\nright 1\ndown 1\n");
}

#[test]
fn maze_holds_a_moving_ai_map_to_its_header_and_keeps_to_its_water() {
    let map = |rows| format!("type octile\nheight 2\nwidth 3\nmap\n{rows}\n");
    let across = "maze --start 0,0 --exit 2,0";
    refusal(across, map(".T."), "a height of 2, and the map has 1 rows");
    refusal(across, map(".T.\n.."), "line 6: the header gives a width of 3");
    assert_eq!(output(across, map("WWW\n...")), "2 steps\nright 2\n");
    assert!(output(across, map(".W.\n...")).starts_with("4 steps\n"));
    assert_eq!(output(across, map(".WW\n...")), "no way out\n");
}

#[test]
fn maze_finds_its_ends_among_capitals_or_says_how_to_mark_them() {
    assert_eq!(output("maze", "SXE\n..."), "4 steps\ndown 1\nright 2\nup 1\n");
    assert_eq!(output("maze", "Simple maze\n\n...\nSXE"), "4 steps\nup 1\nright 2\ndown 1\n");
    refusal("maze", "A.B", "mark the start with `@` or `S`");
}

#[test]
fn word_ladder_takes_no_definition_or_comment_for_a_word() {
    for list in [
        "be\tto exist\nmy\tof me",
        "2\n\tby hand\nbe\nmy",
        "3\n by\nbe st:by\nby hand/X\nby\\/me\nmy/S\tme",
    ] {
        assert_eq!(output("word_ladder be my", list), "no ladder\n", "{list}");
    }
    let defined = "be to exist\nmy of me";
    for list in [defined, "be: to exist\nmy: of me", r#"{"be": "to exist", "my": "of me"}"#] {
        refusal("word_ladder be my", list, "may be definitions");
    }
    assert_eq!(output("word_ladder be my --per-line one", defined), "no ladder\n");
    assert_eq!(output("word_ladder be my --per-line many", defined), "be\nme\nmy\n");
    assert_eq!(output("word_ladder be my", format!("{defined}\nby next to")), "be\nby\nmy\n");
}

#[test]
fn word_ladder_reads_dictionaries_and_tables_of_counts() {
    for list in [
        "3\ncold\ncord/S\ncard/MS\tpo:noun",
        "cold,12\n\"cord\",7\ncard,3",
        "cold; cord; card",
        "['cold', 'cord', 'card']",
        r#"{"cold":1,"cord":1,"card":1}"#,
    ] {
        assert_eq!(output("word_ladder cold card", list), "cold\ncord\ncard\n", "{list}");
    }
    for list in ["word,count\ncord,5\nward,2", "# one word a line\ncord\nward"] {
        assert_eq!(output("word_ladder cord ward", list), "no ladder\n", "{list}");
    }
}

#[test]
fn maze_checks_its_map() {
    refusal("maze", "@.>\n.é.", "line 2, column 2: 'é'");
    refusal("maze", "@>@", "line 1, column 3: '@' is a second start");
    refusal("maze", "", "no start");
    refusal("maze", "@..", "no exit");
    refusal("maze", "@\0>\0", "not UTF-8");
}

#[test]
fn word_ladder_finds_a_shortest_ladder() {
    let ladder = |ends| output(&format!("word_ladder {ends} examples/data/words.txt"), "");
    assert_eq!(ladder("cold WAVE").lines().count(), 6);
    assert_eq!(ladder("cold cold"), "cold\n");
    assert_eq!(ladder("cold zinc"), "no ladder\n");
    assert_eq!(output("word_ladder bär bot", "Bär\r\nbat bar\nbot\nbär"), "bär\nbar\nbat\nbot\n");
}

#[test]
fn word_ladder_takes_names_and_possessives_only_if_an_end_is_one() {
    let ladder = |line, list| output(&format!("word_ladder {line}"), list).replace('\n', " ");
    let list = "cat Cot COG dog cab Cab cob cub dub dug";
    assert_eq!(ladder("cat dog", list), "cat cab cub dub dug dog ");
    assert_eq!(ladder("Cab dog", list), "cab cub dub dug dog ");
    assert_eq!(ladder("cot dog", list), "cot cog dog ");
    assert_eq!(ladder("cat dog --all-words", list), "cat cot cog dog ");
    assert_eq!(ladder("cat dog", "CAT COT COG DOG"), "cat cot cog dog ");

    for list in ["arms ar's as's asks", "arms ar’s as’s asks"] {
        assert_eq!(ladder("arms asks", list), "no ladder ");
    }
    assert_eq!(ladder("arms as's", "arms ar's as's"), "arms ar's as's ");
    assert_eq!(ladder("arms as's", "arms Ar's as's"), "no ladder ");
}

#[test]
fn text_is_read_up_to_16_mib() {
    let text = "@>\n".to_owned() + &"z".repeat((16 << 20) - 3);
    assert_eq!(output("maze", &text), "1 steps\nright 1\n");
    for line in ["word_ladder cat cot", "maze"] {
        assert_eq!(refusal(line, text.clone() + "z", "over 16 MiB"), "");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn large_input_in_little_memory_is_answered_or_refused() {
    let in_40_mb = |example: &str, arguments: &str, text: String| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("ulimit -v 40000 && exec \"$0\" {arguments} \"$1\"")]);
        let run =
            shell.arg(crate::support::program::command(example).get_program()).arg(file.path());
        let run = run.output().unwrap();
        (run.status.code(), String::from_utf8([run.stdout, run.stderr].concat()).unwrap())
    };
    let list = "cat cot\n".to_owned() + &"dictionaries\n".repeat(1_000_000);
    assert_eq!(in_40_mb("word_ladder", "cat cot", list), (Some(0), "cat\ncot\n".to_owned()));
    let (status, said) = in_40_mb("maze", "", "@>".to_owned() + &"\n".repeat(4 << 20));
    assert!(status == Some(1) && said.contains("out of memory"), "{said}");
}

#[test]
fn word_ladder_checks_its_words() {
    refusal("word_ladder cat dog", "cat cot", "\"dog\" is not in the list");
    refusal("word_ladder cat dog", "\n", "the list of words is empty");
    refusal("word_ladder cat goat", "cat goat", "differ in length");
}

#[test]
fn rush_hour_solves_a_board_and_finds_the_hardest() {
    // B is one of five places down its column and A of five along its row, less four clashes.
    let board = "oooooo oooBoo AAoBoo oooooo oooooo oooooo".replace(' ', "");
    let answer = output(&format!("rush_hour {board}"), "");
    let lines: Vec<_> = answer.lines().skip(1).collect();
    assert_eq!(lines[0], "reachable positions: 21");
    assert_eq!((lines[2], lines[4]), ("solution: 2 moves", "A right 4"));

    let hardest = lines[1].strip_prefix("hardest: ").unwrap().strip_suffix(" takes 2 moves");
    assert!(output(&format!("rush_hour {}", hardest.unwrap()), "").contains("solution: 2 moves"));

    let walled = format!("rush_hour AAoxoo{} --red A", ".".repeat(30));
    assert_eq!(output(&walled, ""), "red car: A\nreachable positions: 2\nno solution\n");
}

#[test]
fn rush_hour_takes_the_car_in_the_exits_row_for_the_red_one() {
    for (top_rows, red, moves) in [
        ("AA.......B..XX.B..", 'X', 2),
        (".........B..XX.B..", 'X', 2),
        ("A.....A.....XX....", 'X', 1),
        ("............AA.XX.", 'X', 1),
        ("............XX.AA.", 'A', 1),
        ("XX.......B..AA.B..", 'A', 2),
        ("AA..........RRB.....B", 'R', 2),
        ("--AA--------PPB__***B00", 'P', 2),
        ("aa..........rro.....o", 'r', 2),
        ("aa..........xxb.....b", 'x', 2),
        ("............ZZ", 'Z', 1),
    ] {
        let answer = output(&format!("rush_hour {top_rows:.<36}"), "");
        assert!(answer.starts_with(&format!("red car: {red}\n")), "{top_rows}: {answer}");
        assert!(answer.contains(&format!("solution: {moves} moves")), "{top_rows}: {answer}");
    }
    for unclear in
        ["AA", "AA..........X.....X", "AA..........BB", "............AA.BB", "............AA.xx"]
    {
        refusal(&format!("rush_hour {unclear:.<36}"), "", "`--red A`");
    }
}

#[test]
fn rush_hour_checks_its_board() {
    refusal("rush_hour AAoo", "", "this has 4");
    refusal("rush_hour X,H,1,2,2;A,V,3,1,3", "", "six rows of six cells");
    for (top, cause) in [
        ("AAoBoo", "vehicle B"),
        ("AAoooBB", "vehicle B"),
        ("AAoAoo", "vehicle A"),
        ("AAo?oo", "'?'"),
        ("BBoooo", "no car A lies along a row"),
        ("AoooooA", "no car A lies along a row"),
    ] {
        refusal(&format!("rush_hour {top:o<36} --red A"), "", cause);
    }
}

#[test]
fn mutex_breaks_one_lock_and_proves_the_other() {
    // With the flag clear 0 to 5 processes wait, and with one inside 0 to 4 do.
    let report = output("mutex 5", "");
    assert!(report.starts_with("faulty lock: two processes are inside after 6 steps\n"));
    assert!(report.contains("mended lock: safe in all 11 states, up to symmetry\n"));
    let (faulty, _) = report.split_once("leaky").unwrap();
    for process in [1, 2] {
        assert_eq!(faulty.matches(&format!("process {process} ")).count(), 3);
    }
    refusal("mutex 0", "", "1..=64");
}

#[test]
fn mutex_finds_who_is_stuck_in_the_graph() {
    let report = output("mutex 5", "");
    // One process asks, enters and leaves the flag set. All are stuck once all five have asked.
    assert!(report.contains("leaky lock: process 1 can never enter again after 3 steps\n"));
    assert!(report.contains("leaky lock: deadlock after 8 steps\n"));
    assert!(report.ends_with("no deadlock\nmended lock: every process can always still enter\n"));
}

#[test]
fn mutex_draws_the_picture_in_the_manual() {
    let (dot, picture) = (output("mutex 2 --dot", ""), include_str!("../../docs/mutex.svg"));
    assert_eq!(dot.matches("->").count(), picture.matches("class=\"edge\"").count());
    assert!(dot.contains("C C (flag set)") && dot.contains("sees the flag clear"));
    assert!(!output("mutex 2 --dot=mended", "").contains("C C"));
    refusal("mutex --dot=other", "", "faulty, leaky, mended");
}

/// stateright publishes the counts for 3 and 5 managers.
#[test]
#[cfg(all(feature = "derive", feature = "disk"))]
fn two_phase_commit_is_consistent_in_memory_and_on_disk() {
    let folder = crate::support::temporary::temporary();
    let on_disk = |managers| format!("two_phase {managers} --disk {}", folder.path().display());
    let report = "consistent  holds\nall commit  holds: met at depth 10\ngoes on     holds\n288 states in all\n";
    assert_eq!(output("two_phase 3", ""), report);
    assert!(output(&on_disk(5), "").ends_with("\n8832 states in all\n"));
    // Each manager is in one of 6, 4 or 2 situations, so this is C(10, 5) + C(8, 3) + C(6, 1).
    assert!(output("two_phase 5 --symmetric", "").ends_with("\n314 states in all\n"));
    refusal(&on_disk(4), "", "a folder of its own");
    refusal("two_phase 0", "", "1..=16");
}

#[test]
#[cfg(feature = "derive")]
fn lamports_mutex_has_no_false_deadlock_at_its_bound() {
    let report = output("lamport 3", "");
    assert!(
        report.starts_with("at most one inside  holds\ngoes on             holds\n"),
        "{report}"
    );
    refusal("lamport 7", "", "1..=6");
}
