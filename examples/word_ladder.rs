//! Word ladders: borrowed `&str` states, closures, and a search from both ends.

mod cli;

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use statewave::Search;

/// Turns one word into another, a letter at a time, through the fewest words of a list.
#[derive(Parser)]
struct Arguments {
    from: String,
    to: String,
    /// The words, in UTF-8, in any case, apart by white space; standard input if it is left out
    list: Option<PathBuf>,
}

/// What lies before and after each letter. Words that share a gap are one move apart.
fn gaps(word: &str) -> impl Iterator<Item = (&str, &str)> {
    word.char_indices().map(|(at, letter)| (&word[..at], &word[at + letter.len_utf8()..]))
}

fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    let text = cli::read_text(arguments.list.as_deref())?.to_lowercase();
    let length = arguments.from.to_lowercase().chars().count();
    let words: BTreeSet<&str> =
        text.split_whitespace().filter(|word| word.chars().count() == length).collect();
    let find = |word: &str| match word.to_lowercase() {
        word if word.chars().count() != length => Err("the two words differ in length".to_owned()),
        word => words.get(&*word).copied().ok_or(format!("{word:?} is not in the list")),
    };
    let (from, to) = (find(&arguments.from)?, find(&arguments.to)?);

    let mut by_gap: HashMap<_, Vec<&str>> = HashMap::new();
    for &word in &words {
        gaps(word).for_each(|gap| by_gap.entry(gap).or_default().push(word));
    }
    let near = |&word: &_| gaps(word).flat_map(|gap| &by_gap[&gap]).copied();
    let outcome = Search::from_fns(near, near).bidirectional([from], [to])?;

    let ladder = outcome.path().map_or("no ladder".to_owned(), |path| path.states().join("\n"));
    Ok(writeln!(io::stdout(), "{ladder}")?)
}

fn main() -> ExitCode {
    cli::finish(run(Arguments::parse()))
}
