//! Tells the spaces that lay a map out from those that are floor.

/// Where the cells stand in a line.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub indent: usize,
    pub stride: usize,
    /// Where the widest row ends, in a map that has `.` for its floor. In another, any space may be floor.
    right_margin: Option<usize>,
}

/// The columns of the symbols in a `row`.
fn columns(row: &str) -> impl Iterator<Item = usize> + Clone {
    row.bytes().enumerate().filter(|&(_, symbol)| symbol != b' ').map(|(column, _)| column)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

impl Spacing {
    pub const NONE: Self = Self { indent: 0, stride: 1, right_margin: None };

    /// Spaces only part the cells if all symbols stand in every second column, or third, or further apart, and
    /// the map has other floor or three symbols in a row.
    pub fn of(rows: &[&str]) -> Result<Self, &'static str> {
        let all = rows.iter().flat_map(|row| columns(row));
        let indent = all.clone().min().unwrap_or(0);
        let stride = all.map(|column| column - indent).fold(0, greatest_common_divisor).max(1);
        let has_three_in_a_row = |row: &&str| {
            columns(row).zip(columns(row).skip(2)).any(|(first, third)| third - first == 2 * stride)
        };
        let is_several = rows.len() > 1;
        let has_dots = rows.iter().any(|row| row.contains('.'));
        let right_margin = rows.iter().map(|row| row.trim_end().len()).max().filter(|_| has_dots);
        if has_dots || is_several && rows.iter().any(has_three_in_a_row) {
            Ok(Self { indent, stride, right_margin })
        } else if is_several && stride == 2 {
            Err("the spaces could be floor, or only part the cells; write the floor as `.`")
        } else {
            Ok(Self { indent, stride: 1, right_margin })
        }
    }

    /// The symbol of the cell at this `column` of a `row`, if that has one.
    pub fn symbol(self, row: &str, column: usize) -> Option<u8> {
        let at = column.checked_mul(self.stride)?.checked_add(self.indent)?;
        row.as_bytes().get(at).copied().filter(|_| self.right_margin.is_none_or(|end| at < end))
    }

    /// Whether a `row` has only spaces that need not be floor.
    pub fn is_empty(self, row: &str) -> bool {
        row.trim().is_empty() && (self.right_margin.is_some() || row.len() <= self.indent)
    }

    pub fn could_indent_be_floor(self) -> bool {
        self.indent > 0 && self.stride == 1 && self.right_margin.is_none()
    }
}
