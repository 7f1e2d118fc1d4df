//! Times Gaussian draws from Rust. Each line is a name and nanoseconds.

use std::hint::black_box;

use dvs_bench::time;
use rand::{Rng, SeedableRng, rngs::SmallRng};

fn main() {
    let (mut stream, mut generator) = (dvs::Stream::new(0, 0), SmallRng::seed_from_u64(0));
    let mut buffer = [0.0f32; 4096];
    time("draw/dvs", 2000, 4096, || stream.fill(black_box(&mut buffer)));
    time("draw/rand_distr", 2000, 4096, || {
        black_box(&mut buffer).fill_with(|| generator.sample(rand_distr::StandardNormal))
    });
}
