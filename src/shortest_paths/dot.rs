//! Writes the graph of shortest paths for Graphviz.

use std::fmt::Display;
use std::io::{self, Write};

use super::ShortestPaths;

/// Graphviz refuses a quoted string of over 16 KiB, so a label is joined from pieces.
const CHARS_PER_PIECE: usize = 1024;

impl<S, R> ShortestPaths<S, R> {
    /// Writes the states and moves as a Graphviz `digraph`. Goals have a double border.
    ///
    /// `label` is given each state in canonical form. Whatever it returns is drawn as plain text,
    /// with a line for each line. Other control characters are drawn as escapes, such as `\t`.
    ///
    /// ```
    /// let mut search = statewave::Search::from_fn(|&n: &u8| [n + 1, n + 2]);
    /// let mut dot = Vec::new();
    /// search.all_shortest_paths([0], |&n| n == 3)?.write_dot(&mut dot, |n| n.to_string())?;
    /// assert_eq!(String::from_utf8(dot)?.matches("->").count(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, which is written in small pieces and so should be buffered.
    pub fn write_dot<'a, Label: Display>(
        &'a self,
        mut out: impl Write,
        mut label: impl FnMut(&'a S) -> Label,
    ) -> io::Result<()> {
        writeln!(out, "digraph {{\n  node [shape=box];")?;
        for node in self.graph.layers.iter().rev().flat_map(Clone::clone) {
            let successors = self.graph.successors(node);
            let text = quoted(&label(&self.graph.forms[node]).to_string());
            let border = if successors.is_empty() { ", peripheries=2" } else { "" };
            writeln!(out, "  s{node} [label={text}{border}];")?;
            for next in successors {
                writeln!(out, "  s{node} -> s{next};")?;
            }
        }
        writeln!(out, "}}")?;
        out.flush()
    }
}

fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for (count, c) in text.chars().enumerate() {
        if count > 0 && count % CHARS_PER_PIECE == 0 {
            quoted.push_str("\" + \"");
        }
        match c {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            // Graphviz expands entities such as `&lt;` even in a plain label.
            '&' => quoted.push_str("&amp;"),
            _ if c.is_control() => quoted.push_str(&format!("\\{}", c.escape_default())),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}
