//! Euler-Maruyama (Eq. 2): z += f dt + g sqrt(dt) w. Order 1.

use super::Step;
use crate::kernel::Update;
use crate::simd::sqrt;

#[inline]
pub fn update(step: &Step) -> Update {
    let noise = sqrt(step.noise(step.at.diffusion * step.dt));
    Update { change: step.at.drift.times(step.dt), previous: 0.0, noise }
}
