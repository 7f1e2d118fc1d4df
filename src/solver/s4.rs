//! S4 (Jo, Lee and Hwang, 2022): a Langevin step, half a transition, the score's kick, and the
//! other half, all from one evaluation. Order 1.
//!
//! The four are affine and their three noises independent, so they make one update with one draw.

use super::{Step, euler};
use crate::kernel::{Affine, Update};
use crate::process::Process;
use crate::simd::sqrt;

#[inline(never)]
pub fn update(step: &Step) -> Update {
    let Process::Score(sde, _) = step.process else { return euler::update(step) };
    // Backwards from u: z -> growth z + noise, undoing the forward transition's decay.
    let half = |u: f64| {
        let (kept, variance) = sde.transition(u - step.dt / 2.0, u);
        (1.0 / kept, step.noise(variance))
    };
    let (t, h) = (1.0 - step.s, step.h());
    let ((first, first_noise), (second, second_noise)) = (half(t), half(t - step.dt / 2.0));
    let pull = second * (first * h + step.pull(step.at.diffusion * step.dt));
    let carried = first * first * step.langevin.variance(h) + first_noise;
    Update {
        change: Affine::STATE.times(first * second - 1.0).plus(step.at.score.times(pull)),
        previous: 0.0,
        noise: sqrt(second * second * carried + second_noise),
    }
}
