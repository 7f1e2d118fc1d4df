//! The prior, and the forward corruption z = mean * data + std * w with masked, symmetric noise.

use crate::batch::{Batch, WRONG_NOISE};
use crate::error::{INTERNAL, Result};
use crate::kernel::{Affine, Update};
use crate::noise::{Purpose, Stream};
use crate::pair::{Pair, Side};
use crate::passes::Passes;
use crate::process::Process;
use crate::simd::{Level, Real};

/// How much noise each graph gets.
#[derive(Clone, Copy, Debug)]
pub enum Corruption<'a> {
    /// The marginal of a score SDE or a bridge.
    Continuous {
        /// For X and for A.
        process: Pair<Process>,
        /// Each graph's forward time, from 0 (data) to 1 (noise).
        t: &'a [f64],
    },
    /// Discrete VP: the mean is the root of the product of 1 - beta_i, for i from 0 to k.
    Discrete {
        /// The table of betas.
        betas: &'a [f64],
        /// Each graph's k.
        steps: &'a [u32],
    },
}

impl Corruption<'_> {
    pub(crate) fn check(&self, batch: &Batch) -> Result {
        let count = match *self {
            Self::Continuous { process, t } => {
                for side in batch.shape.sides() {
                    process[side].check()?;
                    require!(
                        process[side].is_generative(),
                        "process: needs a score SDE or a bridge",
                    );
                }
                require!(t.iter().all(|t| (0.0..=1.0).contains(t)), "t: must be from 0 to 1");
                t.len()
            }
            Self::Discrete { betas, steps } => {
                require!(
                    betas.iter().all(|beta| (0.0..=1.0).contains(beta)),
                    "betas: must be from 0 to 1",
                );
                require!(
                    steps.iter().all(|&k| (k as usize) < betas.len()),
                    "steps: past the last beta",
                );
                steps.len()
            }
        };
        require!(InvalidShape, count == batch.shape.graphs, "t, steps: give one a graph");
        Ok(())
    }

    /// A graph's time or step, and the (mean, std) of its X and A.
    fn at(&self, graph: usize) -> Option<(f64, Pair<(f64, f64)>)> {
        Some(match *self {
            Self::Continuous { process, t } => {
                let t = *t.get(graph)?;
                (t, process.map(|process| process.marginal(1.0 - t)))
            }
            Self::Discrete { betas, steps } => {
                let k = *steps.get(graph)?;
                let kept: f64 = betas.get(..=k as usize)?.iter().map(|beta| 1.0 - beta).product();
                (k.into(), Pair::both((libm::sqrt(kept), libm::sqrt(1.0 - kept))))
            }
        })
    }
}

/// Fills `state` with draws from the processes' priors, and its padding with zeros.
pub fn prior<T: Real>(
    process: &Pair<Process>,
    batch: &Batch,
    seed: u64,
    mut state: Pair<&mut [T]>,
) -> Result {
    let mut passes = Passes::new(batch, state.view(), Level::best())?;
    batch.shape.sides().try_for_each(|side| process[side].check())?;
    for graph in 0..batch.shape.graphs {
        let mut stream = Stream::derive(seed, batch.index(graph), Purpose::Prior, 0.0);
        for side in batch.shape.sides() {
            draw(
                &mut passes,
                batch,
                (side, graph),
                state[side],
                process[side].prior_std(),
                &mut stream,
            )?;
        }
    }
    Ok(())
}

/// Corrupts the clean graphs in `state`, and fills `noise` with the w that was used.
pub fn corrupt<T: Real>(
    corruption: &Corruption,
    batch: &Batch,
    seed: u64,
    mut state: Pair<&mut [T]>,
    mut noise: Pair<&mut [T]>,
) -> Result {
    let mut passes = Passes::new(batch, state.view(), Level::best())?;
    batch.check_lengths(noise.view(), WRONG_NOISE)?;
    corruption.check(batch)?;
    batch.check_graphs(state.view())?;
    for graph in 0..batch.shape.graphs {
        let (time, marginal) = corruption.at(graph).ok_or(INTERNAL)?;
        let mut stream = Stream::derive(seed, batch.index(graph), Purpose::Corruption, time);
        for side in batch.shape.sides() {
            draw(&mut passes, batch, (side, graph), noise[side], 1.0, &mut stream)?;
            let (mean, std) = marginal[side];
            let update =
                Update { change: Affine { state: mean - 1.0, output: std }, ..Update::default() };
            passes.write((side, graph), state[side], noise[side], update, &mut stream)?;
        }
    }
    Ok(())
}

/// Replaces one graph's X or A by noise of standard deviation `std`.
fn draw<T: Real>(
    passes: &mut Passes<T>,
    batch: &Batch,
    (side, graph): (Side, usize),
    z: &mut [T],
    std: f64,
    stream: &mut Stream,
) -> Result {
    batch.block_mut(z, side, graph).fill(T::ZERO);
    passes.write((side, graph), z, &[], Update { noise: std, ..Update::default() }, stream)
}
