//! Word ladders: borrowed `&str` states, closures, and a search from both ends.

#[path = "../cli/mod.rs"]
mod cli;
mod list;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use statewave::Search;

use crate::list::{Form, PerLine};

/// Turns one word into another, a letter at a time, through the fewest words of a list.
///
/// A word that the list has only with a capital is a name, and one with an apostrophe is a
/// possessive. A ladder goes through either kind only if one of its ends is of that kind.
#[derive(Parser)]
struct Arguments {
    from: String,
    to: String,
    /// The words, in at most 16 MiB of text; standard input if it is left out. White space, commas or
    /// semicolons part them. A definition after a tab is dropped, and so are the flags of a Hunspell dictionary
    list: Option<PathBuf>,
    /// Go through names and possessives too
    #[arg(long)]
    all_words: bool,
    /// How many words of each line belong to the list, where its form does not show that
    #[arg(long)]
    per_line: Option<PerLine>,
}

fn is_name(entry: &str) -> bool {
    entry.chars().any(char::is_uppercase)
}

fn is_possessive(entry: &str) -> bool {
    entry.contains(['\'', '’'])
}

/// The words that a ladder between `ends` may use, in lower case, a line each.
fn usable(list: &str, form: Form, ends: &[String; 2], all_words: bool) -> Result<String, String> {
    if form.entries(list).next().is_none() {
        return Err("the list of words is empty".into());
    }
    let length = ends[0].chars().count();
    // Lower case never has fewer letters, so longer entries need not be converted.
    let entries = form.entries(list).filter(|entry| entry.chars().nth(length).is_none());
    let entries = entries.map(|entry| (entry, entry.to_lowercase()));

    let mut takes_names = all_words;
    for end in ends {
        let mut spellings = entries.clone().filter(|(_, word)| word == end).peekable();
        spellings.peek().ok_or_else(|| match form {
            Form::Hunspell => format!(
                "{end:?} is not in the list, which has a count first, and so one entry a line"
            ),
            Form::Plain(_) => format!("{end:?} is not in the list"),
        })?;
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

/// `lines` has a word a line.
fn ladder(lines: &str, [from, to]: &[String; 2]) -> Result<Option<Vec<String>>, Box<dyn Error>> {
    let mut words = cli::lines(lines)?;
    words.sort_unstable();
    words.dedup();

    let step = |word: &&str| near(word, &words);
    let outcome = Search::from_fns(step, step).bidirectional([&**from], [&**to])?;
    Ok(outcome.path().map(|path| path.states().iter().map(|&word| word.to_owned()).collect()))
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let ends = &[&arguments.from, &arguments.to].map(|end| end.to_lowercase());
    if ends[0].chars().count() != ends[1].chars().count() {
        return Err("the two words differ in length".into());
    }
    let list = cli::read_text(arguments.list.as_deref())?;
    let form = arguments.per_line.map(Form::Plain).or_else(|| Form::of(&list));
    let lines =
        usable(&list, form.unwrap_or(Form::Plain(PerLine::Many)), ends, arguments.all_words)?;
    let first_words =
        form.is_none().then(|| usable(&list, Form::Plain(PerLine::One), ends, arguments.all_words));
    drop(list);

    let mut found = ladder(&lines, ends)?;
    // Where both readings give ladders of one length, there is no need to ask.
    if let (Some(first_words), Some(length)) = (first_words, found.as_ref().map(Vec::len)) {
        found = first_words.map_or(Ok(None), |lines| ladder(&lines, ends))?;
        if found.as_ref().is_none_or(|it| it.len() != length) {
            let problem =
                "the ladder needs words that follow others on a line, and those may be definitions";
            return Err(format!(
                "{problem}; give `--per-line one` if they are, or `--per-line many`"
            )
            .into());
        }
    }
    Ok(writeln!(io::stdout(), "{}", found.map_or("no ladder".to_owned(), |it| it.join("\n")))?)
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
