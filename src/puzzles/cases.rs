//! Reads lines into values, values into boards, and boards into cases.

use std::collections::VecDeque;
use std::io::BufRead;

use super::error::{BoardError, ReadError};
use super::lines::Lines;

/// How a kind of board is written.
pub(super) trait Notation: Copy {
    /// The number of values in a board, and what they are called.
    const VALUES: usize;
    const UNIT: &'static str;
    /// Whether a file may open with its number of cases.
    const MAY_BE_COUNTED: bool;

    /// Appends the values in `text` to those of the unfinished board.
    fn scan(text: &str, values: &mut Vec<u8>) -> Result<(), BoardError>;

    /// Builds a board from exactly `VALUES` scanned values.
    fn build(values: &[u8]) -> Result<Self, BoardError>;

    fn parse(text: &str) -> Result<Self, BoardError> {
        let mut values = Vec::new();
        Self::scan(text, &mut values)?;
        if values.len() != Self::VALUES {
            return Err(Self::wrong_length(values.len()));
        }
        Self::build(&values)
    }

    fn wrong_length(found: usize) -> BoardError {
        BoardError(format!("a board has {} {}, but this has {found}", Self::VALUES, Self::UNIT))
    }
}

/// The most cases that are held back after a blank line inside a board.
const MAX_IN_DOUBT: usize = 4096;

/// A blank line fell inside a board, so the board may be short and all after it shifted.
struct Doubt {
    /// The error to give if so.
    error: ReadError,
    /// A later blank line fell inside a board too.
    repeated: bool,
}

struct Count {
    cases: u64,
    line: u64,
}

pub(super) struct Cases<B, R> {
    lines: Lines<R>,
    /// The unfinished board, and the last line that held values.
    values: Vec<u8>,
    last_line: Option<u64>,
    start: Option<B>,
    /// Finished cases. The first `ready` of them may be returned.
    queue: VecDeque<(B, B)>,
    ready: usize,
    found: u64,
    count: Option<Count>,
    doubt: Option<Doubt>,
    /// Set when the input has ended, with the error that is yet to be returned.
    ended: Option<Option<ReadError>>,
}

impl<B: Notation, R: BufRead> Cases<B, R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            lines: Lines::new(input),
            values: Vec::new(),
            last_line: None,
            start: None,
            queue: VecDeque::new(),
            ready: 0,
            found: 0,
            count: None,
            doubt: None,
            ended: None,
        }
    }

    /// Takes in one line, and returns whether there may be another.
    fn read_line(&mut self) -> Result<bool, ReadError> {
        let Some((line, text)) = self.lines.next_line()? else {
            return self.take_end().map(|()| false);
        };
        let text = text.trim();
        let is_first = self.last_line.is_none() && self.count.is_none();
        if text.is_empty() {
            self.take_blank();
        } else if B::MAY_BE_COUNTED && is_first && text.bytes().all(|c| c.is_ascii_digit()) {
            let too_large = |_| ReadError::new(line, "this count of cases is too large");
            let cases = text.parse().map_err(too_large)?;
            self.count = Some(Count { cases, line });
        } else {
            self.take_values(line, text)?;
        }
        if self.queue.len() > MAX_IN_DOUBT {
            // Shifted boards would have blank lines inside them again and again.
            if let Some(Doubt { error, repeated: true }) = self.doubt.take() {
                return Err(error);
            }
        }
        if self.doubt.is_none() {
            self.ready = self.queue.len();
        }
        Ok(true)
    }

    fn short_board(&self, values: usize) -> ReadError {
        ReadError::new(self.last_line.unwrap_or(1), B::wrong_length(values))
    }

    fn take_blank(&mut self) {
        if self.values.is_empty() {
            self.doubt = None;
        } else if let Some(doubt) = &mut self.doubt {
            doubt.repeated |= self.last_line != Some(doubt.error.line());
        } else {
            self.doubt =
                Some(Doubt { error: self.short_board(self.values.len()), repeated: false });
        }
    }

    fn take_values(&mut self, line: u64, text: &str) -> Result<(), ReadError> {
        let on_line = |error| ReadError::new(line, error);
        let before = self.values.len();
        B::scan(text, &mut self.values).map_err(on_line)?;
        // A line that ends one board and begins another has lost or gained a value somewhere.
        match self.values.len() {
            total if total == before => return Ok(()),
            total if total <= B::VALUES => {}
            _ if before > 0 => return Err(self.short_board(before)),
            total if total % B::VALUES != 0 => return Err(on_line(B::wrong_length(total))),
            _ => {}
        }
        self.last_line = Some(line);
        for board in self.values.chunks(B::VALUES) {
            if let Some(Count { cases, line: first }) = self.count
                && cases == self.found
            {
                let cause =
                    format!("this is past the last case; the count on line {first} is {cases}");
                return Err(ReadError::new(line, cause));
            }
            if board.len() < B::VALUES {
                return Ok(());
            }
            let board = B::build(board).map_err(on_line)?;
            if let Some(start) = self.start.take() {
                self.queue.push_back((start, board));
                self.found += 1;
            } else {
                self.start = Some(board);
            }
        }
        self.values.clear();
        Ok(())
    }

    fn take_end(&mut self) -> Result<(), ReadError> {
        if !self.values.is_empty() {
            let doubt = self.doubt.take();
            return Err(doubt.map_or_else(|| self.short_board(self.values.len()), |it| it.error));
        }
        self.ready = self.queue.len();
        match (&self.count, self.last_line) {
            (_, Some(line)) if self.start.is_some() => {
                Err(ReadError::new(line, "the input ends after this start board, with no goal"))
            }
            (Some(Count { cases, line }), _) if *cases != self.found => {
                let cause =
                    format!("the count of cases is {cases}, but the input holds {}", self.found);
                Err(ReadError::new(*line, cause))
            }
            (None, None) => {
                Err(ReadError::new(1, "no cases; expected a start board and a goal board"))
            }
            _ => Ok(()),
        }
    }
}

impl<B: Notation, R: BufRead> Iterator for Cases<B, R> {
    type Item = Result<(B, B), ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready == 0 {
            if let Some(error) = &mut self.ended {
                return error.take().map(Err);
            }
            match self.read_line() {
                Ok(true) => {}
                ended => self.ended = Some(ended.err()),
            }
        }
        self.ready -= 1;
        self.queue.pop_front().map(Ok)
    }
}
