//! The denoising score matching loss.

use crate::batch::{Batch, WRONG_NOISE, WRONG_OUT};
use crate::corrupt::Corruption;
use crate::error::{INTERNAL, NOT_FINITE, Result, non_negative};
use crate::kernel::Query;
use crate::noise::Stream;
use crate::pair::Pair;
use crate::passes::Passes;
use crate::process::Process;
use crate::simd::{Level, Real};

/// The weight lambda(t) of a graph's loss.
#[derive(Clone, Copy, Debug, Default)]
pub enum Weighting<'a> {
    /// std(t)^2.
    #[default]
    Variance,
    /// g(t)^2, which bounds the likelihood.
    Likelihood,
    /// The caller's own, one a graph.
    Given(&'a [f64]),
}

/// A batch that [`corrupt`](crate::corrupt::corrupt) made, and the model's output on it.
#[derive(Clone, Copy, Debug)]
pub struct Example<'a, T> {
    /// Each graph's forward time, above 0.
    pub t: &'a [f64],
    /// The corrupted graphs.
    pub noisy: Pair<&'a [T]>,
    /// The noise w in them.
    pub noise: Pair<&'a [T]>,
    /// The model's output.
    pub out: Pair<&'a [T]>,
}

/// The batch mean of lambda(t) |score + w / std|^2 / 2, for X and for A. The loss is their sum.
pub fn score_matching<T: Real>(
    process: &Pair<Process>,
    weighting: Pair<Weighting>,
    batch: &Batch,
    example: &Example<T>,
) -> Result<Pair<f64>> {
    let &Example { t, noisy, noise, out } = example;
    let mut passes = Passes::new(batch, noisy, Level::best())?;
    batch.check_lengths(noise, WRONG_NOISE)?;
    batch.check_lengths(out, WRONG_OUT)?;
    Corruption::Continuous { process: *process, t }.check(batch)?;
    let (mut loss, mut unused) = (Pair::both(0.0), Stream::new(0, 0));
    for (side, graph) in batch.parts() {
        require!(
            matches!(process[side], Process::Score(..)),
            "process: the loss needs a score SDE",
        );
        let at = process[side].at(1.0 - t.get(graph).ok_or(INTERNAL)?, 0.0, false);
        require!(at.variance > 0.0, "t: must be above 0");
        let lambda = match weighting[side] {
            Weighting::Variance => at.variance,
            Weighting::Likelihood => at.diffusion,
            Weighting::Given(own) => {
                own.get(graph).filter(|_| own.len() == t.len()).map_or(-1.0, |own| *own)
            }
        };
        require!(non_negative(lambda), "weights: give one a graph, 0 or more");
        let score = Some((at.score.times(libm::sqrt(at.variance)), 1.0));
        let (inputs, query) =
            ([noisy[side], out[side], noise[side]], Query { score, ..Query::default() });
        let residual = passes.read((side, graph), inputs, &query, &mut unused)?.score;
        if !residual.is_finite() {
            return Err(NOT_FINITE.in_graph(graph));
        }
        loss[side] += lambda / at.variance * residual;
    }
    Ok(loss.map(|sum| sum / (2 * batch.shape.graphs.max(1)) as f64))
}
