//! The Brownian and Ornstein-Uhlenbeck bridges of GruM (Jo, Kim and Hwang, 2024).

use libm::{exp, expm1};

use super::Coefficients;
use crate::error::{Checked, non_negative, positive};
use crate::kernel::Affine;
use crate::simd::sqrt;

/// A bridge from N(0, 1) to the model's guess, with g^2 = v(s) = (1 - s) sigma_0^2 + s sigma_1^2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bridge {
    /// g at s = 0.
    pub sigma_0: f64,
    /// g at s = 1.
    pub sigma_1: f64,
    /// The Ornstein-Uhlenbeck coefficient. With 0 the bridge is Brownian.
    pub c: f64,
}

impl Bridge {
    pub(crate) fn check(&self) -> Checked {
        require!(
            positive(self.sigma_0) && positive(self.sigma_1),
            "sigma_0, sigma_1: must be above 0",
        );
        require!(non_negative(self.c), "c: must be 0 or more");
        Ok(())
    }

    fn v(&self, s: f64) -> f64 {
        (1.0 - s) * self.sigma_0 * self.sigma_0 + s * self.sigma_1 * self.sigma_1
    }

    /// The integral of v.
    fn between(&self, from: f64, to: f64) -> f64 {
        (to - from) * (self.v(from) + self.v(to)) / 2.0
    }

    /// (a, variance) of the unpinned process z -> a z + noise, over an integral `r` of v.
    #[inline(never)]
    fn transition(&self, r: f64) -> (f64, f64) {
        if self.c == 0.0 {
            (1.0, r)
        } else {
            (exp(-self.c * r / 2.0), -expm1(-self.c * r) / self.c)
        }
    }

    /// f = -c v z / 2 + v a (out - a z) / variance, which for c = 0 is v (out - z) / r.
    #[inline(always)]
    pub(crate) fn at(&self, s: f64) -> Coefficients {
        let (v, r) = (self.v(s), self.between(s, 1.0));
        let (a, variance) = self.transition(r);
        let score = Affine { state: -self.c / 2.0 - a * a / variance, output: a / variance };
        Coefficients { drift: score.times(v), diffusion: v, score, variance: r }
    }

    /// The state at `to`, given the state z at `from` and the end point out: its mean as a map of
    /// the two, and its variance.
    pub(crate) fn pinned(&self, from: f64, to: f64) -> (Affine, f64) {
        let (a1, v1) = self.transition(self.between(from, to));
        let (a2, v2) = self.transition(self.between(to, 1.0));
        let whole = a2 * a2 * v1 + v2;
        (Affine { state: a1 * v2 / whole, output: a2 * v1 / whole }, v1 * v2 / whole)
    }

    pub(crate) fn marginal(&self, s: f64) -> (f64, f64) {
        let (mean, variance) = self.pinned(0.0, s);
        (mean.output, sqrt(mean.state * mean.state + variance))
    }
}
