//! Reads a map, in the forms in which people post them.

use std::ops::Range;

use crate::cli;
use crate::spacing::Spacing;

/// A row and a column.
type Place = (usize, usize);

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Wall,
    /// With the cost of a step onto it.
    Ground(u8),
    /// These two have their letter's place in the alphabet.
    Key(u8),
    Door(u8),
    Exit,
}

#[derive(Clone, Copy)]
enum Notation {
    Marked {
        start: u8,
        exit: u8,
    },
    /// That of Sturtevant's benchmark maps, which mark no ends.
    MovingAi {
        exit: Place,
    },
}

pub struct Map<'a> {
    lines: Vec<&'a str>,
    /// The lines that are rows, and those that might be: the rows and the captions around them.
    rows: Range<usize>,
    with_captions: Range<usize>,
    notation: Notation,
    spacing: Spacing,
    pub start: Place,
}

fn is_symbol(symbol: char) -> bool {
    symbol.is_ascii_alphabetic() || "@>#. 123456789".contains(symbol)
}

/// Whether a line is mostly words, or is numbers that are not as wide as the `widest` line.
fn is_caption(line: &str, widest: usize) -> bool {
    let count = |is_counted: fn(&u8) -> bool| line.bytes().filter(is_counted).count();
    let has_word = line.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    let is_words = has_word && count(u8::is_ascii_alphabetic) > count(|it| b"#.".contains(it));
    let is_numbers = count(|it| it.is_ascii_digit() || b" x,".contains(it)) == line.len()
        && (1..widest).contains(&count(u8::is_ascii_digit));
    line.is_empty()
        || (is_words || is_numbers) && !line.contains(['@', '>']) && !line.ends_with("##")
}

/// The lines that are rows, among those `with_captions`.
fn rows_among(lines: &[&str], with_captions: Range<usize>) -> Range<usize> {
    let widest = lines.iter().map(|line| line.trim().len()).max().unwrap_or(0);
    let mut sure = with_captions.clone().filter(|&row| !is_caption(lines[row], widest));
    let Some(first) = sure.next() else { return with_captions };
    let mut rows = first..sure.next_back().unwrap_or(first) + 1;
    // A line of capitals, such as `SXE`, is a row if no other has the start or the exit.
    for marks in [['@', 'S'], ['>', 'E']] {
        let has_mark = |&row: &usize| lines[row].contains(marks);
        let is_capitals = |&row: &usize| !lines[row].contains(char::is_lowercase);
        if !rows.clone().any(|row| has_mark(&row))
            && let Some(row) = with_captions.clone().filter(has_mark).rfind(is_capitals)
        {
            rows = rows.start.min(row)..rows.end.max(row + 1);
        }
    }
    rows
}

/// Fails unless the `rows` have the size that the `header` of a Moving AI map gives.
fn confirm_size(header: &[&str], rows: &[&str]) -> Result<(), String> {
    let stated = |name: &str| {
        let number = header
            .iter()
            .find_map(|line| line.trim().strip_prefix(name)?.trim().parse::<usize>().ok());
        number.ok_or_else(|| format!("the header gives no {name}"))
    };
    let (height, width) = (stated("height")?, stated("width")?);
    let count = rows.iter().rposition(|row| !row.trim().is_empty()).map_or(0, |last| last + 1);
    if count != height {
        return Err(format!("the header gives a height of {height}, and the map has {count} rows"));
    }
    match rows[..count].iter().position(|row| row.trim_end().chars().count() != width) {
        Some(row) => Err(format!(
            "line {}: the header gives a width of {width}, and this row has another",
            header.len() + row + 1
        )),
        None => Ok(()),
    }
}

impl<'a> Map<'a> {
    /// `ends` are the start and the exit, for a map that marks none.
    pub fn parse(text: &'a str, ends: Option<(Place, Place)>) -> Result<Self, String> {
        let lines = cli::lines(text)?;
        let header = lines.iter().take(4).position(|line| line.trim() == "map");
        let header = header.filter(|_| text.starts_with("type ")).map(|last| last + 1);
        header.map_or(Ok(()), |rows| confirm_size(&lines[..rows], &lines[rows..]))?;
        let with_captions = header.unwrap_or(0)..lines.len();
        let is_marked =
            header.is_none_or(|rows| lines[rows..].iter().any(|it| it.contains(['>', 'E'])));
        match ends {
            None if is_marked => Self::marked(lines, with_captions),
            Some(ends) if !is_marked => Self::moving_ai(lines, with_captions, ends),
            None => Err("a Moving AI map marks no start or exit; give --start and --exit".into()),
            Some(_) => {
                Err("--start and --exit are for a Moving AI map that marks neither, and the input is none".into())
            }
        }
    }

    fn marked(lines: Vec<&'a str>, with_captions: Range<usize>) -> Result<Self, String> {
        let rows = rows_among(&lines, with_captions.clone());
        let has = |mark: char| lines[rows.clone()].iter().any(|line| line.contains(mark));
        // A capital is a door if the map has its key.
        let mark = |usual: char, other: char| {
            if has(usual) || has(other.to_ascii_lowercase()) { usual } else { other }
        };
        let (start_mark, exit_mark, mut start) = (mark('@', 'S'), mark('>', 'E'), None);
        for row in rows.clone() {
            for (column, symbol) in lines[row].chars().enumerate() {
                let fault = match symbol {
                    _ if symbol == start_mark && start.replace((row, column)).is_some() => {
                        "a second start"
                    }
                    _ if is_symbol(symbol) => continue,
                    _ => "not a wall, floor, cost, start, exit, key or door; see --help",
                };
                return Err(format!(
                    "line {}, column {}: {symbol:?} is {fault}",
                    row + 1,
                    column + 1
                ));
            }
        }
        let how = "mark the start with `@` or `S`, and the exit with `>` or `E`; other capitals, such as A and B, are doors";
        let (row, column) = start.ok_or_else(|| format!("the map has no start; {how}"))?;
        if !has(exit_mark) {
            return Err(format!("the map has no exit; {how}"));
        }
        let notation = Notation::Marked { start: start_mark as u8, exit: exit_mark as u8 };
        let spacing = Spacing::of(&lines[rows.clone()])?;
        let start = (row, (column - spacing.indent) / spacing.stride);
        Ok(Self { lines, rows, with_captions, notation, spacing, start })
    }

    fn moving_ai(
        lines: Vec<&'a str>,
        rows: Range<usize>,
        ends: (Place, Place),
    ) -> Result<Self, String> {
        if let Some(row) =
            rows.clone().find(|&row| lines[row].trim_end().contains(|it| !".GS@OTW".contains(it)))
        {
            return Err(format!("line {}: a Moving AI map has only the cells .GS@OTW", row + 1));
        }
        let [start, exit] =
            [ends.0, ends.1].map(|(row, column)| (row.saturating_add(rows.start), column));
        let map = Self {
            lines,
            with_captions: rows.clone(),
            rows,
            notation: Notation::MovingAi { exit },
            spacing: Spacing::NONE,
            start,
        };
        match [(start, "start"), (exit, "exit")].iter().find(|it| map.at(it.0) == Cell::Wall) {
            Some((_, end)) => Err(format!("the {end} is in a wall, or off the map")),
            None => Ok(map),
        }
    }

    /// Everything off the map is wall.
    fn symbol(&self, (row, column): Place) -> u8 {
        let line = if self.rows.contains(&row) { self.lines[row] } else { "" };
        self.spacing.symbol(line, column).unwrap_or(b'#')
    }

    /// In a Moving AI map, water can be entered only from water.
    pub fn is_shore(&self, from: Place, to: Place) -> bool {
        matches!(self.notation, Notation::MovingAi { .. })
            && self.symbol(to) == b'W'
            && self.symbol(from) != b'W'
    }

    pub fn at(&self, place: Place) -> Cell {
        match (self.notation, self.symbol(place)) {
            (Notation::MovingAi { exit }, b'.' | b'G' | b'S' | b'W') if exit == place => Cell::Exit,
            (Notation::MovingAi { .. }, b'.' | b'G' | b'S' | b'W') => Cell::Ground(1),
            (Notation::MovingAi { .. }, _) => Cell::Wall,
            (Notation::Marked { exit, .. }, symbol) if symbol == exit => Cell::Exit,
            (Notation::Marked { start, .. }, symbol) if symbol == start => Cell::Ground(1),
            (_, b'.' | b' ') => Cell::Ground(1),
            (_, digit @ b'1'..=b'9') => Cell::Ground(digit - b'0'),
            (_, key @ b'a'..=b'z') => Cell::Key(key - b'a'),
            (_, door @ b'A'..=b'Z') => Cell::Door(door - b'A'),
            _ => Cell::Wall,
        }
    }

    /// The rows and the columns, if the map has no key and fills a good part of that rectangle.
    pub fn extent_without_keys(&self) -> Option<(usize, usize)> {
        let rows = &self.lines[self.rows.clone()];
        let columns = rows.iter().map(|row| row.len()).max()?;
        let cells: usize = rows.iter().map(|row| row.len()).sum();
        let has_key = rows.iter().any(|row| row.bytes().any(|it| it.is_ascii_lowercase()));
        (!has_key && self.rows.end.checked_mul(columns)? <= 4 * cells)
            .then_some((self.rows.end, columns))
    }

    /// The map without the empty lines between its rows, and the number of the first such line.
    pub fn closed_up(&self) -> Option<(Self, usize)> {
        let is_empty = |&row: &usize| self.spacing.is_empty(self.lines[row]);
        let kept = Vec::from_iter(self.rows.clone().filter(|row| !is_empty(row)));
        let before_gap = kept.windows(2).find(|pair| pair[1] > pair[0] + 1)?[0];
        let map = Self {
            lines: kept.iter().map(|&row| self.lines[row]).collect(),
            rows: 0..kept.len(),
            with_captions: 0..kept.len(),
            start: (kept.partition_point(|&row| row < self.start.0), self.start.1),
            ..*self
        };
        Some((map, before_gap + 2))
    }

    /// Makes floor of the spaces before all rows, unless the map has `.` for that. Returns whether it did.
    pub fn take_in_indent(&mut self) -> bool {
        let could_be_floor = self.spacing.could_indent_be_floor();
        if could_be_floor {
            (self.spacing, self.start.1) = (Spacing::NONE, self.start.1 + self.spacing.indent);
        }
        could_be_floor
    }

    /// Makes rows of the captions that could be rows, and returns the number of one such line.
    pub fn take_in_captions(&mut self) -> Option<usize> {
        let could_be_row =
            |&row: &usize| !self.lines[row].is_empty() && self.lines[row].chars().all(is_symbol);
        let above =
            (self.with_captions.start..self.rows.start).rev().take_while(could_be_row).last();
        let below = (self.rows.end..self.with_captions.end).take_while(could_be_row).last();
        self.rows = above.unwrap_or(self.rows.start)..below.map_or(self.rows.end, |last| last + 1);
        above.or(below).map(|row| row + 1)
    }
}
