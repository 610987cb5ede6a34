//! Reads boards in the forms in which people post them.

/// The most columns that a line has beside its board.
const MOST_OTHER_COLUMNS: usize = 8;

/// What stands between the cells of a table.
const SEPARATORS: [char; 2] = [',', ';'];

pub struct Board {
    /// Where it begins in the input.
    pub place: String,
    /// Row by row, with 0 for the blank.
    pub tiles: [u8; 16],
}

fn is_between(symbol: char) -> bool {
    symbol.is_whitespace() || ",;:|[](){}\"'".contains(symbol)
}

fn is_empty(cell: &str) -> bool {
    cell.trim().trim_matches('"').is_empty()
}

/// An empty cell is an empty word, or the cells around it would close up.
fn words_in(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(is_between).filter(|word| !word.is_empty()).chain(is_empty(cell).then_some(""))
}

/// The empty cells at the two ends are left out, since a list may end with a comma.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.trim_matches(is_between).split_terminator(SEPARATORS).flat_map(words_in)
}

/// The columns that a `line` shows its table to have. The first of a heading may have no name.
fn width_of(line: &str) -> usize {
    words(line).count() + usize::from(line.split(SEPARATORS).next().is_some_and(is_empty))
}

/// The words of a `line` in a table of this `width`. A board that reaches the width only with the empty cells at
/// its ends keeps those, or a number beside it could pass for the tile that it lacks.
fn words_of_row(line: &str, width: usize) -> Vec<&str> {
    let (words, cells) = (Vec::from_iter(words(line)), line.split(SEPARATORS));
    // A comma may follow the last cell.
    let has_width = (width..=width + 1).contains(&cells.clone().count());
    let is_whole_row = (16..width).contains(&words.len()) && has_width;
    if is_whole_row { cells.flat_map(words_in).collect() } else { words }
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

/// Whether 16 `words` are a board, or would be one if an empty cell were the blank.
fn could_be_board(words: &[&str]) -> bool {
    tiles(&Vec::from_iter(words.iter().map(|&word| if word.is_empty() { "0" } else { word })))
        .is_ok()
}

/// The words that a board takes if it begins at this `column`.
fn board_at<'a>(words: &'a [&'a str], column: usize) -> &'a [&'a str] {
    &words[column..words.len().min(column + 16)]
}

/// Each board's words, with the number of its first line. Four lines of four are joined.
fn records<'a>(text: &'a str, unit: &str) -> Result<Vec<(usize, Vec<&'a str>)>, String> {
    let (mut records, mut is_row) = (Vec::<(_, Vec<_>)>::new(), false);
    let lines = text.lines().map(without_comment);
    let width = lines.clone().map(width_of).max().unwrap_or(0);
    for (number, line) in (1..).zip(lines) {
        let words = words_of_row(line, width);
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
    let mut columns: [Vec<usize>; MOST_OTHER_COLUMNS + 1] =
        std::array::from_fn(|others| (0..=others).collect());
    for (number, words) in records {
        let Some(columns) = columns.get_mut(words.len().saturating_sub(16)) else {
            return Err(format!("{unit} {number}: {}", wrong_count(words.len())));
        };
        let likeliest = tiles(board_at(words, columns[usize::from(columns.len() > 1)]));
        columns.retain(|&column| could_be_board(board_at(words, column)));
        if let (Err(problem), []) = (likeliest, &columns[..]) {
            return Err(format!("{unit} {number}: {problem}"));
        }
    }
    let board = |(number, words): &(usize, Vec<&str>)| {
        let tiles = match columns[words.len() - 16][..] {
            [column] => tiles(board_at(words, column)),
            _ => Err("the board could begin at two of these numbers; give its 16 alone".into()),
        };
        let place = format!("{unit} {number}");
        Ok(Board { tiles: tiles.map_err(|problem| format!("{place}: {problem}"))?, place })
    };
    records.iter().map(board).collect()
}
