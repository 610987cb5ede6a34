//! Word ladders: borrowed `&str` states, closures, and a search from both ends.

mod cli;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use statewave::Search;

/// Turns one word into another, a letter at a time, through the fewest words of a list.
///
/// A word that the list has only with a capital is a name, and one with an apostrophe is a
/// possessive. A ladder goes through either kind only if one of its ends is of that kind.
#[derive(Parser)]
struct Arguments {
    from: String,
    to: String,
    /// The words, in at most 16 MiB of text; standard input if it is left out. White space, commas or
    /// semicolons part them, and Hunspell's flags, as in `cord/S`, are dropped
    list: Option<PathBuf>,
    /// Go through names and possessives too
    #[arg(long)]
    all_words: bool,
}

fn is_name(entry: &str) -> bool {
    entry.chars().any(char::is_uppercase)
}

fn is_possessive(entry: &str) -> bool {
    entry.contains(['\'', '’'])
}

fn fields(line: &str) -> impl Iterator<Item = &str> + Clone {
    let fields = line.split(|it: char| it.is_whitespace() || ",;\"".contains(it));
    fields.filter_map(|field| field.split('/').next()).filter(|field| !field.is_empty())
}

/// The list's words, without its comments, and without the heading over a column of counts.
fn entries(list: &str) -> impl Iterator<Item = &str> + Clone {
    let lines = list.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let is_count = |field: &str| field.starts_with(|it: char| it.is_ascii_digit());
    let shapes = Vec::from_iter(
        lines.clone().take(2).map(|it| (fields(it).count(), fields(it).any(is_count))),
    );
    let has_heading =
        matches!(shapes[..], [(names @ 2.., false), (columns, true)] if names == columns);
    lines.skip(usize::from(has_heading)).flat_map(fields)
}

/// The words that a ladder between `ends` may use, in lower case, a line each.
fn usable(list: &str, ends: &[String; 2], all_words: bool) -> Result<String, Box<dyn Error>> {
    if entries(list).next().is_none() {
        return Err("the list of words is empty".into());
    }
    let length = ends[0].chars().count();
    // Lower case never has fewer letters, so longer entries need not be converted.
    let entries = entries(list).filter(|entry| entry.chars().nth(length).is_none());
    let entries = entries.map(|entry| (entry, entry.to_lowercase()));

    let mut takes_names = all_words;
    for end in ends {
        let mut spellings = entries.clone().filter(|(_, word)| word == end).peekable();
        spellings.peek().ok_or_else(|| format!("{end:?} is not in the list"))?;
        takes_names |= spellings.all(|(entry, _)| is_name(entry));
    }
    let takes_possessives = all_words || ends.iter().any(|end| is_possessive(end));

    let mut lines = String::new();
    for (entry, word) in entries {
        if word.chars().count() == length
            && (takes_names || !is_name(entry))
            && (takes_possessives || !is_possessive(entry))
        {
            lines.try_reserve(word.len() + 1).map_err(|_| cli::OUT_OF_MEMORY)?;
            lines.extend([&word, "\n"]);
        }
    }
    lines.shrink_to_fit();
    Ok(lines)
}

/// The words that differ from `word` in at most one letter. `words` is sorted, so those that begin
/// alike lie together, and no index is needed.
fn near<'a>(word: &str, words: &[&'a str]) -> Vec<&'a str> {
    let mut near = Vec::new();
    for (at, letter) in word.char_indices() {
        let (before, after) = (&word[..at], &word[at + letter.len_utf8()..]);
        let mut rest = &words[words.partition_point(|it| *it < before)..];
        while let Some(other) = rest.first().and_then(|it| it.strip_prefix(before)?.chars().next())
        {
            let stem = &rest[0][..at + other.len_utf8()];
            let alike;
            (alike, rest) = rest.split_at(rest.partition_point(|it| it.starts_with(stem)));
            if let Ok(found) = alike.binary_search_by(|it| it[stem.len()..].cmp(after)) {
                near.push(alike[found]);
            }
        }
    }
    near
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let ends = [&arguments.from, &arguments.to].map(|end| end.to_lowercase());
    if ends[0].chars().count() != ends[1].chars().count() {
        return Err("the two words differ in length".into());
    }
    let lines = usable(&cli::read_text(arguments.list.as_deref())?, &ends, arguments.all_words)?;
    let mut words = cli::lines(&lines)?;
    words.sort_unstable();
    words.dedup();

    let step = |word: &&str| near(word, &words);
    let outcome = Search::from_fns(step, step).bidirectional([&*ends[0]], [&*ends[1]])?;

    let ladder = outcome.path().map_or("no ladder".to_owned(), |path| path.states().join("\n"));
    Ok(writeln!(io::stdout(), "{ladder}")?)
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
