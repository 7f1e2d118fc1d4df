//! Table 7 of the DVS paper.

use super::settings::{ALPHA, BETA, DT_BASE, DT_MAX, DT_MIN, Dvs, EPS_BOUND, EPS_NUM};
use crate::error::{Result, require};

/// One row of Table 7.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Preset {
    /// The model and the data set, such as `"gdss/qm9"`.
    pub name: &'static str,
    /// kappa_ref.
    pub kappa_ref: f64,
    /// gamma for the Euler solver, if it is published.
    pub gamma_euler: Option<f64>,
    /// gamma for the Heun solver, if it is published.
    pub gamma_heun: Option<f64>,
    /// The active ranges.
    pub active: &'static [[f64; 2]],
}

const fn row(
    name: &'static str,
    kappa_ref: f64,
    [gamma_euler, gamma_heun]: [Option<f64>; 2],
    active: &'static [[f64; 2]],
) -> Preset {
    Preset { name, kappa_ref, gamma_euler, gamma_heun, active }
}

impl Preset {
    /// Every row.
    pub const ALL: &'static [Self; 8] = &[
        row("grum/qm9", 1.0, [Some(0.22), Some(0.23)], &[[0.0, 1.0]]),
        row("grum/zinc250k", 5.0, [Some(0.02), Some(0.04)], &[[0.0, 1.0]]),
        row("grum/planar", 10.0, [Some(0.31), Some(0.30)], &[[0.5, 1.0]]),
        row("grum/sbm", 10.0, [Some(0.26), Some(0.26)], &[[0.4, 1.0]]),
        row("gdss/qm9", 1.0, [Some(0.68), None], &[[0.0, 0.2], [0.95, 1.0]]),
        row("gdss/ego_small", 0.2, [None, None], &[[0.0, 1.0]]),
        row("gdss/grid", 0.1, [None, None], &[[0.0, 1.0]]),
        row("gdss/community_small", 0.1, [None, None], &[[0.0, 1.0]]),
    ];

    /// The row with this name.
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        Self::ALL.iter().find(|preset| preset.name.as_bytes() == name)
    }

    /// Fills every constant that `given` leaves open from this row and Table 6.
    pub(crate) fn complete(&self, given: &Dvs, heun: bool) -> Result<Dvs> {
        let gamma = given.gamma.or(if heun { self.gamma_heun } else { self.gamma_euler });
        require(gamma.is_some(), c"gamma: not published for this preset and solver, so give it")?;
        let active = if given.active.is_empty() { self.active } else { &given.active };
        Ok(Dvs {
            alpha: given.alpha.or(Some(ALPHA)),
            beta: given.beta.or(Some(BETA)),
            gamma,
            kappa_ref: given.kappa_ref.or(Some(self.kappa_ref)),
            dt_base: given.dt_base.or(Some(DT_BASE)),
            dt_min: given.dt_min.or(Some(DT_MIN)),
            dt_max: given.dt_max.or(Some(DT_MAX)),
            eps_num: given.eps_num.or(Some(EPS_NUM)),
            eps_bound: given.eps_bound.or(Some(EPS_BOUND)),
            active: heapless::Vec::from_slice(active).unwrap_or_default(),
        })
    }
}
