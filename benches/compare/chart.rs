//! Draws the ratios as bars on a logarithmic scale.

use std::fmt::Write;

const WIDTH: usize = 760;
const ROW: usize = 20;
/// Where a ratio of 1 stands, and the width of a doubling.
const PAR: f64 = 380.0;
const DOUBLING: f64 = 54.0;

/// Each bar is a baseline's name, a row's name, and how many times faster statewave is.
#[derive(Default)]
pub struct Chart(Vec<(&'static str, String, f64)>);

impl Chart {
    pub fn add(&mut self, baseline: &'static str, row: impl Into<String>, ratio: f64) {
        self.0.push((baseline, row.into(), ratio));
    }

    pub fn to_svg(&self) -> Result<String, std::fmt::Error> {
        let mut baselines = Vec::new();
        for &(baseline, ..) in &self.0 {
            if !baselines.contains(&baseline) {
                baselines.push(baseline);
            }
        }
        let height = ROW * (self.0.len() + 2 * baselines.len() + 2);
        let x = |ratio: f64| PAR + DOUBLING * ratio.log2();
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{height}' \
             font-family='sans-serif' font-size='13'>\n\
             <rect width='100%' height='100%' fill='white'/>\n"
        );
        for ratio in [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0] {
            let (x, colour) = (x(ratio), if ratio == 1.0 { "#333" } else { "#ddd" });
            writeln!(svg, "<path d='M{x} {}V{height}' stroke='{colour}'/>", ROW + 6)?;
            writeln!(svg, "<text x='{x}' y='{ROW}' text-anchor='middle'>{ratio}×</text>")?;
        }
        let mut y = ROW;
        for baseline in baselines {
            y += 2 * ROW;
            writeln!(svg, "<text x='10' y='{y}' font-weight='bold'>Speed over {baseline}</text>")?;
            for (_, row, ratio) in self.0.iter().filter(|bar| bar.0 == baseline) {
                y += ROW;
                let (left, right) = (x(*ratio).min(PAR), x(*ratio).max(PAR));
                let (top, width, label) = (y - 12, right - left, right + 6.0);
                let colour = if *ratio >= 1.0 { "#2b6cb0" } else { "#c05621" };
                writeln!(svg, "<text x='20' y='{y}'>{row}</text>")?;
                writeln!(
                    svg,
                    "<rect x='{left:.0}' y='{top}' width='{width:.0}' height='14' fill='{colour}'/>"
                )?;
                writeln!(svg, "<text x='{label:.0}' y='{y}'>{ratio:.1}×</text>")?;
            }
        }
        Ok(svg + "</svg>\n")
    }
}
