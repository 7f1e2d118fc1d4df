//! The process struct, and its translation to Rust's.

use super::pointers::member;
use crate::FULL;
use crate::error::{Checked, NOT_BASIC};
use crate::process::{Bridge, Prediction, Process, Schedule, Sde};

/// What the model returns, and what `low`, `high` and `shape` mean in a dvs_process.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum dvs_kind {
    /// The drift. g goes from `low` to `high` in a line as s goes from 0 to 1.
    Linear = 0,
    /// The drift. g follows half a cosine, whose offset is `shape`.
    Cosine = 1,
    /// The drift. g = low + (high - low) s^shape.
    Polynomial = 2,
    /// The drift, and with it each graph's g.
    Given = 3,
    /// A prediction for the VP SDE, with beta from `low` to `high`.
    Vp = 4,
    /// A prediction for the sub-VP SDE, with beta from `low` to `high`.
    SubVp = 5,
    /// A prediction for the VE SDE, with sigma from `low` to `high`.
    Ve = 6,
    /// The end graph of a bridge. g goes from `low` to `high`, and `shape` is the
    /// Ornstein-Uhlenbeck coefficient, 0 for a Brownian bridge.
    Bridge = 7,
}

/// The equation dz = f ds + g dW of X or of A.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct dvs_process {
    /// A dvs_kind.
    pub kind: u32,
    /// A dvs_prediction. VP, sub-VP and VE need one.
    pub prediction: u32,
    pub low: f64,
    pub high: f64,
    pub shape: f64,
}

impl dvs_process {
    pub(super) fn to_rust(self) -> Checked<Process> {
        use dvs_kind as Kind;
        let Self { low, high, shape, .. } = self;
        let score = |sde| {
            let all = [Prediction::Score, Prediction::Noise, Prediction::Clean];
            Ok(Process::Score(
                sde,
                member(
                    &all,
                    |one| one as u32,
                    self.prediction,
                    fault!(
                        InvalidOption,
                        "prediction: say if the model returns the score, noise or clean graph"
                    ),
                )?,
            ))
        };
        let all = [
            Kind::Linear,
            Kind::Cosine,
            Kind::Polynomial,
            Kind::Given,
            Kind::Vp,
            Kind::SubVp,
            Kind::Ve,
            Kind::Bridge,
        ];
        let (sigma_min, sigma_max, beta_min, beta_max) = (low, high, low, high);
        match member(
            &all,
            |one| one as u32,
            self.kind,
            fault!(InvalidOption, "kind: not a dvs_kind"),
        )? {
            Kind::Linear => Ok(Process::Drift(Schedule::Linear { sigma_min, sigma_max })),
            Kind::Cosine => {
                Ok(Process::Drift(Schedule::Cosine { sigma_min, sigma_max, offset: shape }))
            }
            Kind::Polynomial => {
                Ok(Process::Drift(Schedule::Polynomial { sigma_min, sigma_max, exponent: shape }))
            }
            Kind::Given => Ok(Process::Drift(Schedule::Given)),
            _ if !FULL => Err(NOT_BASIC),
            Kind::Vp => score(Sde::Vp { beta_min, beta_max }),
            Kind::SubVp => score(Sde::SubVp { beta_min, beta_max }),
            Kind::Ve => score(Sde::Ve { sigma_min, sigma_max }),
            Kind::Bridge => Ok(Process::Bridge(Bridge { sigma_0: low, sigma_1: high, c: shape })),
        }
    }

    /// A model's processes are score SDEs.
    pub(super) fn of_model(process: Process) -> Self {
        let Process::Score(sde, prediction) = process else { return Self::default() };
        let (kind, low, high) = match sde {
            Sde::Vp { beta_min, beta_max } => (dvs_kind::Vp, beta_min, beta_max),
            Sde::SubVp { beta_min, beta_max } => (dvs_kind::SubVp, beta_min, beta_max),
            Sde::Ve { sigma_min, sigma_max } => (dvs_kind::Ve, sigma_min, sigma_max),
        };
        Self { kind: kind as u32, prediction: prediction as u32, low, high, shape: 0.0 }
    }
}
