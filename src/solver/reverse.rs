//! The reverse diffusion predictor (Song et al., 2021): the reverse of the discrete forward step.
//! Order 1.

use super::{Step, euler};
use crate::kernel::{Affine, Update};
use crate::process::{Process, Sde};
use crate::simd::sqrt;

#[inline(never)]
pub fn update(step: &Step) -> Update {
    let Process::Score(sde @ (Sde::Vp { .. } | Sde::Ve { .. }), _) = step.process else {
        return euler::update(step);
    };
    // For VP the variance is b = 1 - exp(I(t - dt) - I(t)), which unlike beta dt stays below 1.
    let (kept, variance) = sde.transition(1.0 - step.s - step.dt, 1.0 - step.s);
    let change = Affine::STATE.times(1.0 - kept).plus(step.at.score.times(step.pull(variance)));
    Update { change, previous: 0.0, noise: sqrt(step.noise(variance)) }
}
