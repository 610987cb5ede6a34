//! Reads a list of words, in the forms in which people post them.

use clap::ValueEnum;

/// How many words of a line belong to the list.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum PerLine {
    /// The rest of a line is a definition, or other columns
    One,
    Many,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A count, and then an entry a line, as in hunspell(5).
    Hunspell,
    Plain(PerLine),
}

/// Without the comments.
fn lines(list: &str) -> impl Iterator<Item = &str> + Clone {
    list.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
}

/// Without the quotes and brackets of a program's list, or flags after a `/`.
fn fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    fn unquoted(field: &str) -> &str {
        field.strip_prefix(['\'', '‘']).and_then(|it| it.strip_suffix(['\'', '’'])).unwrap_or(field)
    }
    let fields = line.split(|it: char| it.is_whitespace() || ",;:\"“”[](){}".contains(it));
    fields.filter_map(|field| unquoted(field).split('/').next()).filter(|field| !field.is_empty())
}

fn is_count(field: &str) -> bool {
    field.starts_with(|it: char| it.is_ascii_digit())
}

fn words(line: &str) -> impl Iterator<Item = &str> + Clone {
    fields(line).filter(|field| !is_count(field))
}

/// The word of a Hunspell entry, which ends at a tab, at a field such as `po:noun`, or at its flags. A comment, a
/// pair of words, or a word with an escaped `/` gives none.
fn stem(line: &str) -> Option<&str> {
    let entry = line.split(['\t', '/']).next()?;
    let (stem, rest) = entry.split_once(' ').unwrap_or((entry, ""));
    let is_alone = rest.trim().is_empty() || rest.trim_start().chars().nth(2) == Some(':');
    (is_alone && !stem.is_empty() && !stem.ends_with('\\')).then_some(stem)
}

impl Form {
    /// `None` if the lines could be several words each, or words with their definitions.
    pub fn of(list: &str) -> Option<Self> {
        let is_number = |line: &str| line.trim().parse::<u64>().is_ok();
        let is_defined = |line: &str| {
            let mut later_columns = line.trim_start().split('\t').skip(1);
            later_columns.any(|column| words(column).nth(1).is_some())
        };
        let is_uneven = |line: &str| {
            let mut lengths = words(line).map(|word| word.chars().count());
            lengths.next().is_some_and(|first| lengths.any(|length| length != first))
        };
        // A single line holds no definitions, unless it is a JSON object of strings.
        let may_define = lines(list).nth(1).is_some()
            || list.split("\":").skip(1).any(|value| value.trim_start().starts_with('"'));
        if lines(list).next().is_some_and(is_number) {
            Some(Self::Hunspell)
        } else if lines(list).any(is_defined) {
            Some(Self::Plain(PerLine::One))
        } else if may_define && lines(list).any(is_uneven) {
            None
        } else {
            Some(Self::Plain(PerLine::Many))
        }
    }

    /// The list's words, without the heading over a column of counts.
    pub fn entries(self, list: &str) -> impl Iterator<Item = &str> + Clone {
        let shapes = Vec::from_iter(
            lines(list).take(2).map(|it| (fields(it).count(), fields(it).any(is_count))),
        );
        let has_heading =
            matches!(shapes[..], [(names @ 2.., false), (columns, true)] if names == columns);
        lines(list).skip(usize::from(has_heading || self == Self::Hunspell)).flat_map(move |line| {
            match self {
                Self::Hunspell => words(stem(line).unwrap_or("")).take(1),
                Self::Plain(PerLine::One) => words(line).take(1),
                Self::Plain(PerLine::Many) => words(line).take(usize::MAX),
            }
        })
    }
}
