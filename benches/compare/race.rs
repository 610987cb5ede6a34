//! Times several contestants against one another on a noisy machine.

use std::time::{Duration, Instant};

const MIN_ROUNDS: usize = 5;
const MIN_TIME: Duration = Duration::from_secs(3);

/// The median seconds of each contestant. They take turns, so that a slow spell hits all alike.
pub fn race<const N: usize>(mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    let began = Instant::now();
    while times[0].len() < MIN_ROUNDS || began.elapsed() < MIN_TIME {
        for (contestant, times) in contestants.iter_mut().zip(&mut times) {
            let start = Instant::now();
            contestant();
            times.push(start.elapsed());
        }
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64()
    })
}

/// Seconds as a short figure.
pub fn time(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.2} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
