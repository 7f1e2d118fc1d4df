//! The merged predictor-corrector: z += f dt + h score + sqrt(g^2 dt + 2 h scale_eps^2) w.
//!
//! One evaluation and one draw serve an Euler step and a Langevin step. Order 1.

use super::{Langevin, Step};
use crate::kernel::Update;
use crate::simd::sqrt;

pub fn update(step: &Step) -> Update {
    with_langevin(step, step.h(), step.langevin)
}

#[inline(never)]
pub(super) fn with_langevin(step: &Step, h: f64, langevin: &Langevin) -> Update {
    let variance = step.noise(step.at.diffusion * step.dt) + langevin.variance(h);
    let change = step.at.drift.times(step.dt).plus(step.at.score.times(h));
    Update { change, previous: 0.0, noise: sqrt(variance) }
}
