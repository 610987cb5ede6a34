//! The DOT text of tables, and the names of moves.

use std::io;

use statewave::Labelled;

use crate::support::graph::Graph;
use crate::support::model::Model;

/// A move is named for its place among the moves of its node. The fifth and later have no name.
impl Labelled<dyn Model + '_> for usize {
    type Move = usize;

    fn moves(&self, model: &dyn Model, mut emit: impl FnMut(usize, Self)) {
        let mut names = 0..4;
        model.neighbours(*self, &mut |next| names.next().into_iter().for_each(|it| emit(it, next)));
    }
}

/// The lines between the header and the closing brace.
fn body(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Vec<String> {
    let mut dot = Vec::new();
    write(&mut dot).unwrap();
    let dot = String::from_utf8(dot).unwrap();
    let body = dot.strip_prefix("digraph {\n  node [shape=box];\n").unwrap().strip_suffix("}\n");
    body.unwrap().lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_table_has_a_rank_for_each_layer_and_marks_its_starts() {
    let graph = Graph::new(3, &[(0, 1), (0, 2), (1, 2), (2, 0)]);
    let table = graph.search().explore([0]).unwrap();
    let expected = [
        r#"s0 [label="0", style=filled];"#,
        "s0 -> s1;",
        "s0 -> s2;",
        "{ rank=same; s0; }",
        r#"s1 [label="1"];"#,
        "s1 -> s2;",
        r#"s2 [label="2"];"#,
        "s2 -> s0;",
        "{ rank=same; s1; s2; }",
    ];
    assert_eq!(body(|out| table.write_dot(out, |&node| node)), expected);
}

#[test]
fn a_backward_table_leads_down_to_its_goals() {
    let graph = Graph::new(2, &[(0, 1), (1, 0)]);
    let table = graph.search().explore_backwards([1]).unwrap();
    let lines = body(|out| table.write_dot(out, |&node| node));
    assert_eq!(lines[..3], [r#"s1 [label="0"];"#, "s1 -> s0;", "{ rank=same; s1; }"]);
    assert_eq!(lines[3..5], [r#"s0 [label="1", peripheries=2];"#, "s0 -> s1;"]);
}

#[test]
fn an_edge_has_each_distinct_name_as_text() {
    // The moves reach three nodes of one class.
    let graph = Graph::twisted(2, 3, [(0, 1, 1), (0, 1, 2), (0, 1, 0)]);
    let name = |step: usize| ["\"]; x -> y", "\\N&lt;", "\\N&lt;"][step];
    let label = r#" [label="\"]; x -> y\n\\N&amp;lt;"];"#;
    let mut search = graph.search();
    let table = search.explore([0]).unwrap();
    let lines = body(|out| table.write_dot_with_moves(out, |&node| node, name));
    assert_eq!(lines[1], format!("s0 -> s1{label}"));
    let all = search.all_shortest_paths([0], |&node| node >= 3).unwrap();
    let lines = body(|out| all.write_dot_with_moves(out, |node| node, name));
    assert_eq!(lines[1], format!("s1 -> s0{label}"));
}

#[test]
fn an_edge_without_a_name_and_a_full_writer_are_errors() {
    let graph = Graph::new(6, &[1, 2, 3, 4, 5].map(|to| (0, to)));
    let table = graph.search().explore([0]).unwrap();
    let unnamed = table.write_dot_with_moves(io::sink(), |&node| node, |step| step);
    assert_eq!(unnamed.unwrap_err().kind(), io::ErrorKind::InvalidData);
    let full = table.write_dot(&mut [0; 60][..], |&node| node);
    assert_eq!(full.unwrap_err().kind(), io::ErrorKind::WriteZero);
}
