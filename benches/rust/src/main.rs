//! Times Gaussian draws from Rust. Each line is a name and nanoseconds.

use std::hint::black_box;
use std::time::Instant;

use rand::{Rng, SeedableRng, rngs::SmallRng};

fn time(name: &str, mut fill: impl FnMut(&mut [f32; 4096])) {
    let mut buffer = [0.0; 4096];
    let runs = (0..5).map(|_| {
        let start = Instant::now();
        (0..2000).for_each(|_| fill(black_box(&mut buffer)));
        start.elapsed()
    });
    println!("{name} {}", runs.min().unwrap().as_nanos() as f64 / (2000.0 * 4096.0));
}

fn main() {
    let (mut stream, mut generator) = (dvs::Stream::new(0, 0), SmallRng::seed_from_u64(0));
    time("draw/dvs", |buffer| stream.fill(buffer));
    time("draw/rand_distr", |buffer| {
        buffer.fill_with(|| generator.sample(rand_distr::StandardNormal))
    });
}
