//! Writes Graphviz's DOT language, in which a user's text stays text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use crate::error::{Error, Stop};
use crate::state::Labelled;

/// Graphviz refuses a quoted string of over 16 KiB, so a label is joined from pieces.
const CHARS_PER_PIECE: usize = 1024;

/// `dot` fails on neighbouring nodes that are over 65,535 points wide, so long lines are wrapped.
const CHARS_PER_LINE: usize = 512;

/// The attributes that mark a node.
pub(super) const START: &str = "style=filled";
pub(super) const GOAL: &str = "peripheries=2";

/// A `digraph` that is being written.
pub(super) struct Dot<W>(W);

impl<W: Write> Dot<W> {
    pub(super) fn begin(mut out: W) -> io::Result<Self> {
        writeln!(out, "digraph {{\n  node [shape=box];").map(|()| Self(out))
    }

    pub(super) fn node(
        &mut self,
        node: usize,
        label: impl Display,
        mark: Option<&str>,
    ) -> io::Result<()> {
        let label = quoted(&label.to_string());
        match mark {
            Some(mark) => writeln!(self.0, "  s{node} [label={label}, {mark}];"),
            None => writeln!(self.0, "  s{node} [label={label}];"),
        }
    }

    pub(super) fn edge(&mut self, from: usize, to: usize, names: &MoveNames) -> io::Result<()> {
        match names.label(to)? {
            Some(label) => writeln!(self.0, "  s{from} -> s{to} [label={}];", quoted(&label)),
            None => writeln!(self.0, "  s{from} -> s{to};"),
        }
    }

    /// Puts `nodes` side by side.
    pub(super) fn rank(&mut self, mut nodes: Range<usize>) -> io::Result<()> {
        write!(self.0, "  {{ rank=same;")?;
        nodes.try_for_each(|node| write!(self.0, " s{node};"))?;
        writeln!(self.0, " }}")
    }

    pub(super) fn end(mut self) -> io::Result<()> {
        writeln!(self.0, "}}")?;
        self.0.flush()
    }
}

/// The names of one state's moves, by the node that they lead to.
pub(super) struct MoveNames(Option<BTreeMap<usize, Vec<String>>>);

impl MoveNames {
    /// For a drawing without names.
    pub(super) const NONE: Self = Self(None);

    pub(super) fn of<S: Labelled<Rules>, Rules: ?Sized, Name: Display>(
        form: &S,
        rules: &Rules,
        mut name: impl FnMut(S::Move) -> Name,
        node_of: impl Fn(S) -> Option<usize>,
    ) -> Self {
        let (mut names, mut seen) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        form.moves(rules, |step, next| {
            if let Some(node) = node_of(next) {
                let name = name(step).to_string();
                if seen.insert((node, name.clone())) {
                    names.entry(node).or_default().push(name);
                }
            }
        });
        Self(Some(names))
    }

    fn label(&self, to: usize) -> io::Result<Option<String>> {
        let Some(names) = &self.0 else { return Ok(None) };
        let unnamed =
            || io::Error::new(io::ErrorKind::InvalidData, Error::new(Stop::UNNAMED_MOVE, None));
        Ok(Some(names.get(&to).ok_or_else(unnamed)?.join("\n")))
    }
}

/// The characters that stand for `c` in the drawing.
fn drawn(c: char) -> impl Iterator<Item = char> {
    // Graphviz would copy U+FFFE and U+FFFF into an SVG, which is then not XML.
    let is_escaped = c != '\n' && c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let escape = is_escaped.then(|| c.escape_default());
    escape.into_iter().flatten().chain((!is_escaped).then_some(c))
}

fn quoted(text: &str) -> String {
    let (mut quoted, mut column) = (String::from('"'), 0);
    for (count, c) in text.chars().enumerate() {
        if count > 0 && count % CHARS_PER_PIECE == 0 {
            quoted.push_str("\" + \"");
        }
        let width = drawn(c).count();
        column = if c == '\n' { 0 } else { column + width };
        if column > CHARS_PER_LINE {
            quoted.push_str("\\n");
            column = width;
        }
        for c in drawn(c) {
            match c {
                '"' => quoted.push_str("\\\""),
                '\\' => quoted.push_str("\\\\"),
                '\n' => quoted.push_str("\\n"),
                // Graphviz expands entities such as `&lt;` even in a plain label.
                '&' => quoted.push_str("&amp;"),
                _ => quoted.push(c),
            }
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that Graphviz draws, for a text with no `n` in it.
    fn lines(text: &str) -> Vec<String> {
        let joined = quoted(text).replace("\" + \"", "");
        joined.trim_matches('"').split("\\n").map(|line| line.replace(r"\\", r"\")).collect()
    }

    #[test]
    fn characters_that_xml_forbids_are_drawn_as_escapes() {
        assert_eq!(lines("a\u{fffe}\u{ffff}\u{fffd}\t"), ["a\\u{fffe}\\u{ffff}\u{fffd}\\t"]);
    }

    #[test]
    fn a_long_line_is_wrapped_and_stays_whole() {
        let text: String = ('a'..='m').chain(['é', '語']).cycle().take(20_000).collect();
        let lines = lines(&text);
        assert_eq!(lines.len(), 20_000_usize.div_ceil(CHARS_PER_LINE));
        assert!(lines.iter().all(|line| line.chars().count() <= CHARS_PER_LINE));
        assert_eq!(lines.concat(), text);
    }

    #[test]
    fn lines_that_fit_are_left_alone() {
        let full = "x".repeat(CHARS_PER_LINE);
        assert_eq!(lines(&format!("{full}\n{full}\n{full}y")), [&full, &full, &full, "y"]);
    }

    #[test]
    fn an_escape_counts_as_it_is_drawn_and_is_never_split() {
        let escape = r"\u{ffff}";
        let first = "x".to_owned() + &escape.repeat(63);
        assert_eq!(lines(&("x".to_owned() + &"\u{ffff}".repeat(64))), [&first, escape]);
    }

    #[test]
    fn no_piece_is_too_long_for_graphviz() {
        assert!(quoted(&"\u{ffff}".repeat(20_000)).split('"').all(|piece| piece.len() < 16_000));
    }
}
