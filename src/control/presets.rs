//! Table 7 of the DVS paper.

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

    /// gamma for a solver, if it is published.
    pub(crate) fn gamma(&self, heun: bool) -> Option<f64> {
        if heun { self.gamma_heun } else { self.gamma_euler }
    }
}
