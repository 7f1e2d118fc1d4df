//! Everything that decides a run, apart from the model and the graphs.

use crate::control::{Control, Dvs, Length, Preset};
use crate::pair::Pair;
use crate::process::{Process, Schedule};
use crate::simd::InstructionSet;
use crate::solver::{Langevin, Solver};

/// The options of a run. Start from [`Options::new`] or [`Options::drift`].
#[derive(Clone, Debug, PartialEq)]
pub struct Options<'a> {
    /// What the model's output means, for X and for A.
    pub process: Pair<Process>,
    /// How a step is taken. Default Euler.
    pub solver: Solver,
    /// How its length is chosen. Default DVS.
    pub control: Control<'a>,
    /// A row of Table 7: the paper's controller exactly, with Table 6 and pooling.
    pub preset: Option<&'static Preset>,
    /// A number of steps, or a ceiling on model calls.
    pub length: Option<Length>,
    /// Langevin steps before each predictor step. Default 0.
    pub corrector_steps: u32,
    /// For the corrector, and for solvers that take a Langevin step themselves.
    pub langevin: Langevin,
    /// Follows the probability flow of a score SDE: half the score term, and no predictor noise.
    pub probability_flow: bool,
    /// Whether the last step adds no noise. By default it adds none when a score SDE or a bridge
    /// runs to its end.
    pub denoise: Option<bool>,
    /// Whether the batch shares one clock and averages its norms, so that a sample depends on its
    /// neighbours. By default only a preset does that.
    pub pooled: Option<bool>,
    /// The clock's first value. Default 0.
    pub start: f64,
    /// The clock's last value. Default [`Process::default_end`].
    pub end: Option<f64>,
    /// Increasing times at which steps end and the state is copied to the snapshots.
    pub snapshot_times: &'a [f64],
    /// A graph that needs more steps fails. Default ten million.
    pub max_steps: u32,
    /// With the sample index, it decides all noise. Default 0.
    pub seed: u64,
    /// Whether the model supplies each stage's noise with its output.
    pub given_noise: bool,
    /// Default: the fastest.
    pub instruction_set: InstructionSet,
}

impl Options<'_> {
    /// The defaults for these processes.
    pub fn new(process: Pair<Process>) -> Self {
        Self {
            process,
            solver: Solver::Euler,
            control: Control::Dvs(Dvs::default()),
            preset: None,
            length: None,
            corrector_steps: 0,
            langevin: Langevin::default(),
            probability_flow: false,
            denoise: None,
            pooled: None,
            start: 0.0,
            end: None,
            snapshot_times: &[],
            max_steps: 10_000_000,
            seed: 0,
            given_noise: false,
            instruction_set: InstructionSet::Best,
        }
    }

    /// The defaults for a model that returns the drift itself.
    pub fn drift(schedule: Schedule) -> Self {
        Self::new(Pair::both(Process::Drift(schedule)))
    }

    pub(crate) fn is_pooled(&self) -> bool {
        self.pooled.unwrap_or(self.preset.is_some())
    }
}
