//! Tells the spaces that lay a map out from those that are floor.

/// Where the cells stand in a line.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub indent: usize,
    pub stride: usize,
}

/// The columns of the symbols in a `row`.
fn columns(row: &str) -> impl Iterator<Item = usize> + Clone {
    row.bytes().enumerate().filter(|&(_, symbol)| symbol != b' ').map(|(column, _)| column)
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}

pub fn has_dots(rows: &[&str]) -> bool {
    rows.iter().any(|row| row.contains('.'))
}

impl Spacing {
    pub const NONE: Self = Self { indent: 0, stride: 1 };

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
        if has_dots(rows) || is_several && rows.iter().any(has_three_in_a_row) {
            Ok(Self { indent, stride })
        } else if is_several && stride == 2 {
            Err("the spaces could be floor, or only part the cells; write the floor as `.`")
        } else {
            Ok(Self { indent, stride: 1 })
        }
    }
}
