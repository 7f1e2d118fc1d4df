//! The score SDEs of Song et al. (2021), as GDSS uses them. Times here are forward: t = 1 - s.

use libm::{exp, expm1, log};

use super::Coefficients;
use crate::error::{Checked, non_negative, positive};
use crate::kernel::Affine;
use crate::simd::sqrt;

/// A forward SDE, from data at t = 0 to noise at t = 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the formulas name the fields")]
pub enum Sde {
    /// Variance preserving, with beta(t) = beta_min + t (beta_max - beta_min).
    Vp { beta_min: f64, beta_max: f64 },
    /// Sub-variance preserving, with the same beta.
    SubVp { beta_min: f64, beta_max: f64 },
    /// Variance exploding, with sigma(t) = sigma_min (sigma_max / sigma_min)^t.
    Ve { sigma_min: f64, sigma_max: f64 },
}

/// What a score model returns.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prediction {
    /// The score.
    Score = 1,
    /// The noise w in z = mean * data + std * w.
    Noise = 2,
    /// The clean graph.
    Clean = 3,
}

/// The forward SDE dz = -decay z dt + sqrt(diffusion) dW at one time, and its marginal.
struct Forward {
    decay: f64,
    diffusion: f64,
    mean: f64,
    std: f64,
}

impl Sde {
    pub(crate) fn check(&self) -> Checked {
        match *self {
            Self::Vp { beta_min, beta_max } | Self::SubVp { beta_min, beta_max } => require!(
                non_negative(beta_min) && positive(beta_max) && beta_min <= beta_max,
                "beta_min, beta_max: need 0 <= beta_min <= beta_max, and beta_max above 0",
            ),
            Self::Ve { sigma_min, sigma_max } => require!(
                positive(sigma_min) && positive(sigma_max) && sigma_min < sigma_max,
                "sigma_min, sigma_max: VE needs 0 < sigma_min < sigma_max",
            ),
        }
        Ok(())
    }

    #[inline(never)]
    fn forward(&self, t: f64) -> Forward {
        match *self {
            Self::Vp { beta_min, beta_max } | Self::SubVp { beta_min, beta_max } => {
                let beta = beta_min + t * (beta_max - beta_min);
                let integral = t * (beta_min + beta) / 2.0;
                let lost = -expm1(-integral);
                let (diffusion, std) = match self {
                    Self::Vp { .. } => (beta, sqrt(lost)),
                    _ => (beta * lost * (2.0 - lost), lost),
                };
                Forward { decay: beta / 2.0, diffusion, mean: exp(-integral / 2.0), std }
            }
            Self::Ve { sigma_min, sigma_max } => {
                let rate = log(sigma_max / sigma_min);
                let std = sigma_min * exp(rate * t);
                Forward { decay: 0.0, diffusion: 2.0 * std * std * rate, mean: 1.0, std }
            }
        }
    }

    /// (mean, std) such that z_t = mean * data + std * w.
    pub fn marginal(&self, t: f64) -> (f64, f64) {
        let Forward { mean, std, .. } = self.forward(t);
        (mean, std)
    }

    /// (a, variance) of the forward step z -> a z + noise between two times.
    pub(crate) fn transition(&self, from: f64, to: f64) -> (f64, f64) {
        let ((mean_from, std_from), (mean_to, std_to)) = (self.marginal(from), self.marginal(to));
        let kept = mean_to / mean_from;
        (kept, ((std_to - kept * std_from) * (std_to + kept * std_from)).max(0.0))
    }

    /// f = g^2 score - forward drift. The probability flow takes half of the first term.
    #[inline(always)]
    pub(crate) fn reversed(&self, t: f64, prediction: Prediction, flow: bool) -> Coefficients {
        let Forward { decay, diffusion, mean, std } = self.forward(t);
        let variance = std * std;
        let score = match prediction {
            Prediction::Score => Affine::OUTPUT,
            Prediction::Noise => Affine::OUTPUT.times(-1.0 / std),
            Prediction::Clean => Affine { state: -1.0 / variance, output: mean / variance },
        };
        let pull = score.times(if flow { diffusion / 2.0 } else { diffusion });
        Coefficients { drift: pull.plus(Affine::STATE.times(decay)), diffusion, score, variance }
    }
}
