//! The Drift Variation Score controller: Eq. 13, 14 and 15 of arXiv:2605.00250.

use super::MAX_RANGES;
use crate::process::power;
use crate::simd::Vector;

/// V and Vbar stop at this many times kappa_ref, since an infinite Vbar would never recover.
pub const CAP: f64 = 1e12;

/// Eq. 13: V = |f - previous f|^2 / (g^2 + eps_num).
pub fn variation_score(squared_change: f64, g_squared: f64, eps_num: f64) -> f64 {
    squared_change / (g_squared + eps_num)
}

/// The constants of Table 6 and Table 7.
#[derive(Clone, Debug, Default)]
pub struct Constants {
    pub alpha: f64,
    pub beta: f64,
    pub gamma: f64,
    pub kappa_ref: f64,
    pub dt_base: f64,
    pub dt_min: f64,
    pub dt_max: f64,
    pub eps_num: f64,
    pub eps_bound: f64,
    pub active: heapless::Vec<[f64; 2], MAX_RANGES>,
}

impl Constants {
    #[inline]
    pub fn is_active(&self, s: f64) -> bool {
        self.active.is_empty() || self.active.iter().any(|&[from, to]| from <= s && s <= to)
    }

    /// One adaptive step from the V of X and of A.
    #[inline(always)]
    pub fn step(&self, smoothed: &mut [f64; 2], variation: [f64; 2]) -> f64 {
        let bottleneck = self.smooth(smoothed, variation, CAP * self.kappa_ref);
        (self.dt_base * self.stretch(self.kappa_ref, bottleneck))
            .at_least(self.dt_min)
            .at_most(self.dt_max)
    }

    /// Eq. 14, then the refresh. Returns the larger Vbar from before the refresh: Eq. 15 falls as
    /// Vbar grows, so that one gives the bottleneck min(dt_X, dt_A).
    #[inline(always)]
    pub fn smooth(&self, smoothed: &mut [f64; 2], variation: [f64; 2], cap: f64) -> f64 {
        let (new, old) = (self.alpha, 1.0 - self.alpha);
        let x = new * variation[0].at_most(cap) + old * smoothed[0];
        let adj = new * variation[1].at_most(cap) + old * smoothed[1];
        *smoothed = [(self.gamma * (x + adj)).at_most(cap); 2];
        x.at_least(adj)
    }

    /// Eq. 15 before its clip, as a factor on dt_base.
    #[inline]
    pub fn stretch(&self, kappa_ref: f64, smoothed: f64) -> f64 {
        power(kappa_ref / (smoothed + self.eps_num), self.beta)
    }
}
