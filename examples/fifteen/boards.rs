//! Reads boards in the forms in which people post them.

/// The most columns that a line has beside its board.
const MOST_OTHER_COLUMNS: usize = 8;

pub struct Board {
    /// Where it begins in the input.
    pub place: String,
    /// Row by row, with 0 for the blank.
    pub tiles: [u8; 16],
}

fn is_between(symbol: char) -> bool {
    symbol.is_whitespace() || ",;:|[](){}\"'".contains(symbol)
}

/// An empty cell between two others is an empty word, or the cells around it would close up.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let cells = text.trim_matches(is_between).split_terminator([',', ';']);
    cells.flat_map(|cell| {
        let empty = cell.trim().is_empty().then_some("");
        cell.split(is_between).filter(|word| !word.is_empty()).chain(empty)
    })
}

fn is_blank(word: &str) -> bool {
    ["x", "X", "_", "-"].contains(&word)
}

fn wrong_count(count: usize) -> String {
    format!("a board has 16 numbers, and this has {count}; only 4×4 boards are solved")
}

/// A `#` begins a comment, unless it begins a spreadsheet's error, such as `#DIV/0!`.
fn without_comment(line: &str) -> &str {
    let is_error = |word: &str| {
        word == "#N/A" || word.ends_with(['!', '?']) && !word.contains(char::is_lowercase)
    };
    let mut signs = line.match_indices('#').map(|(at, _)| at);
    &line
        [..signs.find(|&at| !words(&line[at..]).next().is_some_and(is_error)).unwrap_or(line.len())]
}

/// Whether a line only names the columns of a table.
fn is_heading(words: &[&str]) -> bool {
    words.iter().all(|word| word.chars().next().is_none_or(char::is_alphabetic))
}

/// The first two columns of a `heading` whose numbers fall, as those of `c16,c2` do.
fn out_of_order<'a>(heading: &[&'a str]) -> Option<[&'a str; 2]> {
    let numbered = |name: &'a str| {
        let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
        Some((stem, name[stem.len()..].parse::<u32>().ok()?))
    };
    heading.windows(2).map(|pair| [pair[0], pair[1]]).find(|names| match names.map(numbered) {
        [Some((stem, first)), Some((next_stem, second))] => stem == next_stem && first > second,
        _ => false,
    })
}

fn tiles(words: &[&str]) -> Result<[u8; 16], String> {
    let mut tiles = Vec::new();
    for &word in words {
        let tile = match word.strip_suffix(".0").unwrap_or(word).parse::<u8>() {
            _ if is_blank(word) => 0,
            _ if word.is_empty() => return Err("a cell is empty; write 0 for the blank".into()),
            Ok(tile @ ..=16) => tile % 16,
            _ => {
                return Err(format!(
                    "\"{word:.20}\" is not a tile; they run from 1 to 15, and 0 is the blank"
                ));
            }
        };
        if tiles.contains(&tile) {
            let tile = if tile == 0 { "the blank" } else { word };
            return Err(format!("{tile} stands twice; a board has each of 0 to 15 once"));
        }
        tiles.push(tile);
    }
    tiles.try_into().map_err(|_| wrong_count(words.len()))
}

/// Each board's words, with the number of its first line. Four lines of four are joined.
fn records<'a>(text: &'a str, unit: &str) -> Result<Vec<(usize, Vec<&'a str>)>, String> {
    let (mut records, mut is_row) = (Vec::<(_, Vec<_>)>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let words = Vec::from_iter(words(without_comment(line)));
        let is_next_row = is_row && words.len() == 4;
        match records.last_mut() {
            _ if words.is_empty() => continue,
            None if is_heading(&words) => match out_of_order(&words) {
                None => continue,
                Some([first, second]) => {
                    return Err(format!(
                        "{unit} {number}: the column \"{first:.20}\" stands before \"{second:.20}\"; put the cells in order, row by row"
                    ));
                }
            },
            Some((_, rows)) if is_next_row && rows.len() < 16 => rows.extend(&words),
            // The length, under a board of four lines.
            Some((_, rows))
                if is_row
                    && rows.len() == 16
                    && words.len() == 1
                    && words[0].parse::<u8>().is_ok() => {}
            _ => records.push((number, words.clone())),
        }
        is_row = words.len() == 4;
    }
    Ok(records)
}

/// Messages call a line of `text` a `unit`.
pub fn parse(text: &str, unit: &str) -> Result<Vec<Board>, String> {
    let all = records(text, unit)?;
    let records = match &all[..] {
        [] => return Err("the input has no board".into()),
        [(number, header), rest @ ..] if header.len() <= 2 && !rest.is_empty() => {
            let is_known =
                |word: &&str| ["4", "4x4", "15", "16", &rest.len().to_string()].contains(word);
            if !header.iter().all(is_known) {
                return Err(format!(
                    "{unit} {number}: \"{:.20}\" is not a board, the size 4, or the number of boards that follow; only 4×4 boards are solved",
                    header.join(" ")
                ));
            }
            rest
        }
        all => all,
    };
    // A board's number may be a tile's too, so the columns of a table are told by all its lines.
    let board_at = |words: &[&str], column| tiles(&words[column..words.len().min(column + 16)]);
    let mut columns: [Vec<usize>; MOST_OTHER_COLUMNS + 1] =
        std::array::from_fn(|others| (0..=others).collect());
    for (number, words) in records {
        let Some(columns) = columns.get_mut(words.len().saturating_sub(16)) else {
            return Err(format!("{unit} {number}: {}", wrong_count(words.len())));
        };
        let likeliest = board_at(words, columns[usize::from(columns.len() > 1)]);
        columns.retain(|&column| board_at(words, column).is_ok());
        if let (Err(problem), []) = (likeliest, &columns[..]) {
            return Err(format!("{unit} {number}: {problem}"));
        }
    }
    let board = |(number, words): &(usize, Vec<&str>)| match columns[words.len() - 16][..] {
        [column] => {
            Ok(Board { place: format!("{unit} {number}"), tiles: board_at(words, column)? })
        }
        _ => Err(format!(
            "{unit} {number}: the board could begin at two of these numbers; give its 16 alone"
        )),
    };
    records.iter().map(board).collect()
}
