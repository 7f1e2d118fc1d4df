//! The DVS controller's options, and their defaults.

use super::dvs::Constants;
use crate::error::{Result, non_negative, positive, require};

/// The most active ranges that a controller takes.
pub const MAX_RANGES: usize = 8;

// Table 6.
pub(super) const ALPHA: f64 = 0.2;
pub(super) const BETA: f64 = 0.5;
pub(super) const DT_BASE: f64 = 1e-3;
pub(super) const DT_MIN: f64 = 2e-4;
pub(super) const DT_MAX: f64 = 5e-3;
pub(super) const EPS_NUM: f64 = 1e-12;
pub(super) const EPS_BOUND: f64 = 1e-6;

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
        self.dt_base.or(self.dt_min).or(self.dt_max).is_none()
    }

    pub(super) fn resolve(&self, span: f64, budgeted: bool) -> Result<Constants> {
        require(
            !budgeted || self.has_default_bounds() && self.kappa_ref.or(self.eps_bound).is_none(),
            c"kappa_ref, dt_base, dt_min, dt_max, eps_bound, preset: evaluations or steps sets these",
        )?;
        // A default never contradicts a bound that was given.
        let (low, high) = (self.dt_min.unwrap_or(0.0), self.dt_max.unwrap_or(f64::INFINITY));
        let dt_base = self.dt_base.unwrap_or((DT_BASE * span).max(low).min(high));
        let constants = Constants {
            alpha: self.alpha.unwrap_or(ALPHA),
            beta: self.beta.unwrap_or(BETA),
            gamma: self.gamma.unwrap_or(0.2),
            kappa_ref: self.kappa_ref.unwrap_or(1.0 / span),
            dt_base,
            dt_min: self.dt_min.unwrap_or((dt_base * (DT_MIN / DT_BASE)).min(high)),
            dt_max: self.dt_max.unwrap_or((dt_base * (DT_MAX / DT_BASE)).max(low)),
            eps_num: self.eps_num.unwrap_or(EPS_NUM / span),
            eps_bound: self.eps_bound.unwrap_or(EPS_BOUND * span),
            active: self.active.clone(),
        };
        let c = &constants;
        require((0.0..=1.0).contains(&c.alpha), c"alpha: must be from 0 to 1")?;
        require(non_negative(c.beta), c"beta: must be 0 or more")?;
        require(non_negative(c.gamma), c"gamma: must be 0 or more")?;
        require(positive(c.kappa_ref * super::dvs::CAP), c"kappa_ref: must be above 0")?;
        require(self.dt_min.is_none_or(positive), c"dt_min: must be above 0")?;
        require(self.dt_max.is_none_or(positive), c"dt_max: must be above 0")?;
        require(positive(c.dt_base), c"dt_base: must be above 0")?;
        require(c.dt_min <= c.dt_max, c"dt_min: must not be above dt_max")?;
        require(
            (c.dt_min..=c.dt_max).contains(&c.dt_base),
            c"dt_base: must be from dt_min to dt_max",
        )?;
        require(positive(c.eps_num), c"eps_num: must be above 0")?;
        require(
            (0.0..span).contains(&c.eps_bound),
            c"eps_bound: must be from 0 to below the span",
        )?;
        let ordered = c.active.iter().all(|[from, to]| from <= to);
        require(ordered, c"active: a range must not end before it starts")?;
        Ok(constants)
    }
}
