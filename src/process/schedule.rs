//! Noise schedules g(s) for a raw drift.

use super::power;
use crate::error::{Checked, non_negative};

/// sin(pi x) / x as a polynomial in x^2. For |x| <= 1/2 the sine is within 1e-13.
#[rustfmt::skip]
const SINE: [f64; 7] = [
    0.0004474920849077101, -0.007364005472115722, 0.08214479467064854, -0.5992644339357286,
    2.550164035906745, -5.167712779987959, 3.141592653589635,
];

/// The noise scale g as a function of the clock s. Each built-in one goes from `sigma_min` to
/// `sigma_max` as s goes from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the formulas name the fields")]
pub enum Schedule {
    /// sigma_min + (sigma_max - sigma_min) s.
    Linear { sigma_min: f64, sigma_max: f64 },
    /// sigma_min + (sigma_max - sigma_min) (1 - cos(pi u)) / 2, u = (s + offset) / (1 + offset).
    Cosine { sigma_min: f64, sigma_max: f64, offset: f64 },
    /// sigma_min + (sigma_max - sigma_min) s^exponent.
    Polynomial { sigma_min: f64, sigma_max: f64, exponent: f64 },
    /// The caller's own: the model gives g with its output.
    Given,
}

impl Schedule {
    /// The same g at all times.
    pub const fn constant(g: f64) -> Self {
        Self::Linear { sigma_min: g, sigma_max: g }
    }

    /// g(s), or `None` for [`Schedule::Given`].
    #[inline(always)]
    pub fn at(&self, s: f64) -> Option<f64> {
        let (low, high, rise) = match *self {
            Self::Linear { sigma_min, sigma_max } => (sigma_min, sigma_max, s),
            Self::Cosine { sigma_min, sigma_max, offset } => {
                (sigma_min, sigma_max, half_cosine((s + offset) / (1.0 + offset)))
            }
            Self::Polynomial { sigma_min, sigma_max, exponent } => {
                (sigma_min, sigma_max, power(s, exponent))
            }
            Self::Given => return None,
        };
        Some(low + (high - low) * rise)
    }

    pub(crate) fn check(&self) -> Checked {
        let (low, high, shape) = match *self {
            Self::Linear { sigma_min, sigma_max } => (sigma_min, sigma_max, 0.0),
            Self::Cosine { sigma_min, sigma_max, offset: shape }
            | Self::Polynomial { sigma_min, sigma_max, exponent: shape } => {
                (sigma_min, sigma_max, shape)
            }
            Self::Given => return Ok(()),
        };
        require!(
            non_negative(low) && non_negative(high),
            "sigma_min, sigma_max: must be 0 or more",
        );
        require!(non_negative(shape), "offset, exponent: must be 0 or more");
        Ok(())
    }
}

/// (1 - cos(pi u)) / 2 = sin(pi u / 2)^2, which repeats every whole half turn.
#[inline(never)]
fn half_cosine(u: f64) -> f64 {
    let x = u / 2.0 - libm::floor(u / 2.0 + 0.5);
    // With no fused multiply-add, which in f64 is slow and large on a microcontroller.
    let sin = x * SINE.iter().fold(0.0, |sum, coefficient| sum * (x * x) + coefficient);
    sin * sin
}
