//! Solvers. Each is one function that picks the scalars of the kernel's [`Update`].

mod averaged;
mod euler;
pub(crate) mod heun;
pub(crate) mod langevin;
mod merged;
mod reverse;
mod s4;

pub use langevin::Langevin;

use crate::FULL;
use crate::error::Checked;
use crate::kernel::Update;
use crate::process::{Coefficients, Process, Sde};

/// The method that takes one step.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    /// Euler-Maruyama.
    Euler = 0,
    /// Heun's method, with two evaluations a step.
    Heun = 1,
    /// Heun's method as the DVS authors' program has it, with no noise in the trial state.
    HeunQuietTrial = 2,
    /// The reverse diffusion predictor of a score SDE.
    ReverseDiffusion = 3,
    /// GDSS's splitting method, for VP and VE.
    S4 = 4,
    /// An Euler step and a Langevin step from one evaluation.
    Merged = 5,
    /// The merged step with its noise averaged over two steps, which allows far longer ones.
    Averaged = 6,
}

/// All that a solver knows of one step of X or of A.
pub(crate) struct Step<'a> {
    pub process: &'a Process,
    /// The process at `s`.
    pub at: &'a Coefficients,
    pub s: f64,
    pub dt: f64,
    /// |score| and |w|, for solvers that take a Langevin step.
    pub norms: [f64; 2],
    pub langevin: &'a Langevin,
    pub probability_flow: bool,
    /// Whether this is the last step of a run with a denoised end.
    pub denoise: bool,
}

impl Step<'_> {
    /// The Langevin step size. A denoised end takes no such step.
    fn h(&self) -> f64 {
        if self.denoise { 0.0 } else { self.langevin.step_size(self.norms, self.at) }
    }

    /// The predictor's noise variance, which is dropped for a flow or a denoised end.
    fn noise(&self, variance: f64) -> f64 {
        if self.probability_flow || self.denoise { 0.0 } else { variance }
    }

    /// The predictor's weight on the score, which is halved for a flow.
    fn pull(&self, weight: f64) -> f64 {
        if self.probability_flow { weight / 2.0 } else { weight }
    }
}

impl Solver {
    /// Every solver.
    pub const ALL: [Self; 7] = [
        Self::Euler,
        Self::Heun,
        Self::HeunQuietTrial,
        Self::ReverseDiffusion,
        Self::S4,
        Self::Merged,
        Self::Averaged,
    ];

    /// The update of a step's first or only stage.
    #[inline(always)]
    pub(crate) fn update(self, step: &Step) -> Update {
        match (self, step.process) {
            _ if !FULL => euler::update(step),
            // VE keeps sigma_min of noise to the end. Tweedie's formula removes it.
            (_, Process::Score(Sde::Ve { .. }, _)) if step.denoise => {
                Update { change: step.at.score.times(step.at.variance), ..Update::default() }
            }
            (Self::Euler | Self::Heun | Self::HeunQuietTrial, _) => euler::update(step),
            (Self::ReverseDiffusion, _) => reverse::update(step),
            (Self::S4, _) => s4::update(step),
            (Self::Merged, _) => merged::update(step),
            (Self::Averaged, _) => averaged::update(step),
        }
    }

    pub(crate) fn is_heun(self) -> bool {
        matches!(self, Self::Heun | Self::HeunQuietTrial)
    }

    /// Whether it takes a Langevin step of its own, and so needs the norms of the score and noise.
    pub(crate) fn uses_langevin(self) -> bool {
        matches!(self, Self::S4 | Self::Merged | Self::Averaged)
    }

    /// Refuses a process for which the method is not defined.
    pub(crate) fn check(self, process: &Process) -> Checked {
        match self {
            Self::Euler | Self::Heun | Self::HeunQuietTrial => {}
            Self::ReverseDiffusion | Self::Averaged => {
                require!(
                    matches!(process, Process::Score(..)),
                    "solver: this one needs a score SDE"
                );
            }
            Self::S4 => require!(
                matches!(process, Process::Score(Sde::Vp { .. } | Sde::Ve { .. }, _)),
                "solver: S4 needs VP or VE",
            ),
            Self::Merged => {
                require!(process.is_generative(), "solver: this one needs a score SDE or a bridge");
            }
        }
        Ok(())
    }
}
