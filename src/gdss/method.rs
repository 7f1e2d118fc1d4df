//! Named ways to sample from a model.

use super::Model;
use crate::control::{Control, Length};
use crate::sampler::Options;
use crate::solver::{Langevin, Solver};

/// A starting point for a model's [`Options`].
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// The authors' quality from a small part of their evaluations.
    #[default]
    Fast = 0,
    /// The authors' setting of 1000 uniform steps, with each graph's own norms.
    Published = 1,
    /// DVS with the Euler solver and the authors' corrector.
    DvsEuler = 2,
    /// DVS with Heun's method and the authors' corrector.
    DvsHeun = 3,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 4] = [Self::Fast, Self::Published, Self::DvsEuler, Self::DvsHeun];
}

impl Model<'_> {
    /// The options of a method, for this model's processes.
    pub fn options(&self, method: Method) -> Options<'static> {
        let (predictor, corrects, langevin) = self.published;
        let base = Options { langevin, ..Options::new(self.process) };
        // S4 has its Langevin step inside it.
        let corrector_steps = u32::from(corrects || predictor == Solver::S4);
        match method {
            Method::Fast => Options {
                solver: Solver::Averaged,
                control: Control::Grid { rho: 1.0 },
                // Larger graphs have more that can go wrong, and take longer to mend.
                length: Some(Length::Evaluations(match self.max_nodes() {
                    ..=12 => 50,
                    13..=64 => 200,
                    _ => 400,
                })),
                langevin: Langevin { snr: f64::from(corrector_steps) * langevin.snr, ..langevin },
                ..base
            },
            Method::Published => Options {
                solver: predictor,
                control: Control::Grid { rho: 1.0 },
                length: Some(Length::Steps(1000)),
                corrector_steps: corrects.into(),
                ..base
            },
            Method::DvsEuler => Options { corrector_steps, ..base },
            Method::DvsHeun => Options { solver: Solver::Heun, corrector_steps, ..base },
        }
    }
}
