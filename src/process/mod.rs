//! Processes turn a model's output into a drift f and a noise scale g. They are scalars only:
//! every drift is an [`Affine`] map of the state and the output.

mod bridge;
mod schedule;
mod sde;

use bytemuck::{Pod, Zeroable};

pub use bridge::Bridge;
pub use schedule::Schedule;
pub use sde::{Prediction, Sde};

use crate::FULL;
use crate::error::{Checked, NOT_BASIC};
use crate::kernel::Affine;
use crate::simd::sqrt;

/// The stochastic differential equation dz = f ds + g dW of X or of A (Eq. 1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Process {
    /// The model returns f itself, and g follows a schedule.
    Drift(Schedule),
    /// The reverse of a forward SDE, whose own time is t = 1 - s.
    Score(Sde, Prediction),
    /// A bridge to the model's guess at the end graph.
    Bridge(Bridge),
}

/// A process at one time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Coefficients {
    pub drift: Affine,
    /// g^2.
    pub diffusion: f64,
    /// The score, or what stands in for it.
    pub score: Affine,
    /// The noise variance left in the state, which caps a Langevin step.
    pub variance: f64,
}

impl Process {
    pub(crate) fn check(&self) -> Checked {
        match self {
            Self::Drift(Schedule::Polynomial { exponent, .. })
                if !FULL && !is_basic_power(*exponent) =>
            {
                Err(NOT_BASIC)
            }
            Self::Drift(schedule) => schedule.check(),
            _ if !FULL => Err(NOT_BASIC),
            Self::Score(sde, _) => sde.check(),
            Self::Bridge(bridge) => bridge.check(),
        }
    }

    /// Whether it leads from noise at s = 0 to data at s = 1, where its drift is singular.
    pub(crate) fn is_generative(&self) -> bool {
        FULL && !matches!(self, Self::Drift(_))
    }

    /// Where a run ends unless it is told otherwise.
    pub fn default_end(&self) -> f64 {
        match self {
            Self::Drift(_) => 1.0,
            Self::Score(..) => 1.0 - 1e-4,
            Self::Bridge(_) => 0.998,
        }
    }

    /// The standard deviation of the state at s = 0.
    pub fn prior_std(&self) -> f64 {
        match self {
            Self::Score(Sde::Ve { sigma_max, .. }, _) => *sigma_max,
            _ => 1.0,
        }
    }

    /// (mean, std) such that the state at `s` is mean * data + std * w.
    pub fn marginal(&self, s: f64) -> (f64, f64) {
        match self {
            Self::Score(sde, _) if FULL => sde.marginal(1.0 - s),
            Self::Bridge(bridge) if FULL => bridge.marginal(s),
            _ => (1.0, 0.0),
        }
    }

    /// The noise scale g at `s`, unless the caller supplies it.
    pub fn g(&self, s: f64) -> Option<f64> {
        match self {
            Self::Drift(schedule) => schedule.at(s),
            _ => Some(sqrt(self.at(s, 0.0, false).diffusion)),
        }
    }

    /// `given_g` is what the caller supplied for [`Schedule::Given`].
    #[inline(always)]
    pub(crate) fn at(&self, s: f64, given_g: f64, probability_flow: bool) -> Coefficients {
        match self {
            Self::Drift(schedule) => {
                let g = schedule.at(s).unwrap_or(given_g);
                Coefficients { drift: Affine::OUTPUT, diffusion: g * g, ..Default::default() }
            }
            _ if !FULL => Coefficients::default(),
            Self::Score(sde, prediction) => sde.reversed(1.0 - s, *prediction, probability_flow),
            Self::Bridge(bridge) => bridge.at(s),
        }
    }
}

/// x^y for x >= 0. The powers that defaults use are exact and quick; the rest avoid `libm::pow`,
/// whose last digit is not worth its flash.
#[inline]
pub(crate) fn power(x: f64, y: f64) -> f64 {
    if y == 0.5 { sqrt(x) } else { other_power(x, y) }
}

#[inline(never)]
fn other_power(x: f64, y: f64) -> f64 {
    match y {
        0.0 => 1.0,
        1.0 => x,
        2.0 => x * x,
        _ if !FULL => f64::NAN,
        _ => libm::exp(y * libm::log(x)),
    }
}

/// Whether the basic build can raise to this power.
pub(crate) fn is_basic_power(y: f64) -> bool {
    other_power(1.0, y) == 1.0 || y == 0.5
}
