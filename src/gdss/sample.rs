//! Sampling from a model: each tile goes through its whole run while it is in cache.

use super::network::for_each_group;
use super::tile::MAX_GRAPHS;
use super::{Model, Network};
use crate::arena::TOO_SMALL;
use crate::batch::{Batch, Shape};
use crate::corrupt::prior;
use crate::error::{Error, Result};
use crate::pair::Side;
use crate::sampler::{Arrays, Options, Progress, Sampler};
use crate::simd::Real;

/// The graphs that run at a time. A pool needs them all.
fn at_a_time(options: &Options, shape: &Shape) -> Shape {
    Shape {
        graphs: if options.is_pooled() { shape.graphs } else { shape.graphs.min(MAX_GRAPHS) },
        ..*shape
    }
}

impl Model<'_> {
    /// The bytes of workspace that [`sample`](Self::sample) needs. Unless the run is pooled, they
    /// stop growing at 16 graphs.
    pub fn workspace_size<T: Real>(&self, options: &Options, shape: &Shape) -> Result<usize> {
        Ok(Network::workspace_size(self, shape)?
            + Sampler::<T>::workspace_size(options, &at_a_time(options, shape))?)
    }

    /// Fills the state in `arrays` with samples, and `progress`, unless it is empty, with one entry
    /// a graph. A run that starts after 0 goes on from the given state, and not from the prior.
    ///
    /// If a graph fails, the others still finish and the first failure is returned.
    pub fn sample<T: Real>(
        &self,
        options: &Options,
        batch: Batch,
        arrays: &mut Arrays<T>,
        progress: &mut [Progress],
        workspace: &mut [u8],
    ) -> Result {
        let (shape, count) = (&batch.shape, batch.shape.graphs);
        Sampler::check(options, &batch, arrays)?;
        require!(
            Side::BOTH.iter().all(|&side| options.process[side].is_generative()),
            "process: start from the model's options",
        );
        require!(
            !options.given_noise,
            "given_noise: needs a sampler, with the network as its model",
        );
        require!(
            InvalidShape,
            progress.is_empty() || progress.len() == count,
            "progress: give one a graph",
        );
        let workspace =
            workspace.get_mut(..self.workspace_size::<T>(options, shape)?).ok_or(TOO_SMALL)?;
        let (for_network, workspace) = workspace
            .split_at_mut_checked(Network::workspace_size(self, shape)?)
            .ok_or(TOO_SMALL)?;
        let mut network = Network::new(self, shape, options.instruction_set, for_network)?;
        match options.start == 0.0 {
            true => prior(&options.process, &batch, options.seed, arrays.state.reborrow())?,
            false => batch.check_graphs(arrays.state.view())?,
        }

        let (mut failure, capacity) = (None::<Error>, network.capacity());
        let mut run = |graphs: usize, rows: &[usize]| {
            let arena = Sampler::<T>::arena(options, &Shape { graphs, ..*shape }, workspace)?;
            let mut sampler = Sampler::unstarted(options, &batch, graphs, arena);
            sampler.begin(rows, arrays)?;
            match sampler.run(arrays, &mut network) {
                Err(error) if error.graph.is_none() => return Err(error),
                Err(error) if failure.is_none_or(|first| error.graph < first.graph) => {
                    failure = Some(error)
                }
                _ => {}
            }
            sampler.scatter_progress(progress);
            Ok(())
        };
        match options.is_pooled() {
            true => run(count, &[])?,
            false => for_each_group(
                count,
                &|row| Some(batch.nodes(row)),
                &|n| capacity(n, count),
                &mut |_, rows| run(rows.len(), rows),
            )?,
        }
        failure.map_or(Ok(()), Err)
    }
}
