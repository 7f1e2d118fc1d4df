//! The Langevin corrector: z += h score + scale_eps sqrt(2 h) w.

use crate::error::{Checked, non_negative};
use crate::kernel::Update;
use crate::process::Coefficients;
use crate::simd::sqrt;

/// The settings of a Langevin step, in the corrector and in the solvers that take one themselves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Langevin {
    /// The ratio of the step's drift to its noise.
    pub snr: f64,
    /// A factor on the noise. Below 1 it cools the sample.
    pub scale_eps: f64,
}

impl Default for Langevin {
    fn default() -> Self {
        Self { snr: 0.1, scale_eps: 1.0 }
    }
}

impl Langevin {
    pub(crate) fn check(&self) -> Checked {
        require!(non_negative(self.snr), "snr: must be 0 or more");
        require!(non_negative(self.scale_eps), "scale_eps: must be 0 or more");
        Ok(())
    }

    /// h = 2 (snr |w| / |score|)^2. In a tiny graph the score can be near zero by chance, so h is
    /// capped at the noise variance.
    pub(crate) fn step_size(&self, [score_norm, noise_norm]: [f64; 2], at: &Coefficients) -> f64 {
        let ratio = self.snr * noise_norm / score_norm;
        if score_norm > 0.0 { (2.0 * ratio * ratio).min(at.variance) } else { 0.0 }
    }

    /// The variance that a step of size `h` adds.
    pub(crate) fn variance(&self, h: f64) -> f64 {
        2.0 * h * self.scale_eps * self.scale_eps
    }

    pub(crate) fn update(&self, norms: [f64; 2], at: &Coefficients) -> Update {
        let h = self.step_size(norms, at);
        Update { change: at.score.times(h), previous: 0.0, noise: sqrt(self.variance(h)) }
    }
}
