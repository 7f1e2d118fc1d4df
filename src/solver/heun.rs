//! Heun's method (Algorithm 3): z += (f1 + f2) dt / 2 + g sqrt(dt) w. Order 2 without noise.
//!
//! The first stage is an Euler step to the trial state, where f2 is evaluated. The second adds
//! (f2 - f1) dt / 2, so neither the old state nor its noise has to be kept.

use crate::kernel::{Affine, Update};

/// The second stage. `drift` is f2, and `owed` is the noise that the first stage left out.
pub fn correction(drift: Affine, dt: f64, owed: f64) -> Update {
    Update { change: drift.times(dt / 2.0), previous: -dt / 2.0, noise: owed }
}

/// Whether a generative drift is too steep at `next` for a second stage: it is singular at 1.
pub fn is_too_near_the_end(next: f64, dt: f64) -> bool {
    dt > 2.0 * (1.0 - next)
}
