//! The progress bar, and the table of layers.

use std::io::{self, Write};

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use statewave::{Layers, Statistics};

const BAR_WIDTH: u64 = 50;

pub struct Report {
    /// Drawn on standard error, and only if that is a terminal.
    bar: ProgressBar,
    sizes: Vec<u64>,
    /// The statistics when the last layer became whole.
    at_last_layer: Statistics,
}

impl Report {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:30}] {msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(1).with_style(style);
        Self { bar, sizes: Vec::new(), at_last_layer: Statistics::default() }
    }

    /// The bar shows how much of the frontier has been expanded.
    pub fn update(&mut self, so_far: &Statistics) {
        if so_far.depth == self.sizes.len() {
            let size = so_far.visited - self.at_last_layer.visited;
            self.sizes.push(size);
            self.bar.set_length(size);
            self.at_last_layer = *so_far;
        }
        let (states, bytes) = (HumanCount(so_far.visited), HumanBytes(so_far.bytes as u64));
        self.bar.set_position(so_far.expanded - self.at_last_layer.expanded);
        self.bar.set_message(format!("depth {}, {states} states, {bytes}", so_far.depth));
    }

    /// Prints `layers`, or after an error those that the updates showed.
    pub fn print(self, layers: Option<&Layers>, as_csv: bool) -> io::Result<()> {
        self.bar.finish_and_clear();
        let sizes = layers.map_or(&self.sizes[..], Layers::sizes);
        if sizes.is_empty() {
            return Ok(());
        }
        let mut out = io::stdout().lock();
        if as_csv {
            writeln!(out, "depth,states")?;
            return sizes
                .iter()
                .enumerate()
                .try_for_each(|(depth, n)| writeln!(out, "{depth},{n}"));
        }
        let widest = sizes.iter().copied().max().unwrap_or(1);
        writeln!(out, "depth {:>14}", "states")?;
        for (depth, &size) in sizes.iter().enumerate() {
            let bar = "#".repeat((size * BAR_WIDTH).div_ceil(widest) as usize);
            writeln!(out, "{depth:>5} {:>14} {bar}", HumanCount(size).to_string())?;
        }
        let total = HumanCount(sizes.iter().sum()).to_string();
        let note =
            if layers.is_some_and(Layers::is_complete) { "the whole space" } else { "cut off" };
        writeln!(out, "total {total:>14} ({note})")
    }
}
