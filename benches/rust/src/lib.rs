//! What the Rust benchmarks share.

use std::time::Instant;

/// Prints a name, and the nanoseconds of one of `units` in the best of five runs of `calls` calls.
pub fn time(name: &str, calls: usize, units: usize, mut work: impl FnMut()) {
    let runs = (0..5).map(|_| {
        let start = Instant::now();
        (0..calls).for_each(|_| work());
        start.elapsed()
    });
    println!("{name} {}", runs.min().unwrap().as_nanos() as f64 / (calls * units) as f64);
}
