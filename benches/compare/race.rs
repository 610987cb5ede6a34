//! Times several contestants against one another on a noisy machine.

use std::time::{Duration, Instant};

use crate::flag;

const MIN_TIME: Duration = Duration::from_secs(3);

/// The least number of rounds. All contestants get the same number, as more tries give a better best.
fn least_rounds(best: &[f64]) -> usize {
    match flag("--rounds=") {
        Some(rounds) => rounds.parse().expect("--rounds takes a whole number"),
        None if best.iter().any(|&seconds| (20.0..f64::INFINITY).contains(&seconds)) => 1,
        None if best.iter().any(|&seconds| seconds > 2.0) => 3,
        None => 5,
    }
}

/// The best time of each contestant, in seconds. Noise only ever adds time, and they take turns, so
/// that a slow spell hits all alike.
pub fn race<const N: usize>(mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let (mut best, mut rounds, began) = ([f64::INFINITY; N], 0, Instant::now());
    while began.elapsed() < MIN_TIME || rounds < least_rounds(&best) {
        for (contestant, best) in contestants.iter_mut().zip(&mut best) {
            let start = Instant::now();
            contestant();
            *best = best.min(start.elapsed().as_secs_f64());
        }
        rounds += 1;
    }
    best
}

/// Seconds as a short figure.
pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
