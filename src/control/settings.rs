//! The DVS controller's options, and their defaults.

use super::Preset;
use super::dvs::Constants;
use crate::error::{Checked, INTERNAL, non_negative, positive};
use crate::simd::Vector;

/// The most active ranges that a controller takes.
pub const MAX_RANGES: usize = 8;

// Table 6.
const ALPHA: f64 = 0.2;
const BETA: f64 = 0.5;
const DT_BASE: f64 = 1e-3;
const DT_MIN: f64 = 2e-4;
const DT_MAX: f64 = 5e-3;
pub(super) const EPS_NUM: f64 = 1e-12;
const EPS_BOUND: f64 = 1e-6;
/// As the authors' program has it.
const GAMMA: f64 = 0.2;

/// The constants of the DVS controller. Each default is for a span of length L.
///
/// For a raw drift, default step bounds also bring a guard that shortens the steps of a stiff
/// problem, below `dt_min` if need be.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dvs {
    /// The weight of the newest V in Vbar. Default 0.2.
    pub alpha: Option<f64>,
    /// The power in Eq. 15. Default 0.5.
    pub beta: Option<f64>,
    /// After each step both Vbar become gamma times their sum. Default 0.2.
    pub gamma: Option<f64>,
    /// The Vbar at which a step is `dt_base` long. Default 1 / L.
    pub kappa_ref: Option<f64>,
    /// Default L / 1000.
    pub dt_base: Option<f64>,
    /// Default `dt_base` / 5.
    pub dt_min: Option<f64>,
    /// Default 5 `dt_base`.
    pub dt_max: Option<f64>,
    /// Keeps denominators above zero. Default 1e-12 / L.
    pub eps_num: Option<f64>,
    /// A run is over this near to its end. Default 1e-6 L.
    pub eps_bound: Option<f64>,
    /// Closed intervals of s in which steps adapt. If there are none, they always do.
    pub active: heapless::Vec<[f64; 2], MAX_RANGES>,
}

impl Dvs {
    pub(super) fn has_default_bounds(&self) -> bool {
        self.dt_base.is_none() && self.dt_min.is_none() && self.dt_max.is_none()
    }

    /// Whether a budget is free to set kappa_ref and the bounds.
    pub(super) fn suits_a_budget(&self) -> bool {
        self.has_default_bounds() && self.kappa_ref.is_none() && self.eps_bound.is_none()
    }

    /// Sets `c`, with what is left open from the defaults, or from Table 6 and a preset's row and
    /// gamma.
    pub(super) fn resolve(
        &self,
        span: f64,
        preset: Option<(&Preset, Option<f64>)>,
        c: &mut Constants,
    ) -> Checked {
        let (unit, kappa_ref, gamma, active) = match preset {
            Some((row, gamma)) => (1.0, row.kappa_ref, gamma, row.active),
            None => (span, 1.0 / span, Some(GAMMA), &[][..]),
        };
        let unpublished =
            fault!(InvalidOption, "gamma: not published for this preset and solver, so give it");
        c.gamma = self.gamma.or(gamma).ok_or(unpublished)?;
        c.alpha = self.alpha.unwrap_or(ALPHA);
        c.beta = self.beta.unwrap_or(BETA);
        c.kappa_ref = self.kappa_ref.unwrap_or(kappa_ref);
        // The default never contradicts a bound that was given.
        let (low, high) = (self.dt_min.unwrap_or(0.0), self.dt_max.unwrap_or(f64::INFINITY));
        c.dt_base = self.dt_base.unwrap_or((DT_BASE * unit).at_least(low).at_most(high));
        let centre = if preset.is_some() { DT_BASE } else { c.dt_base };
        c.dt_min = self.dt_min.unwrap_or(centre * (DT_MIN / DT_BASE));
        c.dt_max = self.dt_max.unwrap_or(centre * (DT_MAX / DT_BASE));
        c.eps_num = self.eps_num.unwrap_or(EPS_NUM / unit);
        c.eps_bound = self.eps_bound.unwrap_or(EPS_BOUND * unit);
        c.active.clear();
        c.active
            .extend_from_slice(if self.active.is_empty() { active } else { &self.active })
            .or(Err(INTERNAL))?;

        require!((0.0..=1.0).contains(&c.alpha), "alpha: must be from 0 to 1");
        require!(non_negative(c.beta), "beta: must be 0 or more");
        require!(non_negative(c.gamma), "gamma: must be 0 or more");
        require!(positive(c.kappa_ref * super::dvs::CAP), "kappa_ref: must be above 0");
        require!(self.dt_min.is_none_or(positive), "dt_min: must be above 0");
        require!(self.dt_max.is_none_or(positive), "dt_max: must be above 0");
        require!(positive(c.dt_base), "dt_base: must be above 0");
        require!(low <= high, "dt_min: must not be above dt_max");
        require!(
            (c.dt_min..=c.dt_max).contains(&c.dt_base),
            "dt_base: must be from dt_min to dt_max",
        );
        require!(positive(c.eps_num), "eps_num: must be above 0");
        require!((0.0..span).contains(&c.eps_bound), "eps_bound: must be from 0 to below the span",);
        let ordered = c.active.iter().all(|[from, to]| from <= to);
        require!(ordered, "active: a range must not end before it starts");
        Ok(())
    }
}
